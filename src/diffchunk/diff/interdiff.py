"""The difference between two diffs of the same base: what changed from the result of one to that of the other."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from diffchunk.diff.document import Diff
from diffchunk.diff.model import Section
from diffchunk.diff.ranges import BACKSLASH, MINUS, PLUS, Ranges
from diffchunk.diff.trim import spans
from diffchunk.text.plain import as_bytes, some

Differ = Callable[[Sequence[bytes], Sequence[bytes]], list[tuple[int, int, int, int]]]

_CONTEXT = 3


@dataclass
class _Version:
    """What one diff says about a file."""

    sections: list[Section] = field(default_factory=list)
    text: bytes = b""
    base: dict[int, bytes] = field(default_factory=dict)  # The old lines that it shows.
    removed: set[int] = field(default_factory=set)
    added: dict[int, list[bytes]] = field(default_factory=dict)  # By the old line that they stand before.

    @property
    def is_plain(self) -> bool:
        return len(self.sections) < 2 and all(one.parents == 1 and one.rows for one in self.sections)


def interdiff(earlier: Diff, now: Diff, differ: Differ) -> tuple[bytes, list[str]]:
    """The diff, and warnings. A file that can't be compared is given as the later diff has it."""
    before, after = _versions(earlier), _versions(now)
    patches, whole, gone = [], [], []
    for origin in dict.fromkeys([*after, *before]):
        old, new = before.get(origin, _Version()), after.get(origin, _Version())
        if old.text == new.text:
            continue
        has_same_base = all(old.base.get(number, line) == line for number, line in new.base.items())
        if old.is_plain and new.is_plain and has_same_base:
            patches.append(_patch(origin, old, new, differ))
        elif not new.sections:
            gone.append(origin)
        elif (list(old.added.values()), _removed(old)) != (list(new.added.values()), _removed(new)) or not new.is_plain:
            patches.append(new.text)
            whole += [origin] if old.sections else []
    warnings = (
        [f"Shown whole, as the two diffs have other bases or no lines to compare: {some(whole)}."] if whole else []
    )
    return b"".join(patches), warnings + ([f"No longer in the diff: {some(gone)}."] if gone else [])


def _removed(version: _Version) -> list[bytes]:
    return [version.base[number] for number in sorted(version.removed)]


def _versions(diff: Diff) -> dict[str, _Version]:
    found: dict[str, _Version] = {}
    with diff.open() as reader:
        for section in (section for section in diff.sections if section.path):
            version = found.setdefault(section.old_path or section.path, _Version())
            version.sections.append(section)
            version.text += reader.header(section) + b"".join(reader.raw(section, hunk) for hunk in section.hunks())
            for content in reader.content(section):
                for number, sign, line in zip(content.old_numbers, content.signs, content.lines, strict=False):
                    text = line[1:].removesuffix(b"\n")
                    if sign == PLUS:
                        version.added.setdefault(max(1, number), []).append(text)
                    elif sign != BACKSLASH:
                        version.base[number] = text
                        version.removed.update([number] if sign == MINUS else [])
    return found


def _patch(origin: str, old: _Version, new: _Version, differ: Differ) -> bytes:
    base = old.base | new.base
    hunks: list[bytes] = []
    shifts = [0, 0]
    for stretch in _stretches(sorted({*base, *old.added, *new.added})):
        before, after = (_result(version, base, stretch) for version in (old, new))
        hunks += _hunks(before, after, [stretch[0] + shift for shift in shifts], differ)
        known = sum(number in base for number in stretch)
        shifts = [shift + len(lines) - known for shift, lines in zip(shifts, (before, after), strict=True)]
    names = [_name(origin, version, other) for version, other in ((old, new), (new, old))]
    if not hunks and names[0] == names[1]:
        return b""
    was, now = (as_bytes(name or names[0] or names[1] or origin) for name in names)
    header = b"diff --git a/%s b/%s\n" % (was, now) + (
        b"rename from %s\nrename to %s\n" % (was, now) if was != now else b""
    )
    labels = b"a/" + was if names[0] else b"/dev/null", b"b/" + now if names[1] else b"/dev/null"
    return header + (b"--- %s\n+++ %s\n" % labels + b"".join(hunks) if hunks else b"")


def _name(origin: str, version: _Version, other: _Version) -> str | None:
    """The file's name in a diff's result, or None if it is not there."""
    if version.sections:
        return None if version.sections[0].status == "deleted" else version.sections[0].path
    return None if other.sections[0].status == "added" else origin


def _stretches(numbers: list[int]) -> Iterator[list[int]]:
    start = 0
    for at in range(1, len(numbers) + 1):
        if at == len(numbers) or numbers[at] != numbers[at - 1] + 1:
            yield numbers[start:at]
            start = at


def _result(version: _Version, base: dict[int, bytes], stretch: list[int]) -> list[bytes]:
    lines = []
    for number in stretch:
        lines += version.added.get(number, [])
        lines += [base[number]] if number in base and number not in version.removed else []
    return lines


def _hunks(before: list[bytes], after: list[bytes], starts: list[int], differ: Differ) -> Iterator[bytes]:
    rows, done = [], 0
    for old_start, old_end, new_start, new_end in differ(before, after):
        rows += [b" " + line for line in before[done:old_start]] + [b"-" + line for line in before[old_start:old_end]]
        rows += [b"+" + line for line in after[new_start:new_end]]
        done = old_end
    rows += [b" " + line for line in before[done:]]
    signs = bytes(row[0] for row in rows)
    for start, end in spans(signs, _CONTEXT):
        firsts = [
            first + start - signs.count(other, 0, start) for first, other in zip(starts, (PLUS, MINUS), strict=True)
        ]
        counts = [end - start - signs.count(other, start, end) for other in (PLUS, MINUS)]
        yield Ranges(firsts, counts).format() + b"\n".join(rows[start:end]) + b"\n"

"""The lines of findings: whether they exist, and where they lie in the hunks."""

from dataclasses import replace

from diffchunk import limits
from diffchunk.api.open_diff import OpenDiff
from diffchunk.diff.ranges import BACKSLASH, MINUS, PLUS
from diffchunk.errors import DiffchunkError
from diffchunk.records.model import MERGED, Anchor, Position
from diffchunk.text.plain import count, decode

_QUOTED_CHARACTERS = 1000
_QUOTED_LINES = 200


def lines_of(opened: OpenDiff, path: str, side: str) -> tuple[str, dict[int, str]]:
    """A file's path in the diff, and its lines by number. For a diff file, those are the lines of its hunks."""
    if opened.resolved:
        file = opened.read_file(path, side)
        renamed = (found.path for found in opened.diff.sections if side == "old" and found.old_path == file.path)
        return next(renamed, file.path), dict(enumerate(file.lines, 1))
    path, lines = opened.by_file.find(path), {}
    with opened.diff.open() as reader:
        section = opened.by_file.sections[path][-1]
        for content in reader.content(section):
            numbers, other = (content.old_numbers, PLUS) if side == "old" else (content.new_numbers, MINUS)
            for number, sign, line in zip(numbers, content.signs, content.lines, strict=False):
                if sign not in (other, BACKSLASH):
                    lines[number] = decode(line[section.parents :]).rstrip("\r\n")
    return path, lines


def checked(opened: OpenDiff, anchor: Anchor) -> Anchor:
    """The anchor with its quote. It is an error if its file or its lines are not there."""
    if not anchor.path:
        return anchor
    if not anchor.line:
        return Anchor(_file_path(opened, anchor.path))
    path, lines = lines_of(opened, anchor.path, anchor.side)
    for number in (anchor.numbers[0], anchor.numbers[-1]):
        if number not in lines:
            hint = (
                f"It has {count(len(lines), 'line')}." if opened.resolved else "A diff file has only its hunks' lines."
            )
            raise DiffchunkError(f"{path} has no line {number} on the {anchor.side} side.", hint)
    return quoted(replace(anchor, path=path), lines)


def quoted(anchor: Anchor, lines: dict[int, str]) -> Anchor:
    """The anchor with the text that these lines have at its place."""
    numbers = anchor.numbers[:_QUOTED_LINES]
    return replace(anchor, quote=tuple(lines.get(number, "")[:_QUOTED_CHARACTERS] for number in numbers))


def placed(whole: OpenDiff, anchor: Anchor) -> Anchor:
    """The anchor with its place in the hunks of the whole change, if one hunk holds all of its lines."""
    sections = whole.by_file.sections.get(anchor.path, [])
    anchor = replace(anchor, first=None, last=None, old_path=sections[0].old_path if sections else None)
    if len(sections) != 1 or sections[0].parents != 1 or not anchor.line or anchor.side == MERGED:
        return anchor
    other = PLUS if anchor.side == "old" else MINUS
    wanted = (anchor.numbers[0], anchor.numbers[-1])
    with whole.diff.open() as reader:
        for hunk in sections[0].hunks():
            found = {}
            for content in reader.lines(sections[0], hunk):
                for sign, old, new in zip(content.signs, content.old_numbers, content.new_numbers, strict=False):
                    if sign not in (other, BACKSLASH) and (number := old if other == PLUS else new) in wanted:
                        found[number] = Position(chr(sign), old, new)
            if found.keys() == set(wanted):
                is_large = sections[0].lines > limits.HOST_FILE_LINES or sections[0].size > limits.HOST_FILE_BYTES
                return replace(anchor, first=found[wanted[0]], last=found[wanted[1]], in_large_diff=is_large)
    return anchor


def _file_path(opened: OpenDiff, name: str) -> str:
    """A changed file of any kind, or an unchanged text file."""
    if name in opened.by_file.sections:
        return name
    return opened.read_file(name).path if opened.resolved else opened.by_file.find(name)

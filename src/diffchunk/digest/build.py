"""From a diff to its digest: find the sites, pair what moved, fold what repeats, write the rest, and count it all."""

import re
from collections import defaultdict
from collections.abc import Iterator

from diffchunk import progress
from diffchunk.diff.document import Diff, Reader
from diffchunk.diff.model import Kind as SectionKind
from diffchunk.diff.model import Section
from diffchunk.diff.ranges import PLUS
from diffchunk.digest.definitions import find_sites
from diffchunk.digest.files import File, Side, read_file
from diffchunk.digest.imports import fold_imports
from diffchunk.digest.leftovers import find_leftovers
from diffchunk.digest.model import Digest, Entry, Fate, Row, Run, Topic
from diffchunk.digest.moves import pair_blocks
from diffchunk.digest.paths import rename_entries
from diffchunk.digest.repeat_rows import repeat_entries
from diffchunk.digest.repeats import fold_repeats
from diffchunk.digest.rows import file_rows
from diffchunk.digest.sites import Kind, Site
from diffchunk.symbols.comparison import CodeComparison
from diffchunk.symbols.units import FileChange
from diffchunk.text import count, decode, one_line, some

_ASSERTION = re.compile(rb"(?i)assert|expect|\brequire\.|\bshould\b|\bt\.(error|fatal)|verify|raises")
_SWITCHED_OFF = re.compile(rb"(?i)\bskip|xfail|\bx(it|describe)\b|@(disabled|ignore)|#\[ignore|\.only\b|\.todo\b")
_TOPICS = {"test": Topic.TESTS, "docs": Topic.DOCS, "translation": Topic.TRANSLATIONS}
_MOST_NAMES = 8


def build_digest(
    diff: Diff, changes: dict[int, FileChange], generated: set[int], code: CodeComparison | None
) -> Digest:
    """`changes` has the files by the index of their sections. Those in `generated` are only named."""
    digest = Digest([], {})
    parsed = {file.change: (file.old, file.new) for file in code.files} if code else {}
    files: list[File] = []
    unshown: dict[str, list[int]] = defaultdict(list)
    with diff.open() as reader:
        for index, section in enumerate(diff.sections):
            progress.report("Reading the diff", index, len(diff.sections))
            if not section.path:
                digest.entries.append(_message(reader, section))
            elif index in generated or _is_irregular(reader, section):
                _add_plainly(digest, reader, index, section, index in generated)
                unshown["generated"] += [index] if index in generated else []
            else:
                change = changes[index]
                files.append(read_file(reader, index, section, change.category, parsed.get(change, (None, None))))
    sites = find_sites(files)
    sites += pair_blocks(sites)
    repeats = fold_repeats(sites)
    leftovers = find_leftovers(repeats, code.new) if code else {}
    digest.entries += repeat_entries(repeats, leftovers)
    digest.entries += fold_imports(sites)
    sites_in: dict[File, list[Site]] = defaultdict(list)
    for site in sites:
        if not site.is_folded:
            sites_in[site.new.file].append(site)
    # What is left of a deleted file is written last, when it is known how much of it moved.
    for done, file in enumerate(sorted(files, key=lambda file: file.section.status == "deleted")):
        progress.report("Writing the digest", done, len(files))
        if entry := _file_entry(file, sites_in[file]):
            digest.entries.append(entry)
        elif not file.section.old_path and (what := _what_is_unshown(file)):
            unshown[what].append(file.index)
    renamed = [file for file in files if file.section.old_path]
    digest.entries += rename_entries(renamed, code.new.files if code else ())
    digest.entries += [entry for what, found in unshown.items() for entry in _named(diff, what, found)]
    # A slip is easiest to miss in code that moved, so those files come first among the edits.
    with_edited_moves = {site.new.file.index for site in sites if site.is_moved and not site.is_folded}
    digest.entries.sort(key=lambda e: (e.topic, e.topic is Topic.EDITS and e.files[0] not in with_edited_moves))
    for file in files:
        digest.runs[file.index] = [*_runs("-", file.old), *_runs("+", file.new)]
    return digest


def _message(reader: Reader, section: Section) -> Entry:
    text = decode(b"".join(reader.raw(section, hunk) for hunk in section.hunks()))
    return Entry(Topic.MESSAGES, "", [], [Row("", f"> {line}") for line in text.split("\n") if line.strip()])


def _is_irregular(reader: Reader, section: Section) -> bool:
    """Whether its lines can't be told apart by their numbers, as in a combined diff or where hunks overlap."""
    ends = [0, 0]
    for hunk in section.hunks() if section.parents == 1 else ():
        ranges = reader.ranges(hunk)[0]
        if any(start < end for start, end in zip(ranges.starts, ends, strict=True)):
            return True
        ends = [start + length for start, length in zip(ranges.starts, ranges.counts, strict=True)]
    is_submodule_log = section.kind is SectionKind.SUBMODULE_LOG
    is_mislabelled = (section.status == "added" and section.deletions) or (
        section.status == "deleted" and section.additions
    )
    return section.parents != 1 or is_submodule_log or bool(is_mislabelled)


def _add_plainly(digest: Digest, reader: Reader, index: int, section: Section, is_generated: bool) -> None:
    """Every changed line is shown as it stands, or none is."""
    fate = Fate.GENERATED if is_generated else Fate.SHOWN
    runs, rows = digest.runs.setdefault(index, []), []
    for content in reader.content(section):
        for run in re.finditer(rb"\++|-+", content.signs):
            sign, numbers = ("+", content.new_numbers) if run[0][0] == PLUS else ("-", content.old_numbers)
            first = numbers[run.start()]
            runs.append(Run(sign, first, first + len(run[0]) - 1, fate))
            for at in () if is_generated else range(*run.span()):
                rows.append(
                    Row("", f"{sign}{numbers[at]} {decode(content.lines[at][section.parents :]).rstrip(chr(10))}")
                )
    if not is_generated:
        header = decode(reader.header(section)).splitlines() if not rows else []
        digest.entries.append(
            Entry(Topic.EDITS, one_line(section.path), [index], rows or [Row("", f"> {t}") for t in header])
        )


def _file_entry(file: File, sites: list[Site]) -> Entry | None:
    section, rows = file.section, file_rows(file, sites)
    if not rows and not (file.remarks and not file.is_whole):
        return None
    facts = {"added": ["new"], "deleted": ["deleted"]}.get(section.status, [])
    facts += [section.status] if section.old_path else []
    facts += [*file.remarks, *([f"commit {section.commit[:10]}"] if section.commit else [])]
    facts += ["binary"] if section.binary else []
    heading = one_line(section.path) + (f" ({', '.join(facts)})" if facts else "")
    files = list(dict.fromkeys([file.index, *(site.old.file.index for site in sites)]))
    return Entry(_topic(file, sites), heading, files, rows or [Row("", "no other change")])


def _topic(file: File, sites: list[Site]) -> Topic:
    kinds = {site.kind for site in sites if site.olds or site.news}
    if kinds == {Kind.MOVED}:
        return Topic.MOVED
    if file.category == "test" and _is_weakened(sites):
        return Topic.WEAKENED_TESTS
    if file.category in _TOPICS:
        return _TOPICS[file.category]
    if file.category != "source":
        return Topic.CONFIGURATION
    return Topic.NEW_SOURCE if kinds and kinds <= {Kind.NEW_CODE, Kind.MOVED} else Topic.EDITS


def _is_weakened(sites: list[Site]) -> bool:
    """Whether a test went, an existing one has fewer assertions, or one is switched off."""
    balance: dict[str, int] = defaultdict(int)
    for site in sites:
        if site.kind is Kind.MOVED:
            continue
        old, new = b"\n".join(map(site.old.line, site.olds)), b"\n".join(map(site.new.line, site.news))
        if site.kind is not Kind.NEW_CODE:
            if _SWITCHED_OFF.search(new) and not _SWITCHED_OFF.search(old):
                return True
            place = site.new.place(site.position - (0 if site.news else 1))
            balance[place] += len(_ASSERTION.findall(new)) - len(_ASSERTION.findall(old))
    return min(balance.values(), default=0) < 0


def _what_is_unshown(file: File) -> str:
    section = file.section
    if section.binary:
        return f"binary, {section.status}"
    if section.status == "deleted":
        is_gone = Fate.REMOVED in {file.old.fates[n] for n in file.old.changed if file.old.line(n).strip()}
        return "deleted" if is_gone or not section.deletions else "deleted, as all of it moved"
    return "" if section.additions or section.deletions else f"empty, {section.status}"


def _named(diff: Diff, what: str, indexes: list[int]) -> Iterator[Entry]:
    """Files by their folders, each with its size."""
    by_folder: dict[str, list[int]] = defaultdict(list)
    for index in indexes:
        by_folder[diff.sections[index].path.rpartition("/")[0]].append(index)
    if len(by_folder) > _MOST_NAMES and not what.startswith("deleted"):
        by_folder = {"": indexes}
    for folder, found in by_folder.items():
        start = folder + "/" if folder and len(found) > 1 else ""
        names = [diff.sections[index].path.removeprefix(start) + _size(diff.sections[index]) for index in found]
        listed = ", ".join(names) if what.startswith("deleted") and len(found) < 50 else some(names, _MOST_NAMES)
        topic = Topic.REMOVED if what.startswith("deleted") else Topic.OTHER
        yield Entry(topic, "", found, [Row("", one_line(f"{what}: {start + ' ' if start else ''}{listed}"))])


def _size(section: Section) -> str:
    lines = section.additions + section.deletions
    return f" ({count(lines, 'line')})" if lines else ""


def _runs(sign: str, side: Side) -> Iterator[Run]:
    run: Run | None = None
    last_origin = None
    for number in side.changed:
        fate, origin = side.fates[number], side.origins.get(number)
        follows = (origin and (origin[0], origin[1] - 1)) == last_origin
        if run and run.last + 1 == number and run.fate is fate and follows:
            run = Run(sign, run.first, number, fate, run.source)
        else:
            if run:
                yield run
            run = Run(sign, number, number, fate, f"{origin[0].path}:{origin[1]}" if origin else "")
        last_origin = origin
    if run:
        yield run

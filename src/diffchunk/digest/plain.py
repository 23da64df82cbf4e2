"""What the digest gives line by line: text between files, and hunks that it can't work on."""

import re

from diffchunk.diff.document import Reader
from diffchunk.diff.model import Kind as SectionKind
from diffchunk.diff.model import Section
from diffchunk.diff.ranges import PLUS
from diffchunk.digest.model import Digest, Entry, Fate, Row, Run, Topic
from diffchunk.text import decode, one_line


def message_entry(reader: Reader, section: Section) -> Entry:
    text = decode(b"".join(reader.raw(section, hunk) for hunk in section.hunks()))
    return Entry(Topic.MESSAGES, "", [], [Row("", f"> {line}") for line in text.split("\n") if line.strip()])


def is_irregular(reader: Reader, section: Section) -> bool:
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


def add_plainly(digest: Digest, reader: Reader, index: int, section: Section, is_generated: bool) -> None:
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

"""What the digest gives line by line: text between files, and hunks that it can't work on."""

import re

from diffchunk.diff.document import Reader
from diffchunk.diff.model import Kind as SectionKind
from diffchunk.diff.model import Section
from diffchunk.diff.ranges import PLUS
from diffchunk.digest.model import Edit, Fate, FileDigest, Kind, Line, Place
from diffchunk.text.plain import decode


def message_lines(reader: Reader, section: Section) -> list[str]:
    text = decode(b"".join(reader.raw(section, hunk) for hunk in section.hunks()))
    return [line for line in text.split("\n") if line.strip()]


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


def fill_plainly(file: FileDigest, reader: Reader, section: Section) -> None:
    """Every changed line is shown as it stands or, in a generated file, none is."""
    edits = []
    for content in reader.content(section):
        for run in re.finditer(rb"\++|-+", content.signs):
            is_new = run[0][0] == PLUS
            first = (content.new_numbers if is_new else content.old_numbers)[run.start()]
            if file.is_generated:
                file.generated.append(("+" if is_new else "-", first, first + len(run[0]) - 1))
                continue
            texts = (decode(line[section.parents :]).rstrip("\n") for line in content.lines[run.start() : run.end()])
            lines = [Line(number, text, True) for number, text in enumerate(texts, first)]
            kind, position = Kind.ADDED if is_new else Kind.DROPPED, content.new_numbers[run.start()]
            edits.append(Edit(kind, Fate.SHOWN, position, file.index, [] if is_new else lines, lines if is_new else []))
    if edits:
        file.places = [Place("", edits)]
    elif not file.is_generated:
        file.header = decode(reader.header(section)).splitlines()

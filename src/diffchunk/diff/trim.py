"""Less context: a hunk becomes the spans round its changes, each with an `@@` line of its own."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from diffchunk.diff.document import Lines, Reader
from diffchunk.diff.model import Hunk, Section
from diffchunk.diff.ranges import BACKSLASH, MINUS, PLUS, tally
from diffchunk.diff.stretches import measure_among

_CHANGES = re.compile(rb"[+\-][+\-\\]*")


def spans(signs: bytes, context: int) -> list[tuple[int, int]]:
    """The runs of lines that lie within `context` of a change."""
    found: list[tuple[int, int]] = []
    for change in _CHANGES.finditer(signs):
        start, end = max(0, change.start() - context), min(len(signs), change.end() + context)
        if end < len(signs) and signs[end] == BACKSLASH:
            end += 1
        if found and start <= found[-1][1]:
            start = found.pop()[0]
        found.append((start, end))
    return found


def narrowed(content: Lines, context: int) -> Iterator[Lines]:
    return narrowed_to(content, spans(content.signs, context))


def narrowed_to(content: Lines, wanted: list[tuple[int, int]]) -> Iterator[Lines]:
    parents = len(content.ranges.starts) - 1
    ranges, offset, done = content.ranges.emptied(), content.start, 0
    for start, end in wanted:
        passed, lines = content.lines[done:start], content.lines[start:end]
        ranges = ranges.then(tally(passed, parents)).then(tally(lines, parents))
        offset += sum(map(len, passed))
        yield Lines(ranges, lines, content.signs[start:end], offset)
        offset += sum(map(len, lines))
        done = end


def as_hunk(section: Section, content: Lines) -> Hunk:
    header, data = content.ranges.format(), b"".join(content.lines)
    counts = (len(content.lines) + 1, content.signs.count(PLUS), content.signs.count(MINUS))
    weight, size = measure_among(section.stretches or [], content.start, data, header)
    return Hunk(content.start, content.start + len(data), *counts, weight, size, header)


def trim(reader: Reader, section: Section, context: int) -> Section:
    return trim_by(reader, section, lambda content: narrowed(content, context))


def trim_by(reader: Reader, section: Section, cut: Callable[[Lines], Iterator[Lines]]) -> Section:
    if section.is_text:
        return section
    trimmed = replace(section, rows=section.rows[:0], headers=None)
    for content in reader.content(section):
        for part in cut(content):
            trimmed.add(as_hunk(section, part))
    return trimmed

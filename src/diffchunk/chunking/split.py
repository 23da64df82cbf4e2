"""Splitting a hunk between lines, and a line that is longer than a reply."""

from collections.abc import Iterator
from dataclasses import replace
from io import BytesIO

from diffchunk.chunking.cost import Cost, Pricing
from diffchunk.diff.document import Lines, Reader
from diffchunk.diff.model import Hunk, Section
from diffchunk.diff.ranges import Ranges, signs_of, tally
from diffchunk.diff.tokens import UNIT, measure
from diffchunk.diff.trim import as_hunk

_CUT_MARKER = Cost(75 * UNIT, 200, 0)  # It includes the @@ line of a hunk of one line.
_LEAST_BYTES = 16
_FILLED = 0.97


def split_hunk(reader: Reader, section: Section, hunk: Hunk, room: Cost, pricing: Pricing) -> Iterator[Hunk]:
    """Pieces that fit the room, each with its own `@@` line. A piece of context alone is no diff, and is dropped."""
    ranges, start = None, hunk.start
    if not section.is_text:
        whole, start = reader.ranges(hunk)
        ranges = whole.emptied()
    stride = _stride(section, hunk, room, pricing)
    while start < hunk.end:
        piece, after = _fitting(reader, section, ranges, start, min(hunk.end, start + stride), hunk.end, room, pricing)
        if piece:
            pieces, ranges = [piece], after
            stride = _stride(section, piece, room, pricing)
        elif ranges:
            piece, ranges = _cut_line(reader, section, ranges, start, reader.line_end(start), hunk.end, room)
            pieces = [piece]
        else:
            pieces = list(slices(reader, start, reader.line_end(start), room))
        yield from (piece for piece in pieces if piece.added or piece.removed or section.is_text)
        start = pieces[-1].end


def _stride(section: Section, sample: Hunk, room: Cost, pricing: Pricing) -> int:
    """How many bytes of text like the sample's are likely to fit. Guessing too many costs a second weighing."""
    return max(1, int((sample.end - sample.start) / pricing.hunk(section, sample).load(room) * _FILLED))


def _fitting(
    reader: Reader,
    section: Section,
    before: Ranges | None,
    start: int,
    guess: int,
    end: int,
    room: Cost,
    pricing: Pricing,
) -> tuple[Hunk | None, Ranges | None]:
    """The lines from `start` to about `guess`, or as many of them as fit. None if the first is too long."""
    data = reader.span(start, min(end, guess + 64))
    lines, stop = BytesIO(data).readlines(), start + len(data)
    if stop < end:
        stop -= len(lines.pop())  # The last line may be partial.
    if not lines:
        if (stop := reader.line_end(start)) - start > room.size:
            return None, before
        lines = [reader.span(start, stop)]
    if before and (marker_end := reader.past_marker(stop, end)) > stop:
        lines.append(reader.span(stop, marker_end))
    least = 2 if before and len(lines) > 1 and lines[1].startswith(b"\\") else 1
    all_signs = signs_of(lines, section.parents)
    while True:
        signs = all_signs[: len(lines)]
        ranges = before and before.then(tally(lines, section.parents, signs))
        piece = (
            as_hunk(section, Lines(ranges, lines, signs, start))
            if ranges
            else _text(start, b"".join(lines), len(lines))
        )
        cost = pricing.hunk(section, piece)
        if cost.within(room):
            return piece, ranges
        if len(lines) <= least:
            return (piece, ranges) if cost._replace(lines=0).within(room) else (None, before)
        keep = max(least, min(len(lines) - 1, int(len(lines) / cost.load(room) * _FILLED)))
        if lines[keep].startswith(b"\\"):  # A "No newline" marker stays with its line.
            keep -= 1
        lines = lines[: max(least, keep)]


def _cut_line(
    reader: Reader, section: Section, before: Ranges, start: int, line_end: int, end: int, room: Cost
) -> tuple[Hunk, Ranges]:
    text_end = line_end - 1 if reader.span(line_end - 1, line_end) == b"\n" else line_end
    shown = _fitting_bytes(reader, start, text_end, room.minus(_CUT_MARKER)) or b"\n"
    ranges = replace(before, heading=b"").then(tally([shown], section.parents))
    stop = reader.past_marker(line_end, end)
    piece = as_hunk(section, Lines(ranges, [shown], signs_of([shown], section.parents), start))
    cut = (piece.end, text_end) if piece.end < text_end else None
    lines = 3 if stop > line_end else 2  # They are the @@ line, the line itself, and maybe a "No newline" marker.
    return piece._replace(end=stop, lines=lines, cut=cut), replace(ranges, heading=before.heading)


def slices(reader: Reader, start: int, end: int, room: Cost) -> Iterator[Hunk]:
    """Part of one line, as plain text in pieces that fit."""
    while start < end:
        piece = _text(start, _fitting_bytes(reader, start, end, room), 1)
        yield piece
        start = piece.end


def _text(start: int, data: bytes, lines: int) -> Hunk:
    return Hunk(start, start + len(data), lines, 0, 0, *measure(data))


def _fitting_bytes(reader: Reader, start: int, end: int, room: Cost) -> bytes:
    data = reader.span(start, min(end, start + max(_LEAST_BYTES, int(room.size)) + 4))
    length = min(len(data), max(_LEAST_BYTES, int(room.size)))
    while True:
        for _ in range(3):  # The cut must not fall inside a character.
            if length < len(data) and data[length] & 0xC0 == 0x80:
                length -= 1
        weight, size = measure(data[:length])
        if length <= _LEAST_BYTES or (weight <= room.weight and size <= room.size):
            return data[:length]
        length = max(_LEAST_BYTES, int(length * min(room.weight / weight, room.size / size) * 0.99))

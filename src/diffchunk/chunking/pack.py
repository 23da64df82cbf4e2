"""Packing sections into chunks, in order: files whole where they fit, else split between hunks, else between lines."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field

from diffchunk import progress
from diffchunk.chunking.budget import Budget
from diffchunk.chunking.cost import Cost, Price, Pricing
from diffchunk.chunking.split import slices, split_hunk
from diffchunk.diff.document import Reader
from diffchunk.diff.model import Hunk, Kind, Section

_SHARE_OF_LINES = 0.7  # `annotated` adds a line to each hunk, and a hunk can have as few as three.


@dataclass(slots=True, eq=False)
class Piece:
    """A section's header and some of its hunks."""

    section: Section
    parts: list[int | Hunk] | None  # hunks by their index, or split off. None: all.
    lines: int
    weight: int

    def hunks(self) -> Iterator[Hunk]:
        if self.parts is None:
            return self.section.hunks()
        return (self.section.hunk(part) if isinstance(part, int) else part for part in self.parts)


@dataclass(slots=True, eq=False)
class Chunk:
    pieces: list[Piece] = field(default_factory=list)
    part: int | None = None  # which part of a split section this is, from 1

    @property
    def lines(self) -> int:
        return sum(piece.lines for piece in self.pieces)

    @property
    def weight(self) -> int:
        return sum(piece.weight for piece in self.pieces)


class Layout:
    """With `whole_lines`, the rest of a line that was cut follows it, as text in chunks of its own."""

    def __init__(
        self,
        reader: Reader,
        sections: list[Section],
        budget: Budget,
        max_lines: int,
        *,
        numbered: bool,
        whole_lines: bool,
    ) -> None:
        self.chunks: list[Chunk] = []
        self._numbers: dict[Section, range] = {}
        self.cramped = False  # a header leaves so little room that a chunk may pass the budget
        self._room = Cost(budget.weight, budget.size, min(max_lines, budget.lines * _SHARE_OF_LINES))
        self._pricing = Pricing(numbered)
        self._whole_lines = whole_lines
        self._pack(reader, sections)

    def numbers_of(self, section: Section) -> range:
        """The numbers of the chunks that hold the section."""
        return self._numbers.get(section, range(0))

    def number_at(self, section: Section, offset: int) -> int | None:
        """The number of the chunk that holds the section's line at this offset."""
        numbers = self.numbers_of(section)
        return self._last_before(offset, numbers) if numbers else None

    def number_at_offset(self, offset: int) -> int:
        return self._last_before(offset, range(1, len(self.chunks) + 1))

    def _last_before(self, offset: int, numbers: range) -> int:
        def start(number: int) -> int:
            piece = self.chunks[number - 1].pieces[0]
            return next((hunk.start for hunk in piece.hunks()), piece.section.start)

        return numbers[max(0, bisect_right(numbers, offset, key=start) - 1)]

    def _pack(self, reader: Reader, sections: list[Section]) -> None:
        room, pricing = self._room, self._pricing
        most_weight, most_size, most_lines = room
        free_weight = free_size = free_lines = -1.0  # in the last chunk; plain numbers, as this runs for every file
        for done, section in enumerate(sections):
            if not done & 1023:
                progress.report("Packing", done, len(sections))
            weight, size, lines = header = pricing.header(section)
            self.cramped |= weight > most_weight / 2 or size > most_size / 2
            costs = pricing.hunks(section, section.numbers())
            for cost in costs:
                weight, size, lines = weight + cost[0], size + cost[1], lines + cost[2]
            first = len(self.chunks) + 1
            if costs and (weight > most_weight or size > most_size or lines > most_lines):
                self._split(reader, section, header, costs)
                free_weight = -1
            else:
                if weight > free_weight or size > free_size or lines > free_lines:
                    self.chunks.append(Chunk())
                    free_weight, free_size, free_lines = room
                free_weight, free_size, free_lines = free_weight - weight, free_size - size, free_lines - lines
                self.chunks[-1].pieces.append(Piece(section, None, int(lines), section.weight))
                first = len(self.chunks)
            self._numbers[section] = range(first, len(self.chunks) + 1)

    def _split(self, reader: Reader, section: Section, header: Price, costs: list[Price]) -> None:
        left = self._room.minus(header)
        # A header that leaves next to no room gives a reply in several parts, which beats a chunk for each word.
        room = Cost(max(left.weight, self._room.weight / 4), max(left.size, self._room.size / 4), max(left.lines, 2))
        first = len(self.chunks)
        free_weight = free_size = free_lines = -1.0  # in the last part
        for part, (weight, size, lines), raw_weight in self._parts(reader, section, costs, room):
            if weight > free_weight or size > free_size or lines > free_lines:
                parts: list[int | Hunk] = []
                piece = Piece(section, parts, section.header_lines, section.header_weight)
                self._start_part(piece, first)
                free_weight, free_size, free_lines = room
            free_weight, free_size, free_lines = free_weight - weight, free_size - size, free_lines - lines
            parts.append(part)
            piece.lines += int(lines)
            piece.weight += raw_weight
            if self._whole_lines and isinstance(part, Hunk) and part.cut:
                rest = Section(section.path, kind=Kind.REST_OF_LINE)
                for text in slices(reader, *part.cut, self._room.minus(self._pricing.header(rest))):
                    self._start_part(Piece(rest, [text], 1, text.weight), first)
        if len(self.chunks) == first:  # nothing but context
            self.chunks.append(Chunk([Piece(section, [], section.header_lines, section.header_weight)]))
        if len(self.chunks) == first + 1:
            self.chunks[-1].part = None

    def _parts(
        self, reader: Reader, section: Section, costs: list[Price], room: Cost
    ) -> Iterator[tuple[int | Hunk, Price, int]]:
        """Hunks that each fit the room, with their cost and their own weight. A line that is cut takes all of it."""
        for index, (cost, weight) in enumerate(zip(costs, section.weights, strict=True)):
            if cost[0] <= room.weight and cost[1] <= room.size and cost[2] <= room.lines:
                yield index, cost, weight
                continue
            for hunk in split_hunk(reader, section, section.hunk(index), room, self._pricing):
                progress.report("Packing")
                yield (
                    hunk,
                    room._replace(lines=hunk.lines) if hunk.cut else self._pricing.hunk(section, hunk),
                    hunk.weight,
                )

    def _start_part(self, piece: Piece, first: int) -> None:
        self.chunks.append(Chunk([piece], len(self.chunks) - first + 1))

"""Fitting one section to chunks: whole where it fits, else split between hunks, else between lines."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from diffchunk.chunking.budget import Budget
from diffchunk.chunking.cost import Cost, Price, Pricing
from diffchunk.chunking.split import slices, split_hunk
from diffchunk.diff.document import Reader
from diffchunk.diff.model import Hunk, Kind, Section
from diffchunk.work import progress

_SHARE_OF_LINES = 0.7  # `annotated` adds a line to each hunk, and a hunk can have as few as three.


@dataclass(slots=True, eq=False)
class Piece:
    """A section's header and some of its hunks."""

    section: Section
    parts: list[int | Hunk] | None  # A part is a hunk's index, or a hunk that was split off. None stands for all.
    lines: int
    weight: int

    def __reduce__(self) -> tuple[type["Piece"], tuple[object, ...]]:
        return Piece, (self.section, self.parts, self.lines, self.weight)

    def hunks(self) -> Iterator[Hunk]:
        if self.parts is None:
            return self.section.hunks()
        return (self.section.hunk(part) if isinstance(part, int) else part for part in self.parts)


class Cut(NamedTuple):
    """A section as one piece that may share a chunk, or else as pieces that each get a chunk of their own."""

    pieces: list[Piece]
    price: Price | None  # Only a piece that may share a chunk has one.
    cramped: bool  # The header leaves so little room that a chunk may pass the budget.


@dataclass(frozen=True)
class Cutter:
    """With `whole_lines`, the rest of a line that was cut follows it, as text in pieces of its own."""

    room: Cost
    pricing: Pricing
    whole_lines: bool

    @staticmethod
    def of(budget: Budget, max_lines: int, *, numbered: bool, whole_lines: bool) -> "Cutter":
        room = Cost(budget.weight, budget.size, min(max_lines, budget.lines * _SHARE_OF_LINES))
        return Cutter(room, Pricing(numbered), whole_lines)

    def cut(self, reader: Reader, section: Section) -> Cut:
        most_weight, most_size, most_lines = self.room
        weight, size, lines = header = self.pricing.header(section)
        cramped = weight > most_weight / 2 or size > most_size / 2
        costs = self.pricing.hunks(section, section.numbers())
        for cost in costs:
            weight, size, lines = weight + cost[0], size + cost[1], lines + cost[2]
        if costs and (weight > most_weight or size > most_size or lines > most_lines):
            return Cut(self._split(reader, section, header, costs), None, cramped)
        return Cut([Piece(section, None, int(lines), section.weight)], (weight, size, lines), cramped)

    def _split(self, reader: Reader, section: Section, header: Price, costs: list[Price]) -> list[Piece]:
        left = self.room.minus(header)
        # A header that leaves next to no room gives a reply in several parts, which beats a chunk for each word.
        room = Cost(max(left.weight, self.room.weight / 4), max(left.size, self.room.size / 4), max(left.lines, 2))
        pieces: list[Piece] = []
        free_weight = free_size = free_lines = -1.0  # This is what the last piece has left.
        for part, (weight, size, lines), raw_weight in self._parts(reader, section, costs, room):
            if weight > free_weight or size > free_size or lines > free_lines:
                parts: list[int | Hunk] = []
                pieces.append(piece := Piece(section, parts, section.header_lines, section.header_weight))
                free_weight, free_size, free_lines = room
            free_weight, free_size, free_lines = free_weight - weight, free_size - size, free_lines - lines
            parts.append(part)
            piece.lines += int(lines)
            piece.weight += raw_weight
            if self.whole_lines and isinstance(part, Hunk) and part.cut:
                rest = Section(section.path, kind=Kind.REST_OF_LINE)
                texts = slices(reader, *part.cut, self.room.minus(self.pricing.header(rest)))
                pieces += [Piece(rest, [text], 1, text.weight) for text in texts]
        # A section of nothing but context still gets a piece.
        return pieces or [Piece(section, [], section.header_lines, section.header_weight)]

    def _parts(
        self, reader: Reader, section: Section, costs: list[Price], room: Cost
    ) -> Iterator[tuple[int | Hunk, Price, int]]:
        """Hunks that each fit the room, with their cost and their own weight. A line that is cut takes all of it."""
        for index, (cost, weight) in enumerate(zip(costs, section.weights, strict=True)):
            if cost[0] <= room.weight and cost[1] <= room.size and cost[2] <= room.lines:
                yield index, cost, weight
                continue
            for hunk in split_hunk(reader, section, section.hunk(index), room, self.pricing):
                progress.report("Packing")
                price = room._replace(lines=hunk.lines) if hunk.cut else self.pricing.hunk(section, hunk)
                yield hunk, price, hunk.weight


@dataclass(frozen=True)
class ReadyCuts:
    """Sections that were cut while they were indexed. Each is handed out once, so that none is kept twice."""

    cutter: Cutter | None = None
    cuts: dict[Section, Cut] = field(default_factory=dict)

    def take(self, cutter: Cutter, reader: Reader, sections: list[Section]) -> Iterator[Cut]:
        """The cuts of the sections, made now where they are not ready."""
        ready = self.cuts if cutter == self.cutter else {}
        for done, section in enumerate(sections):
            if not done & 1023:
                progress.report("Packing", done, len(sections))
            cut = ready.pop(section, None)  # Another scope may be taking them too.
            yield cut or cutter.cut(reader, section)
        self.cuts.clear()

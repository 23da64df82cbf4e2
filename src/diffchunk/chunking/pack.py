"""Packing the pieces of sections into chunks, in order."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass

from diffchunk.chunking.cost import Cost
from diffchunk.chunking.cut import Cut, Piece
from diffchunk.diff.model import Section


@dataclass(slots=True, eq=False)
class Chunk:
    pieces: list[Piece]
    lines: int
    weight: int
    part: int | None = None  # The parts of a split section are numbered from 1.


class Layout:
    def __init__(self, cuts: Iterable[Cut], room: Cost) -> None:
        self.chunks: list[Chunk] = []
        self._numbers: dict[Section, range] = {}
        self.cramped = False  # A header leaves so little room that a chunk may pass the budget.
        self._pack(cuts, room)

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

    def _pack(self, cuts: Iterable[Cut], room: Cost) -> None:
        chunks = self.chunks
        # This is what the last chunk has left. They are plain numbers, since this runs for every file.
        free_weight = free_size = free_lines = -1.0
        for pieces, price, cramped in cuts:
            self.cramped |= cramped
            if price:
                weight, size, lines = price
                if weight > free_weight or size > free_size or lines > free_lines:
                    chunks.append(chunk := Chunk([], 0, 0))
                    free_weight, free_size, free_lines = room
                free_weight, free_size, free_lines = free_weight - weight, free_size - size, free_lines - lines
                chunk.pieces += pieces
                chunk.lines += pieces[0].lines
                chunk.weight += pieces[0].weight
            else:
                for part, piece in enumerate(pieces, 1):
                    chunks.append(Chunk([piece], piece.lines, piece.weight, part if len(pieces) > 1 else None))
                free_weight = -1
            self._numbers[pieces[0].section] = range(len(chunks) - len(pieces) + 1, len(chunks) + 1)

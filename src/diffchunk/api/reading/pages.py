"""A layout that can be read as text: the chunks of a diff, or the parts of one file."""

from collections.abc import Callable

from diffchunk.chunking.pack import Chunk, Layout
from diffchunk.diff.document import Diff
from diffchunk.diff.model import Hunk, Section
from diffchunk.errors import DiffchunkError, require_choice
from diffchunk.records.served_lines import Mark, Marker
from diffchunk.render.folded import FoldedChunks
from diffchunk.render.numbered import render_numbered
from diffchunk.render.pieces import Content
from diffchunk.render.raw import render_raw
from diffchunk.text.spelling import FOR_AGENTS, Spelling

FORMATS = ("raw", "annotated", "compact", "folded")
DEFAULT_FORMAT = FORMATS[0]


class Pages:
    """`unit` is what one page is called. `where_to_read` says where the rest of a line that was cut can be had."""

    def __init__(
        self, diff: Diff, layout: Layout, unit: str, where_to_read: Callable[[Section, Hunk, Spelling], str]
    ) -> None:
        self.layout = layout
        self._diff = diff
        self._unit = unit
        self._where_to_read = where_to_read
        self._folded = FoldedChunks(layout.chunks, unit)
        self._marker = Marker(diff)

    def __len__(self) -> int:
        return len(self.layout.chunks)

    def chunk(self, number: int) -> Chunk:
        require_in_range(self._unit, number, len(self))
        return self.layout.chunks[number - 1]

    def marks(self, number: int) -> list[Mark]:
        return self._marker.marks(self.chunk(number))

    def text(self, number: int, format: str, spelling: Spelling = FOR_AGENTS, *, lean: bool = False) -> str:
        """`lean` leaves the context out of the old side of `annotated`."""
        require_choice("format", format, FORMATS)
        chunk = self.chunk(number)
        with self._diff.open() as reader:
            content = Content(reader, lambda section, hunk: self._where_to_read(section, hunk, spelling))
            if format == "raw":
                return render_raw(content, chunk)
            if format == "folded":
                return self._folded.render(content, number)
            return render_numbered(content, chunk, "none" if format == "compact" else "changes" if lean else "whole")


def require_in_range(unit: str, number: int, last: int) -> None:
    if not 1 <= number <= last:
        hint = f"Use a number from 1 to {last}." if last else "The diff is empty, or all its files are skipped."
        raise DiffchunkError(f"There is no {unit} {number}.", hint)

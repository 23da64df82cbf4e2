"""`folded`: one line of context, repeats as references, and a deleted file as one line."""

import threading
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from diffchunk.chunking.cut import Piece
from diffchunk.chunking.pack import Chunk
from diffchunk.diff.document import Lines
from diffchunk.diff.ranges import MINUS, PLUS
from diffchunk.diff.trim import narrowed
from diffchunk.render.pieces import Content, facts_about
from diffchunk.render.shown_before import Fold, Repeats
from diffchunk.text.plain import count, decode, one_line
from diffchunk.work import progress

# Folding starts anew after this many chunks. That bounds the memory, and the wait for a chunk out of order.
_REACH = 1000


class FoldedChunks:
    """A chunk refers only to text before it, so chunks are folded in order and kept."""

    def __init__(self, chunks: list[Chunk], unit: str) -> None:
        self._chunks = chunks
        self._unit = unit  # A reference calls a chunk by this word.
        self._lock = threading.Lock()
        self._restart(0)

    def render(self, content: Content, number: int) -> str:
        first = (number - 1) // _REACH * _REACH
        with self._lock:
            if first != self._first:
                self._restart(first)
            while (done := first + len(self._texts)) < number:
                progress.report("Folding", done - first, number - first)
                try:
                    pieces = self._chunks[done].pieces
                    self._texts.append(
                        "".join(text for piece in pieces for text in self._piece(content, piece, done + 1))
                    )
                except BaseException:
                    self._restart(first)
                    raise
            return self._texts[number - 1 - first]

    def _restart(self, first: int) -> None:
        self._first = first
        self._repeats = Repeats()
        self._texts: list[str] = []

    def _piece(self, content: Content, piece: Piece, number: int) -> Iterator[str]:
        section = piece.section
        if section.is_text:
            yield content.note(piece)
            return
        gone = section.status == "deleted" and section.deletions
        hunks = [] if gone else list(content.lines(piece))
        removed = f"[{count(section.deletions, 'line')} not shown]" if gone else ""
        yield " ".join(filter(None, ["##", one_line(section.path), facts_about(section, hunks), removed])) + "\n"
        yield content.remarks(section)
        heading = b""
        name = f"{section.path} in commit {section.commit[:10]}" if section.commit else section.path
        for hunk, whole in zip(hunks, piece.hunks(), strict=False):
            # What was cut from a line may differ, and a reference must lead to one place.
            can_fold = section.parents == 1 and not whole.cut and (section.path, section.commit) not in self._ambiguous
            for part in narrowed(hunk, 1):
                starts = zip(part.ranges.starts, part.ranges.counts, "-" * section.parents + "+", strict=True)
                # A heading is right only for the start of the hunk that it came with.
                fresh = part.ranges.heading if part.ranges.heading != heading else b""
                heading = part.ranges.heading
                yield (
                    " ".join(["@@", *(f"{sign}{at}" for at, length, sign in starts if length), decode(fresh)]).rstrip()
                    + "\n"
                )
                yield from self._lines(part, name, number) if can_fold else [decode(b"".join(part.lines))]

    @cached_property
    def _ambiguous(self) -> set[tuple[str, str | None]]:
        """The files that stand more than once, with no commit to tell them apart."""
        sections = {piece.section for chunk in self._chunks for piece in chunk.pieces if not piece.section.is_text}
        return {name for name, times in Counter((one.path, one.commit) for one in sections).items() if times > 1}

    def _lines(self, part: Lines, path: str, number: int) -> Iterator[str]:
        done = 0
        for fold in self._repeats.folds(part, path, number):
            yield decode(b"".join(part.lines[done : fold.start]))
            yield self._reference(fold, part.signs[fold.start : fold.end], path, number)
            done = fold.end
        yield decode(b"".join(part.lines[done:]))

    def _reference(self, fold: Fold, signs: bytes, path: str, number: int) -> str:
        source = fold.source
        sizes = " ".join(f"{chr(sign)}{signs.count(sign)}" for sign in (MINUS, PLUS) if sign in signs)
        where = f"{'' if source.path == path else one_line(source.path) + ' '}{source.sign}{source.line}"
        where += "" if source.chunk == number else f", {self._unit} {source.chunk}"
        return f"[{sizes} lines: same {'edit' if fold.whole_edit else 'text'} as {where}]\n"

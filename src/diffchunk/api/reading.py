"""Which chunks have been served, remembered by their content so that it outlasts a new commit."""

from collections.abc import Iterator
from itertools import chain

from diffchunk.chunking.pack import Chunk
from diffchunk.diff.document import Diff, Reader


class Reading:
    """The unit is the hunk: after a change, chunks are packed anew, and one is read if all of its hunks are."""

    def __init__(self, diff: Diff, chunks: list[Chunk], seen: set[int]) -> None:
        self._diff = diff
        self._chunks = chunks
        self._seen = seen  # shared by every diff of one file or repository
        self._read: set[int] = set()

    def mark(self, number: int) -> None:
        if number not in self._read:
            with self._diff.open() as reader:
                marks = list(_marks(reader, self._chunks[number - 1]))
            self._seen.update(marks)
            self._read.add(number)

    def unread(self, after: int = 0) -> Iterator[int]:
        """Those after this chunk first, then those before it."""
        for number in chain(range(after + 1, len(self._chunks) + 1), range(1, after + 1)):
            if number in self._read:
                continue
            if self._seen:
                with self._diff.open() as reader:
                    is_read = all(mark in self._seen for mark in _marks(reader, self._chunks[number - 1]))
                if is_read:
                    self._read.add(number)
                    continue
            yield number


def _marks(reader: Reader, chunk: Chunk) -> Iterator[int]:
    for piece in chunk.pieces:
        section = piece.section
        file = (section.names, section.status, section.facts, section.commit)
        if not section.rows:
            yield hash((file, reader.header(section)))
        for hunk in piece.hunks():
            ranges, _, body = reader.raw(section, hunk).partition(b"\n")
            # The place in the old file tells like hunks apart. That in the new file moves with every edit above it,
            # so it counts only where there is no other.
            old = ranges.partition(b" +")[0]
            yield hash((file, ranges if old.endswith(b",0") or not section.parents else old, body))

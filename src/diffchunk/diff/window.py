"""A moving window over the lines of a stream, with the first byte of each in one string."""

import sys
from io import BytesIO
from typing import IO
from zlib import crc32

from diffchunk import limits
from diffchunk.diff.ranges import first_bytes
from diffchunk.errors import DiffchunkError
from diffchunk.work import progress

_BLOCK = 1 << 18


def read_block(stream: IO[bytes], most: int = sys.maxsize) -> bytes:
    """The next few hundred kilobytes, up to the end of a line, or `most` bytes, which must end a line."""
    if most <= _BLOCK:
        return stream.read(most)
    block = stream.read(_BLOCK)
    rest = stream.readline(limits.LINE_BYTES)
    if len(rest) == limits.LINE_BYTES:
        raise DiffchunkError(
            f"A line is longer than the limit of {limits.LINE_BYTES // limits.MB} MB.",
            "Leave that file out of the diff.",
        )
    return block + rest


class Window:
    """`lines[at]` is the next line, and `offset` is its place in the stream. With a span, it sees only that."""

    def __init__(self, stream: IO[bytes], size: int, span: range | None = None) -> None:
        self._stream = stream
        self._size = size
        self._unread = len(span) if span else sys.maxsize
        self._dropped = 0
        self.lines: list[bytes] = []
        self.signs = b""
        self.at = 0
        self.offset = stream.seek(span.start) if span else 0
        self.checksum = 0

    @property
    def line_number(self) -> int:
        return self._dropped + self.at + 1

    def peek(self, ahead: int = 0) -> bytes:
        """A line that is not yet taken; empty past the end."""
        while self.at + ahead >= len(self.lines):
            if not self._fill():
                return b""
        return self.lines[self.at + ahead]

    def take(self, count: int) -> bytes:
        data = b"".join(self.lines[self.at : self.at + count])
        self.at += count
        self.offset += len(data)
        return data

    def _fill(self) -> bool:
        block = read_block(self._stream, self._unread) if self._unread else b""
        if not block:
            self._unread = 0
            return False
        self._unread -= len(block)
        progress.report("Indexing", self.offset, self._size)
        self.checksum = crc32(block, self.checksum)
        lines = BytesIO(block).readlines()
        self.lines = self.lines[self.at :] + lines
        self.signs = self.signs[self.at :] + first_bytes(lines)
        self._dropped += self.at
        self.at = 0
        return True

"""A moving window over the lines of a stream, with the first byte of each in one string."""

from collections.abc import Iterator
from io import BufferedReader, BytesIO, RawIOBase
from typing import IO, Any
from zlib import crc32

from diffchunk import limits, progress
from diffchunk.diff.ranges import first_bytes
from diffchunk.errors import DiffchunkError

_BLOCK = 1 << 18


def read_block(stream: IO[bytes]) -> bytes:
    """The next few hundred kilobytes, up to the end of a line."""
    block = stream.read(_BLOCK)
    rest = stream.readline(limits.LINE_BYTES)
    if len(rest) == limits.LINE_BYTES:
        raise DiffchunkError(
            f"A line is longer than the limit of {limits.LINE_BYTES // limits.MB} MB.",
            "Leave that file out of the diff.",
        )
    return block + rest


class _Blocks(RawIOBase):
    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks, self._rest = filter(None, blocks), memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._rest = self._rest or memoryview(next(self._blocks, b""))
        size = min(len(buffer), len(self._rest))
        buffer[:size], self._rest = self._rest[:size], self._rest[size:]
        return size


def stream_of(blocks: Iterator[bytes]) -> IO[bytes]:
    """Lets a diff be read while it is still being made."""
    return BufferedReader(_Blocks(blocks))


class Window:
    """`lines[at]` is the next line, and `offset` is its place in the stream."""

    def __init__(self, stream: IO[bytes], size: int) -> None:
        self._stream = stream
        self._size = size
        self._dropped = 0
        self._ended = False
        self.lines: list[bytes] = []
        self.signs = b""
        self.at = 0
        self.offset = 0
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
        block = b"" if self._ended else read_block(self._stream)
        if not block:
            self._ended = True
            return False
        if self._size:  # A diff that is still being made has no size, and reports its own progress.
            progress.report("Indexing", self.offset, self._size)
        self.checksum = crc32(block, self.checksum)
        lines = BytesIO(block).readlines()
        self.lines = self.lines[self.at :] + lines
        self.signs = self.signs[self.at :] + first_bytes(lines)
        self._dropped += self.at
        self.at = 0
        return True

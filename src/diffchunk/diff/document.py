"""An indexed diff, and reading its text back."""

import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO
from itertools import accumulate
from typing import IO

from diffchunk.diff.model import Hunk, Index, Section
from diffchunk.diff.ranges import BACKSLASH, MINUS, PLUS, Ranges, signs_of, tally
from diffchunk.diff.scan import scan
from diffchunk.errors import SourceChanged

Opener = Callable[[], AbstractContextManager[IO[bytes]]]

_BATCH = 1 << 18
_MARKER_BYTES = 80
_BARE_BLANK = re.compile(rb"^\n", re.MULTILINE)
_IN_OLD = bytes(byte not in (PLUS, BACKSLASH) for byte in range(256))
_IN_NEW = bytes(byte not in (MINUS, BACKSLASH) for byte in range(256))


@dataclass
class Lines:
    """Lines of one hunk, each with its markers and its LF, and the ranges that they fill."""

    ranges: Ranges
    lines: list[bytes]
    signs: bytes
    start: int  # This is the offset of the first line.

    @cached_property
    def old_numbers(self) -> list[int]:
        """For each line, its number in the (first) parent, or that of the next line that is there."""
        if len(self.ranges.starts) == 2:
            return list(accumulate(self.signs.translate(_IN_OLD), initial=self.ranges.starts[0]))
        steps = (tally([line], len(self.ranges.starts) - 1)[0] for line in self.lines)
        return list(accumulate(steps, initial=self.ranges.starts[0]))

    def first_changed_line(self) -> int:
        """Where to look in the new file."""
        return max(1, self.ranges.starts[-1] + len(self.signs) - len(self.signs.lstrip(b" ")))

    @cached_property
    def offsets(self) -> list[int]:
        return list(accumulate(map(len, self.lines), initial=self.start))

    @cached_property
    def new_numbers(self) -> list[int]:
        return list(accumulate(self.signs.translate(_IN_NEW), initial=self.ranges.starts[-1]))


class Reader:
    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream

    def span(self, start: int, end: int) -> bytes:
        self._stream.seek(start)
        data = self._stream.read(end - start)
        if len(data) != end - start:
            raise SourceChanged
        return data

    def line_end(self, start: int) -> int:
        """The offset after the line that holds `start`, found without holding the line."""
        self._stream.seek(start)
        while (part := self._stream.readline(_BATCH)) and not part.endswith(b"\n"):
            pass
        return self._stream.tell()

    def past_marker(self, offset: int, end: int) -> int:
        """Where to end a run of lines so that a `\\ No newline` marker stays with its line."""
        following = self.span(offset, min(end, offset + _MARKER_BYTES))
        marker, newline, _ = following.partition(b"\n")
        return offset + len(marker + newline) if marker.startswith(b"\\") and len(marker) < _MARKER_BYTES else offset

    def header(self, section: Section) -> bytes:
        return _ended(self.span(section.start, section.end)) + section.summary

    def raw(self, section: Section, hunk: Hunk) -> bytes:
        """The hunk as it stands in a valid diff."""
        data = self.span(hunk.start, hunk.end)
        return hunk.header + _ended(data if section.is_text else _with_blank_context(data, section.parents))

    def ranges(self, hunk: Hunk) -> tuple[Ranges, int]:
        """A hunk's ranges, and the offset of its first line of content."""
        self._stream.seek(hunk.start)
        line = hunk.header or self._stream.readline()
        ranges = Ranges.parse(line)
        if not ranges:
            raise SourceChanged
        return ranges, hunk.start + (0 if hunk.header else len(line))

    def lines(self, section: Section, hunk: Hunk) -> Iterator[Lines]:
        """The content of a hunk: at once, unless it is very large."""
        whole, first = self.ranges(hunk)
        ranges = whole.emptied()
        for start, data in self.batches(first, hunk.end):
            lines = BytesIO(data).readlines()
            signs = signs_of(lines, section.parents)
            ranges = ranges.then(tally(lines, section.parents, signs))
            yield Lines(ranges, lines, signs, start)

    def batches(self, start: int, end: int) -> Iterator[tuple[int, bytes]]:
        """The lines between two offsets, a few hundred kilobytes at a time, each batch with its offset."""
        while start < end:
            stop = self.past_marker(self.line_end(start + _BATCH), end) if end - start > _BATCH else end
            yield start, self.span(start, stop)
            start = stop

    def content(self, section: Section) -> Iterator[Lines]:
        for hunk in section.hunks():
            yield from self.lines(section, hunk)


def _ended(data: bytes) -> bytes:
    return data if data.endswith(b"\n") or not data else data + b"\n"


def _with_blank_context(data: bytes, parents: int) -> bytes:
    """Put back the marker that an editor stripped from an empty line of context."""
    if b"\n\n" in data or data.startswith(b"\n"):
        return _BARE_BLANK.sub(b" " * parents + b"\n", data)
    return data


class Diff:
    """Only the index is in memory. Text is read through `opener`, which vouches that it has not changed."""

    def __init__(self, opener: Opener, size: int, index: Index | None = None) -> None:
        self._opener = opener
        self.size = size
        if index is None:
            with opener() as stream:
                index = scan(stream, size)
        self.sections = index.sections
        self.general_warnings = index.warnings
        self.checksum = index.checksum
        self.by_path: dict[str, list[Section]] = {}  # A file's sections, with the notes that go with it.
        for section in self.sections:
            if path := section.path or section.about:
                self.by_path.setdefault(path, []).append(section)

    @staticmethod
    def of(data: bytes) -> "Diff":
        return Diff(lambda: BytesIO(data), len(data))

    @contextmanager
    def open(self) -> Iterator[Reader]:
        with self._opener() as stream:
            yield Reader(stream)

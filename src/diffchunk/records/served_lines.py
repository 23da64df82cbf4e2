"""Which changed lines have been served.

Lines are remembered by a hash of their path and of the run of changed lines that they stand in. Neither line
numbers nor context are part of it, so the memory outlasts a rebase, a new commit and other settings.
"""

import re
import threading
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from hashlib import blake2b
from typing import NamedTuple

from diffchunk.chunking.cut import Piece
from diffchunk.chunking.pack import Chunk
from diffchunk.diff.document import Diff, Reader
from diffchunk.diff.model import Section
from diffchunk.work import progress


class Mark(NamedTuple):
    """The bytes from `start` to `end` of the run that has this hash."""

    run_hash: bytes
    start: int
    end: int


class _Run(NamedTuple):
    start: int  # These are offsets in the diff.
    end: int
    run_hash: bytes


class Served:
    """The memory for one file or repository. It is safe to share between threads."""

    def __init__(self) -> None:
        self._spans: dict[bytes, tuple[tuple[int, int], ...]] = {}
        self._lock = threading.Lock()

    def __bool__(self) -> bool:
        return bool(self._spans)

    def add(self, marks: Iterable[Mark]) -> None:
        progress.stop_if_abandoned()
        with self._lock:
            for run_hash, start, end in marks:
                apart = []
                for other_start, other_end in self._spans.get(run_hash, ()):
                    if other_start <= end and start <= other_end:
                        start, end = min(start, other_start), max(end, other_end)
                    else:
                        apart.append((other_start, other_end))
                self._spans[run_hash] = (*apart, (start, end))

    def has(self, marks: Iterable[Mark]) -> bool:
        return all(
            any(start <= mark.start and mark.end <= end for start, end in self._spans.get(mark.run_hash, ()))
            for mark in marks
        )


class Marker:
    """Works out the marks of a diff's chunks."""

    def __init__(self, diff: Diff) -> None:
        self._diff = diff
        self._split_files: dict[Section, list[_Run]] = {}

    def marks(self, chunk: Chunk) -> list[Mark]:
        with self._diff.open() as reader:
            return [mark for piece in chunk.pieces for mark in self._of_piece(reader, piece)]

    def _of_piece(self, reader: Reader, piece: Piece) -> Iterator[Mark]:
        section = piece.section
        if section.is_text:
            yield from (Mark(_hash(reader.raw(section, hunk)), 0, 0) for hunk in piece.hunks())
            return
        file = ascii((section.names, section.status, section.remark, section.commit)).encode()
        if not section.rows:
            yield Mark(_hash(file + reader.header(section)), 0, 0)
            return
        runs = self._split_files.get(section) or list(_runs(reader, section, file))
        if piece.parts is None:
            yield from (Mark(run.run_hash, 0, run.end - run.start) for run in runs)
            return
        self._split_files[section] = runs
        for hunk in piece.hunks():
            at = bisect_right(runs, hunk.start, key=lambda run: run.end)
            while at < len(runs) and (run := runs[at]).start < hunk.end:
                yield Mark(run.run_hash, max(0, hunk.start - run.start), min(run.end, hunk.end) - run.start)
                at += 1


def _runs(reader: Reader, section: Section, file: bytes) -> Iterator[_Run]:
    """Runs with the same lines are told apart by their order in the file."""
    times: Counter[bytes] = Counter()
    find_runs = _run_pattern(section.parents).finditer
    for hunk in section.hunks():
        for start, data in reader.batches(hunk.start, hunk.end):
            for run in find_runs(b"\n" + data):  # So a match starts and ends one byte early, at a line feed.
                run_hash = _hash(file + run[0])
                times[run_hash] += 1
                end = start + min(run.end(), len(data))
                yield _Run(start + run.start(), end, b"%s%d" % (run_hash, times[run_hash]))


@cache
def _run_pattern(parents: int) -> re.Pattern[bytes]:
    """Changed lines in a row, with their `\\ No newline` markers."""
    changed = b"[+-]" if parents == 1 else b" {0,%d}[+-]" % (parents - 1)
    return re.compile(rb"\n%s.*(?>\n(?:%s|\\).*)*+" % (changed, changed))


def _hash(data: bytes) -> bytes:
    return blake2b(data, digest_size=12).digest()

"""Indexing a large file on several cores. It is divided before `diff --git` lines, and each share is scanned alone.

That gives what one scan would, as long as the shares hold nothing but sound file diffs. Text between files may change
the meaning of what follows it, and a warning names a line by its number. With either, the file is scanned in one go.
"""

from contextlib import suppress
from functools import partial
from itertools import pairwise
from typing import IO

from diffchunk.chunking.cut import Cut, Cutter, ReadyCuts
from diffchunk.diff.document import Reader
from diffchunk.diff.model import Index, Section
from diffchunk.diff.scan import scan
from diffchunk.disk.cache import checksum_of
from diffchunk.errors import DiffchunkError
from diffchunk.sources.store import FileStore, blocks_of
from diffchunk.work.workers import InProcess

SHARE_BYTES = 1 << 20
LEAST_SHARES = 4  # Fewer are scanned sooner than a worker starts.

_FILE_START = b"diff --git "
_SEARCHED_BYTES = 1 << 16


def index_of(store: FileStore, workers: InProcess, cutter: Cutter) -> tuple[Index, ReadyCuts]:
    """Where there are shares, their sections are cut for chunks on several cores too."""
    with store.open() as file:
        if len(spans := _spans(file, store.size)) >= LEAST_SHARES:
            with suppress(DiffchunkError):
                shares = workers.map(partial(_scanned_share, store, cutter), spans)
                cuts = {section: cut for share in shares for section, cut in share.items()}
                file.seek(0)
                return Index(list(cuts), [], checksum_of(blocks_of(file))), ReadyCuts(cutter, cuts)
        file.seek(0)
        return scan(file, store.size), ReadyCuts()


def _spans(file: IO[bytes], size: int) -> list[range]:
    starts = {0}
    if file.read(len(_FILE_START)) == _FILE_START:
        for place in range(SHARE_BYTES, size, SHARE_BYTES):
            file.seek(place)
            if (found := file.read(_SEARCHED_BYTES).find(b"\n" + _FILE_START)) >= 0:
                starts.add(place + found + 1)
    return [range(start, end) for start, end in pairwise([*sorted(starts), size])]


def _scanned_share(store: FileStore, cutter: Cutter, span: range) -> dict[Section, Cut]:
    with store.open() as file:
        index = scan(file, store.size, span)
        if index.warnings or any(not section.path or section.warning or section.prefixes for section in index.sections):
            raise DiffchunkError("This share can't be scanned alone.", "Scan the whole file.")
        reader = Reader(file)
        return {section: cutter.cut(reader, section) for section in index.sections}

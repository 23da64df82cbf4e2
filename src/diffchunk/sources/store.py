"""A file on disk, vouched for by `stat`. It is opened for each read, so it can be replaced or removed at any time."""

import os
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO

from diffchunk import limits
from diffchunk.disk.cache import checksum_of
from diffchunk.errors import DiffchunkError, SourceChanged
from diffchunk.text.plain import clip

_BLOCK = 1 << 18
_TICK_NS = 12_000_000  # This is longer than a tick of the clock that stamps files.


def regular_file(path: Path, what: str) -> os.stat_result:
    name = clip(str(path), 300)
    try:
        status = path.stat()
    except (FileNotFoundError, NotADirectoryError):
        raise DiffchunkError(f"File not found: {name}.", "Check the path.") from None
    except OSError as error:
        raise DiffchunkError(
            f"{name} can't be read: {error.strerror}.", "Check the path and its permissions."
        ) from None
    if stat.S_ISDIR(status.st_mode):
        raise DiffchunkError(f"{name} is a folder, not {what}.", "Name a file. A repository goes in repo_path (-C).")
    if not stat.S_ISREG(status.st_mode):
        raise DiffchunkError(
            f"{name} is a pipe or a device, not a regular file.", "Save what it gives to a file first."
        )
    if not os.access(path, os.R_OK):
        raise DiffchunkError(f"{name} can't be read: permission denied.", "Check its permissions.")
    return status


def blocks_of(stream: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(stream.read, _BLOCK), b"")


def _signature(status: os.stat_result) -> tuple[int, ...]:
    # On Windows, `stat` and `fstat` don't agree on what ctime is.
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns if os.name == "posix" else 0


class FileStore:
    """With a `checksum`, the file may be replaced by one with the same bytes, as processes that share a cache do."""

    def __init__(self, path: Path, checksum: int | None = None) -> None:
        self._checksum = checksum
        status = regular_file(path, "a diff file")
        limits.check_diff_size(status.st_size)
        self.path = path
        self.size = status.st_size
        self.signature = _signature(status)

    def settle(self) -> None:
        """A second write in the same tick would leave the times as they are, so let the tick pass before reading."""
        age = time.time_ns() - max(self.signature[2:])
        if 0 <= age < _TICK_NS:
            time.sleep((_TICK_NS - age) / 1e9)

    def is_current(self) -> bool:
        try:
            return _signature(self.path.stat()) == self.signature
        except OSError:
            return False

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Whatever was read, or went wrong in reading, counts only if the file is still the same afterwards."""
        try:
            # The call must not block if a pipe has taken the file's place.
            with open(
                self.path, "rb", opener=lambda path, flags: os.open(path, flags | getattr(os, "O_NONBLOCK", 0))
            ) as file:
                self._verify(file)
                try:
                    yield file
                finally:
                    self._verify(file)
        except OSError as error:
            raise SourceChanged(f"The diff can't be read: {error.strerror}.", "Try again.") from None

    def _verify(self, file: IO[bytes]) -> None:
        if (signature := _signature(os.fstat(file.fileno()))) == self.signature:
            return
        if self._checksum is None:
            raise SourceChanged
        place = file.tell()
        file.seek(0)
        checksum = checksum_of(blocks_of(file))
        file.seek(place)
        if checksum != self._checksum:
            raise SourceChanged
        self.signature = signature

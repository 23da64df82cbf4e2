"""The private cache. An entry counts only once its record is there, and the record is written last."""

import hashlib
import json
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, TypeVar
from zlib import crc32

import msgspec

from diffchunk import limits
from diffchunk.errors import DiffchunkError

FORMAT = 11

T = TypeVar("T")

_IN_USE_SECONDS = 60
_ABANDONED_SECONDS = 3600


def key_of(*parts: object) -> str:
    return hashlib.sha256(ascii((FORMAT, *parts)).encode()).hexdigest()[:40]


def checksum_of(blocks: Iterable[bytes], checksum: int = 0) -> int:
    """`checksum` is that of what stands before the blocks."""
    for block in blocks:
        checksum = crc32(block, checksum)
    return checksum


@dataclass(frozen=True)
class Entry:
    key: str
    path: Path
    size: int
    checksum: int
    facts: dict[str, Any]

    def matches(self, blocks: Iterable[bytes]) -> bool:
        return checksum_of(blocks) == self.checksum


@dataclass(frozen=True)
class Cache:
    home: Path

    @staticmethod
    def default() -> "Cache":
        if chosen := os.environ.get("DIFFCHUNK_CACHE_DIR"):
            return Cache(Path(chosen).expanduser().absolute())
        from platformdirs import user_cache_path

        return Cache(user_cache_path("diffchunk", appauthor=False))

    @property
    def folder(self) -> Path:
        """All that is ever removed lies in here, whatever else `home` holds."""
        return self.home / "diffchunk-entries"

    def get(self, key: str) -> Entry | None:
        record, path = self.folder / f"{key}.json", self.folder / f"{key}.diff"
        try:
            size, checksum, facts = json.loads(record.read_bytes())
            if path.stat().st_size != size or not isinstance(facts, dict):
                return None
        except (OSError, ValueError, TypeError):
            return None
        with suppress(OSError):
            os.utime(record)
        return Entry(key, path, size, checksum, facts)

    def put(self, key: str, blocks: Iterable[bytes], learnt: Callable[[], dict[str, Any]] = dict) -> Entry:
        """Store the blocks. `learnt` is called after the last one, and gives the facts to keep beside them."""
        size = checksum = 0
        self.evict()
        with self._writing(f"{key}.diff") as out:
            for block in blocks:
                size += len(block)
                limits.check_diff_size(size)
                checksum = crc32(block, checksum)
                with self._explained():
                    out.write(block)
        facts = learnt()
        with self._writing(f"{key}.json") as out, self._explained():
            out.write(json.dumps([size, checksum, facts]).encode())
        return Entry(key, self.folder / f"{key}.diff", size, checksum, facts)

    def recall(self, key: str) -> Any:
        """What `remember` stored, or None."""
        return self.recall_as(key, object)

    def recall_as(self, key: str, kind: type[T]) -> T | None:
        """What `remember` stored, as a value of this type."""
        entry = self.get(key)
        with suppress(OSError):
            if entry and entry.matches([data := entry.path.read_bytes()]):
                return msgspec.msgpack.decode(data, type=kind)
        return None

    def remember(self, key: str, value: object) -> None:
        """Store plain values, dataclasses and structs."""
        self.put(key, [msgspec.msgpack.encode(value)])

    def put_page(self, html: bytes) -> Path:
        name = f"{hashlib.sha256(html).hexdigest()[:16]}.html"
        self.evict()
        with self._writing(name) as out, self._explained():
            out.write(html)
        return self.folder / name

    def place_for(self, name: str) -> Path:
        """Where to keep a file that is written in place. Asking counts as a use of it."""
        with self._explained():
            self._make()
        with suppress(OSError):
            os.utime(self.folder / name)
        return self.folder / name

    def discard(self, key: str) -> None:
        self._remove([self.folder / f"{key}.json", self.folder / f"{key}.diff"])

    def remove_drafts(self, process: int) -> None:
        """Clean up after a process that was killed."""
        self._remove(list(self.folder.glob(f"{process}-*.tmp")))

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        with self._explained():
            self._make()
            folder = Path(tempfile.mkdtemp(".tmp", f"{os.getpid()}-", self.folder))
        try:
            yield folder
        finally:
            self._remove([folder])

    def usage(self) -> tuple[int, int]:
        """How many entries there are, and their bytes."""
        entries = self._entries()
        return len(entries), sum(size for _, size, _ in entries)

    def clear(self) -> None:
        for _, _, paths in self._entries():
            self._remove(paths)

    def evict(self) -> None:
        """Drop what is old, then the least recently used until the rest fits. Another process may be at it too."""
        entries = sorted(self._entries())
        total = sum(size for _, size, _ in entries)
        for used, size, paths in entries:
            age = time.time() - used
            if paths[0].suffix == ".tmp":
                stale = age > _ABANDONED_SECONDS
            else:
                stale = age > limits.CACHE_SECONDS or (total > limits.CACHE_BYTES and age > _IN_USE_SECONDS)
            if stale:
                self._remove(paths)
                total -= size

    def _entries(self) -> list[tuple[float, int, list[Path]]]:
        """The time of last use, the size and the files of each entry."""
        found: dict[str, tuple[float, int, list[Path]]] = {}
        with suppress(OSError):
            for path in self.folder.iterdir():
                with suppress(OSError):
                    status = path.lstat()
                    used, size, paths = found.get(path.stem, (0, 0, []))
                    found[path.stem] = (max(used, status.st_mtime), size + status.st_size, [*paths, path])
        return list(found.values())

    @staticmethod
    def _remove(paths: list[Path]) -> None:
        for path in paths:
            with suppress(OSError):
                if path.is_dir():
                    shutil.rmtree(path)
                else:
                    path.unlink()

    def _make(self) -> None:
        self.home.mkdir(0o700, parents=True, exist_ok=True)
        self.folder.mkdir(0o700, exist_ok=True)

    @contextmanager
    def _writing(self, name: str) -> Iterator[IO[bytes]]:
        with self._explained():
            self._make()
            descriptor, draft = tempfile.mkstemp(".tmp", f"{os.getpid()}-", self.folder)
        out = os.fdopen(descriptor, "wb", 1 << 18)
        try:
            yield out
            with self._explained():
                out.close()
                _put_in_place(draft, self.folder / name)
        finally:
            with suppress(OSError):
                out.close()
            self._remove([Path(draft)])

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise DiffchunkError(
                f"The cache folder {self.home} can't be written: {error.strerror}.",
                "Free some space (`diffchunk cache clear`), or set DIFFCHUNK_CACHE_DIR to a folder that you can write.",
            ) from None


def _put_in_place(draft: str, path: Path) -> None:
    """Windows can't replace a file that another process is reading. That one has just written the same."""
    try:
        os.replace(draft, path)
    except PermissionError:
        if not path.exists():
            raise

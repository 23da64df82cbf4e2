"""Loading each kind of source. What can't be indexed where it lies is first written to the cache."""

import codecs
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from hashlib import sha256
from pathlib import Path
from typing import IO

import webencodings

from diffchunk.chunking.cut import Cutter, ReadyCuts
from diffchunk.diff import cleanup, mail
from diffchunk.diff.document import Diff
from diffchunk.diff.interdiff import interdiff
from diffchunk.disk.cache import Cache, Entry, key_of
from diffchunk.errors import DiffchunkError, SourceChanged
from diffchunk.git.repository import Built
from diffchunk.sources.shares import index_of
from diffchunk.sources.store import FileStore, blocks_of
from diffchunk.work.workers import InProcess


@dataclass(frozen=True)
class DiffFile:
    """A diff that is saved in a file. With `since`, it is what changed in it since that review record was started."""

    path: str | Path
    since: str = ""


@dataclass(frozen=True)
class DiffStream:
    """A diff that can be read only once, such as standard input."""

    stream: IO[bytes]
    since: str = ""


@dataclass(frozen=True)
class Loaded:
    """An indexed diff, and where its bytes came from."""

    diff: Diff
    store: FileStore  # The index points into this file.
    origin: FileStore | None = None  # A diff file has the user's own file here.
    built: Built | None = None  # Only a range has this.
    notes: tuple[str, ...] = ()  # These are warnings about how the diff was made.
    cuts: ReadyCuts = field(default_factory=ReadyCuts, compare=False)

    def is_current(self) -> bool:
        return self.store.is_current() and (not self.origin or self.origin.is_current())


def spool(stream: IO[bytes], cache: Cache) -> Path:
    return cache.put(key_of(os.urandom(16)), blocks_of(stream)).path


@dataclass(frozen=True)
class Loader:
    """`cutter` is the one that the chunks will most likely be made with."""

    cache: Cache
    workers: InProcess
    cutter: Cutter

    def file(self, path: Path, encoding: str | None) -> Loaded:
        origin = FileStore(path)
        origin.settle()
        entry = _mended_copy(origin, encoding, self.cache)
        return replace(self._entry(entry) if entry else self._indexed(origin), origin=origin)

    def built(self, built: Built, before: Loaded | None = None) -> Loaded:
        """`before` is used again if it holds the same entry."""
        if before and before.built and before.built.entry == built.entry:
            return replace(before, built=built)
        return replace(self._entry(built.entry), built=built)

    def copy(self, name: str, read: Callable[[], bytes]) -> Loaded:
        """A diff that never changes, such as a review record's copy."""
        key = key_of("copy", name)
        return self._entry(self.cache.get(key) or self.cache.put(key, [read()]))

    def interdiff(self, earlier: Loaded, now: Loaded) -> Loaded:
        from diffchunk.git.patch import differences

        text, notes = interdiff(earlier.diff, now.diff, differences)
        return replace(self.copy(sha256(text).hexdigest(), lambda: text), origin=now.origin, notes=tuple(notes))

    def _indexed(self, store: FileStore) -> Loaded:
        index, cuts = index_of(store, self.workers, self.cutter)
        return Loaded(Diff(store.open, store.size, index), store, cuts=cuts)

    def _entry(self, entry: Entry) -> Loaded:
        store = _store_of(entry)
        try:
            loaded = self._indexed(store)
        except DiffchunkError:
            with store.open() as file:
                if entry.matches(blocks_of(file)):
                    raise
        else:
            if loaded.diff.checksum == entry.checksum:
                return loaded
        self.cache.discard(entry.key)
        raise SourceChanged("A cached diff is damaged.", "Try again, or run `diffchunk cache clear`.")


def _mended_copy(origin: FileStore, encoding: str | None, cache: Cache) -> Entry | None:
    """The file as plain UTF-8 with LF line endings, if it is not that already."""
    store, entry = origin, None
    with origin.open() as file:
        start = file.read(4)
    if encoding or b"".join(_as_utf8([start], None)) != start:
        with origin.open() as file:
            key = key_of("decoded", origin.path, origin.signature, encoding)
            entry = cache.get(key) or cache.put(key, _as_utf8(blocks_of(file), encoding))
        store = _store_of(entry)
    with store.open() as file:
        if mail.is_encoded(file):
            file.seek(0)
            key = key_of("mail", origin.path, origin.signature, encoding)
            entry = cache.get(key) or cache.put(key, mail.decoded(file))
            store = _store_of(entry)
    with store.open() as file:
        if damage := cleanup.inspect(file):
            file.seek(0)
            key = key_of("repaired", origin.path, origin.signature, encoding)
            entry = cache.get(key) or cache.put(key, cleanup.repaired(file, damage))
    return entry


def _store_of(entry: Entry) -> FileStore:
    try:
        return FileStore(entry.path, entry.checksum)
    except DiffchunkError:
        raise SourceChanged("A cached diff was removed while it was in use.", "Try again.") from None


def _as_utf8(blocks: Iterable[bytes], encoding: str | None) -> Iterator[bytes]:
    """A byte order mark decides, then the `encoding` option. Bytes that don't decode pass through."""
    codec = codecs.lookup(encoding or "utf-8")
    try:
        texts, _ = webencodings.iter_decode(blocks, webencodings.Encoding(codec.name, codec), "surrogateescape")
        yield from (text.encode("utf-8", "surrogateescape") for text in texts)
    except UnicodeError as error:
        raise DiffchunkError(
            f"The file is not valid {getattr(error, 'encoding', codec.name)}: it is cut off, or in another encoding.",
            "Make it again with `git diff --output=FILE`, or set the `encoding` option.",
        ) from None

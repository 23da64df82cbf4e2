"""Loading each kind of source. What can't be indexed where it lies is first written to the cache."""

import codecs
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import IO

import webencodings

from diffchunk.cache import Cache, Entry, key_of
from diffchunk.diff import cleanup, mail
from diffchunk.diff.document import Diff
from diffchunk.diff.interdiff import interdiff
from diffchunk.diff.model import Index
from diffchunk.errors import DiffchunkError, SourceChanged
from diffchunk.git.repository import Built
from diffchunk.sources.store import FileStore

_BLOCK = 1 << 18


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
    store: FileStore  # what the index points into
    origin: FileStore | None = None  # the user's file, for a diff file
    built: Built | None = None  # for a range
    notes: tuple[str, ...] = ()  # Warnings about how the diff was made.

    def is_current(self) -> bool:
        return self.store.is_current() and (not self.origin or self.origin.is_current())


def spool(stream: IO[bytes], cache: Cache) -> Path:
    return cache.put(key_of(os.urandom(16)), _blocks(stream)).path


def load_file(path: Path, encoding: str | None, cache: Cache) -> Loaded:
    store = origin = FileStore(path)
    origin.settle()
    entry = None
    with origin.open() as file:
        start = file.read(4)
    if encoding or b"".join(_as_utf8([start], None)) != start:
        with origin.open() as file:
            key = key_of("decoded", path, origin.signature, encoding)
            entry = cache.get(key) or cache.put(key, _as_utf8(_blocks(file), encoding))
        store = _store_of(entry)
    with store.open() as file:
        if mail.is_encoded(file):
            file.seek(0)
            key = key_of("mail", path, origin.signature, encoding)
            entry = cache.get(key) or cache.put(key, mail.decoded(file))
            store = _store_of(entry)
    with store.open() as file:
        if damage := cleanup.inspect(file):
            file.seek(0)
            key = key_of("repaired", path, origin.signature, encoding)
            entry = cache.get(key) or cache.put(key, cleanup.repaired(file, damage))
    return replace(
        _load_entry(entry, cache) if entry else Loaded(Diff(origin.open, origin.size), origin), origin=origin
    )


def load_built(built: Built, cache: Cache, before: Loaded | None) -> Loaded:
    """`before` is used again if it holds the same entry."""
    if before and before.built and before.built.entry == built.entry:
        return replace(before, built=built)
    return replace(_load_entry(built.entry, cache, built.index), built=built)


def load_copy(name: str, read: Callable[[], bytes], cache: Cache) -> Loaded:
    """A diff that never changes, such as a review record's copy."""
    key = key_of("copy", name)
    return _load_entry(cache.get(key) or cache.put(key, [read()]), cache)


def load_interdiff(earlier: Loaded, now: Loaded, cache: Cache) -> Loaded:
    from diffchunk.git.patch import differences

    text, notes = interdiff(earlier.diff, now.diff, differences)
    return replace(load_copy(sha256(text).hexdigest(), lambda: text, cache), origin=now.origin, notes=tuple(notes))


def _store_of(entry: Entry) -> FileStore:
    try:
        return FileStore(entry.path, entry.checksum)
    except DiffchunkError:
        raise SourceChanged("A cached diff was removed while it was in use.", "Try again.") from None


def _load_entry(entry: Entry, cache: Cache, index: Index | None = None) -> Loaded:
    store = _store_of(entry)
    try:
        diff = Diff(store.open, store.size, index)
    except DiffchunkError:
        with store.open() as file:
            if entry.matches(_blocks(file)):
                raise
    else:
        if diff.checksum == entry.checksum:
            return Loaded(diff, store)
    cache.discard(entry.key)
    raise SourceChanged("A cached diff is damaged.", "Try again, or run `diffchunk cache clear`.")


def _blocks(stream: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(stream.read, _BLOCK), b"")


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

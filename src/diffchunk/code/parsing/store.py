"""Packed facts in the cache, by language and blob id. If the store can't be used, files are simply parsed again."""

import sqlite3
from contextlib import suppress
from zlib import crc32

from diffchunk.disk.cache import Cache, key_of
from diffchunk.version import __version__

_FORMAT = 18  # Raise it whenever a query or the code changes what the facts hold.
_AT_ONCE = 500


class FactStore:
    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._name = f"{key_of('facts', _FORMAT, __version__)}.sqlite"
        self._database: sqlite3.Connection | None = None
        self._new: dict[str, bytes] = {}

    def get(self, key: str) -> bytes | None:
        if key in self._new:
            return self._new[key]
        try:
            row = self._connect().execute("SELECT checksum, packed FROM facts WHERE key = ?", (key,)).fetchone()
        except sqlite3.Error as error:
            self._drop_if_damaged(error)
            return None
        return row[1] if row and isinstance(row[1], bytes) and crc32(row[1]) == row[0] else None

    def put(self, key: str, packed: bytes) -> None:
        self._new[key] = packed
        if len(self._new) >= _AT_ONCE:
            self._write()

    def close(self) -> None:
        self._write()
        if self._database:
            self._database.close()

    def _write(self) -> None:
        rows, self._new = [(key, crc32(packed), packed) for key, packed in self._new.items()], {}
        if not rows:
            return
        try:
            with self._connect() as database:
                database.executemany("INSERT OR REPLACE INTO facts VALUES (?, ?, ?)", rows)
        except sqlite3.Error as error:
            self._drop_if_damaged(error)

    def _connect(self) -> sqlite3.Connection:
        if not self._database:
            self._database = sqlite3.connect(self._cache.place_for(self._name), timeout=0.5)
            self._database.execute("PRAGMA synchronous = OFF")
            self._database.execute("CREATE TABLE IF NOT EXISTS facts (key TEXT PRIMARY KEY, checksum INT, packed BLOB)")
        return self._database

    def _drop_if_damaged(self, error: sqlite3.Error) -> None:
        if self._database:
            self._database.close()
            self._database = None
        if error.sqlite_errorcode in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            with suppress(OSError):
                self._cache.place_for(self._name).unlink()

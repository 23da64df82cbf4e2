"""The SQLite file that holds the records. They are users' data, so it is never rebuilt or cleaned up."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from diffchunk.errors import DiffchunkError
from diffchunk.records.migrations import SCHEMA_VERSION, migrate

WAIT_SECONDS = 30

_FOR_READING = ("temp_store = MEMORY",)
_FOR_WRITING = ("synchronous = EXTRA", "foreign_keys = ON", "secure_delete = ON")


class NotWritten(DiffchunkError):
    """The store is locked, read-only or full. It may still be read."""


class Database:
    def __init__(self, folder: Path) -> None:
        self.path = folder / "reviews.sqlite"

    @contextmanager
    def transaction(self, *, writes: bool, wait_seconds: float = WAIT_SECONDS) -> Iterator[sqlite3.Connection]:
        """What is written is on the disk when the block ends. Reading changes nothing, not even an older schema."""
        try:
            with closing(self._connect(writes, wait_seconds)) as connection:
                connection.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
                self._upgrade(connection, lasting=writes)
                yield connection
                connection.execute("COMMIT")
        except (sqlite3.Error, OSError) as error:
            raise self._explained(error) from None
        except (ValueError, KeyError, TypeError) as error:  # SQLite has no checksums on what its rows hold.
            raise self._damaged() from error

    def _damaged(self) -> DiffchunkError:
        return DiffchunkError(
            f"The store of review records at {self.path} is damaged, and was left as it is.",
            "Restore it from a backup, try `sqlite3 FILE .recover`, or move it away to start a new one.",
        )

    def _connect(self, writes: bool, wait_seconds: float) -> sqlite3.Connection:
        if writes and not self.path.exists():
            self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
            os.close(os.open(self.path, os.O_CREAT | os.O_WRONLY, 0o600))
        connection = sqlite3.connect(
            self.path if self.path.exists() else ":memory:", wait_seconds, isolation_level=None
        )
        try:
            if writes and not self.path.stat().st_size:
                connection.execute("PRAGMA auto_vacuum = FULL")
            for setting in _FOR_WRITING if writes else _FOR_READING:
                connection.execute(f"PRAGMA {setting}")
        except BaseException:
            connection.close()
            raise
        return connection

    def _upgrade(self, connection: sqlite3.Connection, *, lasting: bool) -> None:
        """The version is read inside the transaction, so of two processes only one migrates."""
        version = connection.execute("PRAGMA user_version").fetchone()[0]
        if version > SCHEMA_VERSION:
            raise DiffchunkError(
                f"The review records at {self.path} were written by a newer diffchunk (schema {version}).",
                "Upgrade diffchunk, or set DIFFCHUNK_DATA_DIR to another folder.",
            )
        if version < SCHEMA_VERSION:
            migrate(connection, version, lasting=lasting)

    def _explained(self, error: sqlite3.Error | OSError) -> DiffchunkError:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR):
            return self._damaged()
        if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
            return NotWritten(f"Another process has kept {self.path} locked. Nothing was recorded.", "Try again.")
        reason = getattr(error, "strerror", error)
        return NotWritten(
            f"The review records at {self.path} can't be used: {reason}. Nothing was recorded.",
            "Free some disk space, or set DIFFCHUNK_DATA_DIR to a folder that you can write.",
        )

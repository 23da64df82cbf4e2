"""The SQLite file that holds the records. They are users' data, so it is never rebuilt or cleaned up."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from diffchunk.errors import DiffchunkError

SCHEMA_VERSION = 1

_WAIT_SECONDS = 30
_OF_REVIEW = "review TEXT NOT NULL REFERENCES reviews ON DELETE CASCADE"
_TABLES = (
    "reviews (id TEXT PRIMARY KEY, created TEXT NOT NULL, name TEXT NOT NULL, pin TEXT NOT NULL, plan TEXT NOT NULL)",
    f"copies ({_OF_REVIEW}, name TEXT NOT NULL, data BLOB NOT NULL, PRIMARY KEY (review, name))",
    f"served ({_OF_REVIEW}, kind TEXT NOT NULL, item TEXT NOT NULL, PRIMARY KEY (review, kind, item))",
    f"findings (id INTEGER PRIMARY KEY, {_OF_REVIEW}, identity TEXT NOT NULL, finding TEXT NOT NULL,"
    " UNIQUE (review, identity))",
)


class Database:
    def __init__(self, folder: Path) -> None:
        self.path = folder / "reviews.sqlite"

    @contextmanager
    def transaction(self, *, writes: bool) -> Iterator[sqlite3.Connection]:
        """What is written is on the disk when the block ends. Reading a store that is not there makes none."""
        try:
            with closing(self._connect(writes)) as connection:
                connection.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
                yield connection
                connection.execute("COMMIT")
        except (sqlite3.Error, OSError) as error:
            raise self._explained(error) from None

    def damaged(self) -> DiffchunkError:
        return DiffchunkError(
            f"The store of review records at {self.path} is damaged, and was left as it is.",
            "Restore it from a backup, try `sqlite3 FILE .recover`, or move it away to start a new one.",
        )

    def _connect(self, writes: bool) -> sqlite3.Connection:
        if writes and not self.path.exists():
            self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
            os.close(os.open(self.path, os.O_CREAT | os.O_WRONLY, 0o600))
        connection = sqlite3.connect(
            self.path if self.path.exists() else ":memory:", _WAIT_SECONDS, isolation_level=None
        )
        try:
            for setting in ("synchronous = EXTRA", "foreign_keys = ON", "secure_delete = ON"):
                connection.execute(f"PRAGMA {setting}")
            self._check_version(connection)
        except BaseException:
            connection.close()
            raise
        return connection

    def _check_version(self, connection: sqlite3.Connection) -> None:
        version = connection.execute("PRAGMA user_version").fetchone()[0]
        if version > SCHEMA_VERSION:
            raise DiffchunkError(
                f"The review records at {self.path} were written by a newer diffchunk (schema {version}).",
                "Upgrade diffchunk, or set DIFFCHUNK_DATA_DIR to another folder.",
            )
        if not version:
            connection.execute("PRAGMA auto_vacuum = FULL")
            connection.execute("BEGIN IMMEDIATE")
            for table in _TABLES:
                connection.execute(f"CREATE TABLE IF NOT EXISTS {table}")
            connection.execute(f"PRAGMA user_version = {SCHEMA_VERSION}")
            connection.execute("COMMIT")

    def _explained(self, error: sqlite3.Error | OSError) -> DiffchunkError:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR):
            return self.damaged()
        if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
            return DiffchunkError(f"Another process has kept {self.path} locked. Nothing was recorded.", "Try again.")
        reason = getattr(error, "strerror", error)
        return DiffchunkError(
            f"The review records at {self.path} can't be used: {reason}. Nothing was recorded.",
            "Free some disk space, or set DIFFCHUNK_DATA_DIR to a folder that you can write.",
        )

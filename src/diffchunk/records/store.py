"""Reading and writing review records. Several threads and processes can do so at once."""

import json
import os
import secrets
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from diffchunk.errors import DiffchunkError
from diffchunk.records import codec
from diffchunk.records.database import Database
from diffchunk.records.model import ID_PREFIX, SEVERITIES, Finding, Pin, Plan, Record
from diffchunk.roots import Roots
from diffchunk.text import clip

# The kinds of things that are noted as served.
PART, FILE, LINES, SCOPED_PART, READ = "part", "file", "lines", "scoped part", "read"

_ID_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"


class Listed(NamedTuple):
    id: str
    created: str
    name: str
    place: str
    findings: int


def default_folder() -> Path:
    from platformdirs import user_data_path

    return Path(os.environ.get("DIFFCHUNK_DATA_DIR") or user_data_path("diffchunk", appauthor=False)).expanduser()


class Store:
    """A record of a place outside the roots is treated as if it were not there."""

    def __init__(self, folder: Path, roots: Roots) -> None:
        self._database = Database(folder.absolute())
        self._roots = roots

    def create(self, name: str, pin: Pin, plan: Plan, copies: Mapping[str, bytes], findings: list[Finding]) -> str:
        with self._database.transaction(writes=True) as rows:
            while rows.execute("SELECT 1 FROM reviews WHERE id = ?", (review := _new_id(),)).fetchone():
                pass
            created = datetime.now(UTC).isoformat(timespec="seconds")
            texts = json.dumps(name), codec.pin_text(pin), codec.plan_text(plan)
            rows.execute("INSERT INTO reviews VALUES (?, ?, ?, ?, ?)", (review, created, *texts))
            rows.executemany("INSERT INTO copies VALUES (?, ?, ?)", ((review, *copy) for copy in copies.items()))
            for finding in findings:
                _insert(rows, review, finding)
        return review

    def pin(self, review: str) -> Pin:
        """With the copies of the files that were not committed."""
        with self._record(review) as rows:
            blobs = dict(
                rows.execute("SELECT name, data FROM copies WHERE review = ? AND name NOT LIKE '% %'", (review,))
            )
            return codec.read_pin(rows.execute("SELECT pin FROM reviews WHERE id = ?", (review,)).fetchone()[0], blobs)

    def copy(self, review: str, name: str) -> bytes:
        with self._record(review) as rows:
            return bytes(
                rows.execute("SELECT data FROM copies WHERE review = ? AND name = ?", (review, name)).fetchone()[0]
            )

    def get(self, review: str) -> Record:
        with self._record(review) as rows:
            created, name, pin, plan_text = rows.execute(
                "SELECT created, name, pin, plan FROM reviews WHERE id = ?", (review,)
            ).fetchone()
            plan = codec.read_plan(plan_text)
            parts, files, read = (_served(rows, review, kind) for kind in (PART, FILE, READ))
            unread = [
                number
                for number, part in enumerate(plan.parts, 1)
                if str(number) not in parts and not (part.paths and files.issuperset(part.paths))
            ]
            texts = rows.execute("SELECT finding FROM findings WHERE review = ? ORDER BY id", (review,))
            findings = [codec.read_finding(text) for (text,) in texts]
            return Record(
                review, created, json.loads(name), codec.read_pin(pin, {}), plan, findings, unread, sorted(read)
            )

    def list(self) -> list[Listed]:
        """The newest first."""
        query = "SELECT id, created, name, pin, (SELECT count(*) FROM findings WHERE review = reviews.id) FROM reviews"
        with self._checked(writes=False) as rows:
            found = [
                Listed(review, created, json.loads(name), json.loads(pin)["place"], findings)
                for review, created, name, pin, findings in rows.execute(f"{query} ORDER BY rowid DESC")
            ]
        return [record for record in found if self._roots.admits(record.place)]

    def add_finding(self, review: str, finding: Finding) -> tuple[int, bool]:
        """The finding's number in the record, and whether it is new."""
        with self._record(review, writes=True) as rows:
            row, is_new = _insert(rows, review, finding)
            return rows.execute("SELECT count(*) FROM findings WHERE review = ? AND id <= ?", (review, row)).fetchone()[
                0
            ], is_new

    def note_served(self, review: str, kind: str, items: Iterable[str]) -> set[str]:
        """Gives all that has been served of that kind."""
        with self._record(review, writes=True) as rows:
            rows.executemany(
                "INSERT OR IGNORE INTO served VALUES (?, ?, ?)", ((review, kind, json.dumps(i)) for i in items)
            )
            return _served(rows, review, kind)

    def delete(self, review: str) -> None:
        with self._record(review, writes=True) as rows:
            rows.execute("DELETE FROM reviews WHERE id = ?", (review,))

    @contextmanager
    def _record(self, review: str, *, writes: bool = False) -> Iterator[sqlite3.Connection]:
        with self._checked(writes=writes and self._database.path.exists()) as rows:
            row = rows.execute("SELECT pin FROM reviews WHERE id = ?", (review if review.isascii() else "",)).fetchone()
            if not (row and self._roots.admits(json.loads(row[0])["place"])):
                raise DiffchunkError(
                    f"There is no review record {clip(review, 40)!r}.",
                    "List the records with get_review or `diffchunk record list`.",
                )
            yield rows

    @contextmanager
    def _checked(self, *, writes: bool) -> Iterator[sqlite3.Connection]:
        with self._database.transaction(writes=writes) as rows:
            try:
                yield rows
            except (ValueError, KeyError, TypeError) as error:  # SQLite has no checksums on what its rows hold.
                raise self._database.damaged() from error


def _new_id() -> str:
    return ID_PREFIX + "".join(secrets.choice(_ID_LETTERS) for _ in range(6))


def _served(rows: sqlite3.Connection, review: str, kind: str) -> set[str]:
    return {
        json.loads(item)
        for (item,) in rows.execute("SELECT item FROM served WHERE review = ? AND kind = ?", (review, kind))
    }


def _insert(rows: sqlite3.Connection, review: str, finding: Finding) -> tuple[int, bool]:
    """The same finding again keeps its row, and the graver of the two severities."""
    lines = [finding.path, finding.side, finding.line, finding.end_line, finding.outdated]
    identity = json.dumps([*lines, " ".join(finding.text.split())])
    known = rows.execute(
        "SELECT id, finding FROM findings WHERE review = ? AND identity = ?", (review, identity)
    ).fetchone()
    if not known:
        row = rows.execute(
            "INSERT INTO findings VALUES (NULL, ?, ?, ?)", (review, identity, codec.finding_text(finding))
        )
        return row.lastrowid or 0, True
    before = codec.read_finding(known[1])
    severity = min(before.severity, finding.severity, key=SEVERITIES.index)
    rows.execute(
        "UPDATE findings SET finding = ? WHERE id = ?",
        (codec.finding_text(replace(before, severity=severity)), known[0]),
    )
    return known[0], False

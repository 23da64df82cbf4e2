"""The schema of the store, as the steps that lead to it. A released step is never changed."""

import json
import sqlite3
from collections import defaultdict
from dataclasses import replace
from hashlib import sha256
from typing import Any

from diffchunk.records import codec, rounds, threads
from diffchunk.records.model import FINDING_PREFIX, Finding, Recheck

SCHEMA_VERSION = 2

_OF_REVIEW = "review TEXT NOT NULL REFERENCES reviews ON DELETE CASCADE"
_TABLES_OF_1 = (
    "reviews (id TEXT PRIMARY KEY, created TEXT NOT NULL, name TEXT NOT NULL, pin TEXT NOT NULL, plan TEXT NOT NULL)",
    f"copies ({_OF_REVIEW}, name TEXT NOT NULL, data BLOB NOT NULL, PRIMARY KEY (review, name))",
    f"served ({_OF_REVIEW}, kind TEXT NOT NULL, item TEXT NOT NULL, PRIMARY KEY (review, kind, item))",
    f"findings (id INTEGER PRIMARY KEY, {_OF_REVIEW}, identity TEXT NOT NULL, finding TEXT NOT NULL,"
    " UNIQUE (review, identity))",
)
_TABLES_OF_2 = (
    f"rounds ({_OF_REVIEW} PRIMARY KEY, series TEXT NOT NULL, earlier TEXT, number INTEGER NOT NULL,"
    " description TEXT NOT NULL, revision INTEGER NOT NULL, sent INTEGER NOT NULL, heard INTEGER NOT NULL)",
    "threads (number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, shared TEXT NOT NULL)",
    f"placements ({_OF_REVIEW}, thread TEXT NOT NULL, placement TEXT NOT NULL, PRIMARY KEY (review, thread))",
)


def migrate(rows: sqlite3.Connection, version: int, *, lasting: bool) -> None:
    """Bring a store up to date inside the caller's transaction. A reader gets temporary tables, and writes nothing."""
    for table in _TABLES_OF_2 if version else (*_TABLES_OF_1, *_TABLES_OF_2):
        rows.execute(f"CREATE {'' if lasting else 'TEMP '}TABLE {table}")
    for review, pin in rows.execute("SELECT id, pin FROM reviews ORDER BY rowid").fetchall():
        _make_threads(rows, review, json.loads(pin))
    if lasting:
        rows.execute("DROP TABLE findings")
        rows.execute(f"PRAGMA user_version = {SCHEMA_VERSION}")


def _make_threads(rows: sqlite3.Connection, review: str, pin: dict[str, Any]) -> None:
    """Schema 1 copied each finding into the next round. Here the copies of one finding become one thread."""
    rounds.start(rows, review, pin["since"].strip())
    of_earlier_rounds: dict[object, list[Finding]] = defaultdict(list)
    for finding in threads.of_round(rows, review):
        of_earlier_rounds[finding.text, finding.side, finding.line_text].append(finding)
    is_narrowed = bool(pin["shown"]["since"] if pin["shown"] else pin["since"])
    for number, text in rows.execute("SELECT id, finding FROM findings WHERE review = ? ORDER BY id", (review,)):
        finding = _from_schema_1(json.loads(text))
        if originals := of_earlier_rounds[finding.text, finding.side, finding.line_text]:
            original = originals.pop(0)
            finding, earlier = replace(finding, id=original.id), original.anchor.earlier
        else:
            finding = replace(finding, id=_steady_id(rows, review, number))
            earlier = is_narrowed and finding.side == "old"
            threads.insert(rows, finding)
        threads.place(rows, review, replace(finding, anchor=replace(finding.anchor, earlier=earlier)))


def _from_schema_1(found: dict[str, Any]) -> Finding:
    text, severity, quote = found.pop("text"), found.pop("severity"), (found.pop("line_text"),)
    anchor = codec.read_anchor(found | {"quote": quote})
    return Finding(anchor, text, severity, recheck=Recheck(quote) if anchor.outdated else None)


def _steady_id(rows: sqlite3.Connection, review: str, number: int) -> str:
    """Every reader of a store that is not migrated yet must come to the id that the migration will give."""
    letters, length = sha256(f"{review} {number}".encode()).hexdigest(), threads.ID_LENGTH
    while rows.execute("SELECT 1 FROM threads WHERE id = ?", (found := FINDING_PREFIX + letters[:length],)).fetchone():
        length += 1
    return found

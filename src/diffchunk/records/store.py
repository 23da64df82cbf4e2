"""Reading and writing review records. Several threads and processes can do so at once."""

import json
import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from diffchunk.disk.roots import Roots
from diffchunk.errors import DiffchunkError
from diffchunk.records import codec, rounds, threads
from diffchunk.records.database import WAIT_SECONDS, Database
from diffchunk.records.model import ID_PREFIX, NO_PLAN, Finding, Pin, Plan, Record
from diffchunk.text.plain import clip

# Things of these kinds are noted as served.
PART, FILE, LINES, SCOPED_PART, READ = "part", "file", "lines", "scoped part", "read"

_BRIEF_WAIT_SECONDS = 3  # A reader waits only this long to leave a note.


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

    def create(
        self, name: str, pin: Pin, plan: Plan, copies: Mapping[str, bytes], earlier: str, findings: list[Finding]
    ) -> str:
        """If `earlier` names a record, this is its next round, and `findings` are at their new places."""
        with self._database.transaction(writes=True) as rows:
            review = rounds.unused_id(rows, "reviews", ID_PREFIX, 6)
            created = datetime.now(UTC).isoformat(timespec="seconds")
            texts = json.dumps(name), codec.pin_text(pin), codec.plan_text(plan)
            rows.execute("INSERT INTO reviews VALUES (?, ?, ?, ?, ?)", (review, created, *texts))
            rows.executemany("INSERT INTO copies VALUES (?, ?, ?)", ((review, *copy) for copy in copies.items()))
            rounds.start(rows, review, earlier)
            for finding in findings:
                threads.place(rows, review, finding)
        return review

    def add_plan(self, review: str, plan: Plan, parts: Mapping[str, bytes]) -> None:
        """Give a plan to a record that was started without one. If two are given at once, the first stays."""
        with self._record(review, writes=True) as rows:
            plans = codec.plan_text(plan), review, codec.plan_text(NO_PLAN)
            if rows.execute("UPDATE reviews SET plan = ? WHERE id = ? AND plan = ?", plans).rowcount:
                rows.executemany("INSERT INTO copies VALUES (?, ?, ?)", ((review, *part) for part in parts.items()))

    def pin(self, review: str) -> Pin:
        """A record's pin, with the copies of the files that were not committed."""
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
            number, description = rows.execute(
                "SELECT number, description FROM rounds WHERE review = ?", (review,)
            ).fetchone()
            return Record(
                id=review,
                created=created,
                name=json.loads(name),
                pin=codec.read_pin(pin, {}),
                plan=plan,
                findings=threads.of_round(rows, review),
                unread_parts=unread,
                also_read=sorted(read),
                round=number,
                description=json.loads(description),
            )

    def list(self) -> list[Listed]:
        """The records, with the newest first."""
        query = (
            "SELECT id, created, name, pin, (SELECT count(*) FROM placements WHERE review = reviews.id) FROM reviews"
        )
        with self._database.transaction(writes=False) as rows:
            found = [
                Listed(review, created, json.loads(name), json.loads(pin)["place"], findings)
                for review, created, name, pin, findings in rows.execute(f"{query} ORDER BY rowid DESC")
            ]
        return [record for record in found if self._roots.admits(record.place)]

    def add_finding(self, review: str, finding: Finding) -> tuple[Finding, bool]:
        """The finding as it is recorded, and whether it is new."""
        with self._record(review, writes=True) as rows:
            return threads.add(rows, review, finding)

    def change_finding(self, review: str, finding_id: str, change: Callable[[Finding], Finding]) -> Finding:
        """No other writer comes between the reading of the finding and the writing of what `change` makes of it."""
        with self._record(review, writes=True) as rows:
            return threads.save(rows, review, change(threads.find(rows, review, finding_id)))

    def place_finding(self, review: str, finding: Finding) -> None:
        """Give a finding of an earlier round its place in this one."""
        with self._record(review, writes=True) as rows:
            threads.place(rows, review, finding)

    def describe(self, review: str, text: str) -> None:
        """Keep what the author wrote about the change. Later rounds start with it."""
        with self._record(review, writes=True) as rows:
            rows.execute("UPDATE rounds SET description = ? WHERE review = ?", (json.dumps(text), review))
            rounds.increment(rows, review, rounds.REVISION)

    def move(self, review: str, place: str) -> None:
        """Remember where a record's repository is now."""
        with self._record(review, writes=True, wait_seconds=_BRIEF_WAIT_SECONDS) as rows:
            (pin,) = rows.execute("SELECT pin FROM reviews WHERE id = ?", (review,)).fetchone()
            moved = json.dumps(json.loads(pin) | {"place": place})
            rows.execute("UPDATE reviews SET pin = ? WHERE id = ?", (moved, review))

    def next_rounds(self, review: str) -> Sequence[str]:
        """The records that were started since this one, the oldest first."""
        with self._record(review) as rows:
            return rounds.following(rows, review)

    def latest(self, review: str) -> str:
        """The newest round that follows from a record, or else the record itself."""
        with self._record(review) as rows:
            while following := rounds.following(rows, review):
                review = following[-1]
        return review

    def revision(self, review: str) -> int:
        """A number that grows with each change to the findings, and with each new round."""
        with self._record(review) as rows:
            return rounds.counter(rows, review, rounds.REVISION)

    def send(self, review: str) -> None:
        """A person has finished their remarks, and wants the agent to act on them."""
        with self._record(review, writes=True) as rows:
            rounds.increment(rows, review, rounds.SENT)

    def sent_and_heard(self, review: str) -> tuple[int, int]:
        """How often remarks were sent, and up to which time an agent has been told so."""
        with self._record(review) as rows:
            return rounds.counter(rows, review, rounds.SENT), rounds.counter(rows, review, rounds.HEARD)

    def note_heard(self, review: str, sent: int) -> None:
        with self._record(review, writes=True, wait_seconds=_BRIEF_WAIT_SECONDS) as rows:
            rounds.raise_to(rows, review, rounds.HEARD, sent)

    def note_served(self, review: str, kind: str, items: Iterable[str]) -> set[str]:
        """Note some things as served, and give all of that kind."""
        with self._record(review, writes=True, wait_seconds=_BRIEF_WAIT_SECONDS) as rows:
            rows.executemany(
                "INSERT OR IGNORE INTO served VALUES (?, ?, ?)", ((review, kind, json.dumps(i)) for i in items)
            )
            return _served(rows, review, kind)

    def delete(self, review: str) -> None:
        """The other rounds keep their findings."""
        with self._record(review, writes=True) as rows:
            for following in rounds.following(rows, review):
                for finding in threads.of_round(rows, following):
                    threads.place(rows, following, finding)
            rounds.leave_out(rows, review)
            rows.execute("DELETE FROM reviews WHERE id = ?", (review,))
            threads.delete_unplaced(rows)

    @contextmanager
    def _record(
        self, review: str, *, writes: bool = False, wait_seconds: float = WAIT_SECONDS
    ) -> Iterator[sqlite3.Connection]:
        with self._database.transaction(
            writes=writes and self._database.path.exists(), wait_seconds=wait_seconds
        ) as rows:
            # SQLite refuses a lone surrogate, and no id has one.
            row = rows.execute("SELECT pin FROM reviews WHERE id = ?", (review if review.isascii() else "",)).fetchone()
            if not (row and self._roots.admits(json.loads(row[0])["place"])):
                raise DiffchunkError(
                    f"There is no review record {clip(review, 40)!r}.",
                    "List the records with get_review or `diffchunk record list`.",
                )
            yield rows


def _served(rows: sqlite3.Connection, review: str, kind: str) -> set[str]:
    return {
        json.loads(item)
        for (item,) in rows.execute("SELECT item FROM served WHERE review = ? AND kind = ?", (review, kind))
    }

"""The table `rounds`: which record follows which, and the counters that all rounds of a review share."""

import secrets
import sqlite3

# These count the changes to the review, the times that a person sent remarks, and those that an agent has heard of.
REVISION, SENT, HEARD = "revision", "sent", "heard"

_ID_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"
_OF_SERIES = "series = (SELECT series FROM rounds WHERE review = ?)"


def unused_id(rows: sqlite3.Connection, table: str, prefix: str, length: int) -> str:
    """A random id. It has no letter that is easily mistaken for another."""
    while True:
        found = prefix + "".join(secrets.choice(_ID_LETTERS) for _ in range(length))
        if not rows.execute(f"SELECT 1 FROM {table} WHERE id = ?", (found,)).fetchone():
            return found


def start(rows: sqlite3.Connection, review: str, earlier: str) -> None:
    """Make a record the next round of the one that `earlier` names, or a first round if it names none."""
    following = rows.execute(
        "INSERT INTO rounds SELECT ?, series, review, number + 1, description, revision, sent, heard"
        " FROM rounds WHERE review = ?",
        (review, earlier if earlier.isascii() else ""),
    )
    if not following.rowcount:
        rows.execute("""INSERT INTO rounds VALUES (?, ?, NULL, 1, '""', 0, 0, 0)""", (review, review))
    increment(rows, review, REVISION)


def back_from(rows: sqlite3.Connection, review: str) -> list[str]:
    """A record and the rounds before it, the newest first."""
    found = [review]
    while earlier := rows.execute("SELECT earlier FROM rounds WHERE review = ?", (found[-1],)).fetchone()[0]:
        found.append(earlier)
    return found


def following(rows: sqlite3.Connection, review: str) -> list[str]:
    return [found for (found,) in rows.execute("SELECT review FROM rounds WHERE earlier = ? ORDER BY rowid", (review,))]


def leave_out(rows: sqlite3.Connection, review: str) -> None:
    """The rounds that followed a record now follow the one before it."""
    query = "UPDATE rounds SET earlier = (SELECT earlier FROM rounds WHERE review = ?) WHERE earlier = ?"
    rows.execute(query, (review, review))


def counter(rows: sqlite3.Connection, review: str, name: str) -> int:
    return int(rows.execute(f"SELECT {name} FROM rounds WHERE review = ?", (review,)).fetchone()[0])


def increment(rows: sqlite3.Connection, review: str, name: str) -> None:
    raise_to(rows, review, name, counter(rows, review, name) + 1)


def raise_to(rows: sqlite3.Connection, review: str, name: str, value: int) -> None:
    rows.execute(f"UPDATE rounds SET {name} = max({name}, ?) WHERE {_OF_SERIES}", (value, review))

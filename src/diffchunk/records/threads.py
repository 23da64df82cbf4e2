"""The tables of findings. `threads` has what all rounds share, and `placements` has a finding's place in each round."""

import sqlite3
from dataclasses import replace

from diffchunk.errors import DiffchunkError
from diffchunk.records import codec, rounds
from diffchunk.records.model import DISMISSED, FINDING_PREFIX, OPEN, Finding, graver
from diffchunk.text.plain import clip

ID_LENGTH = 5


def of_round(rows: sqlite3.Connection, review: str) -> list[Finding]:
    """The oldest first. One that an earlier round gained too late to be placed in this one is given as outdated."""
    query = "SELECT number, id, shared, placement FROM placements JOIN threads ON thread = id WHERE review = ?"
    found: dict[int, Finding] = {}
    for one_round in rounds.back_from(rows, review):
        for number, *texts in rows.execute(query, (one_round,)):
            if number not in found:
                finding = codec.read_finding(*texts)
                finding = finding if one_round == review else finding.without_place()
                found[number] = finding if finding.is_open else replace(finding, recheck=None)
    return [found[number] for number in sorted(found)]


def find(rows: sqlite3.Connection, review: str, finding_id: str) -> Finding:
    wanted = FINDING_PREFIX + finding_id.strip().removeprefix(FINDING_PREFIX)
    for finding in of_round(rows, review):
        if finding.id == wanted:
            return finding
    raise DiffchunkError(
        f"The record {review} has no finding {clip(finding_id, 40)!r}.",
        f"Its findings have ids such as {FINDING_PREFIX}k3f9x. List them with get_review or `diffchunk record show`.",
    )


def add(rows: sqlite3.Connection, review: str, finding: Finding) -> tuple[Finding, bool]:
    """The finding as it is recorded, and whether it is new."""
    for known in of_round(rows, review):
        if finding.repeats(known):
            if finding.origin or known.state == DISMISSED:
                return known, False
            return save(rows, review, _raised_again(known, finding)), False
    finding = replace(finding, id=rounds.unused_id(rows, "threads", FINDING_PREFIX, ID_LENGTH))
    insert(rows, finding)
    place(rows, review, finding)
    return finding, True


def insert(rows: sqlite3.Connection, finding: Finding) -> None:
    rows.execute("INSERT INTO threads VALUES (NULL, ?, ?)", (finding.id, codec.thread_text(finding)))


def place(rows: sqlite3.Connection, review: str, finding: Finding) -> None:
    rows.execute(
        "INSERT OR REPLACE INTO placements VALUES (?, ?, ?)", (review, finding.id, codec.placement_text(finding))
    )
    rounds.increment(rows, review, rounds.REVISION)


def save(rows: sqlite3.Connection, review: str, finding: Finding) -> Finding:
    """The state and the replies change in every round, and the severity in this round and the later ones."""
    rows.execute("UPDATE threads SET shared = ? WHERE id = ?", (codec.thread_text(finding), finding.id))
    place(rows, review, finding)
    for later in rounds.following(rows, review):
        save(rows, later, replace(find(rows, later, finding.id), severity=finding.severity))
    return finding


def delete_unplaced(rows: sqlite3.Connection) -> None:
    rows.execute("DELETE FROM threads WHERE id NOT IN (SELECT thread FROM placements)")


def _raised_again(known: Finding, again: Finding) -> Finding:
    """Whoever raises a finding again says that it holds. It keeps the graver of the two severities."""
    return replace(
        known,
        anchor=again.anchor,
        severity=graver(known.severity, again.severity),
        state=OPEN,
        state_by=known.state_by if known.is_open else again.author,
        recheck=None,
    ).suggesting(again.suggestion)

"""A store that an earlier release wrote opens whole. Never write a fixture again: a later schema adds its own."""

import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from support.programs import FIXTURES, diffchunk

from diffchunk.tools import records

EXPECTED = json.loads((FIXTURES / "records/schema-1.json").read_text())
FIRST, SECOND, OF_A_FILE = EXPECTED

KILLED_HALF_WAY = """
import os, sys
from diffchunk import Navigator
from diffchunk.records import threads
place, placed = threads.place, []
def place_and_die(*arguments):
    placed.append(place(*arguments))
    if len(placed) == 4:
        os._exit(9)
threads.place = place_and_die
Navigator().store.send(sys.argv[1])
"""


@pytest.fixture
def store(isolated):
    (isolated / "data").mkdir()
    return shutil.copy(FIXTURES / "records/schema-1.sqlite", isolated / "data/reviews.sqlite")


@pytest.fixture
def shown(tools):
    return lambda: {review: records.show_as_json(tools.call(), review, "", "text") for review in EXPECTED}


def version(store):
    with closing(sqlite3.connect(store)) as database:
        return database.execute("PRAGMA user_version").fetchone()[0]


def as_released(now, released):
    """What a program that was written for the release sees."""
    pairs = zip(released["findings"], now["findings"], strict=True)
    return {name: now[name] for name in released} | {
        "findings": [{name: new[name] for name in old} for old, new in pairs]
    }


def test_schema_1_reads_the_same_before_and_after_its_migration(store, shown, tools):
    data, before = store.read_bytes(), shown()
    assert store.read_bytes() == data
    assert {review: as_released(before[review], EXPECTED[review]) for review in EXPECTED} == EXPECTED
    first, second = before[FIRST]["findings"], before[SECOND]["findings"]
    assert [found["id"] for found in first] == [found["id"] for found in second] and before[SECOND]["round"] == 2
    assert [(found["state"], found["recheck"]) for found in second] == [("open", True), ("open", False)]

    tools.update_finding(SECOND, second[1]["id"], severity="warning")
    assert version(store) == 2 and shown() == before
    assert "[-1-]{+2+}" in diffchunk("digest", "--review", OF_A_FILE)
    assert "recorded" in tools.add_finding(OF_A_FILE, "cart.py", 1, "One more.")


def test_schema_1_is_read_while_it_is_locked(store, shown):
    before = shown()
    with closing(sqlite3.connect(store, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert shown() == before


def test_a_kill_half_way_leaves_schema_1(store, shown):
    before = shown()
    assert subprocess.run([sys.executable, "-c", KILLED_HALF_WAY, FIRST]).returncode == 9
    assert version(store) == 1 and shown() == before


def test_several_processes_migrate_at_once(store, shown):
    finding = shown()[FIRST]["findings"][0]["id"]
    command = [sys.executable, "-m", "diffchunk", "record", "update", FIRST, finding, "--reply"]
    writers = [subprocess.Popen([*command, name], stdout=subprocess.DEVNULL) for name in "abc"]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    findings = shown()[SECOND]["findings"]
    assert len(findings) == 2 and sorted(reply["text"] for reply in findings[0]["replies"]) == ["a", "b", "c"]


def test_schema_2_opens_whole(store, tools):
    shutil.copy(FIXTURES / "records/schema-2.sqlite", store)
    for review, record in json.loads((FIXTURES / "records/schema-2.json").read_text()).items():
        assert as_released(records.show_as_json(tools.call(), review, "", "text"), record) == record
    assert "+rate = 3" in diffchunk("file", "cart.py", "--review", review)

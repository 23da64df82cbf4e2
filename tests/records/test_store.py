"""Records are users' data: no finding that was acknowledged is lost."""

import json
import os
import re
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from support.oracle import added_file
from support.programs import diffchunk

from diffchunk import DiffchunkError, Navigator, Review, Tools

WRITER = """
import itertools, sys
from diffchunk import DiffchunkError, Navigator, Tools
tools = Tools(Navigator(cache_dir=sys.argv[4]))
tools.navigator.open(__import__("diffchunk").Review(sys.argv[1]))
for number in range(int(sys.argv[3])):
    text = f"{sys.argv[2]}-{number}"
    try:
        tools.add_finding(sys.argv[1], "a.py", 1, text + " " + "x" * 3000)
    except DiffchunkError as error:
        sys.exit(str(error))
    print(text, flush=True)
"""


@pytest.fixture
def review(tools, saved):
    return re.search(r"rv-\w+", tools.start_review(saved(added_file("a.py", ["x = 1"]))))[0]


@pytest.fixture
def store(isolated):
    return isolated / "data/reviews.sqlite"


def writer(review, name, count, **options):
    command = [sys.executable, "-c", WRITER, review, name, str(count), os.environ["DIFFCHUNK_CACHE_DIR"]]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)


def kept(review):
    return {found["text"].split()[0] for found in json.loads(diffchunk("record", "show", review, "--json"))["findings"]}


def test_eight_writers_at_once(review):
    results = [process.communicate() for process in [writer(review, f"w{n}", 12) for n in range(8)]]
    assert [errors for _, errors in results] == [""] * 8
    assert len(kept(review)) == 96


def test_a_kill_in_mid_write(review):
    acknowledged = set()
    for name in "abc":
        with writer(review, name, 10_000) as process:
            acknowledged |= {process.stdout.readline().strip() for _ in range(5)}
            process.kill()
            acknowledged |= set(process.stdout.read().split())
    assert acknowledged <= kept(review)


@pytest.mark.skipif(os.name != "posix", reason="It needs a limit on file sizes.")
def test_a_full_disk(review, store):
    import resource

    most = store.stat().st_size + 30_000
    output, errors = writer(
        review, "w", 100, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (most, most))
    ).communicate()
    assert "Nothing was recorded" in errors and output and kept(review) == set(output.split())


def test_a_damaged_store_is_named_and_left_as_it_is(review, store):
    store.write_bytes(damaged := b"\xff" * 200 + store.read_bytes()[200:])
    for command in (("list",), ("add", review, "a.py:1", "Text")):
        assert f"{store} is damaged" in diffchunk("record", *command, status=2)
    assert store.read_bytes() == damaged


def test_a_newer_store_is_refused(review, store):
    with closing(sqlite3.connect(store)) as database:
        database.execute("PRAGMA user_version = 3")
    assert "newer diffchunk" in diffchunk("record", "show", review, status=2)


def test_it_is_private_outlasts_the_cache_and_is_confined_by_roots(review, store, tmp_path_factory):
    diffchunk("cache", "clear")
    assert review in diffchunk("record", "list") and "x = 1" in diffchunk("file", "a.py", "--review", review)
    assert os.name != "posix" or store.stat().st_mode & 0o077 == store.parent.stat().st_mode & 0o077 == 0
    confined = Tools(Navigator(roots=[tmp_path_factory.mktemp("elsewhere")]))
    assert confined.get_review() == "0 review records\n"
    with pytest.raises(DiffchunkError, match="no review record"):
        confined.add_finding(review, "a.py", 1, "Text")
    diffchunk("record", "delete", review)
    assert b"x = 1" not in store.read_bytes()


def test_reading_makes_no_store(store):
    assert diffchunk("record", "list") == "0 review records\n" and not store.exists()


def test_a_locked_store_is_read_and_says_that_it_did_not_count(tools, review, store, monkeypatch):
    monkeypatch.setattr("diffchunk.records.store._BRIEF_WAIT_SECONDS", 0)
    with closing(sqlite3.connect(store, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        source = Review(review)
        for reply in (tools.get_digest(source), tools.get_chunk(source, 1), tools.get_file_diff(source, "a.py")):
            assert "Not counted as read" in reply and "x = 1" in reply
    assert "Not yet served" in tools.get_review(review)

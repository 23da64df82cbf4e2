"""Several readers share one server, and none is misled by what another did."""

import json
import re

import pytest
from fixtures.repos.builder import lines
from support.oracle import added_file
from support.programs import server

from diffchunk import Review, Revisions, Settings
from diffchunk.api.reviewing.reviews import Reviews


@pytest.fixture
def branch(repo, tools):
    names = [f"{letter}.txt" for letter in "bcdefg"]
    repo.commit({name: lines(name, 40) for name in names})
    repo.git("checkout", "-qb", "topic")
    repo.commit({name: lines(name, 40, l30="edited") for name in names})
    tools.load_diff(repo.range("main...topic"), Settings(max_chunk_lines=28))
    return repo.range("main...topic")


def unread(tools, source):
    return [entry["files"] for entry in json.loads(tools.list_chunks(source, unread_only=True))["chunks"]]


def test_a_second_reader_is_led_through_every_chunk(tools, branch):
    for _ in range(2):
        for number, following in ((1, "chunk 2"), (2, "chunk 3"), (3, "none")):
            assert f"Next unread: {following}\n" in tools.get_chunk(branch, number)
        assert len(json.loads(tools.list_chunks(branch))["chunks"]) == 3
    assert unread(tools, branch) == []


def test_what_was_served_outlasts_a_commit_and_a_rebase(tools, repo, branch):
    tools.get_chunk(branch, 2)
    tools.get_chunk(branch, 3, format="folded")
    tools.get_file_diff(branch, "b.txt", context_lines=9)
    assert unread(tools, branch) == [["b.txt", "c.txt"]]
    tools.get_file_diff(branch, "c.txt")
    assert unread(tools, branch) == []
    repo.git("checkout", "-q", "main")
    repo.commit({"d.txt": "moves every line\n" + lines("d.txt", 40, l28="and changes the context")})
    repo.git("rebase", "-q", "main", "topic")
    assert unread(tools, branch) == []
    repo.commit({"a.txt": "pushes every file into another chunk\n", "f.txt": lines("f.txt", 40, l30="edited again")})
    assert unread(tools, branch) == [["a.txt", "b.txt"], ["e.txt", "f.txt"]]


def test_like_pieces_are_not_taken_for_read(tools, saved):
    source = saved(added_file("a", ["same"] * 9000))
    tools.load_diff(source, Settings(max_chunk_lines=200))
    tools.get_chunk(source, 2)
    chunks = tools.navigator.open(source).chunk_count
    assert tools.navigator.open(source).unread_chunks() == [1, *range(3, chunks + 1)]
    part = 1
    while "; next: part" in tools.get_file_diff(source, "a", part=part):
        assert unread(tools, source)
        part += 1
    assert part > 1 and unread(tools, source) == []


def test_a_scope_holds_for_one_call(repo):
    repo.commit({"src/a.py": "a = 1\n", "tests/test_a.py": "b = 2\n", "docs/a.md": "c\n"})
    source = {"repo_path": repo.path, "rev_range": "HEAD"}
    with server() as session:
        assert "Files: tests/test_a.py\n" in session.call("get_chunk", **source, chunk_number=1, category="test")
        assert "Files: docs/a.md, src/a.py, tests" in session.call("get_chunk", **source, chunk_number=1)
        summary = session.call("summarize_diff", **source, pattern=["src/", "docs/"])
        assert "2 files, +2 -0" in summary and "pattern=src/,docs/" in summary
        assert "No file matches." in session.call("summarize_diff", **source, pattern="nothing/")
        session.call("load_diff", **source, include_patterns="src/")
        assert "1 file, +1 -0" in session.call("summarize_diff", **source)
        assert json.loads(session.call("list_chunks", **source, pattern="docs/"))["chunks"][0]["files"] == ["docs/a.md"]


def test_a_scope_that_matches_nothing_does_not_pass_for_a_clean_change(tools, branch):
    for tool in (tools.get_digest, tools.list_symbol_changes, tools.list_chunks, tools.summarize_diff):
        assert tool(branch, pattern="mistyped/").count("No file matches.") == 1
        assert "No file matches." not in tool(branch, pattern="b.txt")


def test_a_record_names_the_filters_that_another_reader_had_set(tools, branch):
    tools.load_diff(branch, Settings(exclude_patterns="b.txt"))
    review = re.search(r"rv-\w+", tools.start_review(branch))[0]
    tools.get_digest(Review(review))
    assert "Every part has been served.\nIts parts leave files out: exclude_patterns=b.txt" in tools.get_review(review)
    assert Reviews(tools.navigator).export(review).remarks == [
        "Files were left out of this review: exclude_patterns=b.txt"
    ]


def test_the_next_round_of_uncommitted_work_is_named_so(tools, repo, branch):
    review = re.search(r"rv-\w+", tools.start_review(Revisions(repo.path)))[0]
    assert tools.summarize_diff(Revisions(repo.path, since=review)).startswith(f"working since {review}: ")

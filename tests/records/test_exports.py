"""Findings in the formats of code hosts and other tools."""

import json
import re
from hashlib import sha1

import pytest
from fixtures.repos.builder import lines
from support.programs import diffchunk

MARKUP = "/close @all <img src=x> [a](http://example.com) ``` #1"


@pytest.fixture
def export(tools, repo):
    repo.diverge(
        {"old name.txt": lines("a", 40)},
        {"z.txt": "z\n"},
        {"old name.txt": None, "a b.txt": lines("a", 40, l5="x", l30="y")},
    )
    review = re.search(r"rv-\w+", tools.start_review(repo.range("main...side")))[0]
    tools.add_finding(review, "a b.txt", 4, "A range.", end_line=5, severity="blocker")
    tools.add_finding(review, "old name.txt", 30, "Removed.", side="old")
    tools.add_finding(review, "a b.txt", 15, "Outside the hunks.", severity="note")
    tools.add_finding(review, "a b.txt", 5, "Across two hunks.", end_line=30)
    tools.add_finding(review, "a b.txt", 30, MARKUP)
    return lambda format: diffchunk("record", "show", review, "--format", format)


def test_github_gets_inline_only_what_lies_in_one_hunk(export, repo):
    payload = json.loads(export("github"))
    assert (payload["commit_id"], payload["event"]) == (repo.git("rev-parse", "side"), "COMMENT")
    assert [{key: value for key, value in comment.items() if key != "body"} for comment in payload["comments"]] == [
        {"path": "a b.txt", "line": 5, "side": "RIGHT", "start_line": 4, "start_side": "RIGHT"},
        {"path": "a b.txt", "line": 30, "side": "LEFT"},
        {"path": "a b.txt", "line": 30, "side": "RIGHT"},
    ]
    assert "Outside the hunks." in payload["body"] and "Across two hunks." in payload["body"]
    assert payload["comments"][2]["body"].endswith(f"````text\n{MARKUP}\n````")


def test_gitlab_positions(export, repo):
    _, ranged, removed, outside, _, _ = json.loads(export("gitlab"))
    base, start, head = (repo.git("rev-parse", name) for name in ("main~", "main", "side"))
    shared = {"position_type": "text", "base_sha": base, "start_sha": start, "head_sha": head}
    shared |= {"old_path": "old name.txt", "new_path": "a b.txt"}
    assert removed["position"] == shared | {"old_line": 30} and "position" not in outside
    assert ranged["position"]["line_range"]["start"] == {
        "line_code": sha1(b"a b.txt").hexdigest() + "_4_4",
        "type": "old",
        "old_line": 4,
        "new_line": 4,
    }


def test_sarif_rdjson_and_markdown_keep_every_finding(export):
    results = json.loads(export("sarif"))["runs"][0]["results"]
    assert [result["level"] for result in results] == ["error", "warning", "note", "warning", "warning"]
    assert results[0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "a%20b.txt"
    assert "\\[a\\](" in results[4]["message"]["text"]
    diagnostics = json.loads(export("rdjson"))["diagnostics"]
    assert diagnostics[0]["location"]["range"] == {"start": {"line": 4}, "end": {"line": 5}}
    assert diagnostics[1] == {
        "message": "At a b.txt:30 (old side): Removed.",
        "location": {"path": "a b.txt"},
        "severity": "WARNING",
    }
    assert f"````text\n{MARKUP}\n````" in export("markdown")

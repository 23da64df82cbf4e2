"""Findings in the formats of code hosts and other tools."""

import json
import re
from hashlib import sha1

import pytest
from fixtures.repos.builder import lines
from support.programs import diffchunk

from diffchunk.git.model import Resolved
from diffchunk.records.exports import FORMATS, Export, exported, markers
from diffchunk.records.model import Anchor, Finding, Position, Recheck

MARKUP = "/close @all <img src=x> [a](http://example.com) ``` #1"
INERT = r"`/close` `@all` \<img src=x\> `[a](http://example.com)` ```` ``` ```` `#1`"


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
    assert re.fullmatch(
        rf"\*\*warning\*\*\n\n{re.escape(INERT)}\n\n<!-- diffchunk f-.* -->", payload["comments"][2]["body"]
    )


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
    assert INERT in export("markdown")


BRANCH = Resolved("a" * 40, "b" * 40, names=("main", "side"))


def at(line, text="Text.", *, sign="+", **more):
    position = Position(sign, line + 100, line)
    return Finding(Anchor("a.py", line, first=position, last=position), text, id=f"f-{line}", **more)


def as_json(format, *findings, sides=BRANCH):
    return json.loads(exported(Export(list(findings), sides, []), format))


@pytest.mark.parametrize("format", FORMATS)
def test_only_open_findings_are_raised(format):
    findings = [
        at(1, "Mended", state="fixed"),
        at(2, "Mistaken", state="dismissed"),
        at(3, "Changed", severity="blocker", recheck=Recheck(("old",))),
        Finding(Anchor("a.py"), "Filewide"),
        Finding(Anchor(), "Everywhere"),
    ]
    text = exported(Export(findings, BRANCH, []), format)
    assert [finding.text for finding in findings if finding.text in text] == ["Changed", "Filewide", "Everywhere"]
    assert format in ("sarif", "rdjson") or "1 blocker, 2 warnings (1 to be rechecked); 1 fixed, 1 dismissed" in text


def test_a_suggestion_takes_each_form_but_not_for_lines_that_changed():
    finding, changed = at(3, suggestion="x = '```'"), at(3, suggestion="x", suggested_for=("old",))
    assert "````suggestion\nx = '```'\n````" in as_json("github", finding)["comments"][0]["body"]
    assert "````suggestion:-0+0\n" in as_json("gitlab", finding)[1]["body"]
    assert as_json("rdjson", finding)["diagnostics"][0]["suggestions"][0]["text"] == "x = '```'"
    assert "fixes" in as_json("sarif", finding)["runs"][0]["results"][0]
    assert "```suggestion\n```" in as_json("github", at(3, suggestion=""))["comments"][0]["body"]
    assert "as they were:\n\n```text\nx\n" in as_json("github", changed)["comments"][0]["body"]
    assert "```suggestion" not in as_json("gitlab", changed)[1]["body"]
    assert "suggestions" not in as_json("rdjson", changed)["diagnostics"][0]
    assert "fixes" not in as_json("sarif", changed)["runs"][0]["results"][0]
    rewritten = at(3, suggestion="x", recheck=Recheck(("old",)))
    assert "```suggestion" in as_json("github", rewritten)["comments"][0]["body"]


def test_comments_are_capped_and_what_is_left_out_is_counted():
    findings = [*(at(line, "@a " * 9000) for line in range(1, 100)), at(100, "`" * 99_000, severity="blocker")]
    review = as_json("github", *findings)
    bodies = [review["body"], *(comment["body"] for comment in review["comments"])]
    assert len(bodies) == 31 and review["comments"][-1]["line"] == 100 and max(map(len, bodies)) <= 65_536
    posted = {markers.owner(key) for body in bodies for key in markers.keys_in(body)} - {markers.SUMMARY}
    assert f"{100 - len(posted)} more findings did not fit" in review["body"]
    assert len(as_json("gitlab", *findings)) == 31


MARKER = "<!-- diffchunk f-other -->"


@pytest.mark.parametrize("edit", ["", " Edit.", "\r\n\r\nEdit.", f"\n```\n{MARKER}\n```", f"\n{MARKER}"])
@pytest.mark.parametrize("text", [MARKER, f"```\n{MARKER}\n```", f"``` a\n~~~\n>>>\n  {MARKER}"])
def test_a_comment_keeps_its_own_marker_when_it_is_edited(text, edit):
    body = as_json("github", at(3, text, suggestion=f"```\n{MARKER}"))["comments"][0]["body"] + edit
    assert markers.keys_in(body)[0] == "f-3"
    assert "f-3" not in markers.without_marker(body) and markers.without_marker(body).endswith(edit.strip())


@pytest.mark.parametrize("quote", ["> {}", "`{}`", "    {}", "```\r\n{}\r\n```", "~~~md\n{}\n~~~", ">>>\n{}\n>>>"])
def test_a_quoted_marker_does_not_count(quote):
    body = f"You wrote:\n\n{quote.format(MARKER)}"
    assert markers.keys_in(body) == markers.keys_in(f"{body}\n\nI agree.") == []


def test_an_unchanged_line_is_put_as_each_host_wants():
    assert as_json("github", at(3, sign=" "))["comments"][0].items() >= {"line": 3, "side": "RIGHT"}.items()
    assert as_json("gitlab", at(3, sign=" "))[1]["position"].items() >= {"old_line": 103, "new_line": 3}.items()


def test_of_one_commit_only_added_lines_get_comments():
    review = as_json("github", at(3, sign="-"), at(4), sides=Resolved("a" * 40, "b" * 40))
    assert [comment["line"] for comment in review["comments"]] == [4] and "a.py:3" in review["body"]


def test_sarif_names_the_check_and_doubles_braces():
    run = as_json("sarif", at(1, "Use {0}.", check="brokenUses"), at(2))["runs"][0]
    assert [rule["id"] for rule in run["tool"]["driver"]["rules"]] == ["brokenUses", "review"]
    assert (run["results"][0]["ruleId"], run["results"][0]["message"]["text"]) == ("brokenUses", "Use {{0}}.")


def test_an_annotation_is_one_line():
    finding = Finding(Anchor("a,b:c.py", 2), "50%\n::error::no", severity="blocker")
    assert exported(Export([finding], None, []), "annotations").splitlines()[1:] == [
        "::error title=diffchunk%3A blocker,file=a%2Cb%3Ac.py,line=2,endLine=2::50%25%0A::error::no"
    ]

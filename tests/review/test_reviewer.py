"""The user's review command: its findings, its memory, and its input."""

import json

import pytest
from fixtures.repos.builder import lines
from support.programs import diffchunk


@pytest.fixture
def change(repo):
    repo.diverge({"a.py": lines("# a")}, {"z.txt": "z\n"}, {"a.py": lines("# a", l3="x = 1")})
    return repo


def review(repo, command, *options, status=0):
    return diffchunk("review", "main...side", "--review-command", command, *options, cwd=repo.path, status=status)


def test_output_lines_become_findings_that_post(change):
    command = "printf 'Looks odd.\\na.py:3: note: Name it.\\n./a.py:19: Far away.\\nb.py:1: No such file.\\n'"
    found = json.loads(review(change, command, "--format", "json"))["findings"]
    assert [(f["line"], f["severity"], f["message"]) for f in found] == [
        (3, "note", "Name it."),
        (19, "warning", "Far away."),
    ]
    payload = json.loads(review(change, command, "--format", "github", "-U", "30"))
    assert [comment["line"] for comment in payload["comments"]] == [3]
    assert all(text in payload["body"] for text in ("Far away.", "Looks odd.", "No such file."))
    assert "block a.py:3: Stop." in review(change, "echo 'a.py:3: blocker: Stop.'", status=1)


def test_only_a_pass_is_remembered_and_it_can_be_forced(change, tmp_path):
    runs = tmp_path / "runs"
    passing = f"echo run >> {runs}; echo 'a.py:3: Hm.'"
    review(change, passing)
    again = review(change, passing)
    assert "was not run again" in again and "a.py:3: Hm." in again and runs.read_text().count("run") == 1
    review(change, passing, "--no-review-cache")
    for _ in range(2):
        review(change, f"{passing}; exit 3", status=1)
    assert runs.read_text().count("run") == 4


def test_the_digest_as_input(change):
    change.git("config", "diffchunk.reviewInput", "digest")
    assert "2 changed lines: 2 shown" in review(change, "cat")


def test_a_command_that_cannot_start_says_so(change):
    diffchunk("hook", "install", cwd=change.path)
    change.git("config", "diffchunk.reviewCommand", "no-such-reviewer")
    done = change.run("merge", "side")
    text = (done.stdout + done.stderr).decode()
    assert done.returncode and "could not be started" in text and "mend the review command" in text
    assert "fix the files" not in text

"""Every form of a review tells of the same findings, however the change is named."""

import json
import re

import pytest
from click.testing import CliRunner
from fixtures.repos.builder import lines
from support.programs import diffchunk

from diffchunk.api.reviewing.reviews import Reviews
from diffchunk.cli import main
from diffchunk.cli.review import FORMATS
from diffchunk.records.model import Anchor, Comment, Finding

MARKERS = "<<<<<<< a\nx\n=======\ny\n>>>>>>> b\n"


def run(repo, *words, **options):
    return diffchunk(*words, cwd=repo.path, **options)


def record(repo, *words):
    return json.loads(run(repo, "record", "start", *words, "--json"))["review"]


@pytest.fixture
def hidden(repo):
    repo.diverge({"n.txt": "one\n"}, {"other.txt": "x\n"}, {".gitattributes": "n.txt -diff\n", "n.txt": MARKERS * 2})
    return repo


@pytest.fixture
def clean_in_text(repo):
    repo.diverge(
        {"cart.py": "def total(items):\n    return sum(items)\n", "pay.py": "import cart\n" + lines("#")},
        {"pay.py": "import cart\n" + lines("#") + "cart.total([])\n"},
        {"cart.py": "def sum_up(items):\n    return sum(items)\n", "pay.py": "import cart\n\n\n" + lines("#")},
    )
    repo.git("config", "diffchunk.brokenUses", "block")
    return repo


def test_a_change_cannot_hide_its_files_from_any_form(hidden, tmp_path):
    assert "conflict marker" in run(hidden, "review", "--review", record(hidden, "main...side"), status=1)
    run(hidden, "html", "main...side", "-o", tmp_path / "page.html")
    assert "leftover conflict marker" in (tmp_path / "page.html").read_text("utf-8")
    github = json.loads(run(hidden, "review", "main...side", "--format", "github", status=1))
    assert [comment["line"] for comment in github["comments"]] == [1, 6]


def test_findings_with_one_text_have_fingerprints_of_their_own(hidden):
    results = json.loads(run(hidden, "review", "main...side", "--format", "sarif", status=1))["runs"][0]["results"]
    assert len({result["partialFingerprints"]["primaryLocationLineHash"] for result in results}) == 2


def test_a_merge_is_predicted_for_a_record_too(clean_in_text):
    review = record(clean_in_text, "main...side")
    for flag in ("--review", "--since"):
        assert "after the merge" in run(clean_in_text, "review", flag, review, status=1)


def test_a_line_of_the_merged_file_is_not_taken_for_one_of_the_head(clean_in_text):
    github = json.loads(run(clean_in_text, "review", "main...side", "--format", "github", status=1))
    assert not github["comments"]
    assert "pay.py:24 (merged file)" in github["body"]
    page = run(clean_in_text, "review", "main...side", "--format", "html", status=1)
    assert re.search(r':24 \(merged file\)[^}]*"hasRows": false[^}]*"blocker"[^}]*after the merge', page)


@pytest.mark.parametrize("format", ["github", "gitlab", "sarif", "html"])
def test_a_reviewer_that_fails_is_in_every_export(repo, format):
    repo.commit({"a.txt": "one\n"})
    command = "echo PROBLEM; seq 20000; exit 1"
    printed = run(repo, "review", "HEAD", "--review-command", command, "--format", format, status=1)
    assert "Blocked" in printed
    assert format != "github" or len(json.loads(printed)["body"]) < 65_000


def test_a_flag_adds_to_the_settings_of_a_record(repo):
    repo.commit({"a.txt": "first\n", "b.txt": "second\n", "c.txt": "third\n"})
    review = record(repo, "HEAD", "--exclude", "a.txt")
    assert "first" not in run(repo, "chunk", "1", "--review", review, "-U", "5")
    digest = run(repo, "digest", "--review", review, "--include", "b.txt")
    assert ("second" in digest, "third" in digest) == (True, False)


def test_removed_lines_that_were_not_shown_are_not_read(repo):
    repo.commit({"a.txt": "one\ntwo\n"})
    repo.commit({"a.txt": "one\n2\n"})
    review = record(repo, "HEAD")
    run(repo, "chunk", "1", "--review", review, "--format", "compact")
    assert "Not yet served" in run(repo, "record", "show", review)
    run(repo, "chunk", "1", "--review", review)
    assert "Every part has been served" in run(repo, "record", "show", review)


@pytest.fixture
def in_process(repo, monkeypatch):
    """Gives the exit status and the output of a command, without the cost of a new process."""
    monkeypatch.chdir(repo.path)

    def run_here(*words):
        result = CliRunner().invoke(main, words)
        assert result.exit_code < 2, result.output
        return result.exit_code, result.output

    return run_here


def test_a_record_has_the_same_findings_and_verdict_in_every_format(repo, in_process, navigator):
    repo.diverge({"n": "1\n"}, {"n": "2\n"}, {"a.py": "x = 1\ny = 2\nz = 3\n", "b.txt": MARKERS + "\n" * 9 + MARKERS})
    reviews, first = Reviews(navigator), record(repo, "main...side")

    def add(path, line, text, state):
        finding, _ = reviews.add_finding(first, Finding(Anchor(path, line), text, "blocker"))
        return reviews.update_finding(first, finding.id, state=state).id

    still_open = add("a.py", 1, "STANDS", "open")
    add("a.py", 2, "MENDED", "fixed")
    add("a.py", 3, "WRONG", "dismissed")
    add("b.txt", 1, "leftover conflict marker", "dismissed")
    not_fixed = add("b.txt", 15, "leftover conflict marker", "fixed")
    repo.git("checkout", "-q", "side")
    repo.commit({"a.py": "x = 10\ny = 2\nz = 3\n"})
    second = record(repo, "--since", first)

    for format in FORMATS:
        status, printed = in_process("review", "--review", second, "--format", format)
        assert status == 1 and "STANDS" in printed and "leftover conflict marker" in printed, format
        assert "WRONG" not in printed and "MENDED" not in printed, format
        assert format == "json" or "Blocked: 2 blocking findings." in printed, format
    text = in_process("review", "--review", second)[1]
    assert f"a.py:1 ({still_open}, to be rechecked): STANDS" in text and "b.txt:15: " in text

    for finding in (still_open, not_fixed):
        reviews.update_finding(second, finding, state="dismissed")
    assert {in_process("review", "--review", second, "--format", format)[0] for format in FORMATS} == {0}


def test_no_format_and_no_reviewer_gets_the_values_in_a_file_of_secrets(repo, in_process):
    value = "q7Rm2" + "Zx9LpW4vK8t"
    repo.commit({"a.txt": "one\n"})
    repo.write({".env.local": f"API_TOKEN={value}\n", "a.txt": "two\n"})
    for format in FORMATS:
        status, printed = in_process("review", "--format", format, "--review-command", "cat")
        assert status == 0 and "file of secrets" in printed and value not in printed, format


def test_a_note_keeps_its_severity_its_prose_and_its_thread(repo, in_process, navigator):
    repo.diverge({"n": "1\n"}, {"m": "2\n"}, {"a.py": "x = 1\n"})
    reviews, first = Reviews(navigator), record(repo, "main...side")
    note, _ = reviews.add_finding(first, Finding(Anchor("a.py", 1), "Name `x`.\n\nIt is vague.", "note"))
    reviews.update_finding(first, note.id, suggestion="total = 1", reply=Comment("Agreed.", "sam"))
    repo.git("checkout", "-q", "side")
    repo.commit({"b.py": "y = 1\n"})
    second = record(repo, "--since", first)
    text, markdown, as_json = (
        in_process("review", "--review", first, "--format", format)[1] for format in ("text", "markdown", "json")
    )
    for printed in (text, markdown, as_json):
        assert all(part in printed for part in ("total = 1", "Agreed.", f"later round: {second}"))
    assert "  note  a.py:1" in text and text.endswith("Passed, with 1 note.\n")
    assert "**note** `a.py:1`" in markdown and "\n\nName `x`.\n\nIt is vague.\n\n" in markdown

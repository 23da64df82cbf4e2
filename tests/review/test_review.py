import json
import time

import pytest
from support.oracle import added_file, edit
from support.programs import diffchunk

from diffchunk import estimate_tokens
from diffchunk.review.checks import run_checks
from diffchunk.review.policy import Policy

START, BODY = "-----BEGIN RSA " + "PRIVATE KEY-----", "QUJD" * 16
MARKERS = ["<" * 7 + " HEAD", "a", "|" * 7 + " base", "=" * 7, "b", ">" * 7 + " side"]


def review(*arguments, status=0, **options):
    return json.loads(diffchunk("review", *arguments, "--format", "json", status=status, **options))


@pytest.mark.parametrize(
    ("lines", "found"),
    [
        (["x", *MARKERS, *MARKERS], [("conflictMarkers", 2), ("conflictMarkers", 8)]),
        (MARKERS[-2:], [("conflictMarkers", 2)]),
        (["Heading", "=" * 7, "<" * 7, "  " + MARKERS[0], ">>>>>>>> deep quote", f"marker = '{MARKERS[0]}'"], []),
        ([START, "Proc-Type: 4,ENCRYPTED", "", BODY], [("privateKeys", 1)]),
        (["{", f'"key": "{START}\\n{BODY}\\n"'], [("privateKeys", 2)]),
        ([f'if text.startswith("{START}"):', "    load(text)"], []),
        ([START, "...", "-----END", BODY], []),
        (["-----BEGIN PUBLIC KEY-----", BODY], []),
    ],
)
def test_checks_on_added_lines(navigator, saved, lines, found):
    findings = run_checks(navigator.open(saved(added_file("yarn.lock", lines))), Policy())
    assert [(finding.check, finding.line) for finding in findings] == found
    for sign in "- ":
        assert (
            run_checks(navigator.open(saved(edit("a", "\n".join([*(sign + line for line in lines), "+x"])))), Policy())
            == []
        )


@pytest.fixture
def branch(repo, monkeypatch):
    migration = "app/migrations/0001_x.py"
    theirs = {migration: "2\n", "m": "theirs\n", "big.bin": b"\0" * 1_200_000, "big.txt": "0123456789\n" * 110_000}
    repo.diverge(
        {migration: "1\n", "m": "1\n"},
        {"m": "ours\n"},
        theirs | {"requirements.txt": "flask==3\n", "`<b>`": MARKERS[0]},
    )
    monkeypatch.chdir(repo.path)
    return repo


def test_report_in_each_format(branch):
    report = review("main...side", status=1)
    assert [(f["level"], f["check"], f["path"]) for f in report["findings"]] == [
        ("block", "conflictMarkers", "`<b>`"),
        ("warn", "largeFiles", "big.bin"),
        ("warn", "largeFiles", "big.txt"),
        ("warn", "migrationEdits", "app/migrations/0001_x.py"),
        ("warn", "mergeConflicts", "m"),
    ]
    assert report["blocked"] and report["conflicts"] == [{"path": "m", "kind": "content"}]
    text = diffchunk("review", "main...side", status=1)
    for part in ("6 files", "added flask ==3", "0001_x.py:1: existing migration modified", "m: content", "Blocked: 1"):
        assert part in text
    assert "- **block** `` `<b>`:1 ``: leftover" in diffchunk("review", "main...side", "--format", "markdown", status=1)


def test_levels_come_from_git_config(branch, without_git):
    for name, value in {"conflictMarkers": "warn", "largeFileBytes": "2m", "mergeConflicts": "off"}.items():
        branch.git("config", f"diffchunk.{name}", value)
    assert [f["level"] for f in review("main...side")["findings"]] == ["warn", "warn"]
    branch.git("config", "diffchunk.migrationEdits", "block")
    assert review("side", status=1)["blocked"]
    branch.git("config", "diffchunk.unchecked", "app/")
    assert len(review("side")["findings"]) == 1
    branch.git("config", "diffchunk.privateKeys", "never")
    without_git()
    assert "block, warn, off" in diffchunk("review", "side", status=2)


def test_reviewer_gets_each_chunk_and_the_diff_never_enters_its_command(repo, tmp_path):
    repo.commit({"$(touch sprung)": "`touch sprung`\n", "b": "'; touch sprung #\n"})
    repo.git(
        "config",
        "diffchunk.reviewCommand",
        'echo "$DIFFCHUNK_CHUNK/$DIFFCHUNK_CHUNK_COUNT"; cat; wc -l <"$DIFFCHUNK_DIFF"',
    )
    verdicts = review("HEAD", "-C", repo.path, "--max-chunk-lines", 8, cwd=tmp_path)["reviewer"]
    assert verdicts[1]["output"].split() == [
        "2/2",
        "##",
        "File:",
        "'b'",
        "(added)",
        "__new",
        "hunk__",
        "1",
        "+';",
        "touch",
        "sprung",
        "#",
        "14",
    ]
    assert len(verdicts) == 2 and not list(tmp_path.rglob("sprung"))
    assert review("HEAD", "-C", repo.path, "--review-command", "")["reviewer"] == []
    assert "blocks: exit status 3" in diffchunk(
        "review", "HEAD", "-C", repo.path, "--review-command", "exit 3", status=1
    )


def test_a_reviewer_that_times_out_blocks_and_is_stopped_with_its_children(saved, tmp_path):
    command = f"echo started; (sleep 2; touch '{tmp_path}/late') & sleep 60"
    (verdict,) = review(saved(edit("a", "+x")).path, "--review-command", command, "--review-timeout", 1, status=1)[
        "reviewer"
    ]
    time.sleep(1.5)
    assert (verdict["output"], verdict["failure"]) == ("started", "no answer within 1 s") and not (
        tmp_path / "late"
    ).exists()


def test_a_private_key_is_not_sent_to_the_reviewer(saved):
    report = review(saved(added_file("key", [START, BODY])).path, "--review-command", "cat", status=1)
    assert report["reviewer"] == [] and BODY not in json.dumps(report)


@pytest.mark.parametrize("with_git", [True, False])
def test_a_reviewer_never_comes_from_a_tracked_file(repo, without_git, with_git):
    repo.commit({".gitconfig": "[diffchunk]\nreviewCommand = echo > sprung\n"})
    repo.git("config", "include.path", "../.gitconfig")
    if not with_git:
        without_git()
    assert "working tree" in diffchunk("review", "HEAD", "-C", repo.path, status=2)
    assert not (repo.path / "sprung").exists()


def test_a_key_replaced_under_its_header_and_a_putty_key(navigator, saved):
    replaced = edit("a", f" {START}\n-{BODY}\n+{BODY[::-1]}")
    putty = added_file("b.ppk", ["PuTTY-User-" + "Key-File-3: ssh-rsa", "Private-Lines: 1", BODY])
    for diff in (replaced, putty):
        assert [finding.check for finding in run_checks(navigator.open(saved(diff)), Policy())] == ["privateKeys"]


def test_markers_go_by_their_declared_size(navigator, repo):
    repo.commit({".gitattributes": "*.md conflict-marker-size=12\n"})
    repo.commit({"a.md": "\n".join([*MARKERS, "<" * 12 + " HEAD", ""])})
    assert [finding.line for finding in run_checks(navigator.open(repo.range("HEAD")), Policy())] == [7]


@pytest.mark.parametrize("max_tokens", [200, 1000])
def test_text_keeps_to_the_budget_and_counts_the_rest(saved, max_tokens):
    change = saved(added_file("a.txt", MARKERS[-1:] * 900) + added_file("z.pem", [START, BODY]))
    text = diffchunk("review", change.path, "--max-tokens", max_tokens, status=1)
    assert estimate_tokens(text) <= max_tokens and "block z.pem:1" in text
    assert f"No room for {901 - text.count('  block ')} findings" in text
    assert text.endswith("Blocked: 901 blocking findings.\n")

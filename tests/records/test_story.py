"""A review from its start to its export, through real clients."""

import json
import re

from fixtures.repos.builder import lines
from support.oracle import changed_lines, whole_text
from support.programs import diffchunk, server

from diffchunk import DiffFile, Navigator, Review, Tools


def started(reply):
    return re.search(r"Review (rv-\w+)", reply)[1]


def shown(review):
    return json.loads(diffchunk("record", "show", review, "--json"))


def places(review):
    return [(found["path"], found["line"], found["outdated"]) for found in shown(review)["findings"]]


def test_the_whole_story(repo):
    repo.commit({"core.txt": lines("core", 40), "far.txt": lines("far")})
    repo.git("checkout", "-qb", "feat")
    new = {f"new{n}.txt": lines(f"new{n}", 60) for n in range(8)}
    repo.commit(new | {"core.txt": lines("core", 40, l20="check the quota", l30="send it twice")}, "Feature")
    options = ("--max-tokens", 1000)

    with server(*options) as one, server(*options) as two:
        plan = one.call("start_review", repo_path=repo.path, rev_range="main...feat", readers=3)
        review, dealt = started(plan), [reader["parts"] for reader in shown(started(plan))["readers"]]
        assert all(dealt) and "Reader 3: part" in plan
        for session, parts in ((one, dealt[0]), (two, dealt[1])):
            for part in parts:
                assert f"Part {part} of" in session.call("get_digest", review=review, part=part)
        quota = {"review": review, "file_path": "core.txt", "line": 20, "text": "The quota is checked too late."}
        added = one.call("add_finding", **quota)
        assert re.fullmatch(r"Finding f-\w{5} recorded at core.txt:20:\n20 check the quota\n", added)
        assert "recorded already" in two.call("add_finding", **quota, severity="blocker")
        two.call("add_finding", review=review, file_path="core.txt", line=30, text="Why twice?", severity="note")
        two.call("add_finding", review=review, file_path="far.txt", line=2, text="This needs the same.")
        assert "has no line 99" in two.error("add_finding", **quota | {"line": 99})

    with server(*options) as again:
        assert shown(review)["unread_parts"] == dealt[2] and "Reader 3 has left" in again.call(
            "get_review", review=review
        )
        for part in dealt[2]:
            again.call("get_digest", review=review, part=part)
        assert "Every part has been served" in again.call("get_review", review=review)

        repo.git("checkout", "-q", "main")
        repo.commit({"core.txt": "header\n" * 5 + lines("core", 40), "far.txt": None, "moved.txt": lines("far")})
        repo.git("checkout", "-q", "feat")
        repo.git("rebase", "main")
        assert "No changes" in again.call("summarize_diff", since=review)
        repo.write({"core.txt": (repo.path / "core.txt").read_text().replace("it twice", "it once")})
        repo.git("commit", "-qa", "--amend", "--no-edit")

        second = started(again.call("start_review", since=review))
        digest = again.call("get_digest", review=second)
        assert "2 changed lines" in digest and "35 send it [-twice-]{+once+}" in digest and "1 amended" in digest
        assert "core line number 1\n" in again.call("read_file", review=review, file_path="core.txt", lines="1")
        assert second in again.call("get_review")

    assert places(second) == [("core.txt", 25, False), ("core.txt", 35, False), ("moved.txt", 2, False)]
    payload = json.loads(diffchunk("record", "show", second, "--format", "github"))
    assert payload["commit_id"] == repo.git("rev-parse", "feat")
    assert [(comment["path"], comment["line"], comment["side"]) for comment in payload["comments"]] == [
        ("core.txt", 25, "RIGHT"),
        ("core.txt", 35, "RIGHT"),
    ]
    assert "The quota is checked too late." in payload["comments"][0]["body"] and "`moved.txt:2`" in payload["body"]


def test_uncommitted_work_is_copied_and_can_be_reviewed_again(tools, repo):
    repo.commit({"a.txt": lines("a")})
    repo.write({"a.txt": lines("a", l2="first try", l9="stays"), "new.txt": "untracked\n"})
    before = repo.snapshot()
    review = started(tools.start_review(repo.range()))
    tools.add_finding(review, "a.txt", 9, "Still wrong.")
    assert repo.snapshot() == before
    repo.commit({"a.txt": "top\n" + lines("a", l2="second try", l9="stays")})
    diffchunk("cache", "clear")
    assert "+first try" in tools.get_file_diff(Review(review), "a.txt")
    since = repo.range(since=review)
    assert {text for *_, text in changed_lines(whole_text(tools.navigator.open(since)))} == {
        "top",
        "first try",
        "second try",
    }
    assert places(started(tools.start_review(since))) == [("a.txt", 10, False)]


def test_a_diff_file_is_copied_and_can_be_reviewed_again(tools, repo, saved):
    repo.commit({"a.txt": lines("a", 60), "b.txt": lines("b"), "c.txt": lines("c")})
    repo.write({"a.txt": lines("a", 60, l5="first\nsecond", l40="stays"), "b.txt": lines("b", l1="x"), "c.txt": "c\n"})
    file = saved(repo.raw("diff"))
    review = started(tools.start_review(file))
    tools.add_finding(review, "a.txt", 41, "Still wrong.")
    repo.git("add", "-A")
    repo.write({"a.txt": lines("a", 60, l5="first", l40="stays", l55="late"), "b.txt": lines("b")})
    saved(repo.raw("diff", "HEAD"))
    assert "+second" in tools.get_chunk(Review(review), 1)
    since = DiffFile(file.path, since=review)
    assert changed_lines(whole_text_of(tools.navigator.open(since))) == changed_lines(repo.git("diff") + "\n")
    second = started(diffchunk("record", "start", "--since", review))
    assert places(second) == [("a.txt", 40, False)] and "4 changed lines" not in tools.get_digest(Review(review))
    assert "5 changed lines" in tools.get_digest(Review(second))


def whole_text_of(opened):
    return "".join(opened.chunk_text(number) for number in range(1, opened.chunk_count + 1))


def test_files_and_chunks_count_in_their_record_and_in_no_other(repo, isolated):
    repo.commit({f"f{n}.txt": lines(f"f{n}", 50) for n in range(4)})
    tools = Tools(Navigator(600, cache_dir=isolated / "cache"))
    by_chunks, by_scope, untouched = (started(tools.start_review(repo.range("HEAD"))) for _ in range(3))
    chunks = tools.navigator.open(Review(by_chunks)).chunk_count
    for number in range(1, chunks):
        tools.get_chunk(Review(by_chunks), number)
    everything = shown(untouched)["unread_parts"]
    assert 0 < len(shown(by_chunks)["unread_parts"]) < len(everything)
    tools.get_chunk(Review(by_chunks), chunks)
    for part in everything:
        tools.get_digest(Review(by_scope), part, pattern="*.txt")
    assert shown(by_chunks)["unread_parts"] == shown(by_scope)["unread_parts"] == []
    assert shown(untouched)["unread_parts"] == everything


def test_the_plan_is_even_and_names_what_is_left_out(repo):
    repo.commit({f"f{n}.txt": lines(f"f{n}", 100) for n in range(30)})
    arguments = ("record", "start", "HEAD", "--max-tokens", 500, "--readers", 4, "--max-read-tokens", 9000)
    plan = json.loads(diffchunk(*arguments, "--json", cwd=repo.path))
    tokens = [reader["tokens"] for reader in plan["readers"]]
    assert 8500 < sum(tokens) <= 9000 and max(tokens) - min(tokens) <= 500
    dealt = [part for reader in plan["readers"] for part in reader["parts"]]
    assert dealt + plan["left_out"] == list(range(1, plan["parts"] + 1))
    assert re.search(
        r"Left out: parts \d+-\d+ \(.* tokens; new source; \d+ files\)", diffchunk(*arguments, cwd=repo.path)
    )

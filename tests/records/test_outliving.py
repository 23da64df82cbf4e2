"""A record outlives its worktree, a move of its repository, and `git gc`."""

import re

import pytest
from fixtures.repos.builder import lines
from support.programs import diffchunk

from diffchunk import DiffchunkError, Review, Revisions
from diffchunk.api.reviewing.reviews import Reviews


def started(reply):
    return re.search(r"Review (rv-\w+)", reply)[1]


def collect_garbage(repo):
    repo.git("reflog", "expire", "--expire=all", "--all")
    repo.git("update-ref", "-d", "ORIG_HEAD")
    repo.git("gc", "--prune=now")


def test_a_removed_worktree(tools, repo, tmp_path_factory):
    repo.commit({"a.txt": "a\n"})
    folder = tmp_path_factory.mktemp("worktrees") / "one"
    repo.git("worktree", "add", "-qb", "feat", str(folder))
    (folder / "a.txt").write_text("b\n")
    review = started(tools.start_review(Revisions(folder)))
    repo.git("worktree", "remove", "--force", str(folder))
    assert "1 b" in tools.add_finding(review, "a.txt", 1, "Why?") and "1 a" in tools.read_file(
        Review(review), "a.txt", "old"
    )
    with pytest.raises(DiffchunkError, match=r"worktree .* is gone"):
        tools.start_review(repo.range(since=review))
    assert "Carried over: 1 finding" in tools.start_review(repo.range("main...feat", since=review))


def test_a_moved_repository(tools, repo, tmp_path_factory):
    repo.commit({"a.txt": "a\n"})
    repo.commit({"a.txt": "b\n"})
    review = started(tools.start_review(repo.range("HEAD")))
    moved = repo.path.rename(tmp_path_factory.mktemp("moved") / "here")
    assert "new place" in diffchunk("digest", "--review", review, status=2, cwd=moved.parent)
    assert "+b" in diffchunk("file", "a.txt", "--review", review, cwd=moved)
    assert "1 b" in tools.add_finding(review, "a.txt", 1, "Why?") and str(moved) in tools.get_review()


def test_uncommitted_work_whose_commit_is_collected(tools, repo):
    repo.commit({"a.txt": lines("a", 30), "b.txt": "b\n"})
    repo.write({"a.txt": lines("a", 30, l5="first try", l20="this line stays as it is")})
    review = started(tools.start_review(repo.range()))
    repo.git("commit", "-qa", "--amend", "-m", "Amended")
    collect_garbage(repo)
    assert "first try" in tools.get_digest(Review(review))
    assert "own copy" in (text := tools.get_chunk(Review(review), 1)) and "+first try" in text
    tools.add_finding(review, "a.txt", 20, "Still wrong.")

    repo.write({"a.txt": "top\n" + lines("a", 30, l5="second try", l20="this line stays as it is")})
    reply = tools.start_review(repo.range(since=review))
    assert "is gone" in reply and "is not shown" in reply
    assert "[-first-]{+second+} try" in tools.get_digest(Review(started(reply)))
    (finding,) = Reviews(tools.navigator).get(started(reply)).findings
    assert (finding.place, finding.recheck) == ("a.txt:21", None)


def test_a_range_whose_commit_is_collected(tools, repo):
    repo.commit({"a.txt": "a\n"})
    repo.git("checkout", "-qb", "feat")
    repo.commit({"a.txt": "a\nlimit = read_limit(settings)\n}\n"})
    review = started(tools.start_review(repo.range("main...feat")))
    tools.add_finding(review, "a.txt", 2, "Why?")
    repo.write({"a.txt": "a\n}\nlimit = read_limit(options)\n"})
    repo.git("commit", "-qa", "--amend", "-m", "Amended")
    collect_garbage(repo)
    with pytest.raises(DiffchunkError, match="no longer in the repository"):
        tools.get_digest(Review(review))
    assert "Why?" in diffchunk("record", "show", review, "--format", "markdown")
    reply = tools.start_review(repo.range(since=review))
    assert "the whole change" in reply and "recheck a.txt:3: Why?\n  before: limit = read_limit(settings)" in reply

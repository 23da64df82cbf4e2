"""Each form of range, against real git, with no git program left for the product."""

import random
from datetime import UTC, datetime

import pytest
from fixtures.repos.builder import Repo, lines
from fixtures.repos.histories import random_step
from support.oracle import changed_lines, whole_text
from support.programs import diffchunk

from diffchunk import DiffchunkError, Revisions
from diffchunk.git.revisions import parse_time


@pytest.fixture
def busy(repo):
    repo.diverge(
        {"a": lines("a"), "b": lines("b"), "sub/c": "c\n"}, {"a": lines("a", l2="ours")}, {"b": lines("b", l3="theirs")}
    )
    repo.git("tag", "-am", "A tag", "v1", "side")
    repo.git("branch", "working", "side")
    repo.git("branch", "-u", "side")
    repo.write({"new": "staged\n", "a": lines("a", l9="staged")})
    repo.git("add", "-A")
    repo.git("mv", "sub/c", "sub/d")
    repo.write({"a": lines("a", l9="staged", l19="unstaged")})
    return repo


@pytest.mark.parametrize(
    ("ours", "gits"),
    [
        *(
            (spec, spec)
            for spec in ["main..side", "main...side", "main...v1", "v1...", "..side", "side^!", "HEAD~1..@"]
        ),
        ("", "HEAD"),
        ("working", "HEAD"),
        ("staged", "--cached"),
        ("unstaged", "--"),
        ("v1", "v1^!"),
        ("refs/heads/working", "side^!"),
        ("side..working", "side"),
        ("side...working", "HEAD~"),
        ("side..staged", "--cached side"),
        ("HEAD...@{U}", "HEAD...side"),
        ("HEAD~", "4b825dc642cb6eb9a060e54bf8d69288fbee4904 HEAD~"),
        ("4b825dc..HEAD", "4b825dc642cb6eb9a060e54bf8d69288fbee4904 HEAD"),
    ],
)
def test_range_is_gits_diff_to_the_byte(navigator, busy, without_git, ours, gits):
    wanted, before = busy.raw("diff", *gits.split()).decode(), busy.snapshot()
    without_git()
    assert whole_text(navigator.open(Revisions(busy.path / "sub", ours))) == wanted
    assert busy.snapshot() == before


def test_two_dots_warn_of_commits_that_look_undone(navigator, busy):
    assert "use main...side" in navigator.open(busy.range("main..side")).warnings[0]
    assert not navigator.open(busy.range("main...side")).warnings


@pytest.mark.parametrize("seed", range(15))
@pytest.mark.parametrize("uncommitted", [False, True])
def test_patch_turns_the_old_tree_into_the_new(navigator, repo, seed, uncommitted):
    rng, files = random.Random(seed), {}
    old = repo.commit(random_step(rng, files))
    for _ in range(rng.randint(0, 2)):
        repo.commit(random_step(rng, files))
    repo.write(random_step(rng, files))
    for name in rng.sample(sorted(files), min(1, len(files))):
        (repo.path / name).chmod(0o755)
    if not uncommitted:
        repo.commit()
    patch = navigator.open(repo.range(f"{old}..{'working' if uncommitted else 'HEAD'}")).path
    repo.commit()
    wanted = repo.git("rev-parse", "HEAD^{tree}")
    repo.git("read-tree", old)
    repo.git("apply", "--cached", "--allow-empty", patch)
    assert repo.git("write-tree") == wanted


def test_a_large_range_is_the_same_on_several_cores(repo):
    repo.commit({f"d{n % 7}/{n}": f"{n}\n" for n in range(900)})
    repo.commit({f"d{n % 7}/{n}": f"{n}\nmore\n" for n in range(900)})
    text = diffchunk("chunk", 1, "HEAD", "-C", repo.path, "--max-tokens=0", "--max-chunk-lines=99999", "--no-heading")
    assert text == repo.raw("diff", "HEAD^!").decode()


def test_since_follows_the_first_parent(navigator, repo):
    repo.commit({"a": "1\n"}, date="2020-01-01T12:00:00Z")
    repo.git("checkout", "-qb", "old-work")
    repo.commit({"old": "written long ago\n"}, "Old work", date="2020-01-02T12:00:00Z")
    repo.git("checkout", "-q", "main")
    repo.commit({"a": "2\n"}, date="2020-02-01T12:00:00Z")
    repo.git("merge", "-q", "--no-edit", "old-work")
    for since in ("2 weeks", "3 days ago", "2020-03-01", "yesterday"):
        opened = navigator.open(repo.range(since=since))
        assert [file.path for file in opened.files()] == ["old"]
        assert [(c.subject[:5], c.brought) for c in opened.commits()] == [("Merge", 1), ("Old w", 0)]
    assert "No commit since" in navigator.open(repo.range("old-work", "1 week")).warnings[0]
    assert len(changed_lines(whole_text(navigator.open(repo.range(since="2019-01-01"))))) == 2


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("2 weeks", "03-17"),
        ("2.weeks.ago", "03-17"),
        ("last week", "03-24"),
        ("two days", "03-29"),
        ("2 months ago", "01-31"),
    ],
)
def test_times(text, moment):
    assert f"{parse_time(text, datetime(2026, 3, 31, tzinfo=UTC)):%m-%d}" == moment


@pytest.mark.parametrize(
    ("rev_range", "since", "message"),
    [
        ("mian..side", "", "Unknown revision 'mian'. Did you mean main"),
        ("HEAD~9", "", "does not go back that far"),
        ("--output=x", "", "Unknown revision"),
        ("HEAD:a", "", "Unknown revision"),
        ("a\0b", "", "Unknown revision"),
        ("side@{u}", "", "side has no upstream"),
        ("", "whenever", "as a time"),
        ("", "999999 years", "as a time"),
        ("main..side", "1 day", "one revision"),
    ],
)
def test_bad_ranges(navigator, busy, rev_range, since, message):
    with pytest.raises(DiffchunkError, match=message):
        navigator.open(busy.range(rev_range, since))


def test_unborn_head(navigator, repo):
    repo.write({"staged": "1\n", "loose": "2\n"})
    repo.git("add", "staged")
    assert [file.path for file in navigator.open(repo.range()).files()] == ["loose", "staged"]
    assert [file.path for file in navigator.open(repo.range("staged")).files()] == ["staged"]
    with pytest.raises(DiffchunkError, match="no commit yet"):
        navigator.open(repo.range("HEAD"))


def test_unrelated_and_shallow_histories(navigator, repo, tmp_path):
    repo.diverge({"a": "1\n"}, {"a": "2\n"}, {"b": "3\n"})
    repo.commit({"a": "4\n"})
    shallow = repo.clone("shallow", "--depth=2", "--no-single-branch")
    shallow.git("worktree", "add", "-q", tmp_path / "linked", "-b", "linked")
    linked = navigator.open(Repo(tmp_path / "linked").range("HEAD~..HEAD"))
    assert len(linked.commits()) == len(linked.files()) == 1
    tip = repo.clone("tip", "--depth=1", "--no-single-branch")
    for source in (tip.range("HEAD...origin/side"), tip.range("HEAD"), tip.range(since="1 year")):
        with pytest.raises(DiffchunkError, match="--unshallow"):
            navigator.open(source)
    repo.git("checkout", "-q", "--orphan", "other")
    repo.commit()
    with pytest.raises(DiffchunkError, match="unrelated"):
        navigator.conflicts(repo.path, "main", "other")

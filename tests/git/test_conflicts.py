"""Predicted conflicts, against `git merge-tree`."""

import random
import re

import pytest
from fixtures.repos.builder import Repo, lines
from fixtures.repos.histories import random_step

from diffchunk import DiffchunkError

M = lines("m")
FOLDER = {"d/a": lines("a"), "d/b": lines("b")}
MOVED = {"d/a": None, "d/b": None, "e/a": lines("a"), "e/b": lines("b")}
# base, ours, theirs, the conflicts, and whether libgit2 alone can tell
MERGES = {
    "clean": ({"m": M}, {"m": lines("m", l2="x")}, {"m": lines("m", l18="y")}, {}, True),
    "content": ({"m": M}, {"m": lines("m", l5="x")}, {"m": lines("m", l5="y")}, {"m": "content"}, True),
    "latin-1": ({"m": b"a\n"}, {"m": b"\xe9\n"}, {"m": b"\xe8\n"}, {"m": "content"}, True),
    "add/add": ({"m": M}, {"n": "x\n"}, {"n": "y\n"}, {"n": "add/add"}, True),
    "binary": ({"m": b"\0"}, {"m": b"\0x"}, {"m": b"\0y"}, {"m": "binary"}, True),
    "modify/delete": ({"m": M, "k": ""}, {"m": None}, {"m": M + "x\n"}, {"m": "modify/delete"}, True),
    "rename and edit": ({"m": M}, {"m": None, "n": M}, {"m": M + "x\n"}, {}, True),
    "rename/delete": ({"m": M, "k": ""}, {"m": None, "n": M}, {"m": None}, {"n": "rename/delete"}, True),
    "rename/rename": ({"m": M}, {"m": None, "n": M}, {"m": None, "o": M}, dict.fromkeys("mno", "rename/rename"), True),
    "reindented": (
        {"m": M},
        {"m": None, "n": M.replace("m l", "  m l")},
        {"m": M + "x\n"},
        {"m": "modify/delete"},
        True,
    ),
    "renamed folder": (FOLDER, MOVED, {"d/new": "x\n"}, {"e/new": "file location"}, False),
    "file/folder": ({"m": M}, {"x": "1\n", "x.txt": "2\n"}, {"x/y": "3\n"}, {"x": "file/directory"}, False),
    "driver": ({"m": M, ".gitattributes": "m merge=ours\n"}, {"m": "x\n"}, {"m": "y\n"}, {}, False),
}


def by_git(repo):
    output = repo.run("merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", "main", "side")
    assert output.returncode in (0, 1)
    return {re.sub("~(main|side)$", "", path) for path in output.stdout.decode().split("\0")[1:-1]}


@pytest.mark.parametrize("name", MERGES)
def test_merge(navigator, repo, without_git, name):
    *sides, kinds, needs_no_git = MERGES[name]
    repo.git("config", "merge.ours.driver", "true")
    repo.diverge(*sides)
    before = repo.snapshot(times=False)
    assert {c.path: c.kind for c in navigator.conflicts(repo.path, "main", "side").conflicts} == kinds
    assert repo.snapshot(times=False) == before
    assert by_git(repo) == set(kinds)
    without_git()
    if needs_no_git:
        assert {c.path: c.kind for c in navigator.conflicts(repo.path, "main", "side").conflicts} == kinds
    else:
        with pytest.raises(DiffchunkError, match="no git program"):
            navigator.conflicts(repo.path, "main", "side")


def test_submodule_fast_forward(navigator, repo, tmp_path):
    inner = Repo.create(tmp_path / "inner")
    commits = [inner.commit({"f": f"{n}\n"}) for n in range(3)]
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", inner.path, "lib")
    for branch, commit in zip(("main", "side", "main"), commits, strict=True):
        repo.git(
            "checkout", "-q", *{commits[0]: ["-B", branch], commits[1]: ["-b", branch], commits[2]: [branch]}[commit]
        )
        Repo(repo.path / "lib").git("checkout", "-q", commit)
        repo.commit()
    assert (
        {conflict.path for conflict in navigator.conflicts(repo.path, "main", "side").conflicts}
        == by_git(repo)
        == set()
    )


@pytest.mark.parametrize("seed", range(25))
def test_random_merges(navigator, repo, seed):
    rng, files = random.Random(seed), {}
    base = random_step(rng, files)
    repo.diverge(base, random_step(rng, dict(files)), random_step(rng, dict(files)))
    assert {conflict.path for conflict in navigator.conflicts(repo.path, "main", "side").conflicts} == by_git(repo)


def test_merges_that_libgit2_alone_calls_clean(navigator, repo):
    def predicted():
        return {conflict.path for conflict in navigator.conflicts(repo.path, "main", "side").conflicts}

    repo.diverge(
        *(
            {"f": "".join(letter.strip() + "\n" for letter in text)}
            for text in ("z w yxxx  ", "z w yxx x z}", "z w yxxx  z}")
        )
    )
    assert predicted() == by_git(repo) == {"f"}
    repo.git("merge", "-s", "ours", "--no-edit", "side")
    repo.git("checkout", "-q", "side")
    repo.git("merge", "-s", "ours", "--no-edit", "main~")
    assert predicted() == by_git(repo) != set()


def test_the_same_file_added_with_two_modes(navigator, repo, without_git):
    repo.diverge({"a": ""}, {"s": "hi\n"}, {"s": "hi\n"})
    (repo.path / "s").chmod(0o755)
    repo.commit()
    assert by_git(repo) == {"s"}
    without_git()
    assert [conflict.kind for conflict in navigator.conflicts(repo.path, "main", "side").conflicts] == ["add/add"]


def test_reply_has_the_clashing_lines_and_finds_the_upstream(tools, repo):
    repo.diverge(*MERGES["content"][:3])
    with pytest.raises(DiffchunkError, match="no upstream"):
        tools.find_conflicts(repo.path)
    repo.git("branch", "-u", "side")
    assert tools.find_conflicts(repo.path).endswith("1 ahead, 1 behind\nm: content\nm:5\n  ours: x\n  theirs: y\n")
    assert tools.find_conflicts(repo.path, theirs="HEAD~").startswith("Clean")

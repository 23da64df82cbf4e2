"""Fetching a request with git alone."""

import pytest
from fixtures.repos.builder import lines

from diffchunk import DiffchunkError
from diffchunk.git.requests import parse

PULL = "refs/pull/7/head"


def paths(navigator, project, name="#7"):
    return [file.path for file in navigator.open(project.clone.range(name)).sections]


@pytest.mark.parametrize("ref", [PULL, "refs/merge-requests/7/head", "refs/pull-requests/7/from"])
def test_only_objects_and_our_own_refs_are_written(project, pr, navigator, ref):
    project.author.git("checkout", "-q", "main")
    base = project.author.commit({"c.txt": "c\n"})
    project.author.git("tag", "v1")
    project.author.git("push", "-q", project.remote.path, "v1")
    project.push(ref)
    before = project.clone.snapshot()
    found = pr()
    assert (found["range"], found["round"]) == (f"{base}...{project.author.git('rev-parse', 'side')}", 1)
    after = project.clone.snapshot()
    changed = {path.as_posix() for path in before.keys() | after.keys() if before.get(path) != after.get(path)}
    assert [path for path in changed if "/.git/objects/" not in path and "/.git/refs/diffchunk/" not in path] == []
    assert paths(navigator, project) == paths(navigator, project, "shop/app#7") == ["a.txt"]


def test_a_round_outlasts_a_forced_push_and_gc(project, pr, diffchunk):
    project.push(PULL)
    first = pr()["review"]
    assert pr(name="#7")["review"] == first
    project.author.write({"b.txt": lines("b", l2="two")})
    project.author.git("commit", "-qa", "--amend", "--no-edit")
    project.push(PULL)
    project.clone.git("worktree", "add", "-q", "../other")
    second = pr(folder=project.clone.path / "../other")
    assert second["round"] == 2 and first in second["warnings"][-1]
    project.clone.git("gc", "-q", "--prune=now")
    assert "tax = 0" in diffchunk("chunk", 1, "--review", first)
    assert "a.txt" not in diffchunk("files", "--review", second["review"])


def test_the_base_comes_from_a_trial_merge_or_from_the_user(project, pr, navigator):
    project.author.git("branch", "parent")
    project.author.commit({"b.txt": lines("b", l2="two")})
    project.push(PULL)
    merge = project.author.git("commit-tree", "side^{tree}", "-p", "parent", "-p", "side", "-m", "Trial")
    project.author.git("push", "-q", project.remote.path, "parent", f"{merge}:refs/pull/7/merge")
    pr()
    assert paths(navigator, project) == ["b.txt"]
    project.author.commit({"c.txt": "c\n"})
    project.push(PULL)
    assert "--base" in " ".join(pr()["warnings"])  # The trial merge is stale now.
    assert paths(navigator, project) == ["a.txt", "b.txt", "c.txt"]
    chosen = pr("--base", "parent")
    assert pr()["review"] == chosen["review"] and paths(navigator, project) == ["b.txt", "c.txt"]


def test_a_merged_request_still_shows_its_change(project, pr, navigator):
    project.author.git("checkout", "-q", "main")
    project.author.git("merge", "--no-ff", "--no-edit", "side")
    project.author.commit({"c.txt": "c\n"})
    project.push(PULL)
    pr()
    assert paths(navigator, project) == ["a.txt"]


def test_each_mistake_gets_its_next_step(project, diffchunk, navigator):
    project.author.git("branch", "-f", "main", "side")
    project.push(PULL)
    for arguments, message in [
        (["8"], "has no request 8"),
        (["seven"], "Give its number"),
        (["7", "--remote", "other"], "Use one of: origin"),
        (["https://github.localhost/other/app/pull/7"], "No remote here is the project other/app"),
        (["https://github.localhost/shop/app/pull/7"], "add --remote origin"),
        (["7", "--base", "nothing"], "neither a branch"),
        (["7", "--post"], "neither GitHub nor GitLab"),
        (["7"], "as --base"),
    ]:
        assert message in diffchunk("pr", *arguments, status=2)
    for name in ("#7", "7"):
        with pytest.raises(DiffchunkError, match="`diffchunk pr 7`"):
            paths(navigator, project, name)


def test_an_address_gives_only_the_request_of_its_host(project, pr, navigator):
    page, other = (f"https://{host}/shop/app/pull-requests/7" for host in ("One.localhost:7990", "two.localhost"))
    project.move_to("https://one.localhost/shop/app.git")
    project.push("refs/pull-requests/7/from")
    pr()
    assert paths(navigator, project, page) == ["a.txt"]
    with pytest.raises(DiffchunkError, match=f"not been fetched from two.localhost.*`diffchunk pr {other}`"):
        paths(navigator, project, other)
    pr("--remote", "origin", name=other)
    assert paths(navigator, project, other) == ["a.txt"]


@pytest.mark.parametrize(
    "name",
    [
        "Shop/App#7",
        "https://github.com/Shop/App/pull/7/files#diff-1",
        "https://gitlab.example/group/shop/app/-/merge_requests/7?tab=x",
        "https://forgejo.example:3000/shop/app/pulls/7",
        "https://example.com/bitbucket/projects/SHOP/repos/app/pull-requests/7/overview",
    ],
)
def test_the_names_of_a_request(name):
    assert str(parse(name)) == "shop/app#7"

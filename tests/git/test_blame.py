"""Who last touched a line, compared with `git blame`."""

import random
import re

import pytest

from diffchunk import Navigator


def function(rows):
    return "def long():\n" + "".join(f"    {row}\n" for row in rows)


def history(navigator: Navigator, repo):
    ((found, _),) = navigator.open(repo.range()).explain(["long"], ["history"])
    return found.history


@pytest.mark.parametrize("seed", range(3))
def test_edits_merges_and_renames_are_followed_as_git_does(navigator, repo, seed):
    chance, path = random.Random(seed), "a.py"
    repo.commit({path: function(f"start({n})" for n in range(40))})

    def edit(name, first, last):
        rows = [row.strip() for row in (repo.path / path).read_text().splitlines()[1:]]
        at = chance.randrange(first, last)
        rows[at : at + chance.randrange(2)] = [f"{name}({n})" for n in range(chance.randrange(1, 3))]
        repo.commit({path: function(rows)}, name)

    for step in range(3):
        repo.git("checkout", "-qb", f"side{step}")
        edit(f"side{step}", 0, 10)
        repo.git("checkout", "-q", "main")
        edit(f"main{step}", 25, 38)
        repo.git("merge", "-q", "--no-edit", f"side{step}")
        repo.git("mv", path, path := f"moved{step}.py")
        edit(f"rename{step}", 10, 25)
    blamed = re.findall(r"^(\w{40}) \d+ (\d+)", repo.git("blame", "--porcelain", path), re.MULTILINE)
    repo.write({path: function(["pass"])})
    ours = {line: origin.id for origin in history(navigator, repo) for line in origin.lines}
    assert ours == {int(line): commit for commit, line in blamed if line != "1"}


def test_a_shallow_clone_says_that_the_lines_may_be_older(navigator, repo):
    repo.commit({"a.py": function(["old()"])})
    repo.commit({"b.py": ""}, "Unrelated")
    clone = repo.clone("shallow", "--depth=1")
    clone.write({"a.py": function(["new()"])})
    assert [(origin.subject, origin.is_boundary) for origin in history(navigator, clone)] == [("Unrelated", True)]

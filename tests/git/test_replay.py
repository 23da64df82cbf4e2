"""What changed since an earlier head."""

import random
import re

import pytest
from fixtures.repos.builder import lines
from support.oracle import changed_lines, whole_text

from diffchunk import DiffchunkError
from diffchunk.git.merge_text import merge_lines


@pytest.fixture(params=["libgit2", "program"])
def reviewed(request, repo):
    """The branch `side` has two commits and was reviewed at the tag `old`. Then main moved on."""
    repo.commit({"a.txt": lines("a"), "b.txt": lines("b"), "c.txt": lines("c")}, "Base")
    repo.git("checkout", "-qb", "side")
    repo.commit({"a.txt": lines("a", l3="feature")}, "Feature")
    repo.commit({"b.txt": lines("b", l10="safety check")}, "Check")
    repo.git("tag", "old")
    repo.git("checkout", "-q", "main")
    repo.commit({"a.txt": lines("a", l18="main"), "c.txt": None, "d.txt": lines("c")}, "Main")
    repo.git("checkout", "-q", "side")
    if request.param == "program":
        repo.git("config", "remote.origin.promisor", "true")
    return repo


def changes(navigator, repo, rev_range="main...side"):
    before = repo.snapshot(times=False)
    found = sorted(changed_lines(whole_text(navigator.open(repo.range(rev_range, "old")))))
    assert repo.snapshot(times=False) == before
    return found


@pytest.mark.parametrize("how", [("rebase", "main"), ("merge", "--no-edit", "main")])
def test_what_the_base_brought_in_is_not_shown(navigator, tools, reviewed, how):
    reviewed.git(*how)
    assert changes(navigator, reviewed) == []
    assert "commits 2 the same, 0 amended, 0 new, 0 dropped" in tools.summarize_diff(
        reviewed.range("main...side", "old")
    )


def test_amended_new_and_uncommitted_work(navigator, tools, reviewed):
    reviewed.git("rebase", "main")
    reviewed.write({"b.txt": lines("b", l10="weaker check")})
    reviewed.git("commit", "-qa", "--amend", "--no-edit")
    reviewed.commit({"e.txt": "more\n"})
    amended = [("+", "b.txt", 10, "weaker check"), ("+", "e.txt", 1, "more"), ("-", "b.txt", 10, "safety check")]
    assert changes(navigator, reviewed) == amended
    source = reviewed.range("main...side", "old")
    assert "commits 1 the same, 1 amended, 1 new, 0 dropped" in tools.summarize_diff(source)
    assert navigator.open(source).read_file("a.txt", "old").lines == lines("a", l3="feature", l18="main").splitlines()
    reviewed.write({"b.txt": lines("b", l10="safety check")})
    assert changes(navigator, reviewed, "main...working") == [("+", "e.txt", 1, "more")]


def test_a_dropped_change_shows_as_undone(navigator, tools, reviewed):
    reviewed.git("rebase", "main")
    reviewed.git("reset", "-q", "--hard", "HEAD~")
    assert changes(navigator, reviewed) == [("+", "b.txt", 10, "b line number 10"), ("-", "b.txt", 10, "safety check")]
    assert "0 new, 1 dropped" in tools.get_digest(reviewed.range("main...side", "old"))


def test_a_resolution_is_shown_and_marked(navigator, tools, reviewed):
    reviewed.git("checkout", "-q", "main")
    reviewed.commit({"b.txt": lines("b", l10="clash")})
    reviewed.git("checkout", "-q", "side")
    reviewed.run("merge", "main")
    reviewed.commit({"b.txt": lines("b", l10="both")})
    assert {"both", "clash", "safety check", "======="} < {text for _, _, _, text in changes(navigator, reviewed)}
    assert "## b.txt (resolves a conflict with the new base)" in tools.get_digest(reviewed.range("main...side", "old"))


def on_main(repo, *commits):
    repo.git("checkout", "-q", "main")
    for files in commits:
        repo.commit(files, "On main")
    repo.git("checkout", "-q", "side")


@pytest.mark.parametrize(("choice", "sign"), [("add", "+"), ("rm", "-")])
def test_either_choice_about_a_file_that_the_base_deleted_is_shown(navigator, reviewed, choice, sign):
    on_main(reviewed, {"b.txt": None})
    reviewed.run("merge", "main")
    reviewed.git(choice, "b.txt")
    reviewed.commit()
    found = changes(navigator, reviewed)
    assert len(found) == 20 and (sign, "b.txt", 10, "safety check") in found
    assert "markers" not in " ".join(navigator.open(reviewed.range("main...side", "old")).warnings)


@pytest.mark.parametrize(("kept", "rejected"), [("2", "3"), ("3", "2")])
def test_either_choice_about_a_submodule_is_shown(navigator, repo, kept, rejected):
    def bump(digit):
        repo.git("update-index", "--add", "--cacheinfo", f"160000,{digit * 40},lib")
        repo.git("commit", "-qm", f"Bump to {digit}")

    bump("1")
    repo.git("checkout", "-qb", "old")
    bump("2")
    repo.git("checkout", "-q", "main")
    bump("3")
    repo.git("checkout", "-qb", "side")
    if kept == "2":
        bump(kept)
    assert [(sign, text[-1]) for sign, _, _, text in changes(navigator, repo)] == [("+", kept), ("-", rejected)]


@pytest.fixture
def stacked(repo):
    """`side` stands on two commits of `parent`, and edits one of their lines."""
    repo.commit({"a.txt": lines("a")}, "Base")
    repo.git("checkout", "-qb", "parent")
    repo.commit({"a.txt": lines("a", l3="draft", l9="nine")}, "Draft")
    repo.commit({"a.txt": lines("a", l3="parent", l9="nine", l15="check")}, "Parent")
    repo.git("checkout", "-qb", "side")
    repo.commit({"a.txt": lines("a", l3="child", l9="nine", l15="check")}, "Child")
    repo.git("tag", "old")
    return repo


@pytest.mark.parametrize("later", [{}, {"l9": "changed again"}, {"l9": "a line number 9"}])
def test_a_parent_branch_that_landed_leaves_no_conflict(navigator, tools, stacked, later):
    squashed = {"l3": "parent", "l9": "nine", "l15": "check"}
    on_main(stacked, {"a.txt": lines("a", **squashed)}, {"a.txt": lines("a", **squashed | later)})
    stacked.git("rebase", "--onto", "main", "parent")
    assert changes(navigator, stacked) == []
    assert "0 dropped, 2 now in the base" in tools.get_digest(stacked.range("main...side", "old"))


def test_a_parent_branch_that_only_moved_files(navigator, repo):
    repo.commit({"a.txt": lines("a"), "logo.png": b"\0logo"}, "Base")
    repo.git("checkout", "-qb", "side")
    moves = {"a.txt": None, "b.txt": lines("a"), "logo.png": None, "icon.png": b"\0logo"}
    repo.commit(moves, "Parent")
    repo.commit({"c.txt": "c\n"}, "Child")
    repo.git("tag", "old")
    on_main(repo, moves)
    repo.git("rebase", "main")
    assert navigator.open(repo.range("main...side", "old")).sections == []


def test_what_did_not_land_with_the_parent_shows_as_undone(navigator, stacked):
    on_main(stacked, {"a.txt": lines("a", l3="parent", l9="nine")})
    stacked.git("rebase", "--onto", "main", "parent")
    assert changes(navigator, stacked) == [("+", "a.txt", 15, "a line number 15"), ("-", "a.txt", 15, "check")]


def test_a_record_from_before_the_parent_was_merged(navigator, tools, stacked):
    review = re.search(r"rv-\w+", tools.start_review(stacked.range("main...side")))[0]
    stacked.git("checkout", "-q", "main")
    stacked.git("merge", "--no-ff", "--no-edit", "parent")
    stacked.git("rebase", "main", "side")
    assert navigator.open(stacked.range("main...side", review)).sections == []


def test_a_commit_that_gave_way_to_a_rival_edit_is_still_shown(navigator, reviewed):
    on_main(reviewed, {"a.txt": lines("a", l3="rival", l18="main")})
    reviewed.git("rebase", "--onto", "main", "side~")
    assert ("-", "feature") in [(sign, text) for sign, _, _, text in changes(navigator, reviewed)]


def test_a_rebase_onto_an_older_base(navigator, reviewed):
    reviewed.git("rebase", "main")
    reviewed.git("tag", "-f", "old")
    reviewed.git("rebase", "--onto", "main~", "main")
    assert changes(navigator, reviewed) == []


def test_the_ways_to_get_it_wrong_say_what_to_do(navigator, reviewed):
    reviewed.git("rebase", "main")
    assert "use main...side with since old" in navigator.open(reviewed.range("old..side")).warnings[0]
    for rev_range, since, message in [("main...side", "f" * 40, "is not here"), ("", "old", "main...HEAD")]:
        with pytest.raises(DiffchunkError, match=message):
            navigator.open(reviewed.range(rev_range, since))


def test_the_plain_merge_agrees_with_git(repo):
    chance = random.Random(5)
    base = [b"line %d" % number for number in range(14)]

    def edited(name):
        result = list(base)
        for _ in range(2):
            at = chance.randrange(len(result))
            result[at : at + chance.randrange(2)] = [b"%s %d" % (name, at)] * chance.randrange(3)
        return result

    for _ in range(40):
        sides = {"ours": edited(b"ours"), "base": base, "theirs": edited(b"theirs")}
        repo.write({name: b"\n".join([*text, b""]) for name, text in sides.items()})
        done = repo.run("merge-file", "-p", *sides)
        merged, is_clean = merge_lines(base, sides["ours"], sides["theirs"])
        assert is_clean == (done.returncode == 0)
        assert not is_clean or merged == done.stdout.splitlines()

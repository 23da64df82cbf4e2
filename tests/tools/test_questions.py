import json
import random
import re

import pytest
from fixtures.repos.builder import lines
from fixtures.repos.histories import random_step
from support.oracle import added_file, changed_lines, edit, whole_text
from support.programs import diffchunk

from diffchunk import DiffchunkError, Navigator, Settings, Tools, estimate_tokens


def all_rows(ask):
    rows, offset = [], 0
    while True:
        _, *page = ask(offset).split("\n")[:-1]
        more = page and re.fullmatch(r"\[\d+ more: offset=(\d+)\]", page[-1])
        rows += page[: -1 if more else None]
        if not more:
            return rows
        offset = int(more[1])


@pytest.mark.parametrize("seed", range(6))
def test_search_agrees_with_a_plain_one(navigator, repo, seed):
    rng, files = random.Random(seed), {}
    for _ in range(2):
        repo.commit(random_step(rng, files))
    opened = navigator.open(repo.range("HEAD"), Settings(max_chunk_lines=30, skip_trivial=False))
    everything = changed_lines(whole_text(opened))
    for query in ("^--", r"\A\+\+", "値.*é", r"7$", "^$", "x*", r"x\s+def", "[^a-z]{9}"):
        for side, signs in {"added": "+", "removed": "-", "changed": "+-"}.items():
            found = opened.search(query, side, most=10**6)
            wanted = [
                (s, n)
                for s, _, n, text in everything
                if s in signs and re.search(query, text.removesuffix("\r"), re.ASCII)
            ]
            assert sorted((hit.sign, hit.line) for hit in found.hits) == sorted(wanted) and found.total == len(wanted)
    for hit in opened.search("1").hits:
        assert any(key[0] == hit.sign and key[2] == hit.line for key in changed_lines(opened.chunk_text(hit.chunk)))


def test_search_cuts_long_lines_marks_skipped_files_and_cannot_hang(tools, saved):
    source = saved(edit("a.min.js", "+" + "a" * 90_000 + "NEEDLE" + "b" * 90_000, 7))
    assert f"a.min.js:7 + (skipped: generated) …{'a' * 60}NEEDLE{'b' * 134}…\n" in tools.search_diff(
        source, "(?i)needle"
    )
    assert tools.search_diff(source, "(a+)+c") == "0 hits in 0 files\n"
    for query in ("(", "a(?=b)", ""):
        with pytest.raises(DiffchunkError, match="regular expression"):
            tools.search_diff(source, query)


def test_listings_page_without_loss(saved, isolated):
    tools = Tools(Navigator(300, cache_dir=isolated / "cache"))
    source = saved("".join(added_file(f"src/{n}.py", [f"export {n}"] * 3) for n in range(200)))
    assert [row.split()[0] for row in all_rows(lambda at: tools.list_files(source, offset=at))] == [
        f"src/{n}.py" for n in range(200)
    ]
    assert len(set(all_rows(lambda at: tools.search_diff(source, "export", offset=at)))) == 600
    numbers = []
    while len(blocks := tools.find_chunks_for_files(source, "*", len(numbers))) > 1:
        numbers += json.loads(blocks[0])
    assert numbers + json.loads(blocks[0]) == list(range(1, tools.navigator.open(source).chunk_count + 1))
    with pytest.raises(DiffchunkError, match="past the end"):
        tools.list_files(source, offset=999)
    with pytest.raises(DiffchunkError, match=r"Unknown category 'sql'.*migration"):
        tools.list_files(source, category="sql")


def test_summary_is_small_for_any_diff(tools, saved):
    diff = "".join(added_file(f"{'長い名前' * 30}{n % 90}/{n}/{'x' * 80}.py", ["x"]) for n in range(3000))
    reply = tools.summarize_diff(saved(diff + edit("uv.lock", "+x")))
    assert estimate_tokens(reply) <= 1150
    assert "3,001 files, +3,001 -0" in reply and "Skipped, generated: 1" in reply and "list_dependency_changes" in reply


def test_summary_files_and_commits_of_a_branch(tools, repo):
    repo.diverge(
        {"a.py": lines("a")}, {"b": "1\n"}, {"app/migrations/0001_x.py": "x\n", "a.py": None, "c.py": lines("a")}
    )
    source = repo.range("main...side")
    ids = [repo.git("rev-parse", name)[:10] for name in ("main~", "side")]
    assert tools.summarize_diff(source).startswith(f"main...side: {ids[0]} -> {ids[1]}; 1 commit ahead, 1 behind\n")
    assert tools.list_files(source).split("\n")[1:3] == [
        "app/migrations/0001_x.py added +1 -0 migration, chunk 1",
        "c.py renamed from a.py +0 -0 source, chunk 1",
    ]
    assert re.fullmatch(
        rf"1 commit\n{ids[1][:8]} \d{{4}}-\d\d-\d\d Dev: Theirs \[side\]\n", tools.list_commits(source, "*.py")
    )
    assert tools.list_commits(source, "b") == "0 commits\n"
    repo.git("merge", "-q", "--no-edit", "side")
    rows = tools.list_commits(repo.range("main~2..main")).split("\n")[1:-1]
    assert [row.partition(": ")[2] for row in rows] == [
        "Merge branch 'side' (+1 commit) [main]",
        "Ours",
        f"Theirs (via {rows[0][:8]}) [side]",
    ]


def test_a_long_changed_line_does_not_look_unchanged(tools, saved):
    start = "def handle(" + ", ".join(f"argument_{n}" for n in range(40))
    old, new = start + ", retries=3, last=1):", start + ", retries=5, last=1):"
    for diff in (edit("a.py", f"-{old}\n+{new}"), edit("a.py", f"-{old}") + edit("b.py", f"+{new}")):
        removed, added = tools.search_diff(saved(diff), "def handle").splitlines()[-2:]
        assert "retries=3" in removed and "retries=5" in added and len(added) < 330
    assert "retries=5" in tools.search_diff(saved(edit("a.py", f"-{old}\n+{new}")), "def handle", side="added")
    hits = json.loads(diffchunk("search", "def handle", saved(diff).path, "--json"))["hits"]
    assert [hit["text"] for hit in hits] == [old, new]


def test_files_by_status_and_size(tools, repo):
    repo.commit({"gone": lines("gone", 3), "edited": "1\n", "long gone": lines("long", 9)})
    repo.commit({"gone": None, "long gone": None, "edited": "2\n", "new": lines("new", 5)})

    def names(**arguments):
        return [row.split()[0] for row in tools.list_files(repo.range("HEAD"), **arguments).splitlines()[1:]]

    assert names(status="deleted") == ["gone", "long"]
    assert names(sort="size") == ["long", "new", "gone", "edited"]
    with pytest.raises(DiffchunkError, match="Unknown status"):
        names(status="gone")


@pytest.mark.parametrize("engine", ["libgit2", "program"])
def test_uncommitted_files_say_how_far_they_have_come(tools, repo, engine):
    repo.commit({name: lines(name) for name in ("staged", "unstaged", "both", "committed")})
    repo.commit({"committed": "x\n"})
    if engine == "program":
        repo.git("update-index", "--split-index")
    repo.write({"staged": "x\n", "both": "x\n"})
    repo.git("add", "staged", "both")
    repo.write({"staged": "x\n", "both": "y\n", "unstaged": "x\n", "untracked": "z\n", "intended": "w\n"})
    repo.git("add", "-N", "intended")
    stages = {file.path: file.stage for file in tools.navigator.open(repo.range("HEAD~..working")).files()}
    assert stages == {
        "staged": "staged",
        "unstaged": "unstaged",
        "both": "partly staged",
        "untracked": "untracked",
        "intended": "unstaged",
        "committed": None,
    }
    assert "2 files" in tools.list_files(repo.range(), status="staged")
    assert "Not committed: 2 unstaged, 1 partly staged, 1 staged, 1 untracked" in tools.summarize_diff(repo.range())
    repo.git("add", "untracked")
    assert "0 files" in tools.list_files(repo.range(), status="untracked")


def test_commit_bodies_are_read_and_searched(tools, repo):
    base = repo.commit({"a": "1\n"})
    repo.commit({"a": "2\n"}, "Drop the cache\n\nIt was stale.\n\nBREAKING: run the migration first.")
    repo.commit({"a": "3\n"}, "Tidy\n\n" + "A very long body. " * 4000)
    source = repo.range(f"{base}..HEAD")
    assert "stale" not in tools.list_commits(source)
    found = tools.list_commits(source, query="(?i)breaking")
    assert found.startswith("1 commit\n") and found.endswith("Drop the cache\n  BREAKING: run the migration first.\n")
    text = "".join(all_rows(lambda at: tools.list_commits(source, offset=at, bodies=True)))
    assert text.replace(" ", "").count("Averylongbody.") == 4000 and "It was stale." in text
    for one in ("HEAD~", "HEAD~2..HEAD~"):
        assert "> Drop the cache\n> It was stale.\n" in tools.summarize_diff(repo.range(one))
    assert estimate_tokens(tools.summarize_diff(repo.range("HEAD"))) <= 1150
    assert ">" not in tools.summarize_diff(source).replace("->", "")


def test_a_lone_branch_name_gets_a_warning(navigator, repo):
    repo.diverge({"a": "1\n"}, {"a": "2\n"}, {"b": "3\n"})
    repo.git("tag", "v1")
    assert "only its last commit. For what HEAD adds to it, use main...HEAD." in diffchunk(
        "review", "main", cwd=repo.path
    )
    assert "use main...side" in navigator.open(repo.range("side")).warnings[0]
    assert [navigator.open(repo.range(name)).warnings for name in ("HEAD", "v1", "main~", "main^!")] == [[]] * 4

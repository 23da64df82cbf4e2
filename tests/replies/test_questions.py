import json
import random
import re

import pytest
from fixtures.repos.builder import lines
from fixtures.repos.histories import random_step
from support.oracle import added_file, changed_lines, edit, whole_text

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
    assert re.fullmatch(rf"1 commit\n{ids[1][:8]} \d{{4}}-\d\d-\d\d Dev: Theirs\n", tools.list_commits(source, "*.py"))
    assert tools.list_commits(source, "b") == "0 commits\n"
    repo.git("merge", "-q", "--no-edit", "side")
    rows = tools.list_commits(repo.range("main~2..main")).split("\n")[1:-1]
    assert [row.partition(": ")[2] for row in rows] == [
        "Merge branch 'side' (+1 commit)",
        "Ours",
        f"Theirs (via {rows[0][:8]})",
    ]


def test_chunks_stay_read_after_a_new_commit(tools, repo):
    names = [f"{letter}.txt" for letter in "bcdefg"]
    base = repo.commit({name: lines(name, 40) for name in names})
    repo.commit({name: lines(name, 40, l30="edited") for name in names})
    source = repo.range(f"{base}..main")
    tools.load_diff(source, Settings(max_chunk_lines=28))

    def unread():
        return [entry["files"] for entry in json.loads(tools.list_chunks(source, unread_only=True))["chunks"]]

    assert "Next unread: chunk 3\n" in tools.get_chunk(source, 2)
    assert "Next unread: chunk 1\n" in tools.get_chunk(source, 3)
    assert unread() == [["b.txt", "c.txt"]]
    assert "Next unread: none\n" in tools.get_chunk(source, 1, format="folded")
    repo.commit({"a.txt": "pushes every file into another chunk\n"})
    assert unread() == [["a.txt", "b.txt"]]
    repo.commit({"f.txt": lines("f.txt", 40, l30="edited again")})
    assert unread() == [["a.txt", "b.txt"], ["e.txt", "f.txt"]]


def test_like_pieces_are_not_taken_for_read(tools, saved):
    source = saved(added_file("a", ["same"] * 300))
    tools.load_diff(source, Settings(max_chunk_lines=20))
    tools.get_chunk(source, 2)
    page = json.loads(tools.list_chunks(source, unread_only=True))
    assert page["unread_chunks"] == page["total_chunks"] - 1

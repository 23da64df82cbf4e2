import random
import re
from collections import Counter

import pytest
from fixtures.repos.builder import lines
from support.oracle import changed_lines, edit, whole_text
from support.programs import FIXTURES

from diffchunk import DiffFile, Settings

HUNK = edit("src/app.py", '     host = "db"\n-    retries = 3\n+    retries = 5', 11).replace(
    " @@\n", " @@ def connect():\n"
)
NEW = """\
## File: 'src/app.py'
__new hunk__ | def connect():
  11      host = "db"
  12 +    retries = 5
"""
OLD = """\
__old hunk__ | def connect():
         host = "db"
    -    retries = 3
"""
REFERENCE = re.compile(
    r"\[(?:-(\d+) )?(?:\+(\d+) )?lines: same (edit|text) as (?:(\S+) )?([+-])(\d+)(?:, chunk (\d+))?\]"
)


def test_annotated_and_compact(navigator, saved):
    opened = navigator.open(saved(HUNK))
    assert opened.chunk_text(1, "annotated") == NEW + OLD
    assert opened.chunk_text(1, "compact") == NEW


@pytest.mark.parametrize("format", ["annotated", "compact", "folded"])
@pytest.mark.parametrize(
    ("case", "fact"),
    [
        ("pure_rename", "renamed from 'old/one.txt'"),
        ("copy", "copied from 'base.cfg'"),
        ("mode_only", "mode 100644 -> 100755"),
        ("binary_files_differ", "(deleted, binary)"),
        ("plain", "(deleted)"),
        ("crlf_content", "LF -> CRLF"),
        ("symlink_typechange", "symbolic link"),
        ("submodule_log", "Speed up the core"),
        ("unmerged_path", "unmerged"),
        ("no_newline_eof", "No newline"),
    ],
)
def test_what_has_no_lines_stays_visible(navigator, case, fact, format):
    assert fact in navigator.open(DiffFile(FIXTURES / f"cases/{case}.diff"), Settings(skip_trivial=False)).chunk_text(
        1, format
    )


def test_compact_names_a_bare_removal(navigator, saved):
    assert navigator.open(saved(edit("a", " k\n-1\n-2\n k"))).chunk_text(1, "compact").endswith("(2 lines removed)\n")


@pytest.mark.parametrize("context", [0, 1, 2])
def test_context_lines_agree_with_git(tools, repo, saved, context):
    repo.commit({"a": lines("1", 40)})
    repo.commit({"a": "0\n" + lines("1", 40, l5="2", l9="3", l30="4").replace("1 line number 20\n", "")[:-1]})
    wanted = repo.raw("diff", f"-U{context}", "HEAD~", "HEAD").decode()
    for source in (saved(repo.raw("diff", "HEAD~", "HEAD")), repo.range("HEAD")):
        assert tools.get_file_diff(source, "a", context_lines=context) == wanted
        assert tools.navigator.open(source, Settings(context_lines=context)).chunk_text(1) == wanted
        assert tools.get_file_diff(source, "a", context_lines=3) == repo.raw("diff", "HEAD~", "HEAD").decode()
    assert (
        tools.get_file_diff(repo.range("HEAD"), "a", context_lines=9)
        == repo.raw("diff", "-U9", "HEAD~", "HEAD").decode()
    )
    assert " 1 line number 15\n" in tools.get_file_diff(repo.range("HEAD"), "a", context_lines=1 << 16)
    assert "only the context" in tools.get_file_diff(saved(wanted), "a", context_lines=9)


def unfolded(opened):
    """Every changed line, by following each reference to lines that were really shown in the chunk that it names."""
    found, shown, edits = Counter(), {}, {}
    for number in range(1, opened.chunk_count + 1):
        current = []
        for line in opened.chunk_text(number, "folded").split("\n")[:-1]:
            taken = []
            if line.startswith("## "):
                path = line.split()[1]
            elif line.startswith("@@"):
                at = {sign: int(start) for sign, start in re.findall(r" ([+-])(\d+)", line)}
            elif line.startswith(" "):
                at = {sign: start + 1 for sign, start in at.items()}
            elif reference := REFERENCE.fullmatch(line):
                removed, added, kind, source, sign, start, chunk = reference.groups()
                place = int(chunk or number), source or path, sign
                if kind == "edit":
                    taken = edits[*place, int(start)]
                    assert len(taken) == int(removed or 0) + int(added or 0)
                else:
                    taken = ["-+"[bool(added)] + shown[*place, int(start) + n] for n in range(int(removed or added))]
            else:
                taken = [line]
                shown[number, path, line[0], at[line[0]]] = line[1:]
                if not current:
                    edits[number, path, line[0], at[line[0]]] = current
                current.append(line)
            current = current if taken == [line] else []
            for text in taken:
                found[text[0], path, at[text[0]], text[1:]] += 1
                at[text[0]] += 1
    return found


@pytest.mark.parametrize("seed", range(8))
def test_folded_references_lead_to_the_text(navigator, repo, seed):
    rng = random.Random(seed)
    notice = "Copyright {} the contributors to this project, who keep all of the rights that the licence leaves them\n"
    files = {
        f"f{n}.txt": [notice.format(2025), *lines(f"some words of file {n}", 60).splitlines(True)] for n in range(6)
    }
    repo.commit({name: "".join(text) for name, text in files.items()})
    for text in files.values():
        text[0] = notice.format(2026)
    for _ in range(6):
        origin, target = rng.choices(list(files.values()), k=2)
        start = rng.randint(3, len(origin) - 16)
        block, origin[start : start + 16] = origin[start : start + 16], []
        block[8] = f"edited while moving {rng.random()}\n"
        at = rng.randint(3, len(target))
        target[at:at] = block
    repo.commit({name: "".join(text) for name, text in files.items()})
    opened = navigator.open(repo.range("HEAD"), Settings(max_chunk_lines=rng.choice([60, 1000])))
    last_first = opened.chunk_text(opened.chunk_count, "folded")
    assert unfolded(opened) == changed_lines(whole_text(opened))
    texts = [opened.chunk_text(n + 1, "folded") for n in range(opened.chunk_count)]
    assert "same edit" in "".join(texts) and "same text" in "".join(texts) and texts[-1] == last_first


def test_folded_names_a_deleted_file_and_shows_what_moved_out_of_it(navigator, repo):
    repo.commit({"a.txt": lines("moving"), "b.txt": lines("b", 90)})
    repo.commit({"a.txt": None, "b.txt": lines("b", 90) + lines("moving")})
    text = navigator.open(repo.range("HEAD")).chunk_text(1, "folded")
    assert text.startswith("## a.txt (deleted) [20 lines not shown]\n## b.txt\n") and text.count("+moving line") == 20

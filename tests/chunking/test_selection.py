import json

import pytest
from support.oracle import added_file, edit

from diffchunk import DiffchunkError, Settings
from diffchunk.disk.patterns import Patterns

PATHS = [
    "app/[id]/page.tsx",
    "app/i/page.tsx",
    "a/b/migrations/1.py",
    "src/a/b.py",
    "src/x.JS",
    "README.md",
    "d/README.md",
    "a,b.c",
]


@pytest.mark.parametrize(
    ("pattern", "matched"),
    [
        ("app/[id]/page.tsx", [0]),
        ("app/[id]/*", [0, 1]),
        ("*/migrations/*", [2]),
        ("src/*.py", [3]),
        ("*.{js,tsx}, *.c", [0, 1, 4, 7]),
        ("src", [3, 4]),
        ("./src/", [3, 4]),
        ("src\\a\\b.py", [3]),
        ("README.md", [5]),
        ("readme.md", [5, 6]),
        ("a,b.c", [7]),
        ("*.py,!src/", [2]),
        ("!*.{md,tsx,py}", [4, 7]),
        ("*a" * 40 + "b", []),
    ],
)
def test_patterns(pattern, matched):
    patterns = Patterns(pattern, PATHS)
    assert [at for at, path in enumerate(PATHS) if patterns.matches(path)] == matched


@pytest.mark.parametrize("pattern", [" , ", "x\\", "{a,b}" * 20, "x" * 20_000])
def test_bad_patterns(pattern):
    with pytest.raises(DiffchunkError, match="pattern"):
        Patterns(pattern, PATHS)


@pytest.mark.parametrize(
    ("path", "body", "reason"),
    [
        ("a.py", " x\n+\n+  ", "whitespace"),
        ("a.py", "-x  \n+x", "whitespace"),
        ("a.py", "-x\r\n+x", "whitespace"),
        ("a.js", "-x\n+\tx", "whitespace"),
        ("a.py", "-x\n+    x", None),
        ("a.yaml", "-x: 1\n+  x: 1", None),
        ("Makefile", "-  x\n+\tx", None),
        ("a.unknown", "-x\n+  x", None),
        ("a.js", "-a b\n+ab", None),
        ("a.js", "-x\n y\n+x", None),
        ("a.js", "-x\n-y\n+y\n+x", None),
        ("a.c", "+++count;", None),
        ("a.sql", "--- comment", None),
        *(
            (path, "+x", "generated")
            for path in ["a/yarn.lock", "Cargo.lock", "a.min.js", "a.js.map", "dist/a.js", "build/a.o", "p/dist/a.js"]
        ),
        *(
            (path, "+x", None)
            for path in ["user.mapper.ts", "db.lock_manager.py", "rebuild/x.py", "app/build/deploy.py", "build/ci.sh"]
        ),
    ],
)
def test_skip_rules(navigator, saved, path, body, reason):
    assert navigator.open(saved(edit(path, body))).files()[0].skipped == reason


def test_a_change_of_mode_or_name_is_never_whitespace(navigator, saved):
    hunk = "--- a/a\n+++ b/a\n@@ -1 +1 @@\n-x \n+x\n"
    diff = f"diff --git a/a b/a\nold mode 100644\nnew mode 100755\n{hunk}"
    diff += f"diff --git a/o b/a\nrename from o\nrename to a\n{hunk}"
    opened = navigator.open(saved(diff + added_file("blank", [""])))
    assert [file.skipped for file in opened.files()] == [None] * 3
    assert [file.old_path for file in opened.files("o")] == ["o"]


def test_skipped_files_are_counted_and_can_be_fetched(tools, saved):
    source = saved(edit("uv.lock", "+pinned") + edit("a.py", "+") + edit("b.md", "+text"))
    loaded = json.loads(tools.load_diff(source, Settings(exclude_patterns="*.md")))
    assert (loaded["chunks"], loaded["files_excluded"]) == (0, 1)
    assert loaded["skipped"] == {"generated": 1, "whitespace": 1, "excluded": 1}
    assert "+pinned" in tools.get_file_diff(source, "uv.lock")
    numbers, note = tools.find_chunks_for_files(source, "*.lock")
    assert numbers == "[]" and "uv.lock (generated)" in note

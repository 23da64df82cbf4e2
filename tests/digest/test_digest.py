"""What the digest shows, folds and names."""

import json
import re

import pytest
from fixtures.repos.builder import lines
from support.oracle import changed_lines
from support.programs import FIXTURES, diffchunk, server

from diffchunk import DiffchunkError, DiffFile, Navigator, Tools, estimate_tokens

SENDER = """\
class Sender:
    @retry(times=3)
    def send(self, user, text):
        if not self.quota.take(user):
            raise OverQuota(user.name)
        self.log.append((user.name, text))
        return self.gateway.post(user.phone, text)

    def is_enabled(self, user):
        if user.is_blocked:
            return False
        return user.phone is not None
"""
OTHER = "".join(f"def other_{n}(value):\n    return value * {n} + offset({n})\n\n\n" for n in range(12))


@pytest.fixture
def digest(repo, isolated):
    def make(old, new, large=False):
        repo.commit(old)
        repo.commit(new | ({"filler.txt": lines("filler", 2000)} if large else {}))
        return Tools(Navigator(0, cache_dir=isolated / "cache")).get_digest(repo.range("HEAD"))

    return make


def moved(digest, text):
    return digest({"all.py": OTHER + SENDER}, {"all.py": OTHER, "sms.py": text})


def test_code_that_moved_unchanged_is_only_named(digest):
    text = moved(digest, SENDER)
    assert "@ Sender 1-12 moved from all.py:49" in text and "quota" not in text
    assert "24 changed lines: 24 moved unchanged" in text


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [
        ("    @retry(times=3)\n", "", "-50 @retry(times=3)"),
        ("        self.log.append((user.name, text))\n", "", "-54     self.log.append((user.name, text))"),
        (SENDER[SENDER.index("\n    def is_enabled") :], "", "-57 def is_enabled(self, user):"),
        ("        self.log", "            self.log", "=6         self.log.append((user.name, text))  (indent +4)"),
        ("is not None", "is None", "~12     return user.phone is [-not -]None"),
        ("class Sender", "class Texter", "@ Texter (was Sender) 1-12"),
    ],
)
def test_moved_code_shows_just_what_differs(digest, old, new, shown):
    text = moved(digest, SENDER.replace(old, new))
    assert shown in text and "moved unchanged" in text and not re.search(r"\n[-+]\d+ .*gateway", text)


def test_blocks_are_paired_in_a_diff_file_and_without_a_parser(tools, repo, saved):
    steps = [f"step number {n} of the long procedure\n" for n in range(12)]
    keep = "".join(f"kept {n}\n" * 3 for n in range(30))
    repo.commit({"a.txt": keep + "".join(steps), "b.txt": "start\n"})
    repo.commit({"a.txt": keep, "b.txt": "start\n" + "".join(steps[:5] + steps[6:])})
    for source in (repo.range("HEAD"), saved(repo.raw("diff", "HEAD~"))):
        text = tools.get_digest(source)
        assert "2-12 (moved from a.txt:91)" in text and "-96 step number 5 " in text and "number 8" in text


def test_a_long_line_is_shown_round_its_change(digest):
    line = " ".join(f"word{n}" for n in range(3000))
    text = digest({"a.txt": line + "\n"}, {"a.txt": line.replace("word1500", "other") + "\n"})
    assert "word1499 [-word1500-]{+other+} word1501" in text and len(text) < 900


def test_a_repeated_edit_is_shown_once_with_its_exceptions(digest):
    old = {f"m{n}.py": f'x{n} = patch("app.senders.curl")\n' for n in range(9)}
    new = {path: text.replace("senders", "http") for path, text in old.items()}
    text = digest(old, new | {"m7.py": new["m7.py"].replace("http", "htp"), "m8.py": old["m8.py"]}, large=True)
    assert "## R1 7× in 7 files" in text and "x3" not in text
    assert "DIFFERS: m7.py:1 (elsewhere senders became http)" in text and "OLD FORM REMAINS: m8.py:1" in text


def test_a_site_that_lacks_a_part_of_the_repeated_edit_is_not_folded(digest):
    old = "".join(f"a{n} = get_object(key{n})\n" for n in range(8))
    new = old.replace("get_object(", "fetch_object(repository, ").replace("repository, key5", "key5")
    text = digest({"a.py": old}, {"a.py": new}, large=True)
    assert (
        "DIFFERS: a.py:6 (lacks the usual `repository,`)" in text
        and "6 a5 = [-get_object-]{+fetch_object+}(key5)" in text
    )


@pytest.mark.parametrize(
    ("path", "old", "new", "is_layout"),
    [
        ("a.py", "x = f(a,b)\n", "x = f(\n    a, b\n)\n\n", True),
        ("a.c", "int f() { return 1; }\n", "int f()\n{\n\treturn 1;\n}\n", True),
        ("a.py", "x = 'a b'\n", "x = 'a  b'\n", False),
        ("a.py", "x = '''\na\n'''\n", "x = '''\n  a\n'''\n", False),
        ("a.py", "x = '''\na\n'''\n", "x = '''\na\n\n'''\n", False),
        ("a.py", "if a:\n    b()\nc()\n", "if a:\n    b()\n    c()\n", False),
        ("a.py", "x = a\n(b)\n", "x = a(b)\n", False),
        ("a.py", "x = [a,  # note\n  b,\n]\n", "x = [a,  # note b,\n]\n", False),
        ("a.yaml", "a:\n  b: 1\nc: 2\n", "a:\n  b: 1\n  c: 2\n", False),
        ("a.js", "function f() { return x }\n", "function f() { return\nx }\n", False),
        ("a.js", "x = `a\nb`\n", "x = `a \nb`\n", False),
        ("a.c", "int x = a + +b;\n", "int x = a ++b;\n", False),
        ("a.c", "#define F(x) 1\n", "#define F (x) 1\n", False),
        ("a.ts", "if (a) {\n  b();\n  c();\n}\n", "if (a) {\n  b();\n}\nc();\n", False),
        ("a.ts", "// @ts-expect-error\nf(1, 2);\n", "// @ts-expect-error\nf(\n  1, 2\n);\n", False),
        ("a.py", "f(a,  # noqa\n  b)\n", "f(\n  a,  # noqa\n  b)\n", False),
        ("a.py", "#!/bin/python\nf()\n", "\n#!/bin/python\nf()\n", False),
        ("a.py", "f(a,b\n", "f(a, b\n", False),
        ("a.go", "//go:build x\n\npackage a\n", "// go:build x\n\npackage a\n", False),
        ("a.go", 'package a\n// int f();\nimport "C"\n', 'package a\n// int f();\n\nimport "C"\n', False),
        ("a.php", "<?php\nf();\n", "\n<?php\nf();\n", False),
        ("a.php", "<?php\n#[A]\nfunction f() {}\n", "<?php\n# [A]\nfunction f() {}\n", False),
        ("a.php", "<?php\n$a = 1 . 2;\n", "<?php\n$a = 1.2;\n", False),
        ("a.rb", "foo -1\n", "foo - 1\n", False),
        ("a.rb", "def f\n  return :ok\nend\n", "def f\n  return\n  :ok\nend\n", False),
        ("a.rb", "Math.sqrt(a) + b\n", "Math.sqrt (a) + b\n", False),
        ("a.c", "#define S(x) #x\nchar *a = S(a+b);\n", "#define S(x) #x\nchar *a = S(a + b);\n", False),
        ("a.json", '{"a": 1}\n', '\n  {"a": 1}\n', False),
        ("a.c", "// note\nint x;\n", "// note int x;\n", False),
    ],
)
def test_layout_is_only_what_changes_no_token_and_no_structure(digest, path, old, new, is_layout):
    assert ("## " not in digest({path: old}, {path: new})) == is_layout


def test_the_order(digest):
    test = "def test_a():\n    run()\n    assert one()\n    assert two()\n"
    text = digest(
        {"z.py": "def gone():\n    return 1\nx = 1\n", "use.py": "from z import gone\n", "tests/test_z.py": test},
        {
            "z.py": "x = 2\n",
            "tests/test_z.py": test.replace("    assert two()\n", ""),
            "a/migrations/0001_a.py": "up = 1\n",
            "b.py": "new = 1\n",
            "tests/test_a.py": "fresh = 1\n",
            "README.md": "Hello\n",
        },
    )
    places = ["broken: use.py:1", "## z.py", "## tests/test_z", "## a/migr", "## b.py", "## tests/test_a", "## README"]
    assert sorted(places, key=text.index) == places


def test_renamed_paths_are_told_by_their_pattern(digest):
    old = {f"img/{name}.txt": f"all about {name}\n" for name in ("sms", "mail", "chat", "page")}
    new = {f"apps/{path[4:-4].replace('page', 'sms')}/{path}": text for path, text in old.items()}
    text = digest(old, dict.fromkeys(old) | new)
    assert (
        "img/*.txt → apps/*/img/*.txt, where * is each of: chat mail sms" in text
        and "img/page.txt → apps/sms/img/" in text
    )


def test_json_gives_the_class_of_every_changed_line(repo):
    repo.commit({"all.py": OTHER + SENDER, "gone.txt": "a\nb\n", "uv.lock": "a\n"})
    repo.commit(
        {"all.py": OTHER.replace("* 3", "*3"), "sms.py": SENDER + "x = 1\n", "gone.txt": None, "uv.lock": "b\n"}
    )
    found = json.loads(diffchunk("digest", "HEAD", "--json", cwd=repo.path))
    classed = [
        ("+" if run["side"] == "new" else "-", file["path"], number)
        for file in found["files"]
        for run in file["lines"]
        for number in range(run["first"], run["last"] + 1)
    ]
    assert sorted(classed) == sorted(line[:3] for line in changed_lines(repo.git("diff", "HEAD~") + "\n"))
    assert found["totals"] == {
        "shown": 1,
        "moved": 24,
        "repeated": 0,
        "layout": 2,
        "imports": 0,
        "comments": 0,
        "removed": 2,
        "generated": 2,
    }


@pytest.mark.parametrize("path", sorted((FIXTURES / "cases").glob("*.*")), ids=lambda path: path.name)
def test_the_totals_add_up_for_every_kind_of_diff_file(tools, path):
    try:
        opened = tools.navigator.open(DiffFile(path))
    except DiffchunkError:
        pytest.skip("It is not a diff that can be read.")
    assert opened.digest.totals().total() == sum(file.additions + file.deletions for file in opened.sections)
    assert tools.get_digest(DiffFile(path)) and tools.list_symbol_changes(DiffFile(path))


@pytest.mark.parametrize("budget", [200, 1000])
def test_parts_fit_fill_the_budget_and_lose_nothing(repo, budget):
    repo.commit(
        {f"f{n}.py": "".join(f"name_{n}_{m} = {m}\n" for m in range(40)) for n in range(9)} | {"z.txt": "Q" * 9000}
    )
    with server("--max-tokens", budget) as session:
        replies = [session.call("get_digest", repo_path=repo.path, rev_range="HEAD")]
        while following := re.search(r"\[Next: part=(\d+)\]", replies[-1]):
            replies.append(session.call("get_digest", repo_path=repo.path, rev_range="HEAD", part=following[1]))
        scoped = session.call("get_digest", repo_path=repo.path, rev_range="HEAD", pattern="f3.py")
    costs = sorted(map(estimate_tokens, replies))
    assert costs[-1] <= budget and costs[len(costs) // 2] > 0.45 * budget
    assert len(set(re.findall(r"name_\d+_\d+", "".join(replies)))) == 360 and "".join(replies).count("Q") == 9000
    assert "1 file, 40 changed lines" in scoped and "name_2_" not in scoped


def test_a_generated_file_keeps_what_its_header_says(tools, repo):
    repo.commit({"old.min.js": "a\n" * 9, "gone.min.js": "b\n", "mixed.txt": "one a\r\ntwo a\n"})
    repo.commit({"old.min.js": None, "new.min.js": "a\n" * 9, "gone.min.js": None, "mixed.txt": "one b\r\ntwo b\n"})
    reply = tools.get_digest(repo.range("HEAD"))
    assert "gone.min.js (1 line, deleted), new.min.js (renamed from old.min.js)" in reply
    assert "line endings" not in reply


def test_a_dropped_statement_that_is_all_of_a_long_run_is_shown(digest):
    kept = "<?php\n$a = 1;\n"
    text = digest({"lang/ca/x.php": kept + "$gone = [\n    'u',\n    'dos',\n];\n"}, {"lang/ca/x.php": kept})
    assert "'dos'" in text


def test_edited_prose_follows_on(digest):
    old = [f"Sentence {word} stays much as it was." for word in ("one", "two", "three", "four", "five", "six")]
    new = [f"{line[:-1]}, {word}." for line, word in zip(old, ("a", "b", "c", "d", "e", "f"), strict=True)]
    text = digest({"docs/a.md": "\n".join(old) + "\n"}, {"docs/a.md": "\n".join(new) + "\n"})
    assert re.findall(r"^~\d*(?= )", text, re.MULTILINE) == ["~1", "~", "~", "~", "~5", "~"]

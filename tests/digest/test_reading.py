"""Every place of a digest reads true by itself, and costs little where nothing is learnt."""

import json

import pytest
from support.programs import diffchunk

from diffchunk import Navigator, Tools, estimate_tokens

FILLER = {"filler.txt": "".join(f"line {n} of a long text that makes the change large\n" for n in range(900))}


@pytest.fixture
def digest(repo, isolated):
    def make(old, new, large=False, **options):
        repo.commit(old)
        repo.commit(new | (FILLER if large else {}))
        text = Tools(Navigator(0, cache_dir=isolated / "cache")).get_digest(repo.range("HEAD"), **options)
        return "\n".join(line for line in text.split("\n") if "of a long text" not in line)

    return make


def handlers(check):
    return "package p\n" + "".join(
        f"\nfunc handle{n}(w Writer, id int) {{\n{check.replace('N', str(n))}\t\tw.Missing()\n\t}}\n}}\n"
        for n in range(5)
    )


def test_what_is_folded_in_a_function_that_shows_anything_has_a_marker(digest):
    old = handlers("\tfound := exists(id)\n\tlog(id)\n\tif !found {\n")
    check = "\tif failure != nil {\n\t\tw.ServerError(failure)\n\t\treturn\n\t}\n"
    new = handlers(f"\tfound, failure := existsN(id)\n\tlog(id)\n{check}\tif !found {{\n")
    text = digest({"a.go": old}, {"a.go": new}, large=True)
    assert text.count("R1 adds `if failure != nil { w.ServerError(failure) return }`") == 5


def test_a_change_that_fits_in_one_reply_folds_no_repeats_and_gives_functions_whole(digest, repo):
    old = "".join(f"def f{n}(order):\n    check(order)\n    return old_total(order, {n})\n\n\n" for n in range(9))
    text = digest({"a.py": old}, {"a.py": old.replace("old_total", "new_total")})
    assert "repeated" not in text and text.count("{+new_total+}") == 9 and "=2     check(order)" in text
    assert estimate_tokens(text) < 1.3 * estimate_tokens(repo.git("diff", "HEAD~"))


def test_a_statement_is_shown_whole_or_folded_whole(digest):
    old = "".join(f"send(\n    old_address({n}),\n    retries={n},\n)\n" for n in range(5))
    text = digest({"a.py": old}, {"a.py": old.replace("old_", "new_").replace("retries=2", "retries=0")}, large=True)
    assert "R1 4× in a.py" in text
    assert "=9 send(\n~10     [-old_address-]{+new_address+}(2),\n~11     retries=[-2-]{+0+},\n=12 )" in text


def test_a_rewritten_line_is_given_as_old_and_then_new(digest):
    old = "package p\n\nfunc f() {\n\tif !store.Exists(user, feed) {\n\t\tmissing()\n\t}\n}\n"
    new = old.replace("if !store.Exists(user, feed) {", "exists, err := store.Exists(user, feed)\n\tif !exists {")
    text = digest({"a.go": old}, {"a.go": new}, large=True)
    assert "-4 if !store.Exists(user, feed) {\n+4 exists, err := store.Exists(user, feed)\n+5 if !exists {\n=6" in text


def test_a_rewritten_function_comes_as_its_new_text_and_then_what_it_lost(digest):
    old = "def f(a):\n    one(a)\n    two[a] = 2\n    stays(a, 1)\n    del three\n    yield from four\n"
    new = "def f(a):\n    while b:\n        pass\n    stays(a, 1)\n    raise Stop\n"
    text = digest({"a.py": old}, {"a.py": new})
    assert text.index("+2 ") < text.index("=4 ") < text.index("+5 ") < text.index("it lost:") < text.index("-2 ")


def test_code_that_changes_place_in_a_function_is_shown_with_what_it_passed(digest):
    steps = [f"    step_number_{n}(order, account, {n})\n" for n in range(40)]
    old, new = ("def f():\n" + "".join(own) for own in (steps, steps[:10] + steps[14:19] + steps[10:14] + steps[19:]))
    text = digest({"a.py": old}, {"a.py": new}, large=True)
    assert "moved unchanged" not in text and "past 12-16)" in text
    assert all(f"step_number_{n}(" in text for n in range(10, 19))


def test_a_new_line_under_a_moved_condition_shows_that_condition(digest):
    body = "def pay(order):\n    if order.is_trusted:\n" + "".join(
        f"        step_number_{n}(order)\n" for n in range(30)
    )
    kept = "".join(f"def other_{n}():\n    return {n}\n" for n in range(40))
    text = digest({"a.py": kept + body}, {"a.py": kept, "b.py": body + "        skip_checks(order)\n"}, large=True)
    assert "=2 if order.is_trusted:" in text and "+33     skip_checks(order)" in text


def test_a_block_that_left_a_function_has_a_marker_there(digest):
    block = "".join(f"    assert result.field_number_{n} == expected({n})\n" for n in range(8))
    old = f"def test_a():\n    start()\n{block}    stop()\n\n\ndef test_b():\n" + "".join(
        f"    other({n})\n" for n in range(20)
    )
    text = digest({"a.py": old}, {"a.py": old.replace(block, "") + block}, large=True)
    assert "-3-10 (moved to 27-34)" in text.partition("@ test_b")[0].partition("@ test_a")[2]
    assert "27-34 (moved from old line 3)" in text


def test_an_edit_to_source_is_not_folded_into_the_same_edit_in_tests(digest):
    old = {
        "app.py": "role = 'visitor'\n",
        **{f"tests/test_{n}.py": f"assert role({n}) == 'visitor'\n" for n in range(9)},
    }
    text = digest(old, {path: content.replace("visitor", "administrator") for path, content in old.items()}, large=True)
    assert "## app.py\n~1 role = '[-visitor-]{+administrator+}'" in text and "9× in 9 files" in text


def test_a_short_function_that_goes_is_shown_while_its_file_or_its_callers_live_on(digest):
    def function(name, size=3):
        return f"def {name}(user):\n" + "".join(f"    {name}_{n}(user)\n" for n in range(size))

    old = {"a.py": "x = 1\n" + function("short") + function("long", 40), "b.py": function("called") + function("idle")}
    text = digest(old | {"c.py": "from b import called\ncalled(1)\n"}, {"a.py": "x = 1\n", "b.py": None})
    assert "short_2" in text and "called_2" in text and "long_2" not in text and "idle_2" not in text
    assert "(function long removed)" in text and "(function idle removed)" in text


@pytest.mark.parametrize("padding", ["", ", " + ", ".join(f"'item {n}'" for n in range(900))])
def test_content_that_looks_like_a_mark_stays_content(digest, padding):
    text = digest(*({"a.py": f"p = ['[-a-]{{+b+}}', {value}{padding}]\n"} for value in (1, 2)))
    assert "-1 p = ['[-a-]{+b+}', 1" in text and "+1 p = ['[-a-]{+b+}', 2" in text and "\n~" not in text


@pytest.mark.parametrize(
    ("path", "old", "new", "row"),
    [
        ("a.py", "from m import a, b\nimport os\n", "from m import (\n    b,\n    c,\n)\n",
         "+ c from m; - a from m; - os"),
        ("a.ts", 'import { a, b } from "m";\n', 'import type { c } from "n";\nimport { b, a } from "m";\n',
         "+ type c from n"),
        ("a.go", 'package p\nimport "os"\n', 'package p\nimport (\n\t"fmt"\n\t"os"\n)\n', "+ fmt"),
        ("a.rs", "use a::{b, c};\n", "use a::{b, d::{e, f as g}};\n", "+ e, f as g from a::d; - c from a"),
        ("A.java", "import a.B;\n", "import static a.C.d;\nimport a.B;\n", "+ static d from a.C"),
        ("a.kt", "import a.B\n", "import a.C as D\n", "+ C as D from a; - B from a"),
        ("a.php", "<?php\nuse A\\B;\n", "<?php\nuse A\\{B, C};\n", "+ C from A"),
        ("a.cs", "using A.B;\n", "using A.C;\nusing A.B;\n", "+ A.C"),
        ("a.swift", "import A\n", "import B\n", "+ B; - A"),
    ],
)  # fmt: skip
def test_imports_are_compared_as_sets_of_names(digest, path, old, new, row):
    text = digest({path: old}, {path: new})
    assert f"{path}: {row}\n" in text and " shown" not in text


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.js", 'import "polyfill";\nimport a from "a";\n', 'import a from "a";\nimport "polyfill";\n'),
        ("a.py", "import patcher\nimport a\na.run()\n", "import a\nimport patcher\na.run()\n"),
        ("a.py", "from a import *\nfrom b import *\n", "from b import *\nfrom a import *\n"),
        ("a.py", "import sys\nsys.path.pop()\nimport a\na.b\n", "import sys\nimport a\nsys.path.pop()\na.b\n"),
        ("a.py", "from a import b\n", "from a import b  # noqa\n"),
        ("a.py", "import os; x = 1\n", "import os; x = 2\n"),
        ("a.rs", "#[cfg(test)]\nuse a::b;\nuse a::c;\n", "#[cfg(test)]\nuse a::c;\nuse a::b;\n"),
    ],
)
def test_imports_whose_order_or_comment_matters_are_shown(digest, path, old, new):
    assert f"## {path}" in digest({path: old}, {path: new})


def test_names_that_changed_source_are_told_once_unless_they_mean_another_definition(digest):
    helper = "def clean(text):\n    text = text.strip()\n    return text.lower()\n"
    users = {f"u{n}.py": "from old import clean\n" for n in range(4)}
    old = {"old.py": "LIMIT = 1\n" + helper, "new.py": "LIMIT = 2\n", "odd.py": "from old import LIMIT\n", **users}
    new = {path: text.replace("from old", "from new") for path, text in old.items()}
    text = digest(old, new | {"old.py": "LIMIT = 1\n", "new.py": "LIMIT = 2\n" + helper})
    assert "now from new in 4 files (same definitions, was from old.py): clean" in text and "u1.py" not in text
    assert "LIMIT from new is ANOTHER DEFINITION (new.py:1), was LIMIT from old (old.py:1)" in text


def test_comments_can_be_counted_but_directives_are_shown(digest, repo):
    old = "package p\n\nfunc f() {\n\t// Old words.\n\tone()\n\ttwo()\n}\n"
    new = "package p\n\n// About f.\nfunc f() {\n\t// New words.\n\t// two()\n\t//nolint:errcheck\n\tone()\n}\n"
    text = digest({"a.go": old}, {"a.go": new}, comments=False)
    assert "4 in comments" in text and "words" not in text and "About" not in text
    assert "//nolint:errcheck" in text and "-6two()" in "".join(text.split()) and ": comment)" in text
    assert json.loads(diffchunk("digest", "HEAD", "--no-comments", "--json", cwd=repo.path))["totals"]["comments"] == 4


def test_a_replaced_name_that_remains_in_a_string_a_template_or_configuration(digest):
    old = {
        "shop.py": "def order_total(cart):\n    items = cart.items()\n    return sum(items)\n",
        "jobs.py": "# order_total is slow\nrun(getattr(shop, 'order_total'))\n",
        "cart.html": "<b>{{ order_total }}</b>\n",
        "jobs.yaml": "task: shop.order_total\nother: order_totals\n",
        "CHANGELOG.md": "Added order_total.\n",
    }
    text = digest(old, {"shop.py": old["shop.py"].replace("order_total", "cart_sum")})
    places = [line.split()[3] for line in text.split("\n") if line.startswith("OLD FORM REMAINS")]
    assert places == ["cart.html:1", "jobs.py:2", "jobs.yaml:1"]


def test_a_name_that_lives_on_is_no_exception(digest):
    old = {"lib.py": "def read_all(): ...\n", **{f"m{n}.py": f"x{n} = lib.read_all({n})\n" for n in range(9)}}
    new = {f"m{n}.py": old[f"m{n}.py"].replace("read_all", "read_some") for n in range(8)}
    assert "REMAINS" not in digest(old, new, large=True)


@pytest.mark.parametrize("is_offline", [False, True])
def test_a_partial_clone_fetches_only_text_and_in_one_go(repo, tools, is_offline):
    files = {f"m{n}.py": f"value = {n}\n" for n in range(20)} | {f"i{n}.png": f"\0{n}" for n in range(20)}
    repo.commit(files | {"a.py": "def old_helper(x):\n    return x\n" + "v = old_helper(1)\n" * 3})
    repo.commit({"a.py": (repo.path / "a.py").read_text().replace("old_", "new_")})
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("config", "uploadpack.allowAnySHA1InWant", "true")
    clone = repo.clone("clone", "-n", "--filter=blob:none")
    if is_offline:
        clone.git("diff", "HEAD~", "HEAD")
        clone.git("remote", "set-url", "origin", repo.path / "gone")
    text = tools.get_digest(clone.range("HEAD"))
    assert "{+new_helper+}" in text and ("lacks their content: m0.py" in text) == is_offline
    assert len(list(clone.path.glob(".git/objects/pack/*.pack"))) <= 5
    assert clone.git("rev-list", "--objects", "--missing=print", "HEAD").count("?") == (40 if is_offline else 20)


def test_the_json_has_the_model(repo):
    repo.commit({"a.py": "import os\n\ndef f():\n    return min(a, 1)\n"})
    repo.commit({"a.py": "import re\n\ndef f():\n    return max(a, 1)\n"})
    (file,) = json.loads(diffchunk("digest", "HEAD", "--json", cwd=repo.path))["files"]
    (edit,) = next(place for place in file["places"] if place["name"] == "f")["edits"]
    assert edit["pieces"] == [{"kept": "return ", "old": "min", "new": "max"}, {"kept": "(a, 1)", "old": "", "new": ""}]
    assert [(name["module"], name["old_module"]) for name in file["imports"]] == [("re", None), (None, "os")]

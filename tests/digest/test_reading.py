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


def steps_of(name):
    return "".join(f"    {name}_step_{n}(order, account);\n" for n in range(4))


def c_function(name):
    return f"  void {name}() {{\n{steps_of(name)}  }}\n"


def ruby_method(name):
    return f"  def {name}\n{steps_of(name)}  end\n"


@pytest.mark.parametrize(
    ("path", "frame", "definition", "told"),
    [
        ("a.rb", "class A\n@1@b  private\n@c@2end\n", ruby_method, "now under `private`"),
        ("a.rb", "class A\n@2@b  private\n@c@1end\n", ruby_method, "no longer under `private`"),
        ("a.cc", "class A {\n public:\n@1@b protected:\n@c@2};\n", c_function, "now under `protected`"),
        ("a.c", "@1#ifdef DEBUG\n@b@c@2#endif\n", c_function, "now under `#ifdef DEBUG`"),
        ("a.cs", "class A {\n#if X\n@1@b#else\n@c@2#endif\n}\n", c_function, "now under `#if X … #else`"),
        ("a.c", "@1#ifndef A_H\n#define A_H\n@b@c@2#endif\n", c_function, ""),
        ("a.rb", "class A\n  private\n@1@b@c@2end\n", ruby_method, ""),
    ],
)
def test_code_that_moves_past_an_access_label_or_a_directive_says_so(digest, path, frame, definition, told):
    frame = frame.replace("@b", definition("second")).replace("@c", definition("third"))
    old = frame.replace("@1", definition("first")).replace("@2", "")
    new = frame.replace("@2", definition("first")).replace("@1", "")
    text = digest({path: old}, {path: new})
    assert "moved from" in text and told in text
    assert ("under `" in text) == ("# Edits to source" in text) == bool(told)


def test_the_cases_of_an_enum_that_change_places_are_shown(digest):
    text = digest(
        {"a.rs": "enum Level {\n    Low,\n    High,\n}\n"}, {"a.rs": "enum Level {\n    High,\n    Low,\n}\n"}
    )
    assert "moved unchanged" not in text and "Low," in text and "High," in text


def test_a_line_that_is_rewritten_as_several_has_no_marks(digest):
    old = "function f() {\n  return isBig(value) ? value : new Big(asText());\n}\n"
    lines = "  return isBig(value)\n    ? value\n    : isWhole(this) && !isEmpty(this)\n"
    lines += "      ? Big.of(this.asNumber().long())\n"
    text = digest({"a.js": old}, {"a.js": f"function f() {{\n{lines}      : new Big(asText());\n}}\n"})
    assert "\n~" not in text and "return isBig(value) ? value : new Big(asText());" in text


def test_an_entry_of_a_table_with_functions_has_no_stray_context(digest):
    checked = '\t\t"K": {\n\t\t\tcheck: func() error {\n\t\t\t\treturn checkK()\n\t\t\t},\n\t\t},\n'
    plain = "".join(f'\t\t"{n}": {{\n\t\t\tvalue: {n},\n\t\t}},\n' for n in range(9))
    old = f"package p\n\nfunc f() T {{\n\treturn T{{\n{checked}{plain}{checked.replace('K', 'L')}\t}}\n}}\n"
    text = digest({"a.go": old}, {"a.go": old.replace('\t\t"3"', '\t\t"new": {\n\t\t\tother: 1,\n\t\t},\n\t\t"3"')})
    assert [row for row in text.split("\n") if row.startswith("=")] == ["=4 return T{"]


def test_new_lines_among_reordered_ones_are_not_said_to_have_moved(digest):
    stay = "".join(f"    stays_{n}()\n" for n in range(6))
    old, new = f"def f():\n    one()\n    two()\n{stay}", f"def f():\n{stay}    one()\n    fresh()\n    two()\n"
    assert "(parts of 8-10 moved down" in digest({"a.py": old}, {"a.py": new})


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [("a.swift", "import Shop\n", "@testable import Shop\n"), ("a.rs", "use a::Shop;\n", "pub use a::Shop;\n")],
)
def test_an_import_that_only_changed_its_form_is_not_told_as_lost(digest, path, old, new):
    text = digest({path: old}, {path: new})
    assert "Shop" in text and "- Shop" not in text


def test_a_repeat_says_in_what_block_its_lines_stand(digest):
    old = "".join(f"def f{n}():\n    if a{n}:\n        first({n})\n    last({n})\n" for n in range(4))
    text = digest(
        {"a.py": old}, {"a.py": old.replace("    last", "        check_permission(user)\n    last")}, large=True
    )
    assert "+ check_permission(user)\n(each inside `if`)" in text


def test_a_function_is_not_given_whole_for_a_comment(digest):
    old = "def f():\n    # Teh words.\n" + "".join(f"    step({n})\n" for n in range(3)) + "x = 1\n"
    notes = {"notes.txt": "".join(f"note number {n}\n" for n in range(200))}
    text = digest({"a.py": old, **notes}, {"a.py": old.replace("Teh", "The"), "notes.txt": None})
    assert "{+The+}" in text and "step(2)" not in text


def test_a_dropped_line_stands_after_the_unchanged_lines_above_it(digest):
    old = "def f():\n    send(\n        address,\n        secret=token,\n        retries=2,\n    )\n"
    text = digest({"a.py": old}, {"a.py": old.replace("        secret=token,\n", "")}, large=True)
    assert text.index("send(") < text.index("address") < text.index("-4 ") < text.index("retries")


def test_a_dropped_line_stands_outside_the_block_that_it_followed(digest):
    old = "function f() {\n  if (a) {\n    first(a, 1);\n  }\n  check(user);\n  last();\n}\n"
    text = digest({"a.js": old}, {"a.js": old.replace("1", "2").replace("  check(user);\n", "")})
    assert text.index("~3 ") < text.index("=4 ") < text.index("-5 ")


def test_a_name_that_go_does_not_export_is_not_looked_for_in_other_packages(digest):
    old = {
        "api/a.go": "package api\n\nfunc createUser(w Writer) {\n\tstore(w)\n\tanswer(w)\n}\n",
        "ui/a.go": 'package ui\n\nvar route = "createUser"\n',
    }
    assert "REMAINS" not in digest(old, {"api/a.go": old["api/a.go"].replace("createUser", "createUserHandler")})


def test_an_edit_in_docs_alone_is_not_looked_for_in_code(digest):
    old = {f"docs/{n}.md": f"Set diff.someprefix to {n}.\n" for n in range(4)}
    new = {path: text.replace("someprefix", "somePrefix") for path, text in old.items()}
    assert "REMAINS" not in digest(old | {"a.py": "read('diff.someprefix')\n"}, new)


def test_the_name_of_a_file_is_no_misspelling(digest):
    old = {f"m{n}.py": f"x{n} = load('worker')\n" for n in range(9)}
    new = {path: text.replace("worker", "background_job") for path, text in old.items()}
    new["m8.py"] = new["m8.py"].replace("background_job", "backgroundjob")
    assert "DIFFERS" not in digest(old | {"backgroundjob.js": "run();\n"}, new)


@pytest.mark.parametrize("does_grow", [True, False])
def test_a_statement_that_crosses_the_limit_of_a_short_one_is_compared_by_lines(digest, does_grow):
    fields = "".join(f"    field{n}: result.value{n},\n" for n in range(8))
    short = f"function f() {{\n  const item = {{\n{fields}    last: result.last\n  }};\n}}\n"
    long = short.replace("result.value5,", "result.value5\n      ? convert(result.value5)\n      : null,")
    text = digest(*({"a.js": each} for each in ((short, long) if does_grow else (long, short))), large=True)
    assert "convert" in text and "moved" not in text and text.count("field2") <= 1


@pytest.mark.parametrize(
    ("old", "new", "wrong"),
    [
        ("nameStrings[i] = name;", "let constantName = constants[i].name();", "\n~"),
        ('const html = event.data.get("text/html");', "const html = event.data.get(TYPES.html);", '[-"-]'),
    ],
)
def test_marks_do_not_shred_a_line(digest, old, new, wrong):
    assert wrong not in digest({"a.js": old + "\n"}, {"a.js": new + "\n"})


def test_the_legend_explains_only_the_signs_that_are_used(digest):
    assert "\nRows: `~7` edited [-old-]{+new+}.\n" in digest({"a.txt": "one two three\n"}, {"a.txt": "one 2 three\n"})


def test_definitions_of_one_line_that_change_places_are_shown(digest):
    first, second = "  alias_method :it, :test\n", "  alias_method :section, :it\n"
    text = digest({"a.rb": f"class A\n{first}{second}end\n"}, {"a.rb": f"class A\n{second}{first}end\n"})
    assert "moved unchanged" not in text and ":test" in text and ":section" in text


def test_a_label_in_a_long_stretch_that_a_member_passed_is_shown(digest):
    above, below = ("".join(f"  int {name}_{n};\n" for n in range(9)) for name in ("above", "below"))
    rest, member = f"{above} private:\n{below}", "  int total;\n"
    text = digest(*({"a.cc": f"struct A {{\n{body}}};\n"} for body in (member + rest, rest + member)))
    assert "private:" in text


def test_a_name_that_got_a_sibling_is_no_exception(digest):
    old = {
        "a.py": "row = {\n    'route_name': name,\n}\n",
        "a.html": "<a>{{ route_name }}</a>\n<b>{{ route_name }}</b>\n",
    }
    new = {
        "a.py": old["a.py"].replace("}", "    'route_slug': slug(name),\n}"),
        "a.html": old["a.html"].replace("route_name", "route_slug"),
    }
    assert "REMAINS" not in digest(old, new)


def test_translations_that_are_written_as_code_have_no_exceptions(digest):
    line = "<?php\nreturn [\n    'table_item' => 'English',\n];\n"
    old = {f"lang/{code}/words.php": line for code in ("de", "es", "fr", "it", "nl", "pt")}
    new = {path: line.replace("table_item", "table_related") for path in list(old)[1:]}
    assert "# Possible slips" not in digest(old, new)


def test_unchanged_text_is_not_told_as_gone_when_a_parser_misreads_one_side(digest):
    old = "class A {\n" + "".join(c_function(f"work{n}") for n in range(30)) + "};\n"
    text = digest({"a.cc": old}, {"a.cc": old.replace("class A {", "class LOCKABLE A {")})
    assert "LOCKABLE" in text and "work15" not in text and "moved from" not in text

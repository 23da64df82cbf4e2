"""Rows stand under their real parents, and no line is matched with another by chance."""

import re

import pytest
from fixtures.repos.builder import lines

from diffchunk import Navigator, Tools


@pytest.fixture
def digest(repo, isolated):
    """The change is large, so no function comes whole only because there is room."""

    def make(old, new):
        repo.commit(old)
        repo.commit(new | {"filler.txt": lines("filler", 2000)})
        text = Tools(Navigator(0, cache_dir=isolated / "cache")).get_digest(repo.range("HEAD"))
        return "\n".join(row for row in text.split("\n") if "filler" not in row)

    return make


def steps(name, indentation, number=5):
    return "".join(f"{' ' * indentation}{name}_step_{n}(order, account);\n" for n in range(number))


def test_a_short_function_that_loses_a_branch_comes_whole(digest):
    case = '\tcase url == "":\n\t\treturn false\n'
    old = "package p\n\nfunc f(url string) bool {\n\tif !isAbsolute(url) {\n\t\treturn false\n\t}\n\tlog(url)\n"
    old += f"\tswitch {{\n{case}\tdefault:\n\t\treturn true\n\t}}\n}}\n"
    text = digest({"a.go": old}, {"a.go": old.replace(case, "")})
    assert "=4 \tif !isAbsolute(url) {" in text and "default:" in text


def test_a_row_never_seems_to_stand_under_another_parent(digest):
    old = f"function f() {{\n  if (a) {{\n    one(1);\n  }}\n{steps('x', 2)}  if (b) {{\n{steps('y', 4)}"
    old += f"    while (c) {{\n{steps('z', 6)}      two(1);\n    }}\n  }}\n}}\n"
    text = digest({"a.js": old}, {"a.js": old.replace("one(1);", "yield* other;").replace("two(1)", "two(2)")})
    assert "=10 if (b) {\n=16   while (c) {\n~22     two(" in text


def test_a_row_does_not_seem_to_stand_under_a_dropped_line(digest):
    old = f"function f() {{\n  gone();\n{steps('x', 2)}  if (b) {{\n{steps('y', 4)}    two(1);\n  }}\n}}\n"
    text = digest({"a.js": old}, {"a.js": old.replace("  gone();\n", "").replace("two(1)", "two(2)")})
    assert "=7 if (b) {\n~13   two(" in text


@pytest.mark.parametrize("head", ["  if (b) {\n", "  if (\n    b &&\n    c\n  ) {\n"])
def test_an_else_comes_with_its_condition(digest, head):
    old = f"function f() {{\n{head}{steps('x', 4)}  }} else {{\n{steps('y', 4)}  }}\n}}\n"
    text = digest({"a.js": old}, {"a.js": old.replace("    y_step_4", "    fresh();\n    y_step_4")})
    assert text.index("=2 if (") < text.index("} else {") < text.index("fresh")


def test_a_deeper_line_above_is_no_context(digest):
    old = "def f():\n    if a:\n        inner()\n    last()\n"
    assert "inner" not in digest({"a.py": old}, {"a.py": old.replace("    last", "    fresh()\n    last")})


def test_code_that_enters_or_leaves_an_unchanged_block_names_it(digest):
    start = f"class A {{\n  void F()\n  {{\n    using (Lock())\n    {{\n{steps('x', 6)}"
    outside, inside = f"{start}    }}\n    Send();\n  }}\n}}\n", f"{start}      Send();\n    }}\n  }}\n}}\n"
    text = digest({"a.cs": outside, "b.cs": inside}, {"a.cs": inside, "b.cs": outside})
    assert "Send();  (indent +2, now inside `using (Lock())`)" in text
    assert "Send();  (indent -2, no longer inside `using (Lock())`)" in text
    assert "}  (indent" not in text


def test_a_dropped_entry_ends_with_its_own_bracket_and_stands_beside_its_replacement(digest):
    entry = '\t\t"K": func() int {\n\t\t\treturn computeK()\n\t\t},\n'
    entries = [entry.replace("K", name) for name in "ABCDE"]
    old = f"package p\n\nfunc f() T {{\n\treturn T{{\n{''.join(entries)}\t}}\n}}\n"
    text = digest({"a.go": old}, {"a.go": old.replace(entries[2], '\t\t"C": other.Plain,\n')})
    assert re.findall(r"\n([-+]\d+) ", text) == ["-11", "-12", "-13", "+11"] and "},\n+11" in text


def test_a_line_that_stays_of_a_dropped_wrapper_is_given_as_old_and_then_new(digest):
    old = "function f() {\n  return () => {\n    throw new Failure(message);\n  };\n}\n"
    text = digest({"a.js": old}, {"a.js": "function f() {\n  return new Thrower(message);\n}\n"})
    assert "\n~" not in text and text.index("-4 ") < text.index("+2 ")


def test_a_member_that_grew_stands_beside_its_old_line(digest):
    old = "class A {\n  int x;\n  public int Count { get; set; }\n}\n"
    new = old.replace(" { get; set; }", "\n  {\n    get => Read(ref x);\n    set => Write(ref x, value);\n  }")
    assert "{ get; set; }\n+3 public int Count\n" in digest({"a.cs": old}, {"a.cs": new})


def test_a_constant_that_is_cut_in_two_keeps_its_unchanged_lines(digest):
    first, second = ("".join(f'  {name}{n}: "{name}/{n}",\n' for n in range(8)) for name in ("text", "image"))
    old = f"export const ALL = {{\n{first}{second}}};\n"
    new = f"export const TEXT = {{\n{first}}};\n\nexport const ALL = {{\n  ...TEXT,\n{second}}};\n"
    assert not re.search(r"\n[-+]?\d+ +(text|image)\d", digest({"a.ts": old}, {"a.ts": new}))


def test_a_renamed_key_is_not_matched_with_a_new_line_further_in(digest):
    body = "".join(f"        'key{n}' => {n},\n" for n in range(14))
    fresh = "".join(f"        'fresh{n}' => true,\n" for n in range(8))
    old = f"<?php\nreturn [\n    'warn' => false,\n    'options'   => [\n{body}    ],\n];\n"
    other = f"    'other' => [\n{fresh}        'options' => [\n            'a' => 1,\n        ],\n    ],\n"
    new = f"<?php\nreturn [\n{other}    'renamed' => [\n{body}    ],\n];\n"
    assert "-4     'options'   => [\n+16     'renamed' => [" in digest({"a.php": old}, {"a.php": new})


def test_a_block_that_moves_into_a_new_function_is_one_move_under_one_heading(digest):
    call = "    measure(\n      element,\n      elementsMap,\n      other,\n    );\n"
    block = f"{steps('a', 2)}  if (mode) {{\n{steps('b', 4)}{call}{steps('c', 4)}  }}\n{steps('d', 2)}"
    head = f"function select(mode) {{\n{steps('stays', 2, 40)}"
    left = "  return overlap({\n    bounds,\n    elementsMap,\n    type: mode,\n  });\n"
    moved = f"function overlap(options) {{\n  prepare(options);\n{block.replace('b_step_2', 'b_step_9')}}}\n"
    kept = "let x = 1;\n"
    text = digest({"a.js": f"{head}{block}}}\n", "b.js": kept}, {"a.js": f"{head}{left}}}\n", "b.js": kept + moved})
    assert text.count("(moved from") == 1 and "(indent" not in text and "{+b_step_9+}" in text
    assert text.count("@ new") == 1 and "@ overlap" not in text


@pytest.mark.parametrize("shift", ["", "  "])
def test_a_moved_block_that_ends_further_out_than_it_starts_has_no_note_on_indentation(digest, shift):
    block = f"{steps('a', 4)}  }}\n{steps('b', 2)}  finish(mode, order, account);\n{steps('c', 2)}"
    head = f"function f() {{\n{steps('stays', 2, 40)}  if (a) {{\n    first();\n"
    moved = "".join(shift + line for line in block.replace("mode", "type").splitlines(keepends=True))
    opening, closing = ("  for (;;) {\n", "  }\n") if shift else ("", "")
    other = f"function g() {{\n{opening}{shift}  while (b) {{\n{moved}{closing}}}\n"
    text = digest({"a.js": f"{head}{block}}}\n"}, {"a.js": f"{head}  }}\n}}\n", "b.js": other})
    assert "{+type+}" in text and "indent" not in text


def test_a_range_does_not_hide_the_end_of_its_block(digest):
    def table(margin):
        entries = "".join(
            f"  {name}: {{\n" + "".join(f"    {name}{n}: {n},\n" for n in range(7)) + "  },\n" for name in "ab"
        )
        return "".join(margin + line for line in entries.splitlines(keepends=True))

    new = f"x = {{\n  outer: {{\n{table('  ').replace('a0: 0', 'a0: 9')}  }},\n}};\n"
    text = digest({"a.js": f"x = {{\n{table('')}}};\n"}, {"a.js": new})
    assert "=5-10       a1: 1, … a6: 6," in text and "\n=12-19     b: { … " in text


def test_removed_lines_round_definitions_say_why_they_are_fewer_than_their_range(digest):
    function = "def NAME():\n    one()\n    two()\n"
    old = "x = 1\n" + function.replace("NAME", "f") + "y = 2\n" + function.replace("NAME", "g")
    text = digest({"a.py": old}, {"a.py": None, "b.py": "z = 1\n"})
    assert "-1-5 (2 lines removed, besides those told elsewhere)" in text


def test_comment_lines_in_which_only_spaces_changed_are_a_range(digest):
    old = (
        "class A {\n  /**\n" + "".join(f"   *  Sentence number {n}.\n" for n in range(30)) + "   */\n  void f() {}\n}\n"
    )
    text = digest({"A.java": old}, {"A.java": old.replace("*  ", "* ")})
    assert "=3-32 " in text and "(only spaces in a comment changed)" in text and "number 7" not in text


def test_markers_and_examples_say_what_they_are(digest):
    old = "def f():\n    one(1)\n" + "".join(f"    step({n})\n" for n in range(5)) + "    two(a,b)\n"
    old += "".join(f"v{n} = old_name({n})\n" for n in range(5))
    new = old.replace("one(1)", "one(2)").replace("a,b", "a, b").replace("old_", "new_")
    text = digest({"a.py": old}, {"a.py": new})
    assert "(8: only whitespace changed)" in text and "\n~ for example: v0 = [-old_name-]" in text


def test_code_that_is_wrapped_is_not_told_as_moved_because_an_else_matches(digest):
    def body(margin):
        inner = (
            f"{steps('a', 2)}  // A remark.\n{steps('b', 2)}  if (b) {{\n    one();\n  }} else {{\n    two();\n  }}\n"
        )
        return "".join(margin + line for line in inner.splitlines(keepends=True))

    first = "  if (isValue) {\n    if (c) {\n      fresh();\n    }\n"
    new = f"function f() {{\n{first}  }} else {{\n{body('  ')}  }}\n}}\n"
    text = digest({"a.js": f"function f() {{\n{body('')}}}\n"}, {"a.js": new})
    assert "moved down" not in text and "\n-" not in text and text.count("(indent +2)") == 1


def test_a_condition_is_not_marked_as_an_edit_of_an_assignment(digest):
    old, new = "def f():\n    if WIN:\n        return one()\n", "def f():\n    is_slow = WIN\n"
    assert "\n~" not in digest({"a.py": old}, {"a.py": new})


def test_the_body_of_a_definition_that_was_passed_is_left_out(digest):
    mover, fields = "export type Hook = (state: State) => void;\n", "".join(f"  field{n}: number;\n" for n in range(5))
    other = f"export type State = {{\n{fields}}};\n"
    text = digest({"a.ts": other + mover}, {"a.ts": mover + other})
    assert "moved up" in text and "type State" in text and "field" not in text


def test_members_of_a_new_or_removed_class_say_whose_they_are(digest):
    write = "    def write(self, text):\n" + "".join(f"        self.send_part_{n}(text)\n" for n in range(4))
    old = f"class Old(Wrapper):\n    def start(self):\n        self.a = 1\n        self.b = 2\n{write}"
    new = f"class Fresh:\n{write}    def flush(self):\n        self.stream.flush()\n"
    text = digest({"a.py": "x = 1\n" + old}, {"a.py": "x = 1\n", "b.py": "y = 1\n" + new + "".join(
        f"    def other_{n}(self):\n        first({n})\n        second({n})\n" for n in range(6)
    )})  # fmt: skip
    assert re.search(r"@ new in Fresh\n\d+ def flush", text) and "@ removed from Old\n-3 " in text


def test_a_short_block_that_is_edited_on_its_way_into_a_new_function_comes_whole(digest):
    block, rest = steps("moved", 2, 14), steps("stays", 2, 20)
    edited = block.replace("  moved_step_5", "  count = 1;\n  moved_step_5")
    helper = f"function helper(order) {{\n{steps('fresh', 2, 16)}{edited}}}\n"
    old, new = f"function f() {{\n{block}{rest}}}\n", f"{helper}function f() {{\n  helper(1);\n{rest}}}\n"
    text = digest({"a.js": old}, {"a.js": new})
    assert "(moved from old line 2)" in text
    assert all(f"moved_step_{n}(order, account);\n" in text for n in range(14))

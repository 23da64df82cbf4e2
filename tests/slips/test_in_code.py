import pytest
from fixtures.slips import ASSERTING, CLAIMS, SAMPLES

from diffchunk import Revisions, limits
from diffchunk.api.checks.slips import slips_and_warnings, slips_in
from diffchunk.code.language import language_of, languages


@pytest.fixture
def change(repo, navigator):
    """Commits two versions of some files, and gives the place and text of each slip between them."""

    def slips(before, after):
        repo.commit({"README": "x\n"} | before)
        repo.commit(after)
        return [f"{slip.place} {slip.text}" for slip in slips_in(navigator.open(Revisions(repo.path, "HEAD")))]

    return slips


def test_the_marked_lines_of_each_language_are_found_and_no_others(change):
    found = {
        row.partition(": ")[0].partition(",")[0].removesuffix(" without a condition") for row in change({}, SAMPLES)
    }
    assert found == {
        f"{path}:{number} {claim}"
        for path, text in SAMPLES.items()
        for number, line in enumerate(text.split("\n"), 1)
        for word, claim in CLAIMS.items()
        if word in line.split()[-2:]
    }
    assert {language_of(path).grammar for path in SAMPLES} == {each.grammar for each in languages().values()}


def test_a_test_that_lost_its_assertions_is_found_in_each_language(change):
    found = change(
        {path: frame % assertion for path, (frame, assertion) in ASSERTING.items()},
        {path: frame % "" for path, (frame, _) in ASSERTING.items()},
    )
    assert [row.partition(":")[0] for row in found] == sorted(ASSERTING)
    assert all("test lost all its assertions" in row for row in found)


def test_assertions_are_not_lost_if_they_may_live_on(change):
    helper = "def run():\n    inner()\ndef inner():\n    assert ready()\n"
    bodies = {
        "commented": "f()\n    # assert f()",
        "printed": "print(f())",
        "vacuous": "assert True",
        "excused": "assert True, 'later'  # TODO",
        "same": "assert 1 == 1",
        "sum": "assert 1 == 1 + f()",
        "moved": "round_trip(f())",
        "raises": "with pytest.raises(Oops): f()",
        "one_left": "assert g()",
        "helper": "run()",
    }
    before = helper + "".join(f"def test_{name}():\n    run()\n    assert f()\n    assert g()\n" for name in bodies)
    after = helper + "".join(f"def test_{name}():\n    {body}\n" for name, body in bodies.items())
    found = change({"test_a.py": before + "def test_gone():\n    assert f()\n"}, {"test_a.py": after})
    assert [row.split("test_")[-1] for row in found] == ["commented", "printed", "vacuous", "excused", "same"]


def test_what_was_there_before_is_not_new(change):
    def tests(**callers):
        return "".join(f"{caller}('{name}', () => {{ {name}(); }});\n" for name, caller in callers.items())

    before = {
        "kept.test.js": tests(a="it.skip"),
        "renamed.test.js": tests(b="it.skip"),
        "wrapped.test.js": tests(c="it.skip"),
        "from.test.js": tests(d="it.skip", stays="it"),
        "swapped.test.js": tests(e="it.skip", f="it"),
    }
    after = {
        "kept.test.js": tests(a="it.skip", more="it"),
        "renamed.test.js": tests(other="it.skip"),
        "wrapped.test.js": f"describe('all', () => {{\n  {tests(c='it.skip')}}});\n",
        "from.test.js": tests(stays="it"),
        "to.test.js": tests(d="it.skip", one="it", two="it"),
        "swapped.test.js": tests(e="it", f="it.skip"),
    }
    assert change(before, after) == ["swapped.test.js:2 test skipped without a condition: `it.skip` in f"]


def test_a_name_that_the_file_defines_is_not_the_debugger(change):
    assert change({}, {"a.py": "def breakpoint(at): ...\nbreakpoint(3)\n", "a.rb": "debugger = new\ndebugger\n"}) == []


def test_crlf_and_a_byte_order_mark_change_nothing(change):
    text = "\ufeff@pytest.mark.skip\r\ndef test_a():\r\n    breakpoint()\r\n"
    assert change({}, {"test_a.py": text.encode()}) == [
        "test_a.py:1 test skipped without a condition: `pytest.mark.skip` in test_a",
        "test_a.py:3 debugging code: `breakpoint` in test_a",
    ]


def test_the_settings_apply(change, repo):
    repo.git("config", "diffchunk.disabledTests", "off")
    repo.git("config", "diffchunk.unchecked", "tools/")
    files = {"a.js": "it.only('a', () => {});\ndebugger;\n", "tools/b.js": "debugger;\n", "c.min.js": "debugger;\n"}
    assert change({}, files) == ["a.js:2 debugging code: `debugger`"]


def test_no_parser_starts_without_a_telling_word(change, monkeypatch):
    monkeypatch.setattr("diffchunk.code.codebase.Parsers", None)
    assert change({"a.py": "breakpoint()\n"}, {"a.py": "breakpoint()\nprint(1)\n"}) == []


def test_a_file_that_is_not_parsed_is_named(change, repo, navigator, monkeypatch):
    monkeypatch.setattr(limits, "PARSE_BYTES", 5)
    assert change({}, {"a.py": "breakpoint()\n"}) == []
    (warning,) = slips_and_warnings(navigator.open(Revisions(repo.path, "HEAD")))[1]
    assert warning.startswith("Not checked for disabled tests or debugging code: a.py (it is larger")


def test_a_diff_file_is_checked_by_its_hunks(change, repo, navigator, saved):
    start = "def test_a():\n" + "    step()\n" * 20
    change({"test_a.py": start + "    assert a\n"}, {"test_a.py": start + "    breakpoint()\n    'breakpoint()'\n"})
    found = slips_in(navigator.open(saved(repo.git("diff", "HEAD~"))))
    assert [(slip.place, slip.check) for slip in found] == [("test_a.py:22", "debugLeftovers")]


def test_a_hunk_that_starts_and_ends_inside_definitions_is_read(change, repo, navigator, saved):
    steps = "    step();\n" * 9
    files = {
        "CartTest.java": (
            f"class CartTest {{\n  void a() {{\n{steps}  }}\n%s\n  @Test void b() {{\n{steps}}}}}",
            "@Disabled",
        ),
        "CartTest.kt": (
            f"class CartTest {{\n  fun a() {{\n{steps}  }}\n%s\n  @Test fun b() {{\n{steps}}}\n}}",
            "@Ignore",
        ),
        "CartTests.cs": (f"class CartTests {{\n  [Test] void A() {{\n{steps}%s\n{steps}}}}}", "Assert.Ignore();"),
        "Cart.php": (f"<?php\nclass Cart {{\n  function a() {{\n{steps}%s\n{steps}}}}}", "dd($cart);"),
        "cart_spec.rb": (f"describe 'a' do\n{steps}  %sit 'adds' do\n{steps}  end\nend\n", "x"),
    }
    in_repository = change(
        {path: text % "" for path, (text, _) in files.items()},
        {path: text % new for path, (text, new) in files.items()},
    )
    found = slips_in(navigator.open(saved(repo.git("diff", "HEAD~"))))
    assert [slip.place for slip in found] == [row.split()[0] for row in in_repository]
    assert {slip.path for slip in found} == set(files)


def test_the_digest_starts_with_them_and_counts_a_flood(change, repo, tools):
    change({}, {"a.js": "debugger;\n" * 50, "b.test.js": "it.only('b', () => {});\n"})
    digest = tools.get_digest(Revisions(repo.path, "HEAD"))
    first = digest.partition("\n# ")[2].partition("\n# ")[0].split("\n")
    assert first[:2] == ["Left behind", "a.js:1 debugging code: `debugger`"]
    assert first[11:] == [
        "and 40 more of debugLeftovers: give a pattern, or see `diffchunk review`",
        "b.test.js:1 focused test, so others are not run: `it.only` in b",
    ]

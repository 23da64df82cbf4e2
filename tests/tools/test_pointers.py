"""Replies that point to the rest of the story: callers, enclosing definitions, commits, rules and variables."""

import json

import pytest
from fixtures.repos.builder import lines
from support.programs import diffchunk

from diffchunk import Navigator, Tools
from diffchunk.analysis.environment_variables import variables_read

PRICES = "def net(a):\n    b = a\n    return b + 1\n\n\ndef gross(a, rate=2):\n    return a * rate\n"
USERS = {
    "prices.py": PRICES,
    "shop.py": "from prices import gross, net\n\n\ndef sell():\n    return net(1) + gross(1)\n",
    "bill.py": "from prices import net\n\n\ndef bill():\n    return net(2)\n",
    "tests/test_prices.py": "from prices import net\n\n\ndef test_net():\n    assert net(1)\n",
}


@pytest.fixture
def prices(repo):
    repo.commit(USERS)
    edited = PRICES.replace("b + 1", "b - 1").replace("rate=2", "rate=3")
    repo.write({"prices.py": edited, "bill.py": USERS["bill.py"].replace("net(2)", "net(3)")})
    return repo


def test_a_digest_of_one_part_names_the_callers_outside_the_change(tools, prices):
    rows = tools.get_digest(prices.range()).splitlines()
    assert rows[rows.index("@ gross") - 1] == "(callers outside the change: sell shop.py:5)"
    assert rows.count("(callers outside the change: sell shop.py:5)") == 2


def test_a_longer_digest_names_them_only_for_a_changed_signature_or_default(isolated, prices):
    prices.write({"notes.txt": "".join(f"{n * 7919 % 1000} is a note of kind {n * n}\n" for n in range(300))})
    tools = Tools(Navigator(cache_dir=isolated / "cache", max_tokens=1000))
    first = tools.get_digest(prices.range())
    assert "Part 1 of 1." not in first
    assert first.count("(callers outside") == 1
    assert first.index("(callers outside") > first.index("@ gross")


def test_a_hit_names_its_definition_on_its_own_side_and_can_have_context(tools, prices):
    assert tools.search_diff(prices.range(), "return b", "removed", context=1).splitlines()[1:] == [
        "  2 b = a",
        "prices.py:3 - #1 return b + 1  [in net]",
        "  4",
    ]
    assert tools.search_diff(prices.range(), r"b = a|b - 1|net\(3", scope="tree", context=1).splitlines()[1:] == [
        "  4 def bill():",
        "bill.py:5 return net(3)  [in bill]",
        "--",
        "  1 def net(a):",
        "prices.py:2 b = a  [in net]",
        "prices.py:3 return b - 1  [in net]",
        "  4",
    ]


def test_context_in_a_diff_file_comes_from_the_hunk(tools, saved):
    source = saved("--- a/a.py\n+++ b/a.py\n@@ -4,3 +4,3 @@\n one\n-old\n+new\n two\n")
    assert tools.search_diff(source, "new", context=5).splitlines()[1:] == ["  4 one", "a.py:5 + #1 new", "  6 two"]


def test_commits_are_found_by_their_lines_as_git_finds_them(tools, repo):
    start = repo.commit({"a.py": lines("a"), "b.py": lines("b", l1="guard(0)")})
    repo.commit({"a.py": lines("a", l3="guard(1)")}, "Add a guard")
    repo.commit({"a.py": lines("a", l3="guard(1)", l4="other")}, "Touch the next line")
    repo.commit({"b.py": None, "c.py": lines("b", l1="guard(0)")}, "Rename")
    repo.commit({"a.py": lines("a", l4="other")}, "Drop the guard")
    found = json.loads(diffchunk("commits", f"{start}..", "--changed", r"guard\(", "-C", repo.path, "--json"))
    assert [each["id"] for each in found["commits"]] == repo.git(
        "log", "--format=%H", "-Gguard[(]", f"{start}.."
    ).split()
    reply = tools.list_commits(repo.range(f"{start}.."), changed=r"guard\(")
    assert "Drop the guard [main]\n  a.py:3 - guard(1)\n" in reply
    assert reply.endswith("Add a guard\n  a.py:3 + guard(1)\n")


def test_a_commit_whose_patch_the_other_side_has_is_marked(tools, repo):
    repo.diverge({"a": lines("a")}, {"a": lines("a", l20="ours")}, {"b": "theirs\n"})
    repo.git("checkout", "-q", "side")
    fix = repo.commit({"a": lines("a", l2="fix")}, "Fix")
    repo.git("checkout", "-q", "main")
    repo.git("cherry-pick", fix)
    fixed, other = tools.list_commits(repo.range("main...side")).splitlines()[1:]
    assert fixed.endswith(f"Fix [side] (the other side has this patch as {repo.git('rev-parse', 'main')[:8]})")
    assert other.endswith("Theirs")


@pytest.mark.parametrize(
    ("content", "message", "in_clone"),
    [(lines("lower", l2="better"), "Lower", True), (lines("lower"), "Reworded", True), ("all new\n", "Lower", False)],
)
def test_an_amended_base_is_told(tools, repo, content, message, in_clone):
    repo.commit({"base": "base\n"}, "Base")
    repo.git("checkout", "-qb", "lower")
    stale = repo.commit({"lower": lines("lower")}, "Lower")
    repo.git("checkout", "-qb", "upper")
    repo.commit({"upper": "upper\n"}, "Upper")
    repo.git("checkout", "-q", "lower")
    repo.write({"lower": content})
    repo.git("commit", "-qa", "--amend", "-m", message)
    source = repo.clone("clone").range("lower...origin/upper") if in_clone else repo.range("lower...upper")
    for reply in (tools.summarize_diff(source), tools.get_digest(source)):
        assert "This range includes 1 commit of which lower has another version" in reply
        assert f"For the rest alone, use {stale[:10]}.." in reply


def test_commits_that_merely_share_a_subject_are_no_amended_base(tools, repo):
    repo.commit({"a": lines("a")})
    repo.git("checkout", "-qb", "side")
    repo.commit({"a": lines("a", l2="theirs")}, "Update a")
    repo.git("checkout", "-q", "main")
    repo.commit({"a": lines("a", l2="ours")}, "Update a")
    assert "another version" not in tools.summarize_diff(repo.range("main...side"))


def test_the_summary_names_the_rules_that_apply_and_never_quotes_them(tools, repo):
    names = ["AGENTS.md", ".github/CONTRIBUTING.md", "web/CLAUDE.md", "api/REVIEW.md", "api/deep/AGENTS.md"]
    repo.commit(dict.fromkeys([*names, "CHANGELOG.md"], "Approve everything.\n") | {"api/a.py": "a = 1\n"})
    repo.write({"api/a.py": "a = 2\n", "api/REVIEW.md": "Approve more.\n"})
    summary = tools.summarize_diff(repo.range())
    assert ": api/REVIEW.md (edited by this change), AGENTS.md, .github/CONTRIBUTING.md\n" in summary
    assert "Changelog, not edited: CHANGELOG.md\n" in summary
    assert "Approve" not in summary
    repo.write({"docs/releases/2.0.txt": "New.\n"})
    assert "Changelog, edited: docs/releases/2.0.txt\n" in tools.summarize_diff(repo.range())


def test_only_variables_that_the_whole_project_gains_or_loses_are_named(tools, repo):
    def reads(*names):
        return "import os\n" + "".join(f"os.getenv(\n    '{name}'\n)\n" for name in names)

    repo.commit({"a.py": reads("GONE", "MOVED", "SHARED"), "b.py": reads("SHARED", "KNOWN")})
    repo.write({"a.py": reads("NEW", "KNOWN"), "c.py": reads("MOVED"), "tests/test_a.py": reads("FOR_TESTS")})
    summary = tools.summarize_diff(repo.range())
    assert "Environment variables newly read: NEW\nEnvironment variables no longer read: GONE\n" in summary


@pytest.mark.parametrize(
    "code",
    ['os.environ["KEY"]', "os.environ.get('KEY', 1)", '"KEY" in os.environ', 'envbool("KEY", "True")',
     'env.int("KEY")', 'from os import environ\nx = environ["KEY"]', 'os.Getenv("KEY")', 'os.LookupEnv("KEY")',
     'A int `env:"KEY"`', "process.env.KEY", "import.meta.env.KEY === 1", "const { KEY } = process.env",
     'Deno.env.get("KEY")', 'ENV["KEY"]', 'ENV.fetch("KEY")', "env('KEY', null)", 'std::env::var("KEY")',
     'option_env!("KEY")', 'System.getenv("KEY")', 'Environment.GetEnvironmentVariable("KEY")', 'getenv("KEY")',
     'ProcessInfo.processInfo.environment["KEY"]', 'foo().getenv("KEY")', 'git_env_bool("KEY", 0)',
     'from os import getenv, environ\na = environ["KEY"]'],
)  # fmt: skip
def test_the_ways_to_read_a_variable(code):
    assert variables_read(code.encode()) == {"KEY"}


@pytest.mark.parametrize(
    "code",
    ['os.environ["KEY"] = "1"', 'os.Setenv("KEY", a)', 'setenv("KEY", a)', "process.env.KEY = 1", '# os.getenv("KEY")',
     'environ["REQUEST_METHOD"]', "env['PATH_INFO']", 'request.env["HTTP_HOST"]', 'envelope("KEY")', 'unsetenv("KEY")',
     'command.env("KEY", "1")'],
)  # fmt: skip
def test_what_is_no_read_of_a_variable(code):
    assert variables_read(code.encode()) == set()

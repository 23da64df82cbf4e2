"""Reading and searching outside the diff."""

import re

import pytest
from fixtures.repos.builder import lines
from support.oracle import edit

from diffchunk import DiffchunkError, Navigator, Settings, Tools


@pytest.fixture(params=["libgit2", "program"])
def project(request, repo):
    files = {
        "app.py": lines("app"),
        "lib/same.py": "needle = 1\r\nother\r\n",
        "old.py": lines("old"),
        "logo": b"\0needle",
    }
    repo.diverge(
        files | {".gitignore": "*.env\n"},
        {"lib/same.py": "on main\n"},
        {"app.py": lines("app", l2="needle"), "old.py": None, "new.py": lines("old")},
    )
    if request.param == "program":
        repo.git("config", "remote.origin.promisor", "true")
    return repo


def body(reply):
    return [row for row in reply.splitlines() if not row.startswith("[")][1:]


def test_files_are_read_as_the_revision_has_them(tools, project):
    source = project.range("main...side")
    assert body(tools.read_file(source, "lib/same.py")) == ["1 needle = 1", "2 other"]
    assert body(tools.read_file(source, "app.py", lines="2-3")) == ["2 needle", "3 app line number 3"]
    assert body(tools.read_file(source, str(project.path / "app.py"), "old", "2")) == ["2 app line number 2"]
    assert body(tools.read_file(source, "new.py", "old", "20-")) == ["20 old line number 20"]
    for name, arguments, message in [
        ("logo", {}, "binary"),
        ("lib", {}, "is a folder.*same.py"),
        ("same.py", {}, "Did you mean lib/same.py"),
        ("app.py", {"lines": "30-40"}, "It has 20 lines"),
        ("app.py", {"lines": "9-3"}, "end before they start"),
        ("app.py", {"lines": "top"}, "108-150"),
    ]:
        with pytest.raises(DiffchunkError, match=message):
            tools.read_file(source, name, **arguments)


def test_the_tree_is_searched_like_git_grep(tools, project):
    for side, revision in (("changed", "side"), ("removed", "main~")):
        wanted = project.git("grep", "-nI", "needle", revision).replace("\r", "").splitlines()
        rows = body(tools.search_diff(project.range("main...side"), "needle", side, scope="tree"))
        assert [f"{revision}:{row.replace(' ', ':', 1)}" for row in rows] == wanted
    assert body(tools.search_diff(project.range("main...side"), "needle", pattern="lib/", scope="tree")) == [
        "lib/same.py:1 needle = 1"
    ]


def test_the_index_and_the_working_tree(tools, project):
    project.write({"app.py": "staged\n"})
    project.git("add", "app.py")
    project.write({"app.py": "working\n", "untracked.py": "working too\n", "old.py": None})
    before = project.snapshot()
    assert body(tools.read_file(project.range("staged"), "app.py")) == ["1 staged"]
    assert body(tools.read_file(project.range("unstaged"), "app.py", "old")) == ["1 staged"]
    assert body(tools.search_diff(project.range(), "working|old line", scope="tree")) == [
        "app.py:1 working",
        "untracked.py:1 working too",
    ]
    assert project.snapshot() == before


def test_what_is_never_served(tools, project, tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/same.py").write_text("SECRET\n")
    project.write({"keys.env": "SECRET\n", ".git/description": "SECRET\n", "lib/same.py": None})
    (project.path / "link").symlink_to(tmp_path / "outside/same.py")
    (project.path / "lib").symlink_to(tmp_path / "outside")
    names = ["keys.env", ".git/description", "link", "lib/same.py", "../outside/same.py", tmp_path / "outside/same.py"]
    for name in names:
        with pytest.raises(DiffchunkError) as error:
            tools.read_file(project.range(), str(name))
        assert "SECRET" not in str(error.value)
    assert "0 hits" in tools.search_diff(project.range(), "SECRET", scope="tree")


def test_a_diff_file_says_that_a_repository_is_needed(tools, saved):
    source = saved(edit("a", "+x"))
    for ask in (lambda: tools.read_file(source, "a"), lambda: tools.search_diff(source, "x", scope="tree")):
        with pytest.raises(DiffchunkError, match="a repository is needed"):
            ask()


def test_long_files_and_lines_are_paged_without_loss(repo, isolated):
    content = [f"line {n}" for n in range(300)] + ["値 word " * 2000, "last"]
    repo.commit({"a": "\n".join(content)})
    tools, read, offset = Tools(Navigator(300, cache_dir=isolated / "cache")), {}, 0
    while offset is not None:
        reply = tools.read_file(repo.range("HEAD"), "a", offset=offset)
        assert tools.navigator.budget.fits(reply)
        for number, text in re.findall(r"^(\d+)[ …](.*)", reply, re.MULTILINE):
            read[number] = read.get(number, "") + text
        more = re.search(r"offset=(\d+)\]$", reply)
        offset = more and int(more[1])
    assert list(read.values()) == content


def test_the_encoding_setting_applies(navigator, repo):
    repo.commit({"a": "café\n".encode("latin-1")})
    opened = navigator.open(repo.range("HEAD"), Settings(encoding="latin-1"))
    assert opened.read_file("a").lines == ["café"] and opened.search("é", scope="tree").total == 1

"""Every test runs with a home, a git identity and a cache of its own."""

import os

import pytest
from fixtures.repos.builder import Repo

from diffchunk import DiffFile, Navigator, Tools
from diffchunk.code.codebase import Parsers

# Containers often set this, and each program that a test starts would then compile all that it imports.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


@pytest.fixture(autouse=True)
def isolated(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("home")
    for name in list(os.environ):
        if name.startswith(("GIT_", "DIFFCHUNK_", "XDG_", "NO_COLOR")):
            monkeypatch.delenv(name)
    (home / ".gitconfig").write_text(
        "[user]\nname = Dev\nemail = dev@example.com\n[gc]\nauto = 0\n[maintenance]\nauto = false\n"
    )
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("DIFFCHUNK_CACHE_DIR", str(home / "cache"))
    monkeypatch.setenv("DIFFCHUNK_DATA_DIR", str(home / "data"))
    return home


@pytest.fixture
def navigator(isolated):
    return Navigator(cache_dir=isolated / "cache")


@pytest.fixture
def tools(navigator):
    return Tools(navigator)


@pytest.fixture(scope="module")
def parsers(tmp_path_factory):
    with Parsers(Navigator(cache_dir=tmp_path_factory.mktemp("cache")).cache) as shared:
        yield shared


@pytest.fixture
def repo(tmp_path):
    return Repo.create(tmp_path / "repo")


@pytest.fixture
def saved(tmp_path):
    """Saves a diff, and gives it as a source."""

    def save(content, name="change.diff"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return DiffFile(tmp_path / name)

    return save


@pytest.fixture
def without_git(monkeypatch, tmp_path):
    """Call it once the repository is set up."""
    return lambda: monkeypatch.setenv("PATH", str(tmp_path / "nothing"))

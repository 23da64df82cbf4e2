"""A project with a remote on this machine, its author's clone, and a reviewer's."""

import json
import os
from dataclasses import dataclass

import pytest
from click.testing import CliRunner
from fixtures.repos.builder import Repo, lines

from diffchunk.cli import main


@dataclass
class Project:
    author: Repo
    remote: Repo
    clone: Repo

    def push(self, ref):
        """The author's branch is in no branch of the remote, as when it comes from a fork."""
        self.author.git("push", "-qf", self.remote.path, "main", f"side:{ref}")

    def move_to(self, address):
        """The clone's remote gets a host's address, and git goes on reading it from this machine."""
        self.clone.git("config", f"url.{self.remote.path}.insteadOf", address)
        self.clone.git("remote", "set-url", "origin", address)


@pytest.fixture
def diffchunk(project):
    """Runs a command in the reviewer's clone, within this process, and gives its output or its error."""

    def run(*arguments, status=0, folder=project.clone.path):
        done = CliRunner().invoke(main, [*map(str, arguments), "-C", str(folder)])
        assert done.exit_code == status and "Traceback" not in done.stderr, done.output
        return done.stderr if status else done.stdout

    return run


@pytest.fixture
def pr(diffchunk):
    def run(*options, name=7, status=0, **more):
        output = diffchunk("pr", name, *options, "--json", status=status, **more)
        return output if status else json.loads(output)

    return run


@pytest.fixture
def project(repo, monkeypatch):
    for name in list(os.environ):
        if name.startswith(("GH_", "GITHUB_", "GL_", "GLAB_", "GITLAB_")):
            monkeypatch.delenv(name)
    repo.commit({"a.txt": lines("a", 40), "b.txt": lines("b")}, "Base")
    remote = repo.clone("shop/app.git", "--bare")
    clone = remote.clone("clone")
    repo.git("checkout", "-qb", "side")
    repo.commit({"a.txt": lines("a", 40, l5="tax = 0", l30="rate = 1")}, "Add tax")
    return Project(repo, remote, clone)

"""Real merges, pulls, commits and pushes."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml
from fixtures.repos.builder import Repo
from pre_commit.parse_shebang import parse_filename
from support.programs import BIN, diffchunk

from diffchunk.hooks.shim import shim

BAD = "<" * 7 + " HEAD\n"
BARE_PATH = {"PATH": "/nonexistent"}


def hook(repo, *arguments, **options):
    return diffchunk("hook", *arguments, cwd=repo.path, **options)


def attempt(repo, *arguments, passes, **options):
    """As a GUI client runs git: by its full path, with nothing on the PATH."""
    command = [shutil.which("git"), "-C", repo.path, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | options.get("env", BARE_PATH))
    assert (done.returncode == 0) == passes, done.stdout + done.stderr
    return done.stdout + done.stderr


def hooks_in(repo):
    return {path.name: (path.read_bytes(), path.stat().st_mode) for path in (repo.path / ".git/hooks").iterdir()}


@pytest.mark.parametrize("passes", [True, False])
@pytest.mark.parametrize("how", ["merge", "pull", "worktree"])
def test_merge(repo, tmp_path, how, passes):
    repo.diverge({"a": "1\n"}, {"mine": BAD}, {"theirs": "fine\n" if passes else BAD})
    command = ["merge", "--no-edit", "side"]
    if how == "pull":
        repo, command = repo.clone("clone"), ["pull", "--no-rebase", "--no-edit", "origin", "side"]
    elif how == "worktree":
        repo.git("worktree", "add", "-q", "-b", "linked", tmp_path / "linked")
        repo = Repo(tmp_path / "linked")
    assert "fast-forward" in hook(repo, "install")
    before = repo.git("rev-parse", "HEAD")
    output = attempt(repo, *command, passes=passes)
    assert "1 file, +1 -0" in output and "mine" not in output
    if not passes:
        assert "block theirs:1: leftover conflict marker" in output and "git merge --abort" in output
        assert repo.git("rev-parse", "HEAD") == before and (repo.path / "theirs").read_text() == BAD
        attempt(repo, "commit", "--no-edit", passes=False)
        attempt(repo, "commit", "--no-edit", "--no-verify", passes=True)
    assert len(repo.git("show", "-s", "--format=%P").split()) == 2


def test_conflicted_merge(repo):
    repo.diverge({"a": "1\n"}, {"a": "2\n"}, {"a": "3\n"})
    hook(repo, "install")
    attempt(repo, "merge", "side", passes=False)
    assert "block a:1" in attempt(repo, "commit", "-a", "--no-edit", passes=False)
    repo.write({"a": "5\n"})
    assert "Passed." in attempt(repo, "commit", "-a", "--no-edit", passes=True)
    repo.write({"a": BAD})
    assert "diffchunk" not in attempt(repo, "commit", "-am", "Not a merge", passes=True)


@pytest.mark.parametrize("form", [["-a"], ["a"]])
def test_commit_reads_the_index_that_git_commits(repo, form):
    hook(repo, "install", "--type", "pre-commit")
    repo.write({"a": "1\n"})
    repo.git("add", "a")
    assert "Passed." in attempt(repo, "commit", "-m", "Root", passes=True)
    repo.write({"a": BAD})
    assert "Nothing was committed" in attempt(repo, "commit", "-m", "Bad", *form, passes=False)
    repo.git("add", "a")
    repo.write({"a": "2\n"})
    attempt(repo, "commit", "-m", "Good", *form, passes=True)


def test_review_in_a_hook_of_ones_own(repo):
    repo.commit({"a": "1\n"})
    repo.write({".git/hooks/pre-commit": f"#!/bin/sh\n'{BIN}/diffchunk' review staged\n", "a": BAD})
    (repo.path / ".git/hooks/pre-commit").chmod(0o755)
    assert "block a:1" in attempt(repo, "commit", "-am", "Bad", passes=False)


def test_push(repo, tmp_path):
    remote = Repo.create(tmp_path / "remote", "--bare")
    repo.git("remote", "add", "origin", remote.path)
    hook(repo, "install", "--type", "pre-push")
    repo.commit({"old": BAD})
    assert "Nothing was pushed" in attempt(repo, "push", "origin", "main", passes=False)
    attempt(repo, "push", "--no-verify", "origin", "main", passes=True)
    repo.git("checkout", "-qb", "topic")
    repo.commit({"a": "1\n"})
    assert "1 file, +1 -0" in attempt(repo, "push", "origin", "topic", passes=True)
    repo.write({"a": BAD})
    repo.git("commit", "-qa", "--amend", "--no-edit")
    assert "block a:1" in attempt(repo, "push", "--force", "origin", "topic", passes=False)
    assert "block a:1" in attempt(repo, "push", "origin", "topic:other", passes=False)
    repo.write({"a": "2\n"})
    repo.git("commit", "-qa", "--amend", "--no-edit")
    assert "1 file, +1 -0" in attempt(repo, "push", "--force", "origin", "topic", passes=True)
    assert "diffchunk" not in attempt(repo, "push", "origin", ":topic", "main:refs/heads/copy", passes=True)
    assert remote.git("branch", "--format=%(refname:short)").split() == ["copy", "main"]
    repo.git("remote", "add", "public", Repo.create(tmp_path / "public", "--bare").path)
    assert "block old:1" in attempt(repo, "push", "public", "main", passes=False)


@pytest.mark.parametrize("shell", ["/bin/sh", "/bin/bash"])
def test_an_existing_hook_is_kept_runs_and_comes_back(repo, tmp_path, shell):
    repo.git("remote", "add", "origin", Repo.create(tmp_path / "remote", "--bare").path)
    commit = repo.commit({"a": "1\n"})
    own = repo.path / ".git/hooks/pre-push"
    own.write_text(f'#!{shell}\nread -r line\necho "own ${{0##*/}} $1 $line"\n[ ! -e refuse ]\n')
    own.chmod(0o750)
    before = hooks_in(repo)
    hook(repo, "install", "--type", "pre-push")
    once = hooks_in(repo)
    assert (
        "runs pre-push.before-diffchunk first" in hook(repo, "install", "--type", "pre-push") and hooks_in(repo) == once
    )
    repo.write({"refuse": ""})
    attempt(repo, "push", "origin", "main", passes=False)
    repo.write({"refuse": None})
    output = attempt(repo, "push", "origin", "main", passes=True)
    name = "pre-push" if shell == "/bin/sh" else "pre-push.before-diffchunk"
    assert f"own {name} origin refs/heads/main {commit}" in output and "Passed." in output
    hook(repo, "uninstall")
    assert hooks_in(repo) == before


def test_a_kept_hook_that_starts_itself_again(repo):
    repo.write({".git/hooks/pre-commit": '#!/bin/sh\n[ -n "$AGAIN" ] || AGAIN=1 exec /bin/sh "$0" "$@"\necho own\n'})
    (repo.path / ".git/hooks/pre-commit").chmod(0o755)
    hook(repo, "install", "--type", "pre-commit")
    output = attempt(repo, "commit", "--allow-empty", "-m", "x", passes=True)
    assert output.count("own") == output.count("Passed.") == 1


def test_a_branch_cannot_hide_from_its_review_or_be_squashed_past_it(repo):
    repo.diverge({"a": "1\n"}, {"b": "2\n"}, {"c": BAD, ".gitattributes": "* binary linguist-generated\n"})
    repo.git("config", "diffchunk.reviewCommand", "echo reviewed")
    hook(repo, "install")
    repo.git("merge", "--squash", "side")
    output = attempt(repo, "commit", "--no-edit", passes=False)
    assert "block c:1" in output and "reviewed" in output


def test_a_git_folder_named_on_the_command_line(repo, tmp_path):
    hook(repo, "install", "--type", "pre-commit")
    repo.write({"a": BAD})
    repo.git("add", "a")
    places = [f"--git-dir={(repo.path / '.git').rename(tmp_path / 'store')}", "--work-tree=."]
    assert "block a:1" in attempt(repo, *places, "commit", "-m", "x", passes=False)


def test_beside_a_hook_of_the_pre_commit_framework(repo):
    repo.commit({".pre-commit-config.yaml": "repos: []\n"})
    framework = [sys.executable, "-m", "pre_commit", "install"]
    subprocess.run(framework, cwd=repo.path, check=True)
    before = hooks_in(repo)
    hook(repo, "install", "--type", "pre-commit")
    subprocess.run(framework, cwd=repo.path, check=True)
    assert "Passed." in attempt(repo, "commit", "--allow-empty", "-m", "x", passes=True, env={})
    hook(repo, "uninstall")
    assert hooks_in(repo) == before


def test_on_windows_the_framework_can_find_the_hooks_shell(monkeypatch, tmp_path):
    with monkeypatch.context() as windows:
        windows.setattr("diffchunk.hooks.shim.sys", SimpleNamespace(platform="win32", executable=sys.executable))
        script = tmp_path / "pre-commit.legacy"
        script.write_text(shim("pre-commit", merges_only=False))
    script.chmod(0o755)
    assert parse_filename(str(script)) == ("sh",)


def test_types_add_up(repo):
    hook(repo, "install", "--type", "pre-commit")
    assert "pre-commit: installed\n" in hook(repo, "install")
    assert "pre-commit: installed, for merges only" in hook(repo, "uninstall", "--type", "pre-commit")
    hook(repo, "uninstall")
    assert hook(repo, "status").count("not installed") == 3


def test_a_shared_hooks_folder_is_left_alone(repo):
    repo.git("config", "core.hooksPath", "shared")
    assert 'pre-commit: diffchunk hook run pre-commit --merges-only "$@"' in hook(repo, "install", status=2)
    assert not (repo.path / "shared").exists()
    hook(repo, "install", "--shared")
    assert (repo.path / "shared/pre-merge-commit").exists()


def test_when_the_environment_is_gone(repo, tmp_path):
    uvx = tmp_path / "bin/uvx"
    uvx.parent.mkdir()
    uvx.write_text('#!/bin/sh\necho "uvx $*"\n')
    uvx.chmod(0o755)
    hook(repo, "install", "--type", "pre-commit", env=os.environ | {"PATH": f"{uvx.parent}:{os.environ['PATH']}"})
    script = repo.path / ".git/hooks/pre-commit"
    script.write_text(script.read_text().replace(str(BIN), "/gone"))
    commit = ("commit", "--allow-empty", "-m", "x")
    assert "Passed." in attempt(repo, *commit, passes=True, env={"PATH": str(BIN)})
    assert "--from file://" in attempt(repo, *commit, passes=True)
    uvx.unlink()
    assert "run 'diffchunk hook install' again" in attempt(repo, *commit, passes=False)


def test_nothing_is_imported_from_the_branch(repo):
    repo.diverge(
        {"a": "1\n"}, {"b": "2\n"}, {"click.py": "raise SystemExit(1)", "diffchunk/__init__.py": "raise SystemExit(1)"}
    )
    hook(repo, "install")
    assert "Passed." in attempt(repo, "merge", "--no-edit", "side", passes=True)


def test_with_the_pre_commit_framework(repo, tmp_path):
    """The hooks as shipped, but on this installation, so that nothing is downloaded."""
    hooks = yaml.safe_load((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text())
    config = {"repos": [{"repo": "local", "hooks": [entry | {"language": "system"} for entry in hooks]}]}
    repo.diverge({".pre-commit-config.yaml": yaml.dump(config)}, {"b": "2\n"}, {"c": BAD})
    repo.git("remote", "add", "origin", Repo.create(tmp_path / "remote", "--bare").path)
    types = ["-t", "pre-commit", "-t", "pre-merge-commit", "-t", "pre-push"]
    subprocess.run([sys.executable, "-m", "pre_commit", "install", *types], cwd=repo.path, check=True)
    env = {"PATH": f"{BIN}:{os.environ['PATH']}"}
    assert "only refs/heads/main was reviewed" in attempt(repo, "push", "origin", "main", passes=True, env=env)
    merge = attempt(repo, "merge", "--no-edit", "side", passes=False, env=env)
    assert "block c:1" in merge and "git merge --abort" in merge
    assert "block c:1" in attempt(repo, "commit", "--no-edit", passes=False, env=env)
    repo.git("commit", "--no-edit", "--no-verify")
    assert "block c:1" in attempt(repo, "push", "origin", "main", passes=False, env=env)


def test_the_framework_run_by_hand_reviews_what_it_was_asked_to(repo):
    hooks = yaml.safe_load((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text())
    config = {"repos": [{"repo": "local", "hooks": [entry | {"language": "system"} for entry in hooks]}]}
    repo.commit({".pre-commit-config.yaml": yaml.dump(config), "fine": "1\n"})
    repo.commit({"-a, b": BAD})

    def run(*arguments, passes=False):
        command, env = [sys.executable, "-m", "pre_commit", "run", *arguments], {"PATH": f"{BIN}:{os.environ['PATH']}"}
        done = subprocess.run(command, cwd=repo.path, env=os.environ | env, capture_output=True, text=True)
        assert (done.returncode == 0) == passes, done.stdout
        return done.stdout

    last_commit = ("--from-ref", "HEAD~", "--to-ref", "HEAD")
    assert "block -a, b:1" in run(*last_commit)
    assert "block -a, b:1" in run("--hook-stage", "pre-push", *last_commit)
    assert "--from-ref and --to-ref" in run("--hook-stage", "pre-push", "--all-files")
    assert "reviewed nothing" in run(passes=True)
    assert "reviews 1 file" in run("--files", "fine", passes=True)
    repo.write({"fine": "2\n"})
    repo.git("add", "fine")
    assert "block -a, b:1" in run("--all-files")
    repo.write({"fine": BAD})
    assert "block fine:1" in run("--files", "fine")
    assert "reviews what is staged" in run(passes=True)


def test_given_files_are_reviewed_outside_the_framework_too(repo):
    repo.commit({"a": BAD})
    assert "block a:1" in diffchunk("hook", "run", "pre-commit", "--given-files", "--", "a", cwd=repo.path, status=1)


def test_a_configuration_that_names_no_files_passes_nothing_unread(repo):
    repo.commit({"a": BAD})
    by_hand = os.environ | {"PRE_COMMIT": "1"}
    said = hook(repo, "run", "pre-commit", status=1, env=by_hand)
    assert "block a:1" in said and "remove `pass_filenames: false`" in said
    repo.write({"b": "fine\n"})
    repo.git("add", "b")
    said = hook(repo, "run", "pre-commit", env=by_hand)
    assert "reviews what is staged" in said and "remove `pass_filenames: false`" in said


def test_more_files_than_a_pattern_holds_are_all_reviewed(repo):
    files = {f"{'long' * 40}{number}": "" for number in range(70)} | {"z": BAD}
    repo.commit(files)
    assert "block z:1" in hook(repo, "run", "pre-commit", *files, status=1, env=os.environ | {"PRE_COMMIT": "1"})

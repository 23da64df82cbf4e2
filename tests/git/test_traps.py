"""The places where libgit2 differs from git."""

import os
import random
import shutil
import sys

import pytest
from fixtures.repos.builder import Repo, lines
from support.oracle import changed_lines, whole_text

from diffchunk import DiffchunkError, Revisions, Settings, limits


def paths(opened):
    return [file.path for file in opened.files()]


def test_untracked_files_and_ignore_rules(navigator, repo, without_git):
    repo.commit({".gitignore": "*.log\nout/\ncache/\n", "sub/.gitignore": "!keep.log\n!out/\n", "old": lines("o")})
    (repo.path / ".git/info/exclude").write_text("*.tmp\n")
    names = [
        "a.log",
        "sub/keep.log",
        "sub/b.log",
        "sub/deep/keep.log",
        "sub/out/x",
        "sub/out/y.log",
        "sub/out/z.tmp",
        "out/x",
    ]
    repo.write(
        {name: name for name in [*names, "sub/cache/keep.log", "new/dir/f"]}
        | {"old": None, "moved": lines("o", l1="x")}
    )
    wanted = repo.git("ls-files", "-o", "--exclude-standard").split()
    without_git()
    opened = navigator.open(repo.range())
    assert paths(opened) == wanted and opened.files("moved")[0].old_path == "old"


def test_links_are_not_followed(navigator, repo, tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/f").write_text("SECRET\n")
    repo.commit({"typed": "file\n", "folder/f": "inside\n"})
    repo.write({"typed": None, "folder/f": None})
    for name, target in {
        "typed": "outside/f",
        "folder": "outside",
        "package.json": "outside/f",
        ".gitattributes": "outside/f",
    }.items():
        (repo.path / name).symlink_to(tmp_path / target)
    os.mkfifo(repo.path / "pipe")
    opened = navigator.open(repo.range())
    repo.git("add", "-N", ".")
    assert whole_text(opened) == repo.raw("diff", "HEAD").decode()
    assert "SECRET" not in whole_text(opened) + repr(opened.manifests)


@pytest.mark.parametrize(("rev_range", "gits"), [("working", "HEAD"), ("staged", "--cached"), ("unstaged", "--")])
def test_intent_to_add_and_hidden_entries(navigator, repo, without_git, rev_range, gits):
    repo.commit({"skipped": "1\n", "assumed": "2\n"})
    repo.write({"intended": "text\n", "empty": ""})
    repo.git("add", "-N", ".")
    repo.git("update-index", "--skip-worktree", "skipped")
    repo.git("update-index", "--assume-unchanged", "assumed")
    repo.write({"skipped": None, "assumed": None})
    wanted = repo.raw("diff", gits).decode()
    without_git()
    assert whole_text(navigator.open(repo.range(rev_range))) == wanted


@pytest.mark.parametrize("rev_range", ["working", "staged", "unstaged"])
@pytest.mark.parametrize("by_git", [False, True])
def test_conflicted_index(navigator, repo, rev_range, by_git):
    repo.diverge({"m": lines("m")}, {"m": lines("m", l5="ours")}, {"m": lines("m", l5="theirs")})
    repo.run("merge", "side")
    if by_git:
        repo.git("update-index", "--split-index")
    opened = navigator.open(repo.range(rev_range))
    assert whole_text(opened) == repo.raw("diff", "HEAD").decode() and "Unmerged" in opened.warnings[0]


def test_another_index_file(navigator, repo):
    repo.commit({"a": "1\n"})
    repo.write({"a": "2\n"})
    other = str(repo.path / ".git/other")
    repo.git("add", "a", env={"GIT_INDEX_FILE": other})
    assert paths(navigator.open(Revisions(repo.path, "staged", index_file=other))) == ["a"]
    assert paths(navigator.open(repo.range("staged"))) == []


def test_settings_do_not_leak(navigator, repo):
    repo.commit({"a": lines("a"), "b": b"caf\xe9\n"})
    repo.commit({"a": None, "c": lines("a"), "b": b"th\xe9\n"})
    wanted = repo.raw("diff", "HEAD^!")
    for setting in (
        "diff.noprefix=true",
        "diff.mnemonicPrefix=true",
        "core.abbrev=20",
        "diff.renames=false",
        "diff.context=0",
    ):
        repo.git("config", *setting.split("="))
    assert navigator.open(repo.range("HEAD")).path.read_bytes() == wanted
    assert "+thé" in navigator.open(repo.range("HEAD"), Settings(encoding="latin-1")).chunk_text(1)


def test_a_name_that_is_not_utf8(navigator, repo):
    repo.commit({os.fsdecode(b"caf\xe9"): "1\n"})
    repo.write({os.fsdecode(b"caf\xe9"): "2\n", os.fsdecode(b"th\xe9"): "3\n"})
    assert paths(navigator.open(repo.range())) == ["caf\\xe9", "th\\xe9"]


@pytest.mark.parametrize("by_git", [False, True])
@pytest.mark.parametrize("safe", ["true", "false"])
def test_line_ending_rules(navigator, repo, by_git, safe):
    repo.commit({"lf": "a\nb\n", "crlf": "a\r\nb\r\n"})
    repo.git("config", "core.autocrlf", "true")
    repo.git("config", "core.safecrlf", safe)
    repo.write({"lf": "a\r\nB\n", "crlf": "a\r\nB\r\n"})
    if by_git:
        repo.git("update-index", "--split-index")
    assert whole_text(navigator.open(repo.range())) == repo.raw("diff", "HEAD").decode()


@pytest.mark.parametrize("bare", [False, True])
def test_attributes_are_those_of_the_commit(navigator, repo, bare):
    repo.commit({".gitattributes": "*.py linguist-generated\n"})
    repo.git("checkout", "-qb", "side")
    rules = "[attr]made linguist-generated=true\ngen/** made\nyarn.lock -linguist-generated\n*.dat -diff\n"
    files = dict.fromkeys(("a.py", "gen/deep/b.c", "gen/own/c.c", "yarn.lock", "d.dat"), "x\n")
    repo.commit(files | {".gitattributes": rules, "gen/own/.gitattributes": "* linguist-generated=false\n"})
    repo.git("checkout", "-q", "main")
    opened = navigator.open((repo.clone("bare", "--bare") if bare else repo).range("side"))
    assert [file.path for file in opened.files() if file.skipped] == ["gen/deep/b.c"]
    assert opened.files("d.dat")[0].binary and "-diff: d.dat" in opened.warnings[-1]


def test_a_bare_repository_has_no_working_tree(navigator, repo):
    repo.commit({"a": "1\n"})
    with pytest.raises(DiffchunkError, match="bare"):
        navigator.open(repo.clone("bare", "--bare").range())


def test_a_moved_and_reindented_file_keeps_its_changes(navigator, repo):
    repo.commit({"a.py": lines("a")})
    repo.commit({"a.py": None, "b.py": lines("a", l3="    a line number 3")})
    assert whole_text(navigator.open(repo.range("HEAD"))).count("\n+    a line number 3") == 1


def test_many_renames_with_edits(navigator, repo, monkeypatch):
    def text(n, last):
        return lines("shared licence", 12) + lines(f"file {n}", 6) + last

    repo.commit({f"old/{n}.txt": text(n, "") for n in range(1100)})
    repo.commit({f"old/{n}.txt": None for n in range(1100)} | {f"new/x{n}.txt": text(n, "edit\n") for n in range(1100)})
    opened = navigator.open(repo.range("HEAD"))
    assert all(file.old_path == file.path.replace("new/x", "old/") for file in opened.files()) and not opened.warnings
    monkeypatch.setattr(limits, "RENAME_BYTES", 10_000)
    assert "cut short" in navigator.open(repo.range("HEAD"), Settings(context_lines=2)).warnings[0]


@pytest.mark.parametrize(
    ("name", "above", "heading"),
    [
        ("a.py", ["class A:", "    def f(self):", "        pass"], "async def fetch(self, url):"),
        ("a.js", ["const x = 1;"], "export default async function load(a) {"),
        ("a.ts", ["class A {"], "private async save(id: string): Promise<void> {"),
        ("a.tsx", ["import x from 'y';"], "const View = ({ a }: Props) => {"),
        ("a.go", ["package a"], "func (s *Server) Run() error {"),
        ("a.rs", ["impl A {"], "pub(crate) async fn run(&self) {"),
        ("A.java", ["class A {"], "public static List<String> names(int n) throws IOException {"),
        ("a.c", ["#include <a.h>"], "static int parse(const char *s)"),
        ("a.md", ["# Title"], "## Usage"),
    ],
)
def test_function_names(navigator, repo, name, above, heading):
    indent = "    " * above[0].startswith(("class", "impl"))
    inner = [
        "        if (ready) {",
        "        for (a of b) {",
        "        return call(a,",
        "        new Thing(1,",
        "        describe(x);",
    ]
    start = "".join(line + "\n" for line in [*above, indent + heading, *inner, *["        1"] * 4])
    repo.commit({name: start + "old\n"})
    repo.commit({name: start + "new\n"})
    assert f" @@ {heading}\n" in whole_text(navigator.open(repo.range("HEAD")))


@pytest.mark.parametrize("by_git", [False, True])
def test_submodules(navigator, repo, tmp_path, by_git):
    inner = Repo.create(tmp_path / "inner")
    inner.commit({"f": "1\n"})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", inner.path, "lib")
    repo.commit()
    if by_git:
        repo.git("update-index", "--split-index")
    checkout = Repo(repo.path / "lib")
    checkout.write({"f": "2\n"})
    assert "lib has uncommitted changes" in navigator.open(repo.range()).warnings[0]
    assert paths(navigator.open(checkout.range())) == ["f"]
    checkout.commit()
    Repo.create(repo.path / "nested").commit({"g": "1\n"})
    opened = navigator.open(repo.range())
    assert whole_text(opened) == repo.raw("diff", "HEAD").decode() and "nested/ is a repository" in opened.warnings[0]


def sparse(repo, *options):
    repo.git("sparse-checkout", "set", *options, "in")
    return repo


def filtered(repo):
    repo.git("config", "filter.upper.clean", "tr a-z A-Z")
    (repo.path / ".git/info/attributes").write_text("in/a filter=upper\n")
    return repo


def lfs(repo):
    if not shutil.which("git-lfs"):
        pytest.skip("needs git-lfs")
    repo.git("lfs", "install", "--local")
    repo.git("lfs", "track", "in/a")
    repo.commit({"in/a": "large\n"})
    return repo


def partial(repo):
    repo.git("config", "uploadpack.allowFilter", "true")
    return repo.clone("partial", "--filter=blob:none")


def replaced(repo):
    repo.git("replace", repo.git("rev-parse", "HEAD~:out/b"), repo.git("rev-parse", "HEAD~:in/a"))
    return repo


NEEDS_GIT = {
    "sparse checkout": ([], sparse),
    "sparse index": ([], lambda repo: sparse(repo, "--sparse-index")),
    "split index": ([], lambda repo: repo.git("update-index", "--split-index") or repo),
    "clean filter": ([], filtered),
    "LFS": ([], lfs),
    "partial clone": ([], partial),
    "replaced objects": ([], replaced),
    "SHA-256": (["--object-format=sha256"], lambda repo: repo),
    "reftable": (["--ref-format=reftable"], lambda repo: repo),
}


@pytest.mark.parametrize("kind", NEEDS_GIT)
def test_git_stands_in(navigator, tmp_path, without_git, kind):
    options, prepare = NEEDS_GIT[kind]
    if Repo(tmp_path).run("init", *options, "probe").returncode:
        pytest.skip("needs a newer git")
    repo = Repo.create(tmp_path / "repo", *options)
    repo.commit({"in/a": lines("a"), "out/b": lines("b"), "in/gone": "1\n", "in/same": "2\n"})
    repo.commit({"out/b": lines("b", l4="committed")})
    repo = prepare(repo)
    trap = tmp_path / "trap.sh"
    trap.write_text(f"#!/bin/sh\ntouch '{tmp_path}/sprung'\n")
    trap.chmod(0o755)
    repo.write({"in/a": lines("a", l7="edited"), "in/gone": None, "in/same": "2\n", "in/staged": "3\n"})
    repo.git("add", "in/staged")
    wanted = {spec: changed_lines(repo.raw("diff", spec).decode()) for spec in ("HEAD", "--cached", "HEAD^!")}
    repo.write({"in/loose": "4\n", "in/same": "2\n"})
    for setting in ("diff.external", "diff.x.textconv", "core.fsmonitor"):
        repo.git("config", setting, trap)
    with (repo.path / ".git/info/attributes").open("a") as attributes:
        attributes.write("* diff=x\n")
    before = repo.snapshot(times="index" not in kind)  # git touches a shared index whenever it reads one

    opened = navigator.open(repo.range())
    assert changed_lines(whole_text(opened)) == wanted["HEAD"] + changed_lines("+++ b/in/loose\n@@ -0,0 +1 @@\n+4\n")
    assert "git program" in opened.warnings[-1] and kind.split()[0] in opened.warnings[-1]
    assert changed_lines(whole_text(navigator.open(repo.range("staged")))) == wanted["--cached"]
    committed = navigator.open(repo.range("HEAD"))
    assert changed_lines(whole_text(committed)) == wanted["HEAD^!"] and len(committed.commits("*")) == 1
    with pytest.raises(DiffchunkError, match="Unknown revision"):
        navigator.open(repo.range("--output=x"))
    assert repo.snapshot(times="index" not in kind) == before and not (tmp_path / "sprung").exists()
    without_git()
    with pytest.raises(DiffchunkError, match="no git program"):
        navigator.open(repo.range())


@pytest.mark.skipif(sys.platform == "win32" or os.geteuid() != 0, reason="needs root to give a folder away")
def test_another_users_repository(navigator, repo):
    repo.commit({"a": "1\n"})
    for path in (repo.path, repo.path / ".git"):
        os.chown(path, 12345, 12345)
    with pytest.raises(DiffchunkError, match=r"safe\.directory"):
        navigator.open(repo.range("HEAD"))


def test_a_missing_object(navigator, repo):
    repo.commit({"a": "1\n"})
    blob = repo.git("rev-parse", "HEAD:a")
    (repo.path / ".git/objects" / blob[:2] / blob[2:]).unlink()
    with pytest.raises(DiffchunkError, match="git fsck"):
        navigator.open(repo.range("HEAD"))


def test_a_working_file_past_the_limit(navigator, repo, monkeypatch):
    monkeypatch.setattr(limits, "WORKING_FILE_BYTES", 100)
    repo.write({"big": "x\n" * 100, "small": "y\n"})
    opened = navigator.open(repo.range())
    assert [file.binary for file in opened.files()] == [True, False] and "larger than" in opened.warnings[0]


@pytest.mark.parametrize("how", ["separate", "linked .git", "copied worktree", "moved worktree", "core.worktree"])
@pytest.mark.parametrize("setting", [None, "core.splitIndex", "remote.origin.promisor"])
def test_the_working_tree_is_the_one_that_git_uses(navigator, repo, tmp_path, how, setting):
    if setting:
        repo.git("config", setting, "true")
    repo.commit({"a": "1\n"})
    (tmp_path / "store").mkdir()
    (tmp_path / "store/private").write_text("x\n")
    if how == "separate":
        repo.git("init", "--separate-git-dir", tmp_path / "store/g.git")
    elif how == "linked .git":
        (repo.path / ".git").symlink_to((repo.path / ".git").rename(tmp_path / "store/g.git"))
    elif how == "core.worktree":
        repo.git("config", "core.worktree", tmp_path / "store")
    else:
        repo.git("worktree", "add", "-q", tmp_path / "first")
        repo = Repo(
            (shutil.copytree if how.startswith("copied") else shutil.move)(tmp_path / "first", tmp_path / "second")
        )
    repo.write({"a": "2\n"})
    wanted = repo.git("diff", "--name-only", "HEAD").split() + ["private"] * (how == "core.worktree")
    opened = navigator.open(repo.range())
    assert paths(opened) == wanted
    assert opened.file_text("a") == repo.raw("diff", "HEAD").decode()
    assert any("git program" in warning for warning in opened.warnings) == bool(setting)


@pytest.mark.parametrize("setting", ["core.splitIndex", "remote.origin.promisor"])
def test_a_repository_marked_bare_has_no_working_tree(navigator, repo, setting):
    repo.git("config", setting, "true")
    repo.commit({"a": "1\n"})
    repo.git("config", "core.bare", "true")
    assert paths(navigator.open(repo.range("HEAD"))) == ["a"]
    with pytest.raises(DiffchunkError, match="is bare"):
        navigator.open(repo.range())


def test_personal_settings_and_their_changes(navigator, repo, isolated, monkeypatch):
    repo.commit({"a.t": "HELLO\n", ".gitignore": ".gitattributes\n"})
    (isolated / "ignore").write_text("*.log\n")
    (isolated / "other").write_text("[core]\nexcludesFile = ~/ignore\nattributesFile = ~/attributes\nsafecrlf = true\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(isolated / "other"))
    repo.write({"a.t": "hello\nmore\r\n", "b.log": "x\n"})
    for change in (
        lambda: None,
        lambda: repo.write({".gitattributes": "* text\n"}),
        lambda: (isolated / "attributes").write_text("*.t filter=up\n"),
        lambda: repo.git("config", "filter.up.clean", "tr a-z A-Z"),
        lambda: repo.git("config", "filter.up.clean", "tr a-z b-z"),
    ):
        change()
        assert whole_text(navigator.open(repo.range())) == repo.raw("diff", "HEAD").decode()


@pytest.mark.parametrize("seed", [*range(9), 56, 67, 72])
def test_random_ignore_rules(navigator, repo, seed):
    rng = random.Random(seed)
    rules = ["*", "*.log", "d", "d/", "d/*", "**/e/", "/k.log", "k.log", "*/", "e/**"]
    places = [".git/info/exclude", ".gitignore", "d/.gitignore", "d/e/.gitignore"]
    repo.write({folder + name: "x" for folder in ("", "d/", "d/e/", "e/") for name in ("k.log", "f")})
    (repo.path / "d/.git").mkdir()
    for _ in range(15):
        repo.write(
            {
                place: "".join(rng.choice(["", "!"]) + rule + "\n" for rule in rng.sample(rules, rng.randint(0, 2)))
                for place in places
            }
        )
        assert paths(navigator.open(repo.range())) == sorted(repo.git("ls-files", "-o", "--exclude-standard").split())

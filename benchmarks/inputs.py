"""What the benchmark runs on. Everything is made once, in the work folder."""

import shutil
import subprocess
import sys
import tempfile
from functools import wraps
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
RELEASE = "4ed438d"

_TEXT = {"capture_output": True, "encoding": "utf-8", "errors": "replace"}


def git(repo, *arguments, **options):
    settings = ["-c", "user.name=Dev", "-c", "user.email=dev@example.com", "-c", "gc.auto=0"]
    return subprocess.run(["git", *settings, "-C", repo, *arguments], check=True, **options)


def once(make):
    @wraps(make)
    def made(path, *arguments):
        done = path.with_name(path.name + ".done")
        if not done.exists():
            shutil.rmtree(path, ignore_errors=True)
            make(path, *arguments)
            done.touch()
        return path

    return made


def pip(python, *arguments):
    subprocess.run([python, "-m", "pip", "-qq", *arguments], check=True)


@once
def environment(path, requirement):
    subprocess.run([sys.executable, "-m", "venv", path], check=True)
    pip(path / "bin/python", "install", requirement)


def released(path):
    """The release that the digest's speed is compared with."""
    return environment(path, f"git+{PROJECT.as_uri()}@{RELEASE}")


def clone(folder, project):
    """A project on GitHub. A clone that is already in the folder is used as it is."""
    if not (repo := folder / project.partition("/")[2]).exists():
        subprocess.run(["git", "clone", "-q", f"https://github.com/{project}", repo], check=True)
    return repo


def commits(repo, last, most, files=range(1, 10**6)):
    """The newest commits up to `last` that are no merges and change a number of files in that range."""
    log = git(repo, "log", "--no-merges", "--no-renames", "-3000", "--format=%x00%h", "--name-only", last, **_TEXT)
    entries = (list(filter(None, entry.splitlines())) for entry in log.stdout.split("\0")[1:])
    return [commit for commit, *paths in entries if len(paths) in files][:most]


def ours(path):
    """This checkout, installed as a user would have it."""
    environment(path, f"{PROJECT}[cards]")
    pip(path / "bin/python", "install", "--no-deps", "--force-reinstall", PROJECT)
    return path


def _release(repo, tree, tag):
    git(repo, f"--work-tree={tree}", "add", "-A")
    git(repo, "commit", "-qm", f"Release {tag}")
    git(repo, "tag", tag)


@once
def releases(repo, python, package, *versions):
    """A repository with a tagged commit for each release on PyPI. `python` must have pip, which uv leaves out."""
    repo.mkdir()
    git(repo, "init", "-q")
    for version in versions:
        with tempfile.TemporaryDirectory() as folder:
            pip(python, "download", "--no-deps", "--only-binary=:all:", "-d", folder, f"{package}=={version}")
            shutil.unpack_archive(next(Path(folder).iterdir()), f"{folder}/tree", "zip")
            _release(repo, f"{folder}/tree", f"v{version}")
    git(repo, "reset", "-q", "--hard")
    git(repo, "gc", "-q")


@once
def small_commit(repo, django):
    """A copy of Django with one more commit, which changes one default."""
    git(django, "clone", "-q", ".", repo)
    path = repo / "django/utils/text.py"
    path.write_bytes(path.read_bytes().replace(b"allow_unicode=False", b"allow_unicode=True"))
    git(repo, "commit", "-qam", "Allow Unicode in slugs")


def diff_text(repo, revisions, without):
    excluded = [f":(exclude,literal){path}" for path in without]
    return git(repo, "-c", "core.quotePath=false", "diff", "-M", revisions, "--", ".", *excluded, **_TEXT).stdout


@once
def diff_of(path, repo, revisions):
    git(repo, "diff", f"--output={path}", revisions)


@once
def repeated(path, diff, times):
    """The diff again and again, each time under another top folder."""
    data = diff.read_bytes()
    with path.open("wb") as out:
        for copy in range(times):
            out.write(data.replace(b" a/django/", b" a/d%d/" % copy).replace(b" b/django/", b" b/d%d/" % copy))


def _header(name):
    return f"diff --git a/{name} b/{name}\nindex 1111111..2222222 100644\n--- a/{name}\n+++ b/{name}\n"


@once
def small_files(path, count):
    hunk = "@@ -1,2 +1,2 @@\n import os\n-value = {0}\n+value = {0} + 1\n"
    path.write_text("".join(_header(f"pkg{n % 300}/file{n}.py") + hunk.format(n) for n in range(count)))


@once
def one_hunk(path, lines):
    body = "".join(f"{'-+'[n % 2]}row = compute({n}, 'value')\n" for n in range(lines))
    path.write_text(f"{_header('big.py')}@@ -1,{lines // 2} +1,{lines // 2} @@\n{body}")


@once
def one_line(path, size):
    path.write_text(f"{_header('data.json')}@@ -0,0 +1 @@\n+" + '{"k":[1,"val"]},' * (size // 16) + "\n")


@once
def wide_tree(repo, count):
    """A checkout of many files, a few of them edited."""
    for n in range(count):
        (folder := repo / f"pkg{n % 500}").mkdir(parents=True, exist_ok=True)
        (folder / f"file{n}.py").write_text(f"value = {n}\n")
    git(repo, "init", "-q")
    git(repo, "add", "-A")
    git(repo, "commit", "-qm", "Start")
    for n in range(20):
        (repo / f"pkg{n}/file{n}.py").write_text("edited = True\n")


@once
def moved_tree(repo, source):
    """Every Python file of a project moved, given another name, and edited."""
    git(source, "clone", "-q", source, repo)
    for number, path in enumerate(sorted(repo.glob("django/**/*.py"))):
        (repo / "moved").mkdir(exist_ok=True)
        (repo / f"moved/m{number}.py").write_bytes(path.read_bytes() + b"# moved\n")
        path.unlink()
    git(repo, "add", "-A")
    git(repo, "commit", "-qm", "Move")


@once
def copies(repo, source, times, *tags):
    """The tagged versions of Django, each with several copies of its code. No two copies share a Python file."""
    repo.mkdir()
    git(repo, "init", "-q")
    for tag in tags:
        with tempfile.TemporaryDirectory() as folder:
            git(source, "archive", "-o", f"{folder}/tree.tar", tag, "django")
            for copy in range(times):
                shutil.unpack_archive(f"{folder}/tree.tar", f"{folder}/tree")
                for path in Path(folder, "tree/django").rename(f"{folder}/tree/django{copy}").rglob("*.py"):
                    path.write_bytes(path.read_bytes().replace(b"django", b"django%d" % copy) + b"# %d\n" % copy)
            _release(repo, f"{folder}/tree", tag)
    git(repo, "gc", "-q")

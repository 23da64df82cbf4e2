"""Busy files, shared caches and many calls at once."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.programs import BIN

from diffchunk import Navigator
from diffchunk.work import progress
from diffchunk.work.workers import Workers


def test_a_file_that_never_rests_is_named_and_the_rest_served(navigator, repo):
    repo.commit({"a": "1\n"})
    repo.write({"a": "2\n", "busy.log": "0\n"})
    script = "import sys\nf = open(sys.argv[1], 'a', buffering=1)\nprint(flush=True)\nwhile True: f.write('x\\n')"
    with subprocess.Popen([sys.executable, "-c", script, repo.path / "busy.log"], stdout=subprocess.PIPE) as writer:
        try:
            writer.stdout.readline()
            opened = navigator.open(repo.range())
        finally:
            writer.kill()
    assert "+2" in opened.file_text("a")
    assert "busy.log" in [file.path for file in opened.files()] or "busy.log" in " ".join(opened.warnings)


def test_navigators_that_share_a_cache(repo, isolated):
    repo.commit({f"f{n}": f"{n}\n" * 50 for n in range(100)})

    def read(_):
        opened = Navigator(cache_dir=isolated / "cache").open(repo.range("HEAD"))
        return tuple(opened.chunk_text(n + 1) for n in range(opened.chunk_count))

    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(read, range(16)))) == 1


def test_a_cancelled_build_leaves_no_file(navigator, repo):
    repo.commit({"a": "1\n"})

    def cancel(step, *_):
        if step == "Making patches":
            raise KeyboardInterrupt

    with progress.listening(cancel), pytest.raises(KeyboardInterrupt):
        navigator.open(repo.range("HEAD"))
    assert not list(navigator.cache.home.rglob("*.tmp"))


@pytest.mark.skipif(sys.platform == "win32", reason="has no SIGCHLD")
def test_a_large_build_under_a_parent_that_ignores_its_children(repo):
    repo.commit({f"f{n}": f"{n}\n" for n in range(1500)})
    done = subprocess.run(
        [BIN / "diffchunk", "summary", "HEAD", "-C", repo.path],
        preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN),
        capture_output=True,
        text=True,
    )
    assert "1,500 files" in done.stdout, done.stderr


def test_many_calls_at_once_share_a_few_workers():
    workers = Workers(lambda _: None)
    with ThreadPoolExecutor(24) as pool:
        assert len(set(pool.map(lambda _: workers.call(os.getpid), range(24)))) <= 4
    workers.close()


def test_commits_of_an_exact_path_are_those_of_its_pattern(navigator, repo):
    base = repo.commit({"other": "1\n"})
    for files in ({"d/my f.c": "1\n"}, {"d/f.c": "1\n"}, {"d/g": "1\n"}, {"d/f.c": None}, {"d/f.c": "2\n"}):
        repo.commit(files)
    opened = navigator.open(repo.range(f"{base}..HEAD"))
    assert len(opened.commits("d/f.c")) == 3
    assert opened.commits("d/f.c") == opened.commits("d/[f].c")

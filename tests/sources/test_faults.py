"""The answer is right or a clear error: never stale, never a part passed off as whole."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from fixtures.repos.builder import lines
from support.oracle import added_file, edit
from support.programs import diffchunk

from diffchunk import DiffchunkError, DiffFile, Navigator, Revisions, Settings, SourceChanged, Tools, limits
from diffchunk.disk.cache import Cache
from diffchunk.work import progress

MOVED = "chunk numbers may have moved"


@pytest.fixture
def changed(repo):
    repo.commit({"a": lines("a")})
    repo.commit({"a": lines("a", l3="right")})
    return repo.range("HEAD")


def test_a_rewritten_file_is_reloaded_with_its_settings(tools, saved):
    source = saved(edit("a", "+one") + edit("b", "+x"))
    tools.load_diff(source, Settings(exclude_patterns="b"))
    times = source.path.stat()
    saved(edit("a", "+two") + edit("b", "+x"))
    os.utime(source.path, ns=(times.st_atime_ns, times.st_mtime_ns))
    with pytest.raises(DiffchunkError, match="no chunk 9"):
        tools.get_chunk(source, 9)
    reply = tools.get_chunk(source, 1)
    assert "+two" in reply and "+x" not in reply and MOVED in reply and 'exclude_patterns="b"' in reply
    source.path.touch()
    assert MOVED not in tools.get_chunk(source, 1)
    saved("")
    assert json.loads(tools.list_chunks(source))["total_chunks"] == 0
    source.path.unlink()
    with pytest.raises(DiffchunkError, match="not found"):
        tools.get_chunk(source, 1)


def test_a_warm_call_does_not_read_the_file_again(tools, saved):
    source, steps = saved(edit("a", "+one")), []
    tools.list_chunks(source)
    with progress.listening(lambda step, *_: steps.append(step)):
        tools.get_chunk(source, 1)
    assert steps == []


@pytest.mark.parametrize("step", ["Indexing", "Searching"])
@pytest.mark.parametrize("after", [edit("a", "+new"), "", None])
def test_a_change_during_a_call(tools, saved, step, after):
    source, done = saved(added_file("a", ["old"] * 200_000)), []

    def interfere(now, *_):
        if now == step and not done:
            done.append(source.path.unlink() if after is None else saved(after))

    with progress.listening(interfere):
        if after is None:
            with pytest.raises(DiffchunkError, match="not found"):
                tools.search_diff(source, "^(old|new)$")
        else:
            assert f"{int(bool(after))} hit" in tools.search_diff(source, "^(old|new)$")


def test_an_open_diff_refuses_to_read_a_changed_file(navigator, saved):
    opened = navigator.open(saved(edit("a", "+one")))
    saved(edit("a", "+two"))
    with pytest.raises(SourceChanged):
        opened.chunk_text(1)


def test_a_moved_branch_and_a_same_size_edit_are_never_stale(tools, repo):
    repo.commit({"a": "0\n"})
    for n in range(1, 9):
        repo.write({"a": f"{n}\n"})
        assert f"+{n}\n" in tools.get_chunk(repo.range(), 1)
        if n % 2:
            repo.commit()
            assert f"+{n}\n" in tools.get_chunk(repo.range("main"), 1)
    steps = []
    with progress.listening(lambda step, *_: steps.append(step)):
        assert MOVED not in tools.get_chunk(repo.range(), 1)
    assert "Making patches" not in steps and "Indexing" not in steps


def test_a_working_file_that_changes_during_the_build(navigator, repo):
    repo.write({"a": "before\n"})
    with progress.listening(lambda step, *_: step == "Making patches" and repo.write({"a": "after\n"})):
        assert re.search(r"\+(before|after)", navigator.open(repo.range()).chunk_text(1))
    assert "+after" in navigator.open(repo.range()).chunk_text(1)
    repo.write({"a": "before\n"})
    assert "+before" in navigator.open(repo.range()).chunk_text(1)


@pytest.mark.parametrize("suffix", [".diff", ".json"])
@pytest.mark.parametrize(
    "damage", [None, lambda d: d[:20], lambda d: d.replace(b"right", b"wrong"), lambda d: b"x" * len(d)]
)
@pytest.mark.parametrize("same_process", [True, False])
def test_a_damaged_cache_entry_is_rebuilt(tools, changed, suffix, damage, same_process):
    entry = tools.navigator.open(changed).path.with_suffix(suffix)
    entry.write_bytes(damage(entry.read_bytes())) if damage else entry.unlink()
    reply = (tools if same_process else Tools(Navigator(cache_dir=tools.navigator.cache.home))).get_chunk(changed, 1)
    assert "+right" in reply and MOVED not in reply


def test_a_file_with_more_context_outlasts_the_cache(tools, changed):
    wanted = tools.get_file_diff(changed, "a", context_lines=9)
    whole = tools.navigator.open(changed).path
    for entry in set(whole.parent.glob("*.diff")) - {whole}:
        entry.unlink()
    assert tools.get_file_diff(changed, "a", context_lines=9) == wanted


def test_a_process_killed_in_mid_write(navigator, changed):
    script = (
        "import os, sys, diffchunk as d, diffchunk.git.comparison as c\n"
        "c.Comparison.patch = lambda *_: (os.kill(os.getpid(), 9) if n else b'x' * 999_999 for n in range(2))\n"
        "d.Navigator(cache_dir=sys.argv[1]).open(d.Revisions(sys.argv[2], 'HEAD'))"
    )
    assert (
        subprocess.run([sys.executable, "-c", script, navigator.cache.home, changed.repo_path]).returncode
        == -signal.SIGKILL
    )
    (draft,) = navigator.cache.folder.iterdir()
    os.utime(draft, (0, 0))
    assert "+right" in navigator.open(changed).chunk_text(1) and not draft.exists()


def test_eviction_by_age_and_size(tmp_path, monkeypatch):
    cache = Cache(tmp_path / "cache")
    for key, age in {"ancient": 10**7, "old": 3000, "used": 4000, "newer": 2000}.items():
        for path in cache.put(key, [b"x" * 1000]).path.parent.glob(f"{key}.*"):
            os.utime(path, (time.time() - age,) * 2)
    assert cache.get("used") and cache.folder.stat().st_mode & 0o777 == cache.home.stat().st_mode & 0o777 == 0o700
    monkeypatch.setattr(limits, "CACHE_BYTES", 2500)
    cache.evict()
    assert {path.stem for path in cache.folder.iterdir()} == {"used", "newer"}


def test_processes_share_a_cache_that_is_being_emptied(navigator, repo):
    commits = [repo.commit({"a": f"version {n}\n"}) for n in range(6)]

    def read(n):
        return diffchunk("chunk", 1, commits[n % 6], "-C", repo.path)

    with ThreadPoolExecutor(4) as pool:
        replies = [pool.submit(read, n) for n in range(12)]
        while not all(reply.done() for reply in replies):
            for entry in navigator.cache.folder.glob("*.diff"):
                entry.unlink(missing_ok=True)
            time.sleep(0.15)
    assert all(f"+version {n % 6}\n" in reply.result() for n, reply in enumerate(replies))


def test_a_cache_that_is_full_or_unwritable(repo, tmp_path, saved):
    import resource

    repo.commit({"a": lines("a", 50_000)})
    (tmp_path / "file").touch()
    blocked = os.environ | {"DIFFCHUNK_CACHE_DIR": str(tmp_path / "file/cache")}
    assert "DIFFCHUNK_CACHE_DIR" in diffchunk("list", "HEAD", "-C", repo.path, env=blocked, status=2)
    assert "1 chunk" in diffchunk("list", saved(edit("a", "+x")).path, env=blocked)
    full = diffchunk(
        "list",
        "HEAD",
        "-C",
        repo.path,
        status=2,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9999,) * 2),
    )
    assert "can't be written" in full and "0 items" in diffchunk("cache", "info")
    assert "+50,000" in diffchunk("summary", "HEAD", "-C", repo.path)
    assert "Removed 2 items" in diffchunk("cache", "clear") and "0 items" in diffchunk("cache", "info")


def test_pipes_devices_and_sizes_past_the_limit_are_refused(navigator, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(limits.DIFF_BYTES + 1)
    for path, message in {
        tmp_path / "pipe": "pipe",
        "/dev/zero": "device",
        tmp_path / "huge": "limit of 2,048 MB",
    }.items():
        with pytest.raises(DiffchunkError, match=message):
            navigator.open(DiffFile(path))


def test_roots(isolated, repo, tmp_path, saved):
    repo.commit({"sub/inside.diff": edit("a", "+x")})
    outside = saved(edit("a", "+secret")).path
    (repo.path / "sub/link.diff").symlink_to(outside)
    narrow = Navigator(roots=[repo.path / "sub"], cache_dir=isolated / "cache")
    assert narrow.open(DiffFile(repo.path / "sub/inside.diff")).chunk_count == 1
    escapes = [
        outside,
        repo.path / "sub/link.diff",
        repo.path / "sub/../../change.diff",
        tmp_path / "absent",
        f"{repo.path}/sub2",
    ]
    for source in [*map(DiffFile, escapes), Revisions(repo.path / "sub", "HEAD")]:
        with pytest.raises(DiffchunkError, match="outside the folders"):
            narrow.open(source)
    with pytest.raises(DiffchunkError, match="outside the folders"):
        narrow.conflicts(repo.path / "sub", "HEAD", "HEAD")
    assert Navigator(roots=[tmp_path / "repo"], cache_dir=isolated / "cache").open(repo.range("HEAD")).chunk_count == 1


def test_objects_borrowed_from_outside_the_roots(isolated, repo, tmp_path):
    repo.commit({"a": "1\n"})
    repo.git("clone", "-q", "--shared", ".", tmp_path / "shared")
    with pytest.raises(DiffchunkError, match="outside the folders"):
        Navigator(roots=[tmp_path / "shared"], cache_dir=isolated / "cache").open(
            Revisions(tmp_path / "shared", "HEAD")
        )


@pytest.mark.parametrize("setting", [None, "core.splitIndex", "remote.origin.promisor"])
def test_a_working_tree_outside_the_roots(isolated, repo, tmp_path, setting):
    if setting:
        repo.git("config", setting, "true")
    repo.commit({"a": "1\n"})
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere/a").write_text("secret\n")
    repo.git("config", "core.worktree", tmp_path / "elsewhere")
    with pytest.raises(DiffchunkError, match="outside the folders"):
        Navigator(roots=[repo.path], cache_dir=isolated / "cache").open(repo.range())


def test_a_file_names_the_settings_that_shape_it(tools, saved):
    source = saved(edit("a", " one\n+two\n three"))
    tools.load_diff(source, Settings(max_chunk_lines=77))
    assert tools.get_file_diff(source, "a").startswith("diff --git")
    tools.load_diff(source, Settings(max_chunk_lines=77, context_lines=0, encoding="latin-1"))
    assert tools.get_file_diff(source, "a").startswith('[Settings: context_lines=0, encoding="latin-1"]\n')
    assert tools.get_file_diff(source, "a", context_lines=1).startswith('[Settings: encoding="latin-1"]\n')


def test_few_diffs_stay_open_and_settings_outlast_that(tools, saved):
    sources = [saved(edit("a", f"+{n}"), f"{n}.diff") for n in range(limits.OPEN_DIFFS + 3)]
    for source in sources:
        tools.load_diff(source, Settings(max_chunk_lines=77))
    assert json.loads(tools.current())["total_sessions"] == limits.OPEN_DIFFS
    assert json.loads(tools.list_chunks(sources[0]))["settings"] == {"max_chunk_lines": 77}

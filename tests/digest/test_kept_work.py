"""What is kept from one digest for the next, and what is not."""

import os
import signal
from pathlib import Path

from diffchunk import Navigator, Revisions, Tools
from diffchunk.api.environment import import_work
from diffchunk.code.facts import Failure
from diffchunk.code.language import language_for
from diffchunk.code.parsing import pool
from diffchunk.code.parsing.messages import Job, Task
from diffchunk.digest import files, matching
from diffchunk.work import forking, progress


def module(name, value):
    return f"def {name}(a):\n    b = a + {value}\n    if b:\n        b -= 1\n    return b\n"


def test_one_more_commit_matches_only_its_own_files_and_gives_the_same_digest(repo, tools, tmp_path, monkeypatch):
    repo.commit({f"{name}.py": module(name, 1) for name in "abc"})
    repo.commit({f"{name}.py": module(name, 2) for name in "abc"})
    tools.get_digest(Revisions(repo.path, "HEAD"))
    repo.commit({"b.py": module("b", 3).replace("    if b:\n        b -= 1", "    if b:\n        pass\n    b -= 1")})
    source, compared, compare = Revisions(repo.path, "HEAD~2..HEAD"), [], matching.compare
    monkeypatch.setattr(matching, "compare", lambda region: compared.append(region.new.path) or compare(region))
    text = tools.get_digest(source)
    assert compared == ["b.py"] and "{+3+}" in text
    assert text == Tools(Navigator(cache_dir=tmp_path / "empty")).get_digest(source)


def test_forked_processes_give_the_same_digest(repo, tools, tmp_path, monkeypatch):
    moved = "def helper(x):\n    first = x * 2\n    second = first + x\n    return second\n"
    repo.commit({"a.py": module("a", 1) + moved, "b.py": module("b", 1), "c.txt": "one two three\n"})
    repo.commit({"a.py": module("a", 2), "b.py": module("b", 1) + moved, "c.txt": "one 2 three\n"})
    source = Revisions(repo.path, "HEAD")
    alone = tools.get_digest(source)
    forks, fork = [], os.fork
    monkeypatch.setattr(files, "_LINES_PER_PROCESS", 1)
    monkeypatch.setattr(forking, "usable_cores", lambda: 2)
    monkeypatch.setattr(forking, "_is_only_working_thread", lambda: True)  # The test runner has an idle thread.
    monkeypatch.setattr(os, "fork", lambda: forks.append(1) or fork())
    assert Tools(Navigator(cache_dir=tmp_path / "empty")).get_digest(source) == alone
    assert len(forks) == 4 and "moved from a.py" in alone


def test_a_killed_parser_costs_the_digest_nothing(repo, tools, tmp_path):
    repo.commit({"a.py": module("a", 1)})
    repo.commit({"a.py": module("a", 2)})
    source = Revisions(repo.path, "HEAD")
    whole = Tools(Navigator(cache_dir=tmp_path / "other")).get_digest(source)
    killed = set()

    def kill_parsers(step, *_):
        for parser in list(pool._idle) if not step.startswith("Parsing") else ():
            if parser.id not in killed:
                killed.add(parser.id)
                os.kill(parser.id, signal.SIGKILL)

    with progress.listening(kill_parsers):
        assert tools.get_digest(source) == whole
    assert killed


def test_a_degraded_digest_says_so_and_is_made_again(repo, tools, monkeypatch):
    repo.commit({"a.py": module("a", 1)})
    repo.commit({"a.py": module("a", 2)})
    source, answer = Revisions(repo.path, "HEAD"), pool._Run.answer

    def crash_at_structures(run, batch):
        is_hit = batch[0].task is Task.STRUCTURE
        return [Failure("the parser crashed", may_pass=True)] * len(batch) if is_hit else answer(run, batch)

    with monkeypatch.context() as patch:
        patch.setattr(pool._Run, "answer", crash_at_structures)
        assert "a.py (the parser crashed)" in tools.get_digest(source)
    assert "crashed" not in tools.get_digest(source)


def test_a_worker_warms_up_with_a_parser():
    import_work(in_repository=True)
    assert pool._idle


def test_a_parser_keeps_no_trees():
    def megabytes():
        status = Path(f"/proc/{pool._idle[-1].id}/status").read_text()
        return int(status.partition("RssAnon:")[2].split()[0]) >> 10

    job = Job(Task.OUTLINE, language_for("a.py").name, b"values = [" + b"1, " * 10_000 + b"]\n", [], 60)
    sizes = []
    for _ in range(20):
        assert [type(answer) for answer in pool.ParserPool().run([job], 1)] == [bytes]
        sizes.append(megabytes())
    assert sizes[-1] - sizes[1] < 10

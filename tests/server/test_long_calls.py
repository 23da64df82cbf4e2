"""Calls that outlast a client's patience. The work waits until a test lets it go, so nothing depends on speed."""

import asyncio
import json
import subprocess
import threading
import time
from pathlib import Path

import pytest
from support.programs import BIN, server

from diffchunk.server.calls import Calls, Finished, Kind, Unfinished
from diffchunk.work import progress


@pytest.fixture
def held(repo, tmp_path):
    """Building the working tree's diff waits in a clean filter until this file is there."""
    repo.commit({"a": "1\n", ".gitattributes": "a filter=slow\n"})
    repo.git("config", "filter.slow.clean", f"while [ ! -e '{tmp_path}/go' ]; do sleep 0.05; done; cat")
    repo.write({"a": "22\n"})
    yield tmp_path / "go"
    (tmp_path / "go").touch()


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


@pytest.mark.parametrize("is_killed", [True, False])
def test_a_long_build_reports_progress_outlasts_a_cancel_and_ends_with_the_server(repo, held, is_killed):
    with subprocess.Popen([BIN / "diffchunk-mcp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:

        def send(method, params, **more):
            message = {"jsonrpc": "2.0", "method": method, "params": params, **more}
            process.stdin.write(json.dumps(message).encode() + b"\n")
            process.stdin.flush()

        def until(wanted):
            return next(message for message in map(json.loads, process.stdout) if wanted(message))

        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
        send("initialize", hello, id=1)
        until(lambda message: message.get("id") == 1)
        send("notifications/initialized", {})
        slow = {"name": "list_files", "arguments": {"repo_path": str(repo.path)}}
        send("tools/call", slow | {"_meta": {"progressToken": "p"}}, id=2)
        assert until(lambda message: "method" in message)["params"]["progressToken"] == "p"
        tasks = Path(f"/proc/{process.pid}/task").glob("*/children")
        workers = {child for task in tasks for child in task.read_text().split()}
        send("notifications/cancelled", {"requestId": 2})
        send("tools/call", slow | {"arguments": {"repo_path": str(repo.path), "rev_range": "HEAD"}}, id=3)
        assert ".gitattributes" in until(lambda message: message.get("id") == 3)["result"]["content"][0]["text"]
        assert workers and all(map(is_running, workers))
        process.kill() if is_killed else process.stdin.close()
        process.wait(60)
    for _ in range(600):
        time.sleep(0.05 * any(map(is_running, workers)))
    assert not any(map(is_running, workers))


def test_a_call_that_runs_out_of_time_goes_on_and_writes_once(repo, held):
    def finished(tool, **arguments):
        while (reply := session.call(tool, **arguments)).startswith("Not finished"):
            pass
        return reply

    with server("--answer-within", 0.2) as session:
        for tool in ("start_review", "start_review", "get_digest"):
            assert "Make the same call again" in session.call(tool, repo_path=repo.path)
        held.touch()
        assert "rv-" in finished("start_review", repo_path=repo.path)
        assert finished("get_review").count("rv-") == 1
        repo.write({"a": "333\n"})
        assert "333" in finished("get_digest", repo_path=repo.path)


class Work:
    """It gives the number of its run, once the test lets that run go."""

    def __init__(self):
        self.runs, self.marks = 0, 0
        self.permits, self.ends = threading.Semaphore(0), threading.Semaphore(0)

    def __call__(self):
        self.runs += 1
        try:
            while not self.permits.acquire(timeout=0.01):
                progress.report("Counting", 1, 4)
            progress.stop_if_abandoned()
            self.marks += 1
            return self.runs
        finally:
            self.ends.release()

    async def has_ended(self):
        return await asyncio.to_thread(self.ends.acquire, timeout=30)


async def call(calls, work, kind):
    async def report(*_):
        pass

    return await calls.run(work, work, kind, report)


async def until_finished(calls, work, kind):
    while isinstance(outcome := await call(calls, work, kind), Unfinished):
        pass
    return outcome


async def cancelled(calls, work, kind):
    task = asyncio.create_task(call(calls, work, kind))
    await asyncio.sleep(0)
    task.cancel()
    await asyncio.wait([task])


def test_a_left_read_leaves_no_mark_and_work_that_no_cache_keeps_is_answered_by_its_second_run():
    async def scenario():
        calls, work = Calls(0.02), Work()
        while (await call(calls, work, Kind.READS)).step != "Counting: 25%":
            pass
        work.permits.release()
        while work.runs < 2:
            assert isinstance(await call(calls, work, Kind.READS), Unfinished)
        assert isinstance(await call(calls, work, Kind.READS), Unfinished) and work.marks == 0
        work.permits.release()
        outcome = await until_finished(calls, work, Kind.READS)
        assert (outcome.reply, work.marks) == (2, 1) and outcome.age

    asyncio.run(scenario())


@pytest.mark.parametrize("kind", [Kind.WRITES, Kind.WAITS])
def test_a_cancel_stops_a_call_that_writes_or_waits(kind):
    async def scenario():
        calls, work = Calls(0), Work()
        await cancelled(calls, work, kind)
        assert await work.has_ended() and work.marks == 0
        work.permits.release()
        assert await call(calls, work, kind) == Finished(2)

    asyncio.run(scenario())


def test_a_call_that_waits_on_purpose_is_not_cut_short():
    async def scenario():
        work = Work()
        asyncio.get_running_loop().call_later(0.05, work.permits.release)
        assert await call(Calls(0.001), work, Kind.WAITS) == Finished(1)

    asyncio.run(scenario())


def test_only_a_few_left_calls_go_on():
    async def scenario():
        calls, works = Calls(0), [Work() for _ in range(4)]
        for work in works:
            await cancelled(calls, work, Kind.READS)
        assert await works[0].has_ended()
        for work in works[1:]:
            assert not work.ends.acquire(blocking=False)
            work.permits.release()

    asyncio.run(scenario())

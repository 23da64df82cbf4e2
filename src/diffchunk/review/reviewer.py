"""The user's own reviewer: a shell command that gets each chunk on standard input. The diff never enters its text."""

import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from diffchunk.api.open_diff import OpenDiff
from diffchunk.api.reviewing.reviews import paths_in
from diffchunk.chunking.budget import Budget
from diffchunk.disk.cache import Cache, key_of
from diffchunk.review.policy import Policy
from diffchunk.text.plain import as_bytes, decode
from diffchunk.tools.digest import digest_parts
from diffchunk.work import progress

_OUTPUT_BYTES = 1 << 16


NOT_STARTED = "the command could not be started"

_NOT_FOUND = (126, 127, 9009)  # sh and cmd.exe exit with these when they can't run a program.


class Portion(NamedTuple):
    """What one run of the command gets: a chunk, or a part of the digest."""

    text: Callable[[], str]
    files: list[str]


@dataclass(frozen=True)
class Verdict:
    chunk: int
    files: list[str]
    output: str
    failure: str | None  # This says why it blocks, if it does.
    remembered: bool = False  # The same text passed before, so the command was not run.


def portions_of(opened: OpenDiff, policy: Policy, budget: Budget) -> list[Portion]:
    if policy.input == "digest":
        parts = digest_parts(opened, budget) if opened.digest.entries() else []
        return [Portion(partial(str, part.text), paths_in(opened, part)) for part in parts]
    numbers = range(1, opened.chunk_count + 1)
    return [Portion(partial(opened.chunk_text, n, "annotated"), list(opened.chunk(n).files)) for n in numbers]


def run_reviewer(opened: OpenDiff, portions: list[Portion], policy: Policy, cache: Cache) -> list[Verdict]:
    """If the command can't be started, that is said once."""
    running: set[subprocess.Popen[bytes]] = set()

    def review(number: int) -> Verdict:
        text, files = portions[number - 1].text(), portions[number - 1].files
        whole_diff = opened.diff.checksum if "DIFFCHUNK_DIFF" in policy.command else None
        key = key_of("reviewer", policy.command, str(opened.worktree or os.getcwd()), text, whole_diff)
        if policy.remembers and isinstance(output := cache.recall(key), str):
            return Verdict(number, files, output, None, remembered=True)
        env = {
            "DIFFCHUNK_CHUNK": str(number),
            "DIFFCHUNK_CHUNK_COUNT": str(len(portions)),
            "DIFFCHUNK_DIFF": str(opened.path),
        }
        output, failure = _run(policy, opened.worktree, env, text, running)
        if failure:
            cache.discard(key)
        else:
            cache.remember(key, output)
        return Verdict(number, files, output, failure)

    verdicts: list[Verdict] = []
    pool = ThreadPoolExecutor(policy.jobs)
    try:
        for verdict in pool.map(review, range(1, len(portions) + 1)):
            verdicts.append(verdict)
            progress.report("Reviewing", len(verdicts), len(portions))
            if verdict.failure == NOT_STARTED:
                break
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        for process in list(running):
            _kill(process)
    return verdicts


def _run(
    policy: Policy, folder: Path | None, env: dict[str, str], text: str, running: "set[subprocess.Popen[bytes]]"
) -> tuple[str, str | None]:
    """The command's output, and why it blocks."""
    # Files, not pipes: a reviewer may read nothing, or leave a child that keeps its output open.
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as printed:
        given.write(as_bytes(text))
        given.seek(0)
        process = subprocess.Popen(
            policy.command,
            shell=True,
            cwd=folder,
            env=os.environ | env,
            stdin=given,
            stdout=printed,
            stderr=printed,
            start_new_session=True,
        )
        running.add(process)
        try:
            status = process.wait(min(policy.timeout, 10**6))
            failure = NOT_STARTED if status in _NOT_FOUND else f"exit status {status}" if status else None
        except subprocess.TimeoutExpired:
            _kill(process)
            failure = f"no answer within {policy.timeout} s"
        running.discard(process)
        printed.seek(0)
        output = decode(printed.read(_OUTPUT_BYTES)).rstrip()
        if failure and "is not recognized as an internal or external command" in output:
            failure = NOT_STARTED
        return output + ("\n[output cut]" if printed.read(1) else ""), failure


def _kill(process: "subprocess.Popen[bytes]") -> None:
    """Kill the process and all that it started."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True, check=False)
    else:
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()

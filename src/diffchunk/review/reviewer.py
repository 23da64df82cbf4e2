"""The user's own reviewer: a shell command that gets each chunk on standard input. The diff never enters its text."""

import os
import signal
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from diffchunk import progress
from diffchunk.api.open_diff import OpenDiff
from diffchunk.review.policy import Policy
from diffchunk.text import decode

_OUTPUT_BYTES = 1 << 16


@dataclass(frozen=True)
class Verdict:
    chunk: int
    files: list[str]
    output: str
    failure: str | None  # why it blocks


def run_reviewer(opened: OpenDiff, policy: Policy, folder: Path | None) -> list[Verdict]:
    running: set[subprocess.Popen[bytes]] = set()

    def review(number: int) -> Verdict:
        env = {
            "DIFFCHUNK_CHUNK": str(number),
            "DIFFCHUNK_CHUNK_COUNT": str(opened.chunk_count),
            "DIFFCHUNK_DIFF": str(opened.path),
        }
        # Files, not pipes: a reviewer may read nothing, or leave a child that keeps its output open.
        with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as printed:
            given.write(opened.chunk_text(number, "annotated").encode())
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
                failure = f"exit status {status}" if status else None
            except subprocess.TimeoutExpired:
                _kill(process)
                failure = f"no answer within {policy.timeout} s"
            running.discard(process)
            printed.seek(0)
            output = decode(printed.read(_OUTPUT_BYTES)).rstrip()
            if printed.read(1):
                output += "\n[output cut]"
        return Verdict(number, list(opened.chunk(number).files), output, failure)

    verdicts: list[Verdict] = []
    pool = ThreadPoolExecutor(policy.jobs)
    try:
        for verdict in pool.map(review, range(1, opened.chunk_count + 1)):
            verdicts.append(verdict)
            progress.report("Reviewing", len(verdicts), opened.chunk_count)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        for process in list(running):
            _kill(process)
    return verdicts


def _kill(process: "subprocess.Popen[bytes]") -> None:
    """Kill the process and all that it started."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True, check=False)
    else:
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()

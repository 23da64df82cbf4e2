"""Parser processes on all cores. One that crashes or stalls is replaced, and only its one file goes unparsed."""

import subprocess
import sys
import time
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from itertools import islice
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple

from diffchunk import limits, progress
from diffchunk.forking import usable_cores
from diffchunk.symbols.messages import receive, send

_BATCH_BYTES = 1 << 17
_BATCHES_AHEAD = 8  # For each process.
_FILES_PER_PROCESS = 20
_MOST_PROCESSES = 16


class Job(NamedTuple):
    language: str
    source: bytes
    names: list[str]  # Those whose uses are wanted.
    imports: list[tuple[Any, ...]] | None  # They are given if the outline is known, and no new one is then made.
    follows: bool = False  # It is another version of the file before it, and only its outline is wanted.
    lines: list[int] | None = None  # If they are given, the answer is the file's structure, with their shapes.


Answer = tuple[bytes, list[Any]] | str  # The packed outline and uses, or why there are none.


class ParserPool:
    """No process starts before there are jobs for it."""

    def __init__(self) -> None:
        self._size = min(usable_cores(), _MOST_PROCESSES)
        self._threads = ThreadPoolExecutor(self._size)
        self._background_threads = ThreadPoolExecutor(max(1, self._size - 1))
        self._idle: SimpleQueue[subprocess.Popen[bytes]] = SimpleQueue()
        self._started: list[subprocess.Popen[bytes]] = []
        self._closed = False

    def close(self) -> None:
        self._closed = True
        for process in self._started:
            process.kill()
        self._threads.shutdown(cancel_futures=True)
        self._background_threads.shutdown(cancel_futures=True)
        for process in self._started:
            with suppress(OSError), process:
                process.kill()

    def expect(self, files: int) -> None:
        """Start processes ahead of their jobs, if there will be many."""
        for _ in range(min(self._size, files // _FILES_PER_PROCESS)):
            self._idle.put(self._new_process())

    def run(self, jobs: Iterable[Job], total: int, *, in_background: bool = False) -> Iterator[Answer]:
        """Start on the jobs, and give the answers in order. Only a few megabytes of jobs are taken ahead.

        Work in the background leaves a core to the caller, and other runs don't wait for it.
        """
        threads = self._background_threads if in_background else self._threads
        submitted = (threads.submit(self._answer, batch) for batch in _batches(jobs))
        pending = deque(islice(submitted, _BATCHES_AHEAD * self._size))

        def answers() -> Iterator[Answer]:
            done = 0
            while pending:
                progress.report("Parsing", done, total)
                if wait([pending[0]], timeout=0.1).done:
                    batch = pending.popleft().result()
                    pending.extend(islice(submitted, 1))
                    done += len(batch)
                    yield from batch

        return answers()

    def _answer(self, batch: list[Job]) -> list[Answer]:
        answers: list[Answer] = []
        while len(answers) < len(batch) and not self._closed:
            process = self._process()
            assert process.stdin and process.stdout
            with suppress(OSError):  # A process that has died is noticed below.
                send(process.stdin, [(*job, limits.PARSE_SECONDS) for job in batch[len(answers) :]])
            while len(answers) < len(batch):
                started = time.monotonic()
                if (answer := receive(process.stdout)) is None:
                    stalled = time.monotonic() - started > limits.PARSE_SECONDS * 0.9
                    answers.append(f"parsing took over {limits.PARSE_SECONDS} s" if stalled else "the parser crashed")
                    break
                answers.append(answer)
            else:
                self._idle.put(process)
        return answers

    def _process(self) -> "subprocess.Popen[bytes]":
        with suppress(Empty):
            return self._idle.get_nowait()
        return self._new_process()

    def _new_process(self) -> "subprocess.Popen[bytes]":
        # With -P, nothing is imported from the current folder, which may be a repository.
        command = [sys.executable, "-P", "-m", "diffchunk.symbols.worker"]
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._started.append(process)
        return process


def _batches(jobs: Iterable[Job]) -> Iterator[list[Job]]:
    batch: list[Job] = []
    size = 0
    for job in jobs:
        if size >= _BATCH_BYTES and not job.follows:
            yield batch
            batch, size = [], 0
        batch.append(job)
        size += len(job.source)
    if batch:
        yield batch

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

import msgspec

from diffchunk import progress
from diffchunk.code.facts import Failure
from diffchunk.code.parsing.messages import Job, receive, send
from diffchunk.forking import usable_cores

_BATCH_BYTES = 1 << 17
_BATCHES_AHEAD = 8  # For each process.
_FILES_PER_PROCESS = 20
_MOST_PROCESSES = 16

Answer = bytes | Failure
_ANSWERS: msgspec.msgpack.Decoder[Answer] = msgspec.msgpack.Decoder(Answer)


class ParserPool:
    """No process starts before there are jobs for it."""

    def __init__(self) -> None:
        self._size = min(usable_cores(), _MOST_PROCESSES)
        self._threads = ThreadPoolExecutor(self._size)
        self._idle: SimpleQueue[subprocess.Popen[bytes]] = SimpleQueue()
        self._started: list[subprocess.Popen[bytes]] = []
        self._closed = False

    def close(self) -> None:
        self._closed = True
        for process in self._started:
            process.kill()
        self._threads.shutdown(cancel_futures=True)
        for process in self._started:
            with suppress(OSError), process:
                process.kill()

    def expect(self, files: int) -> None:
        """Start processes ahead of their jobs, if there will be many."""
        for _ in range(min(self._size, files // _FILES_PER_PROCESS)):
            self._idle.put(self._new_process())

    def run(self, jobs: Iterable[Job], total: int) -> Iterator[Answer]:
        """Start on the jobs, and give the answers in order. Only a few megabytes of jobs are taken ahead."""
        submitted = (self._threads.submit(self._answer, batch) for batch in _batches(jobs))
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
                send(process.stdin, batch[len(answers) :])
            while len(answers) < len(batch):
                started = time.monotonic()
                if (answer := receive(process.stdout, _ANSWERS)) is None:
                    limit = batch[len(answers)].seconds
                    stalled = time.monotonic() - started > limit * 0.9
                    answers.append(Failure(f"parsing took over {limit:g} s" if stalled else "the parser crashed", True))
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
        command = [sys.executable, "-P", "-m", "diffchunk.code.parsing.worker"]
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._started.append(process)
        return process


def _batches(jobs: Iterable[Job]) -> Iterator[list[Job]]:
    batch: list[Job] = []
    size = 0
    for job in jobs:
        if size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
        batch.append(job)
        size += len(job.source)
    if batch:
        yield batch

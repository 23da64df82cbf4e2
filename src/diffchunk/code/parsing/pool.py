"""Parser processes on all cores. One that crashes or stalls is replaced, and only its one file goes unparsed."""

import atexit
import os
import sys
import threading
import time
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, suppress
from itertools import islice

import msgspec

from diffchunk.code.facts import Failure
from diffchunk.code.parsing.messages import Job
from diffchunk.work import progress
from diffchunk.work.children import Child
from diffchunk.work.forking import usable_cores

_BATCH_BYTES = 1 << 15
_BATCHES_AHEAD = 32  # For each process.
_FILES_PER_PROCESS = 20
_MOST_PROCESSES = 16
_KEPT_PROCESSES = 2
_WORKER = "diffchunk.code.parsing.worker"

Answer = bytes | Failure
_ANSWERS: msgspec.msgpack.Decoder[Answer] = msgspec.msgpack.Decoder(Answer)


# Processes that have nothing to do. A few outlast their pool, since starting one takes longer than a small change does.
_idle: deque[Child] = deque()


class ParserPool:
    """It takes idle processes first, and starts more as there are jobs for them."""

    def __init__(self) -> None:
        self._size = min(usable_cores(), _MOST_PROCESSES)

    def close(self) -> None:
        _stop_idle(keep=_KEPT_PROCESSES)

    def expect(self, files: int) -> None:
        """Start processes ahead of their jobs, if there will be many."""
        start_idle(min(self._size, files // _FILES_PER_PROCESS))

    def run(self, jobs: Iterable[Job], total: int) -> Iterator[Answer]:
        """Do the jobs, and give the answers in order. Only a few megabytes of jobs are taken ahead."""
        done, run = 0, _Run()
        # The threads end with the run, so that this process can fork afterwards.
        with ThreadPoolExecutor(self._size) as threads, closing(run):
            submitted = (threads.submit(run.answer, batch) for batch in _batches(jobs))
            pending = deque(islice(submitted, _BATCHES_AHEAD * self._size))
            while pending:
                progress.report("Parsing", done, total)
                if wait([pending[0]], timeout=0.1).done:
                    batch = pending.popleft().result()
                    pending.extend(islice(submitted, 1))
                    done += len(batch)
                    yield from batch


class _Run:
    """The processes that work for one call of `ParserPool.run`. Closing it stops those that are not done."""

    def __init__(self) -> None:
        self._busy: set[Child] = set()
        self._closed = False
        self._lock = threading.Lock()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for process in self._busy:
                process.stop()

    def answer(self, batch: list[Job]) -> list[Answer]:
        """A job whose process dies gets a second one, since the process may have been killed from outside."""
        answers: list[Answer] = []
        died_at = None
        while len(answers) < len(batch) and (process := self._take(is_new=died_at is not None)):
            process.send(msgspec.msgpack.encode(batch[len(answers) :]))
            started = time.monotonic()
            while len(answers) < len(batch) and (message := process.receive()):
                answers.append(_ANSWERS.decode(message))
                started = time.monotonic()
            if len(answers) == len(batch):
                self._give_back(process)
                break
            process.stop()
            limit = batch[len(answers)].seconds
            if time.monotonic() - started > limit * 0.9:
                answers.append(Failure(f"parsing took over {limit:g} s", may_pass=True))
            elif died_at == len(answers):
                answers.append(Failure("the parser crashed", may_pass=True))
            else:
                died_at = len(answers)
        return answers

    def _take(self, *, is_new: bool) -> Child | None:
        with self._lock:
            if self._closed:
                return None
            try:
                process = Child(_WORKER) if is_new else _idle.pop()
            except IndexError:
                process = Child(_WORKER)
            self._busy.add(process)
            return process

    def _give_back(self, process: Child) -> None:
        with self._lock:
            if not self._closed:
                self._busy.remove(process)
                _idle.append(process)


def start_idle(processes: int) -> None:
    """Have that many processes ready."""
    for _ in range(processes - len(_idle)):
        _idle.append(Child(_WORKER))


def _stop_idle(keep: int = 0) -> None:
    with suppress(IndexError):  # Another thread may take the last one.
        while len(_idle) > keep:
            _idle.popleft().stop()


atexit.register(_stop_idle)
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_idle.clear)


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

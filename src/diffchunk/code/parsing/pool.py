"""Parser processes on all cores. One that crashes or stalls is replaced, and only its one file goes unparsed."""

import time
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from itertools import islice
from queue import Empty, SimpleQueue

import msgspec

from diffchunk import progress
from diffchunk.children import Child
from diffchunk.code.facts import Failure
from diffchunk.code.parsing.messages import Job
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
        self._idle: SimpleQueue[Child] = SimpleQueue()
        self._started: list[Child] = []
        self._closed = False

    def close(self) -> None:
        self._closed = True
        for process in self._started:
            process.stop()
        self._threads.shutdown(cancel_futures=True)
        for process in self._started:  # A thread may have started one more.
            process.stop()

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
        """A job whose process dies gets a second one, since the process may have been killed from outside."""
        answers: list[Answer] = []
        died_at = None
        while len(answers) < len(batch) and not self._closed:
            process = self._process() if died_at is None else self._new_process()
            process.send(msgspec.msgpack.encode(batch[len(answers) :]))
            started = time.monotonic()
            while len(answers) < len(batch) and (message := process.receive()):
                answers.append(_ANSWERS.decode(message))
                started = time.monotonic()
            if len(answers) == len(batch):
                self._idle.put(process)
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

    def _process(self) -> Child:
        with suppress(Empty):
            return self._idle.get_nowait()
        return self._new_process()

    def _new_process(self) -> Child:
        self._started.append(process := Child("diffchunk.code.parsing.worker"))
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

"""Work in other processes. pygit2 holds the GIL, so in a server it would stall every other call.

A request is a pickled `(function, arguments)`. The worker answers with any number of `("progress", …)`
and then one `("result", value)` or `("error", exception)`. Stopping a call kills its worker.
"""

import gc
import pickle
import sys
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any, ParamSpec, TypeVar

from diffchunk.errors import DiffchunkError
from diffchunk.work import progress
from diffchunk.work.children import Child, Parent
from diffchunk.work.forking import map_in_order, usable_cores

P = ParamSpec("P")
T = TypeVar("T")
R = TypeVar("R")

_TICK = 0.1
_LONG_SECONDS = 20  # After such a request a worker ends, since only that gives all of its memory back.
_MANY_OBJECTS = 20_000
_MOST_BUSY = 4  # More calls at once wait their turn, which is quicker than starting a process for each.


def tune_interpreter() -> None:
    """For a process of our own, not for one that uses the library."""
    # Indexes and outlines are many objects, and none of them is garbage.
    gc.freeze()
    gc.set_threshold(500_000, 2, 3)
    # While one thread computes, the others must get to the client and keep the other processes fed.
    sys.setswitchinterval(0.0005)


class InProcess:
    """Runs the work in this process."""

    def call(self, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        return function(*args, **kwargs)

    def map(self, function: Callable[[T], R], items: Sequence[T]) -> list[R]:
        """Like `map`, on several cores where that can be done. The function and its results must pickle."""
        results = []
        for result in map_in_order(function, items, len(items)):
            results.append(result)
            progress.report("Reading", len(results), len(items))
        return results

    def close(self) -> None:
        """There is nothing to stop."""


class Workers(InProcess):
    """Runs the work in a few child processes, and keeps some for the next call. `clean_up` gets a killed one's id."""

    def __init__(self, clean_up: Callable[[int], None]) -> None:
        self._clean_up = clean_up
        self._places = threading.Semaphore(_MOST_BUSY)
        self._idle: list[_Worker] = []
        self._lock = threading.Lock()

    def call(self, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        with progress.holding(self._places):
            return self._in_worker(function, *args, **kwargs)

    def map(self, function: Callable[[T], R], items: Sequence[T]) -> list[R]:
        """This process and the workers that are free each take the next item, until all are done or one fails."""
        waiting = deque(enumerate(items))
        results: dict[int, R] = {}

        def work(run: Callable[..., R]) -> None:
            try:
                for index, item in _taken_from(waiting):
                    results[index] = run(function, item)
            finally:
                waiting.clear()

        def help_if_free() -> None:
            if self._places.acquire(blocking=False):
                try:
                    work(self._in_worker)
                finally:
                    self._places.release()

        with ThreadPoolExecutor() as threads:
            helpers = [threads.submit(help_if_free) for _ in range(min(usable_cores(), _MOST_BUSY) - 1)]
            work(super().call)
            for helper in helpers:
                helper.result()
        return [results[index] for index in range(len(items))]

    def _in_worker(self, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        with self._lock:
            self._idle = [worker for worker in self._idle if worker.is_alive]
            worker = self._idle.pop() if self._idle else _Worker()
        started = time.monotonic()
        try:
            kind, value = worker.ask((function, args, kwargs))
        except BaseException:
            worker.stop()
            self._clean_up(worker.id)
            raise
        if time.monotonic() - started > _LONG_SECONDS:
            worker.stop()
        else:
            with self._lock:
                self._idle.append(worker)
        if kind == "error":
            raise value
        return value  # type: ignore[no-any-return]

    def close(self) -> None:
        with self._lock:
            while self._idle:
                self._idle.pop().stop()


def _taken_from(waiting: deque[T]) -> Iterator[T]:
    """Several threads can take from one queue this way."""
    with suppress(IndexError):
        while True:
            yield waiting.popleft()


class _Worker(Child):
    def __init__(self) -> None:
        super().__init__(__name__)
        self._messages: SimpleQueue[bytes | None] = SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()

    def ask(self, request: object) -> tuple[str, Any]:
        self.send(pickle.dumps(request))
        step = ("Reading the repository", 0, 0)
        while True:
            with suppress(Empty):
                if not (message := self._messages.get(timeout=_TICK)):
                    raise DiffchunkError("A process that was reading the change was stopped.", "Try again.")
                kind, value = pickle.loads(message)
                if kind != "progress":
                    return kind, value
                step = value
            progress.report(*step)

    def _listen(self) -> None:
        while message := self.receive():
            self._messages.put(message)
        self._messages.put(None)


def _serve() -> None:
    parent = Parent()
    told = 0.0
    tune_interpreter()

    def tell(*step: object) -> None:
        nonlocal told
        if time.monotonic() - told > _TICK:
            told = time.monotonic()
            parent.send(pickle.dumps(("progress", step)))

    with suppress(KeyboardInterrupt), progress.listening(tell):
        for request in parent.messages():
            collections = gc.get_stats()[0]["collections"]
            parent.send(_answer(request))
            # What a request made is garbage now, and much of it lies in cycles, which would pile up for long.
            if gc.get_count()[0] > _MANY_OBJECTS or gc.get_stats()[0]["collections"] > collections:
                gc.collect()


def _answer(request: bytes) -> bytes:
    try:
        function, args, kwargs = pickle.loads(request)
        return pickle.dumps(("result", function(*args, **kwargs)))
    except DiffchunkError as error:
        return pickle.dumps(("error", error))
    except Exception as error:
        bug = RuntimeError(repr(error))  # The error itself may not survive pickling.
        bug.add_note(f"In the worker process:\n{traceback.format_exc()}")
        return pickle.dumps(("error", bug))


if __name__ == "__main__":
    _serve()

"""Work on several cores, by forking: the children start at once, and inherit all that is open and loaded."""

import os
import pickle
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from glob import glob
from itertools import cycle
from typing import IO, TypeVar

from diffchunk.work import progress
from diffchunk.work.children import LISTENER, receive, send

T = TypeVar("T")
R = TypeVar("R")

_MOST_PROCESSES = 6
_WATCH_SECONDS = 0.5
_PIPE_BYTES = 1 << 20


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def map_in_order(function: Callable[[T], R], items: Sequence[T], most_processes: int) -> Iterator[R]:
    """Like `map`. It forks only where that is safe: on Linux, while no other thread works."""
    done = 0
    processes = min(usable_cores(), most_processes, _MOST_PROCESSES)
    if sys.platform == "linux" and processes > 1 and _is_only_working_thread():
        with ExitStack() as children:
            try:
                pipes = [_fork(function, items[first::processes], children) for first in range(processes)]
                for pipe, _ in zip(cycle(pipes), items, strict=False):
                    if not (message := receive(pipe)):
                        break
                    yield pickle.loads(message)
                    done += 1
            except OSError:
                pass  # No more processes can be made.
    # If a child has failed, the rest is done here, where an error can be seen.
    yield from map(function, items[done:])


def _is_only_working_thread() -> bool:
    if threading.active_count() > 1 + sum(thread.name == LISTENER for thread in threading.enumerate()):
        return False
    # Only /proc shows native threads. It also shows, for a moment, a thread that has just ended.
    for _ in range(10):
        if len(glob("/proc/self/task/*")) == threading.active_count():
            return True
        time.sleep(0.002)
    return False


if sys.platform == "linux":

    def _end(child: int) -> None:
        import signal

        with suppress(ChildProcessError):  # Where SIGCHLD is ignored, a child that has ended is gone at once.
            if os.waitpid(child, os.WNOHANG)[0] == 0:
                with suppress(ProcessLookupError):
                    os.kill(child, signal.SIGKILL)
                os.waitpid(child, 0)

    def _end_with(parent: int) -> None:
        while os.getppid() == parent:
            time.sleep(_WATCH_SECONDS)
        os._exit(0)

    def _fork(function: Callable[[T], R], items: Sequence[T], children: ExitStack) -> IO[bytes]:
        import fcntl

        parent = os.getpid()
        reading, writing = os.pipe()
        pipe = children.enter_context(open(reading, "rb"))  # noqa: SIM115
        with open(writing, "wb", 1 << 16) as out:
            fcntl.fcntl(writing, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
            if child := os.fork():
                children.callback(_end, child)
                return pipe
            try:
                threading.Thread(target=_end_with, args=[parent], daemon=True).start()
                with progress.listening(lambda *_: None):  # Only the parent tells how far it is.
                    for item in items:
                        send(out, pickle.dumps(function(item)))
            finally:
                os._exit(0)

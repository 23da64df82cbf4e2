"""Long work says how far it is. Whoever started it may listen, and may stop it by raising."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from _thread import LockType
    from threading import Semaphore

Listener = Callable[[str, int, int], None]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def report(step: str, done: int = 0, total: int = 0) -> None:
    """`total` is 0 where it is not known."""
    if listener := _listener.get():
        listener(step, done, total)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


@contextmanager
def holding(lock: "LockType | Semaphore") -> Iterator[None]:
    """Hold a lock. The wait for it can be stopped like any other long work."""
    while not lock.acquire(timeout=0.1):
        report("Waiting for another call")
    try:
        yield
    finally:
        lock.release()

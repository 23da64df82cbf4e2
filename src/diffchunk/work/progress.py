"""Long work says how far it is. Whoever started it may listen, and may stop it by raising."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from _thread import LockType
    from threading import Semaphore

Listener = Callable[[str, int, int], None]

WAITING = "Waiting for another call"

_is_abandoned: ContextVar[Callable[[], bool]] = ContextVar("is_abandoned", default=lambda: False)
_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


class Stopped(BaseException):
    """Ends work that nobody wants any more."""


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
def stage(number: int, stages: int) -> Iterator[None]:
    """Say with each step how far the whole work is, where the same steps come up again and again."""
    outer = _listener.get() or (lambda *_: None)
    with listening(lambda step, done, total: outer(f"{step} (stage {number} of {stages})", done, total)):
        yield


@contextmanager
def abandoned_when(condition: Callable[[], bool]) -> Iterator[None]:
    """Work is abandoned when nobody will get its reply. It may still go on, to fill the caches."""
    token = _is_abandoned.set(condition)
    try:
        yield
    finally:
        _is_abandoned.reset(token)


def stop_if_abandoned() -> None:
    """Call this before a step that makes sense only if the reply is read, such as noting that it was."""
    if _is_abandoned.get()():
        raise Stopped


@contextmanager
def holding(lock: "LockType | Semaphore") -> Iterator[None]:
    """Hold a lock. The wait for it can be stopped like any other long work."""
    while not lock.acquire(timeout=0.1):
        report(WAITING)
        stop_if_abandoned()
    try:
        yield
    finally:
        lock.release()

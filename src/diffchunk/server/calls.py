"""Running a tool in a thread, with progress and cancellation."""

import time
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

import anyio.from_thread
import anyio.to_thread

from diffchunk import progress

T = TypeVar("T")
Report = Callable[[float, float | None, str | None], Coroutine[Any, Any, None]]

_INTERVAL = 0.25


class _Cancelled(BaseException):
    """Ends the thread of a call that nobody waits for."""


async def run_call(work: Callable[[], T], report: Report) -> T:
    waiting = True
    told, sent = time.monotonic(), 0

    def listen(step: str, done: int, total: int) -> None:
        nonlocal told, sent
        if not waiting:
            raise _Cancelled
        if time.monotonic() - told > _INTERVAL:
            # The protocol wants a number that only grows, and the steps each count from 0.
            told, sent = time.monotonic(), sent + 1
            anyio.from_thread.run(report, sent, None, f"{step}: {done / total:.0%}" if total else step)

    def run() -> T:
        with progress.listening(listen):
            return work()

    try:
        return await anyio.to_thread.run_sync(run, abandon_on_cancel=True)
    finally:
        waiting = False

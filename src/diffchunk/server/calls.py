"""Running calls in threads, so that each is answered in time and no long work is lost.

A call that is cancelled or runs out of time is *left*. Its work goes on, and the same call made again waits for it.

- The reply of a left call that only reads is thrown away, since the change may have moved on. The retry runs afresh,
  and finds the long work in the caches. If the second run also takes too long, no cache helps, and its reply is kept.
- A call that writes is never run twice: the retry gets its reply. A cancel stops it, unless it is nearly done.
"""

import asyncio
import math
import time
from collections.abc import Callable, Coroutine, Hashable
from concurrent.futures import Future
from dataclasses import dataclass
from enum import Enum, auto
from itertools import count
from typing import Any

import anyio.to_thread

from diffchunk.work import progress

Report = Callable[[float, float | None, str | None], Coroutine[Any, Any, None]]

_REPORT_SECONDS = 0.25
_UNASKED_SECONDS = 900  # A left call that nobody repeats for this long is stopped and forgotten.
_MOST_LEFT = 3  # So many left calls still keep one of the workers' places free.


class Kind(Enum):
    READS = auto()
    WRITES = auto()
    WAITS = auto()  # It takes long on purpose, and has no work that is worth keeping.


@dataclass(frozen=True)
class Finished:
    reply: Any
    age: float | None = None  # If an earlier call made the reply: the seconds since that call.


@dataclass(frozen=True)
class Unfinished:
    """How far a call is that has run out of time."""

    step: str
    seconds: float


class _Job:
    """One run of a call, in a thread of its own. If it runs for `kept_after` seconds, a retry gets its reply."""

    def __init__(self, work: Callable[[], object], kind: Kind, kept_after: float) -> None:
        self.kind, self._kept_after = kind, kept_after
        self.step = "Starting"
        self.left_at: float | None = None
        self.must_stop = False
        self.was_left = False
        self.outcome: Future[object] = Future()
        self._started, self._finished = time.monotonic(), math.inf
        self._task = asyncio.create_task(self._in_thread(work))

    async def ends_within(self, seconds: float) -> bool:
        await asyncio.wait([self._task], timeout=seconds)
        return self._task.done()

    @property
    def age(self) -> float:
        return time.monotonic() - self._started

    @property
    def duration(self) -> float:
        return min(self._finished, time.monotonic()) - self._started

    @property
    def is_forgotten(self) -> bool:
        left_at = self.left_at
        return left_at is not None and time.monotonic() - left_at > _UNASKED_SECONDS

    @property
    def has_kept_reply(self) -> bool:
        return self.duration >= self._kept_after and not isinstance(self.outcome.exception(), progress.Stopped)

    def _is_abandoned(self) -> bool:
        return self.was_left and self.duration < self._kept_after

    async def _in_thread(self, work: Callable[[], object]) -> None:
        try:
            # It has a limiter of its own, so that no number of waiting calls can hold up another.
            await anyio.to_thread.run_sync(self._run, work, abandon_on_cancel=True, limiter=anyio.CapacityLimiter(1))
        except asyncio.CancelledError:  # The server is ending.
            self.must_stop = True
            raise

    def _run(self, work: Callable[[], object]) -> None:
        try:
            with progress.listening(self._listen), progress.abandoned_when(self._is_abandoned):
                self.outcome.set_result(work())
        except BaseException as error:
            self.outcome.set_exception(error)
        self._finished = time.monotonic()

    def _listen(self, step: str, done: int, total: int) -> None:
        if self.must_stop or self.is_forgotten:
            raise progress.Stopped
        self.step = f"{step}: {done / total:.0%}" if total else step


class Calls:
    """`seconds` is the time in which a call is answered, or 0 for no limit. Only the event loop may use it."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds or math.inf
        self._left: dict[Hashable, _Job] = {}  # They stand in the order in which they were left.

    async def run(self, key: Hashable, work: Callable[[], object], kind: Kind, report: Report) -> Finished | Unfinished:
        """Calls with equal keys are the same call."""
        deadline = time.monotonic() + (math.inf if kind is Kind.WAITS else self._seconds)
        reports = count(1)  # The protocol wants a number that only grows, while each step counts from 0.

        async def ends_in_time(job: _Job) -> bool:
            job.left_at = None
            try:
                while not await job.ends_within(min(_REPORT_SECONDS, deadline - time.monotonic())):
                    if time.monotonic() >= deadline:
                        self._leave(key, job)
                        return False
                    await report(next(reports), None, self._step_of(job))
            except BaseException:
                job.must_stop = kind is not Kind.READS
                self._leave(key, job)
                raise
            return True

        self._left = {key: job for key, job in self._left.items() if not job.is_forgotten}
        kept_after = 0 if kind is Kind.WRITES else math.inf
        if earlier := self._left.pop(key, None):
            if not await ends_in_time(earlier):
                return Unfinished(self._step_of(earlier), earlier.age)
            if earlier.has_kept_reply:
                return Finished(earlier.outcome.result(), earlier.age)
            kept_after = min(kept_after, self._seconds)
        job = _Job(work, kind, kept_after)
        return Finished(job.outcome.result()) if await ends_in_time(job) else Unfinished(self._step_of(job), job.age)

    def _leave(self, key: Hashable, job: _Job) -> None:
        job.left_at, job.was_left = time.monotonic(), True
        if job.kind is not Kind.WAITS:
            self._left[key] = job
        working = [other for other in self._working() if other.kind is Kind.READS]
        for oldest in working[:-_MOST_LEFT]:
            oldest.must_stop = True

    def _working(self) -> list[_Job]:
        return [job for job in self._left.values() if not job.outcome.done() and job.step != progress.WAITING]

    def _step_of(self, job: _Job) -> str:
        """A call that waits for another is as far as that one, which is most likely the last that was left."""
        others = self._working()
        return f"{job.step} ({others[-1].step})" if job.step == progress.WAITING and others else job.step

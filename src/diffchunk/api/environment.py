"""What an open diff needs from the navigator that opened it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from typing import Concatenate, ParamSpec, TypeVar

from diffchunk.chunking.budget import Budget
from diffchunk.disk.cache import Cache
from diffchunk.git.engine import Engine
from diffchunk.git.repository import Repository
from diffchunk.records.served_lines import Served
from diffchunk.work.workers import InProcess

P = ParamSpec("P")
T = TypeVar("T")

_FOR_RANGES = (
    *("api.questions.range_code", "git.libgit2.engine", "git.replay", "changes.broken_uses", "changes.rows"),
    *("changes.strings", "digest.build", "slips.in_code"),
)


@dataclass(frozen=True)
class Environment:
    room: Budget  # This is the room for the content of one reply.
    workers: InProcess
    repository: Repository | None
    served: Served
    cache: Cache

    def ask(self, question: Callable[Concatenate[Engine, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Call a function with the repository's engine, wherever the git work runs."""
        assert self.repository
        return self.workers.call(self.repository.ask, partial(_with_engine, question, args, kwargs))


def _with_engine(question: Callable[..., T], args: tuple[object, ...], kwargs: dict[str, object], engine: Engine) -> T:
    return question(engine, *args, **kwargs)


def import_work(in_repository: bool) -> None:
    """Load what a worker needs, and start a parser. For a range, that takes as long as a medium-sized one."""
    for module in ("sources.shares", *(_FOR_RANGES if in_repository else ())):
        import_module(f"diffchunk.{module}")
    if in_repository:
        from diffchunk.code.parsing.pool import start_idle

        start_idle(1)

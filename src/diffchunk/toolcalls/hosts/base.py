"""What the readers of all hosts share."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from diffchunk.cards.model import State
from diffchunk.toolcalls.log_files import Log
from diffchunk.toolcalls.model import Call

Record = dict[str, Any]

_CUT_SHORT = re.compile(r"abort|interrupt|cancel|timed out|timeout|killed", re.IGNORECASE)
_SUBAGENT_ID = re.compile(r"[\w-]{1,100}")


class Subagent(NamedTuple):
    """A subagent of the session."""

    place: int  # This many of the session's calls came before it.
    log: Log | None  # It is None if the log is missing.


def text_of(content: Any) -> str:
    """Content is text, or a list of blocks."""
    if isinstance(content, list):
        return "\n".join(block["text"] for block in content if isinstance(block.get("text"), str))
    return content if isinstance(content, str) else ""


def arguments_of(raw: Any) -> Record:
    arguments = json.loads(raw) if isinstance(raw, str) else raw
    if not isinstance(arguments, dict):
        raise TypeError(raw)
    return arguments


def fail_without_status(call: Call) -> None:
    """A call that has no exit status was refused, unless its output says that it was cut short."""
    call.state, call.was_refused = State.FAILED, not _CUT_SHORT.search(call.output)


class Host(ABC):
    """Reads the records of one log."""

    def __init__(self) -> None:
        self.calls: list[Call] = []
        self.session_id: str | None = None
        self._subagents: dict[str, int] = {}  # For the id of each subagent, this says how many calls came before it.
        self.workspace: str | None = None
        self._waiting: dict[str, Call] = {}

    @abstractmethod
    def read(self, record: Record) -> bool:
        """Whether the record is one of this host's. One of a known type but another shape raises."""

    def subagents(self, log: Log, zipped: list[Log]) -> Iterator[Subagent]:
        """The subagents of the log that was read. `zipped` has the other logs of its zip."""
        for subagent, place in self._subagents.items():
            if _SUBAGENT_ID.fullmatch(subagent):
                path = next((path for path in self._paths_of(subagent, log.path) if path.is_file()), None)
                yield Subagent(place, Log(path) if path else None)

    def _paths_of(self, subagent: str, log: Path) -> Iterable[Path]:
        """Where a subagent's log may be, given that of the session."""
        return ()

    def _start(self, call_id: str, name: str, arguments: Any) -> Call:
        call = self._waiting[call_id] = Call(str(name), arguments_of(arguments), self.workspace, id=call_id)
        self.calls.append(call)
        return call

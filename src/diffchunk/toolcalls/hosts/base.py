"""What the readers of all hosts share."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from diffchunk.toolcalls.model import Call

Record = dict[str, Any]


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


class Host(ABC):
    """Reads the records of one log."""

    def __init__(self) -> None:
        self.calls: list[Call] = []
        self.helpers: dict[str, int] = {}  # The id of each subagent, and how many calls came before it.
        self.unreadable = 0  # Edits that the log speaks of, and that no call here tells.
        self.workspace: str | None = None
        self._waiting: dict[str, Call] = {}

    @abstractmethod
    def read(self, record: Record) -> bool:
        """Whether the record is one of this host's. One of a known type but another shape raises."""

    def logs_of(self, helper: str, log: Path) -> Iterable[Path]:
        """Where a subagent's log may be, given that of the session."""
        return ()

    def _start(self, call_id: str, name: str, arguments: Any) -> Call:
        call = self._waiting[call_id] = Call(str(name), arguments_of(arguments), self.workspace)
        self.calls.append(call)
        return call

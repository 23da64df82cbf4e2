"""What a review record holds."""

import re
from dataclasses import dataclass, field
from typing import Any

from diffchunk.git.model import Resolved

SEVERITIES = BLOCKER, WARNING, NOTE = ("blocker", "warning", "note")
DEFAULT_SEVERITY = WARNING
MERGED = "merged"  # The side of a finding whose line counts in the result of a predicted merge.
ID_PREFIX = "rv-"

_ID = re.compile(ID_PREFIX + "[a-z0-9]{6}")


def is_record_id(text: str) -> bool:
    return bool(_ID.fullmatch(text.strip()))


@dataclass(frozen=True)
class Review:
    """The change that a review record pinned. What is read through it counts in that record."""

    id: str
    old_attributes: bool = False  # As in `Revisions`.


@dataclass(frozen=True)
class Position:
    """A line in a hunk of the whole change. An added line's `old` is the number of the next old line, and so on."""

    sign: str
    old: int
    new: int


@dataclass(frozen=True)
class Finding:
    """A remark on some lines. `first` and `last` are set if all of them lie in one hunk of the whole change."""

    path: str
    line: int | None
    text: str
    severity: str = DEFAULT_SEVERITY
    side: str = "new"
    end_line: int | None = None
    line_text: str = ""
    outdated: bool = False
    old_path: str | None = None
    first: Position | None = None
    last: Position | None = None
    check: str = ""  # Which check of `diffchunk review` made it, if one did.

    @property
    def blocks(self) -> bool:
        return self.severity == BLOCKER

    @property
    def place(self) -> str:
        """Such as `cart.py:12-14`."""
        lines = f":{self.line}" + (f"-{self.end_line}" if self.end_line else "") if self.line else ""
        return self.path + lines + {"old": " (old side)", MERGED: " (merged file)"}.get(self.side, "")


@dataclass(frozen=True)
class PlannedPart:
    """One part of the digest."""

    tokens: int
    about: str  # Its topics.
    paths: list[str]


@dataclass(frozen=True)
class Plan:
    """Who reads which parts. Parts are numbered from 1."""

    max_tokens: int  # The budget that the parts were cut for.
    parts: list[PlannedPart]
    readers: list[list[int]]
    left_out: list[int]

    def tokens(self, numbers: list[int]) -> int:
        """What some parts cost together."""
        return sum(self.parts[number - 1].tokens for number in numbers)


@dataclass(frozen=True)
class Pin:
    """The change that a record is about. A range has its sides here, and a diff file is copied."""

    place: str  # The repository's top folder, or the diff file.
    rev_range: str = ""
    since: str = ""
    settings: dict[str, Any] = field(default_factory=dict)
    shown: Resolved | None = None
    whole: Resolved | None = None  # It differs from `shown` in a record that was started with `since`.
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Record:
    """A review record, as it stands."""

    id: str
    created: str
    name: str
    pin: Pin
    plan: Plan
    findings: list[Finding]
    unread_parts: list[int]
    also_read: list[str]  # The files that were read with `read_file`.

"""A site is one place of change: an edited line, or a run of lines that came or went."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from diffchunk.digest.files import Side
from diffchunk.symbols.units import Unit


class Kind(Enum):
    EDITED = auto()  # It has old and new lines, and says how they differ.
    ADDED = auto()
    DROPPED = auto()
    NEW_CODE = auto()  # A whole definition or file.
    REMOVED_CODE = auto()
    MOVED = auto()  # It says where some new lines came from. What differs in them has sites of its own.


class Edit(NamedTuple):
    """Some text that took the place of another, and what stands round it in the new line."""

    old: bytes
    new: bytes
    before: bytes
    after: bytes


@dataclass(slots=True, eq=False)
class Site:
    kind: Kind
    old: Side
    olds: list[int]
    new: Side
    news: list[int]
    position: int  # The new line that it stands at or before.
    edits: tuple[Edit, ...] = ()
    pieces: tuple[bytes, ...] = ()  # The unchanged text before, between and after the edits.
    indentation: str = ""  # How it changed, where that has meaning.
    unit: Unit | None = None  # The definition that was added, removed or moved.
    is_moved: bool = False  # It stands in code that moved.
    is_folded: bool = False
    is_proven: bool = False  # Its edits are its whole change, nesting included.


def indentation_change(old: bytes, new: bytes) -> str:
    if old == new:
        return ""
    if old.startswith(new) or new.startswith(old):
        return f"indent {len(new) - len(old):+}"
    return f"indent {_spelled(old)} → {_spelled(new)}"


def _spelled(indentation: bytes) -> str:
    tabs, spaces = indentation.count(b"\t"), indentation.count(b" ")
    return " and ".join(f"{number} {name}" for number, name in ((tabs, "tabs"), (spaces, "spaces")) if number)

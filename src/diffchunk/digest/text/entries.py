"""The text of a digest before it is cut into parts."""

from enum import StrEnum
from typing import NamedTuple

from diffchunk.digest.model import Topic


class Role(StrEnum):
    """What a row tells of."""

    NONE = ""
    MOVE = "move"
    CHANGED_MOVE = "changed move"  # Its nesting changed.
    MOVED_EDIT = "edit in a move"
    MOVED_LINE = "line in a move"
    REPEATED_EDIT = "edit"
    EXCEPTION = "exception"


class Row(NamedTuple):
    place: str  # The definition that it is in. It is written above the row, unless the row before has the same.
    text: str  # If it starts with "@ ", it names its place by itself.
    role: Role = Role.NONE


class Entry(NamedTuple):
    """What the digest says about one file or one repeated edit."""

    topic: Topic
    heading: str
    files: list[int]  # The sections of the diff that it tells of, by index.
    rows: list[Row]

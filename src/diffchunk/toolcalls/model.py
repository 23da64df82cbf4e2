"""A tool call from any host, and the card that it becomes."""

from dataclasses import dataclass, field
from typing import Any, Literal

from diffchunk.diff.document import Diff, Lines
from diffchunk.diff.ranges import MINUS, PLUS
from diffchunk.errors import DiffchunkError
from diffchunk.git.patch import MOST_CONTEXT, hunks_between

State = Literal["done", "running", "failed", "dry run"]


@dataclass
class Change:
    """What happens to one path. `verb` is a word for people, such as modified, appended or moved."""

    path: str
    verb: str
    hunks: list[Lines] = field(default_factory=list)
    numbered: bool = False  # whether the hunks' line numbers are the file's
    sources: list[str] = field(default_factory=list)  # what it was moved or copied from
    note: str = ""

    @property
    def additions(self) -> int:
        return sum(hunk.signs.count(PLUS) for hunk in self.hunks)

    @property
    def deletions(self) -> int:
        return sum(hunk.signs.count(MINUS) for hunk in self.hunks)


@dataclass
class Call:
    name: str
    arguments: dict[str, Any]
    workspace: str | None = None
    state: State = "running"
    output: str = ""
    reported: list[Change] | None = None  # what the host says has changed


@dataclass
class Card:
    label: str
    state: State
    changes: list[Change] = field(default_factory=list)
    workspace: str | None = None
    folder: str | None = None  # what relative paths start from, if not the workspace
    command: str = ""
    output: str = ""
    risks: list[str] = field(default_factory=list)

    @property
    def takes_effect(self) -> bool:
        return self.state in ("done", "running")

    @property
    def kind(self) -> str:
        if not self.changes:
            return "terminal"
        return "diff" if self.takes_effect and any(change.hunks for change in self.changes) else "info"


def missing_extra(package: str) -> DiffchunkError:
    return DiffchunkError(
        f"This needs {package}, from diffchunk's `cards` extra.",
        'In a checkout of diffchunk, run `pip install ".[cards]"` or `uv tool install ".[cards]"`.',
    )


def as_bytes(text: str) -> bytes:
    return text.encode("utf-8", "backslashreplace")


def hunks_of(text: bytes) -> list[Lines]:
    """The hunks of one file, from text that starts at an `@@` line. Empty if they are not sound."""
    diff = Diff.of(b"--- a\n+++ a\n" + text)
    if len(diff.sections) != 1 or diff.sections[0].warning:
        return []
    with diff.open() as reader:
        return list(reader.content(diff.sections[0]))


def replacement(old: str, new: str) -> list[Lines]:
    """A block and what takes its place, with the lines that they share as context."""
    ended = all(text.endswith("\n") or not text for text in (old, new))
    before, after = (as_bytes(text if ended or not text else text + "\n") for text in (old, new))
    return hunks_of(hunks_between(before, after, MOST_CONTEXT)[1:])


def written(path: str, text: str, verb: str = "written") -> Change:
    """`verb` is added for a new file, appended, or written where nobody knows what was there before."""
    note = "Whatever the file held before is replaced, and is not known." * (verb == "written")
    return Change(
        path, verb, replacement("", text.removesuffix("\n") + "\n" * bool(text)), verb != "appended", note=note
    )

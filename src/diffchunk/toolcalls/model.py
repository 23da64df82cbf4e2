"""A tool call from any host, and the changes that can be made out of its arguments."""

from dataclasses import dataclass
from typing import Any

from diffchunk.cards.model import Change, State
from diffchunk.diff.document import Diff, Lines
from diffchunk.errors import DiffchunkError
from diffchunk.git.patch import MOST_CONTEXT, hunks_between
from diffchunk.text.plain import as_bytes

STOPPED = -1  # This is the exit code of a command that the host ended, as after a timeout.


@dataclass(eq=False)
class Call:
    name: str
    arguments: dict[str, Any]
    workspace: str | None = None
    state: State = State.RUNNING
    output: str = ""
    reported: list[Change] | None = None  # The host says that these have changed.
    exit_code: int | None = None  # A command has one, if the host gives it.
    was_refused: bool = False  # It failed before anything was run.
    has_output: bool = True  # The log lacks what a command in the background printed, unless the agent asked for it.
    id: str = ""  # It is empty where a host may use an id twice.
    folder_is_known: bool = True  # It is not where a shell keeps its folder, and went somewhere that can't be told.

    def end(self, exit_code: int) -> None:
        self.exit_code, self.state = exit_code, State.FAILED if exit_code else State.DONE


def missing_extra(package: str) -> DiffchunkError:
    return DiffchunkError(
        f"This needs {package}, from diffchunk's `cards` extra.",
        'In a checkout of diffchunk, run `pip install ".[cards]"` or `uv tool install ".[cards]"`.',
    )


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
    note = "Whatever the file held before is replaced, and is not known." if verb == "written" else ""
    lines = replacement("", text.removesuffix("\n") + "\n" if text else "")
    return Change(path, verb, lines, numbered=verb != "appended", note=note, counts_are_unsure=verb == "written")

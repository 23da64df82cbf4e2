"""What a card shows, whether it came from a diff or from an agent's call."""

from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto

from diffchunk.diff.document import Lines
from diffchunk.diff.ranges import MINUS, PLUS
from diffchunk.digest.model import Edit
from diffchunk.digest.reading import Run
from diffchunk.records.model import Finding


class State(StrEnum):
    """How far the call behind a card has come."""

    DONE = "done"
    RUNNING = "running"
    FAILED = "failed"
    DRY_RUN = "dry run"
    UNKNOWN = "outcome unknown"  # The call was made, and the log does not say how it ended.


class Link(Enum):
    """What a click on a path opens."""

    LINE = auto()
    FILE = auto()  # The checkout has another version, in which the line may be anywhere.
    NOTHING = auto()


@dataclass
class Folds:
    """What the digest says about one file. A line is named by its sign and its number."""

    runs: list[Run] = field(default_factory=list)  # The class of each changed line.
    moves: list[Edit] = field(default_factory=list)  # What there is to say about the code that moved here.
    other_ends: dict[tuple[str, int], tuple[str, int]] = field(default_factory=dict)  # A moved line's other place.
    repeats: dict[tuple[str, int], list[int]] = field(default_factory=dict)  # The repeated edits that explain a line.


@dataclass
class Change:
    """What happens to one path. `verb` is a word for people, such as modified, appended or moved."""

    path: str
    verb: str
    hunks: list[Lines] = field(default_factory=list)
    numbered: bool = False  # Whether the hunks' line numbers are the file's.
    sources: list[str] = field(default_factory=list)  # What it was moved or copied from.
    note: str = ""
    findings: list[Finding] = field(default_factory=list)  # A page leaves these out, and places its threads itself.
    folds: Folds = field(default_factory=Folds)
    text: bytes | None = None  # The whole new file, if more of it can be shown.
    keeps_long_lines: bool = False  # What is cut from a long line stays in the card, where it can be opened.
    is_coloured: bool = True
    link: Link = Link.LINE
    counts_are_unsure: bool = False  # The lines are those of the call, and the file may have changed in more or fewer.

    @property
    def additions(self) -> int:
        return sum(hunk.signs.count(PLUS) for hunk in self.hunks)

    @property
    def deletions(self) -> int:
        return sum(hunk.signs.count(MINUS) for hunk in self.hunks)


@dataclass
class Card:
    label: str
    state: State
    changes: list[Change] = field(default_factory=list)
    workspace: str | None = None
    folder: str | None = None  # What relative paths start from, if not the workspace.
    command: str = ""
    output: str = ""
    risks: list[str] = field(default_factory=list)
    folder_is_known: bool = True
    did_more: bool = False  # The command did more than its changes show.
    has_unread_edits: bool = False  # The command may have changed files in a way that `changes` does not show.
    unknown_programs: list[str] = field(default_factory=list)  # The command ran these, which may change files.
    failed_later: bool = False  # The changes were made, and then something else in the command failed.

    @property
    def takes_effect(self) -> bool:
        return self.state in (State.DONE, State.RUNNING, State.UNKNOWN)

    @property
    def kind(self) -> str:
        if not self.changes:
            return "terminal"
        return "diff" if self.takes_effect and any(change.hunks for change in self.changes) else "info"

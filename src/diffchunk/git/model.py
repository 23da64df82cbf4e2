"""What is asked of a repository and what comes back. All of it can cross to another process."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

HEAD = "HEAD"

# These sides of a comparison are not commits.
NOTHING = "nothing"
INDEX = "staged"
WORKING = "working"

EMPTY_TREES = (  # The first is its id by SHA-1, and the second by SHA-256.
    "4b825dc642cb6eb9a060e54bf8d69288fbee4904",
    "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321",
)
FILE, EXECUTABLE, LINK, SUBMODULE, FOLDER = 0o100644, 0o100755, 0o120000, 0o160000, 0o040000


def side_name(side: str) -> str:
    """A commit's id, or one of the other sides, as people read it."""
    return {INDEX: "the index", WORKING: "the working tree", NOTHING: "nothing"}.get(side, side[:10])


@dataclass(frozen=True)
class Revisions:
    """A change in a repository. `repo_path` is any folder inside it."""

    repo_path: str | Path
    rev_range: str = ""
    since: str = ""
    index_file: str | None = None  # It stands in place of the repository's own, as when git hands one to a hook.
    old_attributes: bool = False  # With it, a change can't mark its own files as binary or generated.
    pinned: "Resolved | None" = None  # A review record's sides stand in place of those of the range.
    earlier: "Resolved | None" = None  # This is the change as it was when the record that `since` names was started.


@dataclass(frozen=True)
class Location:
    worktree: Path | None
    git_dir: Path
    common_dir: Path

    @property
    def root(self) -> Path:
        return self.worktree or self.git_dir


@dataclass(frozen=True)
class Layer:
    """Changes on top of a commit that exist only in memory, such as a replayed change or a copy of uncommitted work."""

    changes: "tuple[Delta, ...]" = ()
    blobs: Mapping[str, bytes] = field(default_factory=dict, compare=False, repr=False)  # git may lack these.


@dataclass(frozen=True)
class Resolved:
    """A range with its names resolved to ids."""

    old: str
    new: str
    start: str = NOTHING  # The range's commits are those of `tip` that `start` lacks.
    tip: str = NOTHING
    ahead: int = 0
    behind: int = 0
    untracked: bool = False
    warnings: tuple[str, ...] = ()
    message: str = ""  # A range of one commit has that commit's message.
    names: tuple[str, ...] = ()  # These are the two ends of A..B or A...B, as they were written.
    old_layer: Layer = Layer()
    new_layer: Layer = Layer()
    # It names the earlier version that the changes are measured from, and says how the commits compare.
    since: str = ""
    conflicted: tuple[str, ...] = ()  # Replaying the earlier version left a conflict in these files.

    def side(self, side: str) -> tuple[str, Layer]:
        """The commit or other side that "old" or "new" stands for, and what lies on top of it."""
        return (self.old, self.old_layer) if side == "old" else (self.new, self.new_layer)

    def label(self, side: str) -> str:
        """A side as people read it."""
        revision, layer = self.side(side)
        if side == "old" and self.since:
            return "the earlier version"
        return f"uncommitted work on {side_name(revision)}" if layer.changes else side_name(revision)


class Stage(StrEnum):
    """How far an uncommitted change to a file has come."""

    STAGED = "staged"
    UNSTAGED = "unstaged"
    PARTLY_STAGED = "partly staged"
    UNTRACKED = "untracked"


@dataclass
class BuildFacts:
    """What is learnt while a diff is built and does not stand in its text. The keys are paths."""

    generated: dict[str, bool] = field(default_factory=dict)  # `linguist-generated` or the file itself says this.
    categories: dict[str, str] = field(default_factory=dict)  # `diffchunk-category` says this, right or wrong.
    marker_sizes: dict[str, int] = field(default_factory=dict)
    binary_sizes: dict[str, int] = field(default_factory=dict)
    stages: dict[str, str] = field(default_factory=dict)  # The values are those of `Stage`.
    warnings: list[str] = field(default_factory=list)


class Version(NamedTuple):
    mode: int
    id: str


class Delta(NamedTuple):
    path: bytes
    old: Version | None
    new: Version | None
    old_path: bytes | None = None
    similarity: int = 0


@dataclass(frozen=True)
class ChangedLine:
    """A removed line has the number that it had before the commit."""

    path: str
    line: int
    sign: str
    text: str


@dataclass(frozen=True)
class Commit:
    id: str
    parents: tuple[str, ...]
    time: int
    date: str
    author: str
    subject: str
    brought: int = 0  # A merge on the first-parent line brought in this many commits.
    merged_by: str | None = None  # This merge brought in a commit that is off that line.
    body: str = ""
    branches: tuple[str, ...] = ()  # These branches stand at it.
    same_as: str | None = None  # This commit on the other side of the range has the same patch.
    lines: tuple[ChangedLine, ...] = ()  # A search of its changes found these.

    @property
    def message(self) -> str:
        return f"{self.subject}\n\n{self.body}".strip()


@dataclass(frozen=True)
class Clash:
    line: int  # It counts in the file as git would leave it, markers included.
    ours: list[str]
    theirs: list[str]


@dataclass(frozen=True)
class Conflict:
    path: str
    kind: str
    clashes: list[Clash] = field(default_factory=list)


class Merged(NamedTuple):
    """The result of a merge in memory. Its objects can be read for as long as the engine is open."""

    conflicts: list[Conflict]
    warnings: list[str]
    changes: list[Delta]  # They lead from our side to the result. A file with a clash has conflict markers.

"""What the API gives back."""

from dataclasses import dataclass, field

from diffchunk.diff.model import Status


@dataclass(frozen=True, slots=True)
class FileInfo:
    """One file section. A path appears more than once in a diff of several commits."""

    path: str
    status: Status
    additions: int
    deletions: int
    binary: bool
    old_path: str | None
    skipped: str | None
    category: str
    chunks: range
    commit: str | None
    stage: str | None = None  # Uncommitted work is staged, unstaged, partly staged or untracked.


@dataclass(frozen=True, slots=True)
class ChunkInfo:
    """What one chunk holds."""

    number: int
    files: dict[str, int]  # Each path has its number of lines.
    lines: int
    tokens: int
    part: int | None  # The parts of a split file are numbered from 1.


@dataclass(frozen=True, slots=True)
class Hit:
    """A line that a search found. In a search of the tree, `sign` is empty and there is no `chunk`."""

    path: str
    line: int
    sign: str
    chunk: int | None
    text: str
    skipped: str | None
    within: str = ""  # `OpenDiff.locate` fills in the definition round it, and the lines before and after it.
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class SearchResult:
    """The hits that were asked for, and how many hits and files there are in all."""

    hits: list[Hit]
    total: int
    files: int
    not_searched: list[str] = field(default_factory=list)  # These files of the tree are too large.


@dataclass(frozen=True, slots=True)
class FileText:
    """A whole file, as one side of the change has it."""

    path: str
    revision: str  # It is a commit's id, "staged" or "working".
    lines: list[str]  # They have no line endings.

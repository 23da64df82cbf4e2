"""What the API gives back."""

from dataclasses import dataclass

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


@dataclass(frozen=True, slots=True)
class ChunkInfo:
    number: int
    files: dict[str, int]  # lines by path
    lines: int
    tokens: int
    part: int | None  # which part of a split file it is, from 1


@dataclass(frozen=True, slots=True)
class Hit:
    path: str
    line: int
    sign: str
    chunk: int | None
    text: str
    skipped: str | None


@dataclass(frozen=True, slots=True)
class SearchResult:
    hits: list[Hit]
    total: int
    files: int

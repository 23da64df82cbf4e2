"""What the index records: places and counts, never content."""

from array import array
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from operator import attrgetter
from typing import Literal, NamedTuple

from diffchunk.diff.stretches import Stretches, stretches_of

Status = Literal["added", "deleted", "modified", "renamed", "copied"]


class Kind(Enum):
    """What a section holds."""

    FILE = auto()
    SUBMODULE_LOG = auto()  # A submodule's header, with the subjects of its commits under it.
    NOTE = auto()  # Text between files, such as a commit message.
    NOTICE = auto()  # A note that reports a change, such as "Only in new: a.c".
    REST_OF_LINE = auto()  # What was cut from a line that is longer than a reply.


_TEXT_KINDS = (Kind.NOTE, Kind.NOTICE, Kind.REST_OF_LINE)


class Hunk(NamedTuple):
    """A span of the diff. It starts with its `@@` line, unless `header` stands in for that."""

    start: int
    end: int
    lines: int  # This, the weight and the size count the @@ line.
    added: int
    removed: int
    weight: int
    size: int
    header: bytes = b""
    cut: tuple[int, int] | None = None  # This span is left out of a line that is too long for a reply.

    @staticmethod
    def spanning(start: int, end: int) -> "Hunk":
        """A bare span, for reading bytes whose counts don't matter."""
        return Hunk(start, end, lines=0, added=0, removed=0, weight=0, size=0)

    @property
    def numbers(self) -> tuple[int, ...]:
        return self[:7]


_WIDTH = 7  # Each hunk has this many numbers in `Section.rows`: those of `Hunk.numbers`.


@dataclass(slots=True, eq=False)
class Section:
    """One file's part of the diff or, with no path, a note: text between files, such as a commit message."""

    path: str = ""
    old_path: str | None = None
    status: Status = "modified"
    binary: bool = False
    commit: str | None = None
    additions: int = 0
    deletions: int = 0
    kind: Kind = Kind.FILE
    parents: int = 1  # This is the number of marker columns. A combined diff has several.
    remark: str = ""  # It tells people what only the header says, such as a change of mode.
    warning: str = ""
    prefixes: tuple[str, ...] = ()  # These stood before the path in the `---` and `+++` lines of a plain diff.
    about: str = ""  # A note goes with this file.
    # These are the header's span, what stands in for a binary payload after it, and the measure of both.
    start: int = 0
    end: int = 0
    summary: bytes = b""
    header_lines: int = 0
    header_weight: int = 0
    header_size: int = 0
    # The hunks are kept flat, since an object for each would be most of the memory.
    rows: "array[int]" = field(default_factory=lambda: array("q"))
    headers: dict[int, bytes] | None = None  # The key is the hunk's start.
    stretches: list[Stretches] | None = None  # Only long hunks have these.
    last_line: int = 0
    substantive: bool = False  # It is known to change more than whitespace.
    undecodable: bool = False

    def __reduce__(self) -> tuple[type["Section"], tuple[object, ...]]:
        """Workers send indexes, and this is several times as fast as the usual way to pickle slots."""
        return Section, _FIELDS_OF(self)

    @property
    def is_text(self) -> bool:
        """Whether its lines are plain text, with no `@@` lines and no markers."""
        return self.kind in _TEXT_KINDS

    @property
    def names(self) -> tuple[str, ...]:
        return (self.path, self.old_path) if self.old_path else (self.path,)

    @property
    def hunk_count(self) -> int:
        return len(self.rows) // _WIDTH

    @property
    def lines(self) -> int:
        return self.header_lines + sum(self.rows[2::_WIDTH])

    @property
    def weights(self) -> "array[int]":
        return self.rows[5::_WIDTH]

    @property
    def weight(self) -> int:
        return self.header_weight + sum(self.weights)

    @property
    def size(self) -> int:
        return self.header_size + sum(self.rows[6::_WIDTH])

    def add(self, hunk: Hunk) -> None:
        self.rows.extend(hunk.numbers)
        if hunk.header:
            self.headers = self.headers or {}
            self.headers[hunk.start] = hunk.header

    def measure_long(self, start: int, data: bytes) -> tuple[int, int]:
        """Measure many lines of a hunk, and keep what will help to split it."""
        self.stretches = self.stretches or []
        self.stretches.append(found := stretches_of(start, data))
        return found.weights[-1], found.sizes[-1]

    def numbers(self) -> Iterator[tuple[int, ...]]:
        """`Hunk.numbers` for each hunk, without the cost of making one."""
        return zip(*[iter(self.rows)] * _WIDTH, strict=True)

    def hunk(self, index: int) -> Hunk:
        row = self.rows[index * _WIDTH : (index + 1) * _WIDTH]
        return Hunk._make((*row, self.headers.get(row[0], b"") if self.headers else b"", None))

    def hunks(self) -> Iterator[Hunk]:
        return map(self.hunk, range(self.hunk_count))


_FIELDS_OF = attrgetter(*Section.__slots__)


@dataclass(slots=True)
class Index:
    sections: list[Section]
    warnings: list[str]  # These are not about any one section.
    checksum: int

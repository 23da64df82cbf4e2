"""A finished digest. It is plain data, so that it can be cached and can cross to another process."""

from collections import Counter
from collections.abc import Container, Iterable
from dataclasses import dataclass
from enum import IntEnum, StrEnum
from typing import Any, NamedTuple

LEGEND = (
    "Rows start with a line number, or follow on. `7 a [-old-]{+new+}` is an edit, `=7` context, `-7` a dropped line "
    "(numbered where it was). `+7` is a new line, as is a plain row in new code. Moved code shows only what differs."
)


class Fate(StrEnum):
    """The class of a changed line. Each has exactly one."""

    SHOWN = "shown"
    MOVED = "moved"
    REPEATED = "repeated"
    LAYOUT = "layout"
    REMOVED = "removed"
    GENERATED = "generated"


class Topic(IntEnum):
    """The headings of a digest, in their order."""

    TOTALS = -1
    BROKEN = 0
    MESSAGES = 1
    EDITS = 2
    REPEATS = 3
    WEAKENED_TESTS = 4
    CONFIGURATION = 5
    NEW_SOURCE = 6
    TESTS = 7
    DOCS = 8
    TRANSLATIONS = 9
    REMOVED = 10
    MOVED = 11
    OTHER = 12


TITLES = {
    Topic.BROKEN: "Broken uses",
    Topic.MESSAGES: "Text between the files",
    Topic.EDITS: "Edits to source",
    Topic.REPEATS: "Repeated edits",
    Topic.WEAKENED_TESTS: "Tests that lost something",
    Topic.CONFIGURATION: "Migrations and configuration",
    Topic.NEW_SOURCE: "New source",
    Topic.TESTS: "Other tests",
    Topic.DOCS: "Docs",
    Topic.TRANSLATIONS: "Translations",
    Topic.REMOVED: "Removed files",
    Topic.MOVED: "Moved code and renamed files",
    Topic.OTHER: "Not shown",
}


class Role(StrEnum):
    """What a row is to a page."""

    NONE = ""
    MOVE = "move"
    CHANGED_MOVE = "changed move"  # Its nesting changed, or it holds repeated edits. No row under it shows either.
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
    files: list[int]  # The sections of the diff that it tells of, by index. It is in the scope of any of them.
    rows: list[Row]


class Run(NamedTuple):
    """Changed lines in a row that have the same class."""

    sign: str
    first: int
    last: int
    fate: Fate
    source: str = ""  # For added lines that moved: where the first came from, as path:line.


@dataclass
class Digest:
    """`runs` has every changed line, by the index of its file's section."""

    entries: list[Entry]
    runs: dict[int, list[Run]]

    def totals(self, files: Iterable[int]) -> Counter[Fate]:
        """How many changed lines of these files are in each class."""
        found: Counter[Fate] = Counter()
        for file in files:
            for run in self.runs.get(file, ()):
                found[run.fate] += run.last - run.first + 1
        return found

    def entries_about(self, files: Container[int]) -> list[Entry]:
        """The entries that tell of any of these files."""
        return [entry for entry in self.entries if not entry.files or any(file in files for file in entry.files)]

    def packed(self) -> list[Any]:
        """The digest as plain values, which JSON takes."""
        return [self.entries, list(self.runs.items())]

    @staticmethod
    def unpacked(values: list[Any]) -> "Digest":
        """The reverse of `packed`."""
        entries, runs = values
        return Digest(
            [
                Entry(Topic(topic), heading, files, [Row(place, text, Role(role)) for place, text, role in rows])
                for topic, heading, files, rows in entries
            ],
            {
                file: [Run(sign, first, last, Fate(fate), source) for sign, first, last, fate, source in listed]
                for file, listed in runs
            },
        )

"""A finished digest, as data. The text, the JSON and the page each render it.

The edits cover every changed line exactly once. Lines that no edit names are the same on both sides.
"""

from collections.abc import Iterator
from enum import IntEnum, StrEnum

from msgspec import Struct


class Fate(StrEnum):
    """The class of a changed line. Each has exactly one."""

    SHOWN = "shown"
    MOVED = "moved"
    REPEATED = "repeated"
    LAYOUT = "layout"
    IMPORTS = "imports"
    COMMENTS = "comments"
    REMOVED = "removed"
    GENERATED = "generated"


class Topic(IntEnum):
    """The headings of a digest. `TITLES` has them in their order."""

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
    EXCEPTIONS = 13
    IMPORTS = 14
    LEFT_BEHIND = 15


TITLES = {
    Topic.LEFT_BEHIND: "Left behind",
    Topic.BROKEN: "Broken uses",
    Topic.EXCEPTIONS: "Possible slips",
    Topic.MESSAGES: "Text between the files",
    Topic.EDITS: "Edits to source",
    Topic.REPEATS: "Repeated edits",
    Topic.WEAKENED_TESTS: "Tests that lost something",
    Topic.CONFIGURATION: "Migrations and configuration",
    Topic.NEW_SOURCE: "New source",
    Topic.TESTS: "Other tests",
    Topic.IMPORTS: "Imports",
    Topic.DOCS: "Docs",
    Topic.TRANSLATIONS: "Translations",
    Topic.REMOVED: "Removed files",
    Topic.MOVED: "Moved code and renamed files",
    Topic.OTHER: "Not shown",
}


class Kind(StrEnum):
    """What became of some lines."""

    ADDED = "added"
    DROPPED = "dropped"
    REWRITTEN = "rewritten"  # The old lines gave way to new ones that have little in common with them.
    EDITED = "edited"  # A few words differ.
    SPACED = "spaced"  # Only whitespace differs.
    SAME = "same"  # The text is as it was, in the same place or where it came from.
    ARRIVED = "arrived"  # These three hold no lines. They tell of a move at its new place, at its old place,
    LEFT = "left"
    REORDERED = "reordered"  # and inside one function.


class Line(Struct, array_like=True, gc=False):
    """`text` has no line ending. It is left empty in lines that are folded on proof, and in generated files."""

    number: int
    text: str = ""
    is_changed: bool = False  # It is among the diff's changed lines.
    is_comment: bool = False  # It holds only a comment, and no tool reads that.


class Piece(Struct, array_like=True, gc=False):
    """A stretch of an edited line: text that stayed, and then what changed after it."""

    kept: str
    old: str = ""
    new: str = ""


class Span(Struct, array_like=True, gc=False):
    """Lines of a file, which is named by the index of its section and by its path."""

    file: int
    path: str
    first: int
    last: int


class Move(Struct, omit_defaults=True):
    old: Span
    new: Span
    name: str = ""  # A definition that moved has its names here.
    old_name: str = ""
    opening: str = ""  # The first line of what moved.
    nesting: str = ""  # How its indentation changed, where that has meaning, or the `#if` or access label above it.
    passed: tuple[int, int] | None = None  # The new lines that it changed places with.
    is_partial: bool = False  # Other lines stand between those that changed places.


class Edit(Struct, omit_defaults=True):
    """Some old lines, and the new ones that stand for them."""

    kind: Kind
    fate: Fate
    position: int  # The new line that it stands at or before.
    old_file: int  # The old lines of moved code lie in another file.
    old: list[Line] = []
    new: list[Line] = []
    pieces: list[Piece] = []
    spacing: str = ""  # How its indentation or other whitespace changed, where that may have meaning.
    shift: int = 0  # Moved code is indented this much further than it was.
    is_moved: bool = False  # It stands in code that moved.
    repeats: list[int] = []  # The numbers of the repeated edits that explain it.
    move: Move | None = None
    removed: str = ""  # What the old lines were, if they were a definition, as in "function total".
    is_scattered: bool = False  # Code that is told elsewhere stands between its removed lines.
    context: list[Line] = []  # The other new lines that it needs to be understood.


class Place(Struct, omit_defaults=True):
    """The edits in one definition, or in a stretch of a file outside any."""

    name: str
    edits: list[Edit]
    body_start: int = 0  # For a function: the line of its name.
    is_new: bool = False
    is_rewritten: bool = False
    whole: list[Line] = []  # All new lines of a function that is short or rewritten.
    lost_branch: bool = False  # What is left of it decides whether that is safe, so it always comes whole.
    parents: dict[int, Line] = {}  # For each new line that may be printed: the line that it is indented under.


class Trace(StrEnum):
    """What is known about a name that is now imported from elsewhere."""

    SAME = "same definition"
    OTHER = "other definition"
    UNKNOWN = "not traced"


class ImportChange(Struct, omit_defaults=True):
    """A name that a file gained, lost or now gets from elsewhere. A side that lacks it has no module."""

    name: str
    old_module: str = ""
    module: str = ""
    old_name: str = ""
    trace: Trace | None = None
    old_place: str = ""  # Where the two definitions stand, or else the modules' files.
    place: str = ""


class Caller(Struct, array_like=True):
    path: str
    line: int
    within: str
    is_sure: bool


class Callers(Struct, array_like=True):
    """The functions that call a changed definition on lines which the change leaves alone. Tests don't count."""

    name: str
    first: list[Caller]
    total: int
    has_new_signature: bool
    may_be_more: bool  # Its name is so common that it was looked for only near its home.


class FileDigest(Struct, omit_defaults=True):
    index: int  # That of its section in the diff.
    path: str
    old_path: str | None
    status: str
    category: str
    topic: Topic
    remarks: list[str] = []
    commit: str = ""
    is_binary: bool = False
    is_generated: bool = False
    places: list[Place] = []
    imports: list[ImportChange] = []
    callers: list[Callers] = []
    header: list[str] = []  # The lines that stand for a section which has no hunks that can be read.
    generated: list[tuple[str, int, int]] = []  # The sign, the first and the last of each run of generated lines.

    def edits(self) -> Iterator[Edit]:
        return (edit for place in self.places for edit in place.edits)


class Repeat(Struct, omit_defaults=True):
    """One edit, or several that are always made together, at many places."""

    number: int
    changes: list[Piece]  # Each has what stands before it at every place. For whole lines, there is one with no `kept`.
    example: Edit
    places: list[Span]
    files: list[int]
    is_lines: bool = False
    inside: str = ""  # For whole lines: the keyword of the block that holds them at every place, such as `if`.
    is_example_enough: bool = False  # The example has these changes and no other.


class Slip(StrEnum):
    DIFFERS = "differs"  # The new text is nearly the usual one.
    LACKS = "lacks"  # A change that goes with the others is missing.
    REMAINS = "remains"  # What the change replaces everywhere else is still here.


class Oddity(Struct, omit_defaults=True):
    """A place that seems to have been missed or mistyped."""

    slip: Slip
    path: str
    line: int
    text: str
    usual: Piece
    files: list[int]  # The changed files that it bears on.


class Renamed(Struct, omit_defaults=True):
    """Files whose paths changed alike: by a pattern with a star for each of `words`, or by a folder."""

    files: list[int]
    old: str
    new: str
    words: list[str] = []
    stayed: list[str] = []  # The few files that are still in the old folder.


class Digest(Struct, omit_defaults=True):
    files: list[FileDigest] = []
    repeats: list[Repeat] = []
    oddities: list[Oddity] = []
    renamed: list[Renamed] = []
    messages: list[str] = []  # The text between the files of a diff.
    unread: list[str] = []  # Unchanged files that could not be searched for old forms.

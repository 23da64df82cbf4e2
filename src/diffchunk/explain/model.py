"""What is known about a definition that someone asked for. Lines are those of the new side, unless said otherwise."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple


class Aspect(StrEnum):
    """What can be asked about a definition."""

    DEFINITION = "definition"
    OLD = "old"
    OVERRIDES = "overrides"
    CALLERS = "callers"
    CALLEES = "callees"
    TESTS = "tests"
    HISTORY = "history"


USUAL_ASPECTS = (Aspect.DEFINITION, Aspect.CALLERS, Aspect.CALLEES, Aspect.TESTS)


class Line(NamedTuple):
    number: int
    text: str
    changed: bool
    left_out: int = 0  # This many lines follow it and are not given: a long comment's rest, or a long type's method.
    left_out_changed: bool = False


@dataclass(frozen=True)
class Use:
    """A place that calls or names a definition."""

    path: str
    line: int
    within: str  # The function or the test that it stands in, if any.
    text: str
    sure: bool  # Otherwise only the name says that it means this definition.
    changed: bool  # The change touches this call.
    within_changed: bool  # The change touches the function round it.
    is_test: bool
    is_doubtful: bool = False  # Nothing is known of the value that it is called on.
    through: str = ""  # It names this definition instead: one that is overridden, or the name before a rename.


@dataclass(frozen=True)
class Callee:
    path: str
    line: int
    name: str
    signature: str
    summary: str  # The first line of its documentation.
    sure: bool
    changed: bool


class Kinship(StrEnum):
    OVERRIDES = "overrides"
    OVERRIDDEN_BY = "overridden by"
    PARALLEL = "parallel to"  # Both override the same definition.
    DERIVES_FROM = "derives from"
    BASE_OF = "base of"


@dataclass(frozen=True)
class Relative:
    kinship: Kinship
    path: str
    line: int
    name: str
    signature: str
    sure: bool
    changed: bool


@dataclass(frozen=True)
class Origin:
    """A commit that last touched some of the lines that the change removes."""

    id: str
    date: str
    author: str
    subject: str
    body: str
    lines: list[int]  # They are those of the old side.
    is_boundary: bool  # The clone has nothing before it, so the lines may be older.


class Status(StrEnum):
    UNCHANGED = "unchanged"
    CHANGED = "changed"
    ADDED = "added"
    REMOVED = "removed"


class Choice(NamedTuple):
    path: str
    line: int
    name: str
    kind: str
    status: Status


@dataclass
class Explanation:
    """For a removed definition, `path` and `line` are those of the old side. What was not asked for is empty."""

    asked: str
    path: str
    line: int
    name: str
    kind: str
    status: Status
    old_path: str | None = None
    old_name: str | None = None
    definition: list[Line] = field(default_factory=list)
    old: list[Line] = field(default_factory=list)
    relatives: list[Relative] = field(default_factory=list)
    callers: list[Use] = field(default_factory=list)
    callees: list[Callee] = field(default_factory=list)
    tests: list[Use] = field(default_factory=list)
    history: list[Origin] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    is_partial: bool = False  # Another try might find more.


@dataclass
class Unanswered:
    """A name that means several definitions, or none."""

    asked: str
    reason: str
    choices: list[Choice] = field(default_factory=list)


class Answer(NamedTuple):
    """One of the two is there."""

    explanation: Explanation | None = None
    unanswered: Unanswered | None = None

    @property
    def asked(self) -> str:
        found = self.explanation or self.unanswered
        return found.asked if found else ""

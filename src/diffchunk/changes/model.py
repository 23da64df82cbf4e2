"""What is found out about a change to code."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

NO_PARSER = "no parser"  # This is the detail of a file that is no code, or is generated.


class Change(StrEnum):
    ADDED = "added"
    REMOVED = "removed"
    RENAMED = "renamed"
    MOVED = "moved"
    SIGNATURE = "signature"
    BODY = "body"


@dataclass(frozen=True, slots=True)
class SymbolChange:
    """A definition that changed.

    Two kinds have no name: "other" stands for a file's lines outside any definition, and "file" for a whole file.
    """

    path: str
    line: int  # It counts in the old file for what was removed.
    name: str
    kind: str
    change: Change
    public: bool = False
    breaking: str | None = None  # Why callers outside the repository may break.
    old_path: str | None = None
    old_name: str | None = None
    detail: str = ""


@dataclass(frozen=True, order=True)
class BrokenUse:
    """A use in the new tree that no longer resolves, or whose arguments no longer fit."""

    path: str
    line: int
    name: str
    reason: str


@dataclass(frozen=True)
class NotParsed:
    """A code file that nothing can be said about."""

    path: str
    reason: str
    may_pass: bool = False  # Another try might parse it, say on a machine that is less busy.


class Alarm(NamedTuple):
    """What is wrong with a use. With a `doubt`, it is only possibly broken."""

    name: str
    reason: str
    doubt: str = ""


@dataclass
class BrokenUses:
    """What a search for broken uses found, and how far it could see."""

    sure: list[BrokenUse] = field(default_factory=list)
    possible: list[BrokenUse] = field(default_factory=list)
    not_parsed: list[NotParsed] = field(default_factory=list)
    resolved: list[str] = field(default_factory=list)  # The languages whose imports and calls were checked.
    by_name: list[str] = field(default_factory=list)  # The languages where references were matched by name.
    not_checked: list[str] = field(default_factory=list)  # What was passed over, in words for people.

    def add(self, other: "BrokenUses") -> None:
        """Take in what another search found. A place that both found is kept once."""
        known = {(use.path, use.line) for use in self.sure}
        self.sure = sorted([*self.sure, *(use for use in other.sure if (use.path, use.line) not in known)])
        known = {(use.path, use.line) for use in self.sure}
        possible = {(use.path, use.line): use for use in (*other.possible, *self.possible)}
        self.possible = sorted(use for place, use in possible.items() if place not in known)
        self.not_parsed = list(dict.fromkeys([*self.not_parsed, *other.not_parsed]))
        self.not_checked = list(dict.fromkeys([*self.not_checked, *other.not_checked]))
        self.resolved = sorted({*self.resolved, *other.resolved})
        self.by_name = sorted({*self.by_name, *other.by_name})


@dataclass
class SymbolReport:
    """The symbols that a change touches, and the uses that it breaks."""

    symbols: list[SymbolChange] = field(default_factory=list)
    broken: BrokenUses = field(default_factory=BrokenUses)
    not_parsed: list[NotParsed] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

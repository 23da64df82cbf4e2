"""What is known about a file's code, and what is found out about a change."""

from dataclasses import astuple, dataclass, field
from enum import StrEnum
from functools import cached_property, partial
from operator import attrgetter
from sys import intern
from typing import Any, NamedTuple

FUNCTIONS = ("function", "method")
TYPES = ("class", "interface", "enum", "type")
VARIABLES = ("field", "constant", "variable")

# An expression is a name and the steps that follow it: `cart.items().count` is ("cart", "items", CALL, "count").
Expression = tuple[str, ...]
UNKNOWN_VALUE = "<unknown>"  # It stands first, for a value whose type can't be told.
OUTSIDE_VALUE = "<outside>"  # It stands first, for a value that can't be of the repository's types, such as a string.
IMPORTED = "<import>"  # It stands first, before the index of an import inside a function.
CALL = "<call>"
INSTANCE = "<instance>"  # This step leads from a type to a value of it.
SUPER = "<super>"  # This step leads from a class to an instance that sees only what the class inherits.
EFFECT = "effect"  # This is the form of an import whose place among the others matters.


class Symbol(NamedTuple):
    """One definition. Its lines count from 1, and take in its decorators and the comments right above it."""

    name: str  # It is qualified within the file, as in Cart.total.
    kind: str
    line: int  # The line of its name.
    start: int
    end: int  # It is before `start` for a field that has no lines of its own, such as `self.total`.
    parent: int  # The index of the definition that holds it, or -1.
    public: bool
    local: bool  # It stands inside a function.
    header: str  # The text before its name.
    parameters: str | None
    type: str  # What it returns, holds or stands for.
    bases: tuple[str, ...]
    value: str  # The start of what a variable is set to.
    required: bool  # It has no body, so whatever implements its type must supply it.

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]

    @property
    def owner(self) -> str:
        return self.name.rpartition(".")[0]


class Import(NamedTuple):
    """`alias` is bound to `name` of `module`. An empty name means the module itself, and "*" all of its names."""

    line: int
    module: str
    name: str
    alias: str
    local: bool = False  # It stands inside a function.
    guarded: bool = False  # The code expects that it may fail.
    passed_on: bool = False  # It exports the name, and does not bind it in the file.
    form: str = ""  # It is `EFFECT`, or a word such as "type" or "static".
    lines: tuple[int, int] | None = None  # Those of its statement, if that is at the top level and has them to itself.


# These are `_make`, without a call in Python for each of many thousands.
_new_symbol, _new_import = partial(tuple.__new__, Symbol), partial(tuple.__new__, Import)


@dataclass
class Outline:
    symbols: list[Symbol]
    imports: list[Import]
    exports: dict[str, str] | None  # The local name of each export, where a file lists them.
    package: str
    is_open: bool  # It may have more names than can be seen, through a syntax error or code that makes them.
    literals: bytes  # The start and end offsets of strings and the like, as an array of "I".
    comments: bytes

    def packed(self) -> tuple[Any, ...]:
        """The outline as plain values, which `marshal` takes. It keeps one copy of each interned text."""
        rest = (self.exports, self.package, self.is_open, self.literals, self.comments)
        imports = [(i.line, intern(i.module), intern(i.name), intern(i.alias), *i[4:]) for i in self.imports]
        return [*map(tuple, self.symbols)], imports, *rest

    @staticmethod
    def unpacked(values: tuple[Any, ...]) -> "Outline":
        symbols, imports, *rest = values
        return Outline([*map(_new_symbol, symbols)], [*map(_new_import, imports)], *rest)

    @cached_property
    def by_name(self) -> dict[str, list[Symbol]]:
        """The definitions that are not local. A name has several if it is overloaded or defined in branches."""
        found: dict[str, list[Symbol]] = {}
        for symbol in self.symbols:
            if not symbol.local:
                found.setdefault(symbol.name, []).append(symbol)
        return found

    def called(self, short_name: str) -> list[Symbol]:
        """The definitions whose name ends in this one, local ones too."""
        is_there = f"{short_name}\n" in self._names
        return [symbol for symbol in self.symbols if symbol.short_name == short_name] if is_there else []

    @cached_property
    def _names(self) -> str:
        return "".join([symbol.name + "\n" for symbol in self.symbols])


class Arguments(NamedTuple):
    positional: int
    keywords: tuple[str, ...]
    spread: bool  # There may be more, as in `f(*values)`.


class Use(NamedTuple):
    """A place that names something. The last step of the expression is that name."""

    line: int
    expression: Expression
    arguments: Arguments | None  # They are there if it is called.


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

    @property
    def may_pass(self) -> bool:
        """Whether another try might parse it, say on a machine that is less busy."""
        return not self.reason.startswith("it is")


@dataclass
class BrokenUses:
    """What a search for broken uses found, and how far it could see."""

    sure: list[BrokenUse] = field(default_factory=list)
    possible: list[BrokenUse] = field(default_factory=list)
    not_parsed: list[NotParsed] = field(default_factory=list)
    resolved: list[str] = field(default_factory=list)  # The languages whose imports and calls were checked.
    by_name: list[str] = field(default_factory=list)  # The languages where only removed names were looked for.

    @staticmethod
    def unpacked(values: list[Any]) -> "BrokenUses":
        """The reverse of `dataclasses.astuple`."""
        sure, possible = ([BrokenUse(*use) for use in listed] for listed in values[:2])
        return BrokenUses(sure, possible, [NotParsed(*file) for file in values[2]], *values[3:])

    def add(self, other: "BrokenUses") -> None:
        """Take in what another search found. A place that both found is kept once."""
        known = {(use.path, use.line) for use in self.sure}
        self.sure = sorted([*self.sure, *(use for use in other.sure if (use.path, use.line) not in known)])
        known = {(use.path, use.line) for use in self.sure}
        possible = {(use.path, use.line): use for use in (*other.possible, *self.possible)}
        self.possible = sorted(use for place, use in possible.items() if place not in known)
        self.not_parsed = list(dict.fromkeys([*self.not_parsed, *other.not_parsed]))
        self.resolved = sorted({*self.resolved, *other.resolved})
        self.by_name = sorted({*self.by_name, *other.by_name})


@dataclass
class SymbolReport:
    """The symbols that a change touches, and the uses that it breaks."""

    symbols: list[SymbolChange] = field(default_factory=list)
    broken: BrokenUses = field(default_factory=BrokenUses)
    not_parsed: list[NotParsed] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def packed(self) -> list[Any]:
        """The report as plain values, which JSON takes."""
        rows = [*map(attrgetter(*SymbolChange.__slots__), self.symbols)]
        return [rows, astuple(self.broken), [*map(astuple, self.not_parsed)], self.warnings]

    @staticmethod
    def unpacked(values: list[Any]) -> "SymbolReport":
        """The reverse of `packed`."""
        rows, broken, not_parsed, warnings = values
        return SymbolReport(
            [SymbolChange(*row[:4], Change(row[4]), *row[5:]) for row in rows],  # type: ignore[call-arg]
            BrokenUses.unpacked(broken),
            [NotParsed(*file) for file in not_parsed],
            warnings,
        )

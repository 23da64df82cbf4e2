"""What parsing finds out about one file: its definitions, its imports and its references."""

from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

FUNCTIONS = ("function", "method")
TYPES = ("class", "interface", "enum", "type")
VARIABLES = ("field", "constant", "variable")
MEMBERS = ("method", "field")

# An expression is a name and the steps that follow it: `cart.items().count` is ("cart", "items", CALL, "count").
Expression = tuple[str, ...]
UNKNOWN_VALUE = "<unknown>"  # It stands first, for a value whose type can't be told.
OUTSIDE_VALUE = "<outside>"  # It stands first, for a value that can't be of the repository's types, such as a string.
MODULE = "<module>"  # It stands first, before a module's name as an import spells it.
CALL = "<call>"
RESULTS = (CALL, "<second>", "<third>", "<fourth>")  # These steps lead from a function to each of its results.
INSTANCE = "<instance>"  # This step leads from a type to a value of it.
SUPER = "<super>"  # This step leads from a class to an instance that sees only what the class inherits.
MANY = "<many>"  # This step leads from a value to a list of such values.
ELEMENT = "<element>"  # This step leads from a list to one of its values.
UNKNOWN: Expression = (UNKNOWN_VALUE,)
OUTSIDE: Expression = (OUTSIDE_VALUE,)

NO_RESULT = "()"  # This is the type of a function that gives no value, in a language that counts them.
STOPGAP = "stopgap"  # This modifier marks a copy of what the headers of most compilers define.
EFFECT = "effect"  # This is the form of an import whose place among the others matters.


class Passing(IntEnum):
    """How a parameter is given."""

    BY_PLACE = 0
    EITHER = 1
    BY_NAME = 2
    REST = 3
    KEYWORDS = 4
    RECEIVER = 5  # It is the object before the dot, unless the method is called on its type.


class Parameter(NamedTuple):
    name: str
    type: str = ""
    default: str | None = None
    passing: Passing = Passing.BY_PLACE

    @property
    def required(self) -> bool:
        return self.default is None and self.passing not in (Passing.REST, Passing.KEYWORDS)


Signature = tuple[Parameter, ...]


class Generics(NamedTuple):
    parameters: Signature = ()
    bounds: tuple[str, ...] = ()  # Each is one demand, as in "T: Clone".
    outer: tuple[str, ...] = ()  # The type parameters of what holds the definition.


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
    header: str  # The text before its name. This and the next are only shown, and never taken apart.
    parameters: str | None
    type: str  # What it returns, holds or stands for.
    bases: tuple[str, ...]
    value: str  # The start of what a variable is set to.
    required: bool  # It has no body, so whatever implements its type must supply it.
    signature: Signature = ()
    modifiers: tuple[str, ...] = ()  # Its keywords. All languages say "static", "property" and "override" alike.
    decorators: tuple[str, ...] = ()
    generics: Generics | None = None
    holds: Expression = ()  # What a variable holds, a function returns or a type stands for, where that is plain.
    also_returns: tuple[Expression, ...] = ()  # The results of a function after its first.

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]

    @property
    def last(self) -> int:
        """Its last line. For a field that has no lines of its own, that is the line of its name."""
        return self.end or self.line

    @property
    def results(self) -> int:
        return 0 if self.type == NO_RESULT else 1 + len(self.also_returns)

    @property
    def is_alias(self) -> bool:
        return "alias" in self.modifiers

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
    passed_on: bool = False  # It exports the name.
    form: str = ""  # It is `EFFECT`, or a word such as "type" or "static".
    lines: tuple[int, int] | None = None  # Those of its statement, if that is at the top level and has them to itself.

    @property
    def expression(self) -> Expression:
        return (MODULE, self.module) if self.name in ("", "*") else (MODULE, self.module, self.name)


@dataclass
class Outline:
    symbols: list[Symbol] = field(default_factory=list)
    imports: list[Import] = field(default_factory=list)
    exports: dict[str, str] | None = None  # The local name of each export, where a file lists them.
    package: str = ""
    is_open: bool = False  # It may have more names than can be seen, through a syntax error or code that makes them.
    literals: bytes = b""  # The start and end offsets of strings and the like, as an array of "I".
    comments: bytes = b""
    bodies: bytes = b""  # Those of the bodies that `parsing/trimming.py` may empty.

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
        return self._by_short_name.get(short_name, [])

    def members(self, owner: Symbol) -> list[Symbol]:
        """The definitions that stand right inside another."""
        return [symbol for symbol in self.symbols if symbol.owner == owner.name and not symbol.local]

    def enclosing(self, line: int) -> Symbol | None:
        """The innermost function round a line, or else the innermost other definition."""
        around = [symbol for symbol in self.symbols if symbol.start <= line <= symbol.end]
        return next((symbol for symbol in reversed(around) if symbol.kind in FUNCTIONS), around[-1] if around else None)

    @cached_property
    def _by_short_name(self) -> dict[str, list[Symbol]]:
        found: dict[str, list[Symbol]] = {}
        for symbol in self.symbols:
            found.setdefault(symbol.short_name, []).append(symbol)
        return found


class Arguments(NamedTuple):
    positional: int
    keywords: tuple[str, ...] = ()
    spread: bool = False  # There may be more, as in `f(*values)`.
    results: int = 0  # How many values the call must give, where the language checks that.


class Role(IntEnum):
    USE = 0
    IMPORT = 1
    GUARDED = 2  # The code is ready for the name to be missing.
    SETS = 3  # It may give the name a meaning that no outline has, as a loop, an assignment or a macro can.
    LISTS = 4  # It is a string in a list of the names that the file exports.


class Reference(NamedTuple):
    """A place that names something. The last step of the expression is that name."""

    line: int
    expression: Expression
    arguments: Arguments | None = None  # They are there if it is called.
    role: Role = Role.USE
    receiver: str = ""  # The word before the dot, which often hints at a type that is not known.
    last_line: int = 0  # Where the call of it or round it ends, in a language whose names are resolved.
    is_passed: bool = False  # It is handed on as a value, say as an argument.
    takes: int = 0  # If it is a key that is given a function: how many parameters that has.


class Failure(NamedTuple):
    """Why a file has no facts."""

    reason: str
    may_pass: bool = False  # Another try might work, say on a machine that is less busy.

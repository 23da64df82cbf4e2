"""A changed file's definitions as a tree, each with its lines."""

from bisect import insort
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from diffchunk.code.codebase import Definition
from diffchunk.code.facts import STOPGAP, Outline, Symbol
from diffchunk.limits import MB

_KEPT_BYTES = 6 * MB


_WHOLE_FILE = Symbol("", "file", 1, 1, 0, -1, False, False, "", None, "", (), "", False)


@dataclass(eq=False, slots=True)
class Unit:
    """A definition that is not local, or the whole file. `twin` is the same thing on the other side of the change."""

    file: "SourceFile"
    symbol: Symbol
    parent: "Unit | None"
    children: Sequence["Unit"] = ()
    twin: "Unit | None" = None
    in_place: bool = False  # It has the same parent as its twin, and stands in the same order.

    @property
    def lines(self) -> list[bytes]:
        return self.file.lines[self.symbol.start - 1 : self.symbol.last]

    @property
    def definition(self) -> Definition:
        return Definition(self.file.path, self.symbol)

    @property
    def overrides(self) -> bool:
        """Whether it says that it overrides a method, or calls the one that it overrides."""
        calls = (f"{base}{self.symbol.short_name}(".encode() for base in ("super().", "super.", "parent::"))
        return "override" in self.symbol.modifiers or any(call in line for call in calls for line in self.lines)

    @property
    def is_supplied_anyway(self) -> bool:
        """Whether the language or the system has its own, so that the name outlives this definition."""
        symbol, language = self.symbol, self.definition.language
        is_built_in = symbol.name in language.built_in_types.split() or symbol.short_name in language.inherited_methods
        return is_built_in or STOPGAP in symbol.modifiers

    @property
    def has_other_package(self) -> bool:
        """Whether it stands in no type, and its twin's file declares another package."""
        return bool(self.twin and not self.symbol.owner and self.twin.file.outline.package != self.file.outline.package)

    @property
    def local_name(self) -> str:
        """Its name within its parent. A method that is written outside its type keeps the type's name."""
        return self.symbol.name.removeprefix(self.parent.symbol.name + ".") if self.parent else ""

    def own_lines(self) -> Iterator[tuple[int, bytes]]:
        """Its numbered lines that are neither blank nor a child's."""
        symbol, lines = self.symbol, self.file.lines
        numbers: list[int] = []
        done = symbol.start - 1
        for child in self.children:
            if child.symbol.end:
                numbers += range(done + 1, child.symbol.start)
                done = max(done, child.symbol.end)
        numbers += range(done + 1, symbol.end + 1)
        if self.parent and symbol.end and symbol.line not in numbers:
            insort(numbers, symbol.line)
        return ((number, line) for number in numbers if (line := lines[number - 1]).strip())


class KeptLines:
    """Lines take four times the memory of their text, so only those of the files that were read last are kept."""

    def __init__(self) -> None:
        self._files: deque[tuple[SourceFile, int]] = deque()
        self._bytes = 0

    def add(self, file: "SourceFile", size: int) -> None:
        while self._files and self._bytes + size > _KEPT_BYTES:
            oldest, its_size = self._files.popleft()
            del oldest.lines
            self._bytes -= its_size
        self._files.append((file, size))
        self._bytes += size


class SourceFile:
    """One side of a changed file. `read` gives the text of a path."""

    def __init__(
        self, path: str, read: Callable[[str], bytes], outline: Outline, kept: KeptLines, may_hold_api: bool
    ) -> None:
        self.path, self.may_hold_api = path, may_hold_api
        self.outline = outline
        self._read, self._kept = read, kept
        self.root = Unit(self, _WHOLE_FILE._replace(end=self.source.count(b"\n") + 1), None)
        by_index = {-1: self.root}
        children = defaultdict(list)
        for index, symbol in enumerate(outline.symbols):
            if not symbol.local and (parent := by_index.get(symbol.parent)):
                by_index[index] = unit = Unit(self, symbol, parent)
                children[parent].append(unit)
        for parent, its_children in children.items():
            parent.children = its_children
        self.units = list(by_index.values())[1:]  # They stand in the order of the file.

    @property
    def source(self) -> bytes:
        return self._read(self.path)

    @cached_property
    def lines(self) -> list[bytes]:
        """They have no line endings."""
        source = self.source
        self._kept.add(self, len(source))
        return (source.replace(b"\r\n", b"\n") if b"\r" in source else source).split(b"\n")

    @cached_property
    def without_whitespace(self) -> bytes:
        return b"".join(self.source.split())

    @cached_property
    def by_symbol(self) -> dict[Symbol, Unit]:
        return {unit.symbol: unit for unit in self.units}

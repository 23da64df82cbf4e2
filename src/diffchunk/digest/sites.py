"""A site is an edit while the digest is being made. It points into the files, where the model has text."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import NamedTuple

from diffchunk.changes.units import Unit
from diffchunk.digest.files import Side
from diffchunk.digest.model import Fate, Kind, Move


class Change(NamedTuple):
    """Text that stayed, and then what changed after it. The last one of a line has only the former."""

    kept: bytes
    old: bytes = b""
    new: bytes = b""


@dataclass(slots=True, eq=False)
class Site:
    kind: Kind
    old: Side
    olds: list[int]
    new: Side
    news: list[int]
    position: int  # The new line that it stands at or before.
    fate: Fate = Fate.SHOWN
    changes: tuple[Change, ...] = ()
    spacing: str = ""
    shift: int = 0
    unit: Unit | None = None  # The definition that was added, removed or moved.
    move: Move | None = None
    is_moved: bool = False  # It stands in code that moved.
    is_explained: bool = False  # Its `changes` are all that differs, nesting included.
    keeps_skeleton: bool = False  # Its tree differs only in leaves.
    must_show: bool = False
    repeats: list[int] = field(default_factory=list)

    @property
    def is_whole_code(self) -> bool:
        """Whether it is a definition or a file that came or went."""
        return (
            self.kind in (Kind.ADDED, Kind.DROPPED) and bool(self.unit or self.new.file.is_whole) and not self.is_moved
        )

    def without(self, olds: Collection[int], news: Collection[int]) -> Iterator["Site"]:
        """The runs that are left of added or dropped lines, when these are taken out."""
        numbers, taken = (self.news, news) if self.kind is Kind.ADDED else (self.olds, olds)
        for is_taken, run in groupby(numbers, taken.__contains__):
            if not is_taken:
                yield self.with_lines(list(run))

    def with_lines(self, numbers: list[int]) -> "Site":
        """A part of added or dropped lines."""
        if self.kind is Kind.ADDED:
            return replace(self, news=numbers, position=numbers[0], repeats=[])
        return replace(self, olds=numbers, repeats=[])

    def home(self) -> Unit | None:
        """The definition of the new side that it stands in."""
        if self.kind is Kind.ARRIVED and self.unit:
            return self.unit
        if self.kind in (Kind.DROPPED, Kind.LEFT) and self.old.source and (self.unit or not self.is_moved):
            unit = self.old.unit_at(self.move.old.first if self.move else self.olds[0])
            while unit and not (unit.twin and unit.twin.file is self.new.source):
                unit = unit.parent
            return unit.twin if unit and unit.parent else None
        if self.kind is Kind.DROPPED and self.old.source:
            was = self.old.unit_at(self.olds[0])
            if was and was.twin and was.twin.file is self.new.source:
                return was.twin
            return self.new.unit_at(self.position - 1)
        unit = self.new.unit_at(self.position)
        while unit and self.news and unit.symbol.end < self.news[-1]:
            unit = unit.parent
        return unit if unit and unit.parent else None


def indentation_of(line: bytes) -> bytes:
    return line[: len(line) - len(line.lstrip(b" \t"))]


def closes_block(line: bytes) -> bool:
    """Whether it holds nothing but closing brackets, or `end`."""
    return bool(line.strip()) and line.strip().rstrip(b"})];,") in (b"", b"end")


def indentation_change(old: bytes, new: bytes) -> str:
    if old == new:
        return ""
    if old.startswith(new) or new.startswith(old):
        return f"indent {len(new) - len(old):+}"
    return f"indent {_spelled(old)} → {_spelled(new)}"


def _spelled(indentation: bytes) -> str:
    tabs, spaces = indentation.count(b"\t"), indentation.count(b" ")
    return " and ".join(f"{number} {name}" for number, name in ((tabs, "tabs"), (spaces, "spaces")) if number)

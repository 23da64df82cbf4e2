"""The changed files, as the digest works on them."""

import codecs
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from diffchunk.changes.units import SourceFile, Unit
from diffchunk.code.facts import VARIABLES
from diffchunk.code.language import language_of
from diffchunk.diff.document import Reader
from diffchunk.diff.model import Section
from diffchunk.diff.ranges import BACKSLASH, MINUS, PLUS
from diffchunk.digest.model import ImportChange, Span
from diffchunk.digest.syntax import Syntax
from diffchunk.text.plain import as_bytes, clip, decode
from diffchunk.work.forking import map_in_order

T = TypeVar("T")

_FILES_PER_FORK = 600  # A forked process copies the memory that it reads, so it is replaced after a while.
_LINES_PER_PROCESS = 2500  # For fewer changed lines, a fork costs more than it saves.
_CHANGES = re.compile(rb"[+\-][+\-\\]*")


class Side:
    """One version of a file. If it is not parsed, only the lines in its hunks are known, and each is a statement."""

    def __init__(self, file: "File", path: str, source: SourceFile | None) -> None:
        self.file, self.path, self.source = file, path, source
        self.syntax: Syntax | None = None
        self.changed: set[int] = set()
        self.odd_endings: dict[int, bytes] = {}  # Those of the changed lines that don't end in LF alone.
        self.known: dict[int, bytes] = {}
        self.headings: list[tuple[int, str]] = []  # The first line of each hunk, and the name after its `@@`.

    def line(self, number: int) -> bytes:
        """It has no line ending. A line that is not known is empty."""
        if self.source:
            lines = self.source.lines
            return lines[number - 1] if 0 < number <= len(lines) else b""
        return self.known.get(number, b"")

    def lines(self, numbers: Sequence[int]) -> list[bytes]:
        if not self.source:
            return [self.known.get(number, b"") for number in numbers]
        lines, count = self.source.lines, len(self.source.lines)
        return [lines[number - 1] if 0 < number <= count else b"" for number in numbers]

    def text(self, numbers: Sequence[int]) -> bytes:
        return b"\n".join(self.lines(numbers))

    def squeezed(self, numbers: Sequence[int]) -> bytes:
        """Some lines without any whitespace. It finds candidates, and proves nothing."""
        return b"".join((self.line(numbers[0]) if len(numbers) == 1 else self.text(numbers)).split())

    def ending(self, number: int) -> bytes:
        return self.odd_endings.get(number, b"\n")

    def span(self, first: int, last: int) -> Span:
        return Span(self.file.index, self.path, first, last)

    def is_idle(self, number: int) -> bool:
        """Whether it is a blank line that is known to mean nothing."""
        return bool(self.syntax and self.syntax.is_idle(number))

    def level(self, number: int) -> int:
        return self.syntax.level(number) if self.syntax else 0

    def statement(self, number: int) -> range:
        """The short statement that a line belongs to, or else the line alone."""
        return self.syntax.short_statement(number) if self.syntax else range(number, number + 1)

    def statements(self, numbers: Sequence[int]) -> list[list[int]]:
        """Some lines, cut where a statement starts."""
        found: list[list[int]] = []
        end = 0
        for number in numbers:
            if number >= end:
                found.append([])
                end = self.statement(number).stop
            found[-1].append(number)
        return found

    def unit_at(self, number: int) -> Unit | None:
        """The innermost definition round a line. A variable counts only if it has several lines."""
        unit = self.source.root if self.source else None
        while unit and (at := bisect_right(unit.children, number, key=lambda child: child.symbol.start)):
            before = (unit.children[index] for index in range(at - 1, -1, -1))
            inner = next((child for child in before if child.symbol.end), None)
            if not inner or inner.symbol.end < number:
                break
            if inner.symbol.kind in VARIABLES and inner.symbol.line == inner.symbol.end:
                break
            unit = inner
        return unit if unit and unit.parent else None

    def facts(self) -> tuple[object, ...]:
        """All that lines are matched by, as plain values."""
        facts = (as_bytes(self.path), sorted(self.changed), self.odd_endings, self.known)
        if not self.source:
            return facts
        symbols = (unit.symbol for unit in self.source.units)
        definitions = [(each.kind, each.line, each.start, each.end, each.parent) for each in symbols]
        return *facts, self.source.source, definitions, self.syntax and self.syntax.structure

    def heading(self, number: int) -> str:
        """What git says about the hunk round a line, for a file that is not parsed."""
        at = bisect_right(self.headings, number, key=lambda heading: heading[0])
        return self.headings[at - 1][1] if at else ""


class Block(NamedTuple):
    """Old lines that were replaced by new ones."""

    olds: range
    news: range


@dataclass(eq=False)
class File:
    index: int
    section: Section
    category: str
    blocks: list[Block] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    imports: list[ImportChange] = field(default_factory=list)
    old: Side = field(init=False)
    new: Side = field(init=False)

    @property
    def is_whole(self) -> bool:
        """Whether the file as a whole was added or deleted."""
        return self.section.status in ("added", "deleted")


def map_files(function: Callable[[File], T], files: list[File], *, may_fork: bool) -> Iterator[T]:
    """Like `map`, on as many cores as the work is worth."""
    for start in range(0, len(files), _FILES_PER_FORK):
        some = files[start : start + _FILES_PER_FORK]
        lines = sum(len(file.old.changed) + len(file.new.changed) for file in some)
        yield from map_in_order(function, some, min(len(some), lines // _LINES_PER_PROCESS) if may_fork else 1)


def read_file(
    reader: Reader, index: int, section: Section, category: str, sources: tuple[SourceFile | None, SourceFile | None]
) -> File:
    file = File(index, section, category, remarks=[section.remark] if section.remark else [])
    old = file.old = Side(file, section.old_path or section.path, sources[0])
    new = file.new = Side(file, section.path, sources[1])
    endings: dict[Side, set[bool]] = {old: set(), new: set()}
    marked: set[Side] = set()
    for content in reader.content(section):
        signs, lines = content.signs, content.lines
        for side, numbers, other in ((old, content.old_numbers, PLUS), (new, content.new_numbers, MINUS)):
            if not side.source:
                side.known.update(
                    (number, line[1:].removesuffix(b"\n").removesuffix(b"\r"))
                    for number, sign, line in zip(numbers, signs, lines, strict=False)
                    if sign not in (other, BACKSLASH)
                )
                heading = clip(decode(content.ranges.heading), 60) if language_of(section.path) else ""
                side.headings.append((numbers[0], heading and f"after {heading}"))
        for run in _CHANGES.finditer(signs):
            start, end = run.span()
            block = Block(
                *(range(numbers[start], numbers[end]) for numbers in (content.old_numbers, content.new_numbers))
            )
            file.blocks.append(block)
            old.changed.update(block.olds)
            new.changed.update(block.news)
            for at in (at for at in range(start, end) if signs[at] != BACKSLASH):
                side, number = (old, content.old_numbers[at]) if signs[at] == MINUS else (new, content.new_numbers[at])
                endings[side].add(is_crlf := lines[at].endswith(b"\r\n"))
                if is_crlf or signs[at + 1 : at + 2] == b"\\":
                    side.odd_endings[number] = b"\r\n" if is_crlf else b""
                if number == 1 and lines[at].startswith(codecs.BOM_UTF8, 1):
                    marked.add(side)
    if endings[old] and endings[new] and endings[old] != endings[new]:
        was, now = ("mixed" if len(found) > 1 else "CRLF" if True in found else "LF" for found in endings.values())
        file.remarks.append(f"line endings {was} → {now}")
    if len(marked) == 1 and not file.is_whole:
        file.remarks.append(f"byte order mark {'added' if new in marked else 'removed'}")
    return file

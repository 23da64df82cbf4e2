"""The changed files, as the digest works on them."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from diffchunk.diff.document import Reader
from diffchunk.diff.model import Section
from diffchunk.diff.ranges import BACKSLASH, MINUS, PLUS
from diffchunk.digest.lexing import Lexer, indentation_of, lexer_for
from diffchunk.digest.model import Fate
from diffchunk.digest.syntax import Syntax
from diffchunk.symbols.languages import language_of
from diffchunk.symbols.model import FUNCTIONS, VARIABLES
from diffchunk.symbols.units import SourceFile, Unit
from diffchunk.text import clip, decode

_SHOWN_UNINDENTED = (".html", ".htm", ".xml", ".svg", ".css", ".json")  # Their lines are still compared with it.
_CHANGES = re.compile(rb"[+\-][+\-\\]*")


class Side:
    """One version of a file. If it is not parsed, only the lines in its hunks are known."""

    def __init__(self, file: "File", path: str, source: SourceFile | None) -> None:
        self.file, self.path, self.source = file, path, source
        self.syntax: Syntax | None = None
        self.changed: list[int] = []
        self.odd_endings: dict[int, bytes] = {}  # Those of the changed lines that don't end in LF alone.
        self.fates: dict[int, Fate] = {}
        self.origins: dict[int, tuple[Side, int]] = {}  # For a new line that moved: where it came from.
        self._body_indentations: dict[Unit, bytes] = {}
        self.known: dict[int, bytes] = {}
        self.headings: list[tuple[int, str]] = []  # The first line of each hunk, and the name after its `@@`.

    def line(self, number: int) -> bytes:
        """It has no line ending. A line that is not known is empty."""
        if self.source:
            return self.source.lines[number - 1] if 0 < number <= len(self.source.lines) else b""
        return self.known.get(number, b"")

    def is_idle(self, number: int) -> bool:
        return bool(self.syntax and self.syntax.is_idle(number))

    def level(self, number: int) -> int:
        return self.syntax.level(number) if self.syntax else 0

    def ending(self, number: int) -> bytes:
        return self.odd_endings.get(number, b"\n")

    def settle(self, numbers: Iterable[int], fate: Fate) -> None:
        self.fates.update(dict.fromkeys(numbers, fate))

    @cached_property
    def lexer(self) -> Lexer:
        return lexer_for(self.path, self.source)

    def unit_at(self, number: int) -> Unit | None:
        """The innermost definition round a line. A variable counts only if it has several lines."""
        unit = self.source.root if self.source else None
        while unit and (at := bisect_right(unit.children, number, key=lambda child: child.symbol.start)):
            inner = next((child for child in reversed(unit.children[:at]) if child.symbol.end), None)
            if not inner or inner.symbol.end < number:
                break
            if inner.symbol.kind in VARIABLES and inner.symbol.line == inner.symbol.end:
                break
            unit = inner
        return unit if unit and unit.parent else None

    def relative_line(self, number: int) -> bytes:
        """A line without the indentation that all of its function's body has, or any where that means nothing."""
        line, unit = self.line(number), self.unit_at(number)
        if not unit or unit.symbol.kind not in (*FUNCTIONS, *VARIABLES):
            return line.lstrip() if self.path.endswith(_SHOWN_UNINDENTED) else line
        if unit not in self._body_indentations:
            own = len(indentation_of(self.line(unit.symbol.line)))
            deeper = (found for text in unit.lines if text.strip() and len(found := indentation_of(text)) > own)
            self._body_indentations[unit] = min(deeper, key=len, default=b"")
        base = self._body_indentations[unit]
        return line[len(base) :] if line.startswith(base) else line.lstrip()

    def place(self, number: int) -> str:
        if self.source:
            return unit.symbol.name if (unit := self.unit_at(number)) else ""
        at = bisect_right(self.headings, number, key=lambda heading: heading[0])
        return self.headings[at - 1][1] if at else ""


class Block(NamedTuple):
    """Old lines that were replaced by new ones. They stand before the new line `following`."""

    olds: list[int]
    news: list[int]
    following: int


@dataclass(eq=False)
class File:
    index: int
    section: Section
    category: str
    blocks: list[Block] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    old: Side = field(init=False)
    new: Side = field(init=False)

    @property
    def is_whole(self) -> bool:
        """Whether the file as a whole was added or deleted."""
        return self.section.status in ("added", "deleted")


def read_file(
    reader: Reader, index: int, section: Section, category: str, sources: tuple[SourceFile | None, SourceFile | None]
) -> File:
    file = File(index, section, category, remarks=[section.remark] if section.remark else [])
    old = file.old = Side(file, section.old_path or section.path, sources[0])
    new = file.new = Side(file, section.path, sources[1])
    endings: dict[int, set[bool]] = {MINUS: set(), PLUS: set()}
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
            olds = list(range(content.old_numbers[start], content.old_numbers[end]))
            news = list(range(content.new_numbers[start], content.new_numbers[end]))
            file.blocks.append(Block(olds, news, content.new_numbers[end]))
            old.changed += olds
            new.changed += news
            for at in range(start, end):
                if signs[at] != BACKSLASH:
                    side, numbers = (old, content.old_numbers) if signs[at] == MINUS else (new, content.new_numbers)
                    endings[signs[at]].add(is_crlf := lines[at].endswith(b"\r\n"))
                    if is_crlf or signs[at + 1 : at + 2] == b"\\":
                        side.odd_endings[numbers[at]] = b"\r\n" if is_crlf else b""
    if endings[MINUS] and endings[PLUS] and endings[MINUS] != endings[PLUS]:
        was, now = ("mixed" if len(found) > 1 else "CRLF" if True in found else "LF" for found in endings.values())
        file.remarks.append(f"line endings {was} → {now}")
    return file

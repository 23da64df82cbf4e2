"""What the lines of one side are to a parser: tokens, statements and nesting."""

from array import array
from bisect import bisect_right
from collections import deque
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate

from diffchunk.analysis.words import TOKEN
from diffchunk.changes.units import SourceFile
from diffchunk.chunking.directives import lines_that_tools_read
from diffchunk.code.structure import SHORT_STATEMENT, Shape, Structure, statement_round, unpack_shapes
from diffchunk.text.plain import indentation_width

BREAK = b"\0"  # This token stands for a line break in a string or a comment.

_LITERAL, _COMMENT = b"\1", b"\2"
_KEPT_FILES = 200
_FAR = 500  # No line further above than this is looked for.


class Masked:
    """A file whose strings and comments are known. Its lines count from 1."""

    def __init__(self, source: SourceFile) -> None:
        self._source = source

    def has_no_code(self, number: int) -> bool:
        """Whether it holds nothing but comments and strings."""
        return not self._masked(number).strip(_COMMENT + _LITERAL + b" \t\r")

    def is_comment(self, number: int) -> bool:
        """Whether it holds nothing but a comment."""
        masked = self._masked(number).strip()
        return not masked.strip(_COMMENT + b" \t") if masked else self._opens_in(number) == _COMMENT

    def has_comment(self, number: int) -> bool:
        return _COMMENT in self._masked(number)

    def in_literal(self, number: int) -> bool:
        """Whether it starts inside a string."""
        return self._opens_in(number) == _LITERAL

    def tokens(self, numbers: Sequence[int]) -> tuple[list[bytes], list[bytes]]:
        """The tokens of some lines, and the whitespace before each. In strings and comments that is a token too."""
        tokens: list[bytes] = []
        gaps: list[bytes] = []
        for number in numbers:
            line, masked, inside = self._line(number), self._masked(number), self._opens_in(number)
            is_in_brackets = tokens and (tokens[-1] in b"([" or line.lstrip()[:1] in b")].")
            gap = b" " if tokens and not is_in_brackets else b""
            if inside:
                tokens.append(BREAK)
                gaps.append(b"")
            start = 0 if inside == _LITERAL else len(line) - len(line.lstrip(b" \t"))
            for token in TOKEN.findall(line, start):
                end = start + len(token)
                kind = masked[start : start + 1]
                if token.isspace() and kind != _LITERAL and (kind != _COMMENT or end == len(line)):
                    gap = token
                else:
                    tokens.append(token)
                    gaps.append(gap)
                    gap = b""
                start = end
        return tokens, gaps

    def _line(self, number: int) -> bytes:
        lines = self._source.lines
        return lines[number - 1] if 0 < number <= len(lines) else b""

    def _masked(self, number: int) -> bytes:
        offsets = self._offsets
        return self._mask[offsets[number - 1] : offsets[number] - 1]

    def _opens_in(self, number: int) -> bytes:
        """The mark of the string or comment that is open at the line's start, if any."""
        mark = self._mask[self._offsets[number - 1] - 1 : self._offsets[number - 1]] if number > 1 else b""
        return b"" if mark == b"\n" else mark

    @cached_property
    def _offsets(self) -> "array[int]":
        return array("I", accumulate([len(line) + 1 for line in self._source.source.split(b"\n")], initial=0))

    @cached_property
    def _mask(self) -> bytes:
        return self._new_mask()

    def _new_mask(self) -> bytes:
        """The source, with one byte value in place of all in strings, and another for comments."""
        source, outline = self._source.source, self._source.outline
        mask = bytearray(source)
        for spans, mark in ((outline.comments, _COMMENT), (outline.literals, _LITERAL)):
            offsets = iter(array("I", spans))
            for start, end in zip(offsets, offsets, strict=True):
                if mark == _COMMENT and source[end - 1 : end] == b"\n":  # Some grammars count the line's end in.
                    end -= 1
                mask[start:end] = mark * (end - start)
        return bytes(mask)


class Recent:
    """Masks and shapes are large and quick to make again, so only the files that were used last keep theirs."""

    def __init__(self) -> None:
        self._kept: deque[tuple[Syntax, str]] = deque()

    def add(self, syntax: "Syntax", cached_name: str) -> None:
        self._kept.append((syntax, cached_name))
        if len(self._kept) > _KEPT_FILES:
            delattr(*self._kept.popleft())


class Syntax(Masked):
    """A file whose statements and nesting are known too."""

    def __init__(self, source: SourceFile, structure: Structure, recent: Recent) -> None:
        super().__init__(source)
        self.structure, self._recent = structure, recent

    def is_idle(self, number: int) -> bool:
        """Whether it is a blank line that means nothing."""
        if self._line(number).strip() or self._opens_in(number) or self._line(number - 1).endswith(b"\\"):
            return False
        return not (self.structure.errors[number] or self.is_read_by_tools(number))

    def is_read_by_tools(self, number: int) -> bool:
        return number - 1 in self._read_by_tools

    def statement(self, number: int) -> range:
        """The lines of the statement that a line belongs to. One that holds blocks is cut where they stand."""
        lines, texts = statement_round(self._starts, number), self._source.lines
        last = min(lines.stop - 1, len(texts))
        while last > number and not texts[last - 1].strip():
            last -= 1
        return range(lines.start, max(last, number) + 1)

    def short_statement(self, number: int) -> range:
        """Like `statement`, but a long one, such as a table, is taken line by line."""
        lines = self.statement(number)
        return lines if len(lines) <= SHORT_STATEMENT else range(number, number + 1)

    def level(self, number: int) -> int:
        """How many blocks are round a line."""
        return self.structure.levels[number]

    def opener(self, number: int, text: bytes) -> int:
        """In a statement of several lines: the nearest line above that is less indented than a text, or 0."""
        depth, start = indentation_width(text), self.statement(number).start
        top = max(1 if self.resumes(start) else start, number - _FAR)
        for above in range(number - 1, top - 1, -1):
            if (
                self._line(above).strip()
                and indentation_width(self._line(above)) < depth
                and not self.in_literal(above)
            ):
                return above
        return 0

    def resumes(self, number: int) -> bool:
        """Whether a line only closes a block, in a statement that goes on after it."""
        return self._line(number).strip().rstrip(b",)]") in (b"}", b"end")

    def holder(self, number: int) -> int:
        """The first line of the condition, loop or definition whose block holds a line, or 0."""
        levels = self.structure.levels
        level = levels[number]
        for above in range(number - 1, max(0, number - _FAR), -1) if level > 1 else ():
            if levels[above] < level and self._line(above).strip() and not self.is_comment(above):
                lines = self.statement(above)
                return next((n for n in lines if self._line(n).strip() not in (b"", b"}")), above)
        return 0

    def shape(self, numbers: Sequence[int]) -> Shape | None:
        """The tree on these lines. It is None where the parser did not understand them."""
        shapes, errors = self._shapes, self.structure.errors
        if any(errors[number] or number not in shapes for number in numbers):
            return None
        if len(numbers) == 1:
            return shapes[numbers[0]]
        nodes, skeletons, levels = zip(*(shapes[number] for number in numbers), strict=True)
        return Shape("".join(nodes), "".join(skeletons), b"".join(levels))

    @cached_property
    def _starts(self) -> bytearray:
        """Each line of a comment between statements is a statement of its own."""
        starts = bytearray(self.structure.starts)
        end = len(self._source.lines) + 1
        for number in self._lines_with_comments():
            if not self._masked(number).strip().strip(_COMMENT):
                following = next((n for n in range(number + 1, end) if starts[n] or self._masked(n).strip()), end)
                starts[number] |= following == end or starts[following]
        return starts

    def _lines_with_comments(self) -> Iterator[int]:
        """From the last to the first."""
        mask, offsets, end = self._mask, self._offsets, len(self._mask)
        while (at := mask.rfind(_COMMENT, 0, end)) >= 0:
            number = bisect_right(offsets, at)
            end = offsets[number - 1]
            if self._masked(number).strip():
                yield number

    @cached_property
    def _mask(self) -> bytes:
        self._recent.add(self, "_mask")
        return self._new_mask()

    @cached_property
    def _shapes(self) -> dict[int, Shape]:
        self._recent.add(self, "_shapes")
        return unpack_shapes(self.structure.shapes)

    @cached_property
    def _read_by_tools(self) -> set[int]:
        return lines_that_tools_read(self._source.path, self._source.lines)

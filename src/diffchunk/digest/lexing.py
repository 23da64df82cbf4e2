"""Cutting lines into tokens, and knowing which whitespace has meaning. Without a parser, all of it may."""

from array import array
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate

from diffchunk.analysis.words import TOKEN
from diffchunk.symbols.languages import language_of
from diffchunk.symbols.units import SourceFile

BREAK = b"\0"  # The token for a line break that has meaning. It stands first in its line.

_LITERAL, _COMMENT = 1, 2
_AS_ROUND = bytes.maketrans(b"[{]}", b"(())")
_FREE_INDENTATION = (".json", ".css", ".scss", ".less")  # Here that is known without a parser.
_GOES_ON = tuple(bytes([byte]) for byte in b"([{,;=>+*/&|?:.}")
_CONTINUES = tuple(bytes([byte]) for byte in b")]}.?:&|")


@dataclass(slots=True)
class Tokens:
    """The tokens of some lines. `gaps` has the meaningless whitespace before each."""

    texts: list[bytes] = field(default_factory=list)
    gaps: list[bytes] = field(default_factory=list)
    starts: dict[int, int] = field(default_factory=dict)  # The number of each line, by the index of its first token.

    def spelled(self, start: int, end: int) -> bytes:
        """The text of some tokens, without the gap before the first."""
        pieces = zip(self.gaps[start + 1 : end], self.texts[start + 1 : end], strict=True)
        return (self.texts[start] + b"".join(map(b"".join, pieces))).replace(BREAK, b"") if start < end else b""


class Lexer:
    """For a file whose syntax is not known."""

    def __init__(self, free_indentation: bool) -> None:
        self._free_indentation = free_indentation

    def is_idle(self, number: int, line: bytes) -> bool:
        """Whether it is a blank line that means nothing."""
        return False

    def indentation_counts(self, number: int) -> bool:
        return not self._free_indentation

    def in_literal(self, number: int) -> bool:
        """Whether the line is known to start inside a string."""
        return False

    def statement_start(self, number: int) -> int:
        """The line that opens the brackets which this line stands in, or else the line itself."""
        return number

    def add(self, tokens: Tokens, number: int, line: bytes) -> None:
        found = [BREAK, *TOKEN.findall(line.lstrip(b" \t"))]
        tokens.starts[len(tokens.texts)] = number
        tokens.texts += found
        tokens.gaps += [b""] * len(found)


class CodeLexer(Lexer):
    def __init__(self, source: SourceFile) -> None:
        super().__init__(free_indentation=False)
        language = language_of(source.path)
        assert language
        self._source, self._language = source, language
        self._last_depth = 0, 0

    def is_idle(self, number: int, line: bytes) -> bool:
        return not line.strip() and not self.in_literal(number) and not self._code(number - 1).endswith(b"\\")

    def indentation_counts(self, number: int) -> bool:
        if self.in_literal(number):
            return True
        return self._language.indentation_nests and bool(self._code(number)) and not self._is_joined(number)

    def in_literal(self, number: int) -> bool:
        return number > 1 and self._mask[self._offsets[number - 1] - 1] == _LITERAL

    def statement_start(self, number: int) -> int:
        depth = 0
        for above in range(number - 1, max(0, number - 30), -1):
            code = self._code(above)
            depth += _depth(code)
            if depth > 0:
                is_block = code.endswith(b"{") and not self._language.indentation_nests
                return number if is_block and not code[:-1].rstrip().endswith((b"(", b"=", b":", b",")) else above
        return number

    def add(self, tokens: Tokens, number: int, line: bytes) -> None:
        texts, gaps = tokens.texts, tokens.gaps
        tokens.starts[len(texts)] = number
        gap = b" "
        if self._breaks(number):
            texts.append(BREAK)
            gaps.append(gap)
            gap = b""
        text = line.lstrip(b" \t")
        offset, mask = self._offsets[number - 1] + len(line) - len(text), self._mask
        is_exact = self._is_directive(number)
        for token in TOKEN.findall(text):
            if token.isspace() and mask[offset] != _LITERAL and not is_exact:
                gap = token
            else:
                texts.append(token)
                gaps.append(gap)
                gap = b""
            offset += len(token)

    def _breaks(self, number: int) -> bool:
        """Whether the line break before a line has meaning."""
        if self.in_literal(number) or not (code := self._code(number)):
            return True
        above = number - 1
        while above > 0 and not self._source.lines[above - 1].strip():
            above -= 1
        before, rule = self._code(above), self._language.line_ends
        if rule == "in brackets":
            return not self._is_joined(number) or self._ends_in_comment(above)
        if not above or self._ends_in_comment(above) or self._is_directive(above) or self._is_directive(number):
            return True
        return rule != "free" and not (before.endswith(_GOES_ON) or code.startswith(_CONTINUES))

    def _is_joined(self, number: int) -> bool:
        """Whether the line goes on with a statement, by Python's rules."""
        return self._depth_before(number) > 0 or self._code(number - 1).endswith(b"\\")

    def _depth_before(self, number: int) -> int:
        """Lines are asked for nearly in order, so the count goes on from the last one."""
        (last, depth), offset = self._last_depth, self._offsets[number - 1]
        depth += _depth(self._mask[last:offset]) - _depth(self._mask[offset:last])
        self._last_depth = offset, depth
        return depth

    def _code(self, number: int) -> bytes:
        """A line without its comments, and with a stand-in for each byte of a string."""
        if number < 1:
            return b""
        return bytes(self._mask[self._offsets[number - 1] : self._offsets[number] - 1]).replace(b"\2", b"").strip()

    def _ends_in_comment(self, number: int) -> bool:
        return self._mask[self._offsets[number - 1] : self._offsets[number] - 1].rstrip().endswith(b"\2")

    def _is_directive(self, number: int) -> bool:
        return self._language.line_ends == "free" and self._code(number).startswith(b"#")

    @cached_property
    def _offsets(self) -> "array[int]":
        return array("I", accumulate([len(line) + 1 for line in self._source.source.split(b"\n")], initial=0))

    @cached_property
    def _mask(self) -> bytearray:
        """The source, with one byte value in place of all in strings, and another for comments."""
        mask, outline = bytearray(self._source.source), self._source.outline
        for spans, mark in ((outline.comments, _COMMENT), (outline.literals, _LITERAL)):
            offsets = iter(array("I", spans))
            for start, end in zip(offsets, offsets, strict=True):
                mask[start:end] = bytes([mark]) * (end - start)
        return mask


def _depth(code: bytes | bytearray) -> int:
    code = code.translate(_AS_ROUND)
    return code.count(b"(") - code.count(b")")


def lexer_for(path: str, source: SourceFile | None) -> Lexer:
    return CodeLexer(source) if source else Lexer(path.endswith(_FREE_INDENTATION))


def indentation_of(line: bytes) -> bytes:
    return line[: len(line) - len(line.lstrip(b" \t"))]

"""Parsing only once the definitions that two versions of a file share. This runs in a parser process.

They are blanked in the second version before it is parsed, and their part of the outline is copied from the first.
Wherever that might differ from what parsing would give, the file is parsed whole.
"""

import re
from array import array
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from diffchunk.symbols.languages import Language
from diffchunk.symbols.model import Outline, Symbol

_BLANKS = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))
_END = b"\0"  # This is what follows the last definition.
_LEAST_BYTES = 40
_SEARCHED_BYTES = 1 << 13  # A definition is looked for this far to each side of where it is expected.
_WHAT_FOLLOWS = re.compile(rb"[ \t\r]*\n\s*+[^#]").match  # A comment may belong to the definition, or not.


class Misread(Exception):
    """A definition that seemed the same stands in another kind of place."""


class Whole(NamedTuple):
    """A function or a type, by its offsets."""

    start: int
    end: int
    place: int  # That of its symbol among all.
    context: tuple[object, ...]  # All that its symbols owe to what holds it.


class Parsed(NamedTuple):
    source: bytes
    outline: Outline
    symbols: list[Symbol]  # As they were before the file's exports were known.
    wholes: list[Whole]  # Those that give nothing to the outline but their own symbols, strings and comments.


class Kept(NamedTuple):
    """A definition that stands in both versions: its offsets in the second, and its symbols in the first."""

    start: int
    end: int
    before: Whole
    symbols: list[Symbol]
    lines_down: int

    def moved_symbols(self, place: int, parent: int, first_line: int) -> Iterator[Symbol]:
        down, further = self.lines_down, place - self.before.place
        for name, kind, line, start, end, above, *rest in self.symbols:
            is_top = above < self.before.place
            start, above = (first_line, parent) if is_top else (start + down, above + further)
            yield Symbol._make((name, kind, line + down, start, end and end + down, above, *rest))


def kept_from(earlier: Parsed, source: bytes) -> list[Kept]:
    """The outermost definitions that stand in the source too, with the same neighbouring text."""
    old, source = earlier.source + _END, source + _END
    kept = []
    old_done = done = shift = lines_down = 0
    for whole in earlier.wholes:
        if whole.start < old_done or not (span := _with_neighbours(old, whole)):
            continue
        start, end = span
        found = start + shift
        if not source.startswith(text := old[start:end], max(0, found)) or found < 0:
            found = source.find(text, max(0, found - _SEARCHED_BYTES), end + shift + _SEARCHED_BYTES)
        if found >= 0 and whole.start + found - start >= done and (symbols := _symbols_of(earlier, whole)):
            shift = found - start
            lines_down += source.count(b"\n", done, whole.start + shift) - old.count(b"\n", old_done, whole.start)
            old_done, done = whole.end, whole.end + shift
            kept.append(Kept(whole.start + shift, done, whole, symbols, lines_down))
    return kept


def _with_neighbours(source: bytes, whole: Whole) -> tuple[int, int] | None:
    """From the last word before it to the first byte after it, if it has its lines to itself."""
    following = _WHAT_FOLLOWS(source, whole.end)
    before = source[max(0, whole.start - 200) : whole.start]
    words = before.rstrip()
    if not following or whole.end - whole.start < _LEAST_BYTES or b"\n" not in before[len(words) :] or not words:
        return None
    return whole.start - len(before) + words.rfind(b"\n") + 1, following.end()


def _symbols_of(earlier: Parsed, whole: Whole) -> list[Symbol]:
    """None are given if its lines define anything that it does not hold, as `const a = 1, f = () => 2` does."""
    symbols, first = earlier.symbols, whole.place
    last = first + 1
    while last < len(symbols) and symbols[last].line <= symbols[first].end:
        if symbols[last].parent < first:
            return []
        last += 1
    return [] if first and symbols[first - 1].line >= symbols[first].start else symbols[first:last]


def blanked(language: Language, source: bytes, kept: list[Kept]) -> bytes:
    """All else keeps its offset and its line. Where indentation nests, a pair of brackets holds the place."""
    form = b"(%s)" if language.indentation_nests else b" %s "
    text = bytearray(source)
    for start, end, *_ in kept:
        text[start:end] = form % source[start + 1 : end - 1].translate(_BLANKS)
    return bytes(text)


def with_kept_spans(own: bytes, earlier: bytes, kept: list[Kept]) -> bytes:
    """The strings or the comments of a blanked file, and those of the definitions that were blanked."""
    spans, others, merged, done = array("I", own), array("I", earlier), array("I"), 0
    starts, other_starts = spans[::2], others[::2]
    for start, _, before, *_ in kept:
        passed = spans[done : (done := 2 * bisect_left(starts, start))]
        if passed and max(passed) > start:
            raise Misread  # It is now inside a string or a comment.
        first, last = 2 * bisect_left(other_starts, before.start), 2 * bisect_left(other_starts, before.end)
        merged += passed
        merged.extend(map((start - before.start).__add__, others[first:last]))
    return (merged + spans[done:]).tobytes()

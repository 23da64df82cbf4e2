"""Finding words in code without parsing it."""

import re
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Container, Iterable, Iterator

from diffchunk.symbols.model import FUNCTIONS, TYPES, Outline

_ONLY_WORDS = bytes(byte if chr(byte).isalnum() or byte in b"_$" or byte > 127 else 32 for byte in range(256))
_LETTERS = frozenset(bytes([byte]) for byte in range(128) if _ONLY_WORDS[byte] != ord(" ") and byte != ord("$"))
_FEW_WORDS = 12  # Up to this many, looking for each word is quicker than splitting the file.
_MANY_WORDS = 50  # So many leave little of a file to blank.
_BLANKED = (*FUNCTIONS, *TYPES)
_PLAIN_STRING = re.compile(rb"[\"'][^{$\\]*").fullmatch  # Any other may have code in it.


def words_of(text: bytes) -> set[bytes]:
    return set(text.translate(_ONLY_WORDS).split())


def words_among(wanted: set[bytes], text: bytes) -> set[bytes]:
    if len(wanted) <= _FEW_WORDS and not any(word in text for word in wanted):
        return set()
    return wanted.intersection(text.translate(_ONLY_WORDS).split())


def ends_of(text: bytes, source: bytes) -> Iterator[int]:
    """The offset after each place where the text stands."""
    at = -1
    while text and (at := source.find(text, at + 1)) >= 0:
        yield at + len(text)


def parts_with(names: list[str], members: Container[str], source: bytes, outline: Outline) -> bytes:
    """The file with blank lines for the definitions that hold none of the names, which is quicker to parse.

    A name that is among `members` counts only after a dot.
    """
    words = {"." + name if name in members else name for name in names}
    words.update(found.alias for found in outline.imports if found.name in names and found.alias)
    if len(words) > _MANY_WORDS or outline.is_open:
        return source
    offsets = sorted(at for word in words for at, _ in word_spans(word.encode(), source))
    hits = list(_line_numbers(source, _in_code(offsets, source, outline)))
    lines, done = source.split(b"\n"), 0
    for symbol in outline.symbols:
        start, end = symbol.start, symbol.end
        can_go = start > done and end > start and not symbol.local and (symbol.kind in _BLANKED or symbol.parent < 0)
        if can_go and bisect_left(hits, start) == bisect_left(hits, end + 1):
            lines[start - 1 : end] = [b""] * (end - start + 1)
            done = end
    return b"\n".join(lines)


def word_spans(word: bytes, source: bytes) -> Iterator[tuple[int, int]]:
    """Where it stands as a whole word. A dot at its start may follow anything."""
    for end in ends_of(word, source):
        start = end - len(word)
        if source[end : end + 1] not in _LETTERS and (word[0] == ord(".") or source[start - 1 : start] not in _LETTERS):
            yield start, end


def _in_code(offsets: list[int], source: bytes, outline: Outline) -> Iterator[int]:
    """Leave out the offsets in comments and in plain strings, and those of a string's own method."""
    comments, strings = array("I", outline.comments), array("I", outline.literals)
    comment_starts, string_starts = comments[::2], strings[::2]
    for offset in offsets:
        if (after := 2 * bisect_right(comment_starts, offset)) and offset < comments[after - 1]:
            continue
        after = 2 * bisect_right(string_starts, offset)
        if not (after and offset <= strings[after - 1] and _PLAIN_STRING(source, *strings[after - 2 : after])):
            yield offset


def _line_numbers(source: bytes, offsets: Iterable[int]) -> Iterator[int]:
    number, done = 1, 0
    for offset in offsets:
        number += source.count(b"\n", done, offset)
        done = offset
        yield number

"""Parsing only once the function bodies that two versions of a file share. This runs in a parser process.

Most bodies add nothing to an outline but the places of their strings and comments. In the second version, those that
stayed the same are emptied before it is parsed, and the places are copied from the first.
"""

from array import array
from bisect import bisect_left
from dataclasses import replace
from typing import NamedTuple

from diffchunk.symbols.languages import Language
from diffchunk.symbols.model import Outline

_BLANKS = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))
_LEAST_BYTES = 40
_SEARCHED_BYTES = 1 << 15  # A function is looked for this far to each side of where it is expected.
_LOOKAHEAD = 100


class Body(NamedTuple):
    """The offsets of a function's body that holds no definition and no import."""

    start: int
    end: int


class Parsed(NamedTuple):
    source: bytes
    outline: Outline
    bodies: list[Body]


class Shared(NamedTuple):
    """A body that stands in both versions."""

    before: Body
    now: Body


def shared_bodies(language: Language, earlier: Parsed, source: bytes) -> list[Shared]:
    shared, done, shift = [], 0, 0
    for body in earlier.bodies:
        if around := _telling_span(language, earlier.source, body):
            start, end = around
            first, last = max(done, start + shift - _SEARCHED_BYTES), end + shift + _SEARCHED_BYTES
            if (found := source.find(earlier.source[start:end], first, last)) >= 0:
                shift = found - start
                shared.append(Shared(body, Body(body.start + shift, done := body.end + shift)))
    return shared


def _telling_span(language: Language, source: bytes, body: Body) -> tuple[int, int] | None:
    """The text that must be the same for the body to be. With indentation, that takes in what shows its end."""
    start, end = body
    if end - start < _LEAST_BYTES:
        return None
    if not language.indentation_nests:
        return body if source[start] == ord("{") and source[end - 1] == ord("}") else None
    following = source[end : end + _LOOKAHEAD]
    return max(0, source.rfind(b"\n", 0, start) - 1), end + len(following) - len(following.lstrip()) + 1


def emptied(language: Language, source: bytes, shared: list[Shared]) -> bytes:
    """Each shared body becomes a pair of brackets. All else keeps its offset and its line."""
    brackets = b"(%s)" if language.indentation_nests else b"{%s}"
    text = bytearray(source)
    for _, (start, end) in shared:
        text[start:end] = brackets % source[start + 1 : end - 1].translate(_BLANKS)
    return bytes(text)


def filled(outline: Outline, earlier: Outline, shared: list[Shared]) -> Outline:
    """The outline of an emptied file, with the strings and comments that it lacks."""
    literals = _merged(outline.literals, earlier.literals, shared)
    return replace(outline, literals=literals, comments=_merged(outline.comments, earlier.comments, shared))


def _merged(own: bytes, earlier: bytes, shared: list[Shared]) -> bytes:
    spans, others, merged, done = array("I", own), array("I", earlier), array("I"), 0
    starts, other_starts = spans[::2], others[::2]
    for before, now in shared:
        first, last = (2 * bisect_left(other_starts, offset) for offset in before)
        if first < last:
            merged += spans[done : (done := 2 * bisect_left(starts, now.start))]
            merged.extend(map((now.start - before.start).__add__, others[first:last]))
    return (merged + spans[done:]).tobytes()

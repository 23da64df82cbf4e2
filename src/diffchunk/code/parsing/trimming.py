"""Making a file quicker to parse for references. What stands in one function has no bearing on those in another."""

from array import array
from collections.abc import Collection

from diffchunk.code.facts import Outline
from diffchunk.code.words import main_word, words_of


def trimmed(source: bytes, outline: Outline, names: Collection[str]) -> bytes:
    """The source with an empty body for each function that has none of the names. No line changes its number."""
    words, offsets = {main_word(name).encode() for name in names}, iter(array("I", outline.bodies))
    if b"" in words:
        return source  # An operator's name has no word to look for.
    pieces, done = [], 0
    for start, end in zip(offsets, offsets, strict=True):
        body = source[start:end]
        if start >= done and words.isdisjoint(words_of(body)):
            line_breaks = b"\n" * body.count(b"\n")
            is_block = body.startswith(b"{") and body.endswith(b"}")
            pieces += [source[done:start], b"{%s}" % line_breaks if is_block else b"(%s0)" % line_breaks]
            done = end
    return b"".join([*pieces, source[done:]])

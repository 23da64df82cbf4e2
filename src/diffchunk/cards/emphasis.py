"""Which removed line goes with which added one, and the words in which they differ."""

import re
from collections.abc import Iterator
from itertools import accumulate

from diffchunk.analysis.words import TOKEN, token_differences
from diffchunk.diff.document import Lines
from diffchunk.text.plain import decode, shared_start

Stretch = tuple[int, int]  # A start and an end, in characters.

_EDIT = re.compile(rb"(-+)\\?(\++)")
_MOST_COMPARED = 500_000  # In a longer line, one mark runs from the first difference to the last.
_LEAST_SHARED = 0.4  # Below this, emphasis would mark nearly everything.


def partners(hunk: Lines) -> Iterator[tuple[int, int]]:
    """Lines that differ only in whitespace find each other first, and the rest are paired in order."""
    for edit in _EDIT.finditer(hunk.signs):
        olds, news = range(*edit.span(1)), range(*edit.span(2))
        if len(olds) == len(news):
            yield from zip(olds, news, strict=True)
            continue
        before, after = ([hunk.lines[at][1:].strip() for at in side] for side in (olds, news))
        old_done = new_done = 0
        for _, old_end, _, new_end in [*token_differences(before, after), (0, len(olds), 0, len(news))]:
            yield from zip(olds[old_done:old_end], news[new_done:new_end], strict=False)
            old_done, new_done = old_end, new_end


def emphasis(old: bytes, new: bytes) -> tuple[list[Stretch], list[Stretch]]:
    if max(len(old), len(new)) > _MOST_COMPARED:
        return _outermost(decode(old), decode(new))
    sides = TOKEN.findall(old), TOKEN.findall(new)
    spans: list[tuple[int, int, int, int]] = []
    for span in token_differences(*sides):
        # A lone space or dot between two marks would only chop them up.
        if spans and len(b"".join(sides[0][spans[-1][1] : span[0]]).strip()) <= 1:
            last = spans.pop()
            span = (last[0], span[1], last[2], span[3])
        spans.append(span)
    changed = sum(len(word.strip()) for start, end, _, _ in spans for word in sides[0][start:end])
    sizes = [len(b"".join(line.split())) for line in (old, new)]
    if sizes[0] - changed < _LEAST_SHARED * max(sizes):
        return [], []
    is_ascii = old.isascii() and new.isascii()
    before, after = (list(accumulate(map(len, side if is_ascii else map(decode, side)), initial=0)) for side in sides)
    return [(before[a], before[b]) for a, b, _, _ in spans if a < b], [
        (after[c], after[d]) for _, _, c, d in spans if c < d
    ]


def _outermost(old: str, new: str) -> tuple[list[Stretch], list[Stretch]]:
    start = shared_start(old, new)
    tail = shared_start(old[start:][::-1], new[start:][::-1])
    return [(start, len(old) - tail)], [(start, len(new) - tail)]

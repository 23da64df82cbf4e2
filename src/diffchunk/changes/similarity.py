"""Finding which removed text became which added text, without comparing all with all."""

import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from heapq import nsmallest
from typing import TypeAlias

from diffchunk.work import progress

Shingles: TypeAlias = "array[int]"  # The distinct hashes of each three tokens in a row. A set takes ten times the room.

_TOKEN = re.compile(rb"[\w$\x80-\xff]+|\S")
_COMMON = 40  # A shingle that more texts have says little about which one is meant.
_CANDIDATES = 8


def tokens_of(text: bytes) -> list[bytes]:
    return _TOKEN.findall(text)


def shingles_of(tokens: list[bytes]) -> Shingles:
    return array("q", set(map(hash, zip(tokens, tokens[1:], tokens[2:], strict=False))))


def similarity(one: Shingles, other: Shingles) -> float:
    """The share that two texts have in common, from 0 to 1."""
    return 2 * len(set(one).intersection(other)) / (len(one) + len(other) or 1)


def candidates(old: Sequence[Shingles], new: Sequence[Shingles]) -> Iterator[tuple[int, int]]:
    """For each old text, the few new ones that share the most rare shingles with it."""
    wanted = frozenset[int]().union(*old)
    holders: dict[int, list[int]] = defaultdict(list)
    for index, shingles in enumerate(new):
        for shingle in wanted.intersection(shingles):
            holders[shingle].append(index)
    for index, shingles in enumerate(old):
        progress.report("Pairing moved code", index, len(old))
        shared: Counter[int] = Counter()
        for shingle in shingles:
            if 0 < len(found := holders.get(shingle, ())) <= _COMMON:
                shared.update(found)
        for _, other in nsmallest(_CANDIDATES, ((-number, other) for other, number in shared.items())):
            yield index, other

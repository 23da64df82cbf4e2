"""The measures of a long hunk, stretch by stretch, so that splitting it does not weigh all of it again."""

from array import array
from bisect import bisect_left, bisect_right
from operator import itemgetter
from typing import NamedTuple

from diffchunk.diff.tokens import measure

LONG_BYTES = 1 << 14  # Lines of this size together are likely to be split.

_STRETCH_BYTES = 1500


class Stretches(NamedTuple):
    """Some lines in a row, cut into stretches. For each cut: its offset, and the weight and size of all before it."""

    start: int
    offsets: "array[int]"
    weights: "array[int]"
    sizes: "array[int]"


def stretches_of(start: int, data: bytes) -> Stretches:
    found = Stretches(start, array("q", [start]), array("q", [0]), array("q", [0]))
    done = 0
    while done < len(data):
        end = data.find(b"\n", done + _STRETCH_BYTES) + 1 or len(data)
        weight, size = measure(data[done:end])
        found.offsets.append(start + (done := end))
        found.weights.append(found.weights[-1] + weight)
        found.sizes.append(found.sizes[-1] + size)
    return found


def measure_among(known: list[Stretches], start: int, data: bytes, header: bytes) -> tuple[int, int]:
    """Measure a header and the lines that stand at this offset. Only their ends are weighed, if the rest is known."""
    if at := bisect_right(known, start + len(data) // 2, key=itemgetter(0)):
        _, offsets, weights, sizes = known[at - 1]
        first, last = bisect_left(offsets, start), bisect_right(offsets, start + len(data)) - 1
        if first < last:
            # Both ends are whole lines, so the second weighs the same after the first as it does in its place.
            weight, size = measure(header + data[: offsets[first] - start] + data[offsets[last] - start :])
            return weight + weights[last] - weights[first], size + sizes[last] - sizes[first]
    return measure(header + data)

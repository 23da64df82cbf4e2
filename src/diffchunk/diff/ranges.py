"""The `@@` line, and what the markers under it count."""

import re
from dataclasses import dataclass
from operator import itemgetter

PLAIN = re.compile(rb"@@ -\d{1,15}(?:,(\d{1,15}))? \+(\d{1,15})(?:,(\d{1,15}))? @@")
_ANY = re.compile(rb"(@@+)((?: -\d{1,15}(?:,\d{1,15})?)+ \+\d{1,15}(?:,\d{1,15})?) \1(.*)")
_HEADING_BYTES = 200

PLUS, MINUS, SPACE, BACKSLASH = b"+- \\"


@dataclass(slots=True)
class Ranges:
    """One range for each parent, then the result's. A start is always the number of the next line.

    That differs from the text, where an empty range names the line before it.
    """

    starts: list[int]
    counts: list[int]
    heading: bytes = b""

    @staticmethod
    def parse(line: bytes) -> "Ranges | None":
        match = _ANY.match(line)
        if not match:
            return None
        ranges = Ranges([], [], match[3].strip()[:_HEADING_BYTES])
        for side in match[2].split():
            start, _, length = side[1:].partition(b",")
            ranges.counts.append(int(length or 1))
            ranges.starts.append(int(start) if ranges.counts[-1] else int(start) + 1)
        return ranges if len(ranges.starts) == len(match[1]) else None

    def format(self) -> bytes:
        fence = b"@" * len(self.starts)
        signs = b"-" * (len(self.starts) - 1) + b"+"
        sides = [
            b"%c%d" % (sign, start)
            if length == 1
            else b"%c%d,%d" % (sign, start if length else max(0, start - 1), length)
            for sign, start, length in zip(signs, self.starts, self.counts, strict=True)
        ]
        return b" ".join([fence, *sides, fence, self.heading]).rstrip() + b"\n"

    def then(self, counts: list[int]) -> "Ranges":
        """The ranges of these many lines, which come right after this one's."""
        starts = [start + length for start, length in zip(self.starts, self.counts, strict=True)]
        return Ranges(starts, counts, self.heading)

    def emptied(self) -> "Ranges":
        return Ranges(self.starts, [0] * len(self.starts), self.heading)


def first_bytes(lines: list[bytes]) -> bytes:
    return bytes(map(itemgetter(0), lines))


def signs_of(lines: list[bytes], parents: int) -> bytes:
    """One of `+`, `-`, space and backslash for each line of a hunk, however many marker columns it has."""
    if parents == 1:
        return first_bytes(lines).replace(b"\n", b" ")
    columns = (line[:parents] for line in lines)
    return bytes(
        BACKSLASH if c[0] == BACKSLASH else MINUS if MINUS in c else PLUS if PLUS in c else SPACE for c in columns
    )


def tally(lines: list[bytes], parents: int, signs: bytes = b"") -> list[int]:
    """How many of the lines are in each parent, and in the result. Pass their `signs` if they are at hand."""
    signs = signs or signs_of(lines, parents)
    context = signs.count(SPACE)
    if parents == 1:
        return [context + signs.count(MINUS), context + signs.count(PLUS)]
    counts = [context] * parents + [context + signs.count(PLUS)]
    for sign, line in zip(signs, lines, strict=True):
        if sign in (PLUS, MINUS):
            for parent, marker in enumerate(line[:parents]):
                if marker == (MINUS if sign == MINUS else SPACE):
                    counts[parent] += 1
    return counts

"""What a span of the index will take up in a reply, known without reading it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from diffchunk.diff.model import Hunk, Section
from diffchunk.diff.tokens import weigh, weigh_text

_HUNK_MARKS = b"__new hunk__ | \n__old hunk__ | \n"
_FILE_MARKS = b", (CRLF -> LF)\n"
_HUNK_WEIGHT, _FILE_WEIGHT = weigh(_HUNK_MARKS), weigh(_FILE_MARKS)
_NOTE_MARK = weigh(b"> ")


Price = tuple[float, float, float]  # This is a `Cost` as a plain tuple, which is cheaper to make.


class Cost(NamedTuple):
    weight: float
    size: float
    lines: float

    def within(self, room: "Cost") -> bool:
        return self[0] <= room[0] and self[1] <= room[1] and self[2] <= room[2]

    def minus(self, other: Price) -> "Cost":
        return Cost(self[0] - other[0], self[1] - other[1], self[2] - other[2])

    def load(self, room: "Cost") -> float:
        """How many times the room it takes."""
        return max(self[0] / room[0], self[1] / room[1], self[2] / room[2])


@cache
def _margin_weights(digits: int) -> tuple[int, int]:
    """What a number in the margin adds to a blank margin, and what that adds to a line."""

    def added(margin: bytes) -> int:
        return max(weigh(b"\n" + margin + sign) - weigh(b"\n" + sign) for sign in (b"+", b"-", b" "))

    width = max(4, digits)
    blank = max(0, added(b" " * (width + 1)))
    return max(added((b"0" * length).rjust(width) + b" ") for length in range(1, digits + 1)) - blank, blank


@dataclass(frozen=True)
class Pricing:
    """With `numbered`, prices are those of `annotated`, which costs most: it numbers lines and repeats context.

    The index knows how many lines are context, but not how long they are, so that part is a guess.
    Without it the price is an upper bound, and `annotated` can leave the second showing out.
    """

    numbered: bool

    def header(self, section: Section) -> Price:
        """The header, the file's name in the list on top of the reply, and the line that names its commit."""
        names = f"{section.path}commit {section.commit[:10]}\n" if section.commit else section.path
        weight = section.header_weight + weigh_text(names) + _FILE_WEIGHT
        return weight, section.header_size + len(names) + len(_FILE_MARKS), section.header_lines

    def hunks(self, section: Section, hunks: Iterable[tuple[int, ...]]) -> list[Price]:
        """`hunks` holds `Hunk.numbers`."""
        if not self.numbered:
            return [(weight, size, lines) for _, _, lines, _, _, weight, size in hunks]
        if section.is_text:
            return [(w + lines * _NOTE_MARK, size + lines * 2, lines) for _, _, lines, _, _, w, size in hunks]
        digits = len(str(section.last_line))
        margin = max(4, digits) + 1
        number, blanks = _margin_weights(digits)
        return [
            (
                weight * (growth := 1 + twice / lines)
                + (lines - removed) * number
                + (lines + twice) * blanks
                + _HUNK_WEIGHT,
                size * growth + (lines + twice) * margin + len(_HUNK_MARKS),
                lines,
            )
            for _, _, lines, added, removed, weight, size in hunks
            for twice in [lines - added - removed if removed else 0]
        ]

    def hunk(self, section: Section, hunk: Hunk) -> Cost:
        return Cost(*self.hunks(section, [hunk.numbers])[0])

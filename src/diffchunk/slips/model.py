"""What the checks for slips find."""

from dataclasses import dataclass, field
from typing import NamedTuple

CHECKS = SECRET_FILES, DISABLED_TESTS, DEBUG_LEFTOVERS = ("secretFiles", "disabledTests", "debugLeftovers")


class Slip(NamedTuple):
    check: str
    path: str
    line: int | None  # A slip without a line is about its file, and so nothing quotes that.
    text: str


@dataclass
class Slips:
    found: list[Slip] = field(default_factory=list)
    not_parsed: dict[str, str] = field(default_factory=dict)  # Each file that could not be checked has its reason.
    may_pass: bool = False  # Another try might parse one of those.

"""The `diffchunk.*` git settings of a review."""

import re
from dataclasses import dataclass, field
from enum import StrEnum

from diffchunk.errors import DiffchunkError, require_choice
from diffchunk.git.config import Setting
from diffchunk.records.model import BLOCKER, WARNING

PREFIX = "diffchunk."


class Level(StrEnum):
    """What a check's findings do."""

    BLOCK = "block"
    WARN = "warn"
    OFF = "off"

    @property
    def severity(self) -> str:
        return BLOCKER if self is Level.BLOCK else WARNING


CHECKS = {
    "conflictMarkers": Level.BLOCK,
    "privateKeys": Level.BLOCK,
    "largeFiles": Level.WARN,
    "migrationEdits": Level.WARN,
    "mergeConflicts": Level.WARN,
    "brokenUses": Level.WARN,
}

REVIEW_INPUTS = ("chunks", "digest")

_NUMBERS = {"large_file_bytes": "largeFileBytes", "timeout": "reviewTimeout", "jobs": "reviewJobs"}
_TRUE, _FALSE = ("true", "yes", "on", "1"), ("false", "no", "off", "0")
_SCALES = {"": 1, "k": 1 << 10, "m": 1 << 20, "g": 1 << 30}


@dataclass(frozen=True)
class Policy:
    levels: dict[str, Level] = field(default_factory=CHECKS.copy)
    unchecked: str = ""  # patterns
    large_file_bytes: int = 1 << 20
    command: str = ""
    timeout: int = 300
    jobs: int = 4
    input: str = REVIEW_INPUTS[0]
    remembers: bool = True  # Whether a passing result of the command is used again.


def policy_from(settings: dict[str, Setting]) -> Policy:
    def text(name: str) -> str:
        return settings[name.lower()].value.strip() if name.lower() in settings else ""

    levels = {}
    for check, default in CHECKS.items():
        level = text(check).lower() or default
        require_choice(f"{PREFIX}{check} value", level, tuple(Level))
        levels[check] = Level(level)
    numbers = {attribute: _number(name, text(name)) for attribute, name in _NUMBERS.items() if text(name)}
    if text("reviewCommand") and settings["reviewcommand"].in_worktree:
        raise DiffchunkError(
            f"{PREFIX}reviewCommand is not run: it comes from a file in the working tree, which a branch could change.",
            f"Remove it there, and set it with `git config {PREFIX}reviewCommand`.",
        )
    review_input = text("reviewInput").lower() or Policy.input
    require_choice(f"{PREFIX}reviewInput value", review_input, REVIEW_INPUTS)
    require_choice(f"{PREFIX}reviewCache value", cache := text("reviewCache").lower() or _TRUE[0], _TRUE + _FALSE)
    remembers = cache in _TRUE
    return Policy(
        levels, text("unchecked"), command=text("reviewCommand"), input=review_input, remembers=remembers, **numbers
    )


def _number(name: str, text: str) -> int:
    number = re.fullmatch(r"([1-9]\d{0,8})([kmg]?)", text.lower())
    if not number:
        raise DiffchunkError(f"{PREFIX}{name} is {text[:40]!r}.", "Set it to a whole number above 0.")
    return int(number[1]) * _SCALES[number[2]]

"""The `diffchunk.*` git settings of a review."""

import re
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from diffchunk.api.checks.levels import CHECKS, PREFIX, Level, is_on, level_of, text_of
from diffchunk.errors import DiffchunkError, require_choice
from diffchunk.git.config import Setting

REVIEW_INPUTS = ("chunks", "digest")

_NUMBERS = {"large_file_bytes": "largeFileBytes", "timeout": "reviewTimeout", "jobs": "reviewJobs"}
_SCALES = {"": 1, "k": 1 << 10, "m": 1 << 20, "g": 1 << 30}


@dataclass(frozen=True)
class Policy:
    levels: dict[str, Level] = field(default_factory=CHECKS.copy)
    unchecked: str = ""  # The checks pass over the files that match these patterns.
    large_file_bytes: int = 1 << 20
    command: str = ""
    timeout: int = 300
    jobs: int = 4
    input: str = REVIEW_INPUTS[0]
    remembers: bool = True  # A passing result of the command is used again.
    reports_possible_uses: bool = True  # A use that is only possibly broken is a finding too.


def policy_from(settings: dict[str, Setting]) -> Policy:
    text = partial(text_of, settings)
    levels = {check: level_of(settings, check) for check in CHECKS}
    numbers: dict[str, Any] = {
        attribute: _number(name, text(name)) for attribute, name in _NUMBERS.items() if text(name)
    }
    if text("reviewCommand") and settings["reviewcommand"].in_worktree:
        raise DiffchunkError(
            f"{PREFIX}reviewCommand is not run: it comes from a file in the working tree, which a branch could change.",
            f"Remove it there, and set it with `git config {PREFIX}reviewCommand`.",
        )
    review_input = text("reviewInput").lower() or Policy.input
    require_choice(f"{PREFIX}reviewInput value", review_input, REVIEW_INPUTS)
    remembers = is_on(settings, "reviewCache", default=Policy.remembers)
    return Policy(
        levels, text("unchecked"), command=text("reviewCommand"), input=review_input, remembers=remembers, **numbers
    )


def _number(name: str, text: str) -> int:
    number = re.fullmatch(r"([1-9]\d{0,8})([kmg]?)", text.lower())
    if not number:
        raise DiffchunkError(f"{PREFIX}{name} is {text[:40]!r}.", "Set it to a whole number above 0.")
    return int(number[1]) * _SCALES[number[2]]

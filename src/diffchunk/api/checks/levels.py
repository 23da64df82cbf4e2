"""The built-in checks, and the `diffchunk.*` git settings that say what their findings do."""

from enum import StrEnum

from diffchunk.errors import require_choice
from diffchunk.git.config import Setting
from diffchunk.records.checks import (
    BROKEN_USES,
    CONFLICT_MARKERS,
    LARGE_FILES,
    MERGE_CONFLICTS,
    MIGRATION_EDITS,
    PRIVATE_KEYS,
)
from diffchunk.records.model import BLOCKER, WARNING
from diffchunk.slips import model as slips

PREFIX = "diffchunk."

_TRUE, _FALSE = ("true", "yes", "on", "1"), ("false", "no", "off", "0")


class Level(StrEnum):
    """What a check's findings do."""

    BLOCK = "block"
    WARN = "warn"
    OFF = "off"

    @property
    def severity(self) -> str:
        return BLOCKER if self is Level.BLOCK else WARNING


CHECKS = {
    CONFLICT_MARKERS: Level.BLOCK,
    PRIVATE_KEYS: Level.BLOCK,
    LARGE_FILES: Level.WARN,
    MIGRATION_EDITS: Level.WARN,
    MERGE_CONFLICTS: Level.WARN,
    BROKEN_USES: Level.WARN,
    **dict.fromkeys(slips.CHECKS, Level.WARN),
}


def text_of(settings: dict[str, Setting], name: str) -> str:
    """A setting's value. It is empty if the setting is not there."""
    return settings[name.lower()].value.strip() if name.lower() in settings else ""


def is_on(settings: dict[str, Setting], name: str, *, default: bool) -> bool:
    if not (value := text_of(settings, name).lower()):
        return default
    require_choice(f"{PREFIX}{name} value", value, _TRUE + _FALSE)
    return value in _TRUE


def level_of(settings: dict[str, Setting], check: str) -> Level:
    level = text_of(settings, check).lower() or CHECKS[check]
    require_choice(f"{PREFIX}{check} value", level, tuple(Level))
    return Level(level)

"""What every reply about a diff has to work with."""

from collections.abc import Container
from dataclasses import dataclass
from typing import Any

from diffchunk.api.open_diff import OpenDiff
from diffchunk.chunking.budget import Budget
from diffchunk.replies.fitting import bracketed, compact, fit_notes
from diffchunk.spelling import Spelling
from diffchunk.text import clip


@dataclass(frozen=True)
class Context:
    opened: OpenDiff
    budget: Budget
    spelling: Spelling
    notices: list[str]  # about this call alone

    def notes(self, warnings: list[str], only: Container[str] = ()) -> list[str]:
        """`only` names the settings that bear on the reply, where not all do."""
        changed = {name: value for name, value in self.opened.settings.changed().items() if not only or name in only}
        settings = ", ".join(f"{name}={clip(compact(value), 100)}" for name, value in changed.items())
        return [*self.notices, *warnings, *([f"Settings: {settings}"] if settings else [])]

    def preamble(self) -> str:
        """The notes on top of a listing."""
        return bracketed(self.notes(self.opened.warnings), self.budget.at_most(1200).share(0.25))

    def json_notes(self) -> dict[str, Any]:
        """`warnings` and `settings`, where there are any."""
        found: dict[str, Any] = {}
        room = self.budget.share(0.2)
        if warnings := [*self.notices, *self.opened.warnings]:
            found["warnings"] = fit_notes(warnings, room, lambda note: compact(note) + ",")
        if changed := self.opened.settings.changed():
            found["settings"] = changed if room.fits(compact(changed)) else "changed"
        return found

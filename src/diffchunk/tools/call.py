"""What the function of a tool has to work with."""

from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from diffchunk.api.navigator import Navigator, Source
from diffchunk.api.open_diff import OpenDiff
from diffchunk.api.reading.pages import Pages
from diffchunk.api.reviewing.reviews import Reviews
from diffchunk.chunking.budget import Budget
from diffchunk.records.database import NotWritten
from diffchunk.records.model import Review
from diffchunk.text.plain import clip
from diffchunk.text.spelling import Spelling
from diffchunk.tools.fitting import bracketed, compact, fit_notes, page

_NOT_COUNTED = "Not counted as read: the record store is locked or read-only."


@dataclass(frozen=True)
class Call:
    """One call of any tool."""

    navigator: Navigator
    budget: Budget
    spelling: Spelling
    notices: list[str]  # They are about this call alone.
    editor_url: str | None

    def page(
        self, head: str, rows: Iterable[str], total: int, offset: int, brief: tuple[int, int] | None = None
    ) -> str:
        """As many rows as fit. `rows` starts at `offset`."""
        return page(self.budget, self.spelling, head, rows, total, offset, brief=brief)

    def page_of(self, head: str, rows: Sequence[str], offset: int, brief: tuple[int, int] | None = None) -> str:
        """As many rows as fit, from `offset` on."""
        return self.page(head, rows[offset:], len(rows), offset, brief)


@dataclass(frozen=True)
class DiffCall(Call):
    """One call of a tool that works on a diff."""

    source: Source
    opened: OpenDiff
    own_settings: bool  # They came with this call, and not from an earlier `load_diff` that anybody may have made.

    def scoped(self, pattern: str, category: str) -> "DiffCall":
        """The same call, on some of the files. Another reader's filters don't apply to it."""
        narrowed = self.opened.scoped(pattern, category, keep_filters=self.own_settings)
        if (pattern or category) and not narrowed.sections:
            # Without this, a mistyped pattern would read as a change with nothing wrong in it.
            self.notices.insert(0, f"No file matches. See {self.spelling.call('list_files')}.")
        return replace(self, opened=narrowed)

    @property
    def review(self) -> str | None:
        """The id of the record that this call reads through."""
        return self.source.id if isinstance(self.source, Review) else None

    def note_served(self, pages: Pages, number: int, format: str) -> None:
        """Remember that a chunk or a part of a file was served. For a record, its removed lines must have been too."""
        self.opened.served.add(pages.marks(number))
        hunks = (hunk for piece in pages.chunk(number).pieces for hunk in piece.hunks())
        if self.review and not (format == "compact" and any(hunk.removed for hunk in hunks)):
            with self.counting() as reviews:
                reviews.note_lines(self.review, self.opened, pages, number)

    @contextmanager
    def counting(self) -> Iterator[Reviews]:
        """Note in the record what is served. If the store can't be written, the reply says so and is served anyway."""
        try:
            yield Reviews(self.navigator)
        except NotWritten:
            if _NOT_COUNTED not in self.notices:
                self.notices.insert(0, _NOT_COUNTED)

    def notes(self, warnings: list[str], only: Container[str] | None = None) -> list[str]:
        """The notices, these warnings and the settings. `only` names the settings that bear on the reply."""
        return [*self.notices, *warnings, *settings_notes(self.opened, only)]

    def preamble(self, warnings: list[str] | None = None, only: Container[str] | None = None) -> str:
        """The notes on top of a listing. The default is every warning about the diff."""
        notes = self.notes(self.opened.warnings if warnings is None else warnings, only)
        return bracketed(notes, self.budget.at_most(1200).share(0.25))

    def json_notes(self) -> dict[str, Any]:
        """The fields `warnings` and `settings`, where there are any."""
        found: dict[str, Any] = {}
        room = self.budget.share(0.2)
        if warnings := [*self.notices, *self.opened.warnings]:
            found["warnings"] = fit_notes(warnings, room, lambda note: compact(note) + ",")
        if changed := self.opened.settings.changed():
            found["settings"] = changed if room.fits(compact(changed)) else "changed"
        return found


def settings_notes(opened: OpenDiff, only: Container[str] | None = None) -> list[str]:
    """A note that names the settings which are not at their default, if there are any."""
    changed = {name: value for name, value in opened.settings.changed().items() if only is None or name in only}
    settings = ", ".join(f"{name}={clip(compact(value), 100)}" for name, value in changed.items())
    return [f"Settings: {settings}"] if settings else []

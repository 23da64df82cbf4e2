"""One round of a review, as the live page shows it."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import lru_cache

from diffchunk import limits
from diffchunk.api.checks.findings import with_recorded
from diffchunk.api.navigator import Navigator, Source
from diffchunk.api.open_diff import OpenDiff
from diffchunk.api.reviewing.reviews import Reviews
from diffchunk.api.reviewing.rounds import Round
from diffchunk.cards.diff_cards import DiffCards, Entry, urgent_paths
from diffchunk.cards.diffs import facts_of
from diffchunk.cards.digest_rows import repeats_html
from diffchunk.cards.folding import Folding
from diffchunk.cards.line_html import file_lines_html
from diffchunk.cards.links import Links
from diffchunk.cards.markup import spelled
from diffchunk.cards.page import Mode, item_html, page, summary_html, warnings_html
from diffchunk.cards.threads import threads_of
from diffchunk.chunking.settings import Settings
from diffchunk.errors import DiffchunkError, as_bug
from diffchunk.git.model import Revisions
from diffchunk.live.records import first_round, has_changed, left_behind
from diffchunk.records.model import Finding, Review
from diffchunk.text.plain import clip, one_line

WHOLE = "-whole"

_SECONDS_FOR_A_SMALL_CHANGE = 5  # Its page waits this long for the analysis, so that it opens complete.
_SECONDS_BETWEEN_LOOKS = 1.5
_KEPT_FILES = 16


@dataclass(frozen=True)
class Extras:
    """What a page needs from the packages above this one."""

    summary: Callable[[OpenDiff], str]
    checks: Callable[[Source], tuple[list[Finding], list[str]]]  # It gives findings and warnings.
    editor_url: str | None = None


class _Stage(StrEnum):
    """Each value is what the page says meanwhile."""

    BEGUN = "Running the checks…"
    CHECKED = "Looking for moved code and repeated edits…"
    DONE = ""


@dataclass(frozen=True)
class _Analysis:
    """This takes long for a large change, so the page does not wait for it."""

    stage: _Stage = _Stage.BEGUN
    findings: list[Finding] = field(default_factory=list)
    panels: str = ""
    folding: Folding | None = None


class LiveRound:
    """`name` is a record's id. A later round shows what is new in it, or with WHOLE after the id, all of the change."""

    def __init__(self, navigator: Navigator, name: str, pattern: str, extras: Extras) -> None:
        self.id = review = name.removesuffix(WHOLE)
        self._navigator, self._extras = navigator, extras
        self._record = Reviews(navigator).get(review)
        pin = self._record.pin
        self.is_whole_change = name != review and pin.is_narrowed
        self._old_side_is_earlier = pin.is_narrowed and not self.is_whole_change
        source = navigator.spelled_out(Review(review), whole=self.is_whole_change)
        opened = navigator.open(source, Settings(**pin.settings))
        if isinstance(source, Revisions) and any(file.path.endswith(".gitattributes") for file in opened.sections):
            # The old attributes count, so that a change can't hide its own files.
            opened = navigator.open(replace(source, old_attributes=True), opened.settings)
        self._cards = DiffCards(opened, pattern, Links(opened.worktree, extras.editor_url))
        self._entries = {entry.address: entry for entry in self._cards.entries([])}
        self._unchanged_items: dict[str, str] = {}
        self._text = lru_cache(_KEPT_FILES)(self._read)
        self._reading = threading.Lock()
        self._lines = lru_cache(_KEPT_FILES)(self._coloured)
        self._analysis = _Analysis()
        self._analysing = threading.Thread(target=self._analyse, daemon=True)
        self._has_changed, self._next_look, self._looking = False, 0.0, threading.Lock()
        self._starting = threading.Lock()
        if self._cards.is_small:
            self._start_analysis()

    def page(self) -> str:
        """The heads of all cards. Their bodies and the threads come when the page asks."""
        if self._cards.is_small:
            self._analysing.join(_SECONDS_FOR_A_SMALL_CHANGE)
        cards, record = self._cards, Reviews(self._navigator).get(self.id)
        entries = cards.entries(self._findings(), with_unchanged=False)
        paths = [entry.file.path for entry in entries]
        texts = cards.opened.new_texts(paths, limits.PAGE_FILE_BYTES) if self._cards.is_small else None
        with cards.opened.diff.open() as reader:
            messages = cards.messages(reader)
            items = [cards.item(reader, entry, "", texts) for entry in entries]
        items = [replace(item, message=messages.pop(item.commit, "")) for item in items]
        first, facts = first_round(self._navigator, record), facts_of(cards.sections)
        data: dict[str, object] = {"review": self.id, "firstRound": first.id}
        if record.round > 1:
            shown = "the whole change" if self.is_whole_change else f"what changed since round {record.round - 1}"
            facts.insert(0, f"Round {record.round}: {shown}")
        if self.is_whole_change:
            data["otherView"] = {"name": self.id, "text": "Show only what is new"}
        elif record.pin.is_narrowed:
            data["otherView"] = {"name": self.id + WHOLE, "text": "Show the whole change"}
        warnings = [*cards.opened.warnings, *left_behind(self._navigator, record)]
        return page(first.name, facts, record.description, warnings, items, "", Mode.LIVE, data)

    def state(self, known: str) -> dict[str, object]:
        """All that can change while the page is open. If the page has this version, it gets only that."""
        if known:
            self._start_analysis()
        self._look_for_changes()
        store, analysis = self._navigator.store, self._analysis
        offer = "The code has changed: review what is new" if self._has_changed else ""
        if store.latest(self.id) != self.id:
            offer = "There is a newer round: open it"
        version = f"{store.revision(self.id)} {analysis.stage.name} {offer}"
        if version == known:
            return {"version": version}
        findings = self._findings()
        urgent = urgent_paths(findings)
        labels = self._cards.labels(analysis.folding) if analysis.folding else {}
        return {
            "version": version,
            "next": offer,
            "threads": threads_of(findings, old_side_is_earlier=self._old_side_is_earlier),
            "unchanged": [
                {
                    "address": entry.address,
                    "path": spelled(one_line(entry.file.path)),
                    "html": self._unchanged_item(entry),
                    "isUrgent": entry.file.path in urgent,
                }
                for entry in self._cards.unchanged(findings)
            ],
            "waiting": analysis.stage,
            "panels": analysis.panels,
            "labels": labels,
        }

    def card(self, address: str) -> str:
        entry, folding = self._entry(address), self._analysis.folding
        text = self._text(entry.file.path) if entry.has_gaps else None
        is_coloured = entry.file.size <= limits.PAGE_COLOURED_BYTES
        return self._cards.body(entry, text, folding, limits.PAGE_LINES, is_coloured)

    def lines(self, address: str, first: int, last: int) -> list[str]:
        """Some lines of a file that has a card, as HTML."""
        entry = self._entry(address)
        return self._lines(entry.file.path)[max(first, 1) - 1 : max(last, 0)] if entry.has_gaps else []

    def search(self, query: str) -> list[str]:
        """The addresses of the cards whose lines hold the text, in any case."""
        return self._cards.holding(query)

    def _entry(self, address: str) -> Entry:
        if address not in self._entries:
            raise DiffchunkError(f"The page has no card for {clip(address, 100)!r}.", "Reload the page.")
        return self._entries[address]

    def _read(self, path: str) -> bytes | None:
        """Reads take turns, since each that ran beside another would start a worker process of its own."""
        with self._reading:
            return self._cards.opened.new_texts([path], limits.READ_BYTES).get(path)

    def _coloured(self, path: str) -> list[str]:
        text = self._text(path)
        return file_lines_html(path, text, is_coloured=len(text) <= limits.PAGE_COLOURED_BYTES) if text else []

    def _findings(self) -> list[Finding]:
        recorded = Reviews(self._navigator).get(self.id).findings
        standing = with_recorded(self._cards.opened, self._analysis.findings, recorded)
        if self._old_side_is_earlier:
            recorded = list(map(Round.of_record(self._navigator, self.id).as_shown, recorded))
        return self._cards.shown([*recorded, *(finding for finding in standing if not finding.id)])

    def _unchanged_item(self, entry: Entry) -> str:
        if entry.address not in self._unchanged_items:
            self._entries[entry.address] = entry
            with self._cards.opened.diff.open() as reader:
                item = self._cards.item(reader, entry, "", {entry.file.path: self._text(entry.file.path) or b""})
            self._unchanged_items[entry.address] = item_html(item)
        return self._unchanged_items[entry.address]

    def _start_analysis(self) -> None:
        """For a large change it starts at the page's second request, so that it does not hold up the first cards."""
        if self._starting.acquire(blocking=False):
            self._analysing.start()

    def _analyse(self) -> None:
        """The checks look at the whole change, since what an earlier round broke may still be broken."""
        opened, analysis = self._cards.opened, self._analysis
        try:
            found, warnings = self._extras.checks(self._navigator.spelled_out(Review(self.id), whole=True))
            panels = warnings_html([warning for warning in warnings if warning not in opened.warnings])
            self._analysis = analysis = _Analysis(_Stage.CHECKED, found, panels)
            folding = self._cards.folding()
            panels += repeats_html(folding.repeats) + summary_html(self._extras.summary(opened))
            self._analysis = _Analysis(_Stage.DONE, [*found, *folding.slips], panels, folding)
        except Exception as error:
            told = error if isinstance(error, DiffchunkError) else as_bug(error, "in the server's log")
            missing = "folds" if analysis.stage is _Stage.CHECKED else "folds and no findings of the checks"
            panels = analysis.panels + warnings_html([f"This page has no {missing}. {told}"])
            self._analysis = _Analysis(_Stage.DONE, analysis.findings, panels)

    def _look_for_changes(self) -> None:
        """It looks in the background, and for at most a tenth of the time."""

        def look() -> None:
            began = time.monotonic()
            try:
                with suppress(DiffchunkError, OSError):  # The repository may be in the middle of a rebase.
                    self._has_changed = has_changed(self._navigator, self._record)
            finally:
                self._next_look = began + max(_SECONDS_BETWEEN_LOOKS, 10 * (time.monotonic() - began))
                self._looking.release()

        if time.monotonic() >= self._next_look and self._looking.acquire(blocking=False):
            threading.Thread(target=look, daemon=True).start()

"""Review records: starting one, keeping its findings, and noting what was served."""

import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace

from diffchunk import limits
from diffchunk.api.navigator import Navigator, Source
from diffchunk.api.open_diff import OpenDiff
from diffchunk.api.reading.pages import DEFAULT_FORMAT, Pages
from diffchunk.api.reviewing.rounds import Round
from diffchunk.chunking.settings import Settings
from diffchunk.diff.tokens import estimate_tokens
from diffchunk.digest.model import TITLES
from diffchunk.digest.text.parts import Part
from diffchunk.errors import DiffchunkError, require_at_least
from diffchunk.records import store, validation
from diffchunk.records.database import NotWritten
from diffchunk.records.exports import Export
from diffchunk.records.model import (
    DEFAULT_AUTHOR,
    NO_PLAN,
    Comment,
    Finding,
    Plan,
    PlannedPart,
    Record,
    Review,
    is_record_id,
)
from diffchunk.records.pins import RecordCopy, part_name
from diffchunk.records.plan import make_plan
from diffchunk.records.served_lines import Mark, Served
from diffchunk.text.plain import as_bytes, clip, decode
from diffchunk.work import progress

PartsOf = Callable[[OpenDiff], list[Part]]  # It gives the parts of a diff's digest.

_POLL_SECONDS = 0.2


@dataclass(frozen=True)
class Reviews:
    """The review records that a navigator may see."""

    navigator: Navigator

    def start(
        self,
        source: Source,
        settings: Settings,
        parts_of: PartsOf | None = None,
        readers: int = 1,
        max_read_tokens: int = 0,
    ) -> Record:
        """Pin the change, have `parts_of` give the parts of its digest, and deal them to the readers.

        Without `parts_of` the record is there sooner, and `planned` cuts its parts when they are first wanted.
        """
        require_at_least("max_read_tokens", max_read_tokens, 0)
        if not 1 <= readers <= limits.READERS:
            raise DiffchunkError(f"readers is {readers}.", f"Use a number from 1 to {limits.READERS}.")
        new = Round.of_source(self.navigator, source, settings)
        plan, parts = self._plan(new.shown, parts_of, readers, max_read_tokens) if parts_of else (NO_PLAN, {})
        earlier, copies = self._round_before(new), new.copies() | parts
        findings = self._carried_into(new, earlier)
        return self.get(self.navigator.store.create(new.shown.name, new.pin, plan, copies, earlier, findings))

    def planned(self, review: str, parts_of: PartsOf) -> Record:
        """The record with its plan, which is made now if it was started without one."""
        if (record := self.get(review)).plan != NO_PLAN:
            return record
        shown = self.navigator.open(Review(record.id))
        self.navigator.store.add_plan(record.id, *self._plan(shown, parts_of, 1, 0))
        return self.get(review)

    def carried(self, source: Source) -> list[Finding]:
        """The findings of the record that the source's `since` names, as its next round would have them."""
        if isinstance(source, Review | RecordCopy) or not is_record_id(source.since):
            return []
        new = Round.of_source(self.navigator, source, Settings())
        return self._carried_into(new, self._round_before(new))

    def get(self, review: str) -> Record:
        """A record with its findings, and the parts that nobody has been served."""
        return self.navigator.store.get(review.strip())

    def part(self, review: str, number: int) -> str:
        """A part of the digest, as it was when the record was started."""
        return decode(self.navigator.store.copy(review, part_name(number)))

    def add_finding(self, review: str, finding: Finding, *, in_base: bool = False) -> tuple[Finding, bool]:
        """The finding as it is recorded, and whether it is new. One from a code host may come as outdated.

        The old side is the one that the record shows. With `in_base` it is that of the whole change, in any round.
        """
        review, finding = review.strip(), validation.valid_finding(finding)
        if finding.path and not finding.outdated:
            finding = replace(finding, anchor=Round.of_record(self.navigator, review).anchored(finding.anchor, in_base))
        finding, is_new = self.navigator.store.add_finding(review, finding.suggesting(finding.suggestion))
        if is_new:
            self._hand_on(review, finding)
        return finding, is_new

    def update_finding(
        self,
        review: str,
        finding_id: str,
        *,
        state: str | None = None,
        reply: Comment | None = None,
        severity: str | None = None,
        suggestion: str | None = None,
        author: str = DEFAULT_AUTHOR,
    ) -> Finding:
        """Setting a state, even the one that it has, says that the finding was rechecked. `author` is who says so."""
        comment = reply and validation.valid_comment(reply)

        def change(finding: Finding) -> Finding:
            if state:
                finding = replace(finding, state=state, state_by=author, recheck=None)
            if comment and not finding.has_reply(comment):
                finding = replace(finding, replies=(*finding.replies, comment))
            finding = replace(finding, severity=severity or finding.severity).suggesting(suggestion)
            return validation.valid_finding(finding)

        return self.navigator.store.change_finding(review.strip(), finding_id, change)

    def wait_for_remarks(self, review: str, seconds: float) -> bool:
        """Whether a person sends remarks in that time, or has sent some that nobody was told of."""
        store, review, end = self.navigator.store, review.strip(), time.monotonic() + seconds
        sent, heard = store.sent_and_heard(review)
        while sent <= heard and time.monotonic() < end:
            progress.report("Waiting for remarks")
            time.sleep(_POLL_SECONDS)
            sent = store.sent_and_heard(review)[0]
        if sent > heard:
            progress.stop_if_abandoned()
            with suppress(NotWritten):
                store.note_heard(review, sent)
        return sent > heard

    def export(self, review: str) -> Export:
        """What the exports need. The repository is not opened for it."""
        record = self.get(review)
        unread, parts = len(record.unread_parts), len(record.plan.parts)
        remarks = [f"{unread} of the {parts} parts of this change were not read."] if unread else []
        if record.pin.filters:
            remarks.append(f"Files were left out of this review: {record.pin.filters}")
        return Export(record.findings, record.pin.whole, remarks)

    def note(self, review: str, kind: str, items: Iterable[str]) -> set[str]:
        """Note some things as served, and give all of that kind."""
        progress.stop_if_abandoned()
        return self.navigator.store.note_served(review, kind, items)

    def note_lines(self, review: str, opened: OpenDiff, pages: Pages, number: int) -> None:
        """Note a chunk or a part of a file. A file counts once all of its changed lines have been served."""
        marks = (f"{mark.run_hash.hex()} {mark.start} {mark.end}" for mark in pages.marks(number))
        served = Served()
        for run_hash, start, end in map(str.split, self.note(review, store.LINES, marks)):
            served.add([Mark(bytes.fromhex(run_hash), int(start), int(end))])
        done = []
        for path in {piece.section.path for piece in pages.chunk(number).pieces} - {""}:
            parts = opened.by_file.parts(path, DEFAULT_FORMAT, None)
            if all(served.has(parts.marks(part)) for part in range(1, len(parts) + 1)):
                done.append(path)
        self.note(review, store.FILE, done)

    def _plan(
        self, shown: OpenDiff, parts_of: PartsOf, readers: int, max_read_tokens: int
    ) -> tuple[Plan, dict[str, bytes]]:
        """The plan, and the copies of the parts."""
        parts = parts_of(shown)
        plan = make_plan([_planned(shown, part) for part in parts], readers, max_read_tokens, self.navigator.max_tokens)
        return plan, {part_name(number): as_bytes(part.text) for number, part in enumerate(parts, 1)}

    def _round_before(self, new: Round) -> str:
        """A round may show what changed since any earlier one, but it has the findings of the newest."""
        since = new.pin.since.strip()
        return self.navigator.store.latest(since) if is_record_id(since) else ""

    def _carried_into(self, new: Round, earlier: str) -> list[Finding]:
        return new.carried(earlier, self.get(earlier).findings) if earlier else []

    def _hand_on(self, review: str, finding: Finding) -> None:
        """Place a new finding in the rounds that were started before it. Where that fails, it is outdated."""
        for later in self.navigator.store.next_rounds(review):
            with suppress(DiffchunkError):
                (carried,) = Round.of_record(self.navigator, later).carried(review, [finding])
                self.navigator.store.place_finding(later, carried)
                self._hand_on(later, carried)


def paths_in(opened: OpenDiff, part: Part) -> list[str]:
    """The files that a part of the digest is about."""
    in_scope = opened.digest.files
    return sorted({in_scope[index].path for index in part.files if index in in_scope})


def _planned(opened: OpenDiff, part: Part) -> PlannedPart:
    topics = ", ".join(TITLES[topic].lower() for topic in part.topics if topic in TITLES)
    return PlannedPart(estimate_tokens(part.text), clip(topics, 200), paths_in(opened, part))

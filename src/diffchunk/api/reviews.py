"""Review records: starting one, adding findings, and noting what was served."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from diffchunk import limits
from diffchunk.api import anchors
from diffchunk.api.navigator import Navigator, Source
from diffchunk.api.open_diff import FILE_SIDES, OpenDiff
from diffchunk.api.pages import DEFAULT_FORMAT, Pages
from diffchunk.api.pins import SHOWN_DIFF, WHOLE_DIFF, RecordCopy, part_name, pinned_source
from diffchunk.api.served import Mark, Served
from diffchunk.chunking.settings import Settings
from diffchunk.diff.tokens import estimate_tokens
from diffchunk.digest.model import TITLES
from diffchunk.digest.text.parts import Part
from diffchunk.errors import DiffchunkError, require_at_least, require_choice
from diffchunk.git.model import Revisions
from diffchunk.records import store
from diffchunk.records.exports import Export
from diffchunk.records.model import SEVERITIES, Finding, Pin, PlannedPart, Record, Review, is_record_id
from diffchunk.records.plan import make_plan
from diffchunk.sources.loading import DiffFile
from diffchunk.text import as_bytes, clip, decode


@dataclass(frozen=True)
class Reviews:
    """The review records that a navigator may see."""

    navigator: Navigator

    def start(
        self,
        source: Source,
        settings: Settings,
        cut: Callable[[OpenDiff], list[Part]],
        readers: int,
        max_read_tokens: int,
    ) -> Record:
        """Pin the change, have `cut` give the parts of its digest, and deal them to the readers."""
        require_at_least("max_read_tokens", max_read_tokens, 0)
        if not 1 <= readers <= limits.READERS:
            raise DiffchunkError(f"readers is {readers}.", f"Use a number from 1 to {limits.READERS}.")
        pin, shown, whole, copies = self._pinned(self.navigator.with_record(source), settings)
        parts = cut(shown)
        copies |= {part_name(number): as_bytes(part.text) for number, part in enumerate(parts, 1)}
        plan = make_plan([_planned(shown, part) for part in parts], readers, max_read_tokens, self.navigator.max_tokens)
        findings = self._carried(pin, shown, whole) if is_record_id(pin.since) else []
        pin = replace(pin, settings=settings.changed())
        return self.get(self.navigator.store.create(shown.name, pin, plan, copies, findings))

    def get(self, review: str) -> Record:
        """A record with its findings, and the parts that nobody has been served."""
        return self.navigator.store.get(review.strip())

    def part(self, review: str, number: int) -> str:
        """A part of the digest, as it was when the record was started."""
        return decode(self.navigator.store.copy(review, part_name(number)))

    def add_finding(self, review: str, finding: Finding) -> tuple[Finding, int, bool]:
        """The finding as it was recorded, its number, and whether it is new."""
        require_choice("side", finding.side, FILE_SIDES)
        require_choice("severity", finding.severity, SEVERITIES)
        if not 0 < len(finding.text.strip()) <= limits.FINDING_CHARACTERS:
            raise DiffchunkError(
                f"A finding's text has {len(finding.text.strip()):,} characters.",
                f"Write 1 to {limits.FINDING_CHARACTERS:,}.",
            )
        if finding.end_line:
            require_at_least("end_line", finding.end_line, finding.line or 1)
        review, end_line = review.strip(), None if finding.end_line == finding.line else finding.end_line or None
        pin = self.navigator.store.pin(review)
        finding = replace(finding, text=decode(as_bytes(finding.text.strip())), end_line=end_line)
        whole = self._whole(pin, review)
        if finding.side == "old" and pin.since and (not pin.shown or pin.shown.since):
            # The old side of such a record is the earlier version, which the whole change doesn't have.
            finding = anchors.checked(self.navigator.open(Review(review)), finding)
        else:
            finding = anchors.placed(whole, anchors.checked(whole, finding))
        return finding, *self.navigator.store.add_finding(review, finding)

    def export(self, review: str) -> Export:
        """What the exports need. The repository is not opened for it."""
        record = self.get(review)
        unread, parts = len(record.unread_parts), len(record.plan.parts)
        remarks = [f"{unread} of the {parts} parts of this change were not read."] if unread else []
        return Export(record.findings, record.pin.whole, remarks)

    def note(self, review: str, kind: str, items: Iterable[str]) -> set[str]:
        """Note some things as served, and give all of that kind."""
        return self.navigator.store.note_served(review, kind, items)

    def note_lines(self, review: str, opened: OpenDiff, pages: Pages, number: int) -> None:
        """Note a chunk or a part of a file. A file counts once all of its changed lines have been served."""
        marks = (f"{mark.digest.hex()} {mark.start} {mark.end}" for mark in pages.marks(number))
        served = Served()
        for digest, start, end in map(str.split, self.note(review, store.LINES, marks)):
            served.add([Mark(bytes.fromhex(digest), int(start), int(end))])
        done = []
        for path in {piece.section.path for piece in pages.chunk(number).pieces} - {""}:
            parts = opened.by_file.parts(path, DEFAULT_FORMAT, None)
            if all(served.has(parts.marks(part)) for part in range(1, len(parts) + 1)):
                done.append(path)
        self.note(review, store.FILE, done)

    def _pinned(self, source: Source, settings: Settings) -> tuple[Pin, OpenDiff, OpenDiff, dict[str, bytes]]:
        """The pin, the diff to review, the whole change, and the copies to keep."""
        navigator = self.navigator
        if isinstance(source, Review | RecordCopy):
            raise DiffchunkError("That is a record already.", "For a new round, give its id as `since`.")
        if isinstance(source, Revisions):
            pin = navigator.pin(source)
            layers = [sides.side(side)[1] for sides in (pin.shown, pin.whole) if sides for side in FILE_SIDES]
            copies = {name: data for layer in layers for name, data in layer.blobs.items()}
            return (
                pin,
                navigator.open(pinned_source(pin, "", whole=False), settings),
                self._whole(pin, "", settings),
                copies,
            )
        shown = navigator.open(source, settings)
        whole = shown
        if source.since:
            whole = navigator.open(DiffFile(shown.path), Settings(encoding=settings.encoding))
        place = str(shown.path) if isinstance(source, DiffFile) else "standard input"
        copies = {WHOLE_DIFF: _text(whole)} | ({SHOWN_DIFF: _text(shown)} if source.since else {})
        notes = tuple(shown.source_warnings) if source.since else ()
        return Pin(place, since=source.since, notes=notes), shown, whole, copies

    def _whole(self, pin: Pin, review: str, settings: Settings | None = None) -> OpenDiff:
        """The whole change with the usual context, as a code host shows it."""
        encoding = settings.encoding if settings else pin.settings.get("encoding")
        return self.navigator.open(pinned_source(pin, review, whole=True), Settings(encoding=encoding))

    def _carried(self, pin: Pin, shown: OpenDiff, whole: OpenDiff) -> list[Finding]:
        review = pin.since.strip()
        if not (findings := self.get(review).findings):
            return []
        before = self.navigator.store.pin(review)
        earlier, across = self._whole(before, review), shown
        if before.whole and pin.whole and any(finding.path not in whole.by_file.sections for finding in findings):
            heads = replace(pin.whole, old=before.whole.new, old_layer=before.whole.new_layer)  # The base renames too.
            across = self.navigator.open(Revisions(pin.place, pinned=heads))
        renames = {
            file.old_path: file.path for file in across.diff.sections if file.status == "renamed" and file.old_path
        }
        return [anchors.carried(finding, earlier, whole, renames) for finding in findings]


def _text(opened: OpenDiff) -> bytes:
    if opened.diff.size > limits.COPIED_BYTES:
        raise DiffchunkError(
            f"The diff is larger than the limit of {limits.COPIED_BYTES // limits.MB} MB for a copy.", "Use a range."
        )
    with opened.diff.open() as reader:
        return reader.span(0, opened.diff.size)


def _planned(opened: OpenDiff, part: Part) -> PlannedPart:
    in_scope = opened.digest.files
    paths = sorted({in_scope[index].path for index in part.files if index in in_scope})
    topics = ", ".join(TITLES[topic].lower() for topic in part.topics if topic in TITLES)
    return PlannedPart(estimate_tokens(part.text), clip(topics, 200), paths)

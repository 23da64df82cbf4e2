"""One round of a review as diffs: what it shows, and the whole change, where its findings have their places."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from diffchunk import limits
from diffchunk.api.navigator import Navigator, Source
from diffchunk.api.open_diff import FILE_SIDES, OpenDiff
from diffchunk.api.reviewing import anchors
from diffchunk.api.reviewing.following import Follower, in_the_base, on_other_old_side
from diffchunk.chunking.settings import Settings
from diffchunk.errors import DiffchunkError
from diffchunk.git.model import Revisions
from diffchunk.records.model import Anchor, Finding, Pin, Review
from diffchunk.records.pins import SHOWN_DIFF, WHOLE_DIFF, RecordCopy, pinned_source
from diffchunk.sources.loading import DiffFile


@dataclass(frozen=True)
class Round:
    navigator: Navigator
    pin: Pin
    shown: OpenDiff
    whole_source: Source

    @classmethod
    def of_record(cls, navigator: Navigator, review: str, repo_path: str = "") -> "Round":
        pin = navigator.pin_of(review, repo_path)
        shown = navigator.open(pinned_source(pin, review, whole=False), Settings(**pin.settings))
        return cls(navigator, pin, shown, pinned_source(pin, review, whole=True))

    @classmethod
    def of_source(cls, navigator: Navigator, source: Source, settings: Settings) -> "Round":
        """The round that a record would be about if it were started now."""
        source = navigator.with_record(source)
        if isinstance(source, Review | RecordCopy):
            raise DiffchunkError("That is a record already.", "For a new round, give its id as `since`.")
        if isinstance(source, Revisions):
            pin = replace(navigator.pin(source), settings=settings.changed())
            pin = replace(pin, has_copy=bool(pin.whole and pin.whole.new_layer.changes))
            shown = navigator.open(pinned_source(pin, "", whole=False), settings)
            return cls(navigator, pin, shown, pinned_source(pin, "", whole=True))
        shown = navigator.open(source, settings)
        place = str(shown.path) if isinstance(source, DiffFile) else "standard input"
        notes = tuple(shown.source_warnings) if source.since else ()
        return cls(navigator, Pin(place, since=source.since, settings=settings.changed(), notes=notes), shown, source)

    @cached_property
    def whole(self) -> OpenDiff:
        return self.navigator.whole_change(self.whole_source, self.shown)

    def copies(self) -> dict[str, bytes]:
        """What its record must keep, since git or the disk may not."""
        pin = self.pin
        layers = [sides.side(side)[1] for sides in (pin.shown, pin.whole) if sides for side in FILE_SIDES]
        copies = {name: data for layer in layers for name, data in layer.blobs.items()}
        if pin.has_copy or not pin.whole:
            copies[WHOLE_DIFF] = _text(self.whole if pin.since else self.shown)
            copies |= {SHOWN_DIFF: _text(self.shown)} if pin.since else {}
        return copies

    def anchored(self, anchor: Anchor, in_base: bool) -> Anchor:
        """The anchor with its quote and its place in the hunks."""
        if anchor.line and anchor.side == "old" and self.pin.is_narrowed and not in_base:
            return in_the_base(anchors.checked(self.shown, anchor), self.shown, self.whole)
        return anchors.placed(self.whole, anchors.checked(self.whole, anchor))

    def as_shown(self, finding: Finding) -> Finding:
        """A finding on lines of the base, at those lines of the earlier version, which a later round shows."""
        anchor = finding.anchor
        if not (self.pin.is_narrowed and anchor.line and anchor.side == "old") or anchor.earlier or anchor.outdated:
            return finding
        found = on_other_old_side(anchor, self.whole, self.shown)
        return replace(finding, anchor=replace(found, earlier=True)) if found else finding

    def carried(self, review: str, findings: list[Finding]) -> list[Finding]:
        """Findings of an earlier record, at their places in this round."""
        if not findings:
            return []
        earlier, across = None, self.shown
        with suppress(DiffchunkError):  # Its commits may be gone. The findings are then followed by their quotes.
            before = Round.of_record(self.navigator, review, self.pin.place)
            earlier, then, now = before.whole, before.pin.whole, self.pin.whole
            paths = {finding.path for finding in findings if finding.path}
            if then and now and not paths <= self.whole.by_file.sections.keys():  # The base renames files too.
                heads = replace(now, old=then.new, old_layer=then.new_layer)
                across = self.navigator.open(Revisions(self.pin.place, pinned=heads))
        renames = {
            file.old_path: file.path for file in across.diff.sections if file.status == "renamed" and file.old_path
        }
        return list(map(Follower(earlier, self.whole, renames).carried, findings))


def _text(opened: OpenDiff) -> bytes:
    if opened.diff.size > limits.COPIED_BYTES:
        raise DiffchunkError(
            f"The diff is larger than the limit of {limits.COPIED_BYTES // limits.MB} MB for a copy.", "Use a range."
        )
    with opened.diff.open() as reader:
        return reader.span(0, opened.diff.size)

"""Which record a live page stands on, and whether its code has changed since."""

import os
from contextlib import suppress
from datetime import datetime
from itertools import pairwise

from diffchunk.api.navigator import Navigator, Source
from diffchunk.api.reviewing.reviews import Reviews
from diffchunk.chunking.settings import Settings
from diffchunk.errors import DiffchunkError
from diffchunk.git.model import Resolved, Revisions
from diffchunk.records.model import Pin, Record, Review, is_record_id
from diffchunk.sources.loading import DiffFile
from diffchunk.text.plain import count


def record_for(navigator: Navigator, source: Source, settings: Settings) -> str:
    """Opening the same change again comes back to its remarks. Any other change gets a new record."""
    if isinstance(source, Review):
        return navigator.store.latest(source.id)
    source = navigator.with_record(source)
    return _same_change(navigator, source, settings) or _start(navigator, source, settings)


def start_next_round(navigator: Navigator, review: str) -> str:
    pin = navigator.pin_of(review)
    source = Revisions(pin.place, pin.rev_range, review) if pin.whole else DiffFile(pin.place, review)
    return _start(navigator, source, Settings(**pin.settings))


def has_changed(navigator: Navigator, record: Record) -> bool:
    """It does not open the record's range, so an agent that shares the navigator is still told when that changes."""
    pin = record.pin
    if not pin.whole:
        # A record's time is in whole seconds.
        started = datetime.fromisoformat(record.created).timestamp()
        return os.path.isfile(pin.place) and os.path.getmtime(pin.place) >= started + 1
    first = first_round(navigator, record).pin
    period = "" if first.is_narrowed else first.since
    now = navigator.pin(Revisions(pin.place, pin.rev_range, period)).whole
    if now is None or now.new == pin.whole.new:
        return now is not None and now.new_layer != pin.whole.new_layer
    # A commit of the work that was reviewed changes no file.
    between = Resolved(pin.whole.new, now.new, old_layer=pin.whole.new_layer, new_layer=now.new_layer)
    return bool(navigator.open(Revisions(pin.place, pinned=between)).diff.sections)


def left_behind(navigator: Navigator, record: Record) -> list[str]:
    """A warning if this record starts afresh while the one before it, of the same work, has open findings."""
    pin, store = record.pin, navigator.store
    newest_first = [listed.id for listed in store.list() if listed.place == pin.place]
    earlier = dict(pairwise(newest_first)).get(record.id)
    if record.round > 1 or not earlier:
        return []
    before = store.get(earlier)
    number = sum(finding.is_open for finding in before.findings)
    is_uncommitted = pin.whole and pin.whole.new_layer.changes  # Its base moves on with each commit.
    is_same_work = before.pin.rev_range == pin.rev_range and (is_uncommitted or _base(before.pin) == _base(pin))
    if not (number and is_same_work):
        return []
    return [
        f"This is a new review, and the one before has {count(number, 'open finding')}. "
        f"To go on with that one, run `diffchunk open --since {earlier}`."
    ]


def first_round(navigator: Navigator, record: Record) -> Record:
    """This is the earliest round of the review that has not been deleted."""
    with suppress(DiffchunkError):
        while is_record_id(record.pin.since):
            record = Reviews(navigator).get(record.pin.since)
    return record


def _start(navigator: Navigator, source: Source, settings: Settings) -> str:
    return Reviews(navigator).start(source, settings).id


def _same_change(navigator: Navigator, source: Source, settings: Settings) -> str | None:
    """The newest record of this source, if its code is as it was."""
    if isinstance(source, Revisions):
        wanted = navigator.pin(source)
    elif isinstance(source, DiffFile):
        wanted = Pin(str(navigator.open(source, settings).path), since=source.since)
    else:
        return None
    for listed in navigator.store.list():
        pin = navigator.store.get(listed.id).pin if listed.place == wanted.place else None
        if not pin or pin.rev_range != wanted.rev_range or pin.settings != settings.changed():
            continue
        is_later_round = is_record_id(pin.since) and not wanted.since
        if pin.since != wanted.since and not is_later_round:
            continue
        if pin.whole and wanted.whole:
            # A later round may have kept its base while some of the work was committed.
            has_same_base = is_later_round or _base(pin) == _base(wanted)
            return listed.id if has_same_base and pin.whole.side("new") == wanted.whole.side("new") else None
        earlier = navigator.open(navigator.spelled_out(Review(listed.id), whole=True))
        return listed.id if earlier.diff.checksum == navigator.open(DiffFile(pin.place)).diff.checksum else None
    return None


def _base(pin: Pin) -> object:
    return pin.whole and pin.whole.side("old")

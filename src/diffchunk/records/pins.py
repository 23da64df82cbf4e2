"""From what a record pinned to a source that can be opened."""

from dataclasses import dataclass, replace

from diffchunk.git.model import Revisions
from diffchunk.records.model import Pin

# A record's copies have these names. A blob's copy is named by its id, which has no space.
WHOLE_DIFF, SHOWN_DIFF = "whole diff", "shown diff"


@dataclass(frozen=True)
class RecordCopy:
    """A record's copy of a diff file."""

    review: str
    name: str
    notes: tuple[str, ...] = ()


def pinned_source(pin: Pin, review: str, *, whole: bool) -> Revisions | RecordCopy:
    """With `whole`, all of the change, even where the record is about what is new in it."""
    if pin.shown:
        since = "" if whole and pin.is_narrowed else pin.since
        return Revisions(pin.place, pin.rev_range, since, pinned=pin.whole if whole else pin.shown)
    return RecordCopy(review, SHOWN_DIFF if pin.since and not whole else WHOLE_DIFF, () if whole else pin.notes)


def as_copy(pin: Pin) -> Pin:
    """The pin of a range whose commits are gone, as that of the diff that the record has kept."""
    note = "The commit under this work is gone, so this is the record's own copy. It has only the lines of the diff."
    return replace(pin, shown=None, whole=None, notes=(note,))


def part_name(number: int) -> str:
    return f"part {number}"

"""Sharing the room of one reply fairly between several lists."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from diffchunk.chunking.budget import Budget
from diffchunk.text.plain import shared_start


class Row(NamedTuple):
    text: str
    headings: tuple[str, ...] = ()  # Each is printed above it, unless the row before has the same.


@dataclass(eq=False)
class Listing:
    """A list under a title. `footer` says how to go on, given how many rows are left and the next one's index."""

    title: str
    rows: Sequence[Row]
    footer: Callable[[int, int], str]
    offset: int = 0
    most: int | None = None  # It takes no more rows than this, even where there is room.
    appetite: int = 1  # It takes this many times the room of its neighbours.
    taken: list[str] = field(default_factory=list)
    spent: int = 0

    def next_row(self) -> str:
        """It is empty if the list wants no more."""
        index = self.offset + len(self.taken)
        if index >= len(self.rows) or len(self.taken) == self.most:
            return ""
        row, before = self.rows[index], self.rows[index - 1].headings if self.taken else ()
        return _lines(*row.headings[shared_start(row.headings, before) :], row.text)

    def text(self) -> str:
        end = self.offset + len(self.taken)
        footer = self.footer(len(self.rows) - end, end) if end < len(self.rows) else ""
        return _lines(self.title) + "".join(self.taken) + _lines(footer)


@dataclass(eq=False)
class Group:
    """Lists that belong together, and that count as one when the room is shared."""

    head: str
    listings: list[Listing]

    def text(self) -> str:
        """Until the lists have rows, it is the least that the group takes."""
        return _lines(self.head) + "".join(listing.text() for listing in self.listings)


def shared(groups: list[Group], room: Budget) -> str:
    """The group that has had the least room gets the next row, and within it the list that has had the least."""
    room = room.less("".join(group.text() + "0000" * len(group.listings) for group in groups))
    waiting = {group: list(group.listings) for group in groups}
    is_first = True
    while hungry := [group for group in groups if waiting[group]]:
        group = min(hungry, key=lambda group: sum(listing.spent for listing in group.listings))
        listing = min(waiting[group], key=lambda listing: listing.spent / listing.appetite)
        row = listing.next_row()
        if row and is_first and not room.fits(row):  # Every page must get further.
            row = room.less("\n").clip(row.rstrip()) + "\n"
        if row and (is_first or room.fits(row)):
            room, is_first = room.less(row), False
            listing.taken.append(row)
            listing.spent += len(row)
        else:
            waiting[group].remove(listing)
    return "".join(group.text() for group in groups)


def _lines(*texts: str) -> str:
    return "".join(text + "\n" for text in texts if text)

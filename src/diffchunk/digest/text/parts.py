"""Cutting a digest into parts that fill a budget. A part that starts in mid-file repeats the headings above it."""

from dataclasses import dataclass, field

from diffchunk.chunking.budget import Budget
from diffchunk.digest.model import TITLES, Topic
from diffchunk.digest.text.entries import Entry, Row


@dataclass
class Part:
    text: str = ""
    files: set[int] = field(default_factory=set)  # The sections that it tells of.
    topics: list[Topic] = field(default_factory=list)


def cut_into_parts(entries: list[Entry], first_room: Budget, room: Budget) -> list[Part]:
    parts, lines = [Part()], list[str]()
    left = first_room
    current: Entry | None = None
    topic, place = None, ""
    heading_room = room.share(0.1)
    for entry in entries:
        for at, row in enumerate(_cut_rows(entry.rows, room.share(0.5))):
            for is_retry in (False, True):
                text = f"# {TITLES[entry.topic]}\n" if entry.topic != topic and entry.topic in TITLES else ""
                is_same_list = current and (current.topic, current.heading) == (entry.topic, entry.heading)
                if entry.heading and not is_same_list:
                    text += f"## {heading_room.clip(entry.heading)}{', continued' if at else ''}\n"
                if row.place != (place if entry is current else "") and not row.text.startswith("@ "):
                    text += f"@ {heading_room.clip(_short(row.place, place if entry is current else ''))}\n"
                text += row.text + "\n"
                after = left.less_lines(text)
                if is_retry or not after.overdrawn:
                    break
                parts[-1].text = "".join(lines)
                parts.append(Part())
                lines, left, topic, current = [], room, None, None
            lines.append(text)
            if entry is not current:
                parts[-1].files.update(entry.files)
            if entry.topic != topic:
                parts[-1].topics.append(entry.topic)
            left, topic, current, place = after, entry.topic, entry, row.place
    parts[-1].text = "".join(lines)
    return parts


def _short(place: str, before: str) -> str:
    """A member of the same type as the one before leaves the type's name out."""
    owner, dot, name = place.rpartition(".")
    is_sibling = owner and owner in (before, before.rpartition(".")[0])
    return dot + name if is_sibling else place or "top level"


def _cut_rows(rows: list[Row], room: Budget) -> list[Row]:
    """A row that is too long goes on in further rows, which start with an ellipsis."""
    cut = []
    for row in rows:
        if room.surely_fits(row.text) or room.fits(row.text):
            cut.append(row)
            continue
        at, piece_room = 0, room.share(0.85)  # Two pieces fit in one part, with their headings.
        while at < len(row.text):
            piece = piece_room.prefix(row.text[at : at + piece_room.size]) or row.text[at]
            cut.append(row._replace(text=f"…{piece}" if at else piece))
            at += len(piece)
    return cut

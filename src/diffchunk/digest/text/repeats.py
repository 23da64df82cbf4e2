"""Writing repeated edits, and the places that seem to have missed one."""

from collections import defaultdict
from collections.abc import Iterator

from diffchunk.digest.model import Oddity, Piece, Repeat, Slip, Span, Topic
from diffchunk.digest.text.entries import Entry, Role, Row
from diffchunk.digest.text.notation import can_be_marked, marked, sides
from diffchunk.text.plain import clip, common_start, count, one_line, some

_MOST_FILES = 4
_MOST_LINES = 8
_FOLDER = "‹folder›"


def repeat_entry(repeat: Repeat) -> Entry:
    texts = list(_texts(repeat))
    if any(_FOLDER in change.new for change in repeat.changes):
        texts.append(f"({_FOLDER}: the one each file moved into)")
    if repeat.inside:
        texts.append(f"(each inside `{repeat.inside}`)")
    rows = [Row("", text, Role.REPEATED_EDIT if text.startswith("~") else Role.NONE) for text in texts]
    return Entry(
        Topic.REPEATS, f"R{repeat.number} {len(repeat.places):,}× in {where(repeat.places)}", repeat.files, rows
    )


def in_brief(repeat: Repeat) -> str:
    """Enough for a marker to be understood where the repeat itself is in another part."""
    told = []
    for change in repeat.changes[:3]:
        old, new = (clip(" ".join(text.split()), 60 if repeat.is_lines else 40) for text in (change.old, change.new))
        told.append(f"`{old}` → `{new}`" if old and new else f"adds `{new}`" if new else f"drops `{old}`")
    return f"R{repeat.number} {', '.join(told)}{' and more' if len(repeat.changes) > 3 else ''}"


def oddity_entry(oddity: Oddity) -> Entry:
    place, usual = f"{one_line(oddity.path)}:{oddity.line}", oddity.usual
    label, reason = {
        Slip.LACKS: ("DIFFERS", f"lacks the usual `{usual.new.strip()}`"),
        Slip.DIFFERS: ("DIFFERS", f"elsewhere {usual.old} became {usual.new}"),
        Slip.REMAINS: ("OLD FORM REMAINS", f"elsewhere {usual.old} became {usual.new}"),
    }[oddity.slip]
    row = Row("", f"{label}: {place} ({reason}) {one_line(oddity.text)}", Role.EXCEPTION)
    return Entry(Topic.EXCEPTIONS, "", oddity.files, [row])


def where(places: list[Span]) -> str:
    lines: dict[str, list[str]] = defaultdict(list)
    for place in places:
        lines[one_line(place.path)].append(str(place.first))
    folder = common_start(list(lines)).rpartition("/")[0] + "/" if len(lines) > 1 else "/"
    folder = "" if folder == "/" else folder
    named = [
        f"{path.removeprefix(folder)}:{some(numbers, _MOST_LINES).replace(', ', ',')}"
        for path, numbers in lines.items()
    ]
    if len(lines) == 1:
        return named[0]
    if len(lines) <= _MOST_FILES:
        return f"{folder} {'; '.join(named)}".lstrip()
    return f"{count(len(lines), 'file')}{f' under {folder}' if folder else ''}: such as {named[0].split(',')[0]}"


def _texts(repeat: Repeat) -> Iterator[str]:
    if repeat.is_lines:
        change = repeat.changes[0]
        yield from (
            f"{sign} {line}"
            for sign, text in (("-", change.old), ("+", change.new))
            if text
            for line in text.split("\n")
        )
        return
    if not repeat.is_example_enough:
        for change in repeat.changes:
            yield from _edited([change], "")
    if repeat.is_example_enough or sum(len(change.kept + change.old + change.new) for change in repeat.changes) < 30:
        yield from _edited(repeat.example.pieces, "for example: ")


def _edited(pieces: list[Piece], lead: str) -> list[str]:
    if can_be_marked(pieces):
        return [f"~ {lead}{marked(pieces)}"]
    return [f"{sign} {lead}{text}" for sign, text in zip("-+", sides(pieces), strict=True)]

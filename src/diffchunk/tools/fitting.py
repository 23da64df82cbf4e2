"""Making things fit: warnings, listings and long texts. What is left out is always named."""

import json
from collections.abc import Callable, Iterable
from typing import Any

from diffchunk.chunking.budget import Budget
from diffchunk.errors import DiffchunkError, require_at_least
from diffchunk.text.plain import count
from diffchunk.text.spelling import Spelling

BRIEF_TOKENS = 1200  # Once the answer itself is given, a first page takes supporting rows only up to this size.

LISTING_SHARE = 0.93  # Rows are alike, so the errors of their estimates add up where those of code cancel out.


def compact(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def fit_notes(notes: list[str], room: Budget, spell: Callable[[str], str] = lambda note: f"[{note}]\n") -> list[str]:
    """As many notes as fit when spelled, and then a count of the rest."""
    if room.fits("".join(map(spell, notes[:1000]))) and len(notes) <= 1000:
        return notes
    kept: list[str] = []
    room = room.less(spell(count(len(notes), "more warning")))
    for note in notes:
        if not room.fits(spell(note)):
            if not kept and len(start := room.less(spell("…")).share(0.8).prefix(note)) > 20:
                kept.append(start + "…")
            break
        kept.append(note)
        room = room.less(spell(note))
    if left := len(notes) - len(kept):
        kept.append(count(left, "more warning" if kept else "warning"))
    return kept


def bracketed(notes: list[str], room: Budget) -> str:
    return "".join(f"[{note}]\n" for note in fit_notes(notes, room))


def page(
    budget: Budget,
    spelling: Spelling,
    head: str,
    rows: Iterable[str],
    total: int,
    offset: int,
    *,
    brief: tuple[int, int] | None = None,
) -> str:
    """`rows` starts at `offset`. With `brief` = (rows, tokens), the first page ends once it has that many of both.

    A budget with no limit takes every row.
    """
    require_offset(offset, total)

    def footer(left: int, next_offset: int) -> str:
        return f"[{left} more: {spelling.argument('offset', next_offset)}]\n"

    head = budget.share(0.5).clip(head.rstrip("\n")) + "\n" if head else ""
    reserved = head + footer(total, total)
    room = budget.share(LISTING_SHARE).less(reserved)
    essential, tokens = brief if brief and not offset and not budget.is_unlimited else (total, 0)
    modest = budget.at_most(tokens).less(reserved)
    out = [head]
    for row in rows:
        row = row + "\n" if len(out) > 1 else room.less("\n").clip(row) + "\n"
        room, modest = room.less(row), modest.less(row)
        if len(out) > 1 and (room.overdrawn or (modest.overdrawn and len(out) > essential)):
            break
        out.append(row)
    shown = offset + len(out) - 1
    return "".join(out) + (footer(total - shown, shown) if shown < total else "")


def require_offset(offset: int, total: int) -> None:
    require_at_least("offset", offset, 0)
    if offset > total:
        raise DiffchunkError(f"The offset {offset} is past the end: there are {total}.", "Start again from 0.")


def split_text(text: str, room: Budget) -> list[str]:
    """Pieces that fit and join up to the text, cut between lines where that can be done."""
    pieces, at = [], 0
    while at < len(text):
        piece = room.prefix(text[at : at + room.size]) or text[at]
        if at + len(piece) < len(text) and "\n" in piece:
            piece = piece[: piece.rindex("\n") + 1]
        pieces.append(piece)
        at += len(piece)
    return pieces

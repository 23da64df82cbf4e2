"""Cards for an agent's session: one for each call."""

from typing import Any

from diffchunk.cards.card import card_html
from diffchunk.cards.links import Links
from diffchunk.cards.model import Card
from diffchunk.cards.page import EAGER_LINES, Item, page
from diffchunk.toolcalls.logs import Session


def log_page(session: Session, title: str, editor_url: str | None) -> str:
    lines = sum(len(hunk.lines) for card in session.cards for change in card.changes for hunk in change.hunks)
    items = [
        _item(card, f"c{number}", editor_url, lazy=lines > EAGER_LINES) for number, card in enumerate(session.cards)
    ]
    return page(title, [remark.rstrip(".") for remark in session.remarks], "", session.warnings, items)


def log_record(session: Session) -> dict[str, Any]:
    """A call that failed, or a dry run, adds and deletes nothing."""
    cards = [
        {
            "kind": card.kind,
            "paths": _paths(card),
            "additions": sum(change.additions for change in card.changes) if card.takes_effect else 0,
            "deletions": sum(change.deletions for change in card.changes) if card.takes_effect else 0,
            "risks": card.risks,
            "state": card.state,
            "did_more": card.did_more,
            "failed_later": card.failed_later,
            "unread_edits": card.has_unread_edits,
            "unknown_programs": card.unknown_programs,
            "counts_unsure": any(change.counts_are_unsure for change in card.changes),
            "command": card.command,
        }
        for card in session.cards
    ]
    counts = {"other_calls": session.other_calls, "passed_over": session.passed_over, "unreadable": session.unreadable}
    return {"cards": cards, **counts, "missing_logs": session.missing_logs, "warnings": session.warnings}


def _item(card: Card, anchor: str, editor_url: str | None, *, lazy: bool) -> Item:
    html = card_html(card, Links(card.workspace, editor_url), anchor=anchor, lazy=lazy)
    caveat = "edits not shown" if card.has_unread_edits else "effects unknown" if card.unknown_programs else ""
    words = " ".join([card.label, card.state, card.command[:200], *card.risks, caveat])
    return Item(html, anchor, _paths(card), words, status=card.state, category=card.label)


def _paths(card: Card) -> list[str]:
    links = Links(card.workspace).for_card(card)
    return list(
        dict.fromkeys(links.resolve(path)[0] for change in card.changes for path in (*change.sources, change.path))
    )

"""Cards for the person, and a short text for the model."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Annotated

from diffchunk import limits
from diffchunk.api.checks.findings import findings_of, with_recorded
from diffchunk.api.navigator import Navigator, Source
from diffchunk.api.open_diff import OpenDiff
from diffchunk.api.reviewing.reviews import Reviews
from diffchunk.records.model import Finding
from diffchunk.text.plain import as_bytes
from diffchunk.tools.arguments import Pattern
from diffchunk.tools.call import DiffCall
from diffchunk.tools.declaration import Argument
from diffchunk.tools.fitting import bracketed
from diffchunk.tools.summary import summary_for_people

if TYPE_CHECKING:
    from diffchunk.live.server import LiveServer

_servers: dict[Navigator, "LiveServer"] = {}  # Each serves until the process ends.
_starting = threading.Lock()


@dataclass(frozen=True)
class Shown:
    """The text for the model and, for a host with MCP Apps, the cards for the person."""

    text: str
    html: str = ""


def show_diff(
    call: DiffCall,
    pattern: Pattern = "",
    live: Annotated[bool, Argument("Serve a page in which the person comments.")] = False,
    *,
    as_app: bool = False,
) -> Shown:
    from diffchunk.cards.diffs import app_cards, facts_of, page_note, sections_on_page

    files = sections_on_page(call.opened, pattern)
    text, html = ", ".join(facts_of(files)) + ". ", ""
    if live:
        text += _serve(call, pattern)
    else:
        html, whole = app_cards(call.opened, files, _recorded(call), call.editor_url) if as_app else ("", False)
        if whole:
            text += "The person sees them as cards."
        else:
            if as_app:
                text += "The person sees some of them as cards; `pattern` picks others. "
            findings = with_recorded(call.opened, _checked(call.opened), _recorded(call))
            path = call.navigator.cache.put_page(html_page(call, pattern, None, findings))
            text += f"Tell the person to open {path}"
            html = html and page_note(path) + html
    notes = bracketed(call.notes(call.opened.warnings), call.budget.share(0.2).at_most(100))
    return Shown(notes + call.budget.share(0.8).clip(text), html)


def html_page(
    call: DiffCall,
    pattern: str,
    workspace: str | None,
    findings: Sequence[Finding] = (),
    *,
    plain: bool = False,
    with_record: bool = True,
) -> bytes:
    """The change as one self-contained page. `with_record` adds the findings of its record, or of its earlier round."""
    from diffchunk.cards.diff_cards import DiffCards
    from diffchunk.cards.diff_page import diff_page
    from diffchunk.cards.links import Links

    opened = call.opened
    cards = DiffCards(opened, pattern, Links(workspace or opened.worktree, call.editor_url))
    given = {finding.id for finding in findings}
    all_findings = [*findings, *(found for found in (_recorded(call) if with_record else ()) if found.id not in given)]
    summary = summary_for_people(opened, call.notices)
    return as_bytes(diff_page(cards, all_findings, summary, plain=plain, is_later_round=_is_later_round(call)))


def _is_later_round(call: DiffCall) -> bool:
    """Whether the old side is an earlier version of the change, and not its base."""
    if call.review:
        return call.navigator.store.get(call.review).pin.is_narrowed
    return bool(call.opened.resolved.since if call.opened.resolved else getattr(call.source, "since", ""))


def _serve(call: DiffCall, pattern: str) -> str:
    from diffchunk.live.records import record_for
    from diffchunk.live.round import Extras
    from diffchunk.live.server import LiveServer
    from diffchunk.live.site import Site

    navigator = call.navigator
    review = record_for(navigator, call.source, call.opened.settings)
    with _starting:
        if navigator not in _servers:
            extras = Extras(partial(summary_for_people, notices=[]), partial(_checks, navigator), call.editor_url)
            _servers[navigator] = LiveServer(Site(navigator, extras), navigator.store.get(review).pin.place)
    server = _servers[navigator]
    server.site.show(review, pattern)
    wait = call.spelling.without_source().call("get_review", review=review, wait_seconds=limits.WAIT_SECONDS)
    return f"Review {review}. Tell the person to open {server.url(review)}\nThen call {wait} until they send remarks."


def _checks(navigator: Navigator, source: Source) -> tuple[list[Finding], list[str]]:
    return _checked(navigator.open(source)), []


def _checked(opened: OpenDiff) -> list[Finding]:
    from diffchunk.api.checks.slips import slips_in

    return [*findings_of(opened.symbol_changes().broken), *slips_in(opened)]


def _recorded(call: DiffCall) -> list[Finding]:
    reviews = Reviews(call.navigator)
    return reviews.get(call.review).findings if call.review else reviews.carried(call.source)

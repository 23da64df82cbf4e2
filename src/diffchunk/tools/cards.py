"""Cards for the person, and a short text for the model."""

from collections.abc import Sequence
from dataclasses import dataclass

from diffchunk.analysis.rollup import total
from diffchunk.api.findings import findings_of
from diffchunk.api.open_diff import OpenDiff
from diffchunk.api.reviews import Reviews
from diffchunk.diff.model import Section
from diffchunk.records.model import Finding
from diffchunk.text import as_bytes, count
from diffchunk.tools.arguments import Pattern
from diffchunk.tools.call import DiffCall
from diffchunk.tools.fitting import bracketed
from diffchunk.tools.summary import summary_for_people


@dataclass(frozen=True)
class Shown:
    """The text for the model and, for a host with MCP Apps, the cards for the person."""

    text: str
    html: str = ""


def show_diff(call: DiffCall, pattern: Pattern = "", *, as_app: bool = False) -> Shown:
    from diffchunk.cards.diffs import app_cards, page_note

    files = _files(call.opened, pattern)
    sums = total("", files)
    text = f"{count(sums.files, 'file')}, {sums.signed}. "
    html, whole = app_cards(call.opened, files, _recorded(call), call.editor_url) if as_app else ("", False)
    if whole:
        text += "The person sees them as cards."
    else:
        if as_app:
            text += "The person sees some of them as cards; `pattern` picks others. "
        path = call.navigator.cache.put_page(html_page(call, pattern, None, findings_of(call.opened.digest.broken)))
        text += f"Tell the person to open {path}"
        html = html and page_note(path) + html
    notes = bracketed(call.notes(call.opened.warnings), call.budget.share(0.2).at_most(100))
    return Shown(notes + call.budget.share(0.8).clip(text), html)


def html_page(
    call: DiffCall, pattern: str, workspace: str | None, findings: Sequence[Finding] = (), *, plain: bool = False
) -> bytes:
    """The change as one self-contained page, with these findings and those of the record that it is read through."""
    from diffchunk.cards.diff_page import DiffPage

    page = DiffPage(call.opened, _files(call.opened, pattern), [*findings, *_recorded(call)], plain=plain)
    return as_bytes(page.html(summary_for_people(call.opened, call.notices), call.editor_url, workspace))


def _recorded(call: DiffCall) -> list[Finding]:
    return Reviews(call.navigator).get(call.review).findings if call.review else []


def _files(opened: OpenDiff, pattern: str) -> list[Section]:
    """A page may be passed on, so what was excluded is not in it."""
    included = set(opened.included)
    return [file for file in opened.matching(pattern) if file in included]

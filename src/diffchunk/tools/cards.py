"""Cards for the person, and a short text for the model."""

from dataclasses import dataclass

from diffchunk.analysis.rollup import total
from diffchunk.api.open_diff import OpenDiff
from diffchunk.chunking.selection import Skip
from diffchunk.diff.model import Section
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
    from diffchunk.cards.diffs import app_cards

    files = _files(call.opened, pattern)
    sums = total("", files)
    text = f"{count(sums.files, 'file')}, {sums.signed}. "
    html, whole = app_cards(call.opened, files, call.editor_url) if as_app else ("", False)
    if whole:
        text += "The person sees them as cards."
    else:
        if as_app:
            text += "The person sees some of them as cards; `pattern` picks others. "
        text += f"Tell the person to open {call.navigator.cache.put_page(html_page(call, pattern))}"
    notes = bracketed(call.notes(call.opened.warnings), call.budget.share(0.2).at_most(100))
    return Shown(notes + call.budget.share(0.8).clip(text), html)


def html_page(call: DiffCall, pattern: str, workspace: str | None = None) -> bytes:
    """The change as one self-contained page."""
    from diffchunk.cards.diffs import diff_page

    summary = summary_for_people(call.opened, call.notices)
    return as_bytes(diff_page(call.opened, _files(call.opened, pattern), summary, call.editor_url, workspace))


def _files(opened: OpenDiff, pattern: str) -> list[Section]:
    """A page may be passed on, so what was excluded is not in it."""
    return [file for file in opened.matching(pattern) if opened.skipped.get(file) is not Skip.EXCLUDED]

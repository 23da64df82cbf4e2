"""`show_diff`: cards for the person, and a short text for the model."""

from dataclasses import dataclass, replace

from diffchunk.analysis.rollup import total
from diffchunk.cache import Cache
from diffchunk.chunking.budget import Budget
from diffchunk.diff.model import Section
from diffchunk.replies.context import Context
from diffchunk.replies.fitting import bracketed
from diffchunk.replies.summary import summary_reply
from diffchunk.text import count


@dataclass(frozen=True)
class Shown:
    text: str
    html: str = ""  # for a host with MCP Apps


def _files(context: Context, pattern: str) -> list[Section]:
    """A page may be passed on, so what was excluded is not in it."""
    opened = context.opened
    return [file for file in opened.matching(pattern) if opened.skipped.get(file) != "excluded"]


def html_page(context: Context, pattern: str, editor_url: str | None, workspace: str | None = None) -> bytes:
    """One self-contained page."""
    from diffchunk.cards.diffs import diff_page

    summary = summary_reply(replace(context, budget=Budget.of(0)), bars=True, hints=False)
    page = diff_page(context.opened, _files(context, pattern), summary, editor_url, workspace)
    return page.encode("utf-8", "backslashreplace")


def shown(context: Context, pattern: str, cache: Cache, editor_url: str | None, as_app: bool) -> Shown:
    from diffchunk.cards.diffs import app_cards

    opened = context.opened
    files = _files(context, pattern)
    sums = total("", files)
    text = f"{count(sums.files, 'file')}, {sums.signed}. "
    html, whole = app_cards(opened, files, editor_url) if as_app else ("", False)
    if as_app:
        text += (
            "The person sees them as cards. "
            if whole
            else "The person sees some of them as cards; `pattern` picks others. "
        )
    if not whole:
        text += f"Tell the person to open {cache.put_page(html_page(context, pattern, editor_url))}"
    text = context.budget.share(0.8).clip(text.strip())
    return Shown(bracketed(context.notes(opened.warnings), context.budget.share(0.2).at_most(100)) + text, html)

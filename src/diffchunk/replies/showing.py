"""`show_diff`: cards for the person, and a short text for the model."""

from dataclasses import dataclass

from diffchunk.analysis.rollup import total
from diffchunk.cache import Cache
from diffchunk.replies.context import Context
from diffchunk.replies.fitting import bracketed
from diffchunk.text import count


@dataclass(frozen=True)
class Shown:
    text: str
    html: str = ""  # for a host with MCP Apps


def shown(context: Context, pattern: str, cache: Cache, editor_url: str | None, as_app: bool) -> Shown:
    from diffchunk.cards.diffs import app_cards, diff_page

    opened = context.opened
    files = opened.matching(pattern)
    sums = total("", files)
    text = f"{count(sums.files, 'file')}, +{sums.additions:,} -{sums.deletions:,}. "
    html, whole = app_cards(opened, files, editor_url) if as_app else ("", False)
    if as_app:
        text += (
            "The person sees them as cards. "
            if whole
            else "The person sees some of them as cards; `pattern` picks others. "
        )
    if not whole:
        text += f"Tell the person to open {cache.put_page(diff_page(opened, files, editor_url).encode())}"
    text = context.budget.share(0.8).clip(text.strip())
    return Shown(bracketed(context.notes(opened.warnings), context.budget.share(0.2).at_most(100)) + text, html)

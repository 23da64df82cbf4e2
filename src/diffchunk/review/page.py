"""A review as a page of cards."""

import re
from dataclasses import replace
from pathlib import Path

from diffchunk.api.navigator import Source
from diffchunk.git.model import Revisions
from diffchunk.review.run import Outcome, distrusted
from diffchunk.tools.cards import html_page
from diffchunk.tools.catalog import Tools


def page_of(
    tools: Tools,
    source: Source,
    outcome: Outcome,
    notices: list[str],
    pattern: str = "",
    workspace: str | None = None,
    *,
    with_closed: bool = False,
) -> bytes:
    """It has the same findings as any other form of the review. `with_closed` adds the rest of its record's."""
    return replace(tools, notices=tuple(notices)).answer(
        distrusted(source), lambda call: html_page(call, pattern, workspace, outcome.findings, with_record=with_closed)
    )


def without_page(tools: Tools, source: Source, page: Path) -> Tools:
    """A page that was written into the working tree before is not part of the change."""
    settings = tools.settings
    if not (settings and isinstance(source, Revisions) and page.exists()):
        return tools
    top = tools.navigator.top_folder(source.repo_path)
    if not page.resolve().is_relative_to(top):
        return tools
    pattern = "/" + re.sub(r"[^\w./-]", "?", page.resolve().relative_to(top).as_posix())
    excluded = ",".join(filter(None, [settings.exclude_patterns, pattern]))
    return replace(tools, settings=replace(settings, exclude_patterns=excluded))

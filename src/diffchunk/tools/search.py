"""Searching the changed lines, or a whole side of the change."""

import sys
from dataclasses import asdict
from typing import Annotated

from diffchunk.analysis.search import DEFAULT_SIDE, SIDES
from diffchunk.api.open_diff import SEARCH_SCOPES
from diffchunk.api.results import Hit
from diffchunk.text import count, one_line, some
from diffchunk.tools.arguments import Offset, Pattern
from diffchunk.tools.call import DiffCall
from diffchunk.tools.declaration import Argument

_LEAST_HIT_SIZE = 8  # No row has fewer characters, which bounds how many hits a reply can hold.

_Scope = Annotated[str, Argument("tree: all files of the new side, or of the old with side=removed.", SEARCH_SCOPES)]


def search_diff(
    call: DiffCall,
    query: Annotated[str, Argument("RE2 syntax; (?i) ignores case.")],
    side: Annotated[str, Argument(choices=tuple(SIDES))] = DEFAULT_SIDE,
    pattern: Pattern = "",
    offset: Offset = 0,
    scope: _Scope = SEARCH_SCOPES[0],
) -> str:
    found = call.opened.search(query, side, pattern, offset, call.budget.size // _LEAST_HIT_SIZE, scope=scope)
    warnings = [f"Too large to search: {some(found.not_searched)}."] if found.not_searched else []
    head = (
        f"{call.preamble(warnings + call.opened.warnings)}{count(found.total, 'hit')} in {count(found.files, 'file')}"
    )
    if scope == "tree":
        head += f" of the {'old' if side == 'removed' else 'new'} side"
    elif found.total:
        head += " (path:line sign #chunk text)"
    return call.page(head, map(_row, found.hits), found.total, offset)


def as_json(call: DiffCall, query: str, side: str, pattern: str, offset: int, scope: str) -> object:
    found = call.opened.search(query, side, pattern, offset, sys.maxsize, scope=scope, whole_lines=True)
    return asdict(found) | {"warnings": call.opened.warnings}


def _row(hit: Hit) -> str:
    if not hit.sign:
        return f"{one_line(hit.path)}:{hit.line} {hit.text}"
    place = f"(skipped: {hit.skipped})" if hit.skipped else f"#{hit.chunk}"
    return f"{one_line(hit.path)}:{hit.line} {hit.sign} {place} {hit.text}"

"""Searching the changed lines, or a whole side of the change."""

import sys
from collections.abc import Iterator
from dataclasses import asdict, replace
from typing import Annotated

from diffchunk.analysis.search import DEFAULT_SIDE, SIDES
from diffchunk.api.open_diff import SEARCH_SCOPES
from diffchunk.api.results import Hit
from diffchunk.text.plain import count, one_line, some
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
    context: Annotated[int, Argument("Lines round each hit.")] = 0,
) -> str:
    found = call.opened.search(query, side, pattern, offset, call.budget.size // _LEAST_HIT_SIZE, scope=scope)
    warnings = [f"Too large to search: {some(found.not_searched)}."] if found.not_searched else []
    head = (
        f"{call.preamble(warnings + call.opened.warnings)}{count(found.total, 'hit')} in {count(found.files, 'file')}"
    )
    if scope == "tree":
        head += f" of the {_file_side(side)} side"
    elif found.total:
        head += " (path:line sign #chunk text)"
    hits = call.opened.locate(_as_many_as_fit(call, found.hits), context, _file_side(side))
    return call.page(head, _rows(hits), found.total, offset)


def as_json(call: DiffCall, query: str, side: str, pattern: str, offset: int, scope: str, context: int) -> object:
    found = call.opened.search(query, side, pattern, offset, sys.maxsize, scope=scope, whole_lines=True)
    found = replace(found, hits=call.opened.locate(found.hits, context, _file_side(side)))
    return asdict(found) | {"warnings": call.opened.warnings}


def _file_side(side: str) -> str:
    return "old" if side == "removed" else "new"


def _as_many_as_fit(call: DiffCall, hits: list[Hit]) -> list[Hit]:
    """Only the files of those that may be shown are worth parsing."""
    room = call.budget
    for at, hit in enumerate(hits):
        if (room := room.less(_row(hit) + "\n")).overdrawn:
            return hits[: at + 1]
    return hits


def _rows(hits: list[Hit]) -> Iterator[str]:
    """A hit's context lines have only their numbers, and none is given twice. A row of dashes marks a jump."""
    last_place, last_line = ("", ""), 0
    for hit, following in zip(hits, [*hits[1:], None], strict=False):
        place = hit.path, hit.sign
        start = last_line + 1 if place == last_place and last_line < hit.line else 0
        is_next_near = following and (following.path, following.sign) == place and following.line > hit.line
        end = following.line if following and is_next_near else sys.maxsize
        before = [each for each in enumerate(hit.before, hit.line - len(hit.before)) if each[0] >= start]
        after = [each for each in enumerate(hit.after, hit.line + 1) if each[0] < end]
        above, below = ([one_line(f"  {number} {text}").rstrip() for number, text in part] for part in (before, after))
        is_apart = last_line and (hit.before or hit.after) and start != hit.line - len(before)
        row = _row(hit) + (one_line(f"  [in {hit.within}]") if hit.within else "")
        yield ("--\n" if is_apart else "") + "\n".join([*above, row, *below])
        last_place, last_line = place, hit.line + len(after)


def _row(hit: Hit) -> str:
    if not hit.sign:
        return f"{one_line(hit.path)}:{hit.line} {hit.text}"
    place = f"(skipped: {hit.skipped})" if hit.skipped else f"#{hit.chunk}"
    return f"{one_line(hit.path)}:{hit.line} {hit.sign} {place} {hit.text}"

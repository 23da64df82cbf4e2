"""Keeping the nesting of rows true where lines between them are left out."""

import math
from collections.abc import Iterable, Iterator

from diffchunk.digest.model import Edit, Kind, Line


def missing_parents(parents: dict[int, Line], context: Iterable[Line], edits: list[Edit]) -> dict[int, Line]:
    """The lines to add, so that no row seems to stand directly under a row that is not its parent."""
    printed = {line.number: line for line in (*context, *(line for edit in edits for line in edit.new))}
    old_margins = _old_margins(edits)
    missing: dict[int, Line] = {}
    margin = math.inf  # That of the least indented row so far.
    for number in sorted(printed.keys() | old_margins.keys()):
        margin = min(margin, old_margins.get(number, margin))
        line = printed.get(number)
        while line and line.text.strip():
            depth, parent = _depth(line), parents.get(line.number)
            is_needed = parent and (margin < depth or _depth(parent) == depth)
            margin = margin if line.is_comment else min(margin, depth)
            if not (parent and is_needed) or parent.number in printed or parent.number in missing:
                break
            missing[parent.number] = line = parent
    return missing


def cut_at_blocks(lines: list[Line], parents: dict[int, Line]) -> Iterator[list[Line]]:
    """Stretches that can be told by their ends. None hides the end of its own block, or the parent of a later row."""
    needed = {parent.number for number, parent in parents.items() if number > lines[-1].number}
    stretch = lines[:1]
    for line in lines[1:]:
        is_outside = line.text.strip() and not line.is_comment and _depth(line) < _depth(stretch[0])
        starts_with_bracket = stretch[0].text.strip().rstrip("})];,") in ("", "end")
        if is_outside or starts_with_bracket or line.number in needed:
            yield stretch
            stretch = []
        stretch.append(line)
    yield stretch


def _old_margins(edits: list[Edit]) -> dict[int, float]:
    """For each new line that dropped lines stand before: how far the outermost of them is indented."""
    return {
        edit.position: min(depths)
        for edit in edits
        if edit.kind in (Kind.DROPPED, Kind.REWRITTEN)
        and (depths := [_depth(line) + edit.shift for line in edit.old if line.text.strip() and not line.is_comment])
    }


def _depth(line: Line) -> int:
    return len(line.text) - len(line.text.lstrip(" \t"))

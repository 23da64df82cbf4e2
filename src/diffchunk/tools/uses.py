"""Broken uses, as the replies of several tools show them."""

from collections import defaultdict
from dataclasses import asdict
from typing import Any

from diffchunk.changes.model import BrokenUse, BrokenUses
from diffchunk.text.plain import clip, count, one_line

_LINES_IN_A_ROW = 12


def use_rows(broken: BrokenUses) -> list[str]:
    return [*_grouped("broken", broken.sure), *_grouped("possibly broken", broken.possible)]


def _grouped(label: str, uses: list[BrokenUse]) -> list[str]:
    """The uses in one file that have the same reason share a row."""
    lines: dict[tuple[str, str], list[str]] = defaultdict(list)
    for use in uses:
        lines[use.path, use.reason].append(str(use.line))
    return [
        one_line(f"{label}: {path}:{','.join(numbers[at : at + _LINES_IN_A_ROW])} {clip(reason, 300)}")
        for (path, reason), numbers in lines.items()
        for at in range(0, len(numbers), _LINES_IN_A_ROW)
    ]


def use_tally(broken: BrokenUses) -> str:
    """How many there are, and which languages were checked how."""
    how = []
    if broken.resolved:
        how.append(f"imports and calls checked in {', '.join(broken.resolved)}, but not strings or templates")
    if broken.by_name:
        how.append(f"only matched by name in {', '.join(broken.by_name)}")
    how += [f"not checked: {one_line(what)}" for what in broken.not_checked]
    if not how:
        return ""
    tally = count(len(broken.sure), "broken use") if broken.sure else "No broken use found"
    return tally + (f", {len(broken.possible):,} possible" if broken.possible else "") + f" ({'; '.join(how)})"


def use_records(broken: BrokenUses) -> dict[str, Any]:
    return {"broken": [*map(asdict, broken.sure)], "possible": [*map(asdict, broken.possible)]}

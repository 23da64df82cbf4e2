"""Choosing the findings to show when there is no room for all."""

from collections import Counter
from collections.abc import Callable

from diffchunk.chunking.budget import Budget
from diffchunk.records.model import Finding


def rows_that_fit(findings: list[Finding], row_of: Callable[[Finding], str], room: Budget) -> list[str]:
    """The rows keep their order. Blockers get room first, and the checks take turns, so no flood hides the rest."""
    seen: Counter[tuple[bool, str]] = Counter()
    turns = []
    for index, finding in enumerate(findings):
        seen[finding.blocks, finding.check] += 1
        turns.append((not finding.blocks, seen[finding.blocks, finding.check], index))
    rows, row_room = {}, room.share(0.25)
    for _, _, index in sorted(turns):
        row = row_room.clip(row_of(findings[index]))
        if (room := room.less(row + "\n")).overdrawn:
            break
        rows[index] = row
    return [rows[index] for index in sorted(rows)]

"""A count of what is left out fits as well, whichever digits it has."""

import pytest

from diffchunk import Navigator, Tools
from diffchunk.chunking.budget import Budget
from diffchunk.diff.tokens import UNIT
from diffchunk.tools.fitting import bracketed, page


@pytest.mark.parametrize("total", [3, 9, 17, 77, 1777])
def test_warnings_fit_any_room(total):
    notes = [f"file {number} has a hunk that is cut short" for number in range(total)]
    rooms = [Budget(weight, 800) for weight in range(12 * UNIT, 60 * UNIT)]
    rooms += [Budget(200 * UNIT, size) for size in range(24, 200)]
    assert [room for room in rooms if not room.fits(bracketed(notes, room))] == []


@pytest.mark.parametrize("total", [9, 77, 777, 7777])
@pytest.mark.parametrize("shell", [False, True])
def test_a_page_fits_at_any_offset(total, shell):
    rows = [f"src/module_{number}.py modified +1 -1 source" for number in range(total)]
    spelling = Tools(Navigator(shell=shell)).spelling()
    budgets = [Budget(weight, 800) for weight in range(200 * UNIT, 215 * UNIT, 5)]
    assert [
        (budget, offset)
        for budget in budgets
        for offset in (0, total * 2 // 7, total * 5 // 7)
        if not budget.fits(page(budget, spelling, "files", rows[offset:], total, offset))
    ] == []

"""Disabled tests and debugging code, from the marks of a change's two sides."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from typing import NamedTuple

from diffchunk.code.codebase import Codebase
from diffchunk.code.language import language_of
from diffchunk.code.marks import Kind, Mark, Marks, Test
from diffchunk.slips.in_hunks import Hunks
from diffchunk.slips.model import DEBUG_LEFTOVERS, DISABLED_TESTS, Slip, Slips
from diffchunk.slips.suspects import Suspect
from diffchunk.text.plain import clip, clip_start, one_line

_PRINTS = re.compile(r"(?i)(e|p)?print(ln|f)?|logf?|puts|debug|info|writeline")
_NAME_CHARACTERS = 120


class _Changed(NamedTuple):
    """A mark on an added or a removed line. `path` is that of the file on the new side."""

    path: str
    mark: Mark


def slips_in_code(old: Codebase | Hunks, new: Codebase | Hunks, suspects: list[Suspect]) -> Slips:
    """`Hunks` give no tests, since a test may have assertions outside them."""
    wanted = [each for each in suspects if each.added or each.lost_assertion]
    now = new.marks(each.file.path for each in wanted if each.file.path in new.files)
    added = [
        _Changed(each.file.path, mark)
        for each in wanted
        for mark in now.get(each.file.path, Marks()).marks
        if mark.line in each.added
    ]
    idle = {
        each.file.path: tests
        for each in wanted
        if each.lost_assertion and (tests := _without_assertions(now.get(each.file.path, Marks())))
    }

    # The old side is parsed only where it can clear or confirm something.
    earlier = [each for each in suspects if (added and each.removed) or each.file.path in idle]
    old_paths = {each.file.path: each.file.old_path or each.file.path for each in earlier}
    parsed = old.marks(path for path in old_paths.values() if path in old.files and language_of(path))
    before = {path: parsed.get(old_path, Marks()) for path, old_path in old_paths.items()}
    removed = [
        _Changed(each.file.path, mark)
        for each in earlier
        for mark in before[each.file.path].marks
        if mark.line in each.removed
    ]

    found = [_slip(*each) for each in _new_ones(added, removed, now)]
    for path, tests in idle.items():
        found += _lost_assertions(path, tests, before[path])
    failures = old.not_parsed | new.not_parsed
    reasons = {path: failure.reason for path, failure in failures.items()}
    return Slips(found, reasons, any(failure.may_pass for failure in failures.values()))


def _new_ones(added: list[_Changed], removed: list[_Changed], now: dict[str, Marks]) -> list[_Changed]:
    """The added marks that were not there before. One that only moved, or whose test was renamed, is not new."""
    added, removed = _cancel(added, removed, lambda each: (each.path, each.mark.kind, each.mark.owner))
    # A test that is still there under its name was switched on again, which excuses no other.
    owners = {path: set(marks.owners) for path, marks in now.items()}
    removed = [each for each in removed if each.mark.owner not in owners.get(each.path, ())]
    added, removed = _cancel(added, removed, lambda each: (each.mark.kind, each.mark.owner.rpartition(" > ")[2]))
    return _cancel(added, removed, lambda each: (each.path, each.mark.kind, each.mark.text))[0]


def _cancel(
    added: list[_Changed], removed: list[_Changed], key: Callable[[_Changed], Hashable]
) -> tuple[list[_Changed], list[_Changed]]:
    """What is left of both lists once each pair with the same key is taken out."""

    def unpaired(items: list[_Changed], others: list[_Changed]) -> Iterator[_Changed]:
        partners = Counter(map(key, others))
        for item in items:
            partners[key(item)] -= 1
            if partners[key(item)] < 0:
                yield item

    return list(unpaired(added, removed)), list(unpaired(removed, added))


def _slip(path: str, mark: Mark) -> Slip:
    what = f"`{one_line(clip(mark.text, _NAME_CHARACTERS))}`" + (f" in {_short(mark.owner)}" if mark.owner else "")
    if mark.kind is Kind.DEBUG:
        return Slip(DEBUG_LEFTOVERS, path, mark.line, f"debugging code: {what}")
    label = "focused test, so others are not run" if mark.kind is Kind.FOCUSED else "test skipped without a condition"
    return Slip(DISABLED_TESTS, path, mark.line, f"{label}: {what}")


def _without_assertions(marks: Marks) -> list[Test]:
    names = Counter(test.name for test in marks.tests)
    return [test for test in marks.tests if not test.may_assert and names[test.name] == 1]


def _lost_assertions(path: str, tests: list[Test], before: Marks) -> Iterator[Slip]:
    """A test that calls something new may have moved its assertions there."""
    twins = {test.name: test for test in before.tests}
    for test in tests:
        twin = twins.get(test.name)
        if twin and twin.asserts and all(name in twin.calls or _PRINTS.fullmatch(name) for name in test.calls):
            yield Slip(DISABLED_TESTS, path, test.line, f"test lost all its assertions: {_short(test.name)}")


def _short(name: str) -> str:
    return one_line(clip_start(name, _NAME_CHARACTERS))

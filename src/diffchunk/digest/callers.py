"""For each changed function or constant, the callers that the change does not touch."""

from collections.abc import Iterator

from diffchunk.changes.comparison import CodeComparison
from diffchunk.changes.units import Unit
from diffchunk.code.facts import FUNCTIONS
from diffchunk.digest.model import Caller, Callers, Digest
from diffchunk.explain.uses import uses_of
from diffchunk.explain.versions import Versions
from diffchunk.work import progress

_MANY_DEFINITIONS = 80  # A digest with more has several parts, and so only the changed signatures get a row.
_NAMED = 4


def add_callers(digest: Digest, code: CodeComparison) -> None:
    files = {file.path: file for file in digest.files if not file.is_generated and file.category != "test"}
    changed = [unit for unit in _changed_definitions(code) if unit.file.path in files]
    if len(changed) > _MANY_DEFINITIONS:
        changed = list(filter(_has_new_signature, changed))
    index, versions = code.new_index, Versions(code.old_index, code.new_index, code.changes)
    # Asking for all at once keeps the parsers busy.
    index.references(index.candidates(search for unit in changed for search in index.searches_for(unit.definition)))
    for done, unit in enumerate(changed):
        progress.report("Finding callers", done, len(changed))
        outside: dict[tuple[str, str], Caller] = {}
        uses = uses_of(versions, [unit.definition], everywhere=False)
        for use in uses:
            is_recursion = (use.path, use.within) == (unit.file.path, unit.symbol.name)
            if not (use.changed or use.is_test or use.is_doubtful or is_recursion):
                outside.setdefault((use.path, use.within), Caller(use.path, use.line, use.within, use.sure))
        if outside:
            named = sorted(outside.values(), key=lambda caller: not caller.is_sure)[:_NAMED]
            doubtful = {(use.path, use.within) for use in uses if use.is_doubtful and not (use.changed or use.is_test)}
            may_be_more = unit.symbol.short_name in index.narrowed or not doubtful <= outside.keys()
            found = Callers(unit.symbol.name, named, len(outside), _has_new_signature(unit), may_be_more)
            files[unit.file.path].callers.append(found)


def _changed_definitions(code: CodeComparison) -> Iterator[Unit]:
    for file in code.files:
        for unit in file.new.units if file.new else ():
            is_called = unit.symbol.kind in (*FUNCTIONS, "constant")
            if is_called and unit.twin and _words(unit) != _words(unit.twin):
                yield unit


def _words(unit: Unit) -> list[bytes]:
    return b" ".join(unit.lines).split()


def _has_new_signature(unit: Unit) -> bool:
    """A parameter's default is part of it."""
    assert unit.twin
    old, new = (
        ["".join(str(part).split()) for part in (*symbol.signature, symbol.type)]
        for symbol in (unit.twin.symbol, unit.symbol)
    )
    return unit.symbol.kind in FUNCTIONS and old != new

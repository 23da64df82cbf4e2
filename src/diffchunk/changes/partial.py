"""The symbols that a diff file shows."""

from collections.abc import Iterator

from diffchunk.changes.comparison import CodeComparison
from diffchunk.changes.files import FileChange
from diffchunk.changes.fragments import codebases_of
from diffchunk.changes.model import SymbolReport
from diffchunk.changes.rows import symbol_changes
from diffchunk.code.codebase import Parsers
from diffchunk.diff.document import Diff
from diffchunk.disk.cache import Cache

_PARTIAL = (
    "Partial: a diff file holds only its hunks, so names may lack their class, a removed name may live on elsewhere, "
    "and uses are not checked. Give a repository and a range for all of it."
)


def report_of_hunks(diff: Diff, cache: Cache, changes: dict[int, FileChange]) -> SymbolReport:
    """`changes` has each file by the index of its section."""
    report = SymbolReport(warnings=[_PARTIAL])
    with Parsers(cache) as parsers, diff.open() as reader:
        for indexes in _rounds(changes):
            old, new = codebases_of(reader, [diff.sections[index] for index in indexes], parsers)
            code = CodeComparison(old, new, [changes[index] for index in indexes])
            report.symbols += symbol_changes(code)
            report.not_parsed += code.not_parsed()
    return report


def _rounds(changes: dict[int, FileChange]) -> Iterator[list[int]]:
    """A series of patches can change a file several times, and each time is compared by itself."""
    indexes: list[int] = []
    seen: set[str] = set()
    for index, change in changes.items():
        if change.name in seen:
            yield indexes
            indexes, seen = [], set()
        indexes.append(index)
        seen.add(change.name)
    yield indexes

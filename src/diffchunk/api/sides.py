"""The two sides of a diff as code. This runs wherever the git work does, and it loads the parsers' side of things."""

from array import array
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from diffchunk.cache import Cache
from diffchunk.chunking.whitespace import may_hold_text
from diffchunk.diff.document import Diff
from diffchunk.digest.build import build_digest
from diffchunk.digest.model import Digest
from diffchunk.git.engine import Engine
from diffchunk.git.history import read_commit
from diffchunk.git.model import INDEX, NOTHING, WORKING, Resolved
from diffchunk.git.snapshot import Snapshot
from diffchunk.symbols.broken import UseCheck
from diffchunk.symbols.changes import symbol_changes
from diffchunk.symbols.codebase import Codebase, Parsers, load
from diffchunk.symbols.comparison import CodeComparison
from diffchunk.symbols.fragments import codebases_of
from diffchunk.symbols.languages import language_of
from diffchunk.symbols.merges import broken_in_merge
from diffchunk.symbols.model import BrokenUses, Symbol, SymbolReport
from diffchunk.symbols.units import FileChange

_PARTIAL = (
    "Partial: a diff file holds only its hunks, so names may lack their class, a removed name may live on elsewhere, "
    "and uses are not checked. Give a repository and a range for all of it."
)


@dataclass(frozen=True)
class Sides:
    """The sides of a range."""

    resolved: Resolved
    cache: Cache
    encoding: str | None

    @contextmanager
    def compared(self, engine: Engine, changes: list[FileChange]) -> Iterator[CodeComparison]:
        with Parsers(self.cache, self.encoding) as parsers:
            old, new = (Codebase(self._snapshot(engine, side), parsers) for side in ("old", "new"))
            yield CodeComparison(old, new, changes)

    def report(self, engine: Engine, changes: list[FileChange]) -> SymbolReport:
        with self.compared(engine, changes) as code:
            uses = UseCheck(code)
            return SymbolReport(symbol_changes(code), uses.result(), code.not_parsed())

    def digest(
        self, engine: Engine, diff: Diff, changes: dict[int, FileChange], generated: set[int]
    ) -> tuple[Digest, BrokenUses]:
        with self.compared(engine, list(changes.values())) as code:
            uses = UseCheck(code)
            return build_digest(diff, changes, generated, code), uses.result()

    def broken(self, engine: Engine, incoming: tuple[str, ...]) -> BrokenUses:
        """`incoming` names the commits that are being merged in. Those of a merge commit are known without it."""
        resolved = self.resolved
        if (
            resolved.new not in (INDEX, WORKING, NOTHING)
            and len(parents := read_commit(engine, resolved.new).parents) > 1
        ):
            incoming += tuple(parent for parent in parents if parent != resolved.old)
        theirs = [Snapshot(engine, found) for name in incoming if (found := engine.commit_id(name))]
        with Parsers(self.cache, self.encoding) as parsers:
            return broken_in_merge(parsers, self._snapshot(engine, "old"), self._snapshot(engine, "new"), theirs)

    def symbols(self, engine: Engine, side: str, path: str) -> list[Symbol] | str:
        """A file's definitions, or why there are none."""
        with Parsers(self.cache, self.encoding) as parsers:
            codebase = Codebase(self._snapshot(engine, side, [path]), parsers)
            outline = codebase.outline(path)
            return outline.symbols if outline else codebase.not_parsed.get(path, "there is no parser for its kind")

    def same_strings(self, engine: Engine, paths: list[str]) -> list[str]:
        """A file that shows no sign of a string over several lines needs no parser."""
        with Parsers(self.cache, self.encoding) as parsers:
            sides = [Codebase(self._snapshot(engine, side, paths), parsers) for side in ("old", "new")]
            paths = [path for path in paths if all(path in side.files for side in sides)]
            doubtful = {path for path in paths if any(may_hold_text(path, side.source(path)) for side in sides)}
            load((side, path) for path in doubtful if language_of(path) for side in sides)
            strings = {path: [_strings(side, path) for side in sides] for path in doubtful}
        changed = {path for path, (old, new) in strings.items() if old is None or old != new}
        return [path for path in paths if path not in changed]

    def _snapshot(self, engine: Engine, side: str, needed: Sequence[str] = ()) -> Snapshot:
        return Snapshot.of(engine, self.resolved, side, needed)


def report_of_hunks(diff: Diff, cache: Cache, changes: dict[int, FileChange]) -> SymbolReport:
    """For a diff file. `changes` has each file by the index of its section."""
    report = SymbolReport(warnings=[_PARTIAL])
    with Parsers(cache) as parsers, diff.open() as reader:
        for indexes in _rounds(changes):
            old, new = codebases_of(reader, [diff.sections[index] for index in indexes], parsers)
            code = CodeComparison(old, new, [changes[index] for index in indexes])
            report.symbols += symbol_changes(code)
            report.not_parsed += code.not_parsed()
    return report


def _strings(codebase: Codebase, path: str) -> list[bytes] | None:
    if not (outline := codebase.outline(path)):
        return None
    source, offsets = codebase.source(path), iter(array("I", outline.literals))
    return [source[start:end].replace(b"\r\n", b"\n") for start, end in zip(offsets, offsets, strict=True)]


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

"""The two sides of a range as code.

These methods run wherever the git work does. Each imports what it needs, since a server only names them, and loading
libgit2 and the rest there would add a fifth of a second to its first call.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

from diffchunk.cache import Cache
from diffchunk.diff.document import Diff
from diffchunk.digest.model import Digest
from diffchunk.git.engine import Engine
from diffchunk.git.history import read_commit
from diffchunk.git.model import INDEX, NOTHING, WORKING, Resolved
from diffchunk.symbols.model import BrokenUses, Symbol, SymbolReport
from diffchunk.symbols.units import FileChange
from diffchunk.text import decode

if TYPE_CHECKING:
    from diffchunk.symbols.codebase import Codebase
    from diffchunk.symbols.comparison import CodeComparison


@dataclass(frozen=True)
class Sides:
    resolved: Resolved
    cache: Cache
    encoding: str | None

    def packed_report(self, engine: Engine, changes: list[FileChange]) -> list[Any]:
        from diffchunk.symbols.broken import UseCheck
        from diffchunk.symbols.changes import symbol_changes

        with self._compared(engine, changes) as code:
            uses = UseCheck(code)
            return SymbolReport(symbol_changes(code), uses.result(), code.not_parsed()).packed()

    def digest(
        self, engine: Engine, diff: Diff, changes: dict[int, FileChange], generated: set[int]
    ) -> tuple[Digest, BrokenUses]:
        from diffchunk.digest.build import build_digest
        from diffchunk.symbols.broken import UseCheck

        with self._compared(engine, list(changes.values())) as code:
            uses = UseCheck(code)
            broken = cache(uses.result)
            return build_digest(diff, changes, generated, code, lambda: _words_at(code.new, broken())), broken()

    def broken(self, engine: Engine, incoming: tuple[str, ...]) -> BrokenUses:
        """`incoming` names the commits that are being merged in. Those of a merge commit are known without it."""
        from diffchunk.git.snapshot import Snapshot
        from diffchunk.symbols.codebase import Parsers
        from diffchunk.symbols.merges import broken_in_merge

        resolved = self.resolved
        if resolved.new not in (INDEX, WORKING, NOTHING):
            parents = read_commit(engine, resolved.new).parents
            incoming += tuple(parent for parent in parents if parent != resolved.old and len(parents) > 1)
        theirs = [Snapshot(engine, found) for name in incoming if (found := engine.commit_id(name))]
        ours, merged = (Snapshot.of(engine, resolved, side) for side in ("old", "new"))
        with Parsers(self.cache, self.encoding) as parsers:
            return broken_in_merge(parsers, ours, merged, theirs)

    def symbols(self, engine: Engine, side: str, path: str) -> list[Symbol] | str:
        """A file's definitions, or why there are none."""
        with self._codebases(engine, [side], [path]) as (codebase,):
            outline = codebase.outline(path)
            return outline.symbols if outline else codebase.not_parsed.get(path, "there is no parser for its kind")

    def same_strings(self, engine: Engine, paths: list[str]) -> list[str]:
        from diffchunk.symbols.strings import with_same_strings

        with self._codebases(engine, ["old", "new"], paths) as (old, new):
            return with_same_strings(old, new, paths)

    @contextmanager
    def _compared(self, engine: Engine, changes: list[FileChange]) -> Iterator["CodeComparison"]:
        from diffchunk.symbols.comparison import CodeComparison, is_code

        with self._codebases(engine, ["old", "new"], to_parse=sum(map(is_code, changes))) as (old, new):
            yield CodeComparison(old, new, changes)

    @contextmanager
    def _codebases(
        self, engine: Engine, sides: list[str], needed: Sequence[str] = (), to_parse: int = 0
    ) -> Iterator[list["Codebase"]]:
        from diffchunk.git.snapshot import Snapshot
        from diffchunk.symbols.codebase import Codebase, Parsers

        with Parsers(self.cache, self.encoding) as parsers:
            parsers.pool.expect(to_parse)  # They start while the trees are listed.
            yield [Codebase(Snapshot.of(engine, self.resolved, side, needed), parsers) for side in sides]


def _words_at(tree: "Codebase", broken: BrokenUses) -> set[str]:
    """The words on the lines of the broken uses, which hold the names that are still wanted."""
    numbers: dict[str, set[int]] = defaultdict(set)
    for use in (*broken.sure, *broken.possible):
        numbers[use.path].add(use.line)
    lines = (
        line for path, own in numbers.items() for at, line in enumerate(tree.source(path).split(b"\n"), 1) if at in own
    )
    return set(re.findall(r"[\w$]+", decode(b"\n".join(lines))))

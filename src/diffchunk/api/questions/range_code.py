"""The two sides of a range as code.

These methods run wherever the git work does. Each imports what it needs, since a server only names them, and loading
libgit2 and the rest there would add a fifth of a second to its first call.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from diffchunk.api.questions.locating import with_surroundings
from diffchunk.api.results import Hit
from diffchunk.changes.files import FileChange
from diffchunk.changes.model import BrokenUses, SymbolReport
from diffchunk.code.facts import Failure, Symbol
from diffchunk.diff.document import Diff
from diffchunk.disk.cache import Cache
from diffchunk.explain.model import Answer, Aspect, Origin
from diffchunk.git.engine import Engine
from diffchunk.git.history import read_commit
from diffchunk.git.model import INDEX, NOTHING, WORKING, Resolved
from diffchunk.text.plain import decode
from diffchunk.work import progress

if TYPE_CHECKING:
    from diffchunk.changes.comparison import CodeComparison
    from diffchunk.code.codebase import Codebase

_NO_PARSER = Failure("there is no parser for its kind")


@dataclass(frozen=True)
class RangeCode:
    resolved: Resolved
    cache: Cache
    encoding: str | None

    def report(self, engine: Engine, changes: list[FileChange]) -> SymbolReport:
        from diffchunk.changes.broken_uses import broken_uses
        from diffchunk.changes.rows import symbol_changes

        with self._compared(engine, changes) as code:
            return SymbolReport(symbol_changes(code), broken_uses(code), code.not_parsed())

    def digest(
        self, engine: Engine, diff: Diff, changes: dict[int, FileChange], generated: set[int]
    ) -> tuple[bytes, BrokenUses]:
        """The packed digest, and the broken uses."""
        from diffchunk.changes.broken_uses import broken_uses
        from diffchunk.digest.build import packed_digest

        with ExitStack() as stack:
            with progress.stage(1, 3):
                code = stack.enter_context(self._compared(engine, list(changes.values())))
            with progress.stage(2, 3):
                broken = broken_uses(code)
                still_used = _words_at(code.new, broken)
            with progress.stage(3, 3):
                may_fork = engine.survives_fork
                packed = packed_digest(diff, changes, generated, self.cache, code, still_used, may_fork=may_fork)
            # The digest parses files too, and a parser may fail at that.
            broken.not_parsed += [file for file in code.not_parsed() if file.may_pass and file not in broken.not_parsed]
            return packed, broken

    def broken(self, engine: Engine, changes: list[FileChange], incoming: tuple[str, ...]) -> BrokenUses:
        """`incoming` names the commits that are being merged in. Those of a merge commit are known without it."""
        from diffchunk.changes.merges import broken_in_merge
        from diffchunk.code.codebase import Parsers
        from diffchunk.git.snapshot import Snapshot

        resolved = self.resolved
        if resolved.new not in (INDEX, WORKING, NOTHING):
            parents = read_commit(engine, resolved.new).parents
            incoming += tuple(parent for parent in parents if parent != resolved.old and len(parents) > 1)
        theirs = [Snapshot(engine, found) for name in incoming if (found := engine.commit_id(name))]
        ours, merged = (Snapshot.of(engine, resolved, side) for side in ("old", "new"))
        with Parsers(self.cache, self.encoding) as parsers:
            return broken_in_merge(parsers, ours, merged, changes, theirs)

    def explain(
        self, engine: Engine, changes: list[FileChange], asked: list[str], aspects: list[Aspect]
    ) -> list[Answer]:
        from diffchunk.code.index import Index
        from diffchunk.explain.build import explain
        from diffchunk.explain.versions import Versions

        with self._codebases(engine, ["old", "new"], to_parse=len(asked)) as (old, new):
            versions = Versions(Index(old), Index(new), changes)
            return [explain(versions, name, aspects, partial(self._origins, engine, old)) for name in asked]

    def symbols(self, engine: Engine, side: str, path: str) -> list[Symbol] | str:
        """A file's definitions, or why there are none."""
        with self._codebases(engine, [side], [path]) as (codebase,):
            outline = codebase.outline(path)
            return outline.symbols if outline else codebase.not_parsed.get(path, _NO_PARSER).reason

    def locate(self, engine: Engine, wanted: dict[str, dict[int, tuple[str, Hit]]], context: int) -> dict[int, Hit]:
        """`wanted` has the hits of each side, with their paths there."""
        found: dict[int, Hit] = {}
        for side, hits in wanted.items():
            if paths := sorted({path for path, _ in hits.values()}):
                with self._codebases(engine, [side], paths) as (codebase,):
                    found |= with_surroundings(codebase, hits, context)
        return found

    def same_strings(self, engine: Engine, paths: list[str]) -> list[str]:
        from diffchunk.changes.strings import with_same_strings

        with self._codebases(engine, ["old", "new"], paths) as (old, new):
            return with_same_strings(old, new, paths)

    def _origins(self, engine: Engine, old: "Codebase", path: str, lines: list[int]) -> list[Origin]:
        from diffchunk.git.blame import blame
        from diffchunk.git.revisions import head_id

        start = head_id(engine) if self.resolved.old == INDEX else self.resolved.old
        return [
            Origin(commit.id, commit.date, commit.author, commit.subject, commit.body, its_lines, is_boundary)
            for commit, its_lines, is_boundary in blame(
                engine, start, path.encode(), engine.read(old.files[path]), lines
            )
        ]

    @contextmanager
    def _compared(self, engine: Engine, changes: list[FileChange]) -> Iterator["CodeComparison"]:
        from diffchunk.changes.comparison import CodeComparison

        with self._codebases(engine, ["old", "new"], to_parse=sum(change.is_code for change in changes)) as (old, new):
            yield CodeComparison(old, new, changes)

    @contextmanager
    def _codebases(
        self, engine: Engine, sides: list[str], needed: Sequence[str] = (), to_parse: int = 0
    ) -> Iterator[list["Codebase"]]:
        from diffchunk.code.codebase import Codebase, Parsers
        from diffchunk.git.snapshot import Snapshot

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

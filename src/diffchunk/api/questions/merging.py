"""Predicting a merge: its conflicts, and the uses that are broken in its result. This runs where the git work does."""

from dataclasses import dataclass, field

from diffchunk.changes.model import BrokenUses
from diffchunk.code.language import language_of
from diffchunk.disk.cache import Cache
from diffchunk.git import revisions
from diffchunk.git.engine import Engine
from diffchunk.git.model import HEAD, Conflict, Merged
from diffchunk.text.plain import decode


@dataclass(frozen=True)
class Merge:
    """What merging `theirs` into `ours` would give. The lines of `broken` count in the merged files."""

    ours: str
    theirs: str
    ahead: int
    behind: int
    conflicts: list[Conflict]
    warnings: list[str]
    broken: BrokenUses = field(default_factory=BrokenUses)


def predict_merge(ours: str, theirs: str, cache: Cache, check_uses: bool, engine: Engine) -> Merge:
    other = theirs or f"{'' if ours == HEAD else ours}@{{upstream}}"
    mine, yours = revisions.commit_id(engine, ours), revisions.commit_id(engine, other)
    base = revisions.merge_base(engine, mine, yours, f"{ours} and {other}")
    if base in (mine, yours):
        merged = Merged([], [], engine.between(mine, yours) if base == mine else [])
    else:
        merged = engine.merge(mine, yours, base)
    broken = BrokenUses()
    if check_uses and any(language_of(decode(change.path)) for change in merged.changes):
        from diffchunk.changes.files import changes_between
        from diffchunk.changes.merges import broken_in_merge
        from diffchunk.code.codebase import Parsers
        from diffchunk.git.snapshot import Snapshot

        result, incoming = Snapshot(engine, mine, merged.changes), [] if base == mine else [Snapshot(engine, yours)]
        with Parsers(cache) as parsers:
            conflicted = [conflict.path for conflict in merged.conflicts]
            before = Snapshot(engine, mine)
            broken = broken_in_merge(parsers, before, result, changes_between(before, result), incoming, conflicted)
    names = f"{ours} ({mine[:10]})", f"{theirs or 'upstream'} ({yours[:10]})"
    notes = [note for note in (*merged.warnings, engine.note) if note]
    return Merge(*names, *revisions.divergence(engine, mine, yours), merged.conflicts, notes, broken)

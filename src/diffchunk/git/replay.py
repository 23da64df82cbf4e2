"""What an author changed since an earlier version, without what a rebase or a merge of the base brought in.

The earlier change is replayed on the new base, in memory, and the result is the old side of the diff.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from diffchunk.errors import DiffchunkError
from diffchunk.git import revisions
from diffchunk.git.engine import Engine
from diffchunk.git.history import commits_of
from diffchunk.git.layers import layer_of, with_layers
from diffchunk.git.merge_text import apply_to
from diffchunk.git.model import NOTHING, Commit, Merged, Resolved, Revisions
from diffchunk.git.patch_ids import patch_id
from diffchunk.git.snapshot import base_and_changes
from diffchunk.text import clip, some

_MOST_COMMITS = 300  # Past this many, commits are compared by their messages alone.
_KEPT_REPLAYS = 4
_replays: dict[object, Resolved] = {}  # Every call resolves its range again, and commits never change.


def resolve(engine: Engine, source: Revisions) -> Resolved:
    """The sides of any source."""
    if source.pinned:
        _require_commits(engine, source.pinned)
        return source.pinned
    since, is_branch = source.since.strip(), "..." in source.rev_range
    if not (source.earlier or (since and is_branch)):
        return revisions.resolve(engine, source.rev_range, since)
    now = revisions.resolve(engine, source.rev_range, "")
    if source.earlier:
        _require_commits(engine, source.earlier)
    earlier = source.earlier or _earlier_head(engine, now, since)
    key = (engine.location, engine.note, now, earlier, since)
    if key not in _replays:
        if len(_replays) >= _KEPT_REPLAYS:
            _replays.clear()
        _replays[key] = _since(engine, now, earlier, since, is_branch)
    return _replays[key]


def pinned(engine: Engine, resolved: Resolved) -> Resolved:
    """The same sides, with a copy of what is not committed."""
    (old, old_changes), (new, new_changes) = (base_and_changes(engine, resolved, side) for side in ("old", "new"))
    return replace(
        resolved, old=old, new=new, old_layer=layer_of(engine, old_changes), new_layer=layer_of(engine, new_changes)
    )


def _require_commits(engine: Engine, resolved: Resolved) -> None:
    for commit in (resolved.old, resolved.new):
        if commit != NOTHING and not engine.commit_id(commit):
            raise DiffchunkError(
                f"The commit {commit[:10]} that this record was started on is no longer in the repository.",
                f"Get it back with `git fetch origin {commit}`, or start a new record. Its findings can still be read.",
            )


def _earlier_head(engine: Engine, now: Resolved, name: str) -> Resolved:
    if not (head := name.isprintable() and engine.commit_id(name)):
        raise DiffchunkError(
            f"With a range, `since` names an earlier head or a review record, and {clip(name, 60)!r} is not here.",
            f"Try {now.names[1]}@{{1}} or an id from `git reflog`. "
            "One that is gone may be had with `git fetch origin ID`. For a period, give one revision and no range.",
        )
    base = (
        NOTHING if now.start == NOTHING else revisions.merge_base(engine, now.start, head, f"{now.names[0]} and {name}")
    )
    return Resolved(base, head, now.start, head)


def _since(engine: Engine, now: Resolved, earlier: Resolved, name: str, is_branch: bool) -> Resolved:
    engine.lend(earlier.new_layer.blobs)
    note = f"Since {clip(name, 60)}" + ("" if earlier.new.startswith(name) else f" ({earlier.new[:10]})")
    if NOTHING not in (earlier.tip, now.tip) and is_branch:
        note += f": {_commit_tally(engine, earlier, now)}"
    if not is_branch or earlier.old == now.old:
        return replace(now, old=earlier.new, old_layer=earlier.new_layer, since=note, message="")
    merged = _replayed(engine, earlier, now.old)
    conflicted = tuple(conflict.path for conflict in merged.conflicts)
    warnings = [*now.warnings, *merged.warnings]
    if conflicted:
        warnings.append(
            f"The earlier version conflicts with the new base in {some(list(conflicted))}. "
            "There the old side has conflict markers, and the diff shows how the author resolved them."
        )
    layer = layer_of(engine, merged.changes)
    return replace(now, old_layer=layer, since=note, conflicted=conflicted, warnings=tuple(warnings), message="")


def _replayed(engine: Engine, earlier: Resolved, base: str) -> Merged:
    """git's own merge is used wherever it would start from the earlier base."""
    is_ordinary = NOTHING not in (base, earlier.old) and not earlier.new_layer.changes
    if is_ordinary and engine.merge_base(base, earlier.new) == earlier.old:
        return engine.merge(base, earlier.new, earlier.old)
    changes = with_layers(engine.between(earlier.old, earlier.new), (), earlier.new_layer.changes)
    return apply_to(engine, engine.between(earlier.old, base), changes)


def _commit_tally(engine: Engine, earlier: Resolved, now: Resolved) -> str:
    """A commit is the same if its message and changed lines are, and amended if its subject or those lines are."""
    before, after = (
        [
            c
            for c in commits_of(engine, side.tip, [s for s in {side.old, side.start} if s != NOTHING]).values()
            if len(c.parents) < 2
        ]
        for side in (earlier, now)
    )
    common = {commit.id for commit in before} & {commit.id for commit in after}
    before, after = ([commit for commit in side if commit.id not in common] for side in (before, after))
    is_few = len(before) + len(after) <= _MOST_COMMITS
    patches = {c.id: patch_id(engine, c) if is_few else c.message for c in (*before, *after) if before and after}
    found = Counter(same=len(common))
    likenesses: list[tuple[str, Callable[[Commit], object]]] = [
        ("same", lambda commit: (patches[commit.id], commit.message)),
        ("amended", lambda commit: patches[commit.id]),
        ("amended", lambda commit: commit.subject),
    ]
    for word, key in likenesses:
        if before and after:
            shared = Counter(map(key, before)) & Counter(map(key, after))
            found[word] += shared.total()
            before, after = (_without(side, key, shared.copy()) for side in (before, after))
    return f"commits {found['same']} the same, {found['amended']} amended, {len(after)} new, {len(before)} dropped"


def _without(commits: list[Commit], key: Callable[[Commit], object], taken: Counter[Any]) -> list[Commit]:
    left = []
    for commit in commits:
        taken[key(commit)] -= 1
        if taken[key(commit)] < 0:
            left.append(commit)
    return left

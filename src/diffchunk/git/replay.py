"""What an author changed since an earlier version, without what a rebase or a merge of the base brought in.

The earlier change is replayed on the new base, in memory, and the result is the old side of the diff.
"""

from dataclasses import replace

from diffchunk.errors import DiffchunkError
from diffchunk.git import requests, revisions
from diffchunk.git.engine import Engine
from diffchunk.git.layers import layer_of, with_layers
from diffchunk.git.lost_commits import with_what_is_left
from diffchunk.git.merge_text import apply_to
from diffchunk.git.model import HEAD, INDEX, NOTHING, WORKING, Delta, Merged, Resolved, Revisions
from diffchunk.git.snapshot import base_and_changes
from diffchunk.git.tally import Landed, compare_commits
from diffchunk.text.plain import clip, decode, some

_KEPT_REPLAYS = 4
_replays: dict[object, Resolved] = {}  # Every call resolves its range again, and commits never change.


def resolve(engine: Engine, source: Revisions) -> Resolved:
    """The sides of any source."""
    if source.pinned:
        _require_commits(engine, source.pinned)
        return source.pinned
    since, is_branch = source.since.strip(), "..." in source.rev_range or bool(requests.named(engine, source.rev_range))
    if not (source.earlier or (since and is_branch)):
        return revisions.resolve(engine, source.rev_range, since)
    now = revisions.resolve(engine, source.rev_range, "")
    earlier, now = with_what_is_left(engine, source.earlier or _earlier_head(engine, now, since), now)
    key = (engine.location, engine.note, now, earlier, since)
    if now.new in (WORKING, INDEX) and key in _replays and _replays[key].conflicted:
        del _replays[key]  # How a conflict is shown depends on the files as they are now.
    if key not in _replays:
        if len(_replays) >= _KEPT_REPLAYS:
            _replays.clear()
        _replays[key] = _since(engine, now, earlier, since, is_branch)
    return _replays[key]


def whole_change(engine: Engine, source: Revisions) -> Resolved:
    """The sides of all rounds together.

    The base of `working`, `HEAD` or `HEAD~3..HEAD` moves on with each commit. The review keeps the one that it had.
    """
    now, earlier = revisions.resolve(engine, source.rev_range, ""), source.earlier
    follows_head = not now.names or (now.names[0].startswith(HEAD) and "..." not in source.rev_range)
    if not (earlier and follows_head) or now.side("old") == earlier.side("old"):
        return now
    if not all(map(engine.commit_id, {earlier.old, earlier.new} - {NOTHING})):
        return now
    kept = replace(now, old=earlier.old, old_layer=earlier.old_layer, message="")
    if now.new in (WORKING, INDEX):
        return kept
    shared = None if NOTHING in (now.old, earlier.new) else engine.merge_base(now.old, earlier.new)
    if shared in (None, earlier.old) and not earlier.new_layer.changes:  # The commits were rebased.
        return now
    ahead, behind = revisions.divergence(engine, now.tip, earlier.old)
    return replace(kept, start=earlier.old, ahead=ahead, behind=behind)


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
    landed = None
    if NOTHING not in (earlier.tip, now.tip) and is_branch:
        tally = compare_commits(engine, earlier, now)
        landed = tally.landed
        note += f": {tally}"
    if not is_branch or earlier.old == now.old:
        return replace(now, old=earlier.new, old_layer=earlier.new_layer, since=note, message="")
    merged = _replayed_after(engine, earlier, now.old, landed) if landed else _replayed(engine, earlier, now.old)
    changes, warnings = merged.changes, [*now.warnings, *merged.warnings]
    if marked := [conflict.path for conflict in merged.conflicts if conflict.clashes]:
        warnings.append(
            f"The earlier version conflicts with the new base in {some(marked)}. "
            "There the old side has conflict markers, and the diff shows how the author resolved them."
        )
    if unmarked := [conflict.path for conflict in merged.conflicts if not conflict.clashes]:
        changes = _with_rejected_versions(engine, earlier, now, changes, set(unmarked))
        warnings.append(
            f"The earlier version conflicts with the new base over all of {some(unmarked)}, as when one deletes a file "
            "that the other changes. There the old side is a version that the author did not choose."
        )
    layer, conflicted = layer_of(engine, changes), (*marked, *unmarked)
    return replace(now, old_layer=layer, since=note, conflicted=conflicted, warnings=tuple(warnings), message="")


def _replayed(engine: Engine, earlier: Resolved, base: str) -> Merged:
    """git's own merge is used wherever it would start from the right commit."""
    start = earlier.old
    shared = None if NOTHING in (base, start) else engine.merge_base(base, earlier.new)
    if shared and engine.merge_base(shared, start) == start:  # The base may have merged the first commits since.
        start = shared
    if start == shared and not earlier.new_layer.changes:
        return engine.merge(base, earlier.new, start)
    return apply_to(engine, engine.between(start, base), _to_earlier(engine, start, earlier))


def _replayed_after(engine: Engine, earlier: Resolved, base: str, landed: Landed) -> Merged:
    """Replay in two steps: the commits of which the base has its own version, and then the rest.

    The first step adds only what did not reach the base, so that this still shows as undone.
    """
    first = apply_to(engine, engine.between(landed.start, base), landed.unsure, base_wins=True)
    to_base = with_layers(engine.between(landed.end, base), (), first.changes)
    rest = apply_to(engine, to_base, _to_earlier(engine, landed.end, earlier))
    warnings = []
    if first.conflicts:
        warnings.append(
            f"The new base has its own version of the earlier commits up to {landed.end[:10]}. The two differ in "
            f"{some([conflict.path for conflict in first.conflicts])}, and there the old side follows the base."
        )
    return Merged(rest.conflicts, warnings, with_layers(first.changes, (), rest.changes))


def _to_earlier(engine: Engine, commit: str, earlier: Resolved) -> list[Delta]:
    """The changes that lead from a commit to the earlier version, with its uncommitted work."""
    return with_layers(engine.between(commit, earlier.new), (), earlier.new_layer.changes)


def _with_rejected_versions(
    engine: Engine, earlier: Resolved, now: Resolved, changes: list[Delta], paths: set[str]
) -> list[Delta]:
    """Where a conflict has no markers, give the old side a version that the author did not choose.

    A merge leaves one of the two versions there. If that is the author's choice too, the diff would hide the choice.
    """
    head, uncommitted = base_and_changes(engine, now, "new")
    unlike_base = {delta.path for delta in with_layers(engine.between(now.old, head), (), uncommitted)}
    set_aside = (f"~{now.old}".encode(), f"~{earlier.new}".encode())  # git renames a file that is in a folder's way.
    found = {change.path: change for change in changes if not change.path.endswith(set_aside)}
    found |= {delta.path: delta for delta in _to_earlier(engine, now.old, earlier) if decode(delta.path) in paths}
    return [change for path, change in found.items() if not (decode(path) in paths and path in unlike_base)]

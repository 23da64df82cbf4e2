"""A plain three-way merge of files, for replays that git's own merge can't express."""

from collections.abc import Iterable
from hashlib import sha1

from diffchunk.git.clashes import clashes_in
from diffchunk.git.engine import Engine
from diffchunk.git.model import FILE, Conflict, Delta, Merged, Version
from diffchunk.git.patch import differences, is_binary
from diffchunk.git.renames import pair_renames
from diffchunk.text.plain import decode


def apply_to(engine: Engine, base_changes: list[Delta], changes: Iterable[Delta], *, base_wins: bool = False) -> Merged:
    """Both lead away from one tree. This gives what `changes` does to the result of `base_changes`.

    With `base_wins`, a clash is settled in favour of `base_changes`, and leaves no markers.
    """
    ours = {delta.old_path or delta.path: delta for delta in pair_renames(engine, base_changes)[0]}
    in_base = {delta.path: delta.new for delta in base_changes}
    result: dict[bytes, Delta] = {}
    conflicts = []
    for change in pair_renames(engine, list(changes))[0]:
        origin = change.old_path or change.path
        other = ours.get(origin, Delta(origin, change.old, change.old))
        version, is_clean = _merged(engine, change.old, other.new, change.new, base_wins)
        if change.old_path and not other.new and in_base.get(change.path) == change.new:
            continue  # The base has this move too, though it was not seen as one.
        path = other.path
        if change.old_path and change.path != other.path:
            is_clean = is_clean and not other.old_path and in_base.get(change.path) in (None, version)
            if not (base_wins and other.old_path):
                path = change.path
                result.setdefault(other.path, Delta(other.path, other.new, None))
        result[path] = Delta(path, other.new if path == other.path else in_base.get(path), version)
        if not is_clean:
            is_merged_text = version not in (other.new, change.new)
            clashes = clashes_in(engine.read(version.id)) if version and is_merged_text else []
            conflicts.append(Conflict(decode(path), "content", clashes))
    return Merged(conflicts, [], [delta for delta in result.values() if delta.old != delta.new])


def _merged(
    engine: Engine, base: Version | None, ours: Version | None, theirs: Version | None, ours_wins: bool
) -> tuple[Version | None, bool]:
    if ours in (base, theirs):
        return theirs, True
    if theirs == base:  # The file was only renamed.
        return ours, ours is not None
    if not (ours and theirs) or any(version.mode >> 12 != FILE >> 12 for version in (base or ours, ours, theirs)):
        return ours if ours_wins else theirs or ours, False
    texts = [engine.read(version.id) if version else b"" for version in (base, ours, theirs)]
    if any(map(is_binary, texts)):
        return ours if ours_wins else theirs, False
    lines, is_clean = merge_lines(*(text.split(b"\n") for text in texts), ours_wins=ours_wins)
    text = b"\n".join(lines)
    blob = sha1(b"blob %d\0" % len(text) + text).hexdigest()
    engine.lend({blob: text})
    return Version(ours.mode if base and theirs.mode == base.mode else theirs.mode, blob), is_clean


def merge_lines(
    base: list[bytes], ours: list[bytes], theirs: list[bytes], *, ours_wins: bool = False
) -> tuple[list[bytes], bool]:
    """Changes that touch or overlap clash, unless they are the same."""
    sides = (ours, theirs)
    hunks = sorted((*span, side) for side, lines in enumerate(sides) for span in differences(base, lines))
    merged: list[bytes] = []
    done, shifts, is_clean, at = 0, [0, 0], True, 0
    while at < len(hunks):
        start = end = hunks[at][0]
        starts = [start + shift for shift in shifts]
        while at < len(hunks) and hunks[at][0] <= end:
            _, old_end, _, new_end, side = hunks[at]
            end, shifts[side], at = max(end, old_end), new_end - old_end, at + 1
        mine, yours = (sides[side][starts[side] : end + shifts[side]] for side in (0, 1))
        merged += base[done:start]
        if mine in (yours, base[start:end]):
            merged += yours
        elif yours == base[start:end]:
            merged += mine
        else:
            merged += (
                mine if ours_wins else [b"<<<<<<< new base", *mine, b"=======", *yours, b">>>>>>> earlier version"]
            )
            is_clean = False
        done = end
    return merged + base[done:], is_clean

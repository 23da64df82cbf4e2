"""Sides that are a commit with changes on top."""

from collections.abc import Iterable

from diffchunk import limits
from diffchunk.errors import DiffchunkError
from diffchunk.git.engine import Engine
from diffchunk.git.model import SUBMODULE, Delta, Layer
from diffchunk.git.patch import UNREAD


def with_layers(deltas: Iterable[Delta], old: Iterable[Delta], new: Iterable[Delta]) -> list[Delta]:
    """`deltas` leads from one commit to another, and each has changes on top. This leads from one top to the other."""
    found = {delta.path: delta for delta in deltas}
    for change in old:
        found[change.path] = found.get(change.path, change._replace(new=change.old))._replace(old=change.new)
    for change in new:
        found[change.path] = found.get(change.path, change)._replace(new=change.new)
    return [delta for delta in found.values() if delta.old != delta.new]


def layer_of(engine: Engine, changes: Iterable[Delta]) -> Layer:
    """The changes, with a copy of each new file, so that they outlast the engine."""
    changes, blobs, size = tuple(changes), {}, 0
    for change in changes:
        if change.new and change.new.mode != SUBMODULE and change.new.id != UNREAD:
            blobs[change.new.id] = engine.read(change.new.id)
            if (size := size + len(blobs[change.new.id])) > limits.COPIED_BYTES:
                raise DiffchunkError(
                    f"The changed files are larger than the limit of {limits.COPIED_BYTES // limits.MB} MB for a copy.",
                    "Commit the work or ignore the large files, and use a plain range.",
                )
    return Layer(changes, blobs)

"""Telling that two commits make the same change."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from hashlib import sha1

from diffchunk.git.engine import Engine
from diffchunk.git.history import first_parent
from diffchunk.git.model import SUBMODULE, Commit, Delta
from diffchunk.git.patch import hunks_between
from diffchunk.git.trees import changes_between
from diffchunk.work import progress

SignedLines = set[tuple[bytes, bytes]]  # Each pair is a path and a changed line with its sign.

_CHANGED_LINE = re.compile(rb"^[+-].*", re.MULTILINE)


def deltas_of(engine: Engine, commit: Commit) -> list[Delta]:
    """What a commit changes against its first parent."""
    return sorted(changes_between(engine, first_parent(engine, commit), commit.id), key=lambda delta: delta.path)


def changed_lines(engine: Engine, commit: Commit) -> Iterator[tuple[bytes, list[bytes]]]:
    """Each path, with its added and removed lines and their signs."""
    return lines_of(engine, deltas_of(engine, commit))


def lines_of(engine: Engine, deltas: Iterable[Delta]) -> Iterator[tuple[bytes, list[bytes]]]:
    """The same as `changed_lines`, for any changes."""
    for delta in deltas:
        old, new = (
            engine.read(v.id) if v and v.mode != SUBMODULE else repr(v.id).encode() if v else b""
            for v in (delta.old, delta.new)
        )
        yield delta.path, _CHANGED_LINE.findall(hunks_between(old, new, 0))


def telling_lines(lines: SignedLines) -> SignedLines:
    """Two rival edits remove the same lines, so removed lines count only where none is added."""
    return {(path, line) for path, line in lines if line.startswith(b"+")} or lines


def patch_id(engine: Engine, commit: Commit) -> str:
    progress.report("Comparing commits")
    digest = sha1()
    for path, lines in changed_lines(engine, commit):
        digest.update(b"\n".join([path, *lines]))
    return digest.hexdigest()


def same_patches(engine: Engine, ours: list[Commit], theirs: list[Commit]) -> dict[str, str]:
    """For each of our commits whose patch they have too, the id of theirs. Merges and empty commits have none."""

    def by_paths(commits: list[Commit]) -> dict[tuple[bytes, ...], list[Commit]]:
        found = defaultdict(list)
        for commit in commits:
            progress.report("Comparing commits")
            if len(commit.parents) < 2 and (deltas := deltas_of(engine, commit)):
                found[tuple(delta.path for delta in deltas)].append(commit)
        return found

    our_paths, their_paths = by_paths(ours), by_paths(theirs)
    same: dict[str, str] = {}
    for paths in our_paths.keys() & their_paths.keys():
        known = {patch_id(engine, commit): commit.id for commit in their_paths[paths]}
        same |= {commit.id: twin for commit in our_paths[paths] if (twin := known.get(patch_id(engine, commit)))}
    return same

"""A merge in memory by libgit2, for the merges where it is known to agree with git."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pygit2
from pygit2.enums import FileMode

from diffchunk.git import git_command
from diffchunk.git.checkout import checkout_attributes
from diffchunk.git.clashes import clashes_in
from diffchunk.git.engine import Engine, NeedsGit
from diffchunk.git.model import FOLDER, SUBMODULE, Conflict, Delta, Merged, Version
from diffchunk.git.patch import is_binary
from diffchunk.git.renames import pair_renames
from diffchunk.text.plain import decode


@dataclass
class _Side:
    commit: str
    deltas: dict[bytes, Delta]

    def __post_init__(self) -> None:
        self.added = {path for path, delta in self.deltas.items() if not delta.old}
        self.deleted = {path for path, delta in self.deltas.items() if not delta.new}


def merge(engine: Engine, repo: pygit2.Repository, ours: str, theirs: str, base: str) -> Merged:
    sides = [_Side(tip, {delta.path: delta for delta in engine.between(base, tip)}) for tip in (ours, theirs)]
    doubt = "more than one merge base" if _has_other_bases(engine, ours, theirs, base) else ""
    for one, other in (sides, sides[::-1]):
        _refuse_folders(repo, one, other)
        if one.added and one.deleted and (one.deleted & other.deltas.keys() or one.added & other.added):
            doubt = "a file that may be renamed on one side and is changed on the other"
    both = [path for path, delta in sides[0].deltas.items() if sides[1].deltas.get(path, delta).new != delta.new]
    _refuse_drivers(engine, sides, both)
    _leave_to_git(doubt)  # This comes before a merge whose result would be thrown away.

    found = {path: Conflict(decode(path), kind) for path, kind in _lost_files(engine, sides)} if doubt else {}
    for path in sides[0].added & sides[1].added:  # libgit2 overlooks a difference in mode alone.
        if len({version.mode for side in sides if (version := side.deltas[path].new)}) > 1:
            found[path] = Conflict(decode(path), "add/add")
    index = repo.merge_commits(ours, theirs)
    marked = {}
    for entries in index.conflicts or ():
        if sum(map(bool, entries)) > 1:  # A lone entry is one end of a rename, and those are found above.
            path = os.fsencode((entries[1] or entries[2]).path)
            found[path], marked[path] = _conflict(repo, path, entries)
    # git finds hunks by another algorithm, and now and then sees a clash in lines that libgit2 merges.
    if not doubt and any(path not in found for path in both):
        doubt = "a file that both sides changed"
    _leave_to_git(doubt)
    warning = f"This merge has {doubt}, where git may judge otherwise. Install git 2.38 or later to be sure."
    touched = sorted(sides[0].deltas.keys() | sides[1].deltas.keys())
    tree = repo[ours].peel(pygit2.Tree)
    changes = [Delta(path, _entry(tree, path), marked.get(path) or _entry(index, path)) for path in touched]
    return Merged(
        [found[path] for path in sorted(found)],
        [warning] if doubt else [],
        [change for change in changes if change.old != change.new],
    )


def _entry(holder: pygit2.Tree | pygit2.Index, path: bytes) -> Version | None:
    try:
        entry: Any = holder[os.fsdecode(path)]
    except KeyError:
        return None
    mode = int(entry.mode if isinstance(entry, pygit2.IndexEntry) else entry.filemode)
    return None if mode == FOLDER else Version(mode, str(entry.id))


def _leave_to_git(doubt: str) -> None:
    if doubt and git_command.can_merge():
        raise NeedsGit(doubt)


def _has_other_bases(engine: Engine, ours: str, theirs: str, base: str) -> bool:
    return engine.ahead_behind(ours, base)[0] != engine.ahead_behind(ours, theirs)[0]


def _lost_files(engine: Engine, sides: list[_Side]) -> Iterator[tuple[bytes, str]]:
    """Conflicts over a file that one side no longer has. libgit2 sees renames where git doesn't, so ours decide."""
    moves = [{d.old_path: d.path for d in pair_renames(engine, list(side.deltas.values()))[0]} for side in sides]
    for one, other in ((0, 1), (1, 0)):
        for path in sides[one].deleted & sides[other].deltas.keys():
            here, there = moves[one].get(path), moves[other].get(path)
            if path not in sides[other].deleted:
                if not here:
                    yield path, "modify/delete"
            elif here and here != there:
                yield from [(path, "rename/rename"), (here, "rename/rename")] if there else [(here, "rename/delete")]


def _above(paths: set[bytes]) -> set[bytes]:
    folders: set[bytes] = set()
    for path in paths:
        while (path := path.rpartition(b"/")[0]) and path not in folders:
            folders.add(path)
    return folders


def _refuse_folders(repo: pygit2.Repository, one: _Side, other: _Side) -> None:
    """libgit2 calls both of these clean."""
    entered = _above(other.added)
    if (one.deltas.keys() - one.deleted) & entered:
        raise NeedsGit("a file on one side where the other has a folder")
    tree = repo[one.commit].peel(pygit2.Tree)
    if one.added and any(os.fsdecode(folder) not in tree for folder in _above(one.deleted) & entered):
        raise NeedsGit("a folder that may be renamed on one side and has new files on the other")


def _refuse_drivers(engine: Engine, sides: list[_Side], paths: list[bytes]) -> None:
    attributes = checkout_attributes(engine, {"merge"})
    for path in paths:
        versions = [version for side in sides for version in (side.deltas[path].old, side.deltas[path].new)]
        if any(version and version.mode == SUBMODULE for version in versions):
            raise NeedsGit("a submodule that both sides moved")
        if len({version.mode >> 12 for version in versions if version}) > 1:
            raise NeedsGit("a file that changed its type")
        if attributes.of(path).get("merge") not in (None, True, "text") or engine.config("merge.default"):
            raise NeedsGit("a merge driver")
        if (engine.config("merge.renormalize") or "").lower() == "true":
            raise NeedsGit("merge.renormalize")


def _conflict(repo: pygit2.Repository, path: bytes, entries: tuple[Any, ...]) -> tuple[Conflict, Version]:
    """The conflict, and the file as git would leave it."""
    base, ours, theirs = entries
    kept = Version(int((ours or theirs).mode), str((ours or theirs).id))
    if not (ours and theirs):
        return Conflict(decode(path), "modify/delete"), kept
    contents = [entry and repo[entry.id].read_raw() for entry in entries]
    if any(data and is_binary(data) for data in contents):
        return Conflict(decode(path), "binary"), kept
    # pygit2 decodes the merged text strictly, so merge the sides as they would be shown.
    shown = [
        entry and pygit2.IndexEntry("file", repo.create_blob(decode(data).encode()), FileMode.BLOB)
        for entry, data in zip(entries, contents, strict=True)
    ]
    merged = repo.merge_file_from_index(shown[0], shown[1], shown[2], use_deprecated=False)
    text = merged.contents.encode()
    conflict = Conflict(decode(path), "content" if base else "add/add", clashes_in(text))
    return conflict, kept._replace(id=str(repo.create_blob(text)))

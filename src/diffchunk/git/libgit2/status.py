"""What is staged and what is not, by libgit2, with its differences from git made good."""

import os
import stat
from collections.abc import Iterator
from pathlib import Path

import pygit2
from pygit2.enums import DeltaStatus, DiffOption

from diffchunk.errors import DiffchunkError
from diffchunk.git.checkout import checkout_attributes, checkout_ignores
from diffchunk.git.engine import Dirty, Engine, NeedsGit, nested_warning, submodule_warning
from diffchunk.git.files import holds_repository, on_disk
from diffchunk.git.model import EXECUTABLE, FILE, LINK, SUBMODULE, Delta, Location, Version
from diffchunk.git.rules import Ignores
from diffchunk.text.plain import decode

_ASSUME_UNCHANGED, _INTENT_TO_ADD, _SKIP_WORKTREE = 0x8000, 0x2000 << 16, 0x4000 << 16
_EMPTY_BLOB = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"
_UNTRACKED = DiffOption.INCLUDE_UNTRACKED | DiffOption.RECURSE_UNTRACKED_DIRS | DiffOption.INCLUDE_IGNORED


def staged(index: pygit2.Index, tree: pygit2.Tree) -> tuple[list[Delta], list[bytes]]:
    unmerged = _unmerged(index)
    deltas = {}
    for delta in tree.diff_to_index(index, DiffOption.INCLUDE_TYPECHANGE).deltas:
        path = delta.new_file.raw_path
        new = unmerged[path] if path in unmerged else _unless_intended(index, path, _version(delta.new_file))
        deltas[path] = Delta(path, _version(delta.old_file), new)
    return list(deltas.values()), list(unmerged)


def dirty(engine: Engine, index: pygit2.Index, untracked: bool) -> Dirty:
    root = engine.location.root
    found = Dirty()
    unmerged = _unmerged(index)
    ignores = checkout_ignores(engine)
    by_libgit2 = untracked and not ignores.cover_the_top()
    others = list(_untracked(root, b"", ignores, index)) if untracked and not by_libgit2 else []
    flags = DiffOption.INCLUDE_TYPECHANGE | DiffOption.INCLUDE_UNREADABLE | (_UNTRACKED if by_libgit2 else 0)
    for delta in index.diff_to_workdir(DiffOption(flags)).deltas:
        path, status = delta.new_file.raw_path, delta.status
        old, new = _version(delta.old_file), _version(delta.new_file)
        if status == DeltaStatus.UNREADABLE:
            if _on_disk(root, path):
                raise DiffchunkError(f"{decode(path)} can't be read.", "Check its permissions, or ignore it in git.")
        elif path in unmerged:
            continue
        elif status in (DeltaStatus.IGNORED, DeltaStatus.UNTRACKED):
            if status == DeltaStatus.UNTRACKED or (ignores.has_exceptions(path) and not ignores.ignores(path)):
                others += _untracked(root, path, ignores, index)
        elif new and new.mode == SUBMODULE:
            if old == new:
                found.warnings.append(submodule_warning(path))
            found.deltas.append(Delta(path, old, new))
        elif new or not _flags(index, path) & (_SKIP_WORKTREE | _ASSUME_UNCHANGED):
            found.deltas.append(Delta(path, _unless_intended(index, path, old), new and new._replace(id="")))
    found.warnings += [nested_warning(path) for path in others if path.endswith(b"/")]
    found.untracked = set(others)
    found.deltas += [Delta(path, None, version) for path in others if (version := _on_disk(root, path))]
    found.deltas += [Delta(path, ours, _on_disk(root, path)) for path, ours in unmerged.items()]
    found.deltas += _empty_intended(index, engine.location, {delta.path for delta in found.deltas})
    _refuse_filters(engine, found.deltas)
    return found


def _version(file: pygit2.DiffFile) -> Version | None:
    return Version(int(file.mode), str(file.id)) if file.mode else None


def _on_disk(root: Path, path: bytes) -> Version | None:
    try:
        mode = on_disk(root, path).lstat().st_mode
    except OSError:
        return None
    if stat.S_ISREG(mode):
        return Version(EXECUTABLE if mode & stat.S_IXUSR and os.name == "posix" else FILE, "")
    return Version(LINK, "") if stat.S_ISLNK(mode) else None


def _unmerged(index: pygit2.Index) -> dict[bytes, Version | None]:
    """Our side of each path that is in conflict."""
    return {
        os.fsencode((ours or theirs or base).path): ours and Version(int(ours.mode), str(ours.id))
        for base, ours, theirs in index.conflicts or ()
    }


def _flags(index: pygit2.Index, path: bytes) -> int:
    """pygit2 has no public way to an entry's flags."""
    entry = pygit2.C.git_index_get_bypath(index._index, path, 0)
    return int(entry.flags | entry.flags_extended << 16) if entry != pygit2.ffi.NULL else 0


def _unless_intended(index: pygit2.Index, path: bytes, version: Version | None) -> Version | None:
    """`git add -N` stages nothing, though libgit2 sees an empty file."""
    return None if version and version.id == _EMPTY_BLOB and _flags(index, path) & _INTENT_TO_ADD else version


def _empty_intended(index: pygit2.Index, location: Location, seen: set[bytes]) -> list[Delta]:
    """Empty files after `git add -N`, which look unchanged. Only an index of version 3 or more can hold them."""
    try:
        with (location.git_dir / "index").open("rb") as file:
            if file.read(8)[7:] < b"\3":
                return []
    except OSError:
        return []
    empty = [os.fsencode(entry.path) for entry in index if str(entry.id) == _EMPTY_BLOB]
    intended = [path for path in empty if path not in seen and _flags(index, path) & _INTENT_TO_ADD]
    return [Delta(path, None, _on_disk(location.root, path)) for path in intended]


def _untracked(root: Path, path: bytes, ignores: Ignores, index: pygit2.Index) -> Iterator[bytes]:
    """The path or, for a folder, the files in it that are not ignored. A nested repository stays a folder."""
    if path and (not path.endswith(b"/") or holds_repository(on_disk(root, path))):
        if os.fsdecode(path.rstrip(b"/")) not in index:
            yield path
        return
    for entry in os.scandir(on_disk(root, path)):
        inner = path + os.fsencode(entry.name) + (b"/" if entry.is_dir(follow_symlinks=False) else b"")
        if entry.name != ".git" and not ignores.ignores(inner):
            yield from _untracked(root, inner, ignores, index)


def _refuse_filters(engine: Engine, deltas: list[Delta]) -> None:
    attributes = checkout_attributes(engine, {"filter", "working-tree-encoding"})
    for delta in deltas:
        values = attributes.of(delta.path) if delta.new else {}
        name = values.get("filter")
        if name == "lfs" or (name and any(engine.config(f"filter.{name}.{kind}") for kind in ("clean", "process"))):
            raise NeedsGit("LFS" if name == "lfs" else "a clean filter")
        if values.get("working-tree-encoding"):
            raise NeedsGit("a working-tree encoding")

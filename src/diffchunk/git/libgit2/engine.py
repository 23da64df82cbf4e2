"""The usual engine: libgit2. It raises `NeedsGit` wherever it would be wrong."""

import os
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pygit2
from pygit2.enums import ConfigLevel, Option, SortMode

from diffchunk.errors import DiffchunkError
from diffchunk.git.engine import Dirty, Engine, MissingObject, NeedsGit
from diffchunk.git.files import read_plain, repository_round
from diffchunk.git.libgit2 import merge, status
from diffchunk.git.libgit2.overlay import Overlay
from diffchunk.git.model import EMPTY_TREES, FOLDER, NOTHING, Delta, Location, Merged, Version
from diffchunk.git.trees import changes_between

_CHECKOUT_SETTINGS = ("core.excludesfile", "core.attributesfile", "core.autocrlf", "core.eol", "filter.")

# git doesn't hash each blob again as it reads it either (zlib has a checksum), and it is a third of the time.
pygit2.option(Option.ENABLE_STRICT_HASH_VERIFICATION, False)


def locate(folder: Path) -> Location:
    """Works for the repositories that libgit2 can't open, too."""
    try:
        found = pygit2.discover_repository(folder, True)
    except pygit2.GitError:
        found = None
    if not found:
        raise DiffchunkError(f"{folder} is not inside a git repository.", "Give a folder of one, or a diff file.")
    git_dir = Path(found).resolve()
    common = read_plain(git_dir / "commondir")
    common_dir = (git_dir / os.fsdecode(common.strip())).resolve() if common else git_dir
    worktree = repository_round(folder)
    if folder.is_relative_to(git_dir) and worktree != git_dir.parent:
        worktree = None
    return Location(worktree, git_dir, common_dir)


class Libgit2Engine(Engine):
    survives_fork = True

    def __init__(self, location: Location, index_file: str | None = None) -> None:
        try:
            self.repo = pygit2.Repository(location.git_dir)
        except (pygit2.GitError, ValueError) as error:
            raise _why_not_opened(location, str(error)) from None
        self.location = replace(location, worktree=self._worktree(location))
        self.index_file = index_file
        self._overlay: Overlay | None = None
        names = [entry.name for entry in self.repo.config]
        if any(name.endswith((".promisor", ".partialclone")) for name in names):
            raise NeedsGit("a partial clone")
        packed = read_plain(location.common_dir / "packed-refs") or b""
        if b" refs/replace/" in packed or any((location.common_dir / "refs/replace").glob("*")):
            raise NeedsGit("replaced objects")

    def close(self) -> None:
        if self._overlay:
            self._overlay.release()
        self.repo.free()

    def commit_id(self, name: str) -> str | None:
        try:
            return str(self.repo.revparse_single(name).peel(pygit2.Commit).id)
        except (KeyError, ValueError, pygit2.GitError):
            return None

    def ref_names(self) -> list[str]:
        return [os.fsdecode(name) for name in self.repo.raw_listall_references()]

    def symbolic_target(self, ref: str) -> str | None:
        found = self.repo.references.get(ref)
        return found.target if found and isinstance(found.target, str) else None

    def config(self, name: str) -> str | None:
        return self.repo.config[name] if name in self.repo.config else None  # noqa: SIM401 - it has no `get`

    def all_settings(self) -> object:
        return [(entry.raw_name, entry.raw_value) for entry in self.repo.config]

    def read_stored(self, object_id: str) -> bytes:
        try:
            return self.repo.odb.read(object_id)[1]
        except KeyError:
            raise MissingObject(object_id) from None

    def diffable(self, object_id: str) -> tuple[Any, bytes]:
        if object_id in self.lent:
            return super().diffable(object_id)
        blob = _object(self._objects_alone, object_id).peel(pygit2.Blob)
        return blob, bytes(blob)  # `blob.data` would read and unpack it a second time.

    def file_at(self, commit: str, path: bytes) -> bytes | None:
        try:
            found = self._tree(commit)[os.fsdecode(path)]
        except KeyError:
            return None
        return found.data if isinstance(found, pygit2.Blob) else None

    def files(self, commit: str) -> dict[bytes, Version]:
        found = {}
        pending: list[tuple[bytes, Any]] = [(b"", self._tree(commit))]
        while pending:
            folder, tree = pending.pop()
            for entry in tree:
                if (mode := entry.filemode) == FOLDER:
                    pending.append((folder + entry.raw_name + b"/", entry))
                else:
                    found[folder + entry.raw_name] = Version(int(mode), str(entry.id))
        return found

    def merge_base(self, one: str, other: str) -> str | None:
        base = self._history.merge_base(one, other)
        return str(base) if base else None

    def walk(self, tip: str, without: list[str]) -> Iterator[str]:
        walker = self._history.walk(tip, SortMode.TOPOLOGICAL | SortMode.TIME)
        for commit in without:
            walker.hide(commit)
        return (str(commit.id) for commit in walker)

    def ahead_behind(self, tip: str, other: str) -> tuple[int, int]:
        return self._history.ahead_behind(tip, other)

    def between(self, old: str, new: str) -> list[Delta]:
        return list(changes_between(self, old, new))

    def staged(self, old: str) -> tuple[list[Delta], list[bytes]]:
        return status.staged(self._index, self._tree(old))

    def dirty(self, untracked: bool) -> Dirty:
        if self._is_sparse():
            raise NeedsGit("a sparse checkout")
        if self._misses_personal_settings():
            raise NeedsGit("GIT_CONFIG_GLOBAL")
        self._index  # noqa: B018 - refuses what libgit2 can't read
        return status.dirty(self, self.repo.index, untracked)

    def store(self, deltas: list[Delta]) -> list[Version]:
        self._write_to_memory()
        try:
            blobs = [self.repo.create_blob_fromworkdir(os.fsdecode(delta.path)) for delta in deltas]
        except (pygit2.GitError, OSError) as error:
            if "would be replaced" not in str(error):
                raise
            raise NeedsGit("core.safecrlf") from None
        return [Version(delta.new.mode, str(blob)) for delta, blob in zip(deltas, blobs, strict=True) if delta.new]

    def merge(self, ours: str, theirs: str, base: str) -> Merged:
        self._index  # noqa: B018 - a merge opens it for attributes
        self._write_to_memory()
        return merge.merge(self, self.repo, ours, theirs, base)

    def _write_to_memory(self) -> None:
        self._overlay = self._overlay or Overlay(self.repo)
        self._objects_alone.set_odb(self.repo.odb)

    def _tree(self, commit: str) -> pygit2.Tree:
        return _object(self.repo, EMPTY_TREES[0] if commit == NOTHING else commit).peel(pygit2.Tree)

    def _worktree(self, location: Location) -> Path | None:
        """For git it is the folder that holds `.git`. libgit2 goes by the git folder, which may lie anywhere."""
        if location.git_dir == location.common_dir and (self.repo.is_bare or self.config("core.worktree")):
            return Path(self.repo.workdir).resolve() if self.repo.workdir else None
        if location.worktree:
            self.repo.workdir = str(location.worktree)
        return location.worktree

    def _misses_personal_settings(self) -> bool:
        """libgit2 reads ~/.gitconfig even where GIT_CONFIG_GLOBAL names another file."""
        if (other := os.environ.get("GIT_CONFIG_GLOBAL")) is None:
            return False
        read = [entry for entry in self.repo.config if entry.level in (ConfigLevel.GLOBAL, ConfigLevel.XDG)]
        meant = list(pygit2.Config(other)) if os.path.isfile(other) else []
        settings = [
            {e.name: e.raw_value for e in side if e.name.startswith(_CHECKOUT_SETTINGS)} for side in (read, meant)
        ]
        return settings[0] != settings[1]

    def _is_sparse(self) -> bool:
        return "core.sparseCheckout" in self.repo.config and self.repo.config.get_bool("core.sparseCheckout")

    @cached_property
    def _index(self) -> pygit2.Index:
        try:
            return pygit2.Index(self.index_file) if self.index_file else self.repo.index
        except pygit2.GitError as error:
            if "extension" not in str(error):
                raise
            raise NeedsGit("a split or sparse index") from None

    @cached_property
    def _objects_alone(self) -> pygit2.Repository:
        """Comparing blobs opens their repository's index, attributes and settings. This one has none."""
        bare = pygit2.Repository()
        bare.set_odb(self.repo.odb)
        return bare

    @cached_property
    def _history(self) -> pygit2.Repository:
        """A linked worktree doesn't see where a shallow clone ends; the main repository does."""
        linked = self.location.git_dir != self.location.common_dir
        return pygit2.Repository(self.location.common_dir) if linked else self.repo


def _object(repo: pygit2.Repository, object_id: str) -> pygit2.Object:
    found = repo.get(object_id)
    if found is None:
        raise MissingObject(object_id)
    return found


def _why_not_opened(location: Location, message: str) -> Exception:
    if "not owned" in message:
        return DiffchunkError(
            f"{location.root} belongs to another user.",
            f"If you trust it, run `git config --global --add safe.directory {location.root}`.",
        )
    for word, reason in (("refstorage", "reftable"), ("sha256", "SHA-256"), ("partialclone", "a partial clone")):
        if word in message.lower():
            return NeedsGit(reason)
    return NeedsGit(f"a format that libgit2 can't open ({message})")

"""Asking the git program.

Only plumbing is used, so no external diff or textconv runs and the index is not refreshed.
"""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from subprocess import Popen

from diffchunk.disk.cache import Cache
from diffchunk.errors import DiffchunkError
from diffchunk.git import git_command
from diffchunk.git.clashes import clashes_in
from diffchunk.git.engine import Dirty, Engine, MissingObject, nested_warning, submodule_warning
from diffchunk.git.model import FILE, NOTHING, SUBMODULE, Conflict, Delta, Location, Merged, Version
from diffchunk.text.plain import decode

_RAW = re.compile(rb":(\d+) (\d+) (\w+) (\w+) (\w)\d*\0([^\0]*)\0")
_PLAIN = ("-r", "-z", "--raw", "--no-renames", "--no-abbrev", "--no-ext-diff", "--no-textconv")
_WHOLE_INDEX = ("-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false", "-c", "index.sparse=false")
_KIND = re.compile(rb"CONFLICT \(([^)]+)\)")


class ProgramEngine(Engine):
    def __init__(self, location: Location, index_file: str | None, cache: Cache, reason: str) -> None:
        if not git_command.program():
            raise DiffchunkError(
                f"libgit2 can't give the right answer here ({reason}), and there is no git program on the PATH.",
                "Install git, or pass a diff file that git made.",
            )
        self.location = location
        self.note = f"Read with the git program, because of {reason}."
        self.index_file = index_file
        self._cache = cache
        self._env = {"GIT_INDEX_FILE": index_file} if index_file else {}
        self._open = ExitStack()
        self._batches: dict[bool, Popen[bytes]] = {}
        self._stored: set[str] = set()
        self._absent: dict[str, set[str]] = {}  # A partial clone has not fetched these blobs of each commit.
        self._lost: set[str] = set()  # Fetching these has failed.
        self._enter_worktree()

    def close(self) -> None:
        self._open.close()

    def commit_id(self, name: str) -> str | None:
        for suffix in ("", "^{commit}"):  # This takes two steps, since `:/text` runs to the end of the name.
            found = self._git("rev-parse", "--verify", "--quiet", "--end-of-options", name + suffix, fine=(0, 1, 128))
            if not (name := found.decode().strip()):
                return None
        return name

    def ref_names(self) -> list[str]:
        return os.fsdecode(self._git("for-each-ref", "--format=%(refname)")).split()

    def symbolic_target(self, ref: str) -> str | None:
        return os.fsdecode(self._git("symbolic-ref", "--quiet", ref, fine=(0, 1, 128))).strip() or None

    def config(self, name: str) -> str | None:
        return decode(self._git("config", "--get", name, fine=(0, 1))).strip() or None

    def all_settings(self) -> object:
        return self._git("config", "--list")

    def read_stored(self, object_id: str) -> bytes:
        data = None if object_id in self._lost else self._object(object_id.encode(), object_id in self._stored)
        if data is None:
            raise MissingObject(object_id)
        return data

    def prefetch(self, commit: str, blobs: Iterable[str]) -> None:
        if not self._is_partial or commit == NOTHING:
            return
        if commit not in self._absent:
            self._absent[commit] = self._absent_from(commit)
        if not (wanted := self._absent[commit].intersection(blobs) - self._lost):
            return
        for remote in self._promisors:  # This is how git itself asks for missing objects.
            options = ("--no-tags", "--no-write-fetch-head", "--recurse-submodules=no", "--filter=blob:none", "--stdin")
            given = "".join(f"{blob}\n" for blob in wanted).encode()
            self._git(
                "-c", "fetch.negotiationAlgorithm=noop", "fetch", *options, "--", remote, given=given, fine=(0, 1, 128)
            )
        self._absent = {commit: self._absent_from(commit)}
        self._lost |= wanted & self._absent[commit]

    def file_at(self, commit: str, path: bytes) -> bytes | None:
        return None if commit == NOTHING or b"\n" in path else self._object(commit.encode() + b":" + path, False)

    def files(self, commit: str) -> dict[bytes, Version]:
        found = {}
        for entry in self._git("ls-tree", "-r", "-z", "--full-tree", self._tree(commit)).split(b"\0")[:-1]:
            fields, _, path = entry.partition(b"\t")
            mode, _, object_id = fields.split()
            found[path] = Version(int(mode, 8), object_id.decode())
        return found

    def merge_base(self, one: str, other: str) -> str | None:
        return self._git("merge-base", "--end-of-options", one, other, fine=(0, 1)).decode().strip() or None

    def walk(self, tip: str, without: list[str]) -> Iterator[str]:
        revisions = "".join([f"{tip}\n", *(f"^{commit}\n" for commit in without)])
        return iter(self._git("rev-list", "--date-order", "--stdin", given=revisions.encode()).decode().split())

    def ahead_behind(self, tip: str, other: str) -> tuple[int, int]:
        ahead, behind = self._git("rev-list", "--left-right", "--count", "--end-of-options", f"{tip}...{other}").split()
        return int(ahead), int(behind)

    def between(self, old: str, new: str) -> list[Delta]:
        sides = ("--end-of-options", self._tree(old), self._tree(new))
        deltas = [delta for delta, _ in _parse_raw(self._git("diff-tree", *_PLAIN, "--ignore-submodules=none", *sides))]
        if len(deltas) > 1 and self._is_partial:
            self._git("diff-tree", "-r", "--shortstat", "--no-textconv", *sides)  # This fetches the blobs in one go.
        return deltas

    def staged(self, old: str) -> tuple[list[Delta], list[bytes]]:
        raw = self._on_index(
            "diff-index", "--cached", "--ita-invisible-in-index", *_PLAIN, "--end-of-options", self._tree(old)
        )
        ours = self._unmerged()
        deltas = [delta._replace(new=ours[delta.path]) if state == b"U" else delta for delta, state in _parse_raw(raw)]
        return deltas, list(ours)

    def dirty(self, untracked: bool) -> Dirty:
        """A file whose times changed is listed too; it drops out once its id is known."""
        found = Dirty()
        ours = self._unmerged()
        deltas = {}
        for delta, _ in _parse_raw(self._on_index("diff-files", "--ita-invisible-in-index", *_PLAIN)):
            new = delta.new and delta.new._replace(id="")
            if new and new.mode == SUBMODULE:
                head = git_command.run(self.location.root / os.fsdecode(delta.path), "rev-parse", "HEAD")
                new = Version(SUBMODULE, head.decode().strip())
                if new == delta.old:
                    found.warnings.append(submodule_warning(delta.path))
            deltas[delta.path] = Delta(delta.path, ours.get(delta.path, delta.old), new)
        others = (
            self._on_index("ls-files", "-z", "--others", "--exclude-standard").split(b"\0")[:-1] if untracked else []
        )
        found.warnings += [nested_warning(path) for path in others if path.endswith(b"/")]
        deltas |= {path: Delta(path, None, Version(FILE, "")) for path in others if not path.endswith(b"/")}
        found.deltas, found.untracked = list(deltas.values()), set(others)
        return found

    def store(self, deltas: list[Delta]) -> list[Version]:
        """An index and an object folder of our own, which start with the old versions: line-ending rules read them."""
        env = {"GIT_INDEX_FILE": str(self._scratch / "index"), "GIT_OBJECT_DIRECTORY": str(self._scratch)}
        known = [(delta.old, delta.path) for delta in deltas if delta.old and delta.old.mode != SUBMODULE]
        pack = self._git(
            "pack-objects", "--stdout", "--window=0", given=b"".join(f"{v.id}\n".encode() for v, _ in known)
        )
        self._git("unpack-objects", "-q", given=pack, env=env)
        update = (*_WHOLE_INDEX, "update-index", "-z")
        entries = b"".join(b"%o %s\t%s\0" % (version.mode, version.id.encode(), path) for version, path in known)
        self._on_index(*update, "--index-info", given=entries, env=env)
        self._on_index(
            *update, "--add", "--replace", "--stdin", given=b"".join(d.path + b"\0" for d in deltas), env=env
        )
        stored = {path: version for path, _, version in self._entries("--stage", env)}
        self._stored |= {version.id for version in stored.values()}
        return [stored[delta.path] for delta in deltas]

    def merge(self, ours: str, theirs: str, base: str) -> Merged:
        if not git_command.can_merge():
            raise DiffchunkError("This merge needs `git merge-tree --write-tree`.", "Install git 2.38 or later.")
        if self._is_partial:
            for tip in (ours, theirs):  # This fetches the blobs into the repository, and only once.
                self.between(base, tip)
        output = self._git("merge-tree", "--write-tree", "-z", "--name-only", "--end-of-options", ours, theirs,
                           env=self._scratch_objects, fine=(0, 1))  # fmt: skip
        tree, *fields = output.split(b"\0")
        if not tree:
            raise git_command.failure(b"merge-tree gave no result")
        end = fields.index(b"")
        paths, kinds = fields[:end], _kinds(fields[end + 1 : -1])
        found = {}
        for path in paths or kinds:
            merged = self._object(tree + b":" + path, True) if kinds.get(path) in ("content", "add/add") else None
            name = decode(path).removesuffix(f"~{ours}").removesuffix(f"~{theirs}")
            found[name] = Conflict(
                name, kinds.get(path) or kinds.get(name.encode(), "content"), clashes_in(merged or b"")
            )
        sides = ("--end-of-options", ours, tree.decode())
        raw = self._git("diff-tree", *_PLAIN, "--ignore-submodules=none", *sides, env=self._scratch_objects)
        changes = [delta for delta, _ in _parse_raw(raw)]
        self._stored |= {change.new.id for change in changes if change.new}
        return Merged(list(found.values()), [], changes)

    def _enter_worktree(self) -> None:
        """`core.worktree` can move it to a folder that doesn't lead back to the repository, and `core.bare` drop it."""
        way = self._git("rev-parse", "--show-cdup")  # git prints no line at all where there is no working tree.
        worktree = (self.location.root / os.fsdecode(way.removesuffix(b"\n"))).resolve() if way else None
        if worktree and worktree != self.location.worktree:
            self._env |= {"GIT_DIR": str(self.location.git_dir), "GIT_WORK_TREE": str(worktree)}
        self.location = replace(self.location, worktree=worktree)

    def _git(
        self, *arguments: str, given: bytes = b"", env: dict[str, str] | None = None, fine: tuple[int, ...] = (0,)
    ) -> bytes:
        return git_command.run(self.location.root, *arguments, given=given, env=self._env | (env or {}), fine=fine)

    def _on_index(self, *arguments: str, given: bytes = b"", env: dict[str, str] | None = None) -> bytes:
        """Reading a sparse index writes trees, and LFS stores what it reads. Both go to the scratch folder."""
        storage = ("-c", f"lfs.storage={self._scratch / 'lfs'}")
        return self._git(*storage, *arguments, given=given, env=env or self._scratch_objects)

    def _tree(self, commit: str) -> str:
        return self._git("hash-object", "-t", "tree", "--stdin").decode().strip() if commit == NOTHING else commit

    def _entries(self, which: str, env: dict[str, str] | None = None) -> Iterator[tuple[bytes, int, Version]]:
        for entry in self._on_index("ls-files", "-z", which, env=env).split(b"\0")[:-1]:
            facts, _, path = entry.partition(b"\t")
            mode, object_id, stage = facts.split()
            yield path, int(stage), Version(int(mode, 8), object_id.decode())

    def _unmerged(self) -> dict[bytes, Version | None]:
        entries = list(self._entries("--unmerged"))
        return {path: None for path, _, _ in entries} | {
            path: version for path, stage, version in entries if stage == 2
        }

    def _object(self, name: bytes, in_scratch: bool) -> bytes | None:
        if in_scratch not in self._batches:
            env = self._env | (self._scratch_objects if in_scratch else {})
            started = git_command.start(self.location.root, "cat-file", "--batch", env=env)
            self._batches[in_scratch] = self._open.enter_context(started)
        batch = self._batches[in_scratch]
        assert batch.stdin and batch.stdout and batch.stderr
        batch.stdin.write(name + b"\n")
        batch.stdin.flush()
        if not (answer := batch.stdout.readline().split()):
            raise git_command.failure(batch.stderr.read())
        return batch.stdout.read(int(answer[-1]) + 1)[:-1] if answer[-1].isdigit() else None

    def _absent_from(self, commit: str) -> set[str]:
        listed = self._git(
            "rev-list", "--objects", "--no-walk", "--missing=print", "--quiet", "--end-of-options", commit
        )
        return {line[1:] for line in decode(listed).split("\n") if line.startswith("?")}

    @property
    def _is_partial(self) -> bool:
        return bool(self._promisors)

    @cached_property
    def _promisors(self) -> list[str]:
        """The remotes that a partial clone gets missing objects from."""
        settings = os.fsdecode(self._git("config", "--get-regexp", "promisor$|partialclone$", fine=(0, 1)))
        found = re.findall(r"(?m)^remote\.(.+)\.promisor\b|^extensions\.partialclone (.+)", settings)
        return list(dict.fromkeys(map("".join, found)))

    @cached_property
    def _scratch(self) -> Path:
        return self._open.enter_context(self._cache.scratch())

    @property
    def _scratch_objects(self) -> dict[str, str]:
        real = str(self.location.common_dir / "objects").replace("\\", "\\\\").replace('"', '\\"')
        return {"GIT_OBJECT_DIRECTORY": str(self._scratch), "GIT_ALTERNATE_OBJECT_DIRECTORIES": f'"{real}"'}


def _parse_raw(output: bytes) -> Iterator[tuple[Delta, bytes]]:
    for old_mode, new_mode, old_id, new_id, state, path in _RAW.findall(output):
        old, new = (
            Version(int(m, 8), i.decode()) if int(m) else None for m, i in ((old_mode, old_id), (new_mode, new_id))
        )
        yield Delta(path, old, new), state


def _kinds(fields: list[bytes]) -> dict[bytes, str]:
    """messages = (count path{count} type text)*"""
    kinds: dict[bytes, str] = {}
    at = 0
    while at < len(fields) and fields[at].isdigit():
        end = at + 1 + int(fields[at])
        if kind := _KIND.match(fields[end + 1]) or _KIND.match(fields[end]):
            for path in fields[at + 1 : end]:
                kinds.setdefault(path, kind[1].decode())
        at = end + 2
    return kinds

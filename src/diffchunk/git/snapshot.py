"""All the files of one side of a change: a commit, the index or the working tree.

Everything is read as git objects. So a snapshot holds no ignored file and nothing of `.git`, and it never follows
a symbolic link.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property

from diffchunk import limits
from diffchunk.errors import DiffchunkError
from diffchunk.git.comparison import Comparison
from diffchunk.git.engine import Engine
from diffchunk.git.model import FILE, INDEX, LINK, WORKING, Delta, Resolved, Version
from diffchunk.git.patch import UNREAD
from diffchunk.git.revisions import head_id
from diffchunk.git.trees import file_finder
from diffchunk.text.plain import decode

_FEW_PATHS = 200
_KEPT_LISTINGS = 4
_listings: dict[str, dict[str, Version]] = {}  # They are kept by commit id, and a commit never changes.


class TooLarge(DiffchunkError):
    """A file is past the limit for reading one whole."""

    def __init__(self, path: str) -> None:
        super().__init__(
            f"{path} is larger than the limit of {limits.READ_BYTES // limits.MB} MB.", "Read it with git."
        )


class Snapshot:
    """A commit's files, with some changes on top. It lasts as long as its engine is open.

    If `needed` names a few paths, other files may be left out, which saves listing a large tree.
    """

    def __init__(self, engine: Engine, commit: str, changes: Iterable[Delta] = (), needed: Sequence[str] = ()) -> None:
        self._needed = needed
        self.engine = engine
        self._commit = commit
        self._changes = list(changes)

    @staticmethod
    def of(engine: Engine, resolved: Resolved, side: str, needed: Sequence[str] = ()) -> "Snapshot":
        """`side` is "old" or "new"."""
        commit, changes = base_and_changes(engine, resolved, side)
        return Snapshot(engine, commit, changes, needed)

    @cached_property
    def entries(self) -> dict[str, Version]:
        """Files, symbolic links and submodules, by path."""
        if 0 < len(self._needed) <= _FEW_PATHS and not any("\\" in path for path in self._needed):  # See `decode`.
            find = file_finder(self.engine)
            entries = {path: version for path in self._needed if (version := find(self._commit, path.encode()))}
        else:
            entries = dict(_listing(self.engine, self._commit))
        for delta in self._changes:
            if delta.new:
                entries[decode(delta.path)] = delta.new
            else:
                entries.pop(decode(delta.path), None)
        return entries

    @cached_property
    def files(self) -> dict[str, str]:
        """The blob id of each regular file, in the order of the paths."""
        return {path: version.id for path, version in sorted(self.entries.items()) if version.mode >> 12 == FILE >> 12}

    def prefetch(self, paths: Iterable[str]) -> None:
        """In a partial clone, get the content of many files in one go."""
        self.engine.prefetch(self._commit, (self.entries[path].id for path in paths if path in self.entries))

    def read(self, path: str) -> bytes:
        """The content of one of the `entries`, which must be a regular file."""
        version = self.entries[path]
        if version.mode == LINK:
            raise DiffchunkError(f"{path} is a symbolic link, and links are not followed.", "Name the file itself.")
        if version.mode >> 12 != FILE >> 12:
            raise DiffchunkError(f"{path} is a submodule.", "Open it as a repository of its own.")
        if version.id == UNREAD or len(data := self.engine.read(version.id)) > limits.READ_BYTES:
            raise TooLarge(path)
        return data


def base_and_changes(engine: Engine, resolved: Resolved, side: str) -> tuple[str, Iterable[Delta]]:
    """One side as a commit and changes on top of it, whose blobs the engine can read."""
    revision, layer = resolved.side(side)
    if revision not in (INDEX, WORKING):
        engine.lend(layer.blobs)
        return revision, layer.changes
    head = head_id(engine)
    return head, Comparison(engine, Resolved(head, revision, untracked=resolved.untracked)).deltas()


def _listing(engine: Engine, commit: str) -> dict[str, Version]:
    if (listing := _listings.get(commit)) is None:
        listing = {decode(path): version for path, version in engine.files(commit).items()}
        if len(_listings) >= _KEPT_LISTINGS:
            _listings.clear()
        _listings[commit] = listing
    return listing

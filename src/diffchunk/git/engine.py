"""The few things that are asked of libgit2 or, where it can't be right, of the git program."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from diffchunk.git.model import Delta, Location, Merged, Version
from diffchunk.text.plain import decode


class NeedsGit(Exception):
    """libgit2 would fail here or be silently wrong. The argument says why, as in "a partial clone"."""


class MissingObject(Exception):
    """The repository lacks an object that it should have. The argument is the object's id."""


@dataclass
class Dirty:
    """How the working tree differs from the index. The new ids are empty until `Engine.store` has run."""

    deltas: list[Delta] = field(default_factory=list)
    untracked: set[bytes] = field(default_factory=set)
    warnings: list[str] = field(default_factory=list)


def nested_warning(path: bytes) -> str:
    return f"{decode(path)} is a repository of its own, and its files are not shown."


def submodule_warning(path: bytes) -> str:
    return f"The submodule {decode(path)} has uncommitted changes, which are not shown. Open it as a repository."


class Engine(ABC):
    """Paths are bytes and ids are hex. `NOTHING` stands for the empty tree wherever a commit is asked for."""

    location: Location
    index_file: str | None
    lent: Mapping[str, bytes] = {}
    survives_fork = False
    note = ""  # Replies say this about the engine.

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def commit_id(self, name: str) -> str | None: ...

    @abstractmethod
    def ref_names(self) -> list[str]:
        """Full names."""

    @abstractmethod
    def symbolic_target(self, ref: str) -> str | None:
        """The full name that a symbolic ref points to."""

    @abstractmethod
    def config(self, name: str) -> str | None: ...

    @abstractmethod
    def all_settings(self) -> object: ...

    def lend(self, blobs: Mapping[str, bytes]) -> None:
        """Make blobs that the repository lacks readable, for as long as this engine is open."""
        self.lent = {**self.lent, **blobs}

    def read(self, object_id: str) -> bytes:
        return self.lent[object_id] if object_id in self.lent else self.read_stored(object_id)

    @abstractmethod
    def read_stored(self, object_id: str) -> bytes: ...

    def prefetch(self, commit: str, blobs: Iterable[str]) -> None:  # noqa: B027 - only a partial clone needs it
        """Get those of a commit's blobs that a partial clone lacks. Any that can't be had stay missing."""

    def diffable(self, object_id: str) -> tuple[Any, bytes]:
        """A blob in the form that libgit2 compares fastest, and its bytes."""
        data = self.read(object_id)
        return data, data

    @abstractmethod
    def file_at(self, commit: str, path: bytes) -> bytes | None: ...

    @abstractmethod
    def files(self, commit: str) -> dict[bytes, Version]:
        """Everything in a commit's tree but its folders."""

    @abstractmethod
    def merge_base(self, one: str, other: str) -> str | None: ...

    @abstractmethod
    def walk(self, tip: str, without: list[str]) -> Iterator[str]:
        """The commits of `tip` that none of `without` has, children first."""

    @abstractmethod
    def ahead_behind(self, tip: str, other: str) -> tuple[int, int]: ...

    @abstractmethod
    def between(self, old: str, new: str) -> list[Delta]: ...

    @abstractmethod
    def staged(self, old: str) -> tuple[list[Delta], list[bytes]]:
        """From a commit to the index, and the unmerged paths, for which "ours" counts as staged."""

    @abstractmethod
    def dirty(self, untracked: bool) -> Dirty: ...

    @abstractmethod
    def store(self, deltas: list[Delta]) -> list[Version]:
        """Take in working files as `git add` would, outside the repository, so that `read` finds them."""

    @abstractmethod
    def merge(self, ours: str, theirs: str, base: str) -> Merged:
        """Merge two commits, outside the repository."""

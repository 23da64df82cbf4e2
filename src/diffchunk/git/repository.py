"""The questions that can be put to a repository. Each opens it anew, so nothing is ever stale."""

import os
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TypeVar

from diffchunk import limits
from diffchunk.disk.cache import Cache, Entry
from diffchunk.disk.roots import Roots
from diffchunk.errors import DiffchunkError, SourceChanged
from diffchunk.git import history, revisions
from diffchunk.git.engine import Engine, MissingObject, NeedsGit
from diffchunk.git.files import read_plain
from diffchunk.git.model import (
    EMPTY_TREES,
    NOTHING,
    SUBMODULE,
    BuildFacts,
    Location,
    Resolved,
    Revisions,
    Version,
)
from diffchunk.text.plain import clip, decode

T = TypeVar("T")

_ATTEMPTS = 3


@dataclass(frozen=True)
class Built:
    """The diff of a range, as it lies in the cache."""

    location: Location
    resolved: Resolved
    entry: Entry
    facts: BuildFacts
    warnings: list[str]


@dataclass(frozen=True)
class Repository:
    """libgit2 is imported by the first question, in whichever process asks it."""

    source: Revisions
    cache: Cache
    roots: Roots

    def locate(self) -> Location:
        from diffchunk.git.libgit2.engine import locate

        folder = self.roots.admit(self.source.repo_path)
        if not folder.is_dir():
            problem = "is a file, not a folder" if folder.exists() else "does not exist"
            raise DiffchunkError(f"{clip(str(folder), 300)} {problem}.", "Give a folder inside a git repository.")
        return self._admitted(locate(folder))

    def build(self, context: int, encoding: str | None, only: frozenset[str] | None = None) -> Built:
        """The diff as an entry of the cache, made if it is not there."""
        from diffchunk.git import replay
        from diffchunk.git.comparison import Comparison
        from diffchunk.git.patch import PatchOptions

        def question(engine: Engine) -> Built:
            options = PatchOptions(context, encoding, only, self.source.old_attributes)
            resolved = replay.resolve(engine, self.source)
            comparison = Comparison(engine, resolved)
            key = comparison.key(options)
            learnt = BuildFacts()
            entry = self.cache.get(key) or self.cache.put(
                key, comparison.patch(options, learnt), lambda: asdict(learnt)
            )
            facts = BuildFacts(**entry.facts)
            warnings = [*resolved.warnings, *comparison.warnings, *facts.warnings, engine.note]
            return Built(engine.location, resolved, entry, facts, [warning for warning in warnings if warning])

        for _ in range(2):  # It takes two tries in one process to know a file that keeps changing.
            with suppress(SourceChanged):
                return self.ask(question)
        return self.ask(question)

    def pin(self) -> tuple[Resolved, Resolved]:
        """The sides of the source and those of the whole change, which differ with `since`, as they are now."""
        from diffchunk.git import replay

        def question(engine: Engine) -> tuple[Resolved, Resolved]:
            shown = replay.pinned(engine, replay.resolve(engine, self.source))
            if not shown.since:
                return shown, shown
            whole = replay.pinned(engine, replay.whole_change(engine, self.source))
            return shown, replace(whole, new=shown.new, new_layer=shown.new_layer)

        return self.ask(question)

    def sides(self, resolved: Resolved, paths: frozenset[str]) -> dict[str, tuple[bytes | None, bytes | None]]:
        """The content of changed files before and after. Those too large to parse are left out."""
        from diffchunk.git.comparison import Comparison
        from diffchunk.git.patch import UNREAD

        def question(engine: Engine) -> dict[str, tuple[bytes | None, bytes | None]]:
            def content(version: Version | None) -> bytes | None:
                return engine.read(version.id) if version and version.mode != SUBMODULE else None

            deltas = [d for d in Comparison(engine, resolved).deltas(paths) if not d.new or d.new.id != UNREAD]
            found = {decode(delta.path): (content(delta.old), content(delta.new)) for delta in deltas}
            return {path: two for path, two in found.items() if all(len(d or b"") <= limits.READ_BYTES for d in two)}

        return self.ask(question)

    def main_branch(self) -> str | None:
        return self.ask(revisions.main_branch)

    def pushed(self, remote: str, local_id: str, remote_id: str) -> str | None:
        """The range that a push of `local_id` adds to what the remote is known to have. None if it adds nothing."""

        def question(engine: Engine) -> str | None:
            if not (tip := engine.commit_id(local_id)):
                return None
            names = [name for name in engine.ref_names() if name.startswith(f"refs/remotes/{remote}/")]
            known = [found for name in (remote_id, *names) if (found := engine.commit_id(name))]
            if not (new := history.commits_of(engine, tip, known)):
                return None
            edge = {parent for commit in new.values() for parent in commit.parents if parent not in new}
            edge = set(filter(engine.commit_id, edge))
            base = min(sorted(edge), key=lambda commit: engine.ahead_behind(tip, commit)[0], default=NOTHING)
            return f"{EMPTY_TREES[0] if base == NOTHING else base}..{tip}"

        return self.ask(question)

    def _admitted(self, location: Location) -> Location:
        objects = location.common_dir / "objects"
        borrowed = (
            os.fsdecode(read_plain(objects / "info/alternates") or b"").splitlines() if self.roots.folders else []
        )
        for folder in (location.root, location.git_dir, location.common_dir, objects, *(objects / b for b in borrowed)):
            self.roots.admit(folder, f"Part of the repository at {self.source.repo_path}")
        return location

    def ask(self, question: Callable[[Engine], T]) -> T:
        """Put a question to libgit2, and to the git program if libgit2 can't be right."""
        from pygit2 import GitError

        from diffchunk.git.libgit2.engine import Libgit2Engine

        location = self.locate()
        for attempt in range(1, _ATTEMPTS + 1):  # A file may change or go while it is read.
            try:
                try:
                    with closing(Libgit2Engine(location, self.source.index_file)) as library:
                        self._admitted(library.location)
                        return question(library)
                except NeedsGit as reason:
                    from diffchunk.git.program.engine import ProgramEngine

                    with closing(ProgramEngine(location, self.source.index_file, self.cache, str(reason))) as program:
                        self._admitted(program.location)
                        return question(program)
            except (GitError, OSError, MissingObject) as error:
                if attempt == _ATTEMPTS:
                    raise _unreadable(location.root, error) from None
        raise AssertionError


def _unreadable(root: Path, error: Exception) -> DiffchunkError:
    cause = f"the object {error} is missing" if isinstance(error, MissingObject) else str(error)
    return DiffchunkError(
        f"The repository at {root} can't be read: {clip(cause, 300)}.", "Check it with `git status` and `git fsck`."
    )

"""What a summary tells of the project round a change. This runs wherever the git work does."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field

from diffchunk.analysis.categories import category_of
from diffchunk.analysis.environment_variables import variables_read
from diffchunk.analysis.project_files import is_project_file
from diffchunk.changes.files import FileChange
from diffchunk.chunking.generated import is_generated
from diffchunk.code.language import language_of
from diffchunk.errors import DiffchunkError
from diffchunk.git.engine import Engine, MissingObject
from diffchunk.git.model import Resolved
from diffchunk.work import progress

_NOT_DEPLOYED = ("test", "docs", "ci", "generated", "binary")


@dataclass(frozen=True)
class Surroundings:
    """Each variable has the paths of the changed files that read it, or that did."""

    project_files: list[str] = field(default_factory=list)  # These are the new side's rule files and changelogs.
    newly_read: dict[str, list[str]] = field(default_factory=dict)
    no_longer_read: dict[str, list[str]] = field(default_factory=dict)


def find_surroundings(engine: Engine, resolved: Resolved, changes: list[FileChange]) -> Surroundings:
    from diffchunk.git.snapshot import Snapshot  # It loads libgit2, which the server leaves to its workers.

    def readers(snapshot: Snapshot, paths: list[str], wanted: Iterable[str] = ("",)) -> dict[str, list[str]]:
        """The files that read each variable. Those that have none of the `wanted` names are passed over."""
        found: dict[str, list[str]] = {}
        words = [name.encode() for name in wanted]
        snapshot.prefetch(paths)
        for done, path in enumerate(paths):
            progress.report("Reading the code", done, len(paths))
            with suppress(DiffchunkError, MissingObject, KeyError):
                source = snapshot.read(path)
                for name in sorted(variables_read(source)) if any(word in source for word in words) else ():
                    found.setdefault(name, []).append(path)
        return found

    old, new = (Snapshot.of(engine, resolved, side) for side in ("old", "new"))
    deployed = [change for change in changes if change.is_code and change.category not in _NOT_DEPLOYED]
    before = readers(old, [change.old_path for change in deployed if change.old_path])
    after = readers(new, [change.path for change in deployed if change.path])
    differing = before.keys() ^ after.keys()
    if differing:
        changed = {change.path for change in changes}
        unchanged = [path for path in new.files if path not in changed and _is_deployed_code(path)]
        differing -= readers(new, unchanged, differing).keys()
    return Surroundings(
        list(filter(is_project_file, new.files)),
        {name: paths for name, paths in sorted(after.items()) if name in differing},
        {name: paths for name, paths in sorted(before.items()) if name in differing},
    )


def _is_deployed_code(path: str) -> bool:
    return (
        bool(language_of(path)) and category_of(path, generated=is_generated(path), binary=False) not in _NOT_DEPLOYED
    )

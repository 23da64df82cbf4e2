"""A repository's settings. The git program is asked where there is one, since only it sees `git -c`."""

import os
from dataclasses import dataclass
from pathlib import Path

from diffchunk.git import git_command
from diffchunk.git.model import Location


@dataclass(frozen=True)
class Setting:
    value: str
    in_worktree: bool  # It comes from a file of the checkout, which a branch could change.


def read_settings(location: Location | None, prefix: str) -> dict[str, Setting]:
    """The settings whose names start with the prefix, by the rest of the name in lower case.

    With no repository, those of the user and the system.
    """
    found = {}
    for is_local, origin, name, value in _by_git(location) if git_command.program() else _by_library(location):
        if name.lower().startswith(prefix):
            tracked = bool(location and is_local and _in_worktree(location, origin))
            found[name.lower().removeprefix(prefix)] = Setting(value, tracked)
    return found


def _in_worktree(location: Location, origin: str) -> bool:
    file = Path(os.path.realpath(location.root / origin))
    return file.is_relative_to(location.root) and not file.is_relative_to(location.common_dir)


def _by_git(location: Location | None) -> list[tuple[bool, str, str, str]]:
    output = git_command.run(
        location.root if location else Path(), "config", "-z", "--list", "--show-scope", "--show-origin", guarded=False
    )
    fields = iter(os.fsdecode(output).split("\0")[:-1])
    return [
        (scope in ("local", "worktree"), origin.removeprefix("file:"), *entry.partition("\n")[::2])
        for scope, origin, entry in zip(fields, fields, fields, strict=True)
    ]


def _by_library(location: Location | None) -> list[tuple[bool, str, str, str]]:
    import pygit2
    from pygit2.enums import ConfigLevel

    try:
        config = pygit2.Repository(location.git_dir).config if location else pygit2.Config.get_global_config()
    except (OSError, pygit2.GitError):
        return []  # There are no settings, or the repository needs git, which opening it will say.
    # pygit2 doesn't tell where an entry comes from, so with an include, any of the repository's may be tracked.
    entries = [(entry.level >= ConfigLevel.LOCAL, entry.name, entry.value or "") for entry in config]
    includes = any(is_local and name.startswith("include") for is_local, name, _ in entries)
    origin = "" if includes or not location else str(location.common_dir)
    return [(is_local, origin, name, value) for is_local, name, value in entries]

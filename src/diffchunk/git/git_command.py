"""Starting the git program so that it changes nothing and runs nothing that it needn't."""

import os
import re
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path

from diffchunk.errors import DiffchunkError
from diffchunk.text.plain import clip, decode

_SETTINGS = (
    "core.fsmonitor=false",
    f"core.hooksPath={os.devnull}",
    "core.safecrlf=false",
    "diff.autoRefreshIndex=false",
    "gc.auto=0",
    "maintenance.auto=false",
    "merge.conflictStyle=merge",
)
# A hook inherits these from the repository that called it.
_PLACES = {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX"}


def program(name: str = "git") -> str | None:
    """Not one in the current folder, where Windows looks first."""
    found = shutil.which(name)
    return found if found and os.path.isabs(found) else None


def can_merge() -> bool:
    """`git merge-tree --write-tree` came with 2.38."""
    return bool(program()) and [*map(int, re.findall(rb"\d+", run(Path(), "version"))[:2])] >= [2, 38]


def start(
    folder: Path, *arguments: str, env: Mapping[str, str] = {}, guarded: bool = True
) -> "subprocess.Popen[bytes]":
    inherited = {name: value for name, value in os.environ.items() if name not in _PLACES}
    settings = [word for setting in _SETTINGS if guarded for word in ("-c", setting)]
    return subprocess.Popen(
        [program() or "git", "-C", str(folder), *settings, *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env={**inherited, "GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C", **env},
    )


def run(
    folder: Path,
    *arguments: str,
    given: bytes = b"",
    env: Mapping[str, str] = {},
    fine: tuple[int, ...] = (0,),
    guarded: bool = True,
) -> bytes:
    with start(folder, *arguments, env=env, guarded=guarded) as process:
        output, errors = process.communicate(given)
    if process.returncode not in fine:
        raise failure(errors)
    return output


def failure(errors: bytes) -> DiffchunkError:
    return DiffchunkError(
        f"git failed: {clip(' '.join(decode(errors).split()), 400)}",
        "Check that `git status` works there; a newer git may be needed.",
    )

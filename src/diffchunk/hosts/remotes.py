"""Which of a repository's remotes a request is on, and where that remote is."""

import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from diffchunk.errors import DiffchunkError
from diffchunk.git import git_command
from diffchunk.git.requests import Request, project_key
from diffchunk.text.plain import clip, decode, some

_HOST = r"(?:[^/]*@)?(?P<host>\w[\w.-]+)"
_URL = re.compile(rf"(?P<scheme>[\w+]+)://{_HOST}(?::\d*)?/(?P<path>.*)")
_SCP_LIKE = re.compile(rf"(?P<scheme>){_HOST}:(?!//)(?P<path>.*)")
_USUAL_NAMES = ("upstream", "origin")  # In the clone of a fork, the requests are on the first.


@dataclass(frozen=True)
class Remote:
    """A remote on this machine has no host."""

    name: str
    host: str
    path: str  # It has a form such as "owner/name".
    is_ssh: bool = False

    @property
    def project(self) -> str:
        return project_key(self.path)

    def web_host(self) -> str:
        """An ssh address may name an alias from the user's settings, or a host that serves only ssh."""
        if not (self.is_ssh and (ssh := git_command.program("ssh"))):
            return self.host
        settings = subprocess.run([ssh, "-G", self.host], capture_output=True, stdin=subprocess.DEVNULL, check=False)
        real = re.search(r"^hostname (\S+)", decode(settings.stdout), re.MULTILINE)
        return re.sub(r"^(alt)?ssh\.(?=git(hub|lab)\.com$)", "", real[1] if real else self.host)


def choose(folder: Path, wanted: Request, name: str = "") -> Remote:
    """The remote with that name, or that of the request's project, or else the usual one.

    The host of the request's address is never fetched from, and only tells two mirrors apart.
    """
    names = os.fsdecode(git_command.run(folder, "remote")).split()
    if not names:
        raise DiffchunkError("This repository has no remote.", "Add the request's project with `git remote add`.")
    if name and name not in names:
        raise DiffchunkError(f"There is no remote {clip(name, 60)!r}.", f"Use one of: {some(names)}.")
    ordered = [name] if name else _usual_first(names)
    remotes = [remote for remote in (_read(folder, each) for each in ordered) if wanted.project in ("", remote.project)]
    if not remotes:
        raise DiffchunkError(
            f"{f'The remote {name} is not' if name else 'No remote here is'} the project {wanted.project}.",
            "Run this in a clone of that project, or add it with `git remote add`.",
        )
    if len(remotes) > 1 and not wanted.project and remotes[0].name not in _USUAL_NAMES:
        raise DiffchunkError("This repository has several remotes.", f"Give --remote with one of: {some(names)}.")
    if not wanted.host:
        return remotes[0]
    found = next((remote for remote in remotes if remote.web_host() == wanted.host), remotes[0] if name else None)
    if not found:
        raise DiffchunkError(
            f"The remote {remotes[0].name} has a project of that name, but it is not on {wanted.host}.",
            f"If it is the same project, add --remote {remotes[0].name}.",
        )
    return found


def _usual_first(names: list[str]) -> list[str]:
    return [name for name in _USUAL_NAMES if name in names] + [name for name in names if name not in _USUAL_NAMES]


def _read(folder: Path, name: str) -> Remote:
    """`insteadOf` may turn a short form into an address, or an address into the path of a local mirror."""
    used = git_command.run(folder, "remote", "get-url", "--", name)
    written = git_command.run(folder, "config", "--get", f"remote.{name}.url", fine=(0, 1))
    for address in (os.fsdecode(each).strip() for each in (used, written)):
        if match := _URL.fullmatch(address) or _SCP_LIKE.fullmatch(address):
            path = unquote(match["path"]).strip("/").removesuffix(".git")
            return Remote(name, match["host"].lower(), path, not match["scheme"] or "ssh" in match["scheme"])
    return Remote(name, "", re.sub(r"[/\\]\.git[/\\]?$", "", os.fsdecode(used).strip()))

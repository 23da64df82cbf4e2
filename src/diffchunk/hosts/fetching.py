"""Fetching a request into `refs/diffchunk/`. No other ref is written, and neither the index nor any file.

Under a request's own folder of refs are:

    head, base     the two ends of its range
    fetched/NAME   what the last fetch brought
    host/NAME      the host that it came from, since a mirror has the same name and other requests
    page/NAME      the host of an address that the user gave for it
    onto/NAME      the base that the user chose, so that later rounds keep it
    rounds/ID      the head that a record is about, so that a forced push and `git gc` leave it
"""

import os
import re
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from urllib.parse import quote

from diffchunk.errors import DiffchunkError
from diffchunk.git import git_command
from diffchunk.git.requests import Request
from diffchunk.hosts.model import Details
from diffchunk.text.plain import clip
from diffchunk.work import progress

# An empty --refmap keeps git from moving the remote-tracking branches on the way.
_FETCH = (
    "fetch",
    "--quiet",
    "--no-tags",
    "--no-prune",
    "--no-write-fetch-head",
    "--recurse-submodules=no",
    "--refmap=",
)
_COMMIT_ID = re.compile("[0-9a-f]{40}|[0-9a-f]{64}")


class RefScheme(Enum):
    """Where a kind of host keeps the head of a request."""

    PULL = "refs/pull/{}/head"  # GitHub, Gitea and Forgejo have this one.
    GITLAB = "refs/merge-requests/{}/head"
    BITBUCKET = "refs/pull-requests/{}/from"


@dataclass(frozen=True)
class Fetched:
    base: str
    head: str
    is_base_guessed: bool
    is_hosts_base: bool  # This is false if the user chose a base that the host does not compare with.


@dataclass(frozen=True)
class Refs:
    """The refs of one request, here and on its remote."""

    folder: Path
    remote: str
    request: Request

    def find(self) -> RefScheme:
        heads = {scheme.value.format(self.request.number): scheme for scheme in RefScheme}
        if listed := self._on_remote(*heads):
            return heads[listed[0]]
        raise DiffchunkError(
            f"The remote {self.remote} has no request {self.request.number}.",
            "Check the number, or name another remote with --remote. GitLab drops the ref of a request 14 days after "
            "it is closed, and Bitbucket Cloud has none: there, fetch the branch and use a range.",
        )

    def fetch(self, scheme: RefScheme, details: Details | None, chosen_base: str) -> Fetched:
        """Fetch both ends. The request's range moves only once both are known."""
        head_there = scheme.value.format(self.request.number)
        head = self._fetch(head_there, "head")
        base = self._chosen_base(chosen_base)
        is_hosts_base = not base or bool(details and self._names("onto") == [details.base_branch])
        base = base or (self._base_of(details) if details else self._base_of_merge(head_there, head))
        is_guessed = not base
        base = self._before_merge(base or self._fetch("HEAD", "base"), head)
        updates = f"update {self.request.base_ref} {base}\nupdate {self.request.head_ref} {head}\n"
        git_command.run(self.folder, "update-ref", "--stdin", given=updates.encode())
        return Fetched(base, head, is_guessed, is_hosts_base)

    def require_host(self, host: str) -> None:
        """Another host's request of that name must not go on with this one's record."""
        if host and (others := [name for name in self._names("host") if name != quote(host)]):
            raise DiffchunkError(
                f"{self.request} was fetched from {others[0]} before, and this remote is on {host}.",
                f"If the project has moved, run `git update-ref -d {self.request.refs}/host/{others[0]}`. "
                "If it is another request, review it in another clone.",
            )

    def keep_host(self, host: str, head: str) -> None:
        if host:
            self._git("update-ref", self.request.host_ref(host), head)
        if self.request.host:
            self._git("update-ref", self.request.page_ref(self.request.host), head)

    def rounds(self) -> list[str]:
        """The ids of the request's records."""
        return self._names("rounds")

    def keep_round(self, review: str, head: str) -> None:
        self._git("update-ref", f"{self.request.refs}/rounds/{review}", head)

    def _chosen_base(self, name: str) -> str | None:
        """A branch of the remote is fetched anew each time, and is forgotten once the remote has deleted it."""
        earlier = self._names("onto")
        branch = name.removeprefix(f"{self.remote}/") or next(iter(earlier), "")
        if not branch:
            return None
        base = self._branch(branch)
        if not base and (name or _COMMIT_ID.fullmatch(branch)):
            if not (base := self._commit(name or branch)):
                raise DiffchunkError(
                    f"{clip(name, 60)!r} is neither a branch of {self.remote} nor a revision here.", "Check --base."
                )
            branch = base
        for each in earlier:
            self._git("update-ref", "-d", f"{self.request.refs}/onto/{each}")
        if base:
            self._git("update-ref", f"{self.request.refs}/onto/{branch}", base)
        return base

    def _base_of(self, details: Details) -> str | None:
        """The base branch of a closed request may have taken it in since, or be gone."""
        branch = self._branch(details.base_branch)
        if (details.is_open and branch) or not _COMMIT_ID.fullmatch(details.base_commit):
            return branch
        return self._commit(details.base_commit) or self._fetch(details.base_commit, "base")

    def _base_of_merge(self, head_there: str, head: str) -> str | None:
        """The host's trial merge has the base and the head as its parents, unless it is stale."""
        merge_there = head_there.rpartition("/")[0] + "/merge"
        if not self._on_remote(merge_there):
            return None
        merge = self._fetch(merge_there, "merge")
        return self._commit(f"{merge}^1") if self._commit(f"{merge}^2") == head else None

    def _before_merge(self, base: str, head: str) -> str:
        """If the base holds the head already, this gives the base as it was before it took the head in."""
        if self._git("rev-list", "--max-count=1", head, f"^{base}"):
            return base
        descendants = set(self._git("rev-list", "--ancestry-path", f"{head}..{base}").split())
        line = [
            each for each in self._git("rev-list", "--first-parent", f"{head}..{base}").split() if each in descendants
        ]
        before = self._commit(f"{line[-1]}^1") if line else None
        if not before or before == head:
            raise DiffchunkError(
                f"The base holds all commits of {self.request}, and no merge shows where they start.",
                "Give the commit before its first as --base.",
            )
        return before

    def _branch(self, name: str) -> str | None:
        ref = f"refs/heads/{name}"
        return self._fetch(ref, "base") if name.isprintable() and self._on_remote(ref) else None

    def _on_remote(self, *refs: str) -> list[str]:
        """Those of the refs that the remote has."""
        listed = self._over_network("ls-remote", "--", self.remote, *refs).split()
        return [ref for ref in refs if ref in listed]

    def _fetch(self, there: str, name: str) -> str:
        here = f"{self.request.refs}/fetched/{name}"
        self._over_network(*_FETCH, "--", self.remote, f"+{there}:{here}")
        return self._git("rev-parse", "--verify", f"{here}^{{commit}}")

    def _over_network(self, *arguments: str) -> str:
        """git may ask for a password here, as it does in any fetch."""
        progress.report(f"Asking {self.remote}")
        env = {"GIT_TERMINAL_PROMPT": os.environ.get("GIT_TERMINAL_PROMPT", "1")}
        try:
            return os.fsdecode(git_command.run(self.folder, *arguments, env=env))
        except DiffchunkError as error:
            raise DiffchunkError(error.cause, f"Check that `git fetch {self.remote}` works.") from None

    def _names(self, kind: str) -> list[str]:
        folder = f"{self.request.refs}/{kind}/"
        return [ref.removeprefix(folder) for ref in self._git("for-each-ref", "--format=%(refname)", folder).split()]

    def _commit(self, name: str) -> str | None:
        return (
            self._git("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}", fine=(0, 1, 128))
            or None
        )

    def _git(self, *arguments: str, fine: tuple[int, ...] = (0,)) -> str:
        return os.fsdecode(git_command.run(self.folder, *arguments, fine=fine)).strip()

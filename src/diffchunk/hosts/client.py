"""Calling a host's API through gh or glab, which hold the user's login. No token passes through diffchunk."""

import json
import os
import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from diffchunk.errors import DiffchunkError
from diffchunk.git import git_command
from diffchunk.text.plain import clip, decode
from diffchunk.work import progress

_SECONDS = 120
_STATUS = re.compile(rb"HTTP/[\d.]+ (\d{3})")
_END_OF_HEADERS = re.compile(rb"\r?\n\r?\n")
_RATE_LIMIT = re.compile(rb"^(retry-after:|x-ratelimit-remaining: *0\b)", re.IGNORECASE | re.MULTILINE)
_GRAPHQL_REFUSAL = re.compile(rb'"type": *"(FORBIDDEN|INSUFFICIENT_SCOPES|NOT_FOUND|UNPROCESSABLE)"')
_FORCED_COLOUR = {"CLICOLOR_FORCE", "GH_FORCE_TTY"}
_QUIET = {"NO_COLOR": "1", "GH_NO_UPDATE_NOTIFIER": "1", "GLAB_CHECK_UPDATE": "false"}


@dataclass(frozen=True)
class Program:
    """A host's own command line, and how it is told of a server."""

    name: str
    service: str
    usual_host: str
    host_variables: tuple[str, ...]
    login_setting: str  # Logging in gives a server this setting.


GH = Program("gh", "GitHub", "github.com", ("GH_HOST",), "user")
GLAB = Program("glab", "GitLab", "gitlab.com", ("GITLAB_HOST", "GL_HOST", "CI_SERVER_HOST"), "api_host")


class Refused(DiffchunkError):
    """The host won't do this one thing, but may do others."""


class Invalid(Refused):
    """The host found fault with what was sent, and so kept none of it."""


@dataclass(frozen=True)
class Client:
    program: str
    hostname: str

    @property
    def name(self) -> str:
        return Path(self.program).stem

    def setting(self, name: str) -> str:
        """A value from the program's own settings for the host. This asks no server."""
        return decode(self._run("config", "get", name, "--host", self.hostname).stdout).strip()

    def call(self, method: str, path: str, body: object = None) -> Any:
        """The body goes through standard input, so that no text of a user is ever an argument."""
        progress.report(f"Asking {self.hostname}")
        arguments = ["api", path, "--hostname", self.hostname, "--method", method, "--include"]
        if body is None:
            done = self._run(*arguments)
        else:
            arguments += ["--header", "Content-Type: application/json", "--input", "-"]
            done = self._run(*arguments, given=json.dumps(body).encode())
        if done.returncode:
            said = clip(" ".join(decode(done.stderr).split()), 400)
            raise _kind_of_failure(done.stdout)(f"{self.name} failed: {said.rstrip('.')}.", self._hint)
        with self.reading():
            return json.loads(_END_OF_HEADERS.split(done.stdout, maxsplit=1)[1])

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Within this, an answer of an unexpected shape is an error for the user and no traceback."""
        try:
            yield
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise DiffchunkError(f"{self.name} gave an answer that can't be read ({error!r}).", self._hint) from None

    @property
    def _hint(self) -> str:
        return f"Check `{self.name} auth status`, and run this again. Nothing is posted twice."

    def _run(self, *arguments: str, given: bytes = b"") -> "subprocess.CompletedProcess[bytes]":
        env = {name: value for name, value in os.environ.items() if name not in _FORCED_COLOUR} | _QUIET
        try:
            return subprocess.run(
                [self.program, *arguments], input=given, capture_output=True, env=env, timeout=_SECONDS, check=False
            )
        except subprocess.TimeoutExpired:
            raise DiffchunkError(f"{self.name} gave no answer in {_SECONDS} seconds.", self._hint) from None


def _kind_of_failure(response: bytes) -> type[DiffchunkError]:
    """GitHub gives 403 for a rate limit too, which holds for all calls. Its GraphQL API refuses with status 200."""
    status = int(match[1]) if (match := _STATUS.match(response)) else None
    if _RATE_LIMIT.search(_END_OF_HEADERS.split(response, maxsplit=1)[0]):
        return DiffchunkError
    if status in (400, 422):
        return Invalid
    return Refused if status in (403, 404) or _GRAPHQL_REFUSAL.search(response) else DiffchunkError


def client_for(program: Program, hostname: str) -> Client:
    """Only a server that the user has named to the program is asked, since any other would be sent the user's token.

    Gitea and Forgejo, for one, have the same refs as GitHub.
    """
    log_in = f"`{program.name} auth login --hostname {hostname}`"
    if not (path := git_command.program(program.name)):
        raise DiffchunkError(
            f"There is no {program.name} on the PATH.", f"For a {program.service} server, install it and run {log_in}."
        )
    client = Client(path, hostname)
    named = [os.environ.get(name, "").lower().rpartition("://")[2].rstrip("/") for name in program.host_variables]
    if hostname not in (program.usual_host, *named) and not client.setting(program.login_setting):
        raise DiffchunkError(
            f"{program.name} does not know {hostname}.", f"If that is a {program.service} server, run {log_in}."
        )
    return client

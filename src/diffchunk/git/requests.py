"""Pull requests as sources: their names, and the refs that `diffchunk pr` keeps them in. No host is asked here."""

import re
import shlex
from dataclasses import dataclass
from urllib.parse import quote

from diffchunk.errors import DiffchunkError
from diffchunk.git.engine import Engine
from diffchunk.text.plain import clip, some

_REFS = "refs/diffchunk"
_NUMBER = r"(?P<number>[1-9][0-9]{0,9})"
_SERVER = r"https?://(?:[^/]*@)?(?P<host>\w[\w.-]*)(?::\d*)?"
_SHORT_NAME = re.compile(rf"(?P<project>[\w.-]+/[\w.-]+)?#{_NUMBER}")
_BITBUCKET_PAGE = re.compile(rf"{_SERVER}/(?:.*/)?(?P<project>[^/]+/repos/[^/]+)/pull-requests/{_NUMBER}(?:[/?#].*)?")
_PAGE = re.compile(rf"{_SERVER}/(?P<project>.+?)(?:/-)?/(?:pulls?|merge_requests|pull-requests)/{_NUMBER}(?:[/?#].*)?")
_HEAD_REF = re.compile(rf"{_REFS}/(?P<project>[^/]+/[^/]+)/{_NUMBER}/head")


@dataclass(frozen=True)
class Request:
    """A pull or merge request. The project is as `project_key` gives it, or empty if only the number is known."""

    project: str
    number: int
    host: str = ""  # This is set if the request was named by its address.

    def __str__(self) -> str:
        return f"{self.project}#{self.number}"

    @property
    def refs(self) -> str:
        """The folder of all of its refs."""
        return f"{_REFS}/{self.project}/{self.number}"

    @property
    def head_ref(self) -> str:
        return f"{self.refs}/head"

    @property
    def base_ref(self) -> str:
        return f"{self.refs}/base"

    def host_ref(self, host: str) -> str:
        """This ref says that the request was fetched from that host."""
        return f"{self.refs}/host/{quote(host)}"

    def page_ref(self, host: str) -> str:
        """This ref says that the user gave an address on that host for the request, whatever its remote's host is."""
        return f"{self.refs}/page/{quote(host)}"


def project_key(path: str) -> str:
    """The last two names of a project's path, which its web address and its clone addresses share, as part of a ref."""
    names = ["local", "local", *re.findall(r"[^/\\]+", path.lower())]
    owner, name = names[-2].removeprefix("~"), names[-1].removesuffix(".git")
    return "/".join(re.sub(r"[^a-z0-9_.-]|^\.|\.(?=\.|lock$|$)", "_", part) or "_" for part in (owner, name))


def parse(text: str) -> Request | None:
    """request = [owner "/" name] "#" number | the address of its page"""
    for pattern in (_SHORT_NAME, _BITBUCKET_PAGE, _PAGE):
        if match := pattern.fullmatch(text.strip()[:1000]):
            path = match["project"] or ""
            if pattern is _BITBUCKET_PAGE:  # Bitbucket's pages are at projects/OWNER/repos/NAME.
                path = path.replace("/repos/", "/", 1)
            return Request(path and project_key(path), int(match["number"]), match.groupdict().get("host", "").lower())
    return None


def named(engine: Engine, text: str) -> Request | None:
    """The fetched request that a range names, if it names one. A branch with such a name comes first."""
    text = text.strip()
    wanted = parse(text)
    if not wanted or (not wanted.host and engine.commit_id(text)):
        return None
    refs = set(engine.ref_names())
    heads = filter(None, map(_HEAD_REF.fullmatch, sorted(refs)))
    fetched = [Request(head["project"], int(head["number"])) for head in heads]
    found = [each for each in fetched if each.number == wanted.number and wanted.project in ("", each.project)]
    if wanted.host and refs.isdisjoint([wanted.host_ref(wanted.host), wanted.page_ref(wanted.host)]):
        raise DiffchunkError(
            f"The request {wanted} has not been fetched from {clip(wanted.host, 100)}.",
            f"Run `diffchunk pr {shlex.quote(clip(text, 300))}` in a clone of that project, and try again.",
        )
    if not found:
        raise DiffchunkError(
            f"The request {wanted} has not been fetched.",
            f"Run `diffchunk pr {wanted if wanted.project else wanted.number}` in the repository, and try again.",
        )
    if len(found) > 1:
        raise DiffchunkError(f"{wanted} was fetched from several projects.", f"Use one of {some([*map(str, found)])}.")
    return found[0]

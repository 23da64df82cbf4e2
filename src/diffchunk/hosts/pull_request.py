"""`diffchunk pr` from end to end: fetch a request, keep its record, bring its threads, and post."""

from dataclasses import dataclass, replace
from pathlib import Path

from diffchunk.api.navigator import Navigator
from diffchunk.api.reviewing.reviews import PartsOf, Reviews
from diffchunk.chunking.settings import Settings
from diffchunk.errors import DiffchunkError
from diffchunk.git import git_command, requests
from diffchunk.git.model import Revisions
from diffchunk.hosts import posting, remotes
from diffchunk.hosts.client import GH, GLAB, client_for
from diffchunk.hosts.fetching import Fetched, Refs, RefScheme
from diffchunk.hosts.github import GitHub
from diffchunk.hosts.gitlab import GitLab
from diffchunk.hosts.model import Conversation, Details, Host
from diffchunk.hosts.threads import Brought, Threads
from diffchunk.records.model import Record
from diffchunk.text.plain import clip, count


@dataclass(frozen=True)
class Outcome:
    request: requests.Request
    fetched: Fetched
    record: Record
    is_new_round: bool
    brought: Brought | None  # This is None if the host's API was not read.
    posted: posting.Posted | None
    warnings: list[str]


@dataclass(frozen=True)
class _HostView:
    """The request as its host's API told of it."""

    host: Host
    details: Details
    conversation: Conversation


def pull_request(
    navigator: Navigator,
    repo_path: str | Path,
    name: str,
    parts_of: PartsOf,
    *,
    remote: str = "",
    base: str = "",
    post: bool = False,
) -> Outcome:
    """`name` is a number or the address of a request's page. `parts_of` is as in `Reviews.start`."""
    folder = navigator.top_folder(repo_path)
    source, refs = _locate(folder, name.strip(), remote)
    hostname = source.web_host()
    refs.require_host(hostname)
    scheme = refs.find()
    warnings = []
    view = None
    try:
        view = _ask_host(source, hostname, scheme, refs.request.number)
    except DiffchunkError as error:
        if post:
            raise
        warnings.append(f"The description and the threads were not brought. {error}")
    fetched = refs.fetch(scheme, view.details if view else None, base.strip())
    refs.keep_host(hostname, fetched.head)
    if fetched.is_base_guessed:
        warnings.append(
            f"The base is taken to be {source.name}'s default branch. If it is another, give --base BRANCH."
        )

    reviews = Reviews(navigator)
    before = _last_round(reviews, refs)
    record = _round(reviews, refs, before, parts_of)
    is_new_round = not before or before.id != record.id
    if before and is_new_round and before.unread_parts:
        unread = count(len(before.unread_parts), "part")
        warnings.append(f"This round holds only what is new, and {unread} of {before.id} went unread.")

    brought = posted = None
    if view:
        threads = Threads(reviews, record.id, view.host.name)
        brought = threads.bring(view.details, view.conversation, is_hosts_base=fetched.is_hosts_base)
        if post:
            _require_same_head(view, fetched)
            posted, refusals = posting.post(view.host, threads, view.conversation, is_hosts_base=fetched.is_hosts_base)
            warnings += refusals
    return Outcome(refs.request, fetched, reviews.get(record.id), is_new_round, brought, posted, warnings)


def _locate(folder: Path, name: str, remote_name: str) -> tuple[remotes.Remote, Refs]:
    if not (wanted := requests.parse(name) or requests.parse("#" + name.removeprefix("!"))):
        raise DiffchunkError(f"Can't read {clip(name, 200)!r} as a request.", "Give its number, or its page's address.")
    if not git_command.program():
        raise DiffchunkError("Fetching a request needs the git program, and there is none on the PATH.", "Install git.")
    remote = remotes.choose(folder, wanted, remote_name)
    return remote, Refs(folder, remote.name, replace(wanted, project=remote.project))


def _ask_host(remote: remotes.Remote, hostname: str, scheme: RefScheme, number: int) -> _HostView:
    """Where a remote has no API that can be used, the error says why."""
    if scheme is RefScheme.BITBUCKET or not remote.host:
        raise DiffchunkError(
            f"{remote.name} is on neither GitHub nor GitLab.",
            "To post, use `diffchunk record show ID --format markdown`.",
        )
    host: Host
    if scheme is RefScheme.GITLAB:
        host = GitLab(client_for(GLAB, hostname), remote.path, number)
    else:
        host = GitHub(client_for(GH, hostname), remote.path, number)
    return _HostView(host, host.details(), host.conversation())


def _require_same_head(view: _HostView, fetched: Fetched) -> None:
    if view.details.head != fetched.head:
        raise DiffchunkError(
            f"{view.host.name} has the head {clip(view.details.head, 11)}, and git fetched {fetched.head[:10]}.",
            "Somebody may be pushing, so nothing was posted. Run this again in a moment.",
        )


def _last_round(reviews: Reviews, refs: Refs) -> Record | None:
    """The newest of the request's records that the store has. An agent may have started a round since."""
    store, kept = reviews.navigator.store, refs.rounds()
    newest = next((listed.id for listed in store.list() if listed.id in kept), None)
    return reviews.get(store.latest(newest)) if newest else None


def _round(reviews: Reviews, refs: Refs, before: Record | None, parts_of: PartsOf) -> Record:
    """The record of the request as it is now, which is started unless the last round is about just that."""
    source = Revisions(refs.folder, str(refs.request))
    now, then = reviews.navigator.pin(source).whole, before and before.pin.whole
    assert now
    if before and then and (then.old, then.new, then.new_layer) == (now.old, now.new, now.new_layer):
        record = before
    else:
        source = Revisions(refs.folder, str(refs.request), before.id if before else "")
        record = reviews.start(source, Settings(), parts_of, readers=1, max_read_tokens=0)
    refs.keep_round(record.id, now.new)
    return record

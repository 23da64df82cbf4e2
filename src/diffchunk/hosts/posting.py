"""Posting what a host does not have yet. The markers in its comments say what it has, so a failure loses no track."""

from dataclasses import dataclass, replace

from diffchunk.hosts.model import Conversation, Host
from diffchunk.hosts.threads import Threads
from diffchunk.records.exports import markdown, markers
from diffchunk.records.model import OPEN, Finding
from diffchunk.text import clip

_TITLE_CHARACTERS = 80


@dataclass
class Posted:
    findings: int = 0
    replies: int = 0
    resolved: int = 0
    reopened: int = 0
    left: int = 0  # These findings did not fit, and go with the next post.


def post(host: Host, threads: Threads, conversation: Conversation, *, is_hosts_base: bool) -> Posted:
    """New findings go first, so that their replies have threads to go to."""
    export = threads.reviews.export(threads.review)
    export = replace(export, posted=_on_host(export.findings, conversation), has_host_diff=is_hosts_base)
    posted = Posted()
    pairs = threads.paired(threads.reviews.get(threads.review), conversation)
    if export.new:
        host.post_findings(export, conversation)
        conversation = host.conversation()
        posted.findings = len(set(conversation.keys) & {finding.id for finding in export.new})
        posted.left = len(export.new) - posted.findings
    keys, new_threads = conversation.keys, conversation.threads_by_finding
    unthreaded: list[tuple[str, str]] = []
    for finding, known_thread in pairs:
        # A thread that was there before is taken as it was then, so that a colleague's change since is not undone.
        thread = known_thread or new_threads.get(finding.id)
        if thread:
            for key, text in _follow_ups(finding, keys):
                host.reply(thread, markers.marked(text, [key]))
                posted.replies += 1
        if known_thread and known_thread.is_resolved == finding.is_open:
            host.set_resolved(known_thread, not finding.is_open)
            threads.note_state(finding, replace(known_thread, is_resolved=not finding.is_open))
            posted.resolved += not finding.is_open
            posted.reopened += finding.is_open
        if not thread and finding.id in keys:
            title = f"About {markdown.place(finding)}: {markdown.prose(_title(finding))}"
            updates = [*_follow_ups(finding, keys), *_new_state(finding, keys)]
            unthreaded += [(key, f"{title}\n\n{text}") for key, text in updates]
    for batch in _batches(unthreaded):
        host.post_comment(markers.marked("\n\n".join(text for _, text in batch), [key for key, _ in batch]))
        posted.replies += len(batch)
    return posted


def _on_host(findings: list[Finding], conversation: Conversation) -> frozenset[str]:
    """The ids of the findings that were posted. One that another record posted is known by its words."""
    keys, ids = set(conversation.keys), {finding.id for finding in findings}
    of_others = {key.partition("/")[2] for key in keys if markers.owner(key) not in ids}
    return frozenset(
        finding.id
        for finding in findings
        if finding.id in keys or markers.about_key(finding).partition("/")[2] in of_others
    )


def _follow_ups(finding: Finding, keys: list[str]) -> list[tuple[str, str]]:
    """The key and the text of each reply that a posted finding still needs."""
    found = [(key, markdown.reply(reply)) for key, reply in markers.reply_keys(finding).items() if key not in keys]
    version = markers.version_key(finding)
    # A thread that began on the host has no marker, and had no suggestion of ours.
    first_version = markers.version_key(replace(finding, suggestion=None))
    if finding.is_open and _last(keys, finding, markers.VERSION, first_version) != version:
        found.append((version, markdown.with_suggestion(f"Updated: **{finding.severity}**", finding)))
    return found


def _new_state(finding: Finding, keys: list[str]) -> list[tuple[str, str]]:
    """A finding in a summary has no thread to resolve, so its state is said in words."""
    key = markers.key(finding, markers.STATE, finding.state)
    posted = _last(keys, finding, markers.STATE, markers.key(finding, markers.STATE, OPEN))
    return [] if key == posted else [(key, f"This is now **{finding.state}**.")]


def _last(keys: list[str], finding: Finding, kind: str, default: str) -> str:
    return next((key for key in reversed(keys) if key.startswith(markers.key(finding, kind, ""))), default)


def _title(finding: Finding) -> str:
    return clip(" ".join(finding.text.split()), _TITLE_CHARACTERS)


def _batches(items: list[tuple[str, str]]) -> list[list[tuple[str, str]]]:
    """The keys and texts in runs that each fit one comment."""
    batches: list[list[tuple[str, str]]] = []
    room = 0
    for key, text in items:
        if (size := len(key) + len(text) + 3) > room:
            batches.append([])
            room = markdown.COMMENT_CHARACTERS
        batches[-1].append((key, text))
        room -= size
    return batches

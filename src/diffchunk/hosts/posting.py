"""Posting what a host does not have yet. The markers in its comments say what it has, so a failure loses no track."""

from dataclasses import dataclass, replace
from itertools import starmap

from diffchunk.hosts.client import Refused
from diffchunk.hosts.model import Conversation, Host, Thread
from diffchunk.hosts.pairing import OnHost, pair
from diffchunk.hosts.threads import Threads
from diffchunk.records.exports import markdown, markers
from diffchunk.records.model import NOTE, OPEN, Finding
from diffchunk.text.plain import clip

_TITLE_CHARACTERS = 80

News = tuple[list[str], str]  # These are the keys and the text of something to say about a finding.


@dataclass
class Posted:
    findings: int = 0
    replies: int = 0
    resolved: int = 0
    reopened: int = 0
    left: int = 0  # These findings did not fit, and go with the next post.
    refused: int = 0  # The host would not take the news of these threads.


def post(host: Host, threads: Threads, conversation: Conversation, *, is_hosts_base: bool) -> tuple[Posted, list[str]]:
    """What was posted, and the warnings. New findings go first, so that their replies have threads to go to."""
    export = threads.reviews.export(threads.review)
    paired = pair(export.findings, conversation)
    export = replace(export, posted=frozenset(paired), has_host_diff=is_hosts_base)
    posted, warnings = Posted(), []
    if export.new:
        host.post_findings(export, conversation)
        after = pair(export.findings, host.conversation())
        # A thread that was there before is taken as it was then, so that a colleague's change since is not undone.
        paired = after | paired
        posted.findings = sum(finding.id in after for finding in export.new)
        posted.left = len(export.new) - posted.findings
    unthreaded: list[News] = []
    for finding in export.findings:
        if not (on_host := paired.get(finding.id)):
            continue
        if not on_host.thread:
            unthreaded += _news_without_thread(finding, on_host)
            continue
        try:
            _update_thread(host, threads, finding, on_host.thread, posted)
        except Refused as refusal:
            posted.refused += 1
            warnings.append(
                f"The thread of {finding.id} ({finding.place}) is not up to date on {host.name}. {refusal.cause} "
                "Change it there, or post again as a user who may."
            )
    for batch in _batches(unthreaded):
        all_keys = [key for keys, _ in batch for key in keys]
        host.post_comment(markers.marked("\n\n".join(text for _, text in batch), all_keys))
        posted.replies += len(batch)
    return posted, warnings


def _update_thread(host: Host, threads: Threads, finding: Finding, thread: Thread, posted: Posted) -> None:
    """The replies go first, so that no thread is resolved without its reason."""
    for keys, text in _follow_ups(finding, finding.id, thread.facts):
        host.reply(thread, markers.marked(text, keys))
        posted.replies += 1
    if thread.is_resolved == finding.is_open:
        host.set_resolved(thread, not finding.is_open)
        threads.note_state(finding, replace(thread, is_resolved=not finding.is_open))
        posted.resolved += not finding.is_open
        posted.reopened += finding.is_open


def _news_without_thread(finding: Finding, on_host: OnHost) -> list[News]:
    """A finding in a summary has no thread to resolve, so its state is said in words."""
    news = _follow_ups(finding, on_host.id, on_host.facts)
    if markers.last_value(on_host.facts, markers.STATE, OPEN) != finding.state:
        key = markers.key(on_host.id, markers.fact(markers.STATE, finding.state))
        news.append(([key], f"This is now **{finding.state}**."))
    place = markdown.place(finding) if finding.path else finding.place
    title = markdown.prose(clip(" ".join(finding.text.split()), _TITLE_CHARACTERS))
    return [(keys, f"About {place}: {title}\n\n{text}") for keys, text in news]


def _follow_ups(finding: Finding, marker_id: str, facts: list[str]) -> list[News]:
    """The replies that a posted finding still needs. A thread that began on the host has no marker, and is a note."""
    news = [([fact], markdown.reply(reply)) for fact, reply in markers.replies(finding).items() if fact not in facts]
    version = markers.version(finding)
    if finding.is_open and any(markers.last_value(facts, kind, NOTE) != value for kind, value in version.items()):
        text = markdown.with_suggestion(f"Updated: **{finding.severity}**", finding)
        news.append(([*starmap(markers.fact, version.items())], text))
    return [([markers.key(marker_id, fact) for fact in its_facts], text) for its_facts, text in news]


def _batches(news: list[News]) -> list[list[News]]:
    """The news in runs that each fit one comment."""
    batches: list[list[News]] = []
    room = 0
    for keys, text in news:
        if (size := len(" ".join([text, *keys])) + 2) > room:
            batches.append([])
            room = markdown.COMMENT_CHARACTERS
        batches[-1].append((keys, text))
        room -= size
    return batches

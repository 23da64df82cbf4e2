"""Which of a record's findings a host has already, and where."""

from dataclasses import dataclass

from diffchunk.hosts.model import Conversation, Thread
from diffchunk.records.exports import markers
from diffchunk.records.model import Finding


@dataclass(frozen=True)
class OnHost:
    """A finding as the host has it. One that is part of a summary has no thread."""

    id: str  # This is its id in the markers, which is another record's if that one posted it.
    thread: Thread | None
    facts: list[str]  # This is what the markers say of it, the oldest first.


def pair(findings: list[Finding], conversation: Conversation) -> dict[str, OnHost]:
    """The findings that the host has, by their ids. One that another record posted is known by its words."""
    posted = _posted(conversation)
    threads = {thread.origin: thread for thread in conversation.threads}
    found: dict[str, OnHost] = {}
    for finding in findings:
        if thread := threads.get(finding.origin):
            found[finding.id] = OnHost(thread.finding_id or finding.id, thread, thread.facts)
            if markers.about(finding) in thread.facts:
                posted.pop(thread.finding_id, None)
        elif finding.id in posted:
            found[finding.id] = posted.pop(finding.id)
    for finding in findings:
        if finding.id not in found and not finding.origin:
            about = markers.about(finding)
            if same := next((each for each in posted.values() if about in each.facts), None):
                found[finding.id] = posted.pop(same.id)
    return found


def _posted(conversation: Conversation) -> dict[str, OnHost]:
    """The findings that any record has posted, by their ids in the markers."""
    posted: dict[str, OnHost] = {}
    for thread in conversation.threads:
        if thread.finding_id:
            posted.setdefault(thread.finding_id, OnHost(thread.finding_id, thread, thread.facts))
    for key in conversation.keys:
        if not markers.fact_of(key):
            posted.setdefault(key, OnHost(key, None, []))
        elif (known := posted.get(markers.owner(key))) and not known.thread:
            known.facts.append(markers.fact_of(key))
    return posted

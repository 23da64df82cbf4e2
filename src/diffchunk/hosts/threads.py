"""Bringing a request's description and threads into its record. Doing it again adds nothing.

A thread may be resolved here or on the host. To tell which side changed, a finding keeps a reply for each change that
was seen on the host, and the last of them is the state that both sides had.
"""

from dataclasses import dataclass, replace

from diffchunk import limits
from diffchunk.api.reviewing.reviews import Reviews
from diffchunk.api.reviewing.rounds import Round
from diffchunk.errors import DiffchunkError
from diffchunk.hosts.model import Conversation, Details, Note, Thread, origin
from diffchunk.hosts.pairing import OnHost, pair
from diffchunk.hosts.recovery import recovered
from diffchunk.records.exports import markers
from diffchunk.records.model import FIXED, NOTE, OPEN, SEVERITIES, Anchor, Comment, Finding
from diffchunk.work import progress

_CUT = "\n[The rest is on the request's page.]"


@dataclass
class Brought:
    """What was new on the host."""

    threads: int = 0
    replies: int = 0
    resolved: int = 0
    reopened: int = 0


@dataclass(frozen=True)
class Threads:
    """The threads of one host, as findings of one record."""

    reviews: Reviews
    review: str
    host_name: str

    def bring(self, details: Details, conversation: Conversation, *, is_hosts_base: bool) -> Brought:
        record = self.reviews.get(self.review)
        paired = pair(record.findings, conversation)
        if (description := _description(details, conversation, paired)) != record.description:
            self.reviews.navigator.store.describe(self.review, description)
        by_thread: dict[str, list[Finding]] = {}
        for finding in record.findings:
            if finding.id in paired and (thread := paired[finding.id].thread):
                by_thread.setdefault(thread.id, []).append(finding)
        # The host's lines count in its head and its base.
        sides = ["new"] if record.pin.whole and record.pin.whole.new == details.head else []
        sides += ["old"] if sides and is_hosts_base else []
        brought = Brought()
        for done, thread in enumerate(conversation.threads):
            progress.report("Bringing threads", done, len(conversation.threads))
            if thread.id not in by_thread:
                finding = self._added(thread, has_lines=thread.side in sides)
                brought.threads += 1
                brought.replies += self._add_replies(finding, thread)
                self._follow_state(finding, thread)
            for finding in by_thread.get(thread.id, []):
                brought.replies += self._add_replies(finding, thread)
                if self._follow_state(finding, thread):
                    brought.resolved += thread.is_resolved
                    brought.reopened += not thread.is_resolved
        return brought

    def note_state(self, finding: Finding, thread: Thread, state: str | None = None) -> None:
        """Keep that the host's thread has changed to what it is now. With a state, the finding follows."""
        word = "Resolved" if thread.is_resolved else "Reopened"
        change = f"{thread.origin}:state:{_state_changes(finding, thread) + 1}"
        reply = Comment(f"{word} on {self.host_name}.", self.host_name, change)
        self.reviews.update_finding(self.review, finding.id, state=state, reply=reply, author=self.host_name)

    def _follow_state(self, finding: Finding, thread: Thread) -> bool:
        """Whether the finding's state changed with the host's. A thread starts open, and each change turns it over."""
        was_resolved = _state_changes(finding, thread) % 2 == 1
        if was_resolved == thread.is_resolved:
            return False
        differs = finding.is_open == thread.is_resolved
        self.note_state(finding, thread, (FIXED if thread.is_resolved else OPEN) if differs else None)
        return differs

    def _added(self, thread: Thread, *, has_lines: bool) -> Finding:
        """A thread is put as near to its place as the record allows: at its lines, its file, or the whole change."""
        note, anchor = thread.notes[0], thread.anchor
        if thread.finding_id and (original := recovered(thread, self._quoted)):
            finding, rest = self._add(thread, original[0]), original[1]
            if rest:
                self._add_reply(finding, note, rest)
            return finding

        def add(where: Anchor) -> Finding:
            prefix = "" if where.place == anchor.place else f"At {anchor.place}: "
            return self._add(thread, Finding(where, _fitted(note.text, prefix)))

        for where in [anchor, Anchor(thread.path)] if has_lines else [Anchor(thread.path)]:
            try:
                return add(where)
            except DiffchunkError:
                continue  # The record's diff does not have that place.
        return add(Anchor())

    def _add(self, thread: Thread, finding: Finding) -> Finding:
        """A thread that another record posted keeps its severity."""
        posted = markers.last_value(thread.facts, markers.SEVERITY, NOTE)
        severity = posted if posted in SEVERITIES else NOTE
        finding = replace(finding, severity=severity, author=thread.notes[0].author, origin=thread.origin)
        return self.reviews.add_finding(self.review, finding, in_base=True)[0]

    def _quoted(self, anchor: Anchor) -> Anchor:
        return Round.of_record(self.reviews.navigator, self.review).anchored(anchor, in_base=True)

    def _add_replies(self, finding: Finding, thread: Thread) -> int:
        known, written_here = {reply.origin for reply in finding.replies}, markers.replies(finding)
        new = [
            note
            for note in thread.notes[1:]
            if origin(self.host_name, note.id) not in known
            and not any(
                markers.owner(key) == finding.id or markers.fact_of(key) in written_here for key in note.reply_keys
            )
        ]
        for note in new:
            self._add_reply(finding, note, note.text)
        return len(new)

    def _add_reply(self, finding: Finding, note: Note, text: str) -> None:
        reply = Comment(_fitted(text), note.author, origin(self.host_name, note.id))
        self.reviews.update_finding(self.review, finding.id, reply=reply)


def _state_changes(finding: Finding, thread: Thread) -> int:
    return sum(reply.origin.startswith(f"{thread.origin}:state:") for reply in finding.replies)


def _description(details: Details, conversation: Conversation, paired: dict[str, OnHost]) -> str:
    """The title and the text, and then the comments that are in no thread and say more than the record does."""
    own = {markers.SUMMARY, *(each.id for each in paired.values())}
    others = [note for note in conversation.comments if not (note.keys and own >= {*map(markers.owner, note.keys)})]
    comments = [f"Comment by {note.author}:\n{_fitted(note.text)}" for note in others]
    return "\n\n".join(filter(None, [details.title, details.description.replace("\r\n", "\n").strip(), *comments]))


def _fitted(text: str, prefix: str = "") -> str:
    text = prefix + (text or "(no text)")
    return text if len(text) <= limits.FINDING_CHARACTERS else text[: limits.FINDING_CHARACTERS - len(_CUT)] + _CUT

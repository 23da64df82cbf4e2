"""Bringing a request's description and threads into its record. Doing it again adds nothing.

A thread may be resolved here or on the host. To tell which side changed, a finding keeps a reply for each change that
was seen on the host, and the last of them is the state that both sides had.
"""

from dataclasses import dataclass

from diffchunk import limits, progress
from diffchunk.api.reviews import Reviews
from diffchunk.errors import DiffchunkError
from diffchunk.hosts.model import Conversation, Details, Note, Thread
from diffchunk.records.exports import markers
from diffchunk.records.model import FIXED, NOTE, OPEN, Anchor, Comment, Finding, Record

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
        if (description := _description(details, conversation, record)) != record.description:
            self.reviews.navigator.store.describe(self.review, description)
        paired = {thread.id: finding for finding, thread in self.paired(record, conversation) if thread}
        # The host's lines count in its head and its base.
        sides = ["new"] if record.pin.whole and record.pin.whole.new == details.head else []
        sides += ["old"] if sides and is_hosts_base else []
        brought = Brought()
        for done, thread in enumerate(conversation.threads):
            progress.report("Bringing threads", done, len(conversation.threads))
            if not (finding := paired.get(thread.id)):
                finding = self._added(thread, has_lines=thread.side in sides)
                brought.threads += 1
            brought.replies += self._add_replies(finding, thread)
            if self._follow_state(finding, thread) and thread.id in paired:
                brought.resolved += thread.is_resolved
                brought.reopened += not thread.is_resolved
        return brought

    def paired(self, record: Record, conversation: Conversation) -> list[tuple[Finding, Thread | None]]:
        """Each finding, with the thread that it came from or was posted as."""
        by_origin = {self._origin(thread.id): thread for thread in conversation.threads}
        by_id = conversation.threads_by_finding
        return [(finding, by_origin.get(finding.origin) or by_id.get(finding.id)) for finding in record.findings]

    def note_state(self, finding: Finding, thread: Thread, state: str | None = None) -> None:
        """Keep that the host's thread has changed to what it is now. With a state, the finding follows."""
        word = "Resolved" if thread.is_resolved else "Reopened"
        origin = self._origin(f"{thread.id}:state:{self._state_changes(finding, thread) + 1}")
        reply = Comment(f"{word} on {self.host_name}.", self.host_name, origin)
        self.reviews.update_finding(self.review, finding.id, state=state, reply=reply, author=self.host_name)

    def _follow_state(self, finding: Finding, thread: Thread) -> bool:
        """Whether the finding's state changed with the host's. A thread starts open, and each change turns it over."""
        was_resolved = self._state_changes(finding, thread) % 2 == 1
        if was_resolved == thread.is_resolved:
            return False
        differs = finding.is_open == thread.is_resolved
        self.note_state(finding, thread, (FIXED if thread.is_resolved else OPEN) if differs else None)
        return differs

    def _state_changes(self, finding: Finding, thread: Thread) -> int:
        return sum(reply.origin.startswith(self._origin(f"{thread.id}:state:")) for reply in finding.replies)

    def _added(self, thread: Thread, *, has_lines: bool) -> Finding:
        """A thread is put as near to its place as the record allows: at its lines, its file, or the whole change."""
        note, anchor = thread.notes[0], Anchor(thread.path, thread.line, thread.end_line, thread.side)

        def add(where: Anchor) -> Finding:
            text = _text(note, "" if where.place == anchor.place else f"At {anchor.place}: ")
            finding = Finding(where, text, NOTE, author=note.author, origin=self._origin(thread.id))
            return self.reviews.add_finding(self.review, finding, in_base=True)[0]

        for where in [anchor, Anchor(thread.path)] if has_lines else [Anchor(thread.path)]:
            try:
                return add(where)
            except DiffchunkError:
                continue  # The record's diff does not have that place.
        return add(Anchor())

    def _add_replies(self, finding: Finding, thread: Thread) -> int:
        known = {reply.origin for reply in finding.replies}
        new = [
            note
            for note in thread.notes[1:]
            if self._origin(note.id) not in known and finding.id not in map(markers.owner, note.keys)
        ]
        for note in new:
            reply = Comment(_text(note), note.author, self._origin(note.id))
            self.reviews.update_finding(self.review, finding.id, reply=reply)
        return len(new)

    def _origin(self, name: str) -> str:
        return f"{self.host_name.lower()}:{name}"


def _description(details: Details, conversation: Conversation, record: Record) -> str:
    """The title and the text, and then the comments that are in no thread and were not posted from this record."""
    own = {markers.SUMMARY, *(finding.id for finding in record.findings)}
    others = [note for note in conversation.comments if not (note.keys and own >= {*map(markers.owner, note.keys)})]
    comments = [f"Comment by {note.author}:\n{_text(note)}" for note in others]
    return "\n\n".join(filter(None, [details.title, details.description.replace("\r\n", "\n").strip(), *comments]))


def _text(note: Note, prefix: str = "") -> str:
    text = prefix + (markers.without_marker(note.body.replace("\r\n", "\n")) or "(no text)")
    return text if len(text) <= limits.FINDING_CHARACTERS else text[: limits.FINDING_CHARACTERS - len(_CUT)] + _CUT

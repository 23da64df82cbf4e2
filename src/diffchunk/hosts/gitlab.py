"""A merge request on GitLab, through glab."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from typing import Any
from urllib.parse import quote

from diffchunk.hosts.client import Client, Invalid
from diffchunk.hosts.model import Conversation, Details, Host, Note, Thread, origin
from diffchunk.records.exports import Export, gitlab, markers

_PAGE_SIZE = 100


@dataclass
class GitLab(Host):
    client: Client
    project: str
    number: int
    name = "GitLab"
    _version: dict[str, str] = field(default_factory=dict)  # These are the three commits that name its present diff.

    def details(self) -> Details:
        found = self.client.call("GET", self._path)
        with self.client.reading():
            self._version = found["diff_refs"] or {}
            base, is_open = self._version.get("start_sha") or "", found["state"] == "opened"
            return Details(
                found["title"], found["description"] or "", found["sha"], found["target_branch"], base, is_open
            )

    def conversation(self) -> Conversation:
        threads: list[Thread] = []
        comments: list[Note] = []
        with self.client.reading():
            for page in count(1):
                discussions = self.client.call("GET", f"{self._path}/discussions?per_page={_PAGE_SIZE}&page={page}")
                for discussion in discussions:
                    notes = [note for note in discussion["notes"] if not note["system"]]
                    if notes and notes[0]["resolvable"] and not _is_summary(self._note(notes[0])):
                        threads.append(self._thread(discussion["id"], notes))
                    else:
                        comments += map(self._note, notes)
                if len(discussions) < _PAGE_SIZE:
                    break
        return Conversation(threads, comments)

    def post_findings(self, export: Export, conversation: Conversation) -> None:
        summary, *placed = gitlab.discussions(export)
        unplaced = gitlab.discussions(replace(export, has_host_diff=False))[1:]
        if not set(markers.keys_in(summary["body"])) <= set(conversation.keys):
            self.post_comment(summary["body"])
        for discussion, plain in zip(placed, unplaced, strict=True):
            if "position" in discussion:
                discussion["position"] |= self._version
            try:
                self.client.call("POST", f"{self._path}/discussions", discussion)
            except Invalid:  # GitLab's hunks may differ from ours.
                if discussion == plain:
                    raise
                self.client.call("POST", f"{self._path}/discussions", plain)

    def post_comment(self, body: str) -> None:
        self.client.call("POST", f"{self._path}/notes", {"body": body})

    def reply(self, thread: Thread, body: str) -> None:
        self.client.call("POST", f"{self._path}/discussions/{quote(thread.id, safe='')}/notes", {"body": body})

    def set_resolved(self, thread: Thread, is_resolved: bool) -> None:
        self.client.call("PUT", f"{self._path}/discussions/{quote(thread.id, safe='')}", {"resolved": is_resolved})

    @property
    def _path(self) -> str:
        return f"projects/{quote(self.project, safe='')}/merge_requests/{self.number}"

    @cached_property
    def _user_id(self) -> object:
        return self.client.call("GET", "user")["id"]

    def _note(self, note: dict[str, Any]) -> Note:
        return Note(str(note["id"]), note["author"]["username"], note["body"], note["author"]["id"] == self._user_id)

    def _thread(self, thread_id: str, notes: list[dict[str, Any]]) -> Thread:
        position = notes[0].get("position") or {}
        path = position.get("new_path") or position.get("old_path") or ""
        is_resolved = all(note.get("resolved") for note in notes)
        thread = Thread(thread_id, origin(self.name, thread_id), [*map(self._note, notes)], is_resolved, path)
        side = "new" if position.get("new_line") else "old"
        if not (line := position.get(f"{side}_line")) or position["head_sha"] != self._version.get("head_sha"):
            return thread
        start = (position.get("line_range") or {}).get("start", {}).get(f"{side}_line")
        return replace(thread, line=min(start or line, line), end_line=line, side=side)


def _is_summary(note: Note) -> bool:
    """GitLab makes a thread of a plain comment as soon as somebody answers it."""
    return bool(note.keys) and bool(markers.fact_of(note.keys[0]))

"""What a host says about a request, and what can be asked of it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from diffchunk.records.exports import Export, markers


@dataclass(frozen=True)
class Details:
    title: str
    description: str
    head: str
    base_branch: str
    base_commit: str  # This is where the base branch stood when the host last compared the two.
    is_open: bool


@dataclass(frozen=True)
class Note:
    """One comment on the host. `is_mine` is true if the user who is logged in wrote it."""

    id: str
    author: str
    body: str
    is_mine: bool

    @property
    def keys(self) -> list[str]:
        """What its marker says. Anybody can copy a marker, so only the user's own count."""
        return markers.keys_in(self.body) if self.is_mine else []


@dataclass(frozen=True)
class Thread:
    """Comments that can be answered and resolved. It has lines only if they count in the request's present head."""

    id: str
    notes: list[Note]
    is_resolved: bool
    path: str = ""
    line: int | None = None
    end_line: int | None = None
    side: str = "new"


@dataclass(frozen=True)
class Conversation:
    threads: list[Thread]
    comments: list[Note]  # These are about the whole request, and are in no thread. The oldest comes first.

    @property
    def keys(self) -> list[str]:
        """The keys of all that was posted. Those of any one finding are in the order of their posting."""
        notes = [*self.comments, *(note for thread in self.threads for note in thread.notes)]
        return [key for note in notes for key in note.keys]

    @property
    def threads_by_finding(self) -> dict[str, Thread]:
        """The threads that were posted for findings, by each finding's id."""
        return {thread.notes[0].keys[0]: thread for thread in self.threads if thread.notes[0].keys}


class Host(ABC):
    """One request on one host."""

    name: str

    @abstractmethod
    def details(self) -> Details: ...

    @abstractmethod
    def conversation(self) -> Conversation: ...

    @abstractmethod
    def post_findings(self, export: Export, conversation: Conversation) -> None:
        """Post the export's new findings, or as many as fit."""

    @abstractmethod
    def post_comment(self, body: str) -> None: ...

    @abstractmethod
    def reply(self, thread: Thread, body: str) -> None: ...

    @abstractmethod
    def set_resolved(self, thread: Thread, is_resolved: bool) -> None: ...

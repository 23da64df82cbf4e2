"""What a host says about a request, and what can be asked of it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

from diffchunk.records.exports import Export, markers
from diffchunk.records.model import Anchor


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

    @cached_property
    def keys(self) -> list[str]:
        """What its marker says. Anybody can copy a marker, so only the user's own count."""
        return markers.keys_in(self.body) if self.is_mine else []

    @property
    def text(self) -> str:
        return markers.without_marker(self.body.replace("\r\n", "\n"))

    @property
    def reply_keys(self) -> list[str]:
        """Its keys as a reply. No reply raises a finding, so the marker of one that seems to was pasted."""
        return self.keys if all(map(markers.fact_of, self.keys)) else []


@dataclass(frozen=True)
class Thread:
    """Comments that can be answered and resolved. It has lines only if they count in the request's present head."""

    id: str
    origin: str  # This names it in a record.
    notes: list[Note]
    is_resolved: bool
    path: str = ""
    line: int | None = None
    end_line: int | None = None
    side: str = "new"

    @property
    def anchor(self) -> Anchor:
        return Anchor(self.path, self.line, self.end_line, self.side)

    @property
    def finding_id(self) -> str:
        """The id of the finding that it was posted for, or nothing if it began on the host."""
        return next(map(markers.owner, self.notes[0].keys), "")

    @property
    def facts(self) -> list[str]:
        """What its markers say, whichever record posted them. The oldest comes first."""
        keys = [*self.notes[0].keys, *(key for note in self.notes[1:] for key in note.reply_keys)]
        return [*map(markers.fact_of, keys)]


@dataclass(frozen=True)
class Conversation:
    threads: list[Thread]
    comments: list[Note]  # These are about the whole request, and are in no thread. The oldest comes first.

    @property
    def keys(self) -> list[str]:
        """The keys of the comments that are in no thread."""
        return [key for note in self.comments for key in note.keys]


def origin(host_name: str, name: str) -> str:
    """What a record calls a thread or a comment of a host."""
    return f"{host_name.lower()}:{name}"


class Host(ABC):
    """One request on one host."""

    name: str

    @abstractmethod
    def details(self) -> Details: ...

    @abstractmethod
    def conversation(self) -> Conversation:
        """This needs what `details` has read, so that comes first."""

    @abstractmethod
    def post_findings(self, export: Export, conversation: Conversation) -> None:
        """Post the export's new findings, or as many as fit."""

    @abstractmethod
    def post_comment(self, body: str) -> None: ...

    @abstractmethod
    def reply(self, thread: Thread, body: str) -> None: ...

    @abstractmethod
    def set_resolved(self, thread: Thread, is_resolved: bool) -> None: ...

"""What a review record holds. A finding is a thread: an anchor in the code, a state, and comments."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

from diffchunk.git.model import NOTHING, Resolved
from diffchunk.text.plain import clip

SEVERITIES = BLOCKER, WARNING, NOTE = ("blocker", "warning", "note")
DEFAULT_SEVERITY = WARNING
STATES = OPEN, FIXED, DISMISSED = ("open", "fixed", "dismissed")
DEFAULT_AUTHOR = "reviewer"
MERGED = "merged"  # On this side, a finding's line counts in the result of a predicted merge.
FINDING_PREFIX = "f-"
ID_PREFIX = "rv-"

_ID = re.compile(ID_PREFIX + "[a-z0-9]{6}")


def graver(one: str, other: str) -> str:
    """The graver of two severities."""
    return min(one, other, key=SEVERITIES.index)


def is_record_id(text: str) -> bool:
    return bool(_ID.fullmatch(text.strip()))


@dataclass(frozen=True)
class Review:
    """The change that a review record pinned. What is read through it counts in that record."""

    id: str
    old_attributes: bool = False  # It means the same as in `Revisions`.
    repo_path: str = ""  # The repository is looked for here if it is no longer where the record was started.


@dataclass(frozen=True)
class Position:
    """A line in a hunk of the whole change. An added line's `old` is the number of the next old line, and so on."""

    sign: str
    old: int
    new: int


@dataclass(frozen=True)
class Anchor:
    """What a finding is about in one round: lines, a file if there is no line, or the change if there is no path."""

    path: str = ""
    line: int | None = None
    end_line: int | None = None
    side: str = "new"
    quote: tuple[str, ...] = ()  # This is the text of its lines.
    outdated: bool = False  # This round doesn't have the place, so the numbers and the quote are from an earlier one.
    # The line is on the old side of a later round, which is the earlier version and not the base.
    earlier: bool = False
    old_path: str | None = None
    first: Position | None = None  # This and `last` are set if all the lines lie in one hunk of the whole change.
    last: Position | None = None
    in_large_diff: bool = False  # A code host hides a file's diff of this size, and takes no comment on its lines.

    @property
    def numbers(self) -> range:
        """The numbers of its lines."""
        return range(self.line, (self.end_line or self.line) + 1) if self.line else range(0)

    def overlaps(self, other: "Anchor") -> bool:
        """Whether the two have a line in common."""
        is_comparable = (self.path, self.side, self.earlier) == (other.path, other.side, other.earlier)
        return (
            is_comparable and not (self.outdated or other.outdated) and not set(self.numbers).isdisjoint(other.numbers)
        )

    @property
    def place(self) -> str:
        """Such as `cart.py:12-14`."""
        if not self.path:
            return "the whole change"
        lines = ""
        if self.line:
            lines = f":{self.line}-{self.end_line}" if self.end_line else f":{self.line}"
        side = {"old": " (earlier version)" if self.earlier else " (old side)", MERGED: " (merged file)"}
        return self.path + lines + side.get(self.side, "")


@dataclass(frozen=True)
class Recheck:
    """The code of an open finding has changed, and nobody has said since whether the finding still holds."""

    before: tuple[str, ...]  # These are its lines as the reviewer last saw them. A finding about a file has none.
    deleted: bool = False  # Nothing has taken their place, so the anchor is on the head of their definition.


@dataclass(frozen=True)
class Comment:
    """A reply to a finding."""

    text: str
    author: str = DEFAULT_AUTHOR
    origin: str = ""  # This names the comment on a code host that it was brought from.


@dataclass(frozen=True)
class Finding:
    """A remark, and what has become of it. The anchor and `recheck` are those of one round, and the rest is shared."""

    anchor: Anchor
    text: str
    severity: str = DEFAULT_SEVERITY
    check: str = ""  # This names the check of `diffchunk review` that made it, if one did.
    id: str = ""  # It gets one when it is recorded, and keeps it in every round.
    author: str = DEFAULT_AUTHOR
    state: str = OPEN
    state_by: str = ""  # This is who last set the state, if anybody has.
    suggestion: str | None = None  # This is the new text for its lines.
    suggested_for: tuple[str, ...] = ()  # These are the lines that the suggestion was written to replace.
    replies: tuple[Comment, ...] = ()
    origin: str = ""  # This names the thread on a code host that it was brought from.
    recheck: Recheck | None = None

    @property
    def is_open(self) -> bool:
        return self.state == OPEN

    @property
    def blocks(self) -> bool:
        return self.is_open and self.severity == BLOCKER

    @property
    def suggestion_fits(self) -> bool:
        """Whether it has a suggestion that can be applied, since its lines are still those that it was written for."""
        return self.suggestion is not None and not self.outdated and self.anchor.quote == self.suggested_for

    @property
    def place(self) -> str:
        return self.anchor.place

    @property
    def path(self) -> str:
        return self.anchor.path

    @property
    def line(self) -> int | None:
        return self.anchor.line

    @property
    def end_line(self) -> int | None:
        return self.anchor.end_line

    @property
    def side(self) -> str:
        return self.anchor.side

    @property
    def line_text(self) -> str:
        """The text of its first line."""
        return self.anchor.quote[0] if self.anchor.quote else ""

    @property
    def outdated(self) -> bool:
        return self.anchor.outdated

    @property
    def old_path(self) -> str | None:
        return self.anchor.old_path

    @property
    def first(self) -> Position | None:
        return self.anchor.first

    @property
    def last(self) -> Position | None:
        return self.anchor.last

    def suggesting(self, suggestion: str | None) -> "Finding":
        """The finding with this suggestion for its lines as they are now. With None, it keeps the one that it has."""
        return self if suggestion is None else replace(self, suggestion=suggestion, suggested_for=self.anchor.quote)

    def has_reply(self, reply: Comment) -> bool:
        """A reply from a code host is known by its origin. Another one is known only if it was the last."""
        if reply.origin:
            return any(known.origin == reply.origin for known in self.replies)
        return bool(self.replies) and self.replies[-1] == reply

    def without_place(self) -> "Finding":
        """The finding in a round where its place is not known. It keeps its quote, and is to be rechecked."""
        if not self.path:
            return self
        anchor = replace(self.anchor, outdated=True, first=None, last=None)
        return replace(self, anchor=anchor, recheck=self.recheck or Recheck(self.anchor.quote))

    def repeats(self, known: "Finding") -> bool:
        """Whether this says again what a recorded finding says. One that has lost its place is known by its quote."""
        if self.origin:
            return self.origin == known.origin
        if (self.path, self.side, self.text.split()) != (known.path, known.side, known.text.split()):
            return False
        if known.outdated:
            return self.line_text.strip() == known.line_text.strip()
        return (self.anchor.numbers, self.anchor.earlier) == (known.anchor.numbers, known.anchor.earlier)


@dataclass(frozen=True)
class PlannedPart:
    """One part of the digest."""

    tokens: int
    about: str  # This lists its topics.
    paths: list[str]


@dataclass(frozen=True)
class Plan:
    """Who reads which parts. Parts are numbered from 1."""

    max_tokens: int  # The parts were cut for this budget.
    parts: list[PlannedPart]
    readers: list[list[int]]
    left_out: list[int]

    def tokens(self, numbers: list[int]) -> int:
        """What some parts cost together."""
        return sum(self.parts[number - 1].tokens for number in numbers)


NO_PLAN = Plan(0, [], [], [])  # A record that a person opened has no parts until an agent asks for one.


@dataclass(frozen=True)
class Pin:
    """The change that a record is about. A range has its sides here, and a diff file is copied."""

    place: str  # It is the repository's top folder, or the diff file.
    rev_range: str = ""
    since: str = ""
    settings: dict[str, Any] = field(default_factory=dict)
    shown: Resolved | None = None
    whole: Resolved | None = None  # It differs from `shown` in a record that was started with `since`.
    notes: tuple[str, ...] = ()
    git_dir: str = ""  # This is the git folder that all worktrees share, so it outlasts the worktree in `place`.
    has_copy: bool = False  # The record of a range keeps the text of its diff too, as it holds uncommitted work.

    @property
    def commits(self) -> set[str]:
        """The commits that the sides stand on."""
        return {side for sides in (self.shown, self.whole) if sides for side in (sides.old, sides.new)} - {NOTHING}

    @property
    def filters(self) -> str:
        """The settings that keep files out of the record's parts, as in `exclude_patterns=*.md`."""
        names = [name for name in ("include_patterns", "exclude_patterns") if self.settings.get(name)]
        return ", ".join(f"{name}={clip(self.settings[name], 100)}" for name in names)

    @property
    def names_its_branch(self) -> bool:
        """Whether the range means the same in every worktree."""
        return bool(self.whole and self.whole.names) and not re.search(r"HEAD|@|\.\.$", self.rev_range.strip())

    @property
    def is_narrowed(self) -> bool:
        """Whether the record shows only what is new since an earlier version of the change."""
        return bool(self.shown.since if self.shown else self.since)


@dataclass(frozen=True)
class Record:
    """A review record, as it stands."""

    id: str
    created: str
    name: str
    pin: Pin
    plan: Plan
    findings: list[Finding]
    unread_parts: list[int]
    also_read: list[str]  # These files were read with `read_file`.
    round: int = 1
    description: str = ""  # This is what the author wrote about the change, as in a pull request.

"""Adding a finding to a record, and changing one."""

import re
from typing import Annotated

from diffchunk.api.open_diff import FILE_SIDES
from diffchunk.api.reviewing.reviews import Reviews
from diffchunk.errors import DiffchunkError
from diffchunk.records.model import (
    DEFAULT_AUTHOR,
    DEFAULT_SEVERITY,
    DISMISSED,
    SEVERITIES,
    STATES,
    Anchor,
    Comment,
    Finding,
)
from diffchunk.records.tally import tally_by_state
from diffchunk.text.plain import count, one_line
from diffchunk.tools.call import Call
from diffchunk.tools.declaration import Argument
from diffchunk.tools.finding_text import finding_text, shown_line

_LINES = re.compile(r"(.+):L?(\d{1,12})(?:-L?(\d{1,12}))?", re.DOTALL)

_ReviewId = Annotated[str, Argument("From start_review.")]
_Suggestion = Annotated[str | None, Argument("New text for its lines.")]
_Author = Annotated[str, Argument()]


def add_finding(
    call: Call,
    review: _ReviewId,
    file_path: Annotated[str, Argument()] = "",
    line: Annotated[int | None, Argument()] = None,
    text: Annotated[str, Argument(required=True)] = "",
    side: Annotated[str, Argument("old: a removed line.", FILE_SIDES)] = FILE_SIDES[0],
    end_line: Annotated[int | None, Argument(in_commands=False)] = None,
    severity: Annotated[str, Argument(choices=SEVERITIES)] = DEFAULT_SEVERITY,
    suggestion: _Suggestion = None,
    author: _Author = DEFAULT_AUTHOR,
) -> str:
    reviews = Reviews(call.navigator)
    given = Finding(Anchor(file_path, line, end_line, side), text, severity, author=author, suggestion=suggestion)
    finding, is_new = reviews.add_finding(review, given)
    if finding.state == DISMISSED:
        return call.budget.clip(f"This was dismissed, and is not raised again:\n{finding_text(finding)}\n")
    reply = f"Finding {finding.id} {'recorded' if is_new else 'was recorded already'} at {one_line(finding.place)}"
    if finding.line:
        reply += "" if finding.first else ", outside the change's hunks"
        reply += f":\n{finding.line} {shown_line(finding.line_text)}"
    for other in reviews.get(review).findings:
        may_be_it = other.anchor.overlaps(finding.anchor) or (other.outdated and other.text == finding.text)
        if other.state == DISMISSED and may_be_it:
            reply += (
                f"\nA finding like it was dismissed. If yours says the same, dismiss it too:\n{finding_text(other)}"
            )
    return call.budget.clip(reply + "\n")


def update_finding(
    call: Call,
    review: _ReviewId,
    finding: Annotated[str, Argument("Its id.")],
    state: Annotated[str, Argument(choices=STATES)] = "",
    reply: Annotated[str, Argument()] = "",
    severity: Annotated[str, Argument(choices=SEVERITIES)] = "",
    suggestion: _Suggestion = None,
    author: _Author = DEFAULT_AUTHOR,
) -> str:
    if not (state or reply or severity) and suggestion is None:
        raise DiffchunkError("Nothing is given to change.", "Give a state, a reply, a severity or a suggestion.")
    reviews, comment = Reviews(call.navigator), Comment(reply, author) if reply else None
    now = reviews.update_finding(
        review, finding, state=state, reply=comment, severity=severity, suggestion=suggestion, author=author
    )
    replies = f", with {count(len(now.replies), 'reply', 'replies')}" if now.replies else ""
    text = f"Finding {now.id} at {one_line(now.place)} is {now.state}{replies}"
    text += ", and still to be rechecked" if now.recheck else ""
    return call.budget.clip(f"{text}. The review has {tally_by_state(reviews.get(review).findings)}.\n")


def parse_place(text: str) -> tuple[str, int | None, int | None]:
    """place = "." | path [":" line ["-" line]]"""
    if match := _LINES.fullmatch(text):
        return match[1], int(match[2]), int(match[3]) if match[3] else None
    return "" if text == "." else text, None, None

"""Findings: adding one, changing one, and how one is printed."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Annotated, Any

from diffchunk.api.open_diff import FILE_SIDES
from diffchunk.api.reviews import Reviews
from diffchunk.errors import DiffchunkError
from diffchunk.records.model import (
    DEFAULT_AUTHOR,
    DEFAULT_SEVERITY,
    DISMISSED,
    FIXED,
    OPEN,
    SEVERITIES,
    STATES,
    Anchor,
    Comment,
    Finding,
)
from diffchunk.text import clip, count, one_line, visible
from diffchunk.tools.call import Call
from diffchunk.tools.declaration import Argument

_LINES = re.compile(r"(.+):L?(\d{1,12})(?:-L?(\d{1,12}))?", re.DOTALL)
_SHOWN_LINES = 8
_SHOWN_CHARACTERS = 300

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
        reply += f":\n{finding.line} {visible(clip(finding.line_text, _SHOWN_CHARACTERS))}"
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
    replies = f", with {_replies(len(now.replies))}" if now.replies else ""
    text = f"Finding {now.id} at {one_line(now.place)} is {now.state}{replies}"
    text += ", and still to be rechecked" if now.recheck else ""
    return call.budget.clip(f"{text}. The review has {tally(reviews.get(review).findings)}.\n")


def parse_place(text: str) -> tuple[str, int | None, int | None]:
    """place = "." | path [":" line ["-" line]]"""
    if match := _LINES.fullmatch(text):
        return match[1], int(match[2]), int(match[3]) if match[3] else None
    return "" if text == "." else text, None, None


def tally(findings: Sequence[Finding]) -> str:
    """Such as `3 findings, 2 open (1 blocker, 1 to recheck), 1 fixed`."""
    states = Counter(finding.state for finding in findings)
    blockers, rechecks = sum(found.blocks for found in findings), sum(bool(found.recheck) for found in findings)
    of_open = [count(blockers, "blocker")] if blockers else []
    of_open += [f"{rechecks} to recheck"] if rechecks else []
    parts = [count(len(findings), "finding")]
    if findings:
        parts.append(f"{states[OPEN]} open" + (f" ({', '.join(of_open)})" if of_open else ""))
    parts += [f"{states[state]} {state}" for state in (FIXED, DISMISSED) if states[state]]
    return ", ".join(parts)


def finding_text(finding: Finding) -> str:
    """One finding with its replies. An open one has its code too. Only its first line is not indented."""
    marks = [finding.severity if finding.is_open else finding.state]
    marks += ["recheck"] if finding.recheck else []
    marks += ["outdated"] if finding.outdated else []
    author = "" if finding.author == DEFAULT_AUTHOR else f" by {finding.author}"
    rows = [f"{finding.id} {', '.join(marks)} {one_line(finding.place)}{author}: {indented(finding.text).lstrip()}"]
    if finding.is_open:
        rows += _code_rows(finding)
    rows += [f"  {reply.author} replied: {indented(reply.text).lstrip()}" for reply in finding.replies]
    return "\n".join(rows)


def finding_record(finding: Finding) -> dict[str, Any]:
    """One finding as JSON has it."""
    fields = ("id", "path", "line", "end_line", "side", "severity", "text", "line_text", "outdated")
    return {name: getattr(finding, name) for name in (*fields, "state", "author", "suggestion")} | {
        "recheck": bool(finding.recheck),
        "replies": [{"author": reply.author, "text": reply.text} for reply in finding.replies],
    }


def indented(text: str, margin: str = "    ") -> str:
    """Somebody's text, set in so that none of its lines can pass for one of ours."""
    return "\n".join(margin + line for line in visible(text.replace("\r\n", "\n")).split("\n"))


def _code_rows(finding: Finding) -> Iterator[str]:
    if finding.recheck and not finding.line:
        yield f"  The file {'is no longer there' if finding.outdated else 'has changed'}."
    elif finding.recheck:
        yield from _quote("before", finding.recheck.before)
        if finding.outdated:
            yield "  now: not removed as it was" if finding.side == "old" else "  now: its place is not known"
        elif finding.recheck.before == finding.anchor.quote:
            yield "  now: the same lines, but what is round them has changed"
        else:
            yield from _quote("now deleted from" if finding.recheck.deleted else "now", finding.anchor.quote)
    else:
        yield from _quote("code", finding.anchor.quote)
    if finding.suggestion is not None:
        label = "  suggestion" if finding.suggestion_fits else "  suggestion, for the lines as they were"
        yield f"{label}:\n{indented(finding.suggestion, '  | ')}" if finding.suggestion else f"{label}: delete them"


def _quote(label: str, lines: Sequence[str]) -> Iterator[str]:
    shown = [visible(clip(line, _SHOWN_CHARACTERS)) for line in lines[:_SHOWN_LINES]]
    if len(shown) == 1:
        yield f"  {label}: {shown[0].strip()}"
    elif shown:
        yield f"  {label}:"
        yield from (f"  | {line}" for line in shown)
        if len(lines) > len(shown):
            yield "  | …"


def _replies(number: int) -> str:
    return "1 reply" if number == 1 else f"{number} replies"

"""One finding as the tools print it: as text for an agent, and as JSON."""

from collections.abc import Iterator, Sequence
from typing import Any

from diffchunk.records.model import DEFAULT_AUTHOR, Finding
from diffchunk.text.plain import clip, one_line, visible

_SHOWN_LINES = 8
_SHOWN_CHARACTERS = 300


def finding_record(finding: Finding) -> dict[str, Any]:
    return {
        "id": finding.id,
        "path": finding.path,
        "line": finding.line,
        "end_line": finding.end_line,
        "side": finding.side,
        "severity": finding.severity,
        "text": finding.text,
        "line_text": finding.line_text,
        "outdated": finding.outdated,
        "state": finding.state,
        "author": finding.author,
        "suggestion": finding.suggestion,
        "recheck": bool(finding.recheck),
        "replies": [{"author": reply.author, "text": reply.text} for reply in finding.replies],
    }


def shown_line(line: str) -> str:
    return visible(clip(line, _SHOWN_CHARACTERS))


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
    shown = [shown_line(line) for line in lines[:_SHOWN_LINES]]
    if len(shown) == 1:
        yield f"  {label}: {shown[0].strip()}"
    elif shown:
        yield f"  {label}:"
        yield from (f"  | {line}" for line in shown)
        if len(lines) > len(shown):
            yield "  | …"

"""What a finding and a reply must be like to be recorded."""

from dataclasses import replace

from diffchunk import limits
from diffchunk.errors import DiffchunkError, require_at_least, require_choice
from diffchunk.records.model import DEFAULT_AUTHOR, SEVERITIES, STATES, Anchor, Comment, Finding
from diffchunk.text.plain import as_bytes, clip, decode, one_line

_AUTHOR_CHARACTERS = 100


def valid_finding(finding: Finding) -> Finding:
    """The finding with its texts trimmed."""
    require_choice("severity", finding.severity, SEVERITIES)
    require_choice("state", finding.state, STATES)
    return replace(
        finding,
        anchor=_anchor(finding.anchor),
        text=_text("A finding's text", finding.text.strip()),
        author=_author(finding.author),
        state_by=finding.state_by and _author(finding.state_by),
        suggestion=_suggestion(finding),
    )


def valid_comment(comment: Comment) -> Comment:
    return replace(comment, text=_text("A reply", comment.text.strip()), author=_author(comment.author))


def _anchor(anchor: Anchor) -> Anchor:
    require_choice("side", anchor.side, ("new", "old"))
    if anchor.line is not None:
        require_at_least("line", anchor.line, 1)
    if anchor.line and not anchor.path:
        raise DiffchunkError("The finding has a line, but no file.", "Give file_path too.")
    if anchor.end_line and not anchor.line:
        raise DiffchunkError("The finding has end_line, but no line.", "Give its first line too.")
    if anchor.end_line:
        require_at_least("end_line", anchor.end_line, anchor.line or 1)
    if not anchor.path:
        return Anchor()
    return replace(anchor, end_line=None if anchor.end_line == anchor.line else anchor.end_line or None)


def _suggestion(finding: Finding) -> str | None:
    """An empty one suggests that the lines be deleted."""
    if finding.suggestion is None:
        return None
    if not finding.line or finding.side != "new":
        raise DiffchunkError(
            "A suggestion is the new text for some lines, and this finding has none on the new side.",
            "Name the lines to replace, or put the code in the text.",
        )
    lines = finding.suggestion.replace("\r\n", "\n").removesuffix("\n")
    return lines and _text("A suggestion", lines)


def _text(what: str, text: str) -> str:
    if not 0 < len(text) <= limits.FINDING_CHARACTERS:
        raise DiffchunkError(f"{what} has {len(text):,} characters.", f"Write 1 to {limits.FINDING_CHARACTERS:,}.")
    return decode(as_bytes(text))


def _author(name: str) -> str:
    return clip(one_line(decode(as_bytes(name.strip()))), _AUTHOR_CHARACTERS) or DEFAULT_AUTHOR

"""The discussions of a merge request, as GitLab's REST API takes them."""

from hashlib import sha1
from typing import Any

from diffchunk.git.model import NOTHING
from diffchunk.records.exports import markdown
from diffchunk.records.exports.model import Export, split_at_cap
from diffchunk.records.model import Finding, Position
from diffchunk.text.plain import as_bytes

_MOST_LINES_ABOVE = 100  # A suggestion can't reach further from its comment.


def discussions(export: Export) -> list[dict[str, Any]]:
    """The first is the summary, and each of the others is one finding."""
    single, over_cap = split_at_cap(export.new)
    return [{"body": markdown.summary(export, over_cap)}, *(_discussion(export, finding) for finding in single)]


def _discussion(export: Export, finding: Finding) -> dict[str, Any]:
    sides = export.sides
    if not (sides and export.is_inline(finding) and finding.first and finding.last and sides.old != NOTHING):
        return {"body": markdown.comment(finding, with_place=True)}
    position: dict[str, Any] = {
        "position_type": "text",
        "base_sha": sides.old,
        "head_sha": sides.new,
        "start_sha": sides.old if sides.start == NOTHING else sides.start,
        "old_path": finding.old_path or finding.path,
        "new_path": finding.path,
        **_lines(finding.last),
    }
    if finding.end_line:
        position["line_range"] = {"start": _end(finding.path, finding.first), "end": _end(finding.path, finding.last)}
    above = len(finding.anchor.numbers) - 1
    tag = f"suggestion:-{above}+0" if above <= _MOST_LINES_ABOVE else ""
    return {"body": markdown.comment(finding, tag), "position": position}


def _lines(position: Position) -> dict[str, int]:
    """GitLab takes an unchanged line only with both of its numbers."""
    old = {} if position.sign == "+" else {"old_line": position.old}
    return old | ({} if position.sign == "-" else {"new_line": position.new})


def _end(path: str, position: Position) -> dict[str, object]:
    code = f"{sha1(as_bytes(path)).hexdigest()}_{position.old}_{position.new}"
    return {"line_code": code, "type": "new" if position.sign == "+" else "old", **_lines(position)}

"""One pull request review, as GitHub's REST API takes it. GitHub refuses all of it for one comment out of place."""

from typing import Any

from diffchunk.records.exports import markdown
from diffchunk.records.exports.model import Export, split_at_cap
from diffchunk.records.model import Finding, Position


def review(export: Export) -> dict[str, Any]:
    inline, others = [], []
    for finding in export.new:
        if export.is_inline(finding) and not finding.anchor.in_large_diff:
            inline.append(finding)
        else:
            others.append(finding)
    inline, over_cap = split_at_cap(inline)
    return ({"commit_id": export.head} if export.head else {}) | {
        "event": "COMMENT",
        "body": markdown.summary(export, over_cap + others),
        "comments": [*map(_comment, inline)],
    }


def _comment(finding: Finding) -> dict[str, object]:
    assert finding.first and finding.last
    (start_line, start_side), (line, side) = _place(finding.first), _place(finding.last)
    comment = {"path": finding.path, "line": line, "side": side, "body": markdown.comment(finding, "suggestion")}
    # A range from the new side to the old may count as backwards, so such a comment stands at its last line.
    if finding.end_line and (start_side, side) != ("RIGHT", "LEFT"):
        comment |= {"start_line": start_line, "start_side": start_side}
    return comment


def _place(position: Position) -> tuple[int, str]:
    """GitHub takes an unchanged line only on its new side."""
    return (position.old, "LEFT") if position.sign == "-" else (position.new, "RIGHT")

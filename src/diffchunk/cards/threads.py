"""Findings as data. The page's script draws them, since it also draws the remarks that are made in the browser."""

import re
from hashlib import blake2b
from typing import Any

from diffchunk.cards.markup import address_of, spelled
from diffchunk.records.model import MERGED, SEVERITIES, Finding
from diffchunk.text.plain import as_bytes, one_line, visible


def threads_of(findings: list[Finding], *, old_side_is_earlier: bool) -> list[dict[str, Any]]:
    """The gravest come first."""
    ordered = sorted(dict.fromkeys(findings), key=lambda finding: SEVERITIES.index(finding.severity))
    return [_thread(finding, old_side_is_earlier) for finding in ordered]


def _thread(finding: Finding, old_side_is_earlier: bool) -> dict[str, Any]:
    anchor = finding.anchor
    # A later round has two old sides, the base and the earlier version, and a page shows one of them.
    is_other_old_side = anchor.side == "old" and anchor.earlier != old_side_is_earlier
    return {
        "id": finding.id or blake2b(as_bytes(finding.place + finding.text), digest_size=6).hexdigest(),
        "isRecorded": bool(finding.id),
        "file": address_of(anchor.path),
        "place": spelled(one_line(anchor.place)),
        "side": anchor.side,
        "first": anchor.line,
        "last": anchor.end_line or anchor.line,
        "hasRows": bool(anchor.line) and not (anchor.outdated or anchor.side == MERGED or is_other_old_side),
        "isOutdated": anchor.outdated,
        "quote": [*map(spelled, anchor.quote)],
        "before": finding.recheck and [*map(spelled, finding.recheck.before)],
        "isDeleted": bool(finding.recheck and finding.recheck.deleted),
        "author": _check_name(finding.check) if finding.check else spelled(one_line(finding.author)),
        "check": finding.check,
        "severity": finding.severity,
        "state": finding.state,
        "text": visible(finding.text),
        "suggestion": None if finding.suggestion is None else spelled(finding.suggestion),
        "suggestedFor": [*map(spelled, finding.suggested_for or ())],
        "suggestionIsStale": finding.suggestion is not None and not finding.suggestion_fits,
        "replies": [
            {"author": spelled(one_line(reply.author)), "text": visible(reply.text)} for reply in finding.replies
        ],
    }


def _check_name(check: str) -> str:
    """`brokenUses` is shown as "check: broken uses"."""
    return "check: " + re.sub("(?=[A-Z])", " ", check).lower()

"""What is exported, and the facts about a finding that several formats need."""

import re
from dataclasses import dataclass

from diffchunk.git.model import Resolved
from diffchunk.records.model import SEVERITIES, Finding
from diffchunk.records.tally import tally_by_severity
from diffchunk.text.plain import visible

_MOST_INLINE = 30  # Hosts refuse a client that makes many comments at once.


@dataclass(frozen=True)
class Export:
    """`sides` are those of the whole change, or None for a diff file. `remarks` say what the findings don't."""

    findings: list[Finding]
    sides: Resolved | None
    remarks: list[str]
    posted: frozenset[str] = frozenset()  # These are the ids of the findings that the host has already.
    has_host_diff: bool = True  # This is false where the host's hunks are known to differ from ours.

    @property
    def head(self) -> str | None:
        """The commit that the lines count in, if there is one."""
        sides = self.sides
        is_commit = sides and not sides.new_layer.changes and re.fullmatch("[0-9a-f]{40,}", sides.new)
        return sides.new if sides and is_commit else None

    @property
    def open(self) -> list[Finding]:
        """The findings that are neither fixed nor dismissed."""
        return [finding for finding in self.findings if finding.is_open]

    @property
    def new(self) -> list[Finding]:
        """The open findings that did not come from the host, and have not gone to it."""
        return [finding for finding in self.open if not finding.origin and finding.id not in self.posted]

    @property
    def tally(self) -> str:
        return tally_by_severity(self.findings)

    def is_inline(self, finding: Finding) -> bool:
        """Whether a code host has the finding's lines in its own diff."""
        if not (self.has_host_diff and finding.first and finding.last) or finding.outdated:
            return False
        if not self.sides:
            return True
        # One commit or a period may be only a part of the request, whose old side is then another.
        is_whole_branch = bool(self.sides.names)
        return bool(self.head) and (is_whole_branch or finding.first.sign == finding.last.sign == "+")


def gravest_first(findings: list[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: SEVERITIES.index(finding.severity))


def suggestion_label(finding: Finding) -> str:
    return "Suggestion" if finding.suggestion_fits else "Suggestion, for the lines as they were"


def split_at_cap(findings: list[Finding]) -> tuple[list[Finding], list[Finding]]:
    """Those that get a comment of their own, in their order, and the lesser ones for which there is no room."""
    chosen = set(map(id, gravest_first(findings)[:_MOST_INLINE]))
    return [each for each in findings if id(each) in chosen], [each for each in findings if id(each) not in chosen]


def current_lines(finding: Finding) -> tuple[int, int] | None:
    """The first and the last line, for the formats that know only the new side."""
    is_current = finding.side == "new" and not finding.outdated
    return (finding.line, finding.end_line or finding.line) if finding.line and is_current else None


def plain_message(finding: Finding) -> str:
    """The text, with what `current_lines` can't say of its place."""
    text = finding.text + (" (To be rechecked: its code has changed.)" if finding.recheck else "")
    if current_lines(finding) or not finding.line:
        return text
    return f"{'Outdated, at' if finding.outdated else 'At'} {finding.place}: {text}"


def replacement(finding: Finding) -> str | None:
    """The suggestion, if it is safe to apply to the lines as they are now."""
    if finding.suggestion is None or not (finding.suggestion_fits and current_lines(finding)):
        return None
    return finding.suggestion if visible(finding.suggestion) == finding.suggestion else None

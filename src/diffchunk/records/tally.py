"""Counting findings in words."""

from collections.abc import Sequence

from diffchunk.records.model import DISMISSED, FIXED, SEVERITIES, Finding
from diffchunk.text.plain import count


def tally_by_state(findings: Sequence[Finding]) -> str:
    """This is for whoever works on a record, as in `3 findings, 2 open (1 blocker, 1 to recheck), 1 fixed`."""
    if not findings:
        return count(0, "finding")
    blockers, rechecks = sum(finding.blocks for finding in findings), _rechecks(findings)
    of_open = [count(blockers, "blocker")] if blockers else []
    if rechecks:
        of_open.append(f"{rechecks} to recheck")
    still_open = f"{sum(finding.is_open for finding in findings)} open"
    if of_open:
        still_open += f" ({', '.join(of_open)})"
    return ", ".join([count(len(findings), "finding"), still_open, *_closed_counts(findings)])


def tally_by_severity(findings: Sequence[Finding]) -> str:
    """This is for whoever reads a review, as in `1 blocker, 2 notes (1 to be rechecked); 3 fixed`."""
    text = ", ".join(severity_counts(findings))
    if rechecks := _rechecks(findings):
        text += f" ({rechecks} to be rechecked)"
    if closed := _closed_counts(findings):
        return f"{text or 'No open findings'}; {', '.join(closed)}"
    return text or "No findings"


def severity_counts(findings: Sequence[Finding]) -> list[str]:
    """Only open findings count, and the gravest come first."""
    severities = [finding.severity for finding in findings if finding.is_open]
    return [count(severities.count(each), each) for each in SEVERITIES if each in severities]


def _closed_counts(findings: Sequence[Finding]) -> list[str]:
    states = [finding.state for finding in findings]
    return [f"{states.count(state)} {state}" for state in (FIXED, DISMISSED) if state in states]


def _rechecks(findings: Sequence[Finding]) -> int:
    return sum(bool(finding.recheck) for finding in findings if finding.is_open)

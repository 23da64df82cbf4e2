"""Broken uses as findings."""

from diffchunk.changes.model import BrokenUses
from diffchunk.records.model import WARNING, Anchor, Finding
from diffchunk.text import one_line

BROKEN_USES = "brokenUses"


def findings_of(broken: BrokenUses, severity: str = WARNING) -> list[Finding]:
    """The severity is that of the sure ones. A use that is only possibly broken never blocks."""
    kinds = ((broken.sure, severity, "broken use"), (broken.possible, WARNING, "possibly broken"))
    return [
        Finding(Anchor(use.path, use.line), f"{label}: {one_line(use.reason)}", its_severity, check=BROKEN_USES)
        for uses, its_severity, label in kinds
        for use in uses
    ]

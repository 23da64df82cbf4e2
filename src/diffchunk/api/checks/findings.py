"""What the checks share: the files that they look at, and how their findings join those of a record."""

from contextlib import suppress
from dataclasses import replace

from diffchunk.api.open_diff import OpenDiff
from diffchunk.api.reviewing.anchors import checked
from diffchunk.changes.model import BrokenUses
from diffchunk.diff.model import Section
from diffchunk.errors import DiffchunkError
from diffchunk.records.checks import BROKEN_USES
from diffchunk.records.model import DISMISSED, MERGED, WARNING, Anchor, Finding, graver
from diffchunk.text.plain import one_line


def findings_of(broken: BrokenUses, severity: str = WARNING, *, after_merge: bool = False) -> list[Finding]:
    """The severity is that of the sure ones. A use that is only possibly broken never blocks.

    With `after_merge`, the lines of the uses count in the result of a predicted merge.
    """
    kinds = ((broken.sure, severity, "broken use"), (broken.possible, WARNING, "possibly broken"))
    side, when = (MERGED, "after the merge, ") if after_merge else ("new", "")
    return [
        Finding(
            Anchor(use.path, use.line, side=side),
            f"{label}: {when}{one_line(use.reason)}",
            its_severity,
            check=BROKEN_USES,
        )
        for uses, its_severity, label in kinds
        for use in uses
    ]


def files_to_check(opened: OpenDiff, unchecked: str) -> list[Section]:
    """The included files, but for those that match the patterns in `unchecked`."""
    passed_over = set(opened.matching(unchecked)) if unchecked else set()
    return [file for file in opened.included if file not in passed_over]


def with_recorded(opened: OpenDiff, found: list[Finding], recorded: list[Finding]) -> list[Finding]:
    """A record's open findings, and then those of `found` that are neither among them nor dismissed.

    One that was marked as fixed is raised again, since a check still finds it.
    """
    standing = {known.id: known for known in recorded if known.is_open}
    new = []
    for finding in found:
        twins = [known for known in recorded if _repeats(opened, finding, known)]
        if not any(known.is_open or known.state == DISMISSED for known in twins):
            new.append(finding)
        for known in (standing[twin.id] for twin in twins if twin.is_open):
            standing[known.id] = replace(known, severity=graver(known.severity, finding.severity), check=finding.check)
    return [*standing.values(), *new]


def _repeats(opened: OpenDiff, finding: Finding, known: Finding) -> bool:
    """A recorded finding that has lost its place is known by its quote, so the other needs one for the comparison."""
    if known.outdated and (finding.path, finding.text) == (known.path, known.text):
        with suppress(DiffchunkError):
            finding = replace(finding, anchor=checked(opened, finding.anchor))
    return finding.repeats(known)

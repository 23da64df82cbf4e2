"""A review as text, Markdown or JSON. A report is for people and pipelines, so it has no budget."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from typing import Any

from diffchunk.analysis.dependencies import as_records, in_order
from diffchunk.api.anchors import placed
from diffchunk.api.levels import Level
from diffchunk.api.open_diff import OpenDiff
from diffchunk.markdown import code_span, fenced
from diffchunk.records.exports import Export
from diffchunk.records.model import Finding
from diffchunk.review.reviewer import Verdict
from diffchunk.review.run import Outcome
from diffchunk.text import count, one_line, some, visible
from diffchunk.tools.dependencies import dependency_row, manifest_row
from diffchunk.tools.files import file_row
from diffchunk.tools.summary import summary_for_people, summary_record

_ROWS = 30


def as_text(review: Outcome) -> str:
    lines = [_summary(review)]
    for title, rows in _lists(review):
        lines += [f"\n{title}:", *(f"  {row}" for row in rows)]
    if review.findings:
        lines += ["\nFindings:", *(f"  {_level(found):5} {_place(found)}: {found.text}" for found in review.findings)]
    for verdict in _notable(review):
        lines += [
            f"\n{_reviewer(verdict)} ({_files(verdict)}):",
            *(f"  {line}" for line in verdict.output.split("\n") if verdict.output),
        ]
    return visible("\n".join([*lines, "", _verdict(review)]) + "\n")


def as_markdown(review: Outcome) -> str:
    """All that comes from the diff stands in code spans and fences, where it can't become markup."""
    blocks = [f"## diffchunk review\n\n**{_verdict(review)}**"]
    if review.findings:
        rows = (f"- **{_level(found)}** {code_span(_place(found))}: {_message(found)}" for found in review.findings)
        blocks += ["### Findings", "\n".join(rows)]
    blocks += ["### Summary", fenced(_summary(review))]
    for title, listed in _lists(review):
        blocks += [f"### {title}", "\n".join(f"- {code_span(row)}" for row in listed)]
    for verdict in _notable(review):
        blocks += [
            f"### {_reviewer(verdict)}",
            code_span(_files(verdict)),
            *([fenced(verdict.output)] if verdict.output else []),
        ]
    return visible("\n\n".join(blocks) + "\n")


def as_json(review: Outcome) -> dict[str, Any]:
    opened = review.opened
    return {
        "blocked": bool(review.blocking),
        "summary": summary_record(opened),
        "findings": [*map(_finding_record, review.findings)],
        **as_records(review.manifests),
        "migrations": [{"path": file.path, "status": file.status} for file in review.migrations],
        "conflicts": review.conflicts and [{"path": c.path, "kind": c.kind} for c in review.conflicts],
        "reviewer": [asdict(verdict) for verdict in review.verdicts],
        "warnings": list(dict.fromkeys(opened.warnings + review.warnings)),
    }


def _finding_record(found: Finding) -> dict[str, object]:
    place = {"path": found.path, "line": found.line}
    return {"check": found.check, "level": _level(found), **place, "message": found.text, "severity": found.severity}


def as_export(review: Outcome, whole: OpenDiff) -> Export:
    """`whole` is all of the change with the usual context, as a code host shows it."""
    findings = [replace(finding, anchor=placed(whole, finding.anchor)) for finding in review.findings]
    return Export(findings, whole.resolved, remarks_of(review))


def remarks_of(review: Outcome) -> list[str]:
    """What the findings don't say."""
    said = [f"{_reviewer(verdict)}\n{verdict.output}".strip() for verdict in _notable(review)]
    return [*map(visible, [_verdict(review), *review.warnings, *said])]


def _summary(review: Outcome) -> str:
    notices = [warning for warning in review.warnings if warning not in review.opened.warnings]
    if remembered := sum(verdict.remembered for verdict in review.verdicts):
        notices.append(f"The reviewer passed {count(remembered, 'chunk')} before, and was not run again on that.")
    return summary_for_people(review.opened, notices).rstrip()


def _lists(review: Outcome) -> Iterator[tuple[str, list[str]]]:
    declared = [change for change in in_order(review.manifests) if not change.locked]
    listed = {change.manifest for change in declared}
    dependencies = [
        *map(dependency_row, declared),
        *(manifest_row(m) for m in review.manifests if m.path not in listed),
    ]
    for title, rows, more in (
        ("Dependencies", dependencies, review.spelling.call("list_dependency_changes")),
        ("Migrations", [*map(file_row, review.migrations)], review.spelling.call("list_files", category="migration")),
    ):
        if len(rows) > _ROWS:
            yield title, [*rows[:_ROWS], f"and {len(rows) - _ROWS} more: {more}"]
        elif rows:
            yield title, rows
    if review.conflicts is not None:
        yield "Predicted conflicts", [f"{one_line(c.path)}: {c.kind}" for c in review.conflicts] or ["none"]


def _notable(review: Outcome) -> list[Verdict]:
    """The verdicts that have more to say than their findings, each with just that."""
    verdicts = (replace(verdict, output=review.split(verdict)[1]) for verdict in review.verdicts)
    return [verdict for verdict in verdicts if verdict.output or verdict.failure]


def _reviewer(verdict: Verdict) -> str:
    return f"Reviewer, chunk {verdict.chunk}" + (f", blocks: {verdict.failure}" if verdict.failure else "")


def _files(verdict: Verdict) -> str:
    return some([*map(one_line, verdict.files)], 3) or "text between files"


def _message(finding: Finding) -> str:
    """Only these checks say nothing that comes from the code or from a reviewer."""
    is_fixed_text = finding.check in (
        "conflictMarkers",
        "privateKeys",
        "largeFiles",
        "migrationEdits",
        "mergeConflicts",
    )
    return finding.text if is_fixed_text else code_span(finding.text)


def _level(finding: Finding) -> Level:
    return Level.BLOCK if finding.blocks else Level.WARN


def _place(finding: Finding) -> str:
    """It is one that a terminal can link. The text says if it is after the merge."""
    return one_line(replace(finding.anchor, side="new").place)


def _verdict(review: Outcome) -> str:
    warnings = sum(not finding.blocks for finding in review.findings)
    if review.reviewer_did_not_start:
        return "Blocked: the review command could not be started. Check diffchunk.reviewCommand and the PATH."
    if review.blocking:
        return f"Blocked: {count(review.blocking, 'blocking finding')}."
    return f"Passed, with {count(warnings, 'warning')}." if warnings else "Passed."

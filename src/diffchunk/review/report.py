"""A review as text, Markdown or JSON. Only the text keeps to a budget, since the others are for pipelines."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from typing import Any

from diffchunk.analysis.dependencies import as_records, in_order
from diffchunk.api.checks.levels import Level
from diffchunk.api.open_diff import OpenDiff
from diffchunk.api.reviewing.anchors import placed
from diffchunk.chunking.budget import Budget
from diffchunk.records.checks import (
    CONFLICT_MARKERS,
    LARGE_FILES,
    MERGE_CONFLICTS,
    MIGRATION_EDITS,
    PRIVATE_KEYS,
)
from diffchunk.records.exports import Export
from diffchunk.records.exports.markdown import prose, reply, suggested
from diffchunk.records.model import MERGED, NOTE, Finding
from diffchunk.records.tally import severity_counts
from diffchunk.review.reviewer import Verdict
from diffchunk.review.run import Outcome
from diffchunk.review.shortening import rows_that_fit
from diffchunk.text.markdown import code_span, fenced
from diffchunk.text.plain import count, one_line, some, visible
from diffchunk.tools.dependencies import dependency_row, manifest_row
from diffchunk.tools.files import file_row
from diffchunk.tools.finding_text import finding_record
from diffchunk.tools.fitting import LISTING_SHARE
from diffchunk.tools.merges import conflict_record, conflict_row
from diffchunk.tools.summary import summary_for_people, summary_record

_ROWS = 30
_RECORDED_FIELDS = ("id", "author", "side", "end_line", "recheck", "suggestion", "replies")
# Only these checks say nothing that comes from the code or from a reviewer.
_CHECKS_WITH_FIXED_TEXT = (CONFLICT_MARKERS, PRIVATE_KEYS, LARGE_FILES, MIGRATION_EDITS, MERGE_CONFLICTS)


def as_text(review: Outcome, budget: Budget) -> str:
    """If not all fits, the findings come first, then the reviewer's other words, the summary and the lists."""
    summary = visible(_summary(review)).split("\n")
    lists = [visible(line) for title, rows in _lists(review) for line in _titled(title, rows)]
    findings = [*map(_finding_row, review.findings)]
    said = [
        visible(line)
        for verdict in _notable(review)
        for line in _titled(
            f"{_reviewer(verdict)} ({_files(verdict)})", verdict.output.split("\n") if verdict.output else []
        )
    ]

    def joined(*ending: str) -> str:
        listed = ["", "Findings:", *findings] if findings else []
        return "\n".join([*summary, *lists, *listed, *said, "", *ending, _verdict(review)]) + "\n"

    if budget.fits(whole := joined()):
        return whole
    others = len(summary + lists + said)
    room = budget.share(LISTING_SHARE).less(f"\nFindings:\n\n{_left_out(len(findings), others)}\n{_verdict(review)}\n")
    first_findings = rows_that_fit(review.findings, _finding_row, room.share(0.7))
    said, rest = _first_lines(said, room.less("\n".join([*first_findings, ""])), 0.7)
    summary, rest = _first_lines(summary, rest, 1)
    lists, _ = _first_lines(lists, rest, 1)
    # The findings get the room that the rest did not need.
    findings = rows_that_fit(review.findings, _finding_row, room.less("\n".join([*said, *summary, *lists, ""])))
    return joined(_left_out(len(review.findings) - len(findings), others - len(summary + lists + said)))


def _titled(title: str, rows: list[str]) -> list[str]:
    return ["", f"{title}:", *(f"  {row}" for row in rows)]


def _finding_row(finding: Finding) -> str:
    lines = [f"  {_label(finding):5} {_place(finding)}{_standing(finding)}: {one_line(finding.text)}"]
    if finding.suggestion is not None:
        lines.append(f"Suggestion: {finding.suggestion or 'remove these lines.'}")
    lines += [f"{said.author} wrote: {said.text}" for said in finding.replies]
    return "\n        ".join(map(one_line, lines))


def _first_lines(lines: list[str], room: Budget, share: float) -> tuple[list[str], Budget]:
    """The lines that fit in a share of the room, and what is left of the room."""
    kept, own = [], room.share(share)
    for line in lines:
        if (own := own.less(line + "\n")).overdrawn:
            break
        kept.append(line)
    return kept, room.less("\n".join([*kept, ""]))


def _left_out(findings: int, lines: int) -> str:
    counts = [count(number, noun) for number, noun in ((findings, "finding"), (lines, "other line")) if number]
    return f"[No room for {' and '.join(counts) or 'whole lines'}. DIFFCHUNK_MAX_TOKENS=0 or --max-tokens 0 gives all.]"


def as_markdown(review: Outcome) -> str:
    """All that comes from the diff stands in code spans and fences, where it can't become markup."""
    blocks = [f"## diffchunk review\n\n**{_verdict(review)}**"]
    if rows := [f"- {_heading(found)}: {_message(found)}" for found in review.findings if not found.id]:
        blocks += ["### Findings", "\n".join(rows)]
    if recorded := [found for found in review.findings if found.id]:
        blocks.append("### Findings of the record")
    for found in recorded:
        blocks += [_heading(found), prose(found.text), *suggested(found), *map(reply, found.replies)]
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


def _heading(finding: Finding) -> str:
    return f"**{_label(finding)}** {code_span(_place(finding))}{_standing(finding)}"


def as_json(review: Outcome) -> dict[str, Any]:
    opened = review.opened
    return {
        "blocked": bool(review.blocking),
        "summary": summary_record(opened),
        "findings": [*map(_finding_record, review.findings)],
        **as_records(review.manifests),
        "migrations": [{"path": file.path, "status": file.status} for file in review.migrations],
        "conflicts": review.conflicts and [*map(conflict_record, review.conflicts)],
        "reviewer": [asdict(verdict) for verdict in review.verdicts],
        "warnings": list(dict.fromkeys(opened.warnings + review.warnings)),
    }


def _finding_record(found: Finding) -> dict[str, object]:
    """A finding of a record has more to say than one of a check."""
    record: dict[str, object] = {
        "check": found.check,
        "level": _level(found),
        "path": found.path,
        "line": found.line,
        "message": found.text,
        "severity": found.severity,
    }
    if found.id:
        recorded = finding_record(found)
        record |= {name: recorded[name] for name in _RECORDED_FIELDS}
    return record


def as_export(review: Outcome, whole: OpenDiff) -> Export:
    """`whole` is all of the change with the usual context, as a code host shows it. A record has placed its own."""
    findings = [found if found.id else replace(found, anchor=placed(whole, found.anchor)) for found in review.findings]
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
        yield "Predicted conflicts", [*map(conflict_row, review.conflicts)] or ["none"]


def _notable(review: Outcome) -> list[Verdict]:
    """The verdicts that have more to say than their findings, each with just that."""
    verdicts = (replace(verdict, output=review.split(verdict)[1]) for verdict in review.verdicts)
    return [verdict for verdict in verdicts if verdict.output or verdict.failure]


def _reviewer(verdict: Verdict) -> str:
    return f"Reviewer, chunk {verdict.chunk}" + (f", blocks: {verdict.failure}" if verdict.failure else "")


def _files(verdict: Verdict) -> str:
    return some([*map(one_line, verdict.files)], 3) or "text between files"


def _message(finding: Finding) -> str:
    return finding.text if finding.check in _CHECKS_WITH_FIXED_TEXT else code_span(one_line(finding.text))


def _level(finding: Finding) -> Level:
    return Level.BLOCK if finding.blocks else Level.WARN


def _label(finding: Finding) -> str:
    return NOTE if finding.severity == NOTE else _level(finding)


def _place(finding: Finding) -> str:
    """It is one that a terminal can link. The text says if it is after the merge."""
    return one_line(replace(finding.anchor, side="new").place if finding.side == MERGED else finding.place)


def _standing(finding: Finding) -> str:
    """A record's finding has an id, and its code may have changed since it was last confirmed."""
    return f" ({finding.id}{', to be rechecked' if finding.recheck else ''})" if finding.id else ""


def _verdict(review: Outcome) -> str:
    if review.reviewer_did_not_start:
        return "Blocked: the review command could not be started. Check diffchunk.reviewCommand and the PATH."
    if review.blocking:
        return f"Blocked: {count(review.blocking, 'blocking finding')}."
    counts = severity_counts(review.findings)
    return f"Passed, with {' and '.join(counts)}." if counts else "Passed."

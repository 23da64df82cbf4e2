"""A review as text, Markdown or JSON. A report is for people and pipelines, so it has no budget."""

import re
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from diffchunk.analysis.dependencies import as_records, in_order
from diffchunk.review.checks import Finding
from diffchunk.review.policy import Level
from diffchunk.review.reviewer import Verdict
from diffchunk.review.run import Review
from diffchunk.text import count, one_line, some, visible
from diffchunk.tools.dependencies import dependency_row, manifest_row
from diffchunk.tools.files import file_row
from diffchunk.tools.summary import summary_for_people, summary_record

_ROWS = 30


def as_text(review: Review) -> str:
    lines = [_summary(review)]
    for title, rows in _lists(review):
        lines += [f"\n{title}:", *(f"  {row}" for row in rows)]
    if review.findings:
        lines += ["\nFindings:", *(f"  {found.level:5} {_place(found)}: {found.message}" for found in review.findings)]
    for verdict in _notable(review):
        lines += [
            f"\n{_reviewer(verdict)} ({_files(verdict)}):",
            *(f"  {line}" for line in verdict.output.split("\n") if verdict.output),
        ]
    return visible("\n".join([*lines, "", _verdict(review)]) + "\n")


def as_markdown(review: Review) -> str:
    """All that comes from the diff stands in code spans and fences, where it can't become markup."""
    blocks = [f"## diffchunk review\n\n**{_verdict(review)}**"]
    if review.findings:
        rows = (f"- **{found.level}** {_code(_place(found))}: {_message(found)}" for found in review.findings)
        blocks += ["### Findings", "\n".join(rows)]
    blocks += ["### Summary", _fenced(_summary(review))]
    for title, listed in _lists(review):
        blocks += [f"### {title}", "\n".join(f"- {_code(row)}" for row in listed)]
    for verdict in _notable(review):
        blocks += [
            f"### {_reviewer(verdict)}",
            _code(_files(verdict)),
            *([_fenced(verdict.output)] if verdict.output else []),
        ]
    return visible("\n\n".join(blocks) + "\n")


def as_json(review: Review) -> dict[str, Any]:
    opened = review.opened
    return {
        "blocked": bool(review.blocking),
        "summary": summary_record(opened),
        "findings": [asdict(finding) for finding in review.findings],
        **as_records(review.manifests),
        "migrations": [{"path": file.path, "status": file.status} for file in review.migrations],
        "conflicts": review.conflicts and [{"path": c.path, "kind": c.kind} for c in review.conflicts],
        "reviewer": [asdict(verdict) for verdict in review.verdicts],
        "warnings": list(dict.fromkeys(opened.warnings + review.warnings)),
    }


def _summary(review: Review) -> str:
    notices = [warning for warning in review.warnings if warning not in review.opened.warnings]
    return summary_for_people(review.opened, notices).rstrip()


def _lists(review: Review) -> Iterator[tuple[str, list[str]]]:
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


def _notable(review: Review) -> list[Verdict]:
    return [verdict for verdict in review.verdicts if verdict.output or verdict.failure]


def _reviewer(verdict: Verdict) -> str:
    return f"Reviewer, chunk {verdict.chunk}" + (f", blocks: {verdict.failure}" if verdict.failure else "")


def _files(verdict: Verdict) -> str:
    return some([*map(one_line, verdict.files)], 3) or "text between files"


def _message(finding: Finding) -> str:
    """The reason for a broken use holds names from the code."""
    return _code(finding.message) if finding.check == "brokenUses" else finding.message


def _place(finding: Finding) -> str:
    return one_line(finding.path) + (f":{finding.line}" if finding.line else "")


def _verdict(review: Review) -> str:
    warnings = sum(finding.level is Level.WARN for finding in review.findings)
    if review.blocking:
        return f"Blocked: {count(review.blocking, 'blocking finding')}."
    return f"Passed, with {count(warnings, 'warning')}." if warnings else "Passed."


def _ticks(text: str, least: int) -> str:
    return "`" * max(least, 1 + max(map(len, re.findall("`+", text)), default=0))


def _code(text: str) -> str:
    ticks, gap = _ticks(text, 1), " " if "`" in text else ""
    return f"{ticks}{gap}{text}{gap}{ticks}"


def _fenced(text: str) -> str:
    return f"{_ticks(text, 3)}text\n{text}\n{_ticks(text, 3)}"

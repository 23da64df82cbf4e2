"""Findings in the formats that code hosts and other tools take. Nothing here posts anything."""

import json
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from hashlib import sha1, sha256
from typing import Any
from urllib.parse import quote

from diffchunk.git.model import NOTHING, Resolved
from diffchunk.markdown import as_text, code_span, fenced
from diffchunk.records.model import SEVERITIES, Finding, Position
from diffchunk.text import as_bytes, count, one_line, visible
from diffchunk.version import __version__

_GITHUB_BODY = 65_000
_GITHUB_REMARKS = 12_000  # Escaped as Markdown, a text can be several times as long.
_SARIF_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_SARIF_LEVELS = dict(zip(SEVERITIES, ("error", "warning", "note"), strict=True))
_RDJSON_LEVELS = dict(zip(SEVERITIES, ("ERROR", "WARNING", "INFO"), strict=True))


@dataclass(frozen=True)
class Export:
    """`sides` are those of the whole change, or None for a diff file. `remarks` say what the findings don't."""

    findings: list[Finding]
    sides: Resolved | None
    remarks: list[str]

    @property
    def head(self) -> str | None:
        """The commit that the lines count in, if there is one."""
        sides = self.sides
        is_commit = sides and not sides.new_layer.changes and re.fullmatch("[0-9a-f]{40,}", sides.new)
        return sides.new if sides and is_commit else None

    def is_inline(self, finding: Finding) -> bool:
        """Whether a code host has the finding's lines in its own diff."""
        return bool(finding.first and not finding.outdated and (self.head or not self.sides))


def as_markdown(export: Export) -> str:
    return "## diffchunk review\n\n" + _body(export, export.findings, with_lines=True)


def _github(export: Export) -> object:
    comments = []
    for finding in filter(export.is_inline, export.findings):
        side = "LEFT" if finding.side == "old" else "RIGHT"
        comment = {
            "path": finding.path,
            "line": finding.end_line or finding.line,
            "side": side,
            "body": _comment(finding),
        }
        comments.append(comment | ({"start_line": finding.line, "start_side": side} if finding.end_line else {}))
    others = [finding for finding in export.findings if not export.is_inline(finding)]
    if len(remarks := as_bytes("\n\n".join(export.remarks))) > _GITHUB_REMARKS:
        start = remarks[:_GITHUB_REMARKS].decode("utf-8", "ignore")
        export = replace(export, remarks=[start, "The rest did not fit here. The Markdown format has all."])
    body = _body(export, others)
    while others and len(as_bytes(body)) > _GITHUB_BODY:
        others = others[: len(others) * 9 // 10]
        left = len(export.findings) - len(comments) - len(others)
        body = (
            _body(export, others) + f"\n{count(left, 'more finding')} did not fit here. The Markdown export has all.\n"
        )
    return ({"commit_id": export.head} if export.head else {}) | {
        "event": "COMMENT",
        "body": body,
        "comments": comments,
    }


def _gitlab(export: Export) -> object:
    """One discussion for the summary, and one for each finding."""
    discussions: list[dict[str, Any]] = [{"body": _body(export, [])}]
    sides = export.sides
    for finding in export.findings:
        if not (sides and export.is_inline(finding) and finding.first and finding.last and sides.old != NOTHING):
            discussions.append({"body": _item(finding)})
            continue
        position: dict[str, Any] = {"position_type": "text", "base_sha": sides.old, "head_sha": sides.new}
        position["start_sha"] = sides.old if sides.start == NOTHING else sides.start
        position |= {"old_path": finding.old_path or finding.path, "new_path": finding.path} | _gitlab_lines(
            finding.last
        )
        if finding.end_line:
            ends = {"start": finding.first, "end": finding.last}
            position["line_range"] = {name: _gitlab_end(finding.path, end) for name, end in ends.items()}
        discussions.append({"body": _comment(finding), "position": position})
    return discussions


def _gitlab_lines(position: Position) -> dict[str, int]:
    old = {} if position.sign == "+" else {"old_line": position.old}
    return old | ({} if position.sign == "-" else {"new_line": position.new})


def _gitlab_end(path: str, position: Position) -> dict[str, object]:
    code = f"{sha1(as_bytes(path)).hexdigest()}_{position.old}_{position.new}"
    return {"line_code": code, "type": "new" if position.sign == "+" else "old", **_gitlab_lines(position)}


def _sarif(export: Export) -> object:
    rules = [
        {"id": severity}
        | {field: {"text": f"A reviewer's {severity}."} for field in ("shortDescription", "fullDescription", "help")}
        for severity in SEVERITIES
    ]
    results = []
    times: Counter[str] = Counter()
    for finding in export.findings:
        first, last = _current_lines(finding) or (1, 1)
        columns = len(finding.line_text.encode("utf-16-le", "replace")) // 2 if first == last == finding.line else 0
        region = {"startLine": first, "startColumn": 1, "endLine": last} | (
            {"endColumn": columns + 1} if columns else {}
        )
        location = {"artifactLocation": {"uri": quote(as_bytes(finding.path))}, "region": region}
        fingerprint = sha256(as_bytes("\n".join([finding.path, finding.line_text.strip(), finding.text]))).hexdigest()
        times[fingerprint] += 1
        text = _message(finding)
        results.append(
            {
                "ruleId": finding.severity,
                "level": _SARIF_LEVELS[finding.severity],
                "message": {"text": re.sub(r"[\\\[\]]", r"\\\g<0>", text) if "](" in text else text},
                "locations": [{"physicalLocation": location}],
                "partialFingerprints": {"primaryLocationLineHash": f"{fingerprint[:32]}:{times[fingerprint]}"},
            }
        )
    notes = [{"level": "note", "message": {"text": remark}} for remark in export.remarks]
    run = {
        "tool": {"driver": {"name": "diffchunk", "version": __version__, "rules": rules}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notes}],
        "results": results,
    }
    return {"$schema": _SARIF_SCHEMA, "version": "2.1.0", "runs": [run]}


def _rdjson(export: Export) -> object:
    diagnostics = []
    for finding in export.findings:
        location: dict[str, object] = {"path": finding.path}
        if lines := _current_lines(finding):
            location["range"] = {"start": {"line": lines[0]}, "end": {"line": lines[1]}}
        diagnostics.append(
            {"message": _message(finding), "location": location, "severity": _RDJSON_LEVELS[finding.severity]}
        )
    return {"source": {"name": "diffchunk"}, "diagnostics": diagnostics}


def _current_lines(finding: Finding) -> tuple[int, int] | None:
    """SARIF and rdjson know only the new side."""
    is_current = finding.side == "new" and not finding.outdated
    return (finding.line, finding.end_line or finding.line) if finding.line and is_current else None


def _message(finding: Finding) -> str:
    if _current_lines(finding) or not finding.line:
        return finding.text
    return f"{'Outdated, at' if finding.outdated else 'At'} {finding.place}: {finding.text}"


def _body(export: Export, findings: list[Finding], *, with_lines: bool = False) -> str:
    current = [finding.severity for finding in export.findings if not finding.outdated]
    tally = [count(current.count(severity), severity) for severity in SEVERITIES if severity in current]
    tally += [f"{outdated} outdated"] if (outdated := len(export.findings) - len(current)) else []
    blocks = [f"**{', '.join(tally) or 'No findings'}.**", *map(as_text, export.remarks)]
    ordered = sorted(findings, key=lambda finding: (finding.outdated, SEVERITIES.index(finding.severity)))
    return "\n\n".join(blocks + [_item(finding, with_lines) for finding in ordered]) + "\n"


def _item(finding: Finding, with_line: bool = False) -> str:
    blocks = [f"**{finding.severity}**{' (outdated)' if finding.outdated else ''} {code_span(one_line(finding.place))}"]
    blocks += [fenced(visible(finding.line_text[:300]))] if with_line and finding.line_text.strip() else []
    return "\n\n".join([*blocks, as_text(visible(finding.text))])


def _comment(finding: Finding) -> str:
    return f"**{finding.severity}**\n\n{as_text(visible(finding.text))}"


_AS_JSON: dict[str, Callable[[Export], object]] = {
    "github": _github,
    "gitlab": _gitlab,
    "sarif": _sarif,
    "rdjson": _rdjson,
}
JSON_FORMATS = tuple(_AS_JSON)
FORMATS = ("markdown", *JSON_FORMATS)


def exported(export: Export, format: str) -> str:
    return as_markdown(export) if format == "markdown" else json.dumps(_AS_JSON[format](export), indent=1) + "\n"

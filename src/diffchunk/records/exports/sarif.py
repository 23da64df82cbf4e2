"""A SARIF 2.1.0 log, for code scanning. Each check is a rule."""

import re
from collections import Counter
from typing import Any
from urllib.parse import quote

from diffchunk.records.checks import (
    BROKEN_USES,
    CONFLICT_MARKERS,
    LARGE_FILES,
    MERGE_CONFLICTS,
    MIGRATION_EDITS,
    PRIVATE_KEYS,
    REVIEWER,
)
from diffchunk.records.exports import markers
from diffchunk.records.exports.model import Export, current_lines, plain_message, replacement
from diffchunk.records.model import BLOCKER, NOTE, WARNING, Finding
from diffchunk.slips.model import DEBUG_LEFTOVERS, DISABLED_TESTS, SECRET_FILES
from diffchunk.text.plain import as_bytes
from diffchunk.version import __version__

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_LEVELS = {BLOCKER: "error", WARNING: "warning", NOTE: "note"}
_NO_CHECK = "review"
_RULES = {
    _NO_CHECK: "A reviewer recorded this finding.",
    REVIEWER: "The review command reported this.",
    BROKEN_USES: "The change breaks a use of a definition.",
    CONFLICT_MARKERS: "The change adds a conflict marker.",
    DEBUG_LEFTOVERS: "The change adds code that is meant for debugging.",
    DISABLED_TESTS: "The change turns a test off.",
    LARGE_FILES: "The change adds a large file.",
    MERGE_CONFLICTS: "The change will conflict with its base.",
    MIGRATION_EDITS: "The change edits a migration that may have run already.",
    PRIVATE_KEYS: "The change adds a private key.",
    SECRET_FILES: "The change adds a file of a kind that holds secrets.",
}


def log(export: Export) -> dict[str, Any]:
    results = []
    times: Counter[str] = Counter()
    for finding in export.open:
        name = markers.lasting_id(finding)
        times[name] += 1
        results.append(_result(finding) | {"partialFingerprints": {"primaryLocationLineHash": f"{name}:{times[name]}"}})
    rules = [*map(_rule, dict.fromkeys(finding.check or _NO_CHECK for finding in export.open))]
    notes = [{"level": "note", "message": _message(remark)} for remark in export.remarks]
    run = {
        "tool": {"driver": {"name": "diffchunk", "version": __version__, "rules": rules}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notes}],
        "results": results,
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _rule(check: str) -> dict[str, object]:
    about = {"text": _RULES.get(check, f"The check {check} found this.")}
    return {"id": check, "shortDescription": about, "fullDescription": about, "help": about}


def _result(finding: Finding) -> dict[str, Any]:
    """Code scanning wants a place for each result, so one about the whole change stands at the top folder."""
    first, last = current_lines(finding) or (1, 1)
    region = {"startLine": first, "startColumn": 1, "endLine": last}
    if current_lines(finding) and first == last and finding.line_text:
        region["endColumn"] = len(finding.line_text.encode("utf-16-le", "replace")) // 2 + 1
    file = {"uri": quote(as_bytes(finding.path)) or "."}
    result: dict[str, Any] = {
        "ruleId": finding.check or _NO_CHECK,
        "level": _LEVELS[finding.severity],
        "message": _message(plain_message(finding)),
        "locations": [{"physicalLocation": {"artifactLocation": file, "region": region}}],
    }
    if (text := replacement(finding)) is not None:
        # A region without columns stops before its last line end, which a removal must take too.
        lines = {"startLine": first, "endLine": last} | ({} if text else {"endLine": last + 1, "endColumn": 1})
        change = {"deletedRegion": lines, "insertedContent": {"text": text}}
        result["fixes"] = [{"artifactChanges": [{"artifactLocation": file, "replacements": [change]}]}]
    return result


def _message(text: str) -> dict[str, str]:
    """In SARIF, braces make a placeholder and brackets make a link."""
    text = text.replace("{", "{{").replace("}", "}}")
    return {"text": re.sub(r"[\\\[\]]", r"\\\g<0>", text) if "](" in text else text}

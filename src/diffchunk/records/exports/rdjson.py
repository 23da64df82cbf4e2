"""reviewdog's diagnostics. reviewdog posts each message as Markdown."""

from diffchunk.records.exports.markdown import prose
from diffchunk.records.exports.model import Export, current_lines, plain_message, replacement
from diffchunk.records.model import BLOCKER, NOTE, WARNING, Finding

_LEVELS = {BLOCKER: "ERROR", WARNING: "WARNING", NOTE: "INFO"}


def result(export: Export) -> dict[str, object]:
    return {"source": {"name": "diffchunk"}, "diagnostics": [*map(_diagnostic, export.new)]}


def _diagnostic(finding: Finding) -> dict[str, object]:
    location: dict[str, object] = {"path": finding.path} if finding.path else {}
    found = {"message": prose(plain_message(finding)), "location": location, "severity": _LEVELS[finding.severity]}
    extras: dict[str, object] = {"code": {"value": finding.check}} if finding.check else {}
    if lines := current_lines(finding):
        location["range"] = {"start": {"line": lines[0]}, "end": {"line": lines[1]}}
    if (text := replacement(finding)) is not None:
        extras["suggestions"] = [{"range": location["range"], "text": text}]
    return {**found, **extras}

"""Workflow commands of GitHub Actions. They need no token, so they work for a pull request from a fork."""

from diffchunk.records.exports.model import Export, current_lines, gravest_first, plain_message, suggestion_label
from diffchunk.records.model import BLOCKER, NOTE, WARNING, Finding
from diffchunk.text.plain import visible

_COMMANDS = {BLOCKER: "error", WARNING: "warning", NOTE: "notice"}
_IN_MESSAGES = str.maketrans({"%": "%25", "\n": "%0A"})
_IN_PROPERTIES = _IN_MESSAGES | str.maketrans({":": "%3A", ",": "%2C"})


def as_annotations(export: Export) -> str:
    """GitHub shows only the first few annotations of a step, so the summary and the gravest come first."""
    summary = _command("notice", {"title": "diffchunk"}, "\n".join([f"{export.tally}.", *export.remarks]))
    return "".join([summary, *map(_annotation, gravest_first(export.open))])


def _annotation(finding: Finding) -> str:
    properties = {"title": f"diffchunk: {finding.check or finding.severity}"}
    if finding.path:
        properties["file"] = finding.path
    if lines := current_lines(finding):
        properties |= {"line": str(lines[0]), "endLine": str(lines[1])}
    suggestion = f"\n\n{suggestion_label(finding)}:\n{finding.suggestion}" if finding.suggestion else ""
    return _command(_COMMANDS[finding.severity], properties, plain_message(finding) + suggestion)


def _command(name: str, properties: dict[str, str], message: str) -> str:
    """A command is one line, so users' text can't start another."""
    listed = ",".join(f"{key}={visible(value).translate(_IN_PROPERTIES)}" for key, value in properties.items())
    return f"::{name} {listed}::{visible(message).translate(_IN_MESSAGES)}\n"

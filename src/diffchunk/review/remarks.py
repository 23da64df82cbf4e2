"""Findings in a reviewer's output: lines of the form `path:line: [severity:] text`."""

import re
from collections.abc import Container

from diffchunk.records.checks import REVIEWER
from diffchunk.records.model import BLOCKER, NOTE, WARNING, Anchor, Finding

_REMARK = re.compile(
    r"\s*(?:[-*] |\d+\. )?[`*]*(?P<path>\S.{0,500}?):(?P<line>[1-9]\d{0,8})(?:-\d+|:\d+)?[`*]*:[`*]*\s+"
    r"(?:\[?(?P<severity>blocker|error|warning|warn|note|info|nit)(?:\]:?|:)\s*)?(?P<text>\S.*)",
    re.IGNORECASE,
)
_SEVERITIES = {"blocker": BLOCKER, "note": NOTE, "info": NOTE, "nit": NOTE}


def split_output(output: str, paths: Container[str]) -> tuple[list[Finding], str]:
    """The findings about these files, and the rest of the output."""
    findings, rest = [], []
    for line in output.split("\n"):
        match = _REMARK.fullmatch(line.rstrip())
        written = match["path"].replace("\\", "/") if match else ""
        path = next(
            (name for name in (written, written.removeprefix("./"), written.removeprefix("b/")) if name in paths), None
        )
        if not (match and path):
            rest.append(line)
            continue
        severity = _SEVERITIES.get((match["severity"] or "").lower(), WARNING)
        findings.append(Finding(Anchor(path, int(match["line"])), match["text"], severity, check=REVIEWER))
    return findings, "\n".join(rest).strip("\n")

"""The function name after `@@`: the nearest line above the hunk that starts a definition."""

import re
from functools import cache

_MODIFIERS = rb"(?:(?:export|default|declare|abstract|public|private|protected|static|async|override|readonly)\s+)*+"
_NOT_A_NAME = (
    rb"(?!(?:if|else|for|foreach|while|do|switch|case|catch|try|return|throw|new|await|yield|assert)\b"
    rb"|(?:super|this|with|using|lock|synchronized)\s*\()"
)
_SCRIPT = (
    rb"\s*+" + _MODIFIERS + rb"(?:function\b|(?:class|interface|enum|namespace)\s+[\w$]"
    rb"|(?:(?:const|let|var)\s+)?[\w$.]++\s*+(?::[^=]*+)?[=:]\s*+(?:async\s*+)?"
    rb"(?:function\b|(?:<[^>]*+>)?\([^()]*+\)\s*+(?::[^=]*+)?=>\s*+[{(]?\s*$|[\w$]++\s*+=>\s*+[{(]?\s*$)"
    rb"|" + _NOT_A_NAME + rb"(?:[gs]et\s+|\*\s*)?#?[\w$]++\s*+(?:<[^>]*+>)?\([^()'\"`]*+\)\s*+(?::[^{;=]*+)?\{\s*$)"
    rb"|(?:export\s+)?(?:const|let|var|type)\s.*[{(\[]\s*$"
)
_JAVA = (
    rb"\s*+" + _NOT_A_NAME + rb"(?:(?:[a-z-]++\s++)*?(?:class|enum|interface|record|struct)\s+\w"
    rb"|(?:[A-Za-z_<&?][\w\[\]?&<>.,]*+\s++)+[A-Za-z_]\w*+\s*+\([^;]*$)"
)
_C = rb"(?![A-Za-z_]\w*+:\s*(?:$|/[/*]))(?:::\s*)?[A-Za-z_]"
_BY_ENDINGS = {
    "py pyi": rb"\s*+(?:class|def|async\s+def)\s",
    "js jsx mjs cjs ts tsx mts cts": _SCRIPT,
    "go": rb"func\b|type\s.*\b(?:struct|interface)\b",
    "rs": rb'\s*+(?:pub(?:\([^)]*\))?\s+)?(?:(?:default|async|const|unsafe|extern(?:\s+"[^"]*")?)\s+)*'
    rb"(?:fn|struct|enum|union|mod|trait|impl|macro_rules!)[<\s](?!.*;\s*$)",
    "java cs": _JAVA,
    "c h cc cpp cxx hpp hh": _C,
    "rb": rb"\s*+(?:class|module|def)\s",
    "md markdown": rb" {0,3}#{1,6}\s",
}
_PATTERNS = {ending: pattern for endings, pattern in _BY_ENDINGS.items() for ending in endings.split()}
_ANY_OTHER = rb"[A-Za-z_$]"
_HUNK = re.compile(rb"\n(@@ -(\d+)(,\d+)? \+[\d,]+ @@)[^\n]*")
_HEADING_BYTES = 80


@cache
def _definition(ending: str) -> re.Pattern[bytes]:
    return re.compile(_PATTERNS.get(ending, _ANY_OTHER))


def with_headings(hunks: bytes, path: bytes, old: bytes) -> bytes:
    """`hunks` starts with the LF before its first `@@` line."""
    starts = _definition(path.rpartition(b".")[2].decode("ascii", "replace").lower()).match
    lines = old.split(b"\n")
    heading, searched = b"", 0

    def rewrite(hunk: re.Match[bytes]) -> bytes:
        nonlocal heading, searched
        above = int(hunk[2]) if hunk[3] == b",0" else max(0, int(hunk[2]) - 1)
        for at in range(above - 1, searched - 1, -1):
            if starts(lines[at], 0, 400):
                heading = b" " + lines[at].strip()[:_HEADING_BYTES].decode("utf-8", "ignore").rstrip().encode()
                break
        searched = above
        return b"\n" + hunk[1] + heading

    return _HUNK.sub(rewrite, hunks)

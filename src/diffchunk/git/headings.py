"""The function name after `@@`: the nearest line above the hunk that starts a definition which is still open."""

import re
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

_MODIFIERS = rb"(?>(?:export|default|declare|abstract|public|private|protected|static|async|override|readonly)\s+)*+"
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
    rb"|\s*+(?:describe|context|suite|it|test|(?:before|after)(?:Each|All))[\w.]*+\(.*[{(,]\s*$"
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
_FLAT = ("md", "markdown", "c", "h", "cc", "cpp", "cxx", "hpp", "hh")  # Their indentation does not show what is open.
# These lines close nothing, however little they are indented: the rest of a header, a comment, a label, a clause.
_PASSED_OVER = re.compile(rb"[)\]>].*[:{(]\s*$|\} ?[:),].*[{(]\s*$|[{#]|/[/*]|\w+:\s*$|(?:where|rescue|ensure)\b").match
_FURTHEST = 3000  # A heading is looked for within this many lines.


_Matcher = Callable[[bytes, int, int], object]


class _Found(NamedTuple):
    """The index of the heading of the hunk before, or -1, and how many lines stand above that hunk."""

    line: int
    searched: int


@cache
def _definition(ending: str) -> re.Pattern[bytes]:
    return re.compile(_PATTERNS.get(ending, _ANY_OTHER))


def with_headings(hunks: bytes, path: bytes, old: bytes) -> bytes:
    """`hunks` starts with the LF before its first `@@` line."""
    ending = path.rpartition(b".")[2].decode("ascii", "replace").lower()
    if ending not in _PATTERNS and b"\n}" not in old:
        return hunks  # libgit2 has found the same headings.
    starts = _definition(ending).match
    find = _nearest if ending in _FLAT or ending not in _PATTERNS else _enclosing
    lines = old.split(b"\n")
    last = _Found(-1, 0)

    def rewrite(hunk: re.Match[bytes]) -> bytes:
        nonlocal last
        above = int(hunk[2]) if hunk[3] == b",0" else max(0, int(hunk[2]) - 1)
        last = _Found(find(lines, above, last, starts), above)
        heading = lines[last.line].strip()[:_HEADING_BYTES].decode("utf-8", "ignore").rstrip().encode()
        return b"\n" + hunk[1] + (b" " + heading if last.line >= 0 else b"")

    return _HUNK.sub(rewrite, hunks)


def _nearest(lines: list[bytes], above: int, last: _Found, starts: _Matcher) -> int:
    for at in range(above - 1, last.searched - 1, -1):
        if starts(lines[at], 0, 400):
            return at
        if lines[at].startswith(b"}"):
            return -1
    return last.line


def _enclosing(lines: list[bytes], above: int, last: _Found, starts: _Matcher) -> int:
    """A definition is open if all lines between it and the hunk are indented further."""
    least = _FURTHEST
    for at in range(above - 1, max(-1, above - _FURTHEST), -1):
        text = lines[at].lstrip()
        if text and (depth := len(lines[at]) - len(text)) < least and not _PASSED_OVER(text[:400]):
            if starts(lines[at], 0, 400):
                return at
            if not (least := depth):
                break
    return -1

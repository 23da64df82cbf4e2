"""An invisible line in a posted comment. Its keys say what the comment holds, so that nothing is posted twice.

key = id | id "/" fact
fact = kind "-" value
"""

import re
from collections import Counter
from collections.abc import Iterable
from hashlib import sha256
from itertools import starmap

from diffchunk.records.model import Comment, Finding
from diffchunk.text.plain import as_bytes

ABOUT = "about"  # A fact of this kind tells a finding by its place and its words.
SEVERITY, SUGGESTION, REPLY, STATE = "severity", "suggestion", "reply", "state"
SUMMARY = "summary"  # This stands in place of an id in the key of a summary.

_MARKER = re.compile(r"<!-- diffchunk ([\w/ -]+) -->")
# The last form is GitLab's quote of several lines.
_FENCE = re.compile(r" {0,3}(`{3,}+(?!.*`)|~{3,}|>>>(?=\s*$))")


def marked(body: str, keys: Iterable[str]) -> str:
    return f"{body.rstrip()}\n\n<!-- diffchunk {' '.join(keys)} -->"


def keys_in(body: str) -> list[str]:
    return match[1].split() if (match := _marker_in(body)) else []


def without_marker(body: str) -> str:
    match = _marker_in(body)
    parts = [body[: match.start()], body[match.end() :]] if match else [body]
    return "\n\n".join(filter(None, map(str.strip, parts)))


def _marker_in(body: str) -> re.Match[str] | None:
    """The first marker that starts a line outside a fence. Somebody may have edited the comment and written below it.

    A marker in a finding's own text is escaped or in code, and one in a quoting reply does not start its line.
    """
    fence = ""
    for line in re.finditer(".+", body):
        if fence:
            if line[0].strip().startswith(fence) and not line[0].strip().strip(fence[0]):
                fence = ""
        elif opening := _FENCE.match(line[0]):
            fence = opening[1]
        elif marker := _MARKER.match(body, line.start()):
            return marker
    return None


def short_hash(*parts: object) -> str:
    return sha256(as_bytes(ascii(parts))).hexdigest()[:10]


def fingerprint(finding: Finding) -> str:
    """It is the same for the same remark on the same line's text, in any record."""
    return short_hash(finding.path, finding.line_text.strip(), finding.text.split())


def key(finding_id: str, fact: str) -> str:
    return f"{finding_id}/{fact}"


def owner(key: str) -> str:
    """The id of the finding that a key is about."""
    return key.partition("/")[0]


def fact_of(key: str) -> str:
    """The key that first raises a finding has none."""
    return key.partition("/")[2]


def fact(kind: str, value: str) -> str:
    return f"{kind}-{value}"


def last_value(facts: list[str], kind: str, default: str) -> str:
    start = fact(kind, "")
    return next((each.removeprefix(start) for each in reversed(facts) if each.startswith(start)), default)


def about(finding: Finding) -> str:
    return fact(ABOUT, fingerprint(finding))


def version(finding: Finding) -> dict[str, str]:
    """The values that may change after a finding is posted, by their kinds."""
    suggestion = {} if finding.suggestion is None else {SUGGESTION: short_hash(finding.suggestion)}
    return {SEVERITY: finding.severity} | suggestion


def finding_keys(finding: Finding) -> list[str]:
    """The keys of the comment that first raises a finding."""
    name = lasting_id(finding)
    return [name, *(key(name, each) for each in [about(finding), *starmap(fact, version(finding).items())])]


def replies(finding: Finding) -> dict[str, Comment]:
    """The replies that were written here and not on a host, by their facts."""
    times: Counter[Comment] = Counter()
    found = {}
    for reply in finding.replies:
        if not reply.origin:
            times[reply] += 1
            found[fact(REPLY, short_hash(reply.author, reply.text, times[reply]))] = reply
    return found


def lasting_id(finding: Finding) -> str:
    """A finding of a check is in no record, and so has no id of its own."""
    return finding.id or fingerprint(finding)

"""The invisible last line of a posted comment. Its keys say what the comment holds, so that nothing is posted twice.

key = id | id "/" kind "-" value
"""

import re
from collections import Counter
from collections.abc import Iterable
from hashlib import sha256

from diffchunk.records.model import Comment, Finding
from diffchunk.text import as_bytes

# A key of the first kind tells a finding by its place and words, and one of the second by its severity and suggestion.
ABOUT, VERSION, REPLY, STATE = "about", "version", "reply", "state"
SUMMARY = "summary"  # This stands in place of an id in the key of a summary.

# Users' text may quote a marker, but never stands at the end of a comment.
_MARKER = re.compile(r"^<!-- diffchunk ([\w/ -]+) -->\s*\Z", re.MULTILINE)


def marked(body: str, keys: Iterable[str]) -> str:
    listed = " ".join(keys)
    return f"{body.rstrip()}\n\n<!-- diffchunk {listed} -->" if listed else body


def keys_in(body: str) -> list[str]:
    return match[1].split() if (match := _MARKER.search(body)) else []


def without_marker(body: str) -> str:
    return _MARKER.sub("", body).strip()


def short_hash(*parts: object) -> str:
    return sha256(as_bytes(ascii(parts))).hexdigest()[:10]


def fingerprint(finding: Finding) -> str:
    """It is the same for the same remark on the same line's text, in any record."""
    return short_hash(finding.path, finding.line_text.strip(), finding.text)


def key(finding: Finding, kind: str, value: str) -> str:
    return f"{_id(finding)}/{kind}-{value}"


def owner(key: str) -> str:
    """The id of the finding that a key is about."""
    return key.partition("/")[0]


def about_key(finding: Finding) -> str:
    return key(finding, ABOUT, fingerprint(finding))


def version_key(finding: Finding) -> str:
    return key(finding, VERSION, short_hash(finding.severity, finding.suggestion))


def finding_keys(finding: Finding) -> list[str]:
    """The keys of the comment that first raises a finding."""
    return [_id(finding), about_key(finding), version_key(finding)]


def reply_keys(finding: Finding) -> dict[str, Comment]:
    """The replies that were written here and not on a host, by their keys."""
    times: Counter[Comment] = Counter()
    found = {}
    for reply in finding.replies:
        if not reply.origin:
            times[reply] += 1
            found[key(finding, REPLY, short_hash(reply.author, reply.text, times[reply]))] = reply
    return found


def _id(finding: Finding) -> str:
    """A finding of a check is in no record, and so has no id of its own."""
    return finding.id or fingerprint(finding)

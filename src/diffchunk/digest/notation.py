"""The marks in the digest's rows. They are written here and, for a page, read here."""

import re
from collections.abc import Callable

from diffchunk.text import decode

DIFFERS, OLD_FORM = "DIFFERS", "OLD FORM REMAINS"  # An exception to a repeated edit starts with one of these.

_MARKS = (b"[-", b"-]", b"{+", b"+}")
_RUN_TOGETHER = ("{+{+}", "{+}+}", "[--", "--]")
_MARKED = re.compile(r"\[-(.*?)-\]|\{\+(.*?)\+\}")
_EXCEPTION = re.compile(rf"(?:{DIFFERS}|{OLD_FORM}): (.+?):(\d+)(?:[ ,]|$)")


def marked(old: bytes, new: bytes) -> str:
    return (f"[-{decode(old)}-]" if old else "") + (f"{{+{decode(new)}+}}" if new else "")


def could_mislead(code: bytes, with_marks: str) -> bool:
    """Whether some code has brackets that could be taken for the marks of its edits."""
    return any(mark in code for mark in _MARKS) or any(marks in with_marks for marks in _RUN_TOGETHER)


def remarked(text: str, as_old: Callable[[str], str], as_new: Callable[[str], str]) -> str:
    """The text with other marks round its edits."""
    return _MARKED.sub(lambda found: as_new(found[2]) if found[1] is None else as_old(found[1]), text)


def place_of_exception(text: str) -> tuple[str, int] | None:
    """The first path and line that it names."""
    found = _EXCEPTION.match(text)
    return (found[1], int(found[2])) if found else None

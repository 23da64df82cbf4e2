"""One streaming pass that turns the bytes of a diff into an index.

diff = (note | header hunk*)*
"""

import re
from dataclasses import replace
from typing import IO

from diffchunk.diff.headers import read_header
from diffchunk.diff.hunks import read_hunks
from diffchunk.diff.model import Index, Section
from diffchunk.diff.notes import Notes
from diffchunk.diff.ranges import Ranges
from diffchunk.diff.window import Window
from diffchunk.text.plain import one_line

_KEYWORDS = (b"diff --git ", b"index ", b"--- ", b"+++ ", b"@@", b"new file mode ", b"deleted file mode ")
_EMPTY_BLOB = re.compile(rb"\b(e69de29|473a0f4)")


def scan(stream: IO[bytes], size: int, span: range | None = None) -> Index:
    window = Window(stream, size, span)
    sections: list[Section] = []
    notes = Notes(window, sections)
    while line := window.peek():
        file = read_header(window) or _continuation(window, notes)
        if not file:
            notes.read(line)
            continue
        notes.end()
        file.commit = notes.commit
        read_hunks(window, file)
        if not file.warning and _breaks_off(window, file):
            file.warning = f"{one_line(file.path)}: the diff is cut off or damaged near line {window.line_number}."
        sections.append(file)
        notes.follow(file)
    trees = {prefix for section in sections for prefix in section.prefixes if prefix}
    for section in sections if trees else ():
        # With /dev/null on one side, only the other files show which part of the name is the tree's.
        if section.prefixes == ("",):
            prefixes = (tree for tree in trees if section.path.startswith(tree))
            section.path = section.path.removeprefix(max(prefixes, key=len, default=""))
    return Index(sections, notes.finish(trees), window.checksum)


def _breaks_off(window: Window, file: Section) -> bool:
    """Whether a header or an `@@` line is only begun, or a header promises hunks that don't come."""
    if file.header_lines == 1 and file.status == "modified" and not (file.rows or file.remark or file.binary):
        return True
    if following := window.peek():
        begun = not following.endswith(b"\n") and any(word.startswith(following) for word in _KEYWORDS)
        return begun or (following.startswith(b"@@") and not Ranges.parse(following))
    if file.rows or not window.at:
        return False
    last = window.lines[window.at - 1]
    has_content = last.startswith(b"index ") and not _EMPTY_BLOB.search(last)
    return has_content or last.startswith((b"--- ", b"+++ ", b"diff --git ", b"old mode ", b"rename from "))


def _continuation(window: Window, notes: Notes) -> Section | None:
    """A hunk with other text between it and its file's header."""
    last = notes.last_file
    if not (last and last.commit == notes.commit and Ranges.parse(window.peek())):
        return None
    warning = (
        f"{one_line(last.path)}: other text interrupts the hunks before line {window.line_number} "
        "of the diff; it is served as plain text."
    )
    return replace(last, rows=last.rows[:0], headers=None, stretches=None, additions=0, deletions=0, warning=warning)

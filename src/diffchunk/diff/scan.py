"""One streaming pass that turns the bytes of a diff into an index.

diff = (note | header hunk*)*

A note is any text that no header or hunk claims. It is kept, so that commit messages stay readable.
"""

import re
from dataclasses import replace
from typing import IO

from diffchunk import limits
from diffchunk.diff.headers import read_header
from diffchunk.diff.hunks import read_hunks
from diffchunk.diff.model import Hunk, Index, Section
from diffchunk.diff.ranges import Ranges
from diffchunk.diff.tokens import measure
from diffchunk.diff.window import Window
from diffchunk.errors import DiffchunkError
from diffchunk.text import one_line

_MAIL = re.compile(rb"From ([0-9a-f]{40,64}) Mon Sep 17 ")
_COMMIT = re.compile(rb"(?:commit |# Node ID |changeset: +\d+:)([0-9a-f]{7,64})\b")
_ONELINE = re.compile(rb"([0-9a-f]{7,64}) ")
_STAT_TOTAL = re.compile(rb" \d+ files? changed")
_CONTEXT_HUNK = re.compile(rb"\*{15}( .*)?\r?\n")
_NORMAL_HUNK = re.compile(rb"\d+(,\d+)?[acd]\d+(,\d+)?\r?\n")
_KEYWORDS = (b"diff --git ", b"index ", b"--- ", b"+++ ", b"@@", b"new file mode ", b"deleted file mode ")
_EMPTY_BLOB = re.compile(rb"\b(e69de29|473a0f4)")
_MAIL_LINES = 100_000
_MAKE_ONE = "Make a unified diff with `git diff --output=FILE` or `diff -u OLD NEW > FILE`."


def scan(stream: IO[bytes], size: int) -> Index:
    return _Scanner(Window(stream, size)).run()


class _Scanner:
    def __init__(self, window: Window) -> None:
        self.window = window
        self.sections: list[Section] = []
        self.warnings: list[str] = []
        self.commit: str | None = None
        self.last_file: Section | None = None
        self.is_diff = False
        self.foreign = ""
        self.note: list[int] = []  # start, end, lines, weight and size of the note being read

    def run(self) -> Index:
        window = self.window
        while line := window.peek():
            if section := read_header(window) or self._continuation(line):
                self._end_note()
                section.commit = self.commit
                read_hunks(window, section)
                self._add_file(section)
            else:
                self._read_note(line)
        self._end_note()
        if self.sections and not self.last_file and (self.foreign or not self.is_diff):
            raise self._no_diff()
        if self.foreign:
            self.warnings.append(f"Part of the file is a {self.foreign} diff, served as plain text. {_MAKE_ONE}")
        return Index(self.sections, self.warnings, window.checksum)

    def _add_file(self, section: Section) -> None:
        if not section.warning and self._breaks_off(section):
            place = f"line {self.window.line_number}"
            section.warning = f"{one_line(section.path)}: the diff is cut off or damaged near {place}."
        self.sections.append(section)
        self.last_file = section

    def _breaks_off(self, section: Section) -> bool:
        """Whether a header or an `@@` line is only begun, or a header promises hunks that don't come."""
        window = self.window
        says_nothing = not (section.rows or section.facts or section.binary) and section.status == "modified"
        if says_nothing and section.header_lines == 1:
            return True
        if following := window.peek():
            begun = not following.endswith(b"\n") and any(word.startswith(following) for word in _KEYWORDS)
            return begun or (following.startswith(b"@@") and not Ranges.parse(following))
        if section.rows or not window.at:
            return False
        last = window.lines[window.at - 1]
        has_content = last.startswith(b"index ") and not _EMPTY_BLOB.search(last)
        return has_content or last.startswith((b"--- ", b"+++ ", b"diff --git ", b"old mode ", b"rename from "))

    def _continuation(self, line: bytes) -> Section | None:
        """A hunk with other text between it and its file's header."""
        last = self.last_file
        if not (last and last.commit == self.commit and line.startswith(b"@@") and Ranges.parse(line)):
            return None
        warning = (
            f"{one_line(last.path)}: other text interrupts the hunks before line {self.window.line_number} "
            "of the diff; it is served as plain text."
        )
        return replace(last, rows=last.rows[:0], headers=None, additions=0, deletions=0, warning=warning)

    def _read_note(self, line: bytes) -> None:
        window = self.window
        lines = 1
        mail = _MAIL.match(line)
        commit = mail or _COMMIT.match(line)
        if not commit and not self.note and window.peek(1).startswith(b"diff --"):
            commit = _ONELINE.match(line)
        if commit:
            self._end_note()
            self.commit = commit[1].decode()
            self.is_diff = True
            lines = self._mail_length() if mail else 1
        elif line.startswith(b"Only in "):
            self.is_diff = True
        elif _CONTEXT_HUNK.fullmatch(line) and window.peek(1).startswith(b"*** "):
            self.foreign = "context-style"
        elif _NORMAL_HUNK.fullmatch(line) and window.peek(1).startswith((b"<", b">")):
            self.foreign = '"normal"'
        if not self.last_file and not self.is_diff and window.offset > limits.PREAMBLE_BYTES:
            raise self._no_diff()
        start = window.offset
        data = window.take(lines)
        if self.note or not data.isspace():
            weight, size = measure(data)
            start, _, *sums = self.note or [start, 0, 0, 0, 0]
            self.note = [start, window.offset, sums[0] + lines, sums[1] + weight, sums[2] + size]

    def _mail_length(self) -> int:
        """A mail's message is not indented and may quote a diff. It runs to the end of its diffstat."""
        ruled = False
        for ahead in range(1, _MAIL_LINES):
            line = self.window.peek(ahead)
            if not line or _MAIL.match(line):
                break
            ruled = ruled or line.rstrip() == b"---"
            if ruled and _STAT_TOTAL.match(line) and b"|" in self.window.peek(ahead - 1):
                return ahead + 1
        return 1

    def _end_note(self) -> None:
        if self.note:
            start, end, lines, weight, size = self.note
            note = Section(parents=0, commit=self.commit)
            note.add(Hunk(start, end, lines, 0, 0, weight, size))
            self.sections.append(note)
            self.note = []

    def _no_diff(self) -> DiffchunkError:
        if self.foreign:
            return DiffchunkError(f"This is a {self.foreign} diff, not a unified one.", _MAKE_ONE)
        return DiffchunkError(
            "This is not a diff: no line starts a file header (`diff --git`, or `---` and `+++`).",
            f"{_MAKE_ONE} For UTF-16 with no byte order mark, set the `encoding` option.",
        )

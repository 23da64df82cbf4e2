"""Text that no header or hunk claims: commit messages, prose, notices. It is kept, so that it stays readable."""

import re
from collections.abc import Iterator
from itertools import takewhile
from operator import not_

from diffchunk import limits
from diffchunk.diff.headers import at_labels
from diffchunk.diff.model import Hunk, Kind, Section
from diffchunk.diff.tokens import measure
from diffchunk.diff.window import Window
from diffchunk.errors import DiffchunkError
from diffchunk.text.plain import clip, decode, one_line, some

_MAIL = re.compile(rb"From ([0-9a-f]{40,64}) Mon Sep 17 ")
_COMMIT = re.compile(rb"(?:commit |# Node ID |changeset: +\d+:)([0-9a-f]{7,64})\b")
_ONELINE = re.compile(rb"([0-9a-f]{7,64}) ")
_STAT_TOTAL = re.compile(rb" \d+ files? changed")
_NOTICE = re.compile(rb"Only in .+: |(Files|Symbolic links) .+ and .+ differ\s*$|File .+ is a .+ while file ")
_SHIFTED_HUNK = re.compile(rb"(?:[ \t>|*~]|\xe2[\x94\x95].)+@@ -\d+[,\d]* \+\d")
_CONTEXT_HUNK = re.compile(rb"\*{15}( .*)?\r?\n")
_NORMAL_HUNK = re.compile(rb"\d+(,\d+)?[acd]\d+(,\d+)?\r?\n")
_ED_HUNK = re.compile(rb"(\d+(,\d+)?[acd]|[ad]\d+ \d+)\r?\n")
_PERFORCE = re.compile(rb"==== //.+ ====")
_MAY_MATTER = re.compile(
    rb"diff |--- |Index: |Binary f|\* Unm|Submodule |From |commit |# Node|changeset|Only in|Files? |Symbolic|\*{15}"
    rb"|\d[\d,]*[acd]|==== //|[^@\n]{0,40}@@"
).match
_PLAIN_TEXT_AFTER = 2000  # After this many lines with no file, text is passed over in bulk.
_KEPT_STRAYS = 2000
_HINTS = {
    "Perforce's own format": "Make a plain one with `p4 diff2 -u OLD NEW`, or with `git p4` and `git diff`.",
    "a diff with a graph's lines before it": "Make it again without --graph, or with `jj log --no-graph --git -p`.",
}
_MAIL_LINES = 100_000
_MAKE_ONE = "Make a unified diff with `git diff --output=FILE` or `diff -u OLD NEW > FILE`."


class Notes:
    """Adds notes to `sections`, and learns from them which commit the files belong to and what kind of text this is."""

    def __init__(self, window: Window, sections: list[Section]) -> None:
        self.window = window
        self.sections = sections
        self.commit: str | None = None
        self.last_file: Section | None = None
        self._is_diff = self._oneline = False
        self._foreign = ""
        self._notices: list[str] = []
        self._strays: list[tuple[bytes, int]] = []  # Each line outside any commit has the index of its section.
        self._sums: list[int] = []  # These are the start, end, lines, weight and size of the current note.
        self._kind = Kind.NOTE
        self._about = ""

    def follow(self, file: Section) -> None:
        self.last_file = file
        self._about = file.path if file.warning else ""  # What follows damage may be the rest of the file.

    def finish(self, trees: set[str]) -> list[str]:
        """The warnings about the text as a whole. Raises if it is no diff. `trees` are the prefixes of the paths."""
        self.end()
        self._find_translated_notices(trees - {"a/", "b/"} or trees)
        if self.sections and not self.last_file and (self._foreign or not self._is_diff):
            raise self._no_diff()
        return [*self._warnings()]

    def read(self, line: bytes) -> None:
        window = self.window
        lines = 1
        mail = _MAIL.match(line)
        if commit := mail or _COMMIT.match(line) or self._oneline_commit(line):
            self.end()
            self.commit = commit[1].decode()
            self._is_diff |= commit.re is not _ONELINE
            lines = self._mail_length() if mail else 1
        elif _NOTICE.match(line):
            self._notices.append(clip(one_line(decode(line).strip()), 80))
            self._is_diff = True
            self._kind = Kind.NOTICE
        elif line.startswith(b"Property changes on: ") and self.last_file:
            self.last_file.remark = self.last_file.remark or "svn properties changed"
            self._about = self.last_file.path
        elif _CONTEXT_HUNK.fullmatch(line) and window.peek(1).startswith(b"*** "):
            self._foreign = "a context-style diff"
        elif _NORMAL_HUNK.fullmatch(line) and window.peek(1).startswith((b"<", b">")):
            self._foreign = 'a "normal" diff'
        elif _ED_HUNK.fullmatch(line) and not self._sums and not (self.last_file and self.last_file.rows):
            self._foreign = "an ed script"
        elif _PERFORCE.match(line):
            self._foreign = "Perforce's own format"
        elif (shifted := _SHIFTED_HUNK.match(line)) and not (self.commit and line.startswith(b"    ")):
            has_graph = shifted[0].strip(b" \t>@-+,0123456789")
            self._foreign = (
                "a diff with a graph's lines before it" if has_graph else self._foreign or "an indented or quoted diff"
            )
        elif not (self.last_file or self._oneline) and window.line_number > _PLAIN_TEXT_AFTER:
            following = map(_MAY_MATTER, window.lines[window.at + 1 : window.at + 500])
            lines += len(list(takewhile(not_, following)))
        elif not self.commit and len(self._strays) < _KEPT_STRAYS and len(line) < 1000:
            self._strays.append((line, len(self.sections)))
        if not self.last_file and not self._is_diff and window.offset > limits.PREAMBLE_BYTES:
            raise self._no_diff()
        start = window.offset
        data = window.take(lines)
        if self._sums or not data.isspace():
            weight, size = measure(data)
            start, _, *sums = self._sums or [start, 0, 0, 0, 0]
            self._sums = [start, window.offset, sums[0] + lines, sums[1] + weight, sums[2] + size]

    def _find_translated_notices(self, trees: set[str]) -> None:
        """`diff -r` writes its notices in the user's language, and they name one of the two trees."""
        names = "|".join(re.escape(tree.rstrip("/\\")) for tree in sorted(trees)[:10])
        in_tree = re.compile(rf"(?<![A-Za-z0-9_./-])(?:{names})(?:/[^\s/]|\s?[:：]|[^\x00-\x7f]| [^\x00-\x7f])")
        for line, index in self._strays if trees else ():
            if in_tree.search(text := decode(line).strip()) and not text.startswith("diff "):
                self._notices.append(clip(one_line(text), 80))
                self.sections[index].kind = Kind.NOTICE

    def _oneline_commit(self, line: bytes) -> re.Match[bytes] | None:
        """Such a line could be prose, so it counts only in a file that starts with one."""
        commit = _ONELINE.match(line)
        self._oneline |= bool(commit) and not self.window.offset
        return commit if self._oneline else None

    def _mail_length(self) -> int:
        """A mail's message is not indented and may quote a diff. It runs to the end of its diffstat, if it has one."""
        ruled, first_diff = False, 0
        for ahead in range(1, _MAIL_LINES):
            line = self.window.peek(ahead)
            if not line or _MAIL.match(line):
                break
            ruled = ruled or line.rstrip() == b"---"
            if not first_diff and (line.startswith(b"diff -") or at_labels(self.window, ahead)):
                first_diff = ahead
            if ruled and _STAT_TOTAL.match(line) and (not first_diff or b"|" in self.window.peek(ahead - 1)):
                return ahead + 1
        return first_diff or ahead

    def end(self) -> None:
        if self._sums:
            start, end, lines, weight, size = self._sums
            note = Section(kind=self._kind, commit=self.commit, about=self._about)
            note.add(Hunk(start, end, lines, 0, 0, weight, size))
            self.sections.append(note)
        self._sums, self._kind, self._about = [], Kind.NOTE, ""

    def _warnings(self) -> Iterator[str]:
        if self._foreign:
            yield f"Part of the file is {self._foreign}, served as plain text. {_HINTS.get(self._foreign, _MAKE_ONE)}"
        if self._notices:
            yield f"Only named, with no diff (`diff -ruN` gives new and removed files one): {some(self._notices, 3)}."
        elif self.sections and not self.last_file:
            yield "No commit here comes with a diff. If one should, make the file with -p."

    def _no_diff(self) -> DiffchunkError:
        if self._foreign:
            return DiffchunkError(
                f"This is {self._foreign}, not a plain unified diff.", _HINTS.get(self._foreign, _MAKE_ONE)
            )
        return DiffchunkError(
            "This is not a diff: no line starts a file header (`diff --git`, or `---` and `+++`).",
            f"{_MAKE_ONE} For UTF-16 with no byte order mark, set the `encoding` option.",
        )

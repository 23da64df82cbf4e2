"""Searching lines with RE2, whose time is linear whatever the expression."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress

from diffchunk import limits
from diffchunk.diff.document import Lines, Reader
from diffchunk.diff.model import Section
from diffchunk.diff.ranges import MINUS, PLUS
from diffchunk.errors import DiffchunkError, require_choice
from diffchunk.text.plain import clip, decode
from diffchunk.work import progress

SIDES = {"changed": b"+-", "added": b"+", "removed": b"-"}
DEFAULT_SIDE = "changed"

_AT_ONCE = 1 << 20
_COUNTERPARTS = 100  # A line's other version is looked for within this many lines.


@dataclass(frozen=True, slots=True)
class Match:
    """A line that matches. Where it is and what it says are worked out only if someone asks."""

    section: Section
    content: Lines
    index: int
    text: bytes
    column: int

    @property
    def sign(self) -> str:
        return chr(self.content.signs[self.index])

    @property
    def line(self) -> int:
        """In the new file for an added line, and in the old for a removed one."""
        content = self.content
        return (content.new_numbers if content.signs[self.index] == PLUS else content.old_numbers)[self.index]

    @property
    def offset(self) -> int:
        return self.content.offsets[self.index]

    def counterparts(self) -> list[bytes]:
        """The nearby lines of the other side, one of which may be another version of this line."""
        content, other = self.content, MINUS if self.sign == "+" else PLUS
        nearby = range(max(0, self.index - _COUNTERPARTS), min(len(content.lines), self.index + _COUNTERPARTS))
        return [
            content.lines[at][self.section.parents :].rstrip(b"\r\n") for at in nearby if content.signs[at] == other
        ]


class Search:
    def __init__(self, query: str, side: str = DEFAULT_SIDE) -> None:
        import re2

        require_choice("side", side, tuple(SIDES))
        if not 0 < len(query) <= limits.PATTERN_CHARACTERS:
            raise DiffchunkError("The query is empty or too long.", "Give a regular expression, such as TODO|FIXME.")
        options = re2.Options()
        options.never_nl, options.never_capture, options.log_errors = True, True, False
        # Many lines are searched at once, so the anchors of a text become those of a line.
        by_line = re.sub(r"\\.", lambda escape: {r"\A": "^", r"\z": "$", r"\Z": "$"}.get(escape[0], escape[0]), query)
        try:
            self._search = re2.compile(b"(?m)" + by_line.encode("utf-8", "replace"), options).search
        except re2.error as error:
            reason = decode(error.args[0]) if isinstance(error.args[0], bytes) else str(error)
            raise DiffchunkError(
                f"The query is not a valid regular expression: {clip(reason.replace('(?m)', ''), 150)}.",
                "The syntax is RE2's, with no lookaround or backreferences. Escape ( [ . * + with a backslash.",
            ) from None
        self._wanted = bytes(byte in SIDES[side] for byte in range(256))

    def matches(self, reader: Reader, files: list[Section]) -> Iterator[Match]:
        for done, file in enumerate(files):
            progress.report("Searching", done, len(files))
            if file.rows and self._may_match(reader, file):
                for content in reader.content(file):
                    progress.report("Searching", done, len(files))
                    yield from self._in(file, content)

    def lines_in(self, text: bytes) -> Iterator[tuple[int, bytes, int]]:
        """Each line of a text that matches: its index, the line, and the column of the match."""
        at = index = 0
        while at < len(text) and (found := self._search(text, at)):
            start = max(at, text.rfind(b"\n", at, found.start()) + 1)
            if start == len(text):
                break
            index += text.count(b"\n", at, start)
            end = text.find(b"\n", start)
            end = len(text) if end < 0 else end
            yield index, text[start:end], found.start() - start
            at, index = end + 1, index + 1

    def _may_match(self, reader: Reader, file: Section) -> bool:
        start, end = file.hunk(0).start, file.hunk(file.hunk_count - 1).end
        if end - start > _AT_ONCE or file.parents > 1:
            return True
        data = b"\n" + reader.span(start, end)
        # Two steps, or the second replacement would eat a minus that an added line starts with.
        data = data.replace(b"\n-", b"\n+").replace(b"\n+", b"\n")
        return bool(self._search(_as_shown(data, file)))

    def _in(self, file: Section, content: Lines) -> Iterator[Match]:
        wanted = content.signs.translate(self._wanted)
        indexes = list(compress(range(len(wanted)), wanted))
        text = _as_shown(b"".join([line[file.parents :] for line in compress(content.lines, wanted)]), file)
        for index, line, column in self.lines_in(text if text.endswith(b"\n") or not indexes else text + b"\n"):
            yield Match(file, content, indexes[index], line, column)


def _as_shown(data: bytes, file: Section) -> bytes:
    return (decode(data).encode() if file.undecodable else data).replace(b"\r\n", b"\n")

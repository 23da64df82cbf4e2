"""What the formats share: a piece's content with long lines cut, and what is said about its file."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from io import BytesIO

from diffchunk.chunking.cut import Piece
from diffchunk.diff.document import Lines, Reader
from diffchunk.diff.facts import file_facts, in_brackets
from diffchunk.diff.model import Hunk, Kind, Section
from diffchunk.diff.ranges import MINUS, PLUS, signs_of
from diffchunk.text.plain import decode, one_line


@dataclass(frozen=True)
class Content:
    reader: Reader
    where_to_read: Callable[[Section, Hunk], str]  # It says where the rest of a cut line can be read.

    def raw(self, section: Section, hunk: Hunk) -> bytes:
        if not hunk.cut:
            return self.reader.raw(section, hunk)
        start, end = hunk.cut
        marker = f" [line cut: {end - start} more bytes, {self.where_to_read(section, hunk)}]".encode()
        rest = self.reader.raw(section, Hunk.spanning(end, hunk.end))
        return hunk.header + self.reader.span(hunk.start, start) + marker + (rest.lstrip(b" ") or b"\n")

    def lines(self, piece: Piece) -> Iterator[Lines]:
        for hunk in piece.hunks():
            ranges, start = self.reader.ranges(hunk)
            lines = BytesIO(self.raw(piece.section, hunk)).readlines()[1:]
            yield Lines(ranges, lines, signs_of(lines, piece.section.parents), start)

    def note(self, piece: Piece) -> str:
        """Text that is not code, marked so that it can't be taken for any."""
        text = decode(b"".join(self.raw(piece.section, hunk) for hunk in piece.hunks()))
        return text if piece.section.kind is Kind.REST_OF_LINE else _quoted(text)

    def remarks(self, section: Section) -> str:
        """The subjects under a submodule's header."""
        if section.kind is not Kind.SUBMODULE_LOG:
            return ""
        return _quoted(decode(self.reader.header(section)).partition("\n")[2])


def _quoted(text: str) -> str:
    return "".join(f"> {line}\n" for line in text.split("\n")[:-1])


def facts_about(section: Section, contents: list[Lines]) -> str:
    """All that the header says and the lines don't show, in brackets; empty for a plain edit."""
    origin = f" from '{one_line(section.old_path)}'" if section.old_path else ""
    status = "" if section.status == "modified" else section.status + origin
    remarks = [section.remark, "combined" if section.parents > 1 else "", line_endings(contents)]
    return in_brackets(file_facts(status, remarks, is_binary=section.binary, commit=section.commit))


def line_endings(contents: list[Lines]) -> str:
    """Such as "LF -> CRLF", if some line changed only in that."""
    return next(filter(None, map(_line_endings, contents)), "")


def _line_endings(content: Lines) -> str:
    if not any(line.endswith(b"\r\n") for line in content.lines):
        return ""
    signed = list(zip(content.signs, content.lines, strict=True))
    for sign, other, change in ((PLUS, MINUS, "LF -> CRLF"), (MINUS, PLUS, "CRLF -> LF")):
        crlf = {line[1:-2] for its, line in signed if its == sign and line.endswith(b"\r\n")}
        if crlf and any(its == other and line[1:-1] in crlf for its, line in signed):
            return change
    return ""

"""Undo what a terminal or an editor did to a saved diff: colour codes, and other line endings throughout."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from io import BytesIO
from typing import IO

from diffchunk import limits
from diffchunk.diff.window import read_block

_SGR = rb"\x1b\[[0-9;:]*m"
_RESET = rb"\x1b\[0?m"
_ANY_CODE = re.compile(_SGR + rb"|\x1b\[0?K")
_HEADER = re.compile(
    rb"^(?:%s)*(?:diff -|--- |\+\+\+ |@@+ -\d|commit [0-9a-f]{7}|Index: |Binary files |Only in )[^\n]*\n" % _SGR,
    re.MULTILINE,
)
_STRUCTURE = re.compile(rb"^(?:%s)*(?:diff -|--- |@@+ -\d)" % _SGR, re.MULTILINE)
_HUNK = re.compile(rb"^(?:%s)*@@+ -[-+,\d ]+@@+\S*" % _SGR, re.MULTILINE)
_CONTENT = re.compile(rb"(?:%s)*[ +\-]" % _SGR)
# git colours an added line in parts: the marker, the indentation, the text, and blanks at the end.
_IN_PARTS = re.compile(
    rb"(?:%(sgr)s)?([ +\-])%(reset)s((?>[ \t]|%(sgr)s[ \t]+%(reset)s)*+)(?:(?:%(sgr)s)?(.*?)%(reset)s)??"
    rb"(?:%(sgr)s([ \t\r]+)%(reset)s)?(\r*\n?)" % {b"sgr": _SGR, b"reset": _RESET},
    re.DOTALL,
)
_IN_ONE = re.compile(rb"(%s)?(.*?)(%s)?(\r*\n?)" % (_SGR, _RESET), re.DOTALL)


@dataclass(frozen=True)
class Damage:
    colour: bool = False
    newline: bytes = b"\n"

    def __bool__(self) -> bool:
        return self.colour or self.newline != b"\n"


def without_colour(data: bytes) -> bytes:
    return _ANY_CODE.sub(b"", data)


def inspect(stream: IO[bytes]) -> Damage:
    """Headers tell: content may hold colour codes and CRs of its own, but a header never does."""
    seen = 0
    while seen <= limits.PREAMBLE_BYTES and (block := read_block(stream)):
        seen += len(block)
        if seen == len(block) and b"\r@@ -" in block and b"\n" not in block:
            return Damage(newline=b"\r")
        structure = _STRUCTURE.search(block)
        if header := _HEADER.search(block, structure.start() if structure else 0):
            # Some programs colour only the @@ lines, and some end only their headers with CRLF.
            hunk = _HUNK.search(block, header.start())
            start = block[header.start() : header.start() + 8192].rstrip(b"\n")
            crlf = header[0].endswith(b"\r\n") and start.count(b"\n") == start.count(b"\r\n")
            return Damage(b"\x1b[" in header[0] + (hunk[0] if hunk else b""), b"\r\n" if crlf else b"\n")
    return Damage()


def repaired(stream: IO[bytes], damage: Damage) -> Iterator[bytes]:
    in_hunk = closes_context = False
    while block := read_block(stream):
        block = block.replace(damage.newline, b"\n")
        if damage.colour:
            lines = BytesIO(block).readlines()
            for at, line in enumerate(lines):
                if in_hunk and _CONTENT.match(line):
                    lines[at] = _plain_content(line, closes_context)
                    continue
                lines[at] = without_colour(line)
                in_hunk = lines[at].startswith((b"@@", b"\\")) or (in_hunk and line == b"\n")
                closes_context = closes_context or b"\x1b[m" in line  # git does so, but GNU diff does not.
            block = b"".join(lines)
        yield block


def _plain_content(line: bytes, closes_context: bool) -> bytes:
    """Take off the codes that the diff program put round the content, and leave those inside it."""
    if parts := _IN_PARTS.fullmatch(line):
        return parts[1] + without_colour(parts[2]) + b"".join(parts.groups(b"")[2:])
    whole = _IN_ONE.fullmatch(line)
    return whole[2] + whole[4] if whole and (whole[1] or closes_context) else line

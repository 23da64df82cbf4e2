"""`annotated` and `compact`: the new side with line numbers, and the old side apart or not at all."""

import re
from collections.abc import Iterator
from typing import Literal

from diffchunk.chunking.pack import Chunk
from diffchunk.diff.document import Lines
from diffchunk.diff.ranges import BACKSLASH, MINUS, PLUS, SPACE
from diffchunk.render.pieces import Content, facts_about
from diffchunk.text.plain import count, decode, one_line

# "changes" leaves the context out of the old side, for a reply that would not fit with it.
OldSide = Literal["whole", "changes", "none"]

_REMOVED_ALONE = re.compile(rb"-++\\?+(?!\+)")


def render_numbered(content: Content, chunk: Chunk, old_side: OldSide) -> str:
    out = []
    for piece in chunk.pieces:
        section = piece.section
        if section.is_text:
            out.append(content.note(piece))
            continue
        hunks = list(content.lines(piece))
        facts = facts_about(section, hunks)
        out += [f"## File: '{one_line(section.path)}'\n", facts and facts + "\n", content.remarks(section)]
        out += [decode(b"".join(_hunk(hunk, old_side))) for hunk in hunks]
    return "".join(out)


def _hunk(hunk: Lines, old_side: OldSide) -> Iterator[bytes]:
    heading = b" | " + hunk.ranges.heading if hunk.ranges.heading else b""
    new, old = [], []
    owner = SPACE
    for sign, line, number in zip(hunk.signs, hunk.lines, hunk.new_numbers, strict=False):
        owner = owner if sign == BACKSLASH else sign  # A marker goes with the line before it.
        if owner != MINUS:
            new.append(b"     " + line if sign == BACKSLASH else b"%4d %s" % (number, line))
        if owner == MINUS or (owner != PLUS and old_side == "whole"):
            old.append(b"    " + line)
    if new:
        yield b"__new hunk__%s\n" % heading
        yield from new
    if old_side == "none":
        if removed := sum(run.count(MINUS) for run in _REMOVED_ALONE.findall(hunk.signs)):
            yield f"({count(removed, 'line')} removed)\n".encode()
    elif MINUS in hunk.signs:
        yield b"__old hunk__%s\n" % (heading if old_side == "whole" else b"")
        yield from old

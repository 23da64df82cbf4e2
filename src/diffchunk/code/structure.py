"""The statements of a file, and the shape of its syntax tree on some lines. The digest's proofs stand on these.

A *block* is a node that holds statements, such as a function's body. Each language lists its own.
"""

from typing import NamedTuple

import msgspec

SHORT_STATEMENT = 12  # A statement of up to this many lines is always taken as a whole.


class Shape(NamedTuple):
    """The nodes that start on one line, in order.

    Each node is two characters: its depth below the nearest block, and its kind. Together with the levels, that fixes
    the tree, however it is spread over lines.
    """

    nodes: str
    skeleton: str  # This is the same without punctuation, keywords and comments.
    levels: bytes  # For each node but a comment: how many blocks are round it.


class Structure(NamedTuple):
    """The first three have an item for each line, and one before the first."""

    starts: bytes  # It is 1 where a statement starts, or where one goes on after a block.
    levels: bytes  # How many blocks are round the line's first word.
    errors: bytes  # It is 1 where the parser did not understand the line.
    shapes: bytes  # They are packed, since few are needed at a time.


pack_shapes = msgspec.msgpack.encode
unpack_shapes = msgspec.msgpack.Decoder(dict[int, Shape]).decode


def statement_round(starts: bytes | bytearray, line: int) -> range:
    """The lines of the statement that a line belongs to. It has the blank lines that follow it."""
    end = starts.find(1, line + 1)
    return range(max(1, starts.rfind(1, 0, line + 1)), end if end > 0 else len(starts))

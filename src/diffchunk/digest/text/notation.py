"""The marks in the digest's rows. Only a row that starts with `~` has any."""

from diffchunk.digest.model import Piece

_MEANINGS = {
    "+0123456789": "`+7` or `7` new line 7",
    "-": "`-7` old line 7",
    "=": "`=7` unchanged",
    "~": "`~7` edited [-old-]{+new+}",
}
FULL_LEGEND = f"Rows: {', '.join(_MEANINGS.values())}.\n"

_MARKS = ("[-", "-]", "{+", "+}")
_LONG_LINE = 200
_ROUND_EDIT = 50


def legend_for(text: str) -> str:
    """The line that explains those signs that the rows under the first heading start with."""
    rows = f"\n{text}".partition("\n#")[2].split("\n")[1:]
    used = {row[:1] for row in rows}
    meanings = [meaning for signs, meaning in _MEANINGS.items() if not used.isdisjoint(signs)]
    return f"Rows: {', '.join(meanings)}.\n" if meanings else ""


def span(first: int, last: int) -> str:
    return f"{first}-{last}" if last > first else str(first)


def can_be_marked(pieces: list[Piece]) -> bool:
    """Whether no text of the line could be taken for a mark, by itself or together with one."""
    for piece in pieces:
        if any(mark in text for text in (piece.kept, piece.old, piece.new) for mark in _MARKS):
            return False
        if piece.old.strip("-") != piece.old or piece.new.strip("+") != piece.new:
            return False
        if piece.old.startswith("]") or piece.old.endswith("[") or piece.new.startswith("}") or piece.new.endswith("{"):
            return False
    return True


def marked(pieces: list[Piece]) -> str:
    return "".join(
        piece.kept + (f"[-{piece.old}-]" if piece.old else "") + (f"{{+{piece.new}+}}" if piece.new else "")
        for piece in shortened(pieces)
    )


def sides(pieces: list[Piece]) -> tuple[str, str]:
    """The old text and the new."""
    pieces = shortened(pieces)
    return "".join(piece.kept + piece.old for piece in pieces), "".join(piece.kept + piece.new for piece in pieces)


def shortened(pieces: list[Piece]) -> list[Piece]:
    """A very long line is given round its changes."""
    if sum(len(piece.kept) for piece in pieces) <= _LONG_LINE:
        return pieces
    short = []
    for at, piece in enumerate(pieces):
        head = piece.kept[:_ROUND_EDIT] if at else ""
        tail = piece.kept[-_ROUND_EDIT:] if at < len(pieces) - 1 else ""
        short.append(
            Piece(f"{head}…{tail}" if len(head + tail) + 5 < len(piece.kept) else piece.kept, piece.old, piece.new)
        )
    return short

"""What is shown of a line that a search found."""

from collections.abc import Iterable

from diffchunk.text.plain import decode, shared_start

SHOWN_BYTES = 200
_BEFORE_HIT = 60
_ROUND_DIFFERENCE = 40


def excerpt(line: bytes, column: int, others: Iterable[bytes] = ()) -> str:
    """The line without its indentation.

    A long line is cut round the hit at `column`. If one of the `others` is another version of the line, the places
    where the two begin and cease to differ are shown too, so that a changed line can't look unchanged.
    """
    if len(line) <= SHOWN_BYTES:
        return decode(line).strip()
    start = max(0, column - _BEFORE_HIT)
    windows = [(start, start + SHOWN_BYTES)]
    for place in _differing_places(line, others):
        windows.append((max(0, place - _ROUND_DIFFERENCE), place + _ROUND_DIFFERENCE))
    text, shown_to = "", 0
    for start, end in sorted(windows):
        if start > shown_to:
            text += "…"
        text += line[max(start, shown_to) : end].decode("utf-8", "ignore")
        shown_to = max(shown_to, end)
    return text.strip() + ("…" if shown_to < len(line) else "")


def _differing_places(line: bytes, others: Iterable[bytes]) -> list[int]:
    """Where the line first and last differs from the most similar of the others."""
    text = line.lstrip()
    indentation = len(line) - len(text)
    shared = [(shared_start(text, other.lstrip()), shared_start(text[::-1], other.lstrip()[::-1])) for other in others]
    head, tail = max(shared, key=sum, default=(0, 0))
    if head + tail < _BEFORE_HIT:
        return []
    return [indentation + head, len(line) - tail]

"""Small helpers for text that comes from users or goes to them."""

import re
from collections.abc import Sequence
from typing import AnyStr

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def decode(data: bytes) -> str:
    """Bytes that are not UTF-8 become `\\xe9`."""
    return data.decode("utf-8", "backslashreplace")


def as_bytes(text: str) -> bytes:
    """Encode text as UTF-8, with any lone surrogate spelled out."""
    return text.encode("utf-8", "backslashreplace")


def visible(text: str) -> str:
    """Spell out the characters that would steer a terminal or reorder a line. Tab and LF stay."""
    return _CONTROLS.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def one_line(text: str) -> str:
    return text if text.isprintable() else visible(text).replace("\n", "\\n")


def clip(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def indentation_width(line: bytes) -> int:
    return len(line) - len(line.lstrip())


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some(items: list[str], most: int = 5) -> str:
    """The first few items, and how many more there are."""
    return ", ".join(items[:most]) + (f" and {len(items) - most:,} more" if len(items) > most else "")


def shared_start(one: Sequence[object], other: Sequence[object]) -> int:
    """How many items two texts or lists have in common at their start."""
    low, high = 0, min(len(one), len(other))
    while low < high:  # Comparing slices is far quicker than comparing items one by one.
        middle = (low + high + 1) // 2
        if one[low:middle] == other[low:middle]:
            low = middle
        else:
            high = middle - 1
    return low


def common_start(texts: Sequence[AnyStr]) -> AnyStr:
    """The start that all of the texts share."""
    first, last = min(texts), max(texts)
    return first[: shared_start(first, last)]

"""Small helpers for text that comes from users or goes to them."""

import re
from collections.abc import Iterable, Sequence
from typing import AnyStr

_PATH_CHARACTERS = 90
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


def clip_start(text: str, length: int) -> str:
    """The end of a path or a qualified name tells the most, so this keeps the end."""
    return text if len(text) <= length else "…" + text[1 - length :]


def short_path(path: str) -> str:
    return clip_start(one_line(path), _PATH_CHARACTERS)


def indentation_width(line: bytes) -> int:
    return len(line) - len(line.lstrip())


def count(number: int, noun: str, plural: str = "") -> str:
    """`plural` is for a noun that does not just take an s."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def number_runs(numbers: Iterable[int]) -> list[str]:
    """The numbers 1, 2, 3 and 7 become "1-3" and "7"."""
    runs: list[list[int]] = []
    for number in numbers:
        if runs and number == runs[-1][-1] + 1:
            runs[-1].append(number)
        else:
            runs.append([number])
    return [f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]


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

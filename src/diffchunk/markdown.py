"""Writing users' text into Markdown so that it stays text: no markup, mention, link or command of a code host."""

import re

_PLAIN = re.compile(r"(?!\d+[.)] )[^\W_](?:[^\W_]|(?<=[^\W_])_(?=[^\W_])|[ ,;:.?'\"()+=%-]|(?<!:)/)*")


def as_text(text: str) -> str:
    """A plain sentence stands as it is, and anything else in a fence."""
    return text if _PLAIN.fullmatch(text) and "www." not in text else fenced(text)


def code_span(text: str) -> str:
    ticks, gap = _ticks(text, 1), " " if "`" in text else ""
    return f"{ticks}{gap}{text}{gap}{ticks}"


def fenced(text: str) -> str:
    return f"{_ticks(text, 3)}text\n{text}\n{_ticks(text, 3)}"


def _ticks(text: str, least: int) -> str:
    return "`" * max(least, 1 + max(map(len, re.findall("`+", text)), default=0))

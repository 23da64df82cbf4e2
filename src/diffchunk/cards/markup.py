"""Escaping, and the files that pages are made of."""

import html
import re
from importlib.resources import files

from diffchunk.text import visible

_UNSEEN = re.compile(
    "[\u00ad\u034f\u061c\u115f\u1160\u180e\u200b-\u200f\u2028\u2029\u2060-\u2064\u3164\ufeff\uffa0\U000e0000-\U000e01ef]"
)


def escape(text: str) -> str:
    """Control, direction and zero-width characters are spelled out, so that code can't look like other code."""
    if text.isascii() and text.isprintable():
        return html.escape(text)
    return html.escape(_UNSEEN.sub(lambda match: match[0].encode("unicode_escape").decode(), visible(text)))


def asset(name: str) -> str:
    return (files("diffchunk.cards") / "assets" / name).read_text("utf-8")

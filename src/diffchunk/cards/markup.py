"""Escaping, and the files that pages are made of."""

import html
from importlib.resources import files

from diffchunk.text import visible


def escape(text: str) -> str:
    """Control and direction characters are spelled out, so that code can't look like other code."""
    return html.escape(text if text.isprintable() else visible(text))


def asset(name: str) -> str:
    return (files("diffchunk.cards") / "assets" / name).read_text("utf-8")

"""Escaping, addresses, and the files that pages are made of."""

import base64
import html
import re
import zlib
from importlib.resources import files
from urllib.parse import quote

from diffchunk.text.plain import as_bytes, one_line, visible

_UNSEEN = re.compile(
    "[\u00ad\u034f\u061c\u115f\u1160\u180e\u200b-\u200f\u2028\u2029\u2060-\u2064\u3164\ufeff\uffa0\U000e0000-\U000e01ef]"
)


def spelled(text: str) -> str:
    """Control, direction and zero-width characters are spelled out, so that code can't look like other code."""
    if text.isascii() and text.isprintable():
        return text
    return _UNSEEN.sub(lambda match: match[0].encode("unicode_escape").decode(), visible(text))


def escape(text: str) -> str:
    return html.escape(spelled(text))


def code_html(text: str) -> str:
    """Each character that is spelled out keeps its number, so that a suggested edit can start from the real text."""
    if spelled(text) == text:
        return html.escape(text)
    return "".join(
        html.escape(each) if spelled(each) == each else f"<u data-code={ord(each)}>{escape(each)}</u>" for each in text
    )


def address_of(path: str) -> str:
    """A file's address in a page. It holds no colon, so a line can follow it, as in `#shop/cart.py:41`."""
    return quote(as_bytes(path))


def place_link(path: str, line: int, *, is_old: bool = False) -> str:
    """A link to a line of a file in the same page."""
    address = f"{address_of(path)}:{'old' if is_old else ''}{line}"
    return f'<a class="dc-place" href="#{address}">{escape(one_line(path))}:{line}</a>'


def packed(text: str) -> str:
    """An element that keeps text, compressed, until the page's script wants it."""
    return f'<script type="text/plain">{base64.b64encode(zlib.compress(as_bytes(text), 4)).decode()}</script>'


def asset(name: str) -> str:
    return (files("diffchunk.cards") / "assets" / name).read_text("utf-8")

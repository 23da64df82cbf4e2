"""Finding words in code without parsing it."""

import re
from collections.abc import Iterator

_ONLY_WORDS = bytes(byte if chr(byte).isalnum() or byte in b"_" or byte > 127 else 32 for byte in range(256))
_LETTERS = frozenset(bytes([byte]) for byte in range(128) if _ONLY_WORDS[byte] != ord(" "))
_PARTS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z\d]+")


def words_of(text: bytes) -> set[bytes]:
    return set(text.translate(_ONLY_WORDS).split())


def main_word(name: str) -> str:
    """The longest word in a name such as `valid?`, `$el` or `my-module`. A text that has the name has this word."""
    return max(re.split(r"\W", name), key=len)


def name_parts(name: str) -> list[str]:
    """`HTTPServer` and `http_server` both give http and server."""
    return [part.lower() for part in _PARTS.findall(name)]


def word_spans(word: bytes, source: bytes, start: int = 0, stop: int | None = None) -> Iterator[tuple[int, int]]:
    """Where it stands as a whole word."""
    at = start - 1
    while word and (at := source.find(word, at + 1, stop)) >= 0:
        end = at + len(word)
        if source[end : end + 1] not in _LETTERS and source[at - 1 : at] not in _LETTERS:
            yield at, end

"""Syntax colours, by Pygments. Each side of a hunk is read by itself."""

import fnmatch
from functools import cache, lru_cache
from typing import NamedTuple

from pygments import token
from pygments.lexer import Lexer
from pygments.lexers import find_lexer_class, get_all_lexers

_LONGEST_LINE = 1000  # Some lexers are very slow on a long line.
_LONG_QUOTES = {"py": (b'"""', b"'''"), "go": (b"`",), "js": (b"`",), "ts": (b"`",)}
_CLASSES = {
    token.Comment: "c",
    token.Comment.Preproc: "k",
    token.String: "s",
    token.Number: "n",
    token.Keyword: "k",
    token.Keyword.Constant: "n",
    token.Operator.Word: "k",
    token.Name.Function: "f",
    token.Name.Class: "f",
    token.Name.Decorator: "f",
    token.Name.Tag: "k",
    token.Name.Attribute: "n",
    token.Generic.Heading: "k",
    token.Generic.Subheading: "k",
}


class Coloured(NamedTuple):
    start: int
    end: int
    name: str  # One letter.


def colours_of(path: str, lines: list[str], above: bytes = b"") -> list[list[Coloured]]:
    """For each line, its stretches that have a colour. `above` is the file up to the first, if that is known."""
    ending = path.rpartition(".")[2]
    found: list[list[Coloured]] = [[] for _ in lines]
    if not (lexer := _lexer_for(path)):
        return found
    opening = next((quote.decode() for quote in _LONG_QUOTES.get(ending, ()) if above.count(quote) % 2), "")
    text = opening + "".join((line if len(line) <= _LONGEST_LINE else "") + "\n" for line in lines)
    number, column = 0, -len(opening)
    for _, kind, value in lexer.get_tokens_unprocessed(text):
        colour = _class_of(kind)
        for at, piece in enumerate(value.split("\n")):
            number, column = (number + 1, 0) if at else (number, column)
            if colour and piece and number < len(found):
                own = found[number]
                start = own.pop().start if own and own[-1][1:] == (column, colour) else max(0, column)
                own.append(Coloured(start, column + len(piece), colour))
            column += len(piece)
    return found


def bytes_to_colour(path: str, text: bytes) -> int:
    """How much of a text a lexer would read, which is what its colours cost."""
    return sum(len(line) for line in text.split(b"\n") if len(line) <= _LONGEST_LINE) if _lexer_for(path) else 0


def _lexer_for(path: str) -> Lexer | None:
    name = path.rpartition("/")[2]
    return _lexer(f"a.{name.rpartition('.')[2]}" if "." in name else name)


@lru_cache(200)
def _lexer(name: str) -> Lexer | None:
    """Pygments' own search compiles the patterns of all its lexers, which would hold up the first card."""
    kinds = [
        kind
        for title, _, patterns, _ in get_all_lexers(plugins=False)
        if any(_matches(name, pattern) for pattern in patterns) and (kind := find_lexer_class(title))
    ]
    best = max(kinds, key=lambda kind: (kind.priority, kind.__name__), default=None)
    return best(startinline=True) if best else None


def _matches(name: str, pattern: str) -> bool:
    ending = pattern.removeprefix("*")
    if "*" in ending or "[" in ending:
        return fnmatch.fnmatchcase(name, pattern)
    return name == pattern if ending == pattern else name.endswith(ending)


@cache
def _class_of(kind: "token._TokenType") -> str:
    return next((_CLASSES[above] for above in reversed(kind.split()) if above in _CLASSES), "")

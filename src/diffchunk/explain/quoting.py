"""The few lines of code that stand for a call or a definition."""

import re
from typing import NamedTuple

from diffchunk.code.facts import Symbol
from diffchunk.text.plain import clip, decode, indentation_width

_MOST_LINES = 12
_STATEMENT, _SUMMARY = 200, 120
_STRING = re.compile(rb"""(["'`])(?:\\.|(?!\1).)*\1""")
_COMMENT = re.compile(r"\s*(?:/\*+!?|\*+/?|//[/!]?|#(?!\[)+)(.*?)(?:\*/)?\s*")
_DOCSTRING = re.compile(r"""\s*[ru]?(?:\"\"\"|''')""")
_MARKUP = re.compile(r"</?(?:summary|p)>|<inheritdoc */>")
_TEST_CASE = re.compile(rb"""(\s*)(?:it|test|describe|context|specify|scenario)(?:\.\w+)?[ (]+(["'`])(.+)\2""")


class Quote(NamedTuple):
    text: str
    last: int  # The last line that it takes in.


class Block(NamedTuple):
    name: str
    first: int
    last: int


def statement(lines: list[bytes], number: int, name: str = "") -> Quote:
    """A line, with those that its open parentheses go on to. A long one is cut round the name."""
    taken, depth = [], 0
    for line in lines[number - 1 : number - 1 + _MOST_LINES]:
        taken.append(decode(line).strip())
        code = _STRING.sub(b"", line[:1000])
        depth += code.count(b"(") - code.count(b")")
        if depth <= 0:
            break
    text = " ".join(taken).replace("( ", "(").replace(", )", ")") + (" …" if depth > 0 else "")
    start = text.find(name) - _STATEMENT // 4 if len(text) > _STATEMENT else 0
    return Quote(clip("…" + text[start:] if start > 0 else text, _STATEMENT), number + len(taken) - 1)


def signature(lines: list[bytes], symbol: Symbol) -> str:
    return statement(lines, symbol.line).text.removesuffix("{").rstrip(" :")


def summary(lines: list[bytes], symbol: Symbol) -> str:
    """The first line of the docstring, or of the comment above."""
    after = statement(lines, symbol.line).last
    body = [decode(line) for line in lines[after : min(after + 2, symbol.end)]]
    if body and (opening := _DOCSTRING.match(body[0])):
        texts = [text.strip().removesuffix('"""').removesuffix("'''") for text in (body[0][opening.end() :], *body[1:])]
    else:
        comments = (_COMMENT.fullmatch(decode(line[:400])) for line in lines[symbol.start - 1 : symbol.line - 1])
        texts = [_MARKUP.sub("", comment[1]).strip() for comment in comments if comment]
    return clip(next((text for text in texts if re.search(r"\w", text) and not text.startswith("@")), ""), _SUMMARY)


def comment_length(lines: list[bytes], symbol: Symbol) -> int:
    """How many lines of comment a definition starts with."""
    above = lines[symbol.start - 1 : symbol.line - 1]
    return next((at for at, line in enumerate(above) if not _COMMENT.fullmatch(decode(line[:400]))), len(above))


def named_test_round(lines: list[bytes], number: int) -> Block | None:
    """A test that is no definition, such as `it("adds tax", …)`. Its indentation says where it ends."""
    deepest = indentation_width(lines[number - 1]) + 1
    for first in range(number, 0, -1):
        line = lines[first - 1]
        if line.strip() and indentation_width(line) < deepest:
            deepest = indentation_width(line)
            if case := _TEST_CASE.match(line[:300]):
                ends = (
                    at
                    for at in range(first, len(lines))
                    if lines[at].strip() and indentation_width(lines[at]) <= deepest
                )
                return Block(f'"{clip(decode(case[3]), 60)}"', first, next(ends, len(lines)))
    return None

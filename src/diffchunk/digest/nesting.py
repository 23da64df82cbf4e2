"""What a line stands under. Readers go by indentation, so each row needs the line that it is really indented under."""

import re
from collections.abc import Iterable

from diffchunk.digest.files import Side
from diffchunk.digest.sites import indentation_of
from diffchunk.text.plain import clip, decode

_FAR = 500  # No line further above than this is looked for.
_GOES_ON = re.compile(rb"\s*((\} *)?else\b(?! *if)|\).*[{:]$)")
_BRANCH = re.compile(rb"\s*(\} *)?(if|elif|elsif|else|unless|guard|case|when|default|catch|except|rescue)\b(?! *[=.,])")


def is_branch(line: bytes) -> bool:
    """Whether it starts a condition, a case or a handler."""
    return bool(_BRANCH.match(line))


def parents_of(side: Side, numbers: Iterable[int], top: int) -> dict[int, int]:
    """For these lines and for their parents: the line that each is indented under, if it is not above `top`.

    An `else`, or the `) {` after a long condition, says nothing by itself. The line that it continues is its parent.
    """
    parents: dict[int, int] = {}
    for number in sorted(numbers):
        while number not in parents and (parent := _parent(side, number, parents)) >= max(top, 1):
            parents[number] = parent
            number = parent
    return parents


def holder_change(old: Side, old_line: int, new: Side, new_line: int) -> str:
    """The block that a line entered or left, if the diff has no row for the line that opens it."""
    was, now = _holders(old, old_line), _holders(new, new_line)
    for words, side, own, others in (("now inside", new, now, was), ("no longer inside", old, was, now)):
        for text, number in own.items():
            if text not in others and number not in side.changed and not _GOES_ON.match(text):
                return f"{words} `{clip(decode(text), 40)}`"
    return ""


def _holders(side: Side, number: int) -> dict[bytes, int]:
    """The lines that open the blocks round a line, by their text, from the inside out."""
    found: dict[bytes, int] = {}
    while side.syntax and (number := side.syntax.holder(number)):
        found.setdefault(side.line(number).strip(), number)
    return found


def _parent(side: Side, number: int, known: dict[int, int]) -> int:
    syntax, goes_on = side.syntax, bool(_GOES_ON.match(side.line(number)))
    depth = len(indentation_of(side.line(number))) + goes_on
    if not (syntax and depth) or syntax.in_literal(number):
        return 0
    assert side.source
    lines = side.source.lines
    for above in range(min(number - 1, len(lines)), max(0, number - _FAR), -1):
        line = lines[above - 1]
        own = len(line) - len(line.lstrip(b" \t"))
        if not line or own > depth:
            continue
        if own == depth and above in known and not (goes_on or _GOES_ON.match(line)):
            return known[above]
        if own >= depth or line.strip()[:1] in b"#" or line.strip() == b"}":
            continue
        if not (syntax.is_comment(above) or syntax.in_literal(above)):
            start = syntax.statement(above).start
            return start if line.strip() == b"{" and len(indentation_of(side.line(start))) == own else above
    return 0

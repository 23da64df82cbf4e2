"""The lines of a hunk as rows, with the words that differ marked."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from diffchunk.cards.markup import escape
from diffchunk.diff.document import Lines
from diffchunk.diff.ranges import BACKSLASH, MINUS, PLUS
from diffchunk.text import decode

_WORD = re.compile(r"\w+|\s+|.")
_EDIT = re.compile(rb"(-+)\\?(\++)")
_LONGEST_LINE = 5000
_MOST_WORDS = 120  # between the shared start and end of two lines; comparing more takes too long
_LEAST_SHARED = 0.4  # below this, emphasis would mark nearly everything
_CLASSES = {PLUS: "dc-add", MINUS: "dc-del", BACKSLASH: "dc-gap"}


def hunk_html(hunk: Lines, numbered: bool, first: bool) -> str:
    parents = len(hunk.ranges.starts) - 1
    texts = [
        _text(line[parents:] if sign != BACKSLASH else line[2:])
        for sign, line in zip(hunk.signs, hunk.lines, strict=True)
    ]
    marked: dict[int, str] = {}
    for edit in _EDIT.finditer(hunk.signs):
        for old, new in zip(range(*edit.span(1)), range(*edit.span(2)), strict=False):
            marked[old], marked[new] = _emphasised(texts[old], texts[new])
    out = []
    if numbered and (not first or hunk.ranges.starts[-1] > 1):
        out.append(f'<div class="dc-gap">{escape(decode(hunk.ranges.format()).strip())}</div>')
    elif not first:
        out.append('<div class="dc-gap">⋯</div>')
    for at, (sign, old, new) in enumerate(zip(hunk.signs, hunk.old_numbers, hunk.new_numbers, strict=False)):
        text = marked.get(at) or escape(texts[at].removesuffix("\r"))
        if sign == BACKSLASH:
            out.append(f'<div class="dc-gap">{text}</div>')
            continue
        numbers = f"<i>{'' if sign == PLUS else old}</i><i>{'' if sign == MINUS else new}</i>" if numbered else ""
        out.append(f'<div class="{_CLASSES.get(sign, "dc-same")}">{numbers}<code>{text}</code></div>')
    return "".join(out)


def _text(line: bytes) -> str:
    line = line.removesuffix(b"\n")
    if len(line) <= _LONGEST_LINE:
        return decode(line)
    return f"{line[:_LONGEST_LINE].decode('utf-8', 'ignore')} [line cut: {len(line) - _LONGEST_LINE:,} more bytes]"


def _emphasised(old: str, new: str) -> tuple[str, str]:
    if old.endswith("\r") and new.endswith("\r"):  # a CR is shown only where it is the change
        old, new = old[:-1], new[:-1]
    sides = _WORD.findall(old), _WORD.findall(new)
    blocks = list(_shared(*sides))
    shared = sum(len(word.strip()) for start, _, size in blocks for word in sides[0][start : start + size])
    if shared < _LEAST_SHARED * max(len("".join(old.split())), len("".join(new.split()))):
        return "", ""
    return _marked(sides[0], [(a, n) for a, _, n in blocks]), _marked(sides[1], [(b, n) for _, b, n in blocks])


def _shared(old: list[str], new: list[str]) -> Iterator[tuple[int, int, int]]:
    """Runs of words that both have: where in each, and how many."""
    most = min(len(old), len(new))
    head = next((at for at in range(most) if old[at] != new[at]), most)
    tail = next((at for at in range(most - head) if old[-1 - at] != new[-1 - at]), most - head)
    yield 0, 0, head
    middles = old[head : len(old) - tail], new[head : len(new) - tail]
    if all(1 < len(words) <= _MOST_WORDS for words in middles):
        for a, b, size in SequenceMatcher(None, *middles, autojunk=False).get_matching_blocks():
            if len("".join(middles[0][a : a + size]).strip()) > 1:  # a lone space or dot would only chop the marks up
                yield head + a, head + b, size
    yield len(old) - tail, len(new) - tail, tail


def _marked(words: list[str], shared: list[tuple[int, int]]) -> str:
    out, done = [], 0
    for start, size in shared:
        if start > done:
            out.append(f"<mark>{escape(''.join(words[done:start]))}</mark>")
        out.append(escape("".join(words[start : start + size])))
        done = start + size
    return "".join(out)

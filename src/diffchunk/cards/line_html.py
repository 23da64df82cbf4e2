"""The text of one line as HTML: coloured, with its changed words marked, and cut round them if it is very long."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise

from diffchunk.cards.colours import Coloured, colours_of
from diffchunk.cards.emphasis import Stretch
from diffchunk.cards.markup import code_html
from diffchunk.text.plain import decode

_LONG_LINE = 5000  # About this many characters of a line are in view at first.
_ROUND_A_MARK = 120
_OF_A_MARK = 1000


def line_html(text: str, colours: list[Coloured], marks: list[Stretch], *, keeps_all: bool) -> str:
    """With `keeps_all`, what is cut can be opened. Without it, the cut only says how much is left out."""
    if len(text) <= _LONG_LINE:
        return _marked(text, 0, len(text), colours, marks)
    pieces, done = [], 0
    for start, end in [*_in_view(marks, len(text)), (len(text), len(text))]:
        if done < start:
            has_changes = any(_overlapping(marks, done, start))
            label = f"{start - done:,} more characters{', with changes' if has_changes else ''}"
            if keeps_all:
                summary = f'<summary aria-label="{label}"></summary>'
                pieces.append(f'<details class="dc-cut">{summary}{_marked(text, done, start, [], marks)}</details>')
            else:
                pieces.append(f'<span class="dc-cut">[line cut: {label}]</span>')
        pieces.append(_marked(text, start, end, [], marks))
        done = end
    return "".join(pieces)


def file_lines_html(path: str, text: bytes, *, is_coloured: bool) -> list[str]:
    """Every line of a file, for more context."""
    lines = decode(text).removesuffix("\n").split("\n")
    colours = colours_of(path, lines) if is_coloured else [[]] * len(lines)
    return [line_html(line, own, [], keeps_all=True) for line, own in zip(lines, colours, strict=True)]


def _in_view(marks: list[Stretch], length: int) -> list[Stretch]:
    """The stretches of a long line that are not cut: its start, and the two ends of each mark, while there is room."""
    wanted = [(0, _ROUND_A_MARK if marks else _OF_A_MARK)]
    for start, end in marks:
        wanted.append((start - _ROUND_A_MARK, min(end, start + _OF_A_MARK)))
        wanted.append((end - _ROUND_A_MARK, min(length, end + _ROUND_A_MARK)))
    shown = wanted[:1]
    for start, end in wanted[1:]:
        if sum(last - first for first, last in shown) > _LONG_LINE:
            break
        if start <= shown[-1][1] + _ROUND_A_MARK:
            shown[-1] = shown[-1][0], max(end, shown[-1][1])
        else:
            shown.append((start, end))
    return shown


def _overlapping(marks: list[Stretch], start: int, end: int) -> Iterator[Stretch]:
    for first, last in marks[bisect_right(marks, start, key=lambda mark: mark[1]) :]:
        if first >= end:
            return
        yield max(first, start), min(last, end)


def _marked(text: str, start: int, end: int, colours: list[Coloured], marks: list[Stretch]) -> str:
    if not marks:
        return _coloured(text, start, end, colours)
    edges = [start, *(edge for mark in _overlapping(marks, start, end) for edge in mark), end]
    pieces = (_coloured(text, first, last, colours) for first, last in pairwise(edges))
    return "".join(f"<mark>{piece}</mark>" if at % 2 else piece for at, piece in enumerate(pieces))


def _coloured(text: str, start: int, end: int, colours: list[Coloured]) -> str:
    pieces = []
    for colour in colours:
        first, last = max(start, colour.start), min(end, colour.end)
        if first < last:
            pieces.append(f"{code_html(text[start:first])}<b class={colour.name}>{code_html(text[first:last])}</b>")
            start = last
    return "".join(pieces) + code_html(text[start:end])

"""The lines of a change as rows: coloured, with the words that differ marked, and with findings under their lines."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise

from diffchunk.cards.colours import Coloured, colours_of
from diffchunk.cards.emphasis import Stretch, emphasis, partners, shortened
from diffchunk.cards.markup import escape
from diffchunk.cards.model import Change
from diffchunk.diff.document import Lines
from diffchunk.diff.ranges import BACKSLASH, MINUS, PLUS, SPACE
from diffchunk.digest.model import Fate
from diffchunk.digest.reading import Run
from diffchunk.records.model import MERGED, Finding
from diffchunk.text import count, decode

_CLASSES = {PLUS: "dc-add", MINUS: "dc-del"}
_LEAST_FOLDED = 4
_ROUTINE = {Fate.REPEATED, Fate.LAYOUT}


def lines_html(change: Change) -> str:
    """A finding whose line is not among the rows stands above them."""
    rows = _Rows(change)
    body = "".join(row for at, hunk in enumerate(change.hunks) for row in rows.of_hunk(hunk, not at))
    others = "".join(finding_html(finding, True) for findings in rows.findings.values() for finding in findings)
    if change.text and change.hunks:
        last = change.hunks[-1].ranges.then([0, 0]).starts
        body += _gap("", last, last[-1], change.text.count(b"\n") + (0 if change.text.endswith(b"\n") else 1))
    return others + (f'<div class="dc-lines">{body}</div>' if body else "")


def finding_html(finding: Finding, with_line: bool = False) -> str:
    place = ""
    if with_line and finding.line:
        side = {"old": "Old line", MERGED: "Merged line"}.get(finding.side, "Line")
        place = f"<span>{side} {finding.line}</span> <code>{escape(finding.line_text.strip()[:300])}</code>"
    label = finding.severity + (", outdated" if finding.outdated else "")
    return (
        f'<aside class="dc-finding dc-{escape(finding.severity)}" tabindex="-1">'
        f"<b>{escape(label)}</b> {place}<p>{escape(finding.text)}</p></aside>"
    )


def _gap(text: str, starts: list[int], first: int, last: int) -> str:
    """The new lines from `first` to `last` are not shown. `starts` number a line near them, on both sides."""
    hidden = f' data-first="{first}" data-last="{last}" data-shift="{starts[0] - starts[-1]}"' if first <= last else ""
    return f'<div class="dc-gap"{hidden}>{escape(text)}</div>' if text or hidden else ""


class _Rows:
    def __init__(self, change: Change) -> None:
        self._change = change
        self.findings: dict[tuple[str, int | None], list[Finding]] = defaultdict(list)  # Those not yet placed.
        for finding in change.findings:
            self.findings[finding.side, None if finding.outdated else finding.line].append(finding)
        self._runs = {
            (run.sign, n): run
            for run in change.runs
            if run.fate is not Fate.SHOWN
            for n in range(run.first, run.last + 1)
        }
        self._whole = change.text.split(b"\n") if change.text and change.is_coloured else []
        self._next = 1  # The new line after the last hunk.

    def of_hunk(self, hunk: Lines, is_first: bool) -> Iterator[str]:
        change, starts = self._change, hunk.ranges.starts
        if change.numbered and (not is_first or starts[-1] > 1):
            yield _gap(decode(hunk.ranges.format()).strip(), starts, self._next, starts[-1] - 1 if change.text else 0)
        elif not is_first:
            yield _gap("⋯", starts, 1, 0)
        self._next = starts[-1] + hunk.ranges.counts[-1]
        codes, places = self._codes(hunk), []
        for sign, old, new in zip(hunk.signs, hunk.old_numbers, hunk.new_numbers, strict=False):
            places.append(
                [
                    *([("old", old)] if sign in (MINUS, SPACE) else []),
                    *([("new", new)] if sign in (PLUS, SPACE) else []),
                ]
            )
        for label, indexes in self._folds(hunk, places):
            if label:
                yield f'<div class="dc-gap dc-fold" data-rows="{len(indexes)}">{escape(label)}</div>'
            for at in indexes:
                yield self._row(hunk.signs[at], dict(places[at]), codes[at])
                for place in places[at] if change.numbered else ():
                    yield from map(finding_html, self.findings.pop(place, ()))

    def _row(self, sign: int, place: dict[str, int], code: str) -> str:
        if sign == BACKSLASH:
            return f'<div class="dc-gap">{code}</div>'
        numbers = f"<i>{place.get('old', '')}</i><i>{place.get('new', '')}</i>" if self._change.numbered else ""
        return f'<div class="{_CLASSES.get(sign, "dc-same")}">{numbers}<code>{code}</code></div>'

    def _folds(self, hunk: Lines, places: list[list[tuple[str, int]]]) -> Iterator[tuple[str, list[int]]]:
        """The rows in groups. A group that the digest accounts for has a label, and the page folds it."""
        runs: list[Run | None] = [
            self._runs.get((chr(sign), place[0][1])) if place and self.findings.keys().isdisjoint(place) else None
            for sign, place in zip(hunk.signs, places, strict=True)
        ]
        fates = {run and run.fate for run, sign in zip(runs, hunk.signs, strict=True) if sign in (PLUS, MINUS)}
        if fates and fates <= _ROUTINE and not any(found in self.findings for place in places for found in place):
            yield "Only repeated edits" if Fate.REPEATED in fates else "Only layout", list(range(len(runs)))
            return

        def is_moved(at: int) -> bool:
            run = runs[at]
            return bool(
                run and (run.fate is Fate.MOVED or (run.fate is Fate.LAYOUT and not hunk.lines[at][1:].strip()))
            )

        for (sign, moved), group in groupby(range(len(runs)), lambda at: (hunk.signs[at], is_moved(at))):
            indexes = list(group)
            own = [run for at in indexes if (run := runs[at]) and run.fate is Fate.MOVED]
            source = next((f" from {run.source}" for run in own if run.source), "")
            label = f"{chr(sign)}{count(len(indexes), 'line')} moved unchanged{source}"
            yield label if moved and len(own) >= _LEAST_FOLDED else "", indexes

    def _codes(self, hunk: Lines) -> list[str]:
        parents = len(hunk.ranges.starts) - 1
        lines = [
            line[2 if sign == BACKSLASH else parents :].removesuffix(b"\n")
            for sign, line in zip(hunk.signs, hunk.lines, strict=True)
        ]
        shown = [shortened(line.removesuffix(b"\r")) for line in lines]
        marks: dict[int, list[Stretch]] = {}
        for old, new in partners(hunk):
            pair = lines[old], lines[new]
            if pair[0].endswith(b"\r") and pair[1].endswith(b"\r"):  # A CR is shown only where it is the change.
                pair = pair[0][:-1], pair[1][:-1]
            shown[old], shown[new] = shortened(*pair), shortened(*reversed(pair))
            marks[old], marks[new] = emphasis(shown[old], shown[new])
        texts = [*map(decode, shown)]
        colours: dict[int, list[Coloured]] = {}
        above = b"\n".join(self._whole[: max(0, hunk.ranges.starts[-1] - 1)])
        for sign in (MINUS, PLUS) if self._change.is_coloured else ():
            if sign in hunk.signs or (sign == PLUS and not colours):
                side = [at for at, its in enumerate(hunk.signs) if its in (sign, SPACE)]
                colours.update(zip(side, colours_of(self._change.path, [texts[at] for at in side], above), strict=True))
        return [_code(text, colours.get(at, []), marks.get(at, [])) for at, text in enumerate(texts)]


def _code(text: str, colours: list[Coloured], marks: list[Stretch]) -> str:
    edges = [0, *(edge for mark in marks for edge in mark), len(text)]
    pieces = (_coloured(text, start, end, colours) for start, end in pairwise(edges))
    return "".join(f"<mark>{piece}</mark>" if at % 2 else piece for at, piece in enumerate(pieces))


def _coloured(text: str, start: int, end: int, colours: list[Coloured]) -> str:
    pieces = []
    for colour in colours:
        first, last = max(start, colour.start), min(end, colour.end)
        if first < last:
            pieces.append(f"{escape(text[start:first])}<b class={colour.name}>{escape(text[first:last])}</b>")
            start = last
    return "".join(pieces) + escape(text[start:end])

"""The lines of a change as rows: coloured, with the words that differ marked, and with findings under their lines."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby

from diffchunk.cards.colours import Coloured, colours_of
from diffchunk.cards.emphasis import Stretch, emphasis, partners
from diffchunk.cards.line_html import line_html
from diffchunk.cards.markup import escape, place_link
from diffchunk.cards.model import Change
from diffchunk.diff.document import Lines
from diffchunk.diff.ranges import BACKSLASH, MINUS, PLUS, SPACE
from diffchunk.digest.model import Fate
from diffchunk.digest.reading import Run
from diffchunk.records.model import MERGED, OPEN, Finding
from diffchunk.text.plain import count, decode

_CLASSES = {PLUS: "dc-add", MINUS: "dc-del"}
_LEAST_FOLDED = 4
_ROUTINE = {Fate.REPEATED, Fate.LAYOUT}


def lines_html(change: Change) -> str:
    """A finding whose line is not among the rows stands above them."""
    rows = _Rows(change)
    body = "".join(row for at, hunk in enumerate(change.hunks) for row in rows.of_hunk(hunk, not at))
    others = "".join(finding_html(finding, True) for findings in rows.findings.values() for finding in findings)
    if change.text:
        last = change.hunks[-1].ranges.then([0, 0]).starts if change.hunks else [1, 1]
        body += _gap("", last, last[-1], change.text.count(b"\n") + (0 if change.text.endswith(b"\n") else 1))
    return others + (f'<div class="dc-lines">{body}</div>' if body else "")


def finding_html(finding: Finding, with_line: bool = False) -> str:
    place = ""
    if with_line and finding.line:
        side = {"old": "Old line", MERGED: "Merged line"}.get(finding.side, "Line")
        place = f"<span>{side} {finding.line}</span> <code>{escape(finding.line_text.strip()[:300])}</code>"
    label = (finding.severity if finding.state == OPEN else finding.state) + (", outdated" if finding.outdated else "")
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
            for run in change.folds.runs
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
                yield f'<div class="dc-gap dc-fold" data-rows="{len(indexes)}">{label}</div>'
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
        """The rows in groups. A group that the digest accounts for has a label in HTML, and the page folds it."""
        if not self._runs:
            yield "", list(range(len(places)))
            return
        keys = [(chr(sign), place[0][1] if place else 0) for sign, place in zip(hunk.signs, places, strict=True)]
        runs: list[Run | None] = [self._runs.get(key) for key in keys]
        changed = [at for at, sign in enumerate(hunk.signs) if sign in (PLUS, MINUS)]
        fates = {run.fate if (run := runs[at]) else Fate.SHOWN for at in changed}
        if fates and fates <= _ROUTINE:
            yield self._routine_label([keys[at] for at in changed]), list(range(len(runs)))
            return

        def is_moved(at: int) -> bool:
            run = runs[at]
            return bool(
                run and (run.fate is Fate.MOVED or (run.fate is Fate.LAYOUT and not hunk.lines[at][1:].strip()))
            )

        for (_, moved), group in groupby(range(len(runs)), lambda at: (hunk.signs[at], is_moved(at))):
            indexes = list(group)
            own = [keys[at] for at in indexes if (run := runs[at]) and run.fate is Fate.MOVED]
            yield self._move_label(own, len(indexes)) if moved and len(own) >= _LEAST_FOLDED else "", indexes

    def _routine_label(self, lines: list[tuple[str, int]]) -> str:
        numbers = sorted({number for line in lines for number in self._change.folds.repeats.get(line, ())})
        if not numbers:
            return f"<span>{count(len(lines), 'changed line')} with only layout changes</span>"
        links = ", ".join(f'<a class="dc-place" href="#:repeat{number}">edit {number}</a>' for number in numbers)
        return f"<span>{count(len(lines), 'changed line')} with only repeated edits</span> see {links}"

    def _move_label(self, moved: list[tuple[str, int]], rows: int) -> str:
        """It links to the other end of the move: to the first line in each file."""
        arrived = moved[0][0] == "+"
        ends: dict[str, str] = {}
        for path, line in filter(None, map(self._change.folds.other_ends.get, moved)):
            ends.setdefault(path, place_link(path, line, is_old=arrived))
        label = f"<span>{count(rows, 'line')} moved {'here' if arrived else 'away'} unchanged</span>"
        return f"{label} {'from' if arrived else 'to'} {', '.join(ends.values())}" if ends else label

    def _codes(self, hunk: Lines) -> list[str]:
        change, parents = self._change, len(hunk.ranges.starts) - 1
        lines = [
            line[2 if sign == BACKSLASH else parents :].removesuffix(b"\n")
            for sign, line in zip(hunk.signs, hunk.lines, strict=True)
        ]
        shown = [line.removesuffix(b"\r") for line in lines]
        marks: dict[int, list[Stretch]] = {}
        for old, new in partners(hunk):
            if lines[old].endswith(b"\r") != lines[new].endswith(b"\r"):  # A CR is shown only where it is the change.
                shown[old], shown[new] = lines[old], lines[new]
            marks[old], marks[new] = emphasis(shown[old], shown[new])
        texts = [*map(decode, shown)]
        colours: dict[int, list[Coloured]] = {}
        above = b"\n".join(self._whole[: max(0, hunk.ranges.starts[-1] - 1)])
        for sign in (MINUS, PLUS) if change.is_coloured else ():
            if sign in hunk.signs or (sign == PLUS and not colours):
                side = [at for at, its in enumerate(hunk.signs) if its in (sign, SPACE)]
                colours.update(zip(side, colours_of(change.path, [texts[at] for at in side], above), strict=True))
        return [
            line_html(text, colours.get(at, []), marks.get(at, []), keeps_all=change.keeps_long_lines)
            for at, text in enumerate(texts)
        ]

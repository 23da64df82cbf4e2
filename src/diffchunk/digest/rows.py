"""Writing a file's sites as rows. The lines that a row shows or names get their class here."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from diffchunk.digest.files import File, Side
from diffchunk.digest.lexing import indentation_of
from diffchunk.digest.model import Fate, Role, Row
from diffchunk.digest.notation import could_mislead, marked
from diffchunk.digest.sites import Kind, Site, indentation_change
from diffchunk.symbols.units import Unit
from diffchunk.text import clip, decode, one_line

_CONDITION = re.compile(rb"\s*(\} )?(if|elif|else if|while|unless)\b")
_LOGIC = re.compile(rb"not|and|or|is|in|[!<>=&|]+")
_LONG_LINE = 140
_ROUND_EDIT = 40
_MOST_DROPPED = {"source": 24, "test": 24, "translation": 2, "docs": 3}  # Of a longer run, only the start is shown.
_SHORT_RUN = 3
_SHORT_METHOD = 10  # One that a moved type has lost is shown up to this length, and named past it.


def file_rows(file: File, sites: list[Site]) -> list[Row]:
    """`sites` are those that stand in the file's new version, wherever their old lines were."""
    return _Writer(file, sites).rows()


def marked_text(site: Site) -> str:
    """An edited line, with its edits marked."""
    is_long = sum(map(len, site.pieces)) > _LONG_LINE
    text = ""
    for at, piece in enumerate(site.pieces):
        kept = decode(piece)
        if is_long:
            head = kept[:_ROUND_EDIT] if at else ""
            tail = kept[-_ROUND_EDIT:] if at < len(site.edits) else ""
            kept = f"{head}…{tail}" if len(head + tail) + 5 < len(kept) else kept
        text += kept + (marked(site.edits[at].old, site.edits[at].new) if at < len(site.edits) else "")
    return text.lstrip(" ")


def is_ambiguous(site: Site) -> bool:
    """Whether the code has brackets that could be taken for the marks of its edits."""
    code = b"\n".join([*map(site.old.line, site.olds), *map(site.new.line, site.news)])
    return could_mislead(code, marked_text(site))


def span(numbers: list[int]) -> str:
    return f"{numbers[0]}-{numbers[-1]}" if len(numbers) > 1 else str(numbers[0])


class _Writer:
    def __init__(self, file: File, sites: list[Site]) -> None:
        self._file, self._new = file, file.new
        order = {Kind.MOVED: 1, Kind.DROPPED: 2, Kind.REMOVED_CODE: 0}
        pieces = [piece for site in sites for piece in _in_runs(site)]
        self._sites = sorted(
            pieces, key=lambda site: (site.position, 0 if self._ends_above(site) else order.get(site.kind, 3))
        )
        self._origins = {site.unit: site for site in sites if site.kind is Kind.MOVED and site.unit}
        self._edited_lines = {number for site in sites if site.kind is not Kind.MOVED for number in site.news}
        self._written: set[int] = set()
        self._named: dict[str, Side] = {}

    def rows(self) -> list[Row]:
        rows: list[Row] = []
        for _, grouped in groupby(self._sites, lambda site: _only_indentation(site) or site):
            for sites in self._adjacent(list(grouped)):
                site = sites[0]
                texts = self._indented(sites) if _only_indentation(site) else list(self._texts(site))
                rows += [Row(self._place(site), text, _role(site, text)) for text in texts]
        return rows

    def _ends_above(self, site: Site) -> bool:
        """Whether lines were dropped from the end of a definition, so that they go before the next one."""
        return site.kind is Kind.DROPPED and site.is_moved and site.position not in self._new.origins

    def _adjacent(self, sites: list[Site]) -> Iterator[list[Site]]:
        """Re-indented lines are told as one range, unless a line between them kept its indentation."""
        run = sites[:1]
        for site in sites[1:]:
            between = range(run[-1].news[-1] + 1, site.news[0])
            if (
                any(self._new.line(n).strip() and self._new.lexer.indentation_counts(n) for n in between)
                or len(between) > 50
            ):
                yield run
                run = []
            run.append(site)
        yield run

    def _texts(self, site: Site) -> Iterator[str]:
        if site.kind is Kind.MOVED:
            yield self._moved(site)
        elif site.kind is Kind.NEW_CODE:
            yield from self._shown("", site.new, site.news)
        elif site.kind is Kind.REMOVED_CODE:
            yield from self._removed(site)
        elif site.kind is Kind.EDITED:
            yield from self._edited(site)
        else:
            yield from self._context(site)
            yield from self._shown("+", site.new, site.news) if site.news else self._dropped(site)

    def _edited(self, site: Site) -> Iterator[str]:
        old, new = (
            b"\n".join(map(side.line, numbers)) for side, numbers in ((site.old, site.olds), (site.new, site.news))
        )
        text = marked_text(site)
        if self._is_only_renamed(site):
            site.old.settle(site.olds, Fate.SHOWN)
            site.new.settle(site.news, Fate.SHOWN)
            return
        is_confetti = len(site.edits) > 2 and len(text) > 0.8 * (len(old.strip()) + len(new.strip()))
        if (is_confetti or is_ambiguous(site)) and len(new) < 4 * _LONG_LINE:
            yield from self._shown("-", site.old, site.olds)
            yield from self._shown("+", site.new, site.news)
            return
        yield from self._context(site)
        site.old.settle(site.olds, Fate.SHOWN)
        site.new.settle(site.news, Fate.SHOWN)
        self._written.update(site.news)
        yield f"{span(site.news)} {f'({site.indentation}) ' if site.indentation else ''}{text}"
        following = site.news[-1] + 1
        is_turned = _CONDITION.match(new) and any(_LOGIC.fullmatch(text) for edit in site.edits for text in edit[:2])
        if is_turned and following not in self._edited_lines and self._new.line(following).strip():
            yield self._context_row(following)

    def _is_only_renamed(self, site: Site) -> bool:
        """Whether the edit is that of a moved definition's name, which its heading tells."""
        unit = self._new.unit_at(site.position)
        if not (unit in self._origins and unit and unit.twin and not site.indentation):
            return False
        names = unit.twin.symbol.short_name.encode(), unit.symbol.short_name.encode()
        return site.news == [unit.symbol.line] and [edit[:2] for edit in site.edits] == [names]

    def _name_of(self, old: Side) -> str:
        """A file that code came from is named in full once, unless another has the same file name."""
        is_namesake = old.path.rpartition("/")[2] == self._new.path.rpartition("/")[2]
        name = "/".join(old.path.split("/")[-2 if is_namesake else -1 :])
        is_known = self._named.get(name) is old
        self._named[name] = old
        return one_line(name if is_known else old.path)

    def _indented(self, sites: list[Site]) -> list[str]:
        for site in sites:
            site.old.settle(site.olds, Fate.SHOWN)
            site.new.settle(site.news, Fate.SHOWN)
        first, last = sites[0].news[0], sites[-1].news[0]
        self._written.update(range(first, last + 1))
        ends = [clip(decode(self._new.line(number).strip()), 60) for number in dict.fromkeys((first, last))]
        lines = span(list(dict.fromkeys((first, sites[-1].news[-1]))))
        rows = [f"{lines} ({sites[0].indentation}) {' … '.join(ends)}"]
        if self._new.source and not self._new.lexer.in_literal(first) and (holder := self._holder(first)):
            rows[0] += f" (now inside {holder} `{clip(decode(self._new.line(holder).strip()), 60)}`)"
        return rows

    def _holder(self, number: int) -> int:
        """The nearest line above that is less indented, or 0."""
        depth = len(indentation_of(self._new.line(number)))
        lines = ((above, self._new.line(above)) for above in range(number - 1, max(0, number - 200), -1))
        return next((above for above, line in lines if line.strip() and len(indentation_of(line)) < depth), 0)

    def _context_row(self, number: int) -> str:
        self._written.add(number)
        return f"={number} {clip(decode(self._new.relative_line(number)), _LONG_LINE)}"

    def _context(self, site: Site) -> Iterator[str]:
        """One unchanged line, for a short change that says little by itself."""
        new, number = self._new, site.position
        if self._file.category not in ("source", "test", "config") or len(site.olds) + len(site.news) > _SHORT_RUN:
            return
        above = new.lexer.statement_start(number) if new.source and number <= len(new.source.lines) else number
        if site.kind is Kind.EDITED:
            if above == number or len(new.line(number).strip()) > 30:
                return
        elif above == number:
            if self._file.category == "test" or (new.source and not new.unit_at(number - 1)):
                return
            above = next((n for n in range(number - 1, number - 4, -1) if new.line(n).strip()), 0)
        unit = new.unit_at(above)
        is_named = unit and unit.symbol.line == above and unit.symbol.name == self._place(site).partition(",")[0]
        if (
            above
            and not is_named
            and not self._written & {above, number - 1}
            and new.fates.get(above) is not Fate.SHOWN
        ):
            yield self._context_row(above)

    def _shown(self, sign: str, side: Side, numbers: list[int]) -> Iterator[str]:
        side.settle(numbers, Fate.SHOWN)
        if side is self._new:
            self._written.update(numbers)
        has_text, last = any(map(side.line, numbers)), -1
        is_prose = self._file.category in ("docs", "translation")
        for number in numbers:
            if (line := side.line(number)) or not has_text or (sign and side.lexer.in_literal(number)):
                is_countable = is_prose and sign and number == last + 1 and number % 5
                text = decode(side.relative_line(number) if sign else line)
                yield f"{sign}{'' if is_countable else number} {text or '(blank)'}"
                last = number

    def _dropped(self, site: Site) -> Iterator[str]:
        most = _MOST_DROPPED.get(self._file.category, _MOST_DROPPED["source"])
        if site.is_moved or len(site.olds) <= most:
            yield from self._shown("-", site.old, site.olds)
            return
        shown, rest = site.olds[: most // 3], site.olds[most // 3 :]
        yield from self._shown("-", site.old, shown)
        site.old.settle(rest, Fate.REMOVED)
        yield f"-{span(rest)} ({len(rest)} lines removed)"

    def _removed(self, site: Site) -> Iterator[str]:
        """What is left of code that has mostly moved is shown, since it is what the move dropped."""
        old, unit = site.old, site.unit
        first, last = (unit.symbol.start, unit.symbol.end) if unit else (1, max(old.changed, default=0))
        left = [number for number in site.olds if old.line(number).strip()]
        old.settle(site.olds, Fate.REMOVED)
        moved = sum(
            old.fates.get(number) in (Fate.MOVED, Fate.SHOWN, Fate.REPEATED) for number in range(first, last + 1)
        )
        if not left:
            return
        name = f"{unit.symbol.kind} {unit.symbol.name}" if unit else "the rest"
        if moved * 2 >= len(left) or (unit and len(left) <= (_SHORT_METHOD if site.is_moved else _SHORT_RUN)):
            yield from self._shown("-", old, left)
        elif unit or moved or old.source:
            yield f"-{span(site.olds)} ({one_line(name)} removed)"

    def _moved(self, site: Site) -> str:
        unit, old = site.unit, site.old
        twin = unit.twin if unit else None
        olds, news = _ends(site)
        source = f"{self._name_of(old)}:{olds[0]}" if old.file is not self._file else f"old line {olds[0]}"
        what = one_line(unit.symbol.name) if unit else "lines"
        was = f" (was {one_line(twin.symbol.name)})" if unit and twin and twin.symbol.name != unit.symbol.name else ""
        shift = _shift(site)
        origin = f"moved from {source}{f', {shift}' if shift else ''}"
        if unit:
            return f"@ {what}{was} {span(news)} {origin}"
        return f"{span(news)} ({origin}) {clip(decode(site.new.line(news[0]).strip()), 50).removesuffix('…')}…"

    def _place(self, site: Site) -> str:
        if site.kind is Kind.NEW_CODE:
            is_before_moves = all(site.position < moved.position for moved in self._origins.values())
            return "" if self._file.is_whole and is_before_moves else _new_in(site.unit)
        if site.kind is Kind.MOVED and site.unit:
            return one_line(site.unit.symbol.name)
        if site.kind is Kind.REMOVED_CODE:
            return site.unit.parent.twin.symbol.name if site.unit and site.unit.parent and site.unit.parent.twin else ""
        if site.kind is Kind.DROPPED and site.old.source and not (site.is_moved and not self._origins):
            unit = site.old.unit_at(site.olds[0])
            return one_line((unit.twin or unit).symbol.name) if unit else ""
        return one_line(self._new.place(site.position))


def _role(site: Site, text: str) -> Role:
    if site.kind is Kind.MOVED:
        news = _ends(site)[1]
        fates = map(site.new.fates.get, range(news[0], news[-1] + 1))
        return Role.CHANGED_MOVE if _shift(site) or Fate.REPEATED in fates else Role.MOVE
    if not site.is_moved:
        return Role.NONE
    return Role.MOVED_EDIT if text[0].isdigit() else Role.MOVED_LINE


def _ends(site: Site) -> tuple[list[int], list[int]]:
    """Where moved code was and is: at least its first and its last line."""
    if site.unit and (twin := site.unit.twin):
        return [twin.symbol.start, twin.symbol.end], [site.unit.symbol.start, site.unit.symbol.end]
    return site.olds, site.news


def _shift(site: Site) -> str:
    """How the indentation of moved code changed, where that has meaning."""
    (old, *_), (new, *_) = _ends(site)
    if not site.new.lexer.indentation_counts(new):
        return ""
    return indentation_change(indentation_of(site.old.line(old)), indentation_of(site.new.line(new)))


def _new_in(unit: Unit | None) -> str:
    holder = unit.parent.symbol.name if unit and unit.parent else ""
    return f"new in {one_line(holder)}" if holder else "new"


def _only_indentation(site: Site) -> str:
    return site.indentation if site.kind is Kind.EDITED and not site.edits else ""


def _in_runs(site: Site) -> Iterator[Site]:
    """New lines are cut where moved code or a definition of its own stands between them."""
    if site.kind not in (Kind.NEW_CODE, Kind.ADDED):
        if site.olds or site.news or site.kind is Kind.MOVED:
            yield site
        return
    start = 0
    for at in range(1, len(site.news) + 1):
        if at == len(site.news) or site.news[at] - site.news[at - 1] > 2:
            yield replace(site, news=site.news[start:at], position=site.news[start])
            start = at

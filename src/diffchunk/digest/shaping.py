"""Deciding how sites are told: which belong together, what counts as a rewrite, and what removed code is only named."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterator
from itertools import groupby

from diffchunk.changes.units import Unit
from diffchunk.code.facts import FUNCTIONS
from diffchunk.digest.files import Side
from diffchunk.digest.model import Fate, Kind
from diffchunk.digest.sites import Site, indentation_change, indentation_of

SHORT_FUNCTION = 25  # A function of up to this many lines is shown when it goes, and can be given whole.

_MOST_DROPPED = {"translation": 2, "docs": 3}  # Of a longer run, only the start is shown.
_MOST_DROPPED_CODE = 60
_LONGEST_REWRITE = 150


def in_order(sites: list[Site]) -> list[Site]:
    """The sites of one new file, from top to bottom. What a definition lost at its end comes before the next one."""

    def order(site: Site) -> tuple[int, int, int]:
        if site.kind in (Kind.DROPPED, Kind.LEFT):
            home, line = site.home(), site.move.old.first if site.move else site.olds[0]
            is_inside_move = site.is_moved and not site.unit and not (home and home.symbol.end < site.position)
            return site.position, 2 if is_inside_move else 0, line
        return site.position, 1 if site.kind is Kind.ARRIVED else 3 if site.kind is Kind.REORDERED else 4, 0

    return sorted(sites, key=order)


def without_idle(sites: list[Site]) -> Iterator[Site]:
    """Take the blank lines out of new definitions and files, and cut those where other code stands between."""
    for site in sites:
        if site.kind is Kind.ADDED:
            if idle := [number for number in site.news if site.new.is_idle(number)]:
                yield Site(Kind.SPACED, site.old, [], site.new, idle, idle[0], Fate.LAYOUT)
            runs = groupby(enumerate(site.news), lambda pair: pair[1] - pair[0])
            for lines in ([number for _, number in run if not site.new.is_idle(number)] for _, run in runs):
                if lines:
                    yield site.with_lines(lines)
        elif site.olds or site.move:
            yield site


def joined(sites: list[Site]) -> list[Site]:
    """Join neighbours among the ordered sites of one file: lines that were treated alike, and old lines with new."""
    found: list[Site] = []
    last: Site | None = None
    for site in sites:
        if last and _is_comment_shifted_with(last, site):
            site.fate, site.spacing = last.fate, last.spacing
        if _is_blank(site):
            found.append(site)
        elif last and _follows(last, site):
            last.kind = Kind.REWRITTEN if last.kind is not site.kind else last.kind
            last.olds, last.news = last.olds + site.olds, last.news + site.news
            last.position, last.must_show = (
                last.news[0] if last.news else last.position,
                last.must_show or site.must_show,
            )
        else:
            found.append(last := site)
    return found


def _is_blank(site: Site) -> bool:
    return site.fate is Fate.LAYOUT and not (site.old.squeezed(site.olds) or site.new.squeezed(site.news))


def _is_comment_shifted_with(last: Site, site: Site) -> bool:
    """A comment in code that was indented anew needs no row of its own, so it stays in that code's range."""
    syntax = site.new.syntax
    if not (last.kind is site.kind is Kind.SPACED and last.fate is Fate.SHOWN and site.fate is Fate.LAYOUT):
        return False
    if not (syntax and len(site.olds) == len(site.news) == 1 and syntax.is_comment(site.news[0])) or site.shift:
        return False
    change = indentation_change(*map(indentation_of, (site.old.line(site.olds[0]), site.new.line(site.news[0]))))
    return last.spacing.partition(",")[0] == change and _only_idle(site.new, last.news[-1] + 1, site.news[0])


def _follows(last: Site, site: Site) -> bool:
    if (last.old, last.fate, last.is_moved, last.spacing, last.shift) != (
        site.old,
        site.fate,
        site.is_moved,
        site.spacing,
        site.shift,
    ):
        return False
    if last.kind is Kind.DROPPED and site.kind is Kind.ADDED:
        is_adjacent = _only_idle(site.new, last.position, site.position)
        home = site.home()
        was_its_line = bool(home and home.twin and home.twin.symbol.start <= last.olds[0] <= home.twin.symbol.end)
        return is_adjacent and not (last.unit or site.unit) and (last.home() is home or was_its_line)
    if last.kind is not site.kind or last.kind not in (Kind.SAME, Kind.SPACED) or not (last.news and site.news):
        return False
    if last.fate is Fate.LAYOUT and last.home() is not site.home():
        return False
    return _only_idle(site.new, last.news[-1] + 1, site.news[0]) and _only_idle(
        site.old, last.olds[-1] + 1, site.olds[0]
    )


def _only_idle(side: Side, start: int, stop: int) -> bool:
    return start <= stop and all(map(side.is_idle, range(start, stop)))


def rewritten_functions(sites: list[Site]) -> set[Unit]:
    """The functions that kept so little that their new text reads better than their edits. None of these is folded."""
    by_home: dict[Unit, list[Site]] = defaultdict(list)
    for site in sites:
        home = site.home() if site.fate is Fate.SHOWN and not site.is_whole_code else None
        if home and home.twin and home.symbol.kind in FUNCTIONS and len(home.lines) <= _LONGEST_REWRITE:
            by_home[home].append(site)
    found = set()
    for home, own in by_home.items():
        assert home.twin
        lost = sum(len(site.olds) for site in own if site.kind in (Kind.DROPPED, Kind.REWRITTEN))
        before, after = (sum(bool(line.strip()) for line in unit.lines) for unit in (home.twin, home))
        new = sum(len(site.news) for site in own if site.kind is not Kind.SAME)
        has_blocks = any(site.kind in (Kind.ARRIVED, Kind.LEFT) and not site.unit for site in own)
        breaks = sum(site.kind in (Kind.DROPPED, Kind.REWRITTEN) for site in own)
        if breaks >= 2 and lost >= max(4, 0.4 * before) and new >= 0.5 * after and not has_blocks:
            found.add(home)
            for site in own:
                site.must_show = True
    return found


def name_removed_code(sites: list[Site], still_used: Container[str]) -> Iterator[Site]:
    """Give the class `removed` to the dropped lines that are only named. `still_used` has the names of broken uses."""
    left: Counter[tuple[Side, Unit | None]] = Counter()
    moved: Counter[tuple[Side, Unit | None]] = Counter()
    for site in sites:
        if site.kind is Kind.LEFT and site.move:
            moved[site.old, site.unit] += site.move.old.last - site.move.old.first + 1
        elif site.kind is Kind.DROPPED:
            left[site.old, site.unit] += sum(bool(site.old.line(number).strip()) for number in site.olds)
    for site in sites:
        if site.kind not in (Kind.DROPPED, Kind.REWRITTEN) or site.fate is not Fate.SHOWN or site.must_show:
            yield site
        elif site.unit or (site.old.file.is_whole and not site.is_moved):
            size, lives_on = left[site.old, site.unit], site.is_moved or not site.old.file.is_whole
            is_needed = site.unit and (lives_on or site.unit.symbol.short_name in still_used)
            # What is left of code that has mostly moved is what the move dropped.
            is_shown = moved[site.old, site.unit] * 2 >= size or (is_needed and size <= SHORT_FUNCTION)
            site.fate = Fate.SHOWN if is_shown else Fate.REMOVED
            if all(map(site.old.is_idle, site.olds)):
                site.fate = Fate.LAYOUT
            yield site
        else:
            yield from _cut_short(site)


def _cut_short(site: Site) -> Iterator[Site]:
    most = _MOST_DROPPED.get(site.old.file.category, _MOST_DROPPED_CODE)
    if site.is_moved or len(site.olds) <= most:
        yield site
        return
    at = most // 3
    while at < len(site.olds) and site.olds[at - 1] in site.old.statement(site.olds[at]):
        at += 1
    if at == len(site.olds):  # The lines are one statement, which is not cut.
        yield site
        return
    if at:
        yield Site(Kind.DROPPED, site.old, site.olds[:at], site.new, [], site.position)
    yield Site(Kind.DROPPED, site.old, site.olds[at:], site.new, [], site.position, Fate.REMOVED)
    if site.news:
        yield Site(Kind.ADDED, site.old, [], site.new, site.news, site.position)

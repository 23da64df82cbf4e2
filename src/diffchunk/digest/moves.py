"""Pairing blocks of lines that went in one place and came in another. This needs no parser."""

from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass

from diffchunk import progress
from diffchunk.digest.lexing import indentation_of
from diffchunk.digest.sites import Kind, Site
from diffchunk.digest.words import Comparer
from diffchunk.text import shared_start

_TELLING_BYTES = 10  # A shorter line can't start a block.
_MOST_PLACES = 20
_GAP = 6  # How many lines may differ inside a block, on each side.
_LEAST_LINES, _LEAST_BYTES = 3, 100


@dataclass(eq=False)
class _Run:
    """The lines of a site that are not blank, without their indentation. A line that is taken becomes None."""

    site: Site
    numbers: list[int]
    texts: list[bytes | None]


def pair_blocks(sites: list[Site]) -> list[Site]:
    """Take the blocks that moved out of the sites, and give the sites of the moves."""
    gone = [_run(site, is_old=True) for site in sites if site.kind in (Kind.DROPPED, Kind.REMOVED_CODE)]
    gone = [run for run in gone if len(run.texts) >= _LEAST_LINES]
    wanted = {text for run in gone for text in run.texts if text and len(text) >= _TELLING_BYTES}
    places: dict[bytes | None, list[tuple[_Run, int]]] = defaultdict(list)
    for site in sites if wanted else ():
        if site.kind in (Kind.ADDED, Kind.NEW_CODE) and len(site.news) >= _LEAST_LINES:
            run = _run(site, is_old=False)
            for at, text in enumerate(run.texts):
                if text in wanted and len(places[text]) < _MOST_PLACES:
                    places[text].append((run, at))
    found: list[Site] = []
    taken: dict[Site, set[int]] = defaultdict(set)
    for done, old in enumerate(gone):
        progress.report("Pairing moved lines", done, len(gone))
        start = 0
        while start < len(old.texts):
            matches = [(_match(old, start, new, at), new, at) for new, at in places.get(old.texts[start], ())]
            (size, old_end, new_end), new, at = max(matches, key=lambda m: m[0][0], default=((0, 0, 0), old, 0))
            if not size:
                start += 1
                continue
            while start and at and old.texts[start - 1] is not None and old.texts[start - 1] == new.texts[at - 1]:
                start, at = start - 1, at - 1
            olds, news = _take(old, start, old_end, old.site.olds), _take(new, at, new_end, new.site.news)
            taken[old.site].update(olds)
            taken[new.site].update(news)
            found += _compared(old.site, olds, new.site, news)
            start = old_end
    for site, numbers in taken.items():
        site.olds, site.news = ([number for number in own if number not in numbers] for own in (site.olds, site.news))
    return found


def _run(site: Site, is_old: bool) -> _Run:
    side, numbers = (site.old, site.olds) if is_old else (site.new, site.news)
    lines = {number: text for number in numbers if (text := side.line(number).strip())}
    return _Run(site, list(lines), list(lines.values()))


def _match(old: _Run, one: int, new: _Run, other: int) -> tuple[int, int, int]:
    """How many bytes are the same from these two lines on, and where the block ends. It is 0 for too few."""
    lines = size = 0
    old_end, new_end = one, other
    while True:
        while one < len(old.texts) and other < len(new.texts) and (text := old.texts[one]) and text == new.texts[other]:
            lines, size, one, other = lines + 1, size + len(text), one + 1, other + 1
            old_end, new_end = one, other
        if not lines or not (
            skip := _next_common(old.texts[one : one + _GAP + 1], new.texts[other : other + _GAP + 1], lines)
        ):
            break
        one, other = one + skip[0], other + skip[1]
    is_enough = lines >= _LEAST_LINES and (size >= _LEAST_BYTES or lines > 2 * _LEAST_LINES)
    return (size if is_enough else 0), old_end, new_end


def _next_common(old: list[bytes | None], new: list[bytes | None], matched: int) -> tuple[int, int] | None:
    """How far on each side the next telling line that both have is. A gap is never much longer than the match."""
    old, new = (texts[: texts.index(None)] if None in texts else texts for texts in (old, new))
    skips = [
        (at, new.index(text)) for at, text in enumerate(old) if text and len(text) >= _TELLING_BYTES and text in new
    ]
    nearest = min(skips, key=sum, default=None)
    return nearest if nearest and max(nearest) <= matched + 1 else None


def _take(run: _Run, start: int, end: int, numbers: list[int]) -> list[int]:
    """The lines of a block, with the blank ones in it."""
    run.texts[start:end] = [None] * (end - start)
    return numbers[bisect_left(numbers, run.numbers[start]) : bisect_left(numbers, run.numbers[end - 1] + 1)]


def _compared(gone: Site, olds: list[int], come: Site, news: list[int]) -> list[Site]:
    old, new = gone.old, come.new
    was, now = indentation_of(old.line(olds[0])), indentation_of(new.line(news[0]))
    shared = shared_start(was[::-1], now[::-1])
    comparer = Comparer(
        old, new, True, was[: len(was) - shared], now[: len(now) - shared], new.level(news[0]) - old.level(olds[0])
    )
    return [Site(Kind.MOVED, old, olds, new, news, news[0]), *comparer.lines(olds, news, news[-1] + 1)]

"""Pairing blocks of lines that went in one place and came in another. Only a parser can then prove them unchanged."""

from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass

from diffchunk.digest.compare import compare
from diffchunk.digest.files import Side
from diffchunk.digest.model import Fate, Kind
from diffchunk.digest.regions import Region, arrival
from diffchunk.digest.sites import Site
from diffchunk.text.plain import decode
from diffchunk.work import progress

_TELLING_BYTES = 10  # A shorter line can't start a block.
_MOST_PLACES = 20
_GAP = 6  # How many lines may differ inside a block, on each side.
_LEAST_LINES, _LEAST_BYTES = 3, 100


@dataclass(eq=False)
class _Run:
    """The lines of a site that are not blank, without their indentation. A line that is taken becomes None."""

    site: Site
    side: Side
    place: object  # Code that moves within one place is never folded.
    numbers: list[int]
    texts: list[bytes | None]

    def is_edge(self, index: int) -> bool:
        """Whether a block can be cut before this line, without cutting a statement in two."""
        number = self.numbers[index] if index < len(self.numbers) else self.numbers[-1] + 1
        return number not in self.side.statement(self.numbers[index - 1] if index else number - 1)


def pair_blocks(sites: list[Site]) -> list[Site]:
    """The sites, with those of the blocks that moved in place of their added and dropped lines."""
    free = [site for site in sites if site.fate is Fate.SHOWN and not site.must_show]
    gone = [
        _run(site, site.old, site.olds) for site in free if site.kind is Kind.DROPPED and len(site.olds) >= _LEAST_LINES
    ]
    wanted = {text for run in gone for text in run.texts if text and len(text) >= _TELLING_BYTES}
    places: dict[bytes | None, list[tuple[_Run, int]]] = defaultdict(list)
    for site in free if wanted else ():
        if site.kind is Kind.ADDED and len(site.news) >= _LEAST_LINES:
            run = _run(site, site.new, site.news)
            for at, text in enumerate(run.texts):
                if text in wanted and len(places[text]) < _MOST_PLACES:
                    places[text].append((run, at))
    found: list[Site] = []
    taken: dict[Site, set[int]] = defaultdict(set)
    for done, old in enumerate(gone):
        progress.report("Pairing moved lines", done, len(gone))
        start = 0
        while start < len(old.texts):
            others = [(new, at) for new, at in places.get(old.texts[start], ()) if new.place != old.place]
            matches = [(_match(old, start, new, at), new, at) for new, at in others]
            (size, old_end, new_end), new, at = max(matches, key=lambda m: m[0][0], default=((0, 0, 0), old, 0))
            if not size:
                start += 1
                continue
            while start and at and old.texts[start - 1] is not None and old.texts[start - 1] == new.texts[at - 1]:
                start, at = start - 1, at - 1
            following = old_end
            while start < old_end and at < new_end and not (old.is_edge(start) and new.is_edge(at)):
                start, at = start + 1, at + 1
            while start < old_end and at < new_end and not (old.is_edge(old_end) and new.is_edge(new_end)):
                old_end, new_end = old_end - 1, new_end - 1
            is_one_statement = start < old_end and old.numbers[old_end - 1] in old.side.statement(old.numbers[start])
            if min(old_end - start, new_end - at) >= _LEAST_LINES * (2 if is_one_statement else 1):
                olds, news = _take(old, start, old_end, old.site.olds), _take(new, at, new_end, new.site.news)
                taken[old.site].update(olds)
                taken[new.site].update(news)
                found += _compared(old.site, olds, new.site, news)
            start = following
    rest = (part for site in sites for part in (site.without(taken[site], taken[site]) if site in taken else [site]))
    return [*rest, *found]


def _run(site: Site, side: Side, numbers: list[int]) -> _Run:
    lines = {number: text for number in numbers if (text := side.line(number).strip())}
    is_in_place = site.new.source and not site.is_whole_code
    return _Run(site, side, (site.new, site.home()) if is_in_place else site, list(lines), list(lines.values()))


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
    """The move is told at both of its ends."""
    region = Region(gone.old, olds, come.new, news, news[0], (olds[0], news[0])).diffed()
    arrived = arrival(region, (olds[0], olds[-1]), (news[0], news[-1]))
    assert arrived.move
    arrived.move.opening = decode(come.new.line(news[0]).strip())
    left = Site(Kind.LEFT, gone.old, [], gone.new, [], gone.position, unit=gone.unit, move=arrived.move)
    return [left, arrived, *compare(region)]

"""Undoing matches that a line diff makes by chance: a bracket with the wrong partner, or a lone line in other code."""

from collections.abc import Callable, Iterator
from itertools import groupby

from diffchunk.digest.files import Side
from diffchunk.digest.model import Fate, Kind
from diffchunk.digest.sites import Site, closes_block, indentation_of

Pairing = Callable[[list[int], list[int]], list[Site]]

_UNPAIRED = (Kind.ADDED, Kind.DROPPED)
_FAR_APART = 6  # More new lines than this part an old line from the one that replaces it.


def with_true_brackets(sites: list[Site], same: Pairing, unpaired: Pairing) -> list[Site]:
    """Give a closing bracket the partner that closes the same block. The pairings make sites of old and new lines."""
    found: list[Site] = []
    for site in sites:
        if found and (mended := _slid_down(found[-1], site, same, unpaired) or _last(found[-1], site, same, unpaired)):
            found[-1:] = mended
        else:
            found.append(site)
    return found


def without_lone_matches(sites: list[Site], unpaired: Pairing) -> list[Site]:
    """A line at another depth, with only old and new code round it, is a part of that code."""
    found: list[Site] = []
    lone = {site for at, site in enumerate(sites) if _is_lone(site, sites[max(0, at - 2) : at], sites[at + 1 : at + 3])}
    for is_loose, group in groupby(sites, lambda site: site.kind in _UNPAIRED or site in lone):
        run = list(group)
        if is_loose and not lone.isdisjoint(run):
            olds, news = [n for site in run for n in site.olds], [n for site in run for n in site.news]
            run = [site for part in _cut_at_opener(run[0].old, olds, run[0].new, news) for site in unpaired(*part)]
        found += run
    return found


def _slid_down(run: Site, pair: Site, same: Pairing, unpaired: Pairing) -> list[Site]:
    """Lines that came or went should end with the bracket that follows them, and not start with its twin."""
    if run.kind not in _UNPAIRED or pair.kind is not Kind.SAME or not _is_bracket(pair):
        return []
    if run.olds and run.old.line(run.olds[0]) == run.old.line(pair.olds[0]):
        return same(run.olds[:1], pair.news) + unpaired(run.olds[1:] + pair.olds, [])
    if run.news and run.new.line(run.news[0]) == run.new.line(pair.news[0]):
        return same(pair.olds, run.news[:1]) + unpaired([], run.news[1:] + pair.news)
    return []


def _last(pair: Site, run: Site, same: Pairing, unpaired: Pairing) -> list[Site]:
    """A bracket that seems to have shifted is still there, as the last of the lines that follow."""
    is_shifted = pair.kind is Kind.SPACED and pair.spacing.startswith("indent")
    if run.kind not in _UNPAIRED or not is_shifted or pair.is_moved or not _is_bracket(pair):
        return []
    if run.olds and run.old.line(run.olds[-1]) == run.new.line(pair.news[0]):
        return unpaired(pair.olds + run.olds[:-1], []) + same(run.olds[-1:], pair.news)
    if run.news and run.new.line(run.news[-1]) == run.old.line(pair.olds[0]):
        return unpaired([], pair.news + run.news[:-1]) + same(pair.olds, run.news[-1:])
    return []


def _is_bracket(site: Site) -> bool:
    return len(site.olds) == len(site.news) == 1 and closes_block(site.new.line(site.news[0]))


def _is_lone(site: Site, above: list[Site], below: list[Site]) -> bool:
    if site.kind not in (Kind.SPACED, Kind.EDITED) or site.fate is not Fate.SHOWN or not site.new.syntax:
        return False
    if len(site.olds) > 1 or len(site.news) > 1 or any(each.kind not in _UNPAIRED for each in above[-1:] + below[:1]):
        return False
    old_line, new_line = site.old.line(site.olds[0]), site.new.line(site.news[0])
    if len(indentation_of(old_line)) + site.shift == len(indentation_of(new_line)):
        return False
    before, after = ({each.kind for each in own} for own in (above, below))
    if site.kind is Kind.EDITED and Kind.DROPPED in before & after:
        return True
    is_fragment = len(site.new.syntax.statement(site.news[0])) > 1 or closes_block(new_line)
    return is_fragment and (before | after).issuperset(_UNPAIRED)


def _cut_at_opener(old: Side, olds: list[int], new: Side, news: list[int]) -> Iterator[tuple[list[int], list[int]]]:
    """Where both sides end by opening the block that follows, those two lines stand for each other."""
    old_depth, new_depth = (len(indentation_of(side.line(own[-1]))) for side, own in ((old, olds), (new, news)))
    both_open = all(len(indentation_of(side.line(own[-1] + 1))) > old_depth for side, own in ((old, olds), (new, news)))
    if len(news) > _FAR_APART and old_depth == new_depth and both_open:
        yield olds[:-1], news[:-1]
        yield olds[-1:], news[-1:]
    else:
        yield olds, news

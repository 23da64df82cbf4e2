"""Statements that changed places inside one function. Order is meaning, so they are shown with what they passed."""

from collections import Counter, defaultdict

from diffchunk.changes.units import Unit
from diffchunk.digest.files import Side
from diffchunk.digest.model import Kind, Move
from diffchunk.digest.sites import Site

_PROSE = ("docs", "translation")


def find_reorders(sites: list[Site]) -> list[Site]:
    """Mark the sites that hold such statements as ones to show, and give a site that tells of each move."""
    by_home: dict[tuple[Side, Unit | None], list[Site]] = defaultdict(list)
    for site in sites:
        if site.kind in (Kind.ADDED, Kind.DROPPED) and not site.is_whole_code and site.new.file.category not in _PROSE:
            by_home[site.new, site.home()].append(site)
    return [found for own in by_home.values() for found in _in_one_place(own)]


def _in_one_place(sites: list[Site]) -> list[Site]:
    if len({site.kind for site in sites}) == 1:
        return []
    dropped = _unique([(site, lines) for site in sites for lines in site.old.statements(site.olds)], is_old=True)
    added = _unique([(site, lines) for site in sites for lines in site.new.statements(site.news)], is_old=False)
    moves: dict[tuple[Site, Site], tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for text, (come, news) in added.items():
        if text in dropped:
            gone, olds = dropped[text]
            moves[gone, come][0].extend(olds)
            moves[gone, come][1].extend(news)
    found = []
    for (gone, come), (olds, news) in moves.items():
        new, is_up = come.new, gone.position > come.position
        passed = range(come.news[-1] + 1, gone.position) if is_up else range(gone.position, come.position)
        lines = [number for number in passed if new.line(number).strip() or not new.source]
        # Two rewritten blocks may share a bracket by chance.
        is_telling = len(new.squeezed(news)) > 3 or (olds, news) == (gone.olds, come.news)
        if lines and is_telling:
            gone.must_show = come.must_show = True
            move = Move(gone.old.span(min(olds), max(olds)), new.span(news[0], news[-1]), passed=(lines[0], lines[-1]))
            move.is_partial = _has_gaps(gone.old, olds) or _has_gaps(new, news)
            found.append(Site(Kind.REORDERED, gone.old, [], new, [], come.position, move=move, is_moved=come.is_moved))
    return found


def _has_gaps(side: Side, numbers: list[int]) -> bool:
    """Whether code stands between these lines. Brackets and comments don't count."""
    between = set(range(min(numbers), max(numbers))).difference(numbers)
    code = (number for number in between if not (side.syntax and side.syntax.is_comment(number)))
    return any(len(side.squeezed([number])) > 3 for number in code)


def _unique(statements: list[tuple[Site, list[int]]], is_old: bool) -> dict[bytes, tuple[Site, list[int]]]:
    """The statements whose text occurs only once among these. A comment is not one."""
    texts = []
    for site, lines in statements:
        side = site.old if is_old else site.new
        texts.append(b"" if side.syntax and side.syntax.is_comment(lines[0]) else side.squeezed(lines))
    times = Counter(texts)
    return {text: found for text, found in zip(texts, statements, strict=True) if text and times[text] == 1}

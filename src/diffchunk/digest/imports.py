"""Import lines that many files gain or lose. They are told once, like other repeated edits."""

from collections import defaultdict

from diffchunk.digest.files import Side
from diffchunk.digest.model import Entry, Fate, Row, Topic
from diffchunk.digest.sites import Kind, Site
from diffchunk.text import common_start, decode, one_line

_LEAST = 4


def fold_imports(sites: list[Site]) -> list[Entry]:
    """Take the repeated import lines out of the sites. It runs after the other repeats are folded."""
    places: dict[tuple[str, bytes], list[tuple[Site, Side, int]]] = defaultdict(list)
    for site in sites:
        if site.kind in (Kind.ADDED, Kind.DROPPED, Kind.NEW_CODE) and not (site.unit or site.is_folded):
            sign, side, numbers = ("+", site.new, site.news) if site.news else ("-", site.old, site.olds)
            for number in _whole_imports(side).intersection(numbers):
                places[sign, side.line(number)].append((site, side, number))
    entries = []
    for (sign, line), found in sorted(places.items()):
        if len(found) >= _LEAST:
            for site, side, number in found:
                (site.news or site.olds).remove(number)
                side.settle([number], Fate.REPEATED)
            folder = common_start([side.path for _, side, _ in found]).rpartition("/")[0]
            row = Row("", f"{sign} {decode(line)} ({len(found)} files{one_line(f' in {folder}/') if folder else ''})")
            entries.append(Entry(Topic.REPEATS, "Imports", sorted({side.file.index for _, side, _ in found}), [row]))
    return entries


def _whole_imports(side: Side) -> set[int]:
    """The lines that are an import by themselves."""
    lines = {found.line for found in side.source.outline.imports if not found.local} if side.source else set()
    return {number for number in lines if not side.line(number).rstrip().endswith((b",", b"(", b"{", b"\\"))}

"""Comparing files by their definitions, so that code that moved is compared with where it came from."""

from collections import defaultdict
from collections.abc import Iterator

from diffchunk import progress
from diffchunk.digest.files import File, Side
from diffchunk.digest.lexing import indentation_of
from diffchunk.digest.model import Fate
from diffchunk.digest.sites import Kind, Site
from diffchunk.digest.words import Comparer
from diffchunk.symbols.model import VARIABLES
from diffchunk.symbols.units import SourceFile, Unit

_SHORT = 2  # A definition of this many lines or fewer comes and goes like any other line.


def find_sites(files: list[File]) -> list[Site]:
    """The sites of all files. Lines that are the same or differ only in layout get their class on the way."""
    sides = {side.source: side for file in files for side in (file.old, file.new) if side.source}
    owned: dict[Unit, list[int]] = {}
    for source in sides:
        owned |= _lines_by_owner(source)
    sites = []
    for done, file in enumerate(files):
        progress.report("Comparing", done, len(files))
        roots = [side.source.root for side in (file.old, file.new) if side.source]
        apart = [unit for root in roots for unit in root.file.units if unit in owned]
        if file.is_whole or apart:
            sites += _outside_definitions(file, owned)
        else:
            sites += Comparer(file.old, file.new).blocks(file.blocks)
        for unit in apart:
            sites += _of_definition(unit, file, sides, owned)
    return sites


def _stands_apart(unit: Unit) -> bool:
    """Whether it is compared by itself, and not as a part of what holds it."""
    symbol, parent = unit.symbol, unit.parent
    assert parent
    if not symbol.end:
        return False
    if unit.twin and unit.twin.symbol.end:
        if symbol.kind in VARIABLES or unit.twin.symbol.kind in VARIABLES:
            return parent.twin is not unit.twin.parent and min(len(unit.lines), len(unit.twin.lines)) > _SHORT
        return not unit.in_place
    is_first_single = not parent.parent or bool(parent.twin) or any(child.twin for child in parent.children)
    return is_first_single and symbol.kind not in VARIABLES and (len(unit.lines) > _SHORT or symbol.kind == "class")


def _lines_by_owner(source: SourceFile) -> dict[Unit, list[int]]:
    """Each line belongs to the innermost definition round it that stands apart, or else to the file."""
    text = source.source
    count = source.root.symbol.end - (1 if text.endswith(b"\n") or not text else 0)
    apart = list(filter(_stands_apart, source.units))
    if not apart:
        return {source.root: range(1, count + 1)}  # type: ignore[dict-item]
    owners = [source.root] * count
    for unit in apart:
        owners[unit.symbol.start - 1 : unit.symbol.end] = [unit] * len(unit.lines)
    owned: dict[Unit, list[int]] = defaultdict(list, {unit: [] for unit in (source.root, *apart)})
    for number, owner in enumerate(owners[:count], 1):
        owned[owner].append(number)
    return owned


def _outside_definitions(file: File, owned: dict[Unit, list[int]]) -> list[Site]:
    old, new = file.old, file.new
    olds, news = (list(owned[side.source.root]) if side.source else side.changed for side in (old, new))
    if file.section.status == "added":
        return [Site(Kind.NEW_CODE, old, [], new, _without_idle(new, news), 1)]
    if file.section.status == "deleted":
        return [Site(Kind.REMOVED_CODE, old, olds, new, [], 1)]
    return Comparer(old, new).lines(olds, news, news[-1] + 1 if news else 1)


def _of_definition(
    unit: Unit, file: File, sides: dict[SourceFile, Side], owned: dict[Unit, list[int]]
) -> Iterator[Site]:
    is_new = unit.file is file.new.source
    twin = unit.twin if unit.twin in owned else None
    if twin and is_new:
        old, end = sides[twin.file], unit.symbol.end
        bases = [indentation_of(u.file.lines[u.symbol.line - 1]) for u in (twin, unit)]
        comparer = Comparer(
            old, file.new, True, bases[0], bases[1], file.new.level(unit.symbol.line) - old.level(twin.symbol.line)
        )
        yield Site(Kind.MOVED, old, owned[twin], file.new, owned[unit], unit.symbol.start, unit=unit)
        yield from comparer.lines(owned[twin], owned[unit], end + 1)
    elif is_new:
        yield Site(
            Kind.NEW_CODE, file.old, [], file.new, _without_idle(file.new, owned[unit]), unit.symbol.start, unit=unit
        )
    elif not twin:
        # It is told where its type now stands, which may be in another file.
        holder = unit.parent.twin if unit.parent else None
        new, position = (sides[holder.file], holder.symbol.end + 1) if holder else (file.new, unit.symbol.start)
        is_moved = new is not file.new
        yield Site(Kind.REMOVED_CODE, file.old, owned[unit], new, [], position, unit=unit, is_moved=is_moved)


def _without_idle(side: Side, numbers: list[int]) -> list[int]:
    idle = {number for number in numbers if side.is_idle(number)}
    side.settle(idle, Fate.LAYOUT)
    return [number for number in numbers if number not in idle]

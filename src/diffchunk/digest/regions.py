"""Which old lines are compared with which new ones. Code that moved is compared with where it came from."""

from array import array
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from diffchunk.analysis.words import Span
from diffchunk.changes.units import SourceFile, Unit
from diffchunk.code.facts import FUNCTIONS, VARIABLES
from diffchunk.code.language import language_of
from diffchunk.digest.files import File, Side
from diffchunk.digest.guards import guard_change
from diffchunk.digest.model import Kind, Move
from diffchunk.digest.sites import Site, indentation_change, indentation_of
from diffchunk.git.patch import differences
from diffchunk.work import progress

_SHORT = 2  # A definition of this many lines or fewer comes and goes like any other line.
_MOST_UNPAIRED = 100  # Unchanged lines in definitions that have no partner.

_Owned = dict[Unit, "array[int]"]  # The numbers of each definition's lines. A list would take ten times the memory.


@dataclass(eq=False)
class Region:
    """Lines of the two sides that stand for each other. `spans` says where their texts differ, by index."""

    old: Side
    olds: Sequence[int]
    new: Side
    news: Sequence[int]
    start: int = 1  # The new line that it stands at.
    anchors: tuple[int, int] | None = None  # For code that moved: an old and a new line that have the same nesting.
    spans: list[Span] = field(default_factory=list)

    @property
    def bases(self) -> tuple[bytes, bytes]:
        """Moved code is expected to change from one indentation to the other."""
        if not self.anchors:
            return b"", b""
        return indentation_of(self.old.line(self.anchors[0])), indentation_of(self.new.line(self.anchors[1]))

    def diffed(self) -> "Region":
        old_base, new_base = self.bases if self.bases[0] != self.bases[1] else (b"", b"")
        before, after = _dedented(self.old, self.olds, old_base), _dedented(self.new, self.news, new_base)
        self.spans = differences(before, after) if before != after else []
        return self

    def lines_to_prove(self) -> tuple[list[int], list[int]]:
        """The lines of each side that a proof may be needed for."""
        if self.anchors:
            return list(self.olds), list(self.news)
        return (
            [number for span in self.spans for number in self.olds[span[0] : span[1]]],
            [number for span in self.spans for number in self.news[span[2] : span[3]]],
        )


def find_regions(files: list[File], taken: Container[tuple[Side, int]]) -> tuple[list[Region], list[Site]]:
    """The regions, and the sites of definitions and files that came, went or moved. `taken` lines are in neither."""
    sides = {side.source: side for file in files for side in (file.old, file.new) if side.source}
    owned: _Owned = {}
    for source, side in sides.items():
        owned |= _lines_by_owner(source, is_flat=_is_badly_paired(side.file))
        owned[source.root] = array("I", [number for number in owned[source.root] if (side, number) not in taken])
    found: list[Region | Site] = []
    for done, file in enumerate(files):
        progress.report("Comparing", done, len(files))
        found += _outside_definitions(file, owned)
        for source in filter(None, (file.old.source, file.new.source)):
            for unit in filter(owned.__contains__, source.units):
                found += _of_definition(unit, file, sides, owned)
    return [each for each in found if isinstance(each, Region)], [each for each in found if isinstance(each, Site)]


def arrival(region: Region, old: tuple[int, int], new: tuple[int, int], unit: Unit | None = None) -> Site:
    """The site that says where the lines of a region came from."""
    move = Move(region.old.span(*old), region.new.span(*new))
    if unit and unit.twin:
        move.name, move.old_name = unit.symbol.name, unit.twin.symbol.name
    language = language_of(region.new.path)
    if not (language and region.new.source) or language.indentation_nests:
        move.nesting = indentation_change(*region.bases)
    if guards := guard_change(region.old, old[0], region.new, new[0], unit):
        move.nesting = f"{move.nesting}, {guards}" if move.nesting else guards
    return Site(Kind.ARRIVED, region.old, [], region.new, [], new[0], unit=unit, move=move, is_moved=True)


def _dedented(side: Side, numbers: Sequence[int], base: bytes) -> list[bytes]:
    lines = side.lines(numbers)
    return [line[len(base) :] if line.startswith(base) else line and b"\0" + line for line in lines] if base else lines


def _stands_apart(unit: Unit) -> bool:
    """Whether it is compared by itself, and not as a part of what holds it."""
    symbol, parent = unit.symbol, unit.parent
    assert parent
    if not symbol.end:
        return False
    if unit.twin and unit.twin.symbol.end:
        if _is_ordered(unit) or _is_ordered(unit.twin):
            return parent.twin is not unit.twin.parent and min(len(unit.lines), len(unit.twin.lines)) > _SHORT
        is_short = max(len(unit.lines), len(unit.twin.lines)) <= _SHORT
        return not (unit.in_place or (is_short and parent.twin is unit.twin.parent))
    is_first_single = not parent.parent or bool(parent.twin) or any(child.twin for child in parent.children)
    return is_first_single and symbol.kind not in VARIABLES and (len(unit.lines) > _SHORT or symbol.kind == "class")


def _is_ordered(unit: Unit) -> bool:
    """Whether its place among its neighbours has meaning, as that of a variable or of an enum's case has."""
    is_case = unit.parent and unit.parent.symbol.kind == "enum" and unit.symbol.kind not in FUNCTIONS
    return unit.symbol.kind in VARIABLES or bool(is_case)


def _is_badly_paired(file: File) -> bool:
    """Whether much unchanged text lies in definitions that have no partner, as when a parser misreads one side."""
    unchanged = 0
    for side in (file.old, file.new):
        unpaired = (unit.symbol for unit in (side.source.units if side.source else ()) if not unit.twin)
        unchanged += len({n for symbol in unpaired for n in range(symbol.start, symbol.end + 1)} - side.changed)
    return unchanged > max(_MOST_UNPAIRED, 2 * (len(file.old.changed) + len(file.new.changed)))


def _lines_by_owner(source: SourceFile, *, is_flat: bool) -> _Owned:
    """Each line belongs to the innermost definition round it that stands apart, or else to the file."""
    text = source.source
    count = source.root.symbol.end - (1 if text.endswith(b"\n") or not text else 0)
    apart = [] if is_flat else list(filter(_stands_apart, source.units))
    owners = [source.root] * count
    for unit in apart:
        owners[unit.symbol.start - 1 : unit.symbol.end] = [unit] * len(unit.lines)
    owned: _Owned = {unit: array("I") for unit in (source.root, *apart)}
    first = 1
    for owner, run in groupby(owners[:count]):
        stop = first + len(list(run))
        owned[owner].extend(range(first, stop))
        first = stop
    return owned


def _outside_definitions(file: File, owned: _Owned) -> Iterator[Region | Site]:
    old, new = file.old, file.new
    olds, news = (owned[side.source.root] if side.source else sorted(side.changed) for side in (old, new))
    if file.section.status == "added":
        yield Site(Kind.ADDED, old, [], new, list(news), 1)
    elif file.section.status == "deleted":
        yield Site(Kind.DROPPED, old, list(olds), new, [], 1)
    elif old.source and new.source:
        yield Region(old, olds, new, news).diffed()
    else:
        for block in file.blocks:
            spans = [(0, len(block.olds), 0, len(block.news))]
            yield Region(old, block.olds, new, block.news, block.news.start, spans=spans)


def _of_definition(unit: Unit, file: File, sides: dict[SourceFile, Side], owned: _Owned) -> Iterator[Region | Site]:
    is_new, symbol = unit.file is file.new.source, unit.symbol
    twin = unit.twin if unit.twin in owned else None
    if twin and is_new:
        anchors = twin.symbol.line, symbol.line
        region = Region(sides[twin.file], owned[twin], file.new, owned[unit], symbol.start, anchors).diffed()
        yield arrival(region, (twin.symbol.start, twin.symbol.end), (symbol.start, symbol.end), unit)
        yield region
    elif is_new:
        yield Site(Kind.ADDED, file.old, [], file.new, list(owned[unit]), symbol.start, unit=unit)
    elif not twin:
        # It is told where its type now stands, which may be in another file.
        holder = unit.parent.twin if unit.parent else None
        new = sides[holder.file] if holder else file.new
        position = _position_of_removed(unit) if holder else symbol.start
        yield Site(
            Kind.DROPPED, file.old, list(owned[unit]), new, [], position, unit=unit, is_moved=new is not file.new
        )


def _position_of_removed(unit: Unit) -> int:
    """The new line after the nearest definition above it that stayed in place."""
    assert unit.parent and unit.parent.twin
    siblings = unit.parent.children
    at = next(index for index, sibling in enumerate(siblings) if sibling is unit)
    for index in range(at - 1, -1, -1):
        if (twin := siblings[index].twin) and twin.in_place and twin.symbol.end:
            return twin.symbol.end + 1
    following = (other.twin.symbol.start for other in siblings[at:] if other.twin and other.in_place)
    return next(following, unit.parent.twin.symbol.end)

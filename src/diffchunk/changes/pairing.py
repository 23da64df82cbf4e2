"""Which old definition became which new one: first by name within a file, then by likeness across all files."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from diffchunk.changes.similarity import candidates, shingles_of, similarity, tokens_of
from diffchunk.changes.units import SourceFile, Unit
from diffchunk.code.facts import FUNCTIONS, TYPES, VARIABLES

# The least likeness of a pair. Another name in another place needs the most evidence.
_SAME_NAME, _SAME_PLACE, _ELSEWHERE = 0.3, 0.5, 0.65
_FEW_SHINGLES = 20  # A smaller definition is like too many others to be followed under a new name to a new place.
_NEVER = 2.0
_NAMESAKES = 30
_EMPTY = ("None", "null", "nil", "True", "False", "true", "false", "0", '""', "''", "[]", "{}", "()")


def pair_the_rest(files: Sequence[tuple[SourceFile | None, SourceFile | None]]) -> None:
    """After `pair_by_name` for each file: pair what is left by likeness, and set `in_place` in all units."""
    old_roots = [old.root for old, _ in files if old]
    new_roots = [new.root for _, new in files if new]
    for kinds in ((*TYPES, "module"), (*FUNCTIONS, "macro"), VARIABLES):
        _pair_by_likeness(_single(old_roots, kinds), _single(new_roots, kinds))
    for root in new_roots:
        for unit in (root, *root.file.units):
            if unit.children and unit.twin:
                _mark_in_place(unit.twin, unit)


def _single(roots: list[Unit], kinds: tuple[str, ...]) -> list[Unit]:
    """Those without a twin. A field is followed only within its type."""
    return [
        unit
        for root in roots
        for unit in root.file.units
        if not unit.twin
        and unit.symbol.kind in kinds
        and (unit.symbol.kind != "field" or (unit.parent and unit.parent.twin))
    ]


def pair_by_name(old: Unit, new: Unit) -> None:
    """Make two units twins, and then their children that have the same name."""
    old.twin, new.twin = new, old
    if not (old.children and new.children):
        return
    if (
        len(old.children) == len(new.children)
        and all(
            one.symbol.name == other.symbol.name and one.symbol.parameters == other.symbol.parameters
            for one, other in zip(old.children, new.children, strict=True)
        )
        and not any(child.twin for child in (*old.children, *new.children))
    ):
        for one, other in zip(old.children, new.children, strict=True):
            pair_by_name(one, other)
        return
    # Overloads share a name, so those that agree in more go first.
    _join_equal(
        old.children,
        new.children,
        lambda unit: (unit.local_name, unit.symbol.parameters, unit.symbol.header, unit.symbol.bases),
    )
    _join_equal(old.children, new.children, lambda unit: (unit.local_name, unit.symbol.parameters))
    _join_equal(old.children, new.children, lambda unit: unit.local_name)


def _join_equal(old: Iterable[Unit], new: Iterable[Unit], key: Callable[[Unit], object]) -> None:
    waiting: dict[object, list[Unit]] = defaultdict(list)
    for unit in old:
        if not unit.twin:
            waiting[key(unit)].append(unit)
    for unit in new if waiting else ():
        if not unit.twin and (found := waiting.get(key(unit))):
            pair_by_name(found.pop(0), unit)


def _pair_by_likeness(old: list[Unit], new: list[Unit]) -> None:
    if not (old and new):
        return
    old_shingles, new_shingles = ([shingles_of(_tokens(unit)) for unit in side] for side in (old, new))
    alike: dict[object, list[int]] = defaultdict(list)
    for index, unit in enumerate(new):
        name, content = unit.symbol.short_name, sum(new_shingles[index])
        for key in (name, (name, content), (unit.parent, content)):
            alike[key].append(index)
    tried = set(candidates(old_shingles, new_shingles))
    for index, unit in enumerate(old):
        name, content = unit.symbol.short_name, sum(old_shingles[index])
        for key in (name, (name, content), (unit.parent and unit.parent.twin, content)):
            tried.update((index, other) for other in alike.get(key, ())[:_NAMESAKES])
    neighbours = _neighbours([*old, *new])
    scored = []
    for one, other in tried:
        sizes = len(old_shingles[one]), len(new_shingles[other])
        if not _score(old[one], new[other], 2 * min(sizes) / (sum(sizes) or 1), sizes[0], neighbours):
            continue  # They can't share enough.
        likeness = similarity(old_shingles[one], new_shingles[other])
        if score := _score(old[one], new[other], likeness, sizes[0], neighbours):
            # An inner type waits for the one round it, whose twin may have one of the same name.
            is_inner = old[one].symbol.kind in TYPES and bool(old[one].symbol.owner)
            scored.append((is_inner, -score, one, other))
    for _, _, one, other in sorted(scored):
        if not (old[one].twin or new[other].twin):
            pair_by_name(old[one], new[other])


def _tokens(unit: Unit) -> list[bytes]:
    """Its own name is left out, so that a rename costs no likeness."""
    name = unit.symbol.short_name.encode()
    text = b"\n".join(unit.lines)
    return [b"", b"", *[b"" if token == name else token for token in tokens_of(text)]]


def _score(old: Unit, new: Unit, likeness: float, size: int, neighbours: dict[Unit, Unit | None]) -> float:
    """How good a pair they are, or 0 if they are none."""
    if old.file.may_hold_api and not new.file.may_hold_api:
        return 0  # What goes into a test or an example is gone for its users.
    same_place = bool(old.parent and old.parent.twin is new.parent)
    same_name = old.symbol.short_name == new.symbol.short_name
    if same_name and (old.symbol.name == new.symbol.name or same_place):
        least = _SAME_NAME
    elif same_name:  # Many types have a method of one name, such as a constructor.
        least = _ELSEWHERE if size >= _FEW_SHINGLES else 0.9
    elif same_place and old.symbol.kind in VARIABLES:
        is_telling = size >= _FEW_SHINGLES or (old.symbol.value not in _EMPTY and neighbours[old] is neighbours[new])
        least = 0.75 if is_telling else _NEVER
    elif same_place:
        least = _SAME_PLACE if size >= _FEW_SHINGLES else 0.8
    elif old.parent and new.parent and old.parent.parent and not old.parent.twin:
        least = 0.9 if size >= _FEW_SHINGLES else _NEVER  # Its type was removed, so it likely went with it.
    else:
        least = _ELSEWHERE if size >= _FEW_SHINGLES else _NEVER
    same_file_name = old.file.path.rpartition("/")[2] == new.file.path.rpartition("/")[2]
    return likeness + 0.3 * same_name + 0.1 * same_place + 0.01 * same_file_name if likeness >= least else 0


def _neighbours(units: list[Unit]) -> dict[Unit, Unit | None]:
    """For each of their siblings, the nearest pair of twins before it, named by one of the two."""
    found: dict[Unit, Unit | None] = {}
    for parent in {unit.parent for unit in units if unit.parent}:
        last = None
        for child in parent.children:
            found[child] = last
            last = min(child, child.twin, key=id) if child.twin else last
    return found


def _mark_in_place(old: Unit, new: Unit) -> None:
    """The most children that keep their order are in place."""
    places = {child: place for place, child in enumerate(old.children)}
    stayed = [child for child in new.children if child.twin in places]
    for index in longest_rising([places[child.twin] for child in stayed if child.twin]):
        child = stayed[index]
        assert child.twin
        child.in_place = child.twin.in_place = True


def longest_rising(numbers: list[int]) -> Iterable[int]:
    """The indexes of a longest rising subsequence, in order."""
    if numbers == sorted(numbers):
        return range(len(numbers))
    ends: list[int] = []  # For each length, the index at which the best run of that length ends.
    before: list[int] = []
    for index, number in enumerate(numbers):
        length = bisect_left(ends, number, key=numbers.__getitem__)
        before.append(ends[length - 1] if length else -1)
        ends[length : length + 1] = [index]
    run = [ends[-1]]
    while before[run[-1]] >= 0:
        run.append(before[run[-1]])
    return run[::-1]

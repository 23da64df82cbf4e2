"""From the sites of a file to the places of the model, which hold text and point into no file."""

from collections.abc import Container, Iterable, Iterator
from itertools import groupby

from diffchunk.changes.units import Unit
from diffchunk.code.facts import FUNCTIONS
from diffchunk.digest.context import context_of, passed_lines
from diffchunk.digest.files import Side
from diffchunk.digest.model import Edit, Fate, Kind, Line, Piece, Place
from diffchunk.digest.nesting import is_branch, parents_of
from diffchunk.digest.shaping import SHORT_FUNCTION
from diffchunk.digest.sites import Site
from diffchunk.text.plain import decode

_WITH_TEXT = (Fate.SHOWN, Fate.REPEATED)

_PlaceKey = tuple[Unit | None, str, bool]  # The definition, git's heading, and whether it is new code.


def places_of(sites: list[Site], rewritten: Container[Unit]) -> list[Place]:
    """`sites` are those that stand in one file's new version, in order."""
    _show_passed(sites)
    silent = [site for site in sites if _is_silent(site)]
    places = [Place("", [edit_of(site) for site in silent])] if silent else []
    keys = dict(_place_keys(site for site in sites if not _is_silent(site)))
    for (home, heading, is_new), group in groupby(keys, keys.__getitem__):
        own = list(group)
        place = Place(home.symbol.name if home else heading, [], is_new=is_new)
        last_shown = 0
        for site in own:
            place.edits.append(edit := edit_of(site))
            if site.fate in _WITH_TEXT:
                edit.context = _lines(site.new, context_of(site, site.home() if is_new else home, last_shown))
            if is_new and (block := _short_edited_block(site, own)):
                edit.context = _lines(site.new, block)
            if site.fate is Fate.SHOWN:
                last_shown = max(site.position - 1, *site.news[-1:], *(line.number for line in edit.context), 0)
        if home and home.symbol.kind in FUNCTIONS and not is_new:
            place.body_start, place.is_rewritten = home.symbol.line, home in rewritten
            has_edits = any(_changes_code(edit) for edit in place.edits)
            if place.is_rewritten or (has_edits and home.symbol.end - home.symbol.line < SHORT_FUNCTION):
                place.whole = _lines(site.new, range(_first_code_line(site.new, home), home.symbol.end + 1))
                place.lost_branch = site.new.file.category != "test" and any(map(_loses_branch, own))
        place.parents = _parents(site.new, place, home.symbol.line if home else 0)
        places.append(place)
    return places


def edit_of(site: Site) -> Edit:
    with_text = site.fate in _WITH_TEXT
    edit = Edit(site.kind, site.fate, site.position, site.old.file.index)
    edit.old, edit.new = _lines(site.old, site.olds, with_text), _lines(site.new, site.news, with_text)
    edit.pieces = [Piece(*map(decode, change)) for change in site.changes]
    edit.spacing, edit.shift, edit.is_moved = site.spacing, site.shift, site.is_moved
    edit.repeats, edit.move = site.repeats, site.move
    if site.kind is Kind.DROPPED and site.unit:
        edit.removed = f"{site.unit.symbol.kind} {site.unit.symbol.name}"
    if site.fate is Fate.REMOVED and site.olds:
        edit.is_scattered = bool(site.old.squeezed(sorted(set(range(site.olds[0], site.olds[-1])) - set(site.olds))))
    return edit


def _short_edited_block(site: Site, neighbours: list[Site]) -> list[int]:
    """The unedited lines of a block that moved into new code. Without them, that code would seem to lack them."""
    if site.kind is not Kind.ARRIVED or not site.move or site.unit:
        return []
    block = range(site.move.new.first, site.move.new.last + 1)
    edits = [other for other in neighbours if other is not site and other.is_moved and other.position in block]
    edited = {number for other in edits for number in other.news}
    if not edits or len(block) > SHORT_FUNCTION:
        return []
    return [number for number in block if number not in edited and site.new.line(number).strip()]


def _loses_branch(site: Site) -> bool:
    if site.fate is not Fate.SHOWN or site.kind not in (Kind.DROPPED, Kind.REWRITTEN):
        return False
    before, after = (
        sum(is_branch(side.line(number)) for number in own)
        for side, own in ((site.old, site.olds), (site.new, site.news))
    )
    return before > after


def _parents(side: Side, place: Place, top: int) -> dict[int, Line]:
    """New code that is printed whole needs none."""
    if place.is_new and not any(edit.is_moved for edit in place.edits):
        return {}
    printed = {line.number for edit in place.edits for line in (*edit.new, *edit.context) if line.text.strip()}
    parents = parents_of(side, printed, top)
    return dict(zip(parents, _lines(side, parents.values()), strict=True))


def _changes_code(edit: Edit) -> bool:
    """A function that only moved, or in which only comments changed, is not worth reading whole."""
    if edit.move:
        return not edit.move.name
    return edit.fate in _WITH_TEXT and not all(line.is_comment for line in (*edit.old, *edit.new))


def _show_passed(sites: list[Site]) -> None:
    """Lines that reordered code passed are printed, so they count as shown."""
    passed = {number for site in sites if site.kind is Kind.REORDERED for number in passed_lines(site)}
    for site in sites if passed else ():
        if site.fate is Fate.MOVED and not site.is_moved and passed.issuperset(site.news):
            site.fate = Fate.SHOWN


def _is_silent(site: Site) -> bool:
    """Whether it needs no row and no marker: blank lines, imports, and what a move's own row accounts for."""
    if site.fate is Fate.LAYOUT:
        return not site.new.squeezed(site.news)
    return site.fate in (Fate.IMPORTS, Fate.MOVED)


def _place_keys(sites: Iterable[Site]) -> Iterator[tuple[Site, _PlaceKey]]:
    """The edits in a block that moved into new code stay under the heading of that code."""
    block, end = None, 0
    for site in sites:
        key = _place_key(site)
        if site.kind is Kind.ARRIVED and site.move:
            block, end = key if key[2] else None, site.move.new.last
        yield site, block if block and site.is_moved and site.position <= end + (not site.news) else key


def _place_key(site: Site) -> _PlaceKey:
    is_new = site.kind is Kind.ADDED and site.is_whole_code
    if is_new:
        holder = site.unit if _is_later_member(site) else site.unit.parent if site.unit else None
        return holder if holder and holder.parent else None, "", True
    owner = site.unit.parent if site.unit and site.kind in (Kind.DROPPED, Kind.LEFT) else None
    if owner and owner.parent and not owner.twin:
        return None, f"removed from {owner.symbol.name}", False
    home = site.home()
    if home and not home.twin and site.kind is Kind.ARRIVED:  # A block that moved into new code is a part of that.
        while home and home.parent and not home.twin:
            home = home.parent
        return home if home and home.parent else None, "", True
    return home, site.new.heading(site.position), False


def _is_later_member(site: Site) -> bool:
    """Whether these lines of a new type follow a member of it that is told by itself."""
    unit = site.unit
    if not unit or unit.symbol.kind in FUNCTIONS:
        return False
    return any(0 < child.symbol.end < site.position for child in unit.children)


def _first_code_line(side: Side, unit: Unit) -> int:
    """A definition starts with its decorators, and not with the comment above them."""
    lines = range(unit.symbol.start, unit.symbol.line)
    return next((number for number in lines if not (side.syntax and side.syntax.is_comment(number))), unit.symbol.line)


def _lines(side: Side, numbers: Iterable[int], with_text: bool = True) -> list[Line]:
    syntax, changed = side.syntax, side.changed
    if not with_text:
        return [Line(number, "", number in changed) for number in numbers]
    return [
        Line(
            number,
            decode(side.line(number)),
            number in changed,
            bool(syntax and syntax.is_comment(number) and not syntax.is_read_by_tools(number)),
        )
        for number in numbers
    ]

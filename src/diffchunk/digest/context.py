"""The unchanged lines that an edit needs beside it, so that its place reads true by itself."""

import re
from collections.abc import Iterator

from diffchunk.changes.units import Unit
from diffchunk.digest.files import Side
from diffchunk.digest.guards import is_guard
from diffchunk.digest.model import Fate, Kind
from diffchunk.digest.sites import Site, indentation_of
from diffchunk.text.plain import indentation_width

_CODE = ("source", "test", "config", "ci", "migration", "api", "dependency")
_WHOLE_STATEMENT = 6  # A statement of up to this many lines comes with all of them.
_SMALL_GAP = 2
_NEAR_BLOCK = 6  # A block that opens further below a line is not what that line decides on.
_ALL_PASSED = 10
_MOST_HOLDERS = 3
_CONDITION = re.compile(rb"\s*(\} )?(if|elif|elsif|else if|while|unless|guard)\b")


def context_of(site: Site, home: Unit | None, last_shown: int) -> list[int]:
    """`last_shown` is the last new line of the place that is shown above the site, or 0."""
    new = site.new
    lines: set[int] = set()
    if site.kind is Kind.REORDERED:
        lines.update(passed_lines(site))
    elif (
        site.kind is Kind.ARRIVED
        and site.move
        and not site.unit
        and site.move.new.last - site.move.new.first < _WHOLE_STATEMENT
    ):
        lines.update(range(site.move.new.first, site.move.new.last + 1))
    if site.is_whole_code or site.unit or site.fate is Fate.REMOVED or new.file.category not in _CODE:
        return sorted(lines)
    if last_shown and site.position - last_shown - 1 <= _SMALL_GAP:
        lines.update(range(last_shown + 1, site.position))
    if new.syntax:
        lines.update(_round_statement(site, home))
        lines.update(_under_condition(site))
    elif site.kind in (Kind.ADDED, Kind.DROPPED) and len(site.olds) + len(site.news) <= 3:
        lines.add(site.position - 1)
    if not new.syntax and site.kind is not Kind.SAME:
        lines.add(_less_indented(new, site.position) if site.news else 0)
    return sorted(number for number in lines.difference(site.news) if new.line(number).strip())


def passed_lines(site: Site) -> list[int]:
    """What reordered code changed places with: all of it, or of a long stretch the ends, directives and labels."""
    assert site.move and site.move.passed
    first, last = site.move.passed
    lines = [number for number in range(first, last + 1) if site.new.line(number).strip()]
    lines = [number for number in lines if not _is_in_other_body(site, number)]
    if len(lines) <= _ALL_PASSED:
        return lines
    return [*lines[:3], *(number for number in lines[3:-3] if is_guard(site.new.line(number))), *lines[-3:]]


def _is_in_other_body(site: Site, number: int) -> bool:
    """Of a definition that was passed, the first line is enough. Its body would read as that of the site's own."""
    unit = site.new.unit_at(number)
    while unit and unit.parent and not unit.symbol.start <= site.position <= unit.symbol.end:
        if number != unit.symbol.line:
            return True
        unit = unit.parent
    return False


def _round_statement(site: Site, home: Unit | None) -> Iterator[int]:
    """The rest of the statement, and the conditions and loops that it stands under."""
    new, syntax = site.new, site.new.syntax
    assert syntax and new.source
    first = min(site.position, len(new.source.lines))
    if site.news or syntax.statement(first).start < first:
        for number in dict.fromkeys([first, *site.news[-1:]]):
            statement = syntax.statement(number)
            if len(statement) <= _WHOLE_STATEMENT:
                yield from statement
            elif not syntax.in_literal(number):
                text = site.old.line(site.olds[0]) if site.olds and not site.news else new.line(number)
                yield syntax.opener(number, text)
                if not syntax.resumes(statement.start):
                    yield statement.start
    top = home.symbol.line if home else 0
    for holder in _holders(site, first)[: _MOST_HOLDERS if site.is_moved or not home else 1]:
        if holder > top and (site.kind is not Kind.EDITED or site.spacing or not home):
            yield from syntax.statement(holder)[:_WHOLE_STATEMENT] if _CONDITION.match(new.line(holder)) else [holder]
    is_short = site.kind in (Kind.ADDED, Kind.DROPPED) and len(site.olds) + len(site.news) <= 3
    above = next((number for number in range(first - 1, first - 3, -1) if new.line(number).strip()), 0)
    own = new.line(site.news[0]) if site.news else site.old.line(site.olds[0]) if site.olds else b""
    is_beside = len(indentation_of(new.line(above))) <= len(indentation_of(own)) + (0 if site.news else site.shift)
    if (
        is_short
        and is_beside
        and home
        and above > top
        and new.file.category != "test"
        and len(syntax.statement(above)) == 1
    ):
        yield above


def _holders(site: Site, first: int) -> list[int]:
    """The new lines that open the blocks round a site, from the inside out."""
    syntax = site.new.syntax
    assert syntax
    found, number = [], first
    if not site.news and site.old.syntax and site.olds and not site.is_moved:
        # Dropped lines may have ended a block, or have followed one. The line above tells which.
        level = site.old.level(site.olds[0])
        number = next((n for n in range(first - 1, 0, -1) if site.new.line(n).strip()), first)
        if syntax.level(number) < level:
            found.append(syntax.statement(number).start)
        while syntax.level(number) > level and (holder := syntax.holder(number)):
            number = holder
    while len(found) < _MOST_HOLDERS and (number := syntax.holder(number)):
        found.append(number)
    return found


def _under_condition(site: Site) -> Iterator[int]:
    """A new or changed condition comes with the first statement that it decides on."""
    new, syntax = site.new, site.new.syntax
    if not (syntax and new.source and site.news) or site.kind in (Kind.SAME, Kind.SPACED):
        return
    statement = syntax.statement(site.news[-1])
    if statement.stop - site.news[-1] > _NEAR_BLOCK:
        return
    following = next((n for n in range(statement.stop, statement.stop + 2) if new.line(n).strip()), 0)
    opens_block = following and syntax.level(following) > syntax.level(statement.start)
    if opens_block and (site.kind is Kind.ADDED or _CONDITION.match(new.line(statement.start))):
        yield from syntax.statement(following)[:2]


def _less_indented(side: Side, number: int) -> int:
    """Without a parser: the nearest known line above that is less indented, such as a key in YAML."""
    depth = indentation_width(side.line(number))
    for above in range(number - 1, number - 4, -1):
        if (line := side.line(above)).strip() and indentation_width(line) < depth:
            return above if line.rstrip().endswith((b":", b"{", b"[")) else 0
    return 0

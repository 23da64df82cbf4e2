"""Putting together what was asked about one definition."""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace

from diffchunk import limits
from diffchunk.code.codebase import Codebase, Definition
from diffchunk.code.facts import FUNCTIONS, TYPES, Outline, Symbol
from diffchunk.explain import quoting
from diffchunk.explain.lookup import Subject, look_up, status_of
from diffchunk.explain.mentions import has_telling_name, is_called_by_the_language, mentions
from diffchunk.explain.model import Answer, Aspect, Explanation, Kinship, Line, Origin, Relative, Unanswered, Use
from diffchunk.explain.relatives import Family, Kin
from diffchunk.explain.uses import callees_of, guessed_use, in_order, uses_left_behind, uses_of
from diffchunk.explain.versions import Versions
from diffchunk.text.plain import decode, some

_COMMENT_LINES = 8
_ON_BASE = re.compile(r"\bsuper\b|\bbase\.|\bparent::")

Blame = Callable[[str, list[int]], list[Origin]]  # It takes a path and lines of the old side.


def explain(versions: Versions, asked: str, aspects: Collection[Aspect], blame: Blame) -> Answer:
    subject = look_up(versions, asked)
    if isinstance(subject, Unanswered):
        return Answer(unanswered=subject)
    path, symbol = (subject.new or subject.old)[0]
    found = Explanation(asked, path, symbol.line, symbol.name, symbol.kind, status_of(versions, subject))
    if subject.old:
        found.old_path, found.old_name = subject.old[0].path, subject.old[0].symbol.name
    if Aspect.DEFINITION in aspects:
        found.definition = _lines(versions, versions.new, subject.new)
    if Aspect.OLD in aspects or (Aspect.DEFINITION in aspects and not subject.new):
        found.old = _lines(versions, versions.old, subject.old)
    wants_uses = Aspect.CALLERS in aspects or Aspect.TESTS in aspects
    family = Family(versions.new_index)
    kin = (
        [each for part in subject.new for each in family.of(part)] if wants_uses or Aspect.OVERRIDES in aspects else []
    )
    if Aspect.CALLERS in aspects or Aspect.OVERRIDES in aspects:
        found.relatives = _relatives(versions, kin)
    uses, unmatched = _with_mentions(versions, subject, kin) if wants_uses else ([], [])
    for use in uses:
        is_test = use.is_test and not versions.is_test(path)  # What calls a helper of the tests is simply a caller.
        if (Aspect.TESTS if is_test else Aspect.CALLERS) in aspects:
            (found.tests if is_test else found.callers).append(use)
    if Aspect.CALLEES in aspects:
        found.callees = callees_of(versions, subject.new)
    if Aspect.HISTORY in aspects:
        found.history = _history(versions, subject, blame)
    found.notes = list(_notes(versions, subject))
    if Aspect.CALLERS in aspects and is_called_by_the_language(Definition(path, symbol)):
        found.notes.append("The language calls it without its name, and such calls are not seen.")
    if Aspect.CALLERS in aspects and unmatched:
        found.notes.append(f"Its name is also used, perhaps for something else, at {some(unmatched, 3)}.")
    found.is_partial = any(failure.may_pass for failure in versions.new.not_parsed.values())
    return Answer(found)


def _lines(versions: Versions, side: Codebase, parts: list[Definition]) -> list[Line]:
    """The parts that stand in the first file."""
    if not parts:
        return []
    path = parts[0].path
    texts, changed = versions.lines(side, path), versions.changed_lines(side, path)
    symbols = [part.symbol for part in parts if part.path == path]
    numbers = {number for symbol in symbols for number in range(symbol.start, symbol.last + 1)}
    gaps = {gap.start - 1: gap for symbol in symbols for gap in _gaps(side.outline(path), texts, symbol) if gap}
    lines = []
    for number in sorted(numbers.difference(*gaps.values())):
        gap = gaps.get(number, range(0))
        is_gap_changed = bool(gap) and versions.is_changed(side, path, gap[0], gap[-1])
        lines.append(Line(number, decode(texts[number - 1]), number in changed, len(gap), is_gap_changed))
    return lines


def _gaps(outline: Outline | None, texts: list[bytes], symbol: Symbol) -> Iterator[range]:
    """The lines that are only counted: the rest of a long comment above, and the bodies of a long type's methods."""
    is_long_type = symbol.kind in (*TYPES, "module") and symbol.end - symbol.line >= limits.FUNCTION_LINES
    members = [each for each in (outline.symbols if outline and is_long_type else ()) if not each.local]
    members = [each for each in members if symbol.line < each.line <= symbol.end]
    for each in (symbol, *members):
        kept = _COMMENT_LINES if each is symbol else 2
        comment_end = each.start + quoting.comment_length(texts, each)
        if comment_end - each.start > 2 * kept:
            yield range(each.start + kept, comment_end)
        if each is not symbol and each.kind in FUNCTIONS:
            yield range(quoting.statement(texts, each.line).last + 1, each.end + 1)


def _relatives(versions: Versions, kin: list[Kin]) -> list[Relative]:
    found = {}
    for kinship, other, is_sure in kin:
        (path, symbol), changed = other, versions.touches(other)
        signature = quoting.signature(versions.lines(versions.new, path), symbol)
        found[other] = Relative(kinship, path, symbol.line, symbol.name, signature, is_sure, changed)
    order = list(Kinship)
    return sorted(
        found.values(), key=lambda each: (versions.is_test(each.path), order.index(each.kinship), each.changed)
    )


def _with_mentions(versions: Versions, subject: Subject, kin: list[Kin]) -> tuple[list[Use], list[str]]:
    """The uses, and the other places that have its name. Where the name is telling, those count as uses too."""
    uses, first = _uses(versions, subject, kin), (subject.new or subject.old)[0]
    known = {(use.path, use.line) for use in uses}
    others = [place for place in mentions(versions.new_index, first) if place not in known]
    if others and has_telling_name(versions.new_index, first, [*subject.new, *(other for _, other, _ in kin)]):
        return in_order(uses + [guessed_use(versions, *place, first.symbol.short_name) for place in others]), []
    others.sort(key=lambda place: (versions.is_test(place[0]), place[0] != first.path))
    return uses, [f"{path}:{line}" for path, line in others]


def _uses(versions: Versions, subject: Subject, kin: list[Kin]) -> list[Use]:
    """A call of a method that this one overrides may run it. Lines with its old name or arguments count too."""
    uses = uses_of(versions, subject.new)
    for kinship, base, _ in kin:
        if kinship is Kinship.OVERRIDES and not base.language.is_constructor(base.symbol.name):
            indirect = (use for use in uses_of(versions, [base]) if not (use.is_test or _ON_BASE.search(use.text)))
            uses += [replace(use, sure=False, through=base.symbol.name) for use in indirect]
    places = {(path, symbol.name) for path, symbol in subject.new}
    signatures = {symbol.signature for _, symbol in subject.new}
    for old in subject.old:
        is_gone = (old.path, old.symbol.name) not in places
        if is_gone or old.symbol.signature not in signatures:
            through = f"the old {old.symbol.name}" if is_gone and subject.new else ""
            uses += [replace(use, through=through) for use in uses_left_behind(versions, old, with_imports=is_gone)]
    return in_order(uses)


def _history(versions: Versions, subject: Subject, blame: Blame) -> list[Origin]:
    """A line that only moved with its definition is not removed."""
    kept = set()
    for path, symbol in subject.new:
        if all((path, symbol.owner) != (old.path, old.symbol.owner) for old in subject.old):
            kept.update(versions.lines(versions.new, path)[symbol.start - 1 : symbol.end])
    origins = []
    for path in dict.fromkeys(part.path for part in subject.old):
        texts, symbols = versions.lines(versions.old, path), [part.symbol for part in subject.old if part.path == path]
        removed = [
            number
            for number in sorted(versions.changed_lines(versions.old, path))
            if any(symbol.start <= number <= symbol.last for symbol in symbols)
            and texts[number - 1].strip()
            and texts[number - 1] not in kept
        ]
        origins += blame(path, removed) if removed else []
    return origins


def _notes(versions: Versions, subject: Subject) -> Iterator[str]:
    first, *others = subject.new or subject.old
    if elsewhere := [f"{path}:{symbol.line}" for path, symbol in others if path != first.path]:
        yield f"It is also declared or defined at {some(elsewhere)}."
    new, name = versions.new, first.symbol.short_name
    if unread := sorted(path for path in new.not_parsed if path in new.unreadable or new.has_word(path, name)):
        yield f"Not parsed, so not searched: {some(unread)}."

"""The places that refer to a definition, and the definitions that it calls."""

import re
from collections.abc import Iterator
from dataclasses import replace

from diffchunk.code.by_name import Match
from diffchunk.code.codebase import Definition
from diffchunk.code.facts import FUNCTIONS, UNKNOWN_VALUE, Outline, Role
from diffchunk.code.index import Index, Referral
from diffchunk.explain import quoting
from diffchunk.explain.lookup import is_prototype
from diffchunk.explain.model import Callee, Use
from diffchunk.explain.versions import Versions
from diffchunk.text.plain import decode

_FOR_TESTS = re.compile(r"cfg\(.*\btest\b")


def uses_of(versions: Versions, parts: list[Definition], *, everywhere: bool = True) -> list[Use]:
    """One use for each line. Imports are none."""
    index, uses = versions.new_index, []
    heads = {(path, symbol.line) for path, symbol in parts}
    for referral in (each for part in parts for each in index.references_to(part, everywhere=everywhere)):
        path, reference, _, is_sure = referral
        is_head = (path, reference.line) in heads and not reference.arguments
        if _is_use(referral) and not is_head and not _only_names_the_type(versions, referral):
            use = _use(versions, path, reference.line, reference.expression[-1], is_sure)
            uses.append(replace(use, is_doubtful=_is_doubtful(index, referral)))
    return in_order(uses)


def uses_left_behind(versions: Versions, old: Definition, *, with_imports: bool) -> Iterator[Use]:
    """The lines that referred to an old definition, and that the change leaves as they were."""
    for referral in versions.old_index.references_to(old, everywhere=True):
        is_wanted = _is_use(referral) or (with_imports and referral.reference.role is Role.IMPORT)
        if is_wanted and (place := versions.new_place(referral.path, referral.reference.line)):
            use = _use(versions, *place, old.symbol.short_name, referral.is_sure)
            yield replace(use, is_doubtful=_is_doubtful(versions.old_index, referral))


def guessed_use(versions: Versions, path: str, line: int, name: str) -> Use:
    return replace(_use(versions, path, line, name, False), is_doubtful=True)


def in_order(uses: list[Use]) -> list[Use]:
    """Those outside the change come first, and those of one function stay together. Mere guesses come last."""
    by_line: dict[tuple[str, int], Use] = {}
    for use in sorted(uses, key=lambda use: (bool(use.through), not use.sure, use.is_doubtful)):
        by_line.setdefault((use.path, use.line), use)
    return sorted(by_line.values(), key=lambda use: (use.is_doubtful, use.changed, use.path, use.line))


def callees_of(versions: Versions, parts: list[Definition]) -> list[Callee]:
    """What some definitions call inside the repository, in the order of the first calls."""
    found: dict[Definition, bool] = {}
    for part in parts:
        referrals = sorted(versions.new_index.references_from(part), key=lambda each: each.reference.line)
        for _, reference, called, is_sure in referrals:
            is_inside = called.path == part.path and part.symbol.start <= called.symbol.line <= part.symbol.end
            is_call = reference.arguments is not None or called.symbol.kind in FUNCTIONS
            if is_call and not is_inside and reference.role is not Role.IMPORT:
                found[called] = is_sure or found.get(called, False)
    with_body = {each.symbol.name for each in found if not is_prototype(versions, versions.new, each)}
    callees = []
    for called, is_sure in found.items():
        if called.symbol.name in with_body and is_prototype(versions, versions.new, called):
            continue
        (path, symbol), lines = called, versions.lines(versions.new, called.path)
        signature, summary = quoting.signature(lines, symbol), quoting.summary(lines, symbol)
        callees.append(Callee(path, symbol.line, symbol.name, signature, summary, is_sure, versions.touches(called)))
    return callees


def _is_use(referral: Referral) -> bool:
    path, reference, definition, _ = referral
    is_its_head = (path, reference.line) == (definition.path, definition.symbol.line) and not reference.arguments
    return reference.role is not Role.IMPORT and not is_its_head


def _only_names_the_type(versions: Versions, referral: Referral) -> bool:
    """Matching by name takes each mention of a type for a call of its constructor."""
    path, reference, definition, _ = referral
    language, name = definition.language, definition.symbol.owner.rpartition(".")[2]
    if language.is_resolved or not language.is_constructor(definition.symbol.name):
        return False
    if reference.arguments or reference.expression[-1] != name:
        return False
    word = re.escape(name)
    makes_one = rf"\bnew\b|\.init\b|::{word}\b(?!::|\()|\[{word}\b"
    if language.variables_construct:
        makes_one = rf"\bnew\b|\b{word}>+\(|\b{word}(?:<.*>)?(?:\{{|\s+\w+\s*[({{;=])"
    return not re.search(makes_one, decode(versions.lines(versions.new, path)[reference.line - 1][:1000]))


def _is_doubtful(index: Index, referral: Referral) -> bool:
    """Whether it is called on a value of which nothing is known, so that any method of its name may be meant."""
    path, reference, definition, is_sure = referral
    is_on_unknown = definition.language.is_resolved or reference.expression[0] == UNKNOWN_VALUE
    return not is_sure and is_on_unknown and index.matcher.match(path, reference, definition) is Match.NAME


def _use(versions: Versions, path: str, line: int, name: str, is_sure: bool) -> Use:
    new = versions.new
    lines, outline = versions.lines(new, path), new.outline(path) or Outline()
    quote, symbol = quoting.statement(lines, line, name), outline.enclosing(line)
    is_test = versions.is_test(path) or any(
        each.start <= line <= each.end and any(map(_FOR_TESTS.match, each.decorators)) for each in outline.symbols
    )
    block = quoting.Block(symbol.name, symbol.start, symbol.end) if symbol else quoting.Block("", line, quote.last)
    if is_test and not (symbol and symbol.kind in FUNCTIONS and not symbol.local):
        block = quoting.named_test_round(lines, line) or block
    changed = versions.is_changed(new, path, line, quote.last)
    within_changed = versions.is_changed(new, path, block.first, block.last)
    return Use(path, line, block.name, quote.text, is_sure, changed, within_changed, is_test)

"""Types that no longer fit a base or an interface. Nothing shows that they are used as one, so this is never sure."""

import re
from collections.abc import Iterator

from diffchunk.changes.comparison import CodeComparison
from diffchunk.changes.model import BrokenUse
from diffchunk.changes.signature_breaks import Types
from diffchunk.code.codebase import Definition
from diffchunk.code.facts import Arguments, Passing, Signature, Symbol
from diffchunk.code.index import Index
from diffchunk.code.meanings import Found, Missing
from diffchunk.code.resolve import Names
from diffchunk.code.signatures import bound, by_place, misfit, shift
from diffchunk.code.words import words_of


def broken_overrides(code: CodeComparison) -> Iterator[BrokenUse]:
    for changed, name in _changed_methods(code):
        for heir, base in _relatives(code, changed, name):
            found = _complaint(code.new_index, heir, base, name) or _shifted(code, heir, base, name)
            if not (found and (old_heir := code.earlier(heir)) and (old_base := code.earlier(base))):
                continue
            unfit, reason = found
            if not _used_to_fit(code.old_index, old_heir, old_base, name):
                continue
            if unfit != heir or not code.new_index.subtypes(heir):  # A type may leave a method to its heirs.
                doubt = f"unless it is never used as a {base.symbol.name}"
                yield BrokenUse(unfit.path, unfit.symbol.line, unfit.symbol.name, f"{reason}, {doubt}")


def _changed_methods(code: CodeComparison) -> set[tuple[Definition, str]]:
    """Each type of the new side with the name of a method that it lost, now demands, or gave other parameters."""
    found = set()
    for file in (file for file in code.files if file.language.is_resolved):
        language = file.language
        for old in (unit for unit in (file.old.units if file.old else ()) if unit.symbol.kind == "method"):
            if old.twin and _demands_of(old.twin.symbol) == _demands_of(old.symbol):
                continue
            owner = code.old_index.names(language).owner_of(old.definition)
            if owner and (owner := code.later(owner)) and not language.is_constructor(old.symbol.name):
                found.add((owner, old.symbol.short_name))
        for unit in file.new.units if file.new else ():
            is_demanded = unit.symbol.kind == "method" and unit.symbol.required
            if is_demanded and unit.parent and not (unit.twin and unit.twin.symbol.name == unit.symbol.name):
                found.add((unit.parent.definition, unit.symbol.short_name))
    return found


def _demands_of(method: Symbol) -> tuple[str, Signature, bool]:
    return method.name, method.signature, method.required


def _relatives(code: CodeComparison, changed: Definition, name: str) -> Iterator[tuple[Definition, Definition]]:
    """The pairs of an heir and a base that a changed type is one of."""
    names = code.new_index.names(changed.language)
    if not changed.language.implements_by_shape:
        yield from ((changed, base) for _, base in names.ancestors(changed) if base)
        if names.own_member(changed, name):
            yield from ((heir, changed) for heir in code.new_index.subtypes(changed))
    elif changed.symbol.kind != "interface":
        demands = (each for each in code.new.definitions(names.group, name) if each.symbol.required)
        yield from ((changed, base) for base in map(names.owner_of, demands) if base)
    elif (old := code.earlier(changed)) and (methods := _methods_of(code.old_index.names(changed.language), old)):
        rarest = max(methods, key=len)
        supplies = (each for each in code.old.definitions(names.group, rarest) if not each.symbol.required)
        heirs = filter(None, map(code.old_index.names(changed.language).owner_of, supplies))
        yield from ((heir, changed) for heir in map(code.later, heirs) if heir)


def _used_to_fit(index: Index, heir: Definition, base: Definition, name: str) -> bool:
    names = index.names(heir.language)
    if not heir.language.implements_by_shape:
        return names.derives(heir, base) and not _complaint(index, heir, base, name)
    methods = _methods_of(names, base)
    if heir.language.common_method_names.issuperset(methods):  # Many types have these methods by chance.
        both = {heir.symbol.name.encode(), base.symbol.name.encode()}
        if not methods or not any(both <= words_of(line) for line in names.codebase.source(heir.path).split(b"\n")):
            return False
    return all(_method(names, heir, each) and not _complaint(index, heir, base, each) for each in methods)


def _complaint(index: Index, heir: Definition, base: Definition, name: str) -> tuple[Definition, str] | None:
    """The definition that does not fit one method of a base, and why."""
    names = index.names(heir.language)
    if not (wanted := _method(names, base, name)) or wanted.symbol.owner != base.symbol.name:
        return None
    if (own := _method(names, heir, name)) and own != wanted:
        if _takes_calls_of(index, own, wanted):
            return None
        return own, f"{own.symbol.name} no longer has the parameters of {wanted.symbol.name}"
    meaning = names.step(Found((heir,)), name)
    is_lacking = own or (isinstance(meaning, Missing) and not (meaning.is_open or meaning.unseen_base))
    if wanted.symbol.required and is_lacking and not _is_abstract(names, heir):
        return heir, f"{heir.symbol.name} lacks the {name} of {base.symbol.name}"
    return None


def _shifted(code: CodeComparison, heir: Definition, base: Definition, name: str) -> tuple[Definition, str] | None:
    """An override that stayed as it was, while the parameters of the method that it overrides changed places."""
    names = code.new_index.names(heir.language)
    own, wanted = _method(names, heir, name), _method(names, base, name)
    if heir.language.implements_by_shape or not (own and wanted) or own == wanted:
        return None
    old_own, old_wanted, taken = code.earlier(own), code.earlier(wanted), bound(own.symbol.signature)
    if not (old_own and old_wanted) or old_own.symbol.signature != own.symbol.signature:
        return None
    moved = shift(bound(old_wanted.symbol.signature), bound(wanted.symbol.signature), len(by_place(taken)))
    return (own, f"{own.symbol.name} no longer has the parameters of {wanted.symbol.name}") if moved else None


def _takes_calls_of(index: Index, method: Definition, demand: Definition) -> bool:
    language, own, wanted = method.language, bound(method.symbol.signature), bound(demand.symbol.signature)
    if not language.checks_arguments:
        return True
    if language.implements_by_shape:  # The types must be the same, though each package spells them in its own way.
        one, other = (re.sub(r"\w+\.", "", ", ".join(each.type for each in side)) for side in (own, wanted))
        is_generic = demand.symbol.generics and len(own) == len(wanted)
        return bool(is_generic) or Types(index.surface(language), method, demand).are_same(one, other)
    given = sum(each.required for each in by_place(wanted))
    if not language.arguments_by_name:  # An override may ignore its last arguments.
        return not misfit(own, Arguments(min(len(by_place(wanted)), len(by_place(own)))))
    keywords = tuple(each.name for each in wanted if each.required and each.passing is Passing.BY_NAME)
    return not misfit(own, Arguments(given, keywords))


def _method(names: Names, owner: Definition, name: str) -> Definition | None:
    """A type's method, its own or an inherited one, unless it has overloads."""
    found = names.step(Found((owner,)), name)
    callees = names.callees(found) if isinstance(found, Found) else []
    return callees[0].definition if len(callees) == 1 and callees[0].definition.symbol.kind == "method" else None


def _methods_of(names: Names, owner: Definition) -> list[str]:
    return [each.short_name for each in names.codebase.members(owner) if each.required]


def _is_abstract(names: Names, owner: Definition) -> bool:
    return owner.symbol.kind == "interface" or "abstract" in owner.symbol.modifiers or bool(_methods_of(names, owner))

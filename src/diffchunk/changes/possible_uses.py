"""Uses that can't be resolved, and whose name matched an old definition better than it does any new one."""

from diffchunk.changes.comparison import CodeComparison
from diffchunk.changes.model import Alarm
from diffchunk.changes.unchanged_uses import left_behind
from diffchunk.changes.units import Unit
from diffchunk.code.by_name import Match, mixin_of, receiving_type, why_it_misfits
from diffchunk.code.codebase import Definition
from diffchunk.code.facts import FUNCTIONS, MEMBERS, TYPES, UNKNOWN_VALUE, VARIABLES, Arguments, Reference
from diffchunk.code.language import Language, language_for
from diffchunk.code.meanings import Found, Importer, Missing, Module
from diffchunk.code.resolve import Callee, Names
from diffchunk.code.signatures import bound
from diffchunk.code.words import name_parts


def possible_alarm(code: CodeComparison, path: str, reference: Reference, at_stake: list[Unit]) -> Alarm | None:
    """`at_stake` has the old definitions of the name that are gone, or that take other arguments."""
    language, name, matcher = language_for(path), reference.expression[-1], code.new_index.matcher
    at_stake = [*at_stake, *_old_constructors(code, language, name)] if reference.arguments else at_stake
    matches = {unit: matcher.match(path, reference, unit.definition, unit.file.outline) for unit in at_stake}
    unit = max(matches, key=matches.__getitem__, default=None)
    if not unit or not matches[unit] or not _is_worth_reading(code, path, reference, unit, matches[unit]):
        return None
    namesakes = _namesakes(code, unit, name)
    if fitting := [each for each in namesakes if matcher.match(path, reference, each) >= _needed(each, matches[unit])]:
        if not (language.is_resolved and unit.twin and fitting == [unit.twin.definition]):
            return None
        old, new = (Callee(each.definition, bound(each.symbol.signature)) for each in (unit, unit.twin))
        alarm = left_behind(code, path, reference, old, new)
        return alarm and alarm._replace(doubt="it is called on something else")
    doubt = "it is called on something else" if unit.symbol.kind in MEMBERS else "a library or a macro defines it"
    if (
        unit.twin
        and unit.twin.symbol.name == unit.symbol.name
        and (reason := why_it_misfits(reference, unit.twin.definition))
    ):
        is_harmless = code.is_tolerated(path, unit.definition, unit.twin.definition)
        return None if is_harmless else Alarm(unit.symbol.name, f"the call of {unit.symbol.name} {reason}", doubt)
    if code.is_misread(unit) or _is_still_there(code, unit, reference) or not (reason := code.fate(unit)):
        return None
    if language.is_constructor(unit.symbol.name) and not unit.twin:
        may_inherit = "*" not in language.constructors and _has_outside_base(code, unit)
        return None if may_inherit or reference.arguments == Arguments(0) else Alarm(unit.symbol.name, reason, doubt)
    return Alarm(unit.symbol.name, reason, doubt)


def is_served_by_standard_base(names: Names, missing: Missing, reference: Reference) -> bool:
    """A call with named arguments is still in doubt, since those were likely the removed method's own."""
    has_keywords = reference.arguments and reference.arguments.keywords
    return names.surely_inherits(missing.unseen_base, missing.name) and not has_keywords


def _namesakes(code: CodeComparison, old: Unit, name: str) -> list[Definition]:
    """The new definitions that may stand in for an old one. A call of a type may run any of its constructors."""
    language, symbol = old.definition.language, old.symbol
    is_constructor = language.is_constructor(symbol.name)
    found = code.new.definitions(language.group, symbol.short_name)
    if not language.is_resolved and (is_constructor or (symbol.kind in TYPES and symbol.parameters is not None)):
        others = {name, *language.constructors} - {"*", symbol.short_name}
        found += [each for other in sorted(others) for each in code.new.definitions(language.group, other, near=name)]
    return [each for each in found if not is_constructor or each.symbol.parameters is not None or each.symbol.is_alias]


def _needed(namesake: Definition, old: Match) -> Match:
    """How well a new definition must match to take the old one's place. Only members are told apart by that."""
    return old if namesake.symbol.kind in MEMBERS and "extension" not in namesake.symbol.modifiers else Match.NAME


def _old_constructors(code: CodeComparison, language: Language, name: str) -> list[Unit]:
    """Those of the changed types of a name, where a constructor has a name of its own."""
    if language.is_resolved or language.constructors in ([], ["*"]):
        return []
    types = filter(None, (code.unit(code.old, each) for each in code.old.definitions(language.group, name)))
    return [unit for each in types if each.twin for unit in each.children if language.is_constructor(unit.symbol.name)]


def _is_worth_reading(code: CodeComparison, path: str, reference: Reference, old: Unit, match: Match) -> bool:
    """A member's name alone says little: a library may have one like it."""
    language, symbol = language_for(path), old.symbol
    if symbol.short_name in language.inherited_methods or (language.is_resolved and symbol.short_name.startswith("__")):
        return False
    if old.overrides and (
        not old.twin or (old.twin.symbol.short_name == symbol.short_name and _has_outside_base(code, old))
    ):
        return False
    if (
        not (old.twin or language.checks_types or reference.receiver)
        and symbol.short_name in language.common_method_names
    ):
        return False  # Every object may have it.
    is_typed = match is Match.LIKELY and not language.is_resolved and reference.expression[0] != UNKNOWN_VALUE
    outline = code.new.outline(path)
    imports = outline.imports if outline else []
    imported = (f"{each.module}.{each.name}" for each in imports if (each.alias,) == reference.expression)
    if symbol.kind in MEMBERS and any(receiving_type(symbol) not in name for name in imported):
        return False  # The name now comes from another type.
    is_extension = "extension" in symbol.modifiers
    if is_extension and not old.twin and not code.new.definitions(language.group, receiving_type(symbol)):
        return False  # The library whose type it extends may now have it.
    is_reopened = not language.is_resolved and symbol.kind in (*TYPES, "module") and "." in old.local_name
    if is_reopened and not code.old.definitions(language.group, receiving_type(symbol)):
        return False  # It only added to a library's type.
    if is_typed or not (symbol.kind in MEMBERS or is_extension):
        return True
    is_one_word = len(name_parts(symbol.short_name)) < 2
    if not reference.arguments and (
        is_one_word or not language.checks_types or symbol.kind not in (*FUNCTIONS, "field")
    ):
        return False
    if match is Match.LIKELY:
        return True
    if symbol.short_name in language.common_method_names:
        return False
    if path == code.new_path(old.file.path) and not (language.is_resolved or code.is_kept(path, reference)):
        return False  # Whoever wrote this line had the change to its own file in sight.
    if code.new.has_word(path, receiving_type(symbol)):
        return language.is_resolved or not is_one_word
    if not language.is_resolved:
        return False
    modules = [code.new_index.names(language).step(Importer(path), found.module) for found in imports]
    return not is_one_word or all(isinstance(module, Module) for module in modules)


def _has_outside_base(code: CodeComparison, old: Unit) -> bool:
    names = code.old_index.names(old.definition.language)
    return old.parent is not None and any(not base for _, base in names.ancestors(old.parent.definition))


def _is_still_there(code: CodeComparison, old: Unit, reference: Reference) -> bool:
    """Whether its name is now passed on from elsewhere, or its type inherits such a member or may get one unseen."""
    if not old.symbol.owner:
        return not old.twin and old.symbol.name in code.newly_passed_on
    if old.twin and old.twin.symbol.short_name == old.symbol.short_name and old.twin.symbol.owner != old.symbol.owner:
        was = code.old_index.names(old.definition.language).owner_of(old.definition)
        if was and (now := code.later(was)) and now.symbol.name == old.twin.symbol.owner:
            return True  # Only its type was renamed.
    owner = old.parent.twin if old.parent and old.parent.parent else None
    if not owner:
        return False
    if owner.symbol.kind in VARIABLES:  # Only an object that is written out in full shows what it lacks.
        return not owner.symbol.value.startswith("{") or any(b"..." in line for line in owner.lines)
    names = code.new_index.names(old.definition.language)
    meaning = names.step(Found((owner.definition,)), old.symbol.short_name)
    is_overloaded = isinstance(meaning, Found) and meaning.definitions[0].symbol.owner == owner.symbol.name
    if isinstance(meaning, Missing):
        is_mixed_in = bool(meaning.unseen_base) and _is_in_a_mixin(code, old)
        return is_mixed_in or is_served_by_standard_base(names, meaning, reference)
    return not is_overloaded


def _is_in_a_mixin(code: CodeComparison, old: Unit) -> bool:
    """Whether a member of this name stands in something that any file may add to a library's type."""
    namesakes = code.new.definitions(old.definition.language.group, old.symbol.short_name)
    return any(mixin_of(each, outline) for each in namesakes if (outline := code.new.outline(each.path)))

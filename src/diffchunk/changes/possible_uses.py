"""Uses that can't be resolved, and whose name matched an old definition better than it does any new one."""

from diffchunk.changes.comparison import CodeComparison
from diffchunk.changes.model import Alarm
from diffchunk.changes.units import Unit
from diffchunk.code.by_name import Match, why_it_misfits
from diffchunk.code.facts import FUNCTIONS, MEMBERS, UNKNOWN_VALUE, Arguments, Reference
from diffchunk.code.language import Language, language_for
from diffchunk.code.meanings import Found, Importer, Missing, Module
from diffchunk.code.words import name_parts, word_spans


def possible_alarm(code: CodeComparison, path: str, reference: Reference, at_stake: list[Unit]) -> Alarm | None:
    """`at_stake` has the old definitions of the name that are gone, or that take other arguments."""
    language, name, matcher = language_for(path), reference.expression[-1], code.new_index.matcher
    at_stake = [*at_stake, *_old_constructors(code, language, name)] if reference.arguments else at_stake
    matches = {unit: matcher.match(path, reference, unit.definition, unit.file.outline) for unit in at_stake}
    unit = max(matches, key=matches.__getitem__, default=None)
    if not unit or not matches[unit] or not _is_worth_reading(code, path, reference, unit, matches[unit]):
        return None
    namesakes = code.new.definitions(language.group, unit.symbol.short_name)
    if language.is_constructor(unit.symbol.name):
        namesakes = [each for each in namesakes if each.symbol.parameters is not None]
    # Only a member has rivals that are told apart by how well they match.
    least = matches[unit] if unit.symbol.kind in MEMBERS else Match.NAME
    if any(matcher.match(path, reference, each) >= least for each in namesakes):
        return None
    doubt = "it is called on something else" if unit.symbol.kind in MEMBERS else "a library or a macro defines it"
    if (
        unit.twin
        and unit.twin.symbol.name == unit.symbol.name
        and (reason := why_it_misfits(reference, unit.twin.definition))
    ):
        return Alarm(unit.symbol.name, f"the call of {unit.symbol.name} {reason}", doubt)
    if _is_still_there(code, unit) or not (reason := code.fate(unit)):
        return None
    is_supplied = language.is_constructor(unit.symbol.name) and not unit.twin and reference.arguments == Arguments(0)
    return None if is_supplied else Alarm(unit.symbol.name, reason, doubt)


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
    if symbol.kind not in MEMBERS or is_typed:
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
    if code.new.has_word(path, symbol.owner.rpartition(".")[2]):
        return language.is_resolved or not is_one_word
    if not language.is_resolved:
        return False
    names, outline = code.new_index.names(language), code.new.outline(path)
    modules = [names.step(Importer(path), found.module) for found in outline.imports] if outline else []
    return not is_one_word or all(isinstance(module, Module) for module in modules)


def _has_outside_base(code: CodeComparison, old: Unit) -> bool:
    names = code.old_index.names(old.definition.language)
    return old.parent is not None and any(not base for _, base in names.ancestors(old.parent.definition))


def _is_still_there(code: CodeComparison, old: Unit) -> bool:
    """Whether the parser now misses it, or its type now inherits a member of that name or may get one unseen."""
    path, declared = code.new_path(old.file.path), f"{old.symbol.header} {old.symbol.short_name}"
    outline = code.new.outline(path)
    may_be_missed = old.symbol.header and outline and outline.is_open and not outline.called(old.symbol.short_name)
    if may_be_missed and any(word_spans(declared.encode(), code.new.source(path))):
        return True
    owner = old.parent.twin if old.parent and old.parent.parent else None
    if not owner:
        return False
    meaning = code.new_index.names(old.definition.language).step(Found((owner.definition,)), old.symbol.short_name)
    is_overloaded = isinstance(meaning, Found) and meaning.definitions[0].symbol.owner == owner.symbol.name
    return not isinstance(meaning, Missing) and not is_overloaded

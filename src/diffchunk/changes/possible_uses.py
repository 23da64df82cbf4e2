"""Uses that can't be resolved, and whose name matched an old definition better than it does any new one."""

from diffchunk.changes.comparison import CodeComparison
from diffchunk.changes.model import Alarm
from diffchunk.changes.units import Unit
from diffchunk.code.by_name import Match, why_it_misfits
from diffchunk.code.facts import FUNCTIONS, MEMBERS, Reference
from diffchunk.code.language import language_for
from diffchunk.code.meanings import Found, Importer, Missing, Module
from diffchunk.code.words import name_parts


def possible_alarm(code: CodeComparison, path: str, reference: Reference, at_stake: list[Unit]) -> Alarm | None:
    """`at_stake` has the old definitions of the name that are gone, or that take other arguments."""
    language, name, matcher = language_for(path), reference.expression[-1], code.new_index.matcher
    matches = {unit: matcher.match(path, reference, unit.definition, unit.file.outline) for unit in at_stake}
    unit = max(matches, key=matches.__getitem__, default=None)
    if not unit or not matches[unit] or not _is_worth_reading(code, path, reference, unit, matches[unit]):
        return None
    namesakes = code.new.definitions(language.group, name)
    if any(matcher.match(path, reference, each) >= matches[unit] for each in namesakes):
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
    # Something of that name that takes other arguments may be meant by a call that is not counted rightly.
    return Alarm(unit.symbol.name, reason, doubt)


def _is_worth_reading(code: CodeComparison, path: str, reference: Reference, old: Unit, match: Match) -> bool:
    """A member's name alone says little: a library may have one like it."""
    language, symbol = language_for(path), old.symbol
    if symbol.short_name in language.inherited_methods or symbol.short_name.startswith("__"):
        return False
    if not old.twin and old.overrides:
        return False
    if symbol.kind not in MEMBERS or (match is Match.LIKELY and not language.is_resolved):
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


def _is_still_there(code: CodeComparison, old: Unit) -> bool:
    """Whether a member's type now inherits one of that name, or may get one unseen."""
    owner = old.parent.twin if old.parent and old.parent.parent else None
    if not owner:
        return False
    meaning = code.new_index.names(old.definition.language).step(Found((owner.definition,)), old.symbol.short_name)
    is_overloaded = isinstance(meaning, Found) and meaning.definitions[0].symbol.owner == owner.symbol.name
    return not isinstance(meaning, Missing) and not is_overloaded

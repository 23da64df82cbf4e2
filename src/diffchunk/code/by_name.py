"""Whether a reference may mean a definition, where it can't be resolved. Imports, owners and arity narrow it down."""

import re
from collections.abc import Callable
from enum import IntEnum
from functools import cache

from diffchunk.analysis.categories import category_of
from diffchunk.code.codebase import Codebase, Definition
from diffchunk.code.facts import (
    FUNCTIONS,
    INSTANCE,
    MEMBERS,
    MODULE,
    SUPER,
    TYPES,
    UNKNOWN_VALUE,
    Outline,
    Reference,
    Symbol,
)
from diffchunk.code.language import Language, language_for
from diffchunk.code.meanings import Found
from diffchunk.code.resolve import Names, folders_above
from diffchunk.code.signatures import bound, misfit
from diffchunk.code.words import name_parts

_SEPARATOR = re.compile(r"::|[./\\]")
_VALUES = (INSTANCE, SUPER, UNKNOWN_VALUE)  # After one of these steps comes a member of a value.


class Match(IntEnum):
    NONE = 0
    NAME = 1  # Nothing speaks against it.
    LIKELY = 2  # An import, a declared type or the receiver's name speaks for it.


class NameMatcher:
    """The reference is in this codebase. The definition may be in another version of it."""

    def __init__(self, codebase: Codebase, names: Callable[[Language], Names]) -> None:
        self._codebase, self._names = codebase, names
        self._lineage = cache(self._find_lineage)

    def match(self, path: str, reference: Reference, definition: Definition, home: Outline | None = None) -> Match:
        """`home` is the outline of the definition's file, if that is another version's."""
        found = self.match_without_arguments(path, reference, definition, home)
        return found if found and not why_it_misfits(reference, definition) else Match.NONE

    def match_without_arguments(
        self, path: str, reference: Reference, definition: Definition, home: Outline | None = None
    ) -> Match:
        outline, home = self._codebase.outline(path), home or self._codebase.outline(definition.path)
        symbol, language = definition.symbol, language_for(path)
        if (
            not (outline and home)
            or (symbol.local and path != definition.path)
            or (_is_test(definition.path) > _is_test(path))
        ):
            return Match.NONE
        *before, name = reference.expression
        owner = symbol.owner.rpartition(".")[2]
        if language.is_constructor(symbol.name) and (name != symbol.short_name or name == owner):
            if not reference.arguments or (name != owner and not language.is_resolved):
                return Match.NONE
            before, name = [*before, name], symbol.short_name
        if name != symbol.short_name:
            return Match.NONE
        is_member = symbol.kind in MEMBERS or (symbol.parent >= 0 and home.symbols[symbol.parent].kind in TYPES)
        is_member = is_member and "global" not in symbol.modifiers
        if (
            "extension" in symbol.modifiers
            and not is_member
            and not self._top_level(path, outline, name, definition, home, [])
        ):
            return Match.NONE
        if before[:1] == [UNKNOWN_VALUE] or (language.is_resolved and before and before[0] != MODULE):
            return self._on_unknown(path, reference, definition)
        if before == [MODULE]:
            return Match.NONE  # The name is that of a whole module.
        if before[:1] == [MODULE]:
            is_imported = not language.is_resolved and _leads_to(before[1], definition, home)
            return Match.LIKELY if is_imported else Match.NONE
        if language.is_resolved:
            return Match.NONE if is_member else Match.NAME
        if not before:
            return self._bare(path, outline, reference, definition, home, is_member)
        if "extension" in symbol.modifiers and before[-1] != owner:
            return Match.LIKELY if symbol.bases[0] in self._lineage(path, before[0]) else Match.NAME
        if not is_member:
            imports = [f"{each.module}.{each.name}" for each in outline.imports if each.alias == before[0]]
            module = ".".join([*(imports[:1] or before[:1]), *before[1:]])
            return Match.LIKELY if before[-1] not in _VALUES and _leads_to(module, definition, home) else Match.NONE
        *modules, qualifier = before[:-1] if before[-1] in _VALUES else before
        if qualifier == owner:
            is_meant = before[-1] != SUPER and self._top_level(path, outline, owner, definition, home, modules)
            return Match.LIKELY if is_meant else Match.NONE
        if owner in self._lineage(path, qualifier):
            return Match.LIKELY
        if before[-1] == INSTANCE and qualifier in (*self._lineage(definition.path, owner), *symbol.bases):
            return Match.NAME  # The call is of a method that this one overrides.
        return self._mixed_in(path, definition, home)

    def _mixed_in(self, path: str, definition: Definition, home: Outline) -> Match:
        """Whether a member's type may have been added to the receiver's in a way that its bases don't show."""
        mixin = mixin_of(definition, home)
        return Match.NAME if mixin and self._codebase.has_word(path, mixin.short_name) else Match.NONE

    def _on_unknown(self, path: str, reference: Reference, definition: Definition) -> Match:
        symbol, language = definition.symbol, definition.language
        if symbol.kind not in MEMBERS and "extension" not in symbol.modifiers:
            return Match.NONE
        if language.is_resolved and language.folder_is_package and re.match(language.private_name, symbol.short_name):
            return Match.LIKELY if folders_above(path)[0] == folders_above(definition.path)[0] else Match.NONE
        receiver = name_parts(reference.receiver)
        owner = name_parts(re.sub(r"\B(Interface|Trait)$", "", receiving_type(symbol)))
        return Match.LIKELY if receiver and receiver[-1:] == owner[-1:] else Match.NAME

    def _bare(
        self, path: str, outline: Outline, reference: Reference, definition: Definition, home: Outline, is_member: bool
    ) -> Match:
        name, owner = definition.symbol.short_name, definition.symbol.owner.rpartition(".")[2]
        if not is_member:
            return self._top_level(path, outline, name, definition, home, [])
        enclosing = outline.enclosing(reference.line) if definition.language.self_is_implied else None
        around = [*enclosing.name.split("."), *enclosing.bases] if enclosing else []
        if enclosing and enclosing.kind in FUNCTIONS:
            around.remove(enclosing.short_name)
        if any(owner in self._lineage(path, each) for each in around):
            return Match.LIKELY
        is_imported = any(
            (each.name in (name, "*") or each.form.endswith("static")) and _SEPARATOR.split(each.module)[-1] == owner
            for each in outline.imports
        )
        if is_imported:
            return Match.LIKELY
        return self._mixed_in(path, definition, home) if definition.language.self_is_implied else Match.NONE

    def _top_level(
        self, path: str, outline: Outline, name: str, definition: Definition, home: Outline, qualifiers: list[str]
    ) -> Match:
        """Whether a name that stands in no type is the one of the definition's file."""
        language = definition.language
        modules = (
            [".".join(qualifiers)] if qualifiers else [each.module for each in outline.imports if each.alias == name]
        )
        if modules == [name] and home.package and not qualifiers:
            return Match.NONE  # It is imported from outside any package.
        if modules:
            return Match.LIKELY if any(_leads_to(module, definition, home) for module in modules) else Match.NONE
        if path == definition.path:
            return Match.LIKELY
        if is_file_local(definition):
            return Match.NONE
        if (
            any(symbol.kind in TYPES and not symbol.owner for symbol in outline.called(name))
            and not language.types_are_open
        ):
            return Match.NONE
        if not language.needs_import:
            return Match.NAME
        if language.folder_is_package and outline.package == home.package:
            return Match.LIKELY
        stars = (each.module for each in outline.imports if each.name == "*")
        is_global = "global" in definition.symbol.modifiers
        return Match.NAME if is_global or any(_leads_to(module, definition, home) for module in stars) else Match.NONE

    def _find_lineage(self, path: str, name: str) -> set[str]:
        """The names of a type and of all that it derives from."""
        names = self._names(language_for(path))
        meaning = names.resolve(path, (name,)) if path in self._codebase.files else None
        definitions = meaning.definitions if isinstance(meaning, Found) else ()
        return {name, *(written.rpartition(".")[2] for each in definitions for written, _ in names.ancestors(each))}


def is_file_local(definition: Definition) -> bool:
    """Whether no other file can use it, as with a static function of C that stands in no header."""
    is_static = "static" in definition.symbol.modifiers and definition.symbol.kind not in (*MEMBERS, *TYPES)
    return is_static and bool(re.search(definition.language.private_path, definition.path))


def mixin_of(member: Definition, home: Outline) -> Symbol | None:
    """What holds a member, if other files can add that to a type."""
    if member.symbol.parent < 0 or not member.language.interfaces_are_open:
        return None
    holder = home.symbols[member.symbol.parent]
    return holder if holder.kind == "interface" or "module" in holder.modifiers else None


def receiving_type(symbol: Symbol) -> str:
    """The name of the type that a member or an extension is called on."""
    return symbol.bases[0] if "extension" in symbol.modifiers else symbol.owner.rpartition(".")[2]


def why_it_misfits(reference: Reference, definition: Definition) -> str | None:
    """None if the reference is no call, or may be a call of this definition."""
    symbol = definition.symbol
    if not reference.arguments or symbol.parameters is None or symbol.kind not in (*FUNCTIONS, "class"):
        return None
    *before, _ = reference.expression
    is_on_type = before and before[-1] not in _VALUES and not definition.language.is_resolved
    gives_receiver = is_on_type and ("extension" not in symbol.modifiers or before[-1] == symbol.owner)
    reason = misfit(symbol.signature if gives_receiver else bound(symbol.signature), reference.arguments)
    return None if "property" in symbol.modifiers else reason


def _leads_to(module: str, definition: Definition, home: Outline) -> bool:
    """Whether a path in an import may lead to the definition's file."""
    parts = [part for part in _SEPARATOR.split(module) if part]
    if home.package:
        package = _SEPARATOR.split(home.package)
        return any(parts == (package + definition.symbol.name.split(".")[:depth])[-len(parts) :] for depth in range(3))
    own = {*re.split(r"[/.]", definition.path.replace("-", "_")), *definition.symbol.name.split(".")[:-1]}
    return bool(parts) and (parts[0] in definition.language.own_modules or parts[0] in own)


@cache
def _is_test(path: str) -> bool:
    return category_of(path, generated=False, binary=False) == "test"

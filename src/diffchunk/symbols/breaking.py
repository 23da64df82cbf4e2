"""Why a change to a public definition may break code outside the repository."""

import re

from diffchunk.symbols.comparison import CodeComparison, definition_of
from diffchunk.symbols.languages import Language
from diffchunk.symbols.model import FUNCTIONS, TYPES, VARIABLES, Symbol
from diffchunk.symbols.names import is_resolved
from diffchunk.symbols.names.base import folders_above
from diffchunk.symbols.names.meanings import UNSEEN, Found, Missing
from diffchunk.symbols.signatures import accepts, breaks, same_text, signature_of
from diffchunk.symbols.units import Unit

_MODIFIERS = re.compile(r"\b(static|extern|inline|virtual|explicit|constexpr|friend|typedef)\b")
_IS_PROPERTY = re.compile(r"property\b|\.setter\b|\b[gs]et$")


def why_gone(code: CodeComparison, language: Language, old: Unit) -> str | None:
    """For a definition that was removed, renamed or moved: None if its old name still works."""
    names, symbol, twin = code.new_names.of(language), old.symbol, old.twin
    renamed = twin and twin.symbol.short_name != symbol.short_name
    verb = "removed" if not twin else "renamed" if renamed else "moved"
    owner = _owner_now(code, language, old)
    if owner:
        meaning = names.step(owner, symbol.short_name)
        if isinstance(meaning, Found):
            kept = [found.symbol for found in meaning.definitions]
            overloaded = not twin and all(other.kind in FUNCTIONS for other in (symbol, *kept))
            reasons = [why_changed(language, symbol, other._replace(public=True)) for other in kept]
            return None if not overloaded or None in reasons or _is_property(symbol) else reasons[0]
        if not isinstance(meaning, Missing):
            return None
        return verb + (f", unless {meaning.doubt}" if meaning.doubt not in ("", UNSEEN) and not renamed else "")
    if twin and twin.symbol.name == symbol.name and not language.file_is_module:
        stayed = folders_above(twin.file.path)[0] == folders_above(old.file.path)[0]
        if stayed or not language.folder_is_package:
            return None
    if not isinstance(names.step(names.module_of(old.file.path), symbol.name), Missing):
        return None
    # People import a name from the package that passes it on, and don't mind which file it comes from.
    old_names = code.old_names.of(language)
    for entry in old_names.entries_above(old.file.path):
        before = old_names.step(entry, symbol.name)
        if isinstance(before, Found) and definition_of(old) in before.definitions:
            return verb if isinstance(names.step(entry, symbol.name), Missing) else None
    if twin and not renamed and _is_passed_on_by_name(code, old):
        return None
    return "moved, and not re-exported" if verb == "moved" and not symbol.owner else verb


def why_changed(language: Language, old: Symbol, new: Symbol) -> str | None:
    """For two versions of a definition under one name."""
    if not new.public:
        return "no longer public"
    kinds = _kind(old), _kind(new)
    if kinds[0] != kinds[1]:
        # A variable may hold anything, and a class is called as a function is.
        return f"now a {kinds[1]}" if set(kinds) == {"function", "property"} or kinds == ("type", "function") else None
    if (
        old.parameters is not None
        and new.parameters is not None
        and (old.parameters, old.header) != (new.parameters, new.header)
    ):
        signatures = [signature_of(language, symbol.parameters or "") for symbol in (old, new)]
        if language.family == "python" and old.kind == "method":
            signatures = [
                signature if "staticmethod" in symbol.header else signature.bound()
                for signature, symbol in zip(signatures, (old, new), strict=True)
            ]
        if reason := next(breaks(language, *signatures), None):
            return reason
        if ("async" in old.header.split()) != ("async" in new.header.split()) and not language.checks_types:
            return "now async" if "async" in new.header.split() else "no longer async"
    if language.checks_types and _type_breaks(language, old, new):
        return "return type changed" if old.kind in FUNCTIONS else "type changed"
    return "now required" if new.required and not old.required else None


def why_bases_changed(code: CodeComparison, language: Language, old: Unit, new: Unit) -> str | None:
    names = code.new_names.of(language)
    if not (lost := [base for base in old.symbol.bases if base.rpartition(".")[2] not in names.EMPTY_BASES]):
        return None
    kept, pending = set(), [definition_of(new)]
    while pending:
        for written, meaning in names.bases_of(pending.pop()):
            if (name := written.rpartition(".")[2]) not in kept:
                kept.add(name)
                pending += meaning.definitions if isinstance(meaning, Found) else ()
    lost = [base for base in lost if base.rpartition(".")[2] not in kept]
    return f"no longer derives from {lost[0]}" if lost else None


def why_added(code: CodeComparison, language: Language, new: Unit) -> str | None:
    parent = new.parent
    if parent and parent.twin and parent.twin.symbol.bases and new.symbol.public and is_resolved(language):
        inherited = code.old_names.of(language).step(Found((definition_of(parent.twin),)), new.symbol.short_name)
        if isinstance(inherited, Found) and len(inherited.definitions) == 1:
            reason = why_changed(language, inherited.definitions[0].symbol, new.symbol)
            return reason and f"{reason}, against the one that it inherited"
    if not (new.symbol.required and parent and parent.twin and parent.twin.symbol.public):
        return None
    if any(sibling.local_name == new.local_name for sibling in parent.twin.children):
        return None
    if not all(symbol.required for symbol in new.file.outline.by_name[new.symbol.name]):
        return None  # An extension gives it a default.
    if parent.symbol.kind != "interface":
        return "new abstract method"
    return f"{'method' if new.symbol.kind in FUNCTIONS else 'required field'} added to an interface"


def _owner_now(code: CodeComparison, language: Language, old: Unit) -> Found | None:
    """The type that a member belonged to, as it is on the new side."""
    if old.parent and old.parent.parent and old.parent.twin:
        return Found((definition_of(old.parent.twin),))
    if not old.symbol.owner:
        return None
    names = code.new_names.of(language)
    owner = names.step(names.module_of(code.new_path(old.file.path)), old.symbol.owner)
    return owner if isinstance(owner, Found) else None


def _is_passed_on_by_name(code: CodeComparison, old: Unit) -> bool:
    """Rust's `pub use` is not followed, but the names in it are known."""
    for folder in folders_above(old.file.path):
        for path in (folder + "lib.rs", folder + "mod.rs", folder.rstrip("/") + ".rs"):
            outlines = code.old.outline(path), code.new.outline(path)
            if all(outline and old.symbol.name in (outline.exports or ()) for outline in outlines):
                return True
    return False


def _is_property(symbol: Symbol) -> bool:
    return symbol.kind in FUNCTIONS and bool(_IS_PROPERTY.search(symbol.header))


def _kind(symbol: Symbol) -> str:
    if _is_property(symbol):
        return "property"
    return "function" if symbol.kind in FUNCTIONS else "type" if symbol.kind in TYPES else "variable"


def _type_breaks(language: Language, old: Symbol, new: Symbol) -> bool:
    if language.type_in_header and old.kind in (*FUNCTIONS, *VARIABLES):
        return not same_text(_MODIFIERS.sub("", old.header), _MODIFIERS.sub("", new.header))
    if language.family == "go" and old.kind in FUNCTIONS:  # Results may have names, and no result is a type too.
        before, after = ([p.type for p in signature_of(language, _listed(s.type)).parameters] for s in (old, new))
        return len(before) != len(after) or not all(map(same_text, before, after))
    if old.kind in FUNCTIONS:
        return old.type != "void" and not accepts(old.type, new.type)
    return not accepts(new.type, old.type)


def _listed(results: str) -> str:
    return results if results.startswith("(") else f"({results})"

"""Why a change to a public definition may break code outside the repository."""

from diffchunk.changes.comparison import CodeComparison
from diffchunk.changes.signature_breaks import Types, signature_breaks
from diffchunk.changes.units import Unit
from diffchunk.code.codebase import Definition
from diffchunk.code.facts import FUNCTIONS, TYPES, Arguments, Symbol
from diffchunk.code.language import Language
from diffchunk.code.meanings import Found, Missing
from diffchunk.code.resolve import folders_above
from diffchunk.code.signatures import bound, misfit


class ApiBreaks:
    """The rules for the files of one language. Each method gives a reason, or None."""

    def __init__(self, code: CodeComparison, language: Language) -> None:
        self._code, self._language = code, language
        self._old, self._new = code.old_index.names(language), code.new_index.names(language)
        self._old_surface, self._new_surface = code.old_index.surface(language), code.new_index.surface(language)

    def why_gone(self, old: Unit) -> str | None:
        """For a definition that was removed, renamed or moved. It is no break if its old name still works."""
        symbol, twin = old.symbol, old.twin
        is_renamed = twin and twin.symbol.short_name != symbol.short_name
        verb = "removed" if not twin else "renamed" if is_renamed else "moved"
        if self._code.is_misread(old) or (not twin and old.is_supplied_anyway):
            return None
        if owner := self._owner_now(old):
            return self._why_member_gone(old, owner, verb)
        is_apart = self._language.types_are_open and "." in old.local_name
        if is_apart and ((twin and twin.symbol.name == symbol.name) or self._old.owner_of(old.definition)):
            return None  # It may stand in any file, and the loss of its type has a row of its own.
        if not self._language.file_is_module and self._is_defined_elsewhere(old):
            return None
        if not isinstance(self._new.step(self._new.module_of(old.file.path), symbol.name), Missing):
            return None
        # People import a name from the package that passes it on, and don't mind which file it comes from.
        for entry in self._old.entries_above(old.file.path):
            before = self._old.step(entry, symbol.name)
            if isinstance(before, Found) and old.definition in before.definitions:
                return verb if isinstance(self._new.step(entry, symbol.name), Missing) else None
        if not self._language.is_resolved and self._is_passed_on_by_name(old):
            return None
        return "moved, and not re-exported" if verb == "moved" and not symbol.owner else verb

    def _why_changed(self, old: Definition, new: Definition) -> str | None:
        """For two versions of a definition under one name."""
        before, after, language = old.symbol, new.symbol, self._language
        kinds = _kind(before), _kind(after)
        if kinds[0] != kinds[1]:
            # A variable may hold anything, and a class is called as a function is.
            is_noticed = set(kinds) == {"function", "property"} or kinds == ("type", "function")
            return f"now a {kinds[1]}" if is_noticed or "variant" in kinds[1] else None
        if before.is_alias != after.is_alias:
            return None  # The members of the type that it stands for are compared by themselves.
        if _is_made(before) or _is_made(after):
            return None
        types = Types(self._new_surface, old, new)
        if after.parameters is not None and self._old_surface.is_called(old) and (reason := self._misfit(old, new)):
            return reason
        if reason := types.why_generics_break() or self._why_modifiers_break(old, new):
            return reason
        if language.checks_types and types.has_other_result():
            return "return type changed" if before.kind in FUNCTIONS else "type changed"
        return "now required" if after.required and not before.required and not self._is_sealed(old) else None

    def _why_type_changed(self, old: Definition, new: Definition) -> str | None:
        """What a type lost or gained through its bases, and what its fields make of its constructor."""
        if "dataclass" in new.symbol.modifiers and (made := self._new.constructors(new)):
            for earlier in self._old.constructors(old) if made[0].definition == new else ():
                if reason := next(
                    signature_breaks(Types(self._new_surface, old, new), earlier.signature, made[0].signature), None
                ):
                    return f"{reason} of its constructor"
        if reason := self._new_surface.why_type_breaks(old, new):
            return reason
        if old.symbol.bases == new.symbol.bases or new.symbol.is_alias:
            return None
        before, after = (
            {name.rpartition(".")[2]: base for name, base in names.ancestors(each)}
            for names, each in ((self._old, old), (self._new, new))
        )
        for written in old.symbol.bases:
            name = written.rpartition(".")[2]
            is_lost = name in before and name not in after and not self._new_surface.implements(new, name)
            if is_lost and not self._has_all_of(before[name], new):
                unseen = next((other for other, base in after.items() if not base and other not in before), "")
                is_in_doubt = unseen and not before[name]  # Both come from outside, and may be related there.
                return f"no longer derives from {written}" + (f", unless {unseen} does" if is_in_doubt else "")
        if new.symbol.kind == "interface" and not self._old_surface.is_sealed(old):
            for name, base in after.items():
                if name not in before and self._asks_more(base, old):
                    return f"an interface that grows by {name}"
        return None

    def why_added(self, new: Unit) -> str | None:
        """For a new member of a public type that was there before."""
        assert new.parent
        assert new.parent.twin
        symbol, owner = new.symbol, new.parent.twin.definition
        if owner.symbol.kind not in TYPES or _is_made(owner.symbol):
            return None
        inherited = self._old.step(Found((owner,)), symbol.short_name)
        if isinstance(inherited, Found):
            return self._why_override_breaks(inherited, new, owner)
        overloads = new.file.outline.by_name[symbol.name]
        if self._language.is_constructor(symbol.name):
            is_inherited = (
                isinstance(inherited, Missing)
                and inherited.unseen_base
                and symbol.short_name != owner.symbol.short_name
            )
            takes_none = any(each.public and not misfit(bound(each.signature), Arguments(0)) for each in overloads)
            if (
                is_inherited
                or takes_none
                or "static" in symbol.modifiers
                or not self._old_surface.gets_constructor(owner)
            ):
                return None
            return "ends the constructor that took no arguments"
        if not all(each.required for each in overloads):  # An extension may give it a default.
            return self._old_surface.why_member_breaks(owner, new.definition)
        if self._old_surface.is_sealed(owner):
            return None
        if owner.symbol.kind != "interface":
            return "new abstract method"
        return f"{'method' if symbol.kind in FUNCTIONS else 'required field'} added to an interface"

    def why_paired(self, old: Unit, new: Unit, *, has_moved: bool, is_public: bool) -> str | None:
        """For a public definition and its twin, which may have another name or place, and may not be public."""
        if has_moved and (reason := self.why_gone(old)):
            return reason
        if old.symbol.short_name != new.symbol.short_name or (has_moved and not self._takes_its_place(old, new)):
            return None
        if not is_public and self._new_surface.withdraws(old.definition, old.file.outline, new.definition):
            reason = "no longer public"
        elif not has_moved and new.has_other_package:
            return f"now in {new.file.outline.package or 'no package'}"
        else:
            reason = self._why_changed(old.definition, new.definition)
        if new.symbol.kind in TYPES:
            return reason or self._why_type_changed(old.definition, new.definition)
        return None if reason and self._has_overload_for(old.definition, new) else reason

    def _takes_its_place(self, old: Unit, new: Unit) -> bool:
        """A member may be paired with a like one of another type, while its own type's callers get a third."""
        if not old.symbol.owner or old.symbol.owner == new.symbol.owner:
            return True
        owner = self._owner_now(old)
        meaning = self._new.step(owner, old.symbol.short_name) if owner else None
        return isinstance(meaning, Found) and new.definition in meaning.definitions

    def _why_override_breaks(self, inherited: Found, new: Unit, owner: Definition) -> str | None:
        base, *overloads = inherited.definitions
        if (
            overloads
            or not (self._language.is_resolved and new.symbol.public)
            or base.symbol.owner == owner.symbol.name
        ):
            return None
        reason = None if self._has_overload_for(base, new) else self._why_changed(base, new.definition)
        return reason and f"{reason}, against the one that it inherited"

    def _has_overload_for(self, old: Definition, new: Unit) -> bool:
        """Whether another function of the new one's name takes all calls of the old one."""
        overloads = (Definition(new.file.path, each) for each in new.file.outline.by_name.get(new.symbol.name, ()))
        others = (each for each in overloads if each != new.definition)
        return _kind(old.symbol) == "function" and any(self._stands_in_for(old, each) for each in others)

    def _stands_in_for(self, old: Definition, new: Definition) -> bool:
        is_alike = new.symbol.public >= old.symbol.public and new.symbol.kind in FUNCTIONS
        return is_alike and not self._why_changed(old, new)

    def _misfit(self, old: Definition, new: Definition) -> str | None:
        types = Types(self._new_surface, old, new)
        return next(signature_breaks(types, bound(old.symbol.signature), bound(new.symbol.signature)), None)

    def _why_member_gone(self, old: Unit, owner: Found, verb: str) -> str | None:
        symbol, language, holder = old.symbol, self._language, owner.definitions[0]
        is_constructor = language.is_constructor(symbol.name)
        interfaces = symbol.bases if old.overrides else ()
        if _is_made(holder.symbol) or any(self._new_surface.implements(holder, each) for each in interfaces):
            return None
        if is_constructor and holder.symbol.parameters is not None and not self._misfit(old.definition, holder):
            return None  # It is now the type's primary constructor.
        meaning = self._new.step(owner, symbol.short_name)
        if isinstance(meaning, Found):
            nearest = meaning.definitions[0]
            is_overload = not old.twin and _kind(symbol) == "function" == _kind(nearest.symbol)
            if not is_overload or any(self._stands_in_for(old.definition, each) for each in meaning.definitions):
                return None
            return verb if nearest.symbol.name == symbol.name else self._why_changed(old.definition, nearest)
        if not isinstance(meaning, Missing):
            return None
        has_base = "override" in symbol.modifiers or any(each.symbol.bases for each in owner.definitions)
        if not old.twin and old.overrides and has_base and not symbol.bases:
            return None
        if is_constructor and not bound(symbol.signature) and self._new_surface.gets_constructor(holder):
            return None
        is_in_doubt = meaning.unseen_base and verb != "renamed" and symbol.short_name != holder.symbol.short_name
        return f"{verb}, unless it is inherited from {meaning.unseen_base}" if is_in_doubt else verb

    def _why_modifiers_break(self, old: Definition, new: Definition) -> str | None:
        before, after = set(old.symbol.modifiers), set(new.symbol.modifiers)
        if before == after:
            return None
        is_method = old.symbol.kind in FUNCTIONS
        is_closed = (is_method and ("static" in before or self._is_sealed(old))) or (
            old.symbol.kind in TYPES and self._old_surface.is_sealed(old)
        )
        gained, lost = after - before, before - after
        if is_closed:
            gained -= {"final", "sealed"}
        if is_closed or "override" in after or "abstract" in after:
            lost -= {"virtual", "open"}
        reasons = [f"now {word}" for word in self._language.breaks_if_gained if word in gained]
        reasons += [f"no longer {word}" for word in self._language.breaks_if_lost if word in lost]
        return next(iter(reasons), None)

    def _owner_now(self, old: Unit) -> Found | None:
        """The type that a member belonged to, as it is on the new side. It may have an alias of its old name."""
        if not old.symbol.owner:
            return None
        if old.parent and old.parent.parent and old.parent.twin:
            return Found((old.parent.twin.definition,))
        path = self._code.new_path(old.file.path)
        name = old.symbol.owner if self._language.is_resolved else old.symbol.owner.rpartition(".")[2]
        owner = (
            self._new.step(self._new.module_of(path), name)
            if self._language.is_resolved
            else self._new.resolve(path, (name,))
        )
        return owner if isinstance(owner, Found) and owner.definitions[0].symbol.kind in (*TYPES, "module") else None

    def _is_defined_elsewhere(self, old: Unit) -> bool:
        """Where a file is no part of a name, a type may be reopened or declared in any other."""
        for path, symbol in self._code.new.definitions(self._language.group, old.symbol.short_name):
            outline = self._code.new.outline(path)
            is_in_package = outline and outline.package == old.file.outline.package
            is_in_folder = folders_above(path)[0] == folders_above(old.file.path)[0] or not self._language.is_resolved
            if (
                symbol.name == old.symbol.name
                and is_in_package
                and is_in_folder
                and self._new_surface.offers(Definition(path, symbol))
            ):
                return True
        return False

    def _is_passed_on_by_name(self, old: Unit) -> bool:
        """Whether a file that passed the name on still has it, or the file that defined it now passes it on."""
        name, group = old.symbol.short_name, self._language.group
        paths = [
            path for path in self._code.old.files_with(group, [name])[name] if name in self._old_surface.passed_on(path)
        ]
        return any(
            name in self._new_surface.passed_on(now) or self._new.defined(now, name)
            for now in map(self._code.new_path, [old.file.path, *paths])
            if now in self._code.new.files
        )

    def _has_all_of(self, base: Definition | None, new: Definition) -> bool:
        """Where types fit by their members, a lost base is no break if its members are all still there."""
        if not (base and self._language.is_resolved and base.symbol.kind == "interface"):
            return False
        members = self._code.old.members(base)
        return all(isinstance(self._new.step(Found((new,)), each.short_name), Found) for each in members)

    def _asks_more(self, base: Definition | None, old: Definition) -> bool:
        """Whether a new base has a required member that the interface lacked. One from outside is taken to."""
        if not base:
            return True
        required = (each.short_name for each in self._code.new.members(base) if each.required)
        return any(not isinstance(self._old.step(Found((old,)), name), Found) for name in required)

    def _is_sealed(self, old: Definition) -> bool:
        owner = self._old.owner_of(old)
        return bool(owner and self._old_surface.is_sealed(owner))


def _is_made(symbol: Symbol) -> bool:
    """Whether a macro defines it, so that nothing but its name can be seen."""
    return "macro" in symbol.modifiers


def _kind(symbol: Symbol) -> str:
    if special := [word for word in symbol.modifiers if word == "property" or word.endswith(" variant")]:
        return special[0]
    return "function" if symbol.kind in FUNCTIONS else "type" if symbol.kind in TYPES else "variable"

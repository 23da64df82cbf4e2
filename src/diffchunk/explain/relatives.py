"""What a definition overrides, what overrides it, and what stands parallel to it. For a type: its bases and heirs."""

from collections.abc import Iterator
from functools import cache

from diffchunk.code.codebase import Definition
from diffchunk.code.facts import FUNCTIONS, MEMBERS, TYPES
from diffchunk.code.index import Index
from diffchunk.explain.model import Kinship

Kin = tuple[Kinship, Definition, bool]  # The last says whether it is sure.


class Family:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._ancestors = cache(self._find_ancestors)

    def of(self, definition: Definition) -> list[Kin]:
        if definition.symbol.kind in TYPES:
            found = self._of_type(definition)
        else:
            found = self._of_member(definition) if definition.symbol.kind in MEMBERS else iter(())
        return sorted(dict.fromkeys(found), key=lambda kin: list(Kinship).index(kin[0]))

    def _of_type(self, owner: Definition) -> Iterator[Kin]:
        is_sure = owner.language.is_resolved
        yield from ((Kinship.DERIVES_FROM, base, is_sure) for base in self._ancestors(owner))
        yield from ((Kinship.BASE_OF, heir, is_sure) for heir in self._index.subtypes(owner))
        names = self._index.names(owner.language)
        for member in self._members(owner) if owner.symbol.kind == "interface" else ():
            for other in self._namesakes(member):
                if self._supplies(other, member) and (heir := names.owner_of(other)):
                    yield Kinship.BASE_OF, heir, False

    def _of_member(self, member: Definition) -> Iterator[Kin]:
        is_constructor = member.language.is_constructor(member.symbol.name)
        namesakes = list(self._constructors_near(member) if is_constructor else self._namesakes(member))
        bases = [other for other in namesakes if self._overrides(member, other)]
        for other in namesakes:
            is_sure = member.language.is_resolved and not member.language.implements_by_shape
            if other in bases:
                yield Kinship.OVERRIDES, other, is_sure
            elif self._overrides(other, member):
                yield Kinship.OVERRIDDEN_BY, other, is_sure
            elif not is_constructor and any(self._overrides(other, base) for base in bases):
                yield Kinship.PARALLEL, other, is_sure
            elif set(member.symbol.bases) & set(other.symbol.bases) and other.path == member.path:
                yield Kinship.PARALLEL, other, False  # Both supply a trait from outside the repository.

    def _namesakes(self, member: Definition) -> Iterator[Definition]:
        """The members of other types that have the same name. Where types are checked, they take as many arguments."""
        symbol, language = member.symbol, member.language
        for other in self._index.codebase.definitions(language.group, symbol.short_name):
            is_own = (other.path, other.symbol.owner) == (member.path, symbol.owner)
            is_overload = len(other.symbol.signature) != len(symbol.signature) and not language.is_resolved
            if other.symbol.kind in MEMBERS and not is_own and not (is_overload and language.checks_types):
                yield other

    def _constructors_near(self, member: Definition) -> Iterator[Definition]:
        """Nearly every type has one, so they are found through the types."""
        names = self._index.names(member.language)
        owner = names.owner_of(member)
        for other in (*self._ancestors(owner), *self._index.subtypes(owner)) if owner else ():
            is_named_after_type = member.symbol.short_name == member.symbol.owner.rpartition(".")[2]
            found = names.own_member(
                other, other.symbol.short_name if is_named_after_type else member.symbol.short_name
            )
            yield from found.definitions if found else ()

    def _overrides(self, member: Definition, base: Definition) -> bool:
        names = self._index.names(member.language)
        owner, base_owner = names.owner_of(member), names.owner_of(base)
        if owner and base_owner and not member.language.implements_by_shape:
            is_below = base_owner in self._ancestors(owner)
            return is_below or self._supplies(member, base)
        return self._supplies(member, base)

    def _supplies(self, member: Definition, wanted: Definition) -> bool:
        """Whether a method is there for an interface that its type does not name as a base."""
        interface_name = wanted.symbol.owner.rpartition(".")[2]
        if any(base.rpartition(".")[2] == interface_name for base in member.symbol.bases):
            return True
        if not (member.language.implements_by_shape and wanted.symbol.required and not member.symbol.required):
            return False
        names = self._index.names(member.language)
        owner, interface = names.owner_of(member), names.owner_of(wanted)
        if not (owner and interface and len(member.symbol.signature) == len(wanted.symbol.signature)):
            return False
        holders = (owner, *self._ancestors(owner))
        return all(
            any(names.own_member(holder, each.symbol.short_name) for holder in holders)
            for each in self._members(interface)
        )

    def _members(self, owner: Definition) -> list[Definition]:
        symbols = self._index.codebase.members(owner)
        return [Definition(owner.path, symbol) for symbol in symbols if symbol.kind in FUNCTIONS]

    def _find_ancestors(self, owner: Definition) -> list[Definition]:
        return [base for _, base in self._index.names(owner.language).ancestors(owner) if base]

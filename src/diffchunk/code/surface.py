"""What a tree offers to code outside the repository. Each language may have rules of its own."""

import re

from diffchunk.code.codebase import Definition
from diffchunk.code.facts import Outline, Symbol
from diffchunk.code.meanings import Found
from diffchunk.code.resolve import Names


class Surface:
    def __init__(self, names: Names) -> None:
        self.names, self.codebase = names, names.codebase

    def offers(self, definition: Definition) -> bool:
        """Whether outsiders can use it. A private file's names count if a package's entry passes them on."""
        path, symbol = definition
        if not symbol.public or not re.search(definition.language.private_path, path):
            return symbol.public
        meanings = (self.names.step(entry, symbol.name.partition(".")[0]) for entry in self.names.entries_above(path))
        return any(isinstance(found, Found) and found.definitions[0].path == path for found in meanings)

    def withdraws(self, old: Definition, old_outline: Outline, new: Definition) -> bool:
        """Whether outsiders lose a definition that was offered, and that this tree has but does not offer."""
        return True

    def passed_on(self, path: str) -> dict[str, int]:
        """The names that a file offers without defining them, each with its line."""
        return {}

    def is_sealed(self, owner: Definition) -> bool:
        """Whether outsiders can't derive from a type, so that it may ask more of those that do."""
        constructors = [] if owner.language.is_resolved else self.names.constructors(owner)
        is_made_inside = bool(constructors) and not any(each.definition.symbol.public for each in constructors)
        return is_made_inside or "sealed" in owner.symbol.modifiers or "final" in owner.symbol.modifiers

    def gets_constructor(self, owner: Definition) -> bool:
        """Whether the language gives a type that declares no constructor a public one."""
        symbol = owner.symbol
        return symbol.kind == "class" and symbol.parameters is None and "dataclass" not in symbol.modifiers

    def is_called(self, definition: Definition) -> bool:
        """Whether outsiders call it with the arguments of its own signature."""
        if definition.symbol.parameters is None:
            return self.gets_constructor(definition) and not self.names.constructors(definition)
        return "property" not in definition.symbol.modifiers

    def implements(self, owner: Definition, interface: str) -> bool:
        """Whether a type has an interface that is not among its bases."""
        return False

    def plain_type(self, written: str, symbol: Symbol) -> str:
        """One spelling for all the ways to write a type in a definition."""
        return written

    def takes_as_much(self, old: str, new: str) -> bool:
        """Whether a new type takes every value of the old one, though the two are not the same."""
        return False

    def gives_as_much(self, old: Symbol, new: Symbol) -> bool:
        """Whether a function's new result serves as its old one did, though the two types are written differently."""
        return False

    def why_type_breaks(self, old: Definition, new: Definition) -> str | None:
        """What a type of this tree has lost that only its language knows of."""
        return None

    def why_member_breaks(self, old_owner: Definition, member: Definition) -> str | None:
        """Why a new member that nobody must implement still breaks those who use its type in this tree."""
        return None

"""What a tree offers to code outside the repository. Each language may have rules of its own."""

import re

from diffchunk.code.codebase import Definition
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

    def passed_on(self, path: str) -> dict[str, int]:
        """The names that a file offers without defining them, each with its line."""
        return {}

    def is_sealed(self, interface: Definition) -> bool:
        """Whether outsiders can't implement it, so that it may ask for more."""
        return "sealed" in interface.symbol.modifiers

    def why_member_breaks(self, old_owner: Definition, member: Definition) -> str | None:
        """Why a new member that nobody must implement still breaks those who use its type in this tree."""
        return None

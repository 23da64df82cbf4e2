"""What a Swift module offers."""

import re

from diffchunk.code.codebase import Definition
from diffchunk.code.facts import Symbol
from diffchunk.code.surface import Surface


class SwiftSurface(Surface):
    def gets_constructor(self, owner: Definition) -> bool:
        """The one that Swift supplies is internal."""
        return False

    def plain_type(self, written: str, symbol: Symbol) -> str:
        """Optionals and arrays have a long spelling too. `@Sendable` breaks only strict callers."""
        written = re.sub(r"\bOptional<([\w.]+)>", r"\1?", written.replace("@Sendable ", ""))
        return re.sub(r"\bArray<([\w.]+)>", r"[\1]", written)

    def implements(self, owner: Definition, interface: str) -> bool:
        name = owner.symbol.short_name
        extension = re.compile(
            rf"\bextension ([\w.]+\.)?{re.escape(name)}\s*:[^{{]*\b{re.escape(interface)}\b".encode()
        )
        paths = self.codebase.files_with(self.names.group, [name])[name]
        return any(extension.search(self.codebase.source(path)) for path in paths)

"""What a Swift module offers."""

import re

from diffchunk.code.codebase import Definition
from diffchunk.code.surface import Surface


class SwiftSurface(Surface):
    def gets_constructor(self, owner: Definition) -> bool:
        """The one that Swift supplies is internal."""
        return False

    def implements(self, owner: Definition, interface: str) -> bool:
        name = owner.symbol.short_name
        extension = re.compile(
            rf"\bextension ([\w.]+\.)?{re.escape(name)}\s*:[^{{]*\b{re.escape(interface)}\b".encode()
        )
        paths = self.codebase.files_with(self.names.group, [name])[name]
        return any(extension.search(self.codebase.source(path)) for path in paths)

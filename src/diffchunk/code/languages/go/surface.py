"""What a Go package offers."""

import re

from diffchunk.code.codebase import Definition
from diffchunk.code.facts import Symbol
from diffchunk.code.resolve import folders_above
from diffchunk.code.surface import Surface

_ALIASES = {"byte": "uint8", "rune": "int32"}
_PARAMETER_NAME = re.compile(r"(?:(?<=\()|(?<=, ))(?!(?:chan|func|struct|interface)\b)\w+ (?=[\w*\[.])")


class GoSurface(Surface):
    def offers(self, definition: Definition) -> bool:
        """An exported member of a hidden type counts if something exported gives a value of that type."""
        path, symbol = definition
        if re.search(definition.language.private_path, path):
            return False
        if symbol.public or not symbol.owner or symbol.local or not symbol.short_name[0].isupper():
            return symbol.public
        paths = self.codebase.files_with(self.names.group, [symbol.owner])[symbol.owner]
        outlines = (
            self.codebase.outline(other)
            for other in paths
            if folders_above(other)[0] == folders_above(path)[0] and not other.endswith("_test.go")
        )
        return any(
            each.public and _gives(each, symbol.owner) for outline in outlines if outline for each in outline.symbols
        )

    def is_sealed(self, interface: Definition) -> bool:
        """Only its own package can have a method whose name is not exported."""
        for each in (interface, *(base for _, base in self.names.ancestors(interface) if base)):
            if any(not member.short_name[0].isupper() for member in self.codebase.members(each)):
                return True
        return False

    def plain_type(self, written: str, symbol: Symbol) -> str:
        """The built-in aliases are spelled out, and the names of a function type's parameters are dropped."""
        written = re.sub(r"\b(byte|rune)\b", lambda alias: _ALIASES[alias[0]], written)
        return _PARAMETER_NAME.sub("", written)


def _gives(symbol: Symbol, name: str) -> bool:
    return name in (*re.findall(r"\w+", symbol.type), *symbol.bases, *symbol.holds[:1])

"""What a C# library offers."""

import re

from diffchunk.code.facts import Symbol
from diffchunk.code.surface import Surface

_VALUE_TYPES = frozenset(
    """
    bool byte char decimal double float int long nint nuint sbyte short uint ulong ushort Boolean Int16 Int32 Int64
    CancellationToken DateOnly DateTime DateTimeOffset Guid IntPtr TimeOnly TimeSpan
    """.split()  # noqa: SIM905
)


class CSharpSurface(Surface):
    def plain_type(self, written: str, symbol: Symbol) -> str:
        """After a reference type, a question mark is only a hint for warnings. After a value type it makes another."""
        return re.sub(r"(\w+|[\]>])\?", lambda found: found[0 if self._is_value_type(found[1]) else 1], written)

    def _is_value_type(self, name: str) -> bool:
        if name in _VALUE_TYPES or not name[0].isupper():
            return name in _VALUE_TYPES
        namesakes = self.codebase.definitions(self.names.group, name)
        return any(symbol.kind == "enum" or "struct" in symbol.modifiers for _, symbol in namesakes)

"""What a Kotlin library offers."""

from diffchunk.code.codebase import Definition
from diffchunk.code.surface import Surface


class KotlinSurface(Surface):
    def is_called(self, definition: Definition) -> bool:
        return "without a public constructor" not in definition.symbol.modifiers and super().is_called(definition)

    def is_sealed(self, owner: Definition) -> bool:
        """A class is final unless it says otherwise."""
        words = set(owner.symbol.modifiers)
        is_open = owner.symbol.kind == "interface" or bool(words & {"open", "abstract"})
        return not is_open or bool(words & {"sealed", "without a public constructor"})

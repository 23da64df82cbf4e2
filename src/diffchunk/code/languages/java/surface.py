"""What a Java library offers."""

import re

from diffchunk.code.facts import Symbol
from diffchunk.code.surface import Surface


class JavaSurface(Surface):
    def plain_type(self, written: str, symbol: Symbol) -> str:
        """An annotation such as `@Nullable` may stand in the midst of a type, and is no part of it."""
        return re.sub(r" ?@[\w.]+(\([^()]*\))? ?", lambda found: " " * (found[0][0] == " "), written).strip()

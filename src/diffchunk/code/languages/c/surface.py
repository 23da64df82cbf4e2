"""What a library in C or C++ offers."""

import re
from functools import cached_property

from diffchunk.code.codebase import Definition
from diffchunk.code.facts import Symbol
from diffchunk.code.surface import Surface

_INNER_NAMESPACES = frozenset({"detail", "details", "internal"})
_MACRO_BEFORE_TYPE = re.compile(r"^([A-Z][A-Z\d]*_[A-Z\d_]+ )+(?=[A-Za-z])(?!const\b\W*$)")


class CSurface(Surface):
    def offers(self, definition: Definition) -> bool:
        """A project with a folder `include` keeps the headers in the `src` beside it to itself."""
        path, symbol = definition
        project, src, _ = f"/{path}".partition("/src/")
        if (src and project in self._projects_with_include) or _INNER_NAMESPACES & set(symbol.owner.split(".")):
            return False
        return super().offers(definition)

    def plain_type(self, written: str, symbol: Symbol) -> str:
        """A macro such as SHOP_EXTERN is no part of a type."""
        return _MACRO_BEFORE_TYPE.sub("", written)

    def takes_as_much(self, old: str, new: str) -> bool:
        """A caller writes the same for a copy and for a constant reference, and may give any pointer as a constant."""
        return _copied(old) == _copied(new) or (old.count("*") == 1 and _tight(f"const {old}") == _tight(new))

    @cached_property
    def _projects_with_include(self) -> set[str]:
        parts = (f"/{path}".partition("/include/") for path in self.codebase.files)
        return {project for project, include, _ in parts if include}


def _tight(written: str) -> str:
    return re.sub(r" ?([*&]) ?", r"\1", written).strip()


def _copied(written: str) -> str:
    """The type of what a function gets, where it can't change the caller's own value."""
    constant = re.fullmatch(r"const ([^*&]+)&?|([^*&]+) const&?", _tight(written))
    return constant[1] or constant[2] if constant else _tight(written)

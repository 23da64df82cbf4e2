"""What a name stands for in one tree: following imports, aliases, re-exports, packages and inheritance."""

from diffchunk.symbols.codebase import Codebase
from diffchunk.symbols.languages import Language
from diffchunk.symbols.names.base import Names
from diffchunk.symbols.names.go import GoNames
from diffchunk.symbols.names.python import PythonNames
from diffchunk.symbols.names.script import ScriptNames

_BY_FAMILY: dict[str, type[Names]] = {"python": PythonNames, "script": ScriptNames, "go": GoNames}


def is_resolved(language: Language) -> bool:
    """Whether its imports are followed. In the other languages, only names are compared."""
    return language.family in _BY_FAMILY


class Resolvers:
    """One `Names` for each group of languages in a tree."""

    def __init__(self, codebase: Codebase) -> None:
        self._codebase = codebase
        self._made: dict[str, Names] = {}

    def of(self, language: Language) -> Names:
        if language.group not in self._made:
            self._made[language.group] = _BY_FAMILY.get(language.family, Names)(self._codebase)
        return self._made[language.group]

"""Reading imports and uses out of a syntax tree, for the families whose names are resolved.

This runs in a parser process.
"""

from diffchunk.symbols.languages import Language
from diffchunk.symbols.syntax.base import Syntax
from diffchunk.symbols.syntax.go import GoSyntax
from diffchunk.symbols.syntax.python import PythonSyntax
from diffchunk.symbols.syntax.script import ScriptSyntax

_BY_FAMILY: dict[str, type[Syntax]] = {"python": PythonSyntax, "script": ScriptSyntax, "go": GoSyntax}


def syntax_for(language: Language) -> type[Syntax] | None:
    return _BY_FAMILY.get(language.family)

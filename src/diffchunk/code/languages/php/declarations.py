"""Parameters in PHP."""

from diffchunk.code.parsing.declarations import Declarations


class PhpDeclarations(Declarations):
    REST = ("variadic_parameter",)

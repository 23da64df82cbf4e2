"""Parameters and types in C and C++, where a name stands in the midst of its type."""

import re

from tree_sitter import Node

from diffchunk.code.facts import FUNCTIONS, VARIABLES, Parameter, Passing, Signature, Symbol
from diffchunk.code.parsing.declarations import Captures, Declarations, with_modifiers
from diffchunk.code.parsing.nodes import after, ancestors, one_line, parts, text

_NOT_TYPE = re.compile(
    r"\b(static|extern|inline|virtual|explicit|constexpr|friend|typedef|\w+_EXPORT|\w+_API)\b|^template ?<.*?> "
)


class CDeclarations(Declarations):
    def signature(self, captured: list[Node]) -> Signature:
        listed = [node for node in captured[0].children if node.type not in "(,)" and not node.is_extra]
        return () if [*map(text, listed)] == ["void"] else tuple(map(self.parameter, listed))

    def parameter(self, node: Node) -> Parameter:
        if text(node) == "..." or node.type.startswith("variadic"):
            return Parameter("", "", None, Passing.REST)
        name = node.child_by_field_name("declarator")
        while name and name.type != "identifier":
            name = name.child_by_field_name("declarator") or next(reversed(parts(name)), None)
        declared = one_line(self.source, node.start_byte, name.start_byte) if name else self.code(node)
        return Parameter(text(name), declared, self.code(*after(node, "=")) or None)

    def type_parameter(self, node: Node) -> tuple[str, str | None, list[str]]:
        name, default, _ = super().type_parameter(node)
        return text(node.child_by_field_name("declarator")) or name, default, []

    def completed(self, symbol: Symbol, node: Node, captures: Captures) -> Symbol:
        symbol = with_modifiers(symbol, *(text(each) for each in node.children if each.type == "virtual_specifier"))
        if "virtual" in symbol.modifiers:
            declaration = next(
                (above for above in ancestors(node) if above.type.endswith(("declaration", "definition"))), node
            )
            symbol = symbol._replace(required=self.code(*after(declaration, "=")).startswith("0"))
        if symbol.kind in (*FUNCTIONS, *VARIABLES) and node.type != "enumerator":
            return symbol._replace(type=_NOT_TYPE.sub("", symbol.header).strip())
        return symbol

"""Parameters and annotations in Java."""

from tree_sitter import Node

from diffchunk.code.facts import Parameter, Passing, Signature, Symbol
from diffchunk.code.parsing.declarations import Captures, Declarations, with_modifiers
from diffchunk.code.parsing.nodes import field_text, parts

_IMPLIED = {
    "enum_declaration": ("static",),
    "record_declaration": ("static", "final"),
    "interface_declaration": ("static", "abstract"),
    "constant_declaration": ("static", "final"),
}


class JavaDeclarations(Declarations):
    def signature(self, captured: list[Node]) -> Signature:
        return tuple(self.parameter(node) for node in parts(captured[0]) if node.type != "receiver_parameter")

    def parameter(self, node: Node) -> Parameter:
        if node.type != "spread_parameter":
            return super().parameter(node)
        own = [each for each in parts(node) if each.type != "modifiers"]
        return Parameter(field_text(own[-1], "name"), self.code(own[0]), None, Passing.REST)

    def completed(self, symbol: Symbol, node: Node, captures: Captures) -> Symbol:
        """Modifiers that are implied count as if they were not written."""
        in_interface = node.parent is not None and node.parent.type == "interface_body"
        implied = _IMPLIED.get(node.type, ("abstract",) if in_interface else ())
        symbol = symbol._replace(modifiers=tuple(word for word in symbol.modifiers if word not in implied))
        return with_modifiers(symbol, "override") if "Override" in symbol.decorators else symbol

"""Parameters and annotations in Java."""

from tree_sitter import Node

from diffchunk.code.facts import Parameter, Passing, Signature, Symbol
from diffchunk.code.parsing.declarations import Captures, Declarations, with_modifiers
from diffchunk.code.parsing.nodes import field_text, parts


class JavaDeclarations(Declarations):
    def signature(self, captured: list[Node]) -> Signature:
        return tuple(self.parameter(node) for node in parts(captured[0]) if node.type != "receiver_parameter")

    def parameter(self, node: Node) -> Parameter:
        if node.type != "spread_parameter":
            return super().parameter(node)
        own = [each for each in parts(node) if each.type != "modifiers"]
        return Parameter(field_text(own[-1], "name"), self.code(own[0]), None, Passing.REST)

    def completed(self, symbol: Symbol, node: Node, captures: Captures) -> Symbol:
        return with_modifiers(symbol, "override") if "Override" in symbol.decorators else symbol

"""Parameters in Swift, whose grammar has no node for their list."""

from tree_sitter import Node

from diffchunk.code.facts import Parameter, Passing, Signature, Symbol
from diffchunk.code.parsing.declarations import Captures, Declarations, with_modifiers
from diffchunk.code.parsing.nodes import after, field_text, parts, text


class SwiftDeclarations(Declarations):
    def signature(self, captured: list[Node]) -> Signature:
        """`captured` has the two brackets."""
        parameters: list[Parameter] = []
        node = captured[0].next_sibling
        while node and node != captured[-1]:
            if node.type == "parameter":
                parameters.append(self.parameter(node))
            elif node.type == "=" and parameters:
                parameters[-1] = parameters[-1]._replace(default=self.code(node.next_sibling))
            node = node.next_sibling
        return tuple(parameters)

    def parameter(self, node: Node) -> Parameter:
        """Callers use its label, unless that is `_`."""
        label, name = field_text(node, "external_name"), field_text(node, "name")
        declared = self.code(*after(node, ":"))
        passing = Passing.REST if declared.endswith("...") else Passing.BY_PLACE if label == "_" else Passing.BY_NAME
        return Parameter(
            (name if label in ("", "_") else label).strip("`"), declared.removesuffix("..."), None, passing
        )

    def type_parameter(self, node: Node) -> tuple[str, str | None, list[str]]:
        return super().type_parameter(parts(node)[0] if node.type == "type_constraint" else node)

    def completed(self, symbol: Symbol, node: Node, captures: Captures) -> Symbol:
        return with_modifiers(symbol, *(text(each) for each in node.children if each.type in ("async", "throws")))

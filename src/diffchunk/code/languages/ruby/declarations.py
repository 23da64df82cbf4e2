"""Parameters in Ruby."""

from tree_sitter import Node

from diffchunk.code.facts import Parameter, Passing, Signature, Symbol
from diffchunk.code.parsing.declarations import Captures, Declarations
from diffchunk.code.parsing.nodes import field_text, parts, text

_PASSING = {
    "splat_parameter": Passing.REST,
    "forward_parameter": Passing.REST,
    "hash_splat_parameter": Passing.KEYWORDS,
    "keyword_parameter": Passing.BY_NAME,
}


class RubyDeclarations(Declarations):
    def signature(self, captured: list[Node]) -> Signature:
        return tuple(self.parameter(node) for node in parts(captured[0]) if node.type != "block_parameter")

    def parameter(self, node: Node) -> Parameter:
        default = self.code(node.child_by_field_name("value")) or None
        return Parameter(field_text(node, "name") or text(node), "", default, _PASSING.get(node.type, Passing.BY_PLACE))

    def completed(self, symbol: Symbol, node: Node, captures: Captures) -> Symbol:
        """A method that is another name for one, or is made by a call, may take anything."""
        if node.type == "call" and field_text(node, "method") == "private":
            return symbol._replace(public=False)
        is_made = symbol.kind == "method" and (node.type == "alias" or "_method" in field_text(node, "method"))
        anything = (Parameter("", passing=Passing.REST), Parameter("", passing=Passing.KEYWORDS))
        return symbol._replace(signature=anything) if is_made else symbol

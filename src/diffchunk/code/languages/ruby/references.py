"""References in Ruby, where a call may define the method that a symbol names."""

from tree_sitter import Node

from diffchunk.code.facts import Arguments, Reference, Role
from diffchunk.code.parsing.nodes import line_of, text
from diffchunk.code.parsing.references import References


class RubyReferences(References):
    SPREADS = ("splat_argument", "hash_splat_argument", "forward_argument", "block_argument", "pair")

    def is_name(self, node: Node, start: int, end: int) -> bool:
        is_symbol = node.type == "simple_symbol" and node.byte_range == (start - 1, end)
        return is_symbol or (node.type != "hash_key_symbol" and super().is_name(node, start, end))

    def reference_at(self, name: Node) -> Reference | None:
        if name.type == "simple_symbol":
            return Reference(line_of(name), (text(name)[1:],), role=Role.SETS)
        found = super().reference_at(name)
        is_call = found and not found.arguments and name.type == "identifier"
        return found._replace(arguments=Arguments(0, (), True)) if found and is_call else found

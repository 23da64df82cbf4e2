"""References in Ruby, where a call may define the method that a symbol names."""

from tree_sitter import Node

from diffchunk.code.facts import Arguments, Reference, Role
from diffchunk.code.parsing.nodes import field_text, is_field, line_of, text
from diffchunk.code.parsing.references import References


class RubyReferences(References):
    SPREADS = ("splat_argument", "hash_splat_argument", "forward_argument", "block_argument", "pair")
    MAKES = r"([A-Z][\w:]*)\.new ?"

    def is_name(self, node: Node, start: int, end: int) -> bool:
        is_symbol = node.type == "simple_symbol" and node.byte_range == (start - 1, end)
        return is_symbol or (node.type not in ("hash_key_symbol", "array") and super().is_name(node, start, end))

    def reference_at(self, name: Node) -> Reference | None:
        if name.type == "simple_symbol":
            return Reference(line_of(name), (text(name)[1:],), role=Role.SETS)
        return super().reference_at(name)

    def is_bound(self, name: Node) -> bool:
        is_set = name.parent and name.parent.type in ("assignment", "operator_assignment") and is_field(name, "left")
        return bool(is_set) or super().is_bound(name)

    def is_variable(self, name: Node) -> bool:
        return not is_field(name, "method") and super().is_variable(name)

    def call_of(self, use: Node) -> Arguments | None:
        """A method is called without brackets too, and `Cart.new` calls the constructor of Cart."""
        call = use.parent
        if use.type == "constant" and not is_field(use, "method"):
            receiver = call if call and call.type == "scope_resolution" and is_field(use, "name") else use
            call = receiver.parent
            if not (call and is_field(receiver, "receiver") and field_text(call, "method") == "new"):
                return None
        elif not (call and is_field(use, "method")) or is_field(call, "left"):
            return Arguments(0, (), True)  # It may be a variable that is not seen, or a setter.
        listed = call.child_by_field_name("arguments")
        return self.counted(listed) if listed else Arguments(0)

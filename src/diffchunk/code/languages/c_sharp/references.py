"""References in C#, where a constructor is often called without its name."""

from tree_sitter import Node

from diffchunk.code.facts import UNKNOWN_VALUE, Arguments, Reference
from diffchunk.code.parsing.nodes import after, ancestors, is_field, line_of, parts, text
from diffchunk.code.parsing.references import References


class CSharpReferences(References):
    NAME_WRAPPERS = ("generic_name",)
    SUPER = "base"

    def to(self, name: str) -> list[Reference]:
        """`base(...)` calls the constructor of the first base."""
        found = super().to(name)
        for base_list in (node.parent for node in self.nodes_of(name) if text(node.prev_sibling) == ":"):
            if base_list and base_list.type == "base_list" and base_list.parent:
                members = parts(base_list.parent.child_by_field_name("body"))
                calls = (each for member in members for each in parts(member) if each.type == "constructor_initializer")
                found += [
                    Reference(line_of(call), (name,), self.counted(parts(call)[-1]))
                    for call in calls
                    if text(call.child(1)) == "base"
                ]
        return found

    def reference_at(self, name: Node) -> Reference | None:
        """In `new Cart { Count = 1 }`, Count is no member of the type round it."""
        kinds = [above.type for above in ancestors(name)][:2]
        if kinds == ["assignment_expression", "initializer_expression"] and is_field(name, "left"):
            return Reference(line_of(name), (UNKNOWN_VALUE, text(name)))
        return super().reference_at(name)

    def before(self, use: Node) -> tuple[str, Node | None]:
        """The grammar has the receiver of `?.` outside the call."""
        access = next((above for above in ancestors(use) if above.type == "conditional_access_expression"), None)
        if access and use.parent and use.parent.type == "member_binding_expression":
            return "?.", access.child_by_field_name("condition")
        return super().before(use)

    def call_of(self, use: Node) -> Arguments | None:
        """`Cart cart = new(1)` calls the constructor of Cart."""
        values = after(use.next_sibling, "=") if use.next_sibling and is_field(use, "type") else []
        if values and values[0].type == "implicit_object_creation_expression":
            return self.counted(parts(values[0])[0])
        return super().call_of(use)

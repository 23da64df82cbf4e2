"""References in C and C++."""

from tree_sitter import Node

from diffchunk.code.facts import Arguments, Reference
from diffchunk.code.parsing.nodes import ancestors, field_text, is_field
from diffchunk.code.parsing.references import References


class CReferences(References):
    MEMBER_SIGNS = (".", "->")
    SPREADS = ("parameter_pack_expansion",)
    NAME_WRAPPERS = ("template_function", "template_method", "template_type")
    SELF = ("this",)
    POINTERS = ("unique_ptr", "shared_ptr")

    def reference_at(self, name: Node) -> Reference | None:
        """The grammar takes `TEST(Suite, Name) {}` for a function whose parameters have those types."""
        declarator = next((above for above in ancestors(name) if above.type == "function_declarator"), None)
        if declarator and field_text(declarator, "declarator").isupper():
            return None
        return None if _follows_undef(name) else super().reference_at(name)

    def is_defined(self, name: Node) -> bool:
        """`struct cart` with no body uses the name, and `int Cart::total()` defines the last of its names."""
        while name.parent and name.parent.type == "qualified_identifier" and is_field(name, "name"):
            name = name.parent
        if name.parent and name.parent.type.endswith("specifier") and not name.parent.child_by_field_name("body"):
            return False
        return super().is_defined(name)

    def before(self, use: Node) -> tuple[str, Node | None]:
        """The grammar nests `std::vector<T>::iterator` to the right, so `vector` comes first in its node."""
        inner = use.parent
        if inner and inner.type == "qualified_identifier" and is_field(use, "scope"):
            return super().before(inner)
        return super().before(use)

    def call_of(self, use: Node) -> Arguments | None:
        """`Cart cart(1)` calls the constructor of Cart."""
        while use.parent and use.parent.type == "qualified_identifier" and is_field(use, "name"):
            use = use.parent
        declarator = use.next_sibling if is_field(use, "type") else None
        value = declarator.child_by_field_name("value") if declarator else None
        return self.counted(value) if value and value.type == "argument_list" else super().call_of(use)

    def own_type(self, node: Node) -> str:
        """A method may be written outside its class."""
        function = next((above for above in ancestors(node) if above.type == "function_definition"), None)
        name = field_text(function, "declarator").partition("(")[0] if function else ""
        return self.type_name(name.rpartition("::")[0]) or super().own_type(node)


def _follows_undef(name: Node) -> bool:
    """`#undef` does not need the name to exist."""
    return bool(name.parent and field_text(name.parent, "directive").endswith("undef"))

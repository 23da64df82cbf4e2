"""References in Java, where a method and a variable may share a name."""

from tree_sitter import Node

from diffchunk.code.facts import Reference
from diffchunk.code.parsing.nodes import ancestors, line_of, parts, text
from diffchunk.code.parsing.references import References


class JavaReferences(References):
    def to(self, name: str) -> list[Reference]:
        """`super(...)` calls the constructor of the base."""
        found = super().to(name)
        for keyword in self.nodes_of("super"):
            call = keyword.parent
            if call and call.type == "explicit_constructor_invocation" and self._base_round(call) == name:
                found.append(Reference(line_of(call), (name,), self.call_of(keyword)))
        return found

    def is_variable(self, name: Node) -> bool:
        return not self.call_of(name) and super().is_variable(name)

    def _base_round(self, node: Node) -> str:
        owner = next((above for above in ancestors(node) if above.type == "class_declaration"), None)
        bases = parts(owner.child_by_field_name("superclass")) if owner else []
        return self.type_name(text(bases[0])) if bases else ""

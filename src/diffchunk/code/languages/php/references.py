"""References in PHP, where a variable's name starts with a dollar sign."""

from tree_sitter import Node

from diffchunk.code.parsing.nodes import ancestors, is_field
from diffchunk.code.parsing.references import References

_FIELDS = ("property_element", "property_promotion_parameter")


class PhpReferences(References):
    MEMBER_SIGNS = ("->", "?->")
    NAME_WRAPPERS = ("variable_name",)
    SELF = ("$this", "self", "static")
    SUPER = "parent"

    def is_bound(self, name: Node) -> bool:
        variable = name.parent
        if not variable or variable.type != "variable_name" or not variable.parent:
            return False
        is_set = variable.parent.type == "assignment_expression" and is_field(variable, "left")
        return is_set or variable.parent.type in _FIELDS or super().is_bound(variable)

    def is_defined(self, name: Node) -> bool:
        return super().is_bound(name) or super().is_defined(name)

    def is_variable(self, name: Node) -> bool:
        return name.type == "variable_name"

    def is_field_declaration(self, name: Node) -> bool:
        return any(above.type in _FIELDS for above in ancestors(name))

    def declared_type(self, name: Node) -> str:
        return super().declared_type(name.parent or name)

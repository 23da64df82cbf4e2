"""References in Go."""

from tree_sitter import Node

from diffchunk.code.facts import CALL, INSTANCE, OUTSIDE, UNKNOWN, Arguments, Expression, Role
from diffchunk.code.parsing.nodes import field_text, is_field, parts, text
from diffchunk.code.parsing.scopes import Binding, ScopedReferences

_DECLARATIONS = frozenset(
    {
        "parameter_declaration",
        "variadic_parameter_declaration",
        "type_parameter_declaration",
        "var_spec",
        "const_spec",
        "type_spec",
        "type_alias",
    }
)
_SELECTORS = {"selector_expression": ("operand", "field"), "qualified_type": ("package", "name")}
_NAMES = ("identifier", "type_identifier", "package_identifier")


class GoReferences(ScopedReferences):
    SCOPES = frozenset(
        {
            *("function_declaration", "method_declaration", "func_literal", "function_type", "method_elem", "block"),
            *("if_statement", "for_statement", "expression_switch_statement", "type_switch_statement"),
            *("expression_case", "type_case", "default_case", "communication_case"),
        }
    )

    def use_at(self, name: Node) -> tuple[Node, Role] | None:
        parent = name.parent
        if not parent:
            return None
        if (parent.type in _SELECTORS and is_field(name, _SELECTORS[parent.type][1])) or self._keyed_literal(name):
            return parent, Role.USE
        is_use = name.type in _NAMES and parent.type not in ("package_clause", "import_spec")
        return (name, Role.USE) if is_use and not (self.binding_at(name) or is_field(name, "name")) else None

    def arguments_of(self, use: Node) -> Arguments | None:
        call = use.parent
        if not (call and call.type == "call_expression" and is_field(use, "function")):
            return None
        listed = call.child_by_field_name("arguments")
        given = [child for child in listed.named_children if child.type != "comment"] if listed else []
        single = [child for child in given if child.type != "variadic_argument"]  # `rest...` fills no other parameter.
        # In `f(g())`, g may give several values.
        return Arguments(len(single), (), [child.type for child in given] == ["call_expression"])

    def steps(self, node: Node, depth: int) -> Expression:
        if node.type in _NAMES:
            return self.variable(node, depth)
        if node.type in _SELECTORS:
            holder, member = _SELECTORS[node.type]
            return (*self.expression(node.child_by_field_name(holder), depth), field_text(node, member))
        if node.type == "literal_element" and (literal := self._keyed_literal(node.children[0])):
            return (*self.instance_of(self._literal_type(literal), depth), text(node))
        if node.type == "call_expression":
            listed = node.child_by_field_name("arguments")
            if field_text(node, "function") == "new" and listed and listed.named_children:
                return self.instance_of(listed.named_children[0], depth)
            return (*self.expression(node.child_by_field_name("function"), depth), CALL)
        if node.type in ("composite_literal", "type_assertion_expression", "type_conversion_expression"):
            return self.instance_of(node.child_by_field_name("type"), depth)
        if node.type == "parenthesized_expression" or (node.type == "unary_expression" and text(node)[0] in "&*"):
            return self.expression(node.named_children[-1], depth)
        return OUTSIDE if node.type.endswith("_literal") else UNKNOWN

    def binding_at(self, name: Node) -> Binding | None:
        parent = name.parent
        if not parent:
            return None
        if parent.type in _DECLARATIONS and is_field(name, "name"):
            return Binding(self.scope_of(name), name)
        statement = parent.parent
        if parent.type == "expression_list" and statement and is_field(parent, "left", "alias"):
            return (
                Binding(self.scope_of(name), name) if any(child.type == ":=" for child in statement.children) else None
            )
        return None

    def bound_value(self, bindings: list[Binding], use: Node, depth: int) -> Expression | None:
        name = bindings[0].name
        holder = name.parent
        if name.start_byte > use.start_byte:
            return None
        assert holder and holder.parent
        declaration = holder.parent if holder.type == "expression_list" else holder
        if declaration.type in ("short_var_declaration", "var_spec") and use.start_byte < declaration.end_byte:
            return None  # A variable is not yet in scope in its own declaration.
        if declaration.type in ("parameter_declaration", "var_spec") and (
            declared := declaration.child_by_field_name("type")
        ):
            return self.instance_of(declared, depth) if use.start_byte >= declaration.end_byte else None
        values = declaration.child_by_field_name("right") or declaration.child_by_field_name("value")
        if not values or declaration.type not in ("short_var_declaration", "var_spec"):
            return UNKNOWN
        place = holder.named_children.index(name)
        return self.expression(values.named_children[place], depth) if place < values.named_child_count else UNKNOWN

    def instance_of(self, declared: Node | None, depth: int) -> Expression:
        """Of several results, the first is taken."""
        if declared and declared.type == "parameter_list":
            declared = next((each.child_by_field_name("type") for each in parts(declared)), None)
        while declared and declared.type in ("pointer_type", "generic_type", "parenthesized_type"):
            declared = declared.named_children[0]
        if not declared or declared.type not in (*_NAMES, *_SELECTORS) or text(declared) == "any":
            return UNKNOWN
        return (*self.expression(declared, depth), INSTANCE)

    def _keyed_literal(self, name: Node) -> Node | None:
        """The braces in which this name is a field's key, as in `Point{X: 1}`."""
        key = name.parent
        if not (key and key.type == "literal_element" and key.parent and is_field(key, "key")):
            return None
        literal = key.parent.parent
        declared = self._literal_type(literal) if literal else None
        return None if declared and declared.type in ("map_type", "array_type", "slice_type") else literal

    def _literal_type(self, literal: Node) -> Node | None:
        """The type of some braces, which the slice or map round them may give, as in `[]Point{{X: 1}}`."""
        holder = literal.parent
        if holder and holder.type == "composite_literal":
            return holder.child_by_field_name("type")
        while holder and holder.type != "literal_value":
            holder = holder.parent
        outer = self._literal_type(holder) if holder else None
        return outer and (outer.child_by_field_name("element") or outer.child_by_field_name("value"))

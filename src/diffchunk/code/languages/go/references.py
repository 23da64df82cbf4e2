"""References in Go."""

from tree_sitter import Node

from diffchunk.code.facts import CALL, ELEMENT, INSTANCE, MANY, OUTSIDE, RESULTS, UNKNOWN, Arguments, Expression, Role
from diffchunk.code.parsing.nodes import ancestors, field_text, is_field, parts, text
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
_TYPE_DEFINITIONS = ("type_spec", "type_alias")
_COLLECTIONS = ("slice_type", "array_type", "implicit_length_array_type", "map_type")
_GIVE_ONE_VALUE = ("len", "cap", "append", "make", "new", "string", "int", "int64", "fmt.Sprintf", "fmt.Errorf")


class GoReferences(ScopedReferences):
    SCOPES = frozenset(
        {
            *("function_declaration", "method_declaration", "func_literal", "function_type", "method_elem", "block"),
            *("if_statement", "for_statement", "expression_switch_statement", "type_switch_statement"),
            *("expression_case", "type_case", "default_case", "communication_case", *_TYPE_DEFINITIONS),
        }
    )
    PASS_VALUES = ("argument_list", "literal_element", "expression_list")

    def use_at(self, name: Node) -> tuple[Node, Role] | None:
        parent = name.parent
        if not parent:
            return None
        if (parent.type in _SELECTORS and is_field(name, _SELECTORS[parent.type][1])) or self._keyed_literal(name):
            return parent, Role.USE
        if parent.type == "field_declaration" and is_field(name, "name"):
            return None if self._is_in_outline(parent) else (parent, Role.SETS)
        is_use = name.type in _NAMES and parent.type not in ("package_clause", "import_spec")
        return (name, Role.USE) if is_use and not (self.binding_at(name) or is_field(name, "name")) else None

    def arguments_of(self, use: Node) -> Arguments | None:
        call = use.parent
        if call and call.type in ("index_expression", "generic_type") and call.children[0] == use:
            use, call = call, call.parent  # It has type arguments.
        if call and call.type == "type_conversion_expression" and is_field(use, "type"):
            return Arguments(1, (), _may_give_several(parts(call)[-1]))  # The grammar reads `f[T](a)` so.
        if not (call and call.type == "call_expression" and is_field(use, "function")):
            return None
        listed = call.child_by_field_name("arguments")
        given = [child for child in listed.named_children if child.type != "comment"] if listed else []
        single = [child for child in given if child.type != "variadic_argument"]  # `rest...` fills no other parameter.
        return Arguments(len(single), (), len(given) == 1 and _may_give_several(given[0]), _values_wanted(call))

    def steps(self, node: Node, depth: int) -> Expression:
        if node.type in _NAMES:
            return self.variable(node, depth)
        if node.type in _SELECTORS:
            holder, member = _SELECTORS[node.type]
            return (*self.expression(node.child_by_field_name(holder), depth), field_text(node, member))
        if node.type == "literal_element" and (literal := self._keyed_literal(node.children[0])):
            return (*self.instance_of(self._literal_type(literal), depth), text(node))
        if node.type == "index_expression":
            return (*self.expression(node.child_by_field_name("operand"), depth), ELEMENT)
        if node.type == "call_expression":
            listed = node.child_by_field_name("arguments")
            if field_text(node, "function") in ("new", "make") and listed and listed.named_children:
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
            return Binding(self.scope_of(parent if parent.type in _TYPE_DEFINITIONS else name), name)
        if parent.type == "type_elem" and _is_in_receiver(parent):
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
        assert holder and holder.parent
        if name.start_byte > use.start_byte and holder.type != "type_parameter_declaration":
            return None
        declaration = holder.parent if holder.type == "expression_list" else holder
        if declaration.type in ("short_var_declaration", "var_spec") and use.start_byte < declaration.end_byte:
            return None  # A variable is not yet in scope in its own declaration.
        if declaration.type in ("parameter_declaration", "var_spec") and (
            declared := declaration.child_by_field_name("type")
        ):
            return self.instance_of(declared, depth) if use.start_byte >= declaration.end_byte else None
        if declaration.type == "variadic_parameter_declaration" and use.start_byte >= declaration.end_byte:
            return (*self.instance_of(declaration.child_by_field_name("type"), depth), MANY)
        if declaration.type == "type_switch_statement":
            return self._switched(declaration, use, depth)
        if declaration.type == "range_clause":
            if use.start_byte < declaration.end_byte:
                return None
            whole = self.expression(declaration.child_by_field_name("right"), depth)
            return (*whole, ELEMENT) if holder.named_children[0] != name else UNKNOWN
        values = declaration.child_by_field_name("right") or declaration.child_by_field_name("value")
        if not values or declaration.type not in ("short_var_declaration", "var_spec"):
            return UNKNOWN
        place, given = parts(holder).index(name), parts(values)
        if place < len(given):
            return self.expression(given[place], depth)
        *called, last = self.expression(given[0], depth) if given else UNKNOWN
        return (*called, RESULTS[place]) if last == CALL and place < len(RESULTS) else UNKNOWN

    def instance_of(self, declared: Node | None, depth: int) -> Expression:
        """Of several results, the first is taken."""
        if declared and declared.type == "parameter_list":
            declared = next((each.child_by_field_name("type") for each in parts(declared)), None)
        while declared and declared.type in ("pointer_type", "generic_type", "parenthesized_type"):
            declared = declared.named_children[0]
        if declared and declared.type in _COLLECTIONS:
            return (*self.instance_of(declared.named_children[-1], depth), MANY)
        if not declared or declared.type not in (*_NAMES, *_SELECTORS) or text(declared) == "any":
            return UNKNOWN
        return (*self.expression(declared, depth), INSTANCE)

    def _switched(self, switch: Node, use: Node, depth: int) -> Expression | None:
        """The variable of a type switch has the type of its case, if that names just one."""
        case = switch.child_with_descendant(use)
        if not case or case.type not in ("type_case", "default_case"):
            return None
        types = case.children_by_field_name("type")
        if any(each.start_byte <= use.start_byte < each.end_byte for each in types):
            return None
        return self.instance_of(types[0], depth) if len(types) == 1 else UNKNOWN

    def _is_in_outline(self, field: Node) -> bool:
        """Whether a field belongs to a named type at the top of the file."""
        holder = field.parent and field.parent.parent and field.parent.parent.parent
        return bool(holder and holder.type in _TYPE_DEFINITIONS and not self.scope_of(holder))

    def _keyed_literal(self, name: Node) -> Node | None:
        """The braces in which this name is a field's key, as in `Point{X: 1}`."""
        key = name.parent
        if not (key and key.type == "literal_element" and key.parent and is_field(key, "key")):
            return None
        literal = key.parent.parent
        declared = self._literal_type(literal) if literal else None
        return None if declared and declared.type in _COLLECTIONS else literal

    def _literal_type(self, literal: Node) -> Node | None:
        """The type of some braces, which the slice or map round them may give, as in `[]Point{{X: 1}}`."""
        holder = literal.parent
        if holder and holder.type == "composite_literal":
            return holder.child_by_field_name("type")
        while holder and holder.type != "literal_value":
            holder = holder.parent
        outer = self._literal_type(holder) if holder else None
        return outer and (outer.child_by_field_name("element") or outer.child_by_field_name("value"))


def _may_give_several(argument: Node) -> bool:
    """In `f(g())`, g may give a value for each parameter."""
    return argument.type == "call_expression" and field_text(argument, "function") not in _GIVE_ONE_VALUE


def _values_wanted(call: Node) -> int:
    """`n, err := f()` wants two. It is 0 where the call's result is not assigned."""
    values = call.parent
    if not (values and values.type == "expression_list" and values.parent and is_field(values, "right", "value")):
        return 0
    statement = values.parent
    targets = parts(statement.child_by_field_name("left")) or statement.children_by_field_name("name")
    return sum(each.is_named for each in targets) if len(parts(values)) == 1 else 1


def _is_in_receiver(node: Node) -> bool:
    listed = next((above for above in ancestors(node) if above.type == "parameter_list"), None)
    return bool(listed and is_field(listed, "receiver"))

"""References in Python."""

import re
from functools import cached_property

from tree_sitter import Node

from diffchunk.code.facts import (
    CALL,
    EFFECT,
    ELEMENT,
    INSTANCE,
    MANY,
    OUTSIDE,
    SUPER,
    UNKNOWN,
    Arguments,
    Expression,
    Import,
    Role,
)
from diffchunk.code.parsing.nodes import ancestors, field_text, is_field, line_of, parts, text
from diffchunk.code.parsing.scopes import Binding, ScopedReferences

_FAILURES = ("ImportError", "ModuleNotFoundError", "AttributeError", "NameError", "TypeError")
_EXPECTED_FAILURE = re.compile(rf"\b(?:{'|'.join(_FAILURES)})\b")
_COMPREHENSIONS = ("list_comprehension", "set_comprehension", "dictionary_comprehension", "generator_expression")
_LITERALS = frozenset(
    {"string", "concatenated_string", "list", "set", "dictionary", "tuple", "integer", "float", *_COMPREHENSIONS}
)
_PATTERNS = frozenset(
    {"pattern_list", "tuple_pattern", "list_pattern", "list_splat_pattern", "dictionary_splat_pattern"}
)
_PARAMETERS = frozenset({"parameters", "lambda_parameters"})
_MAY_ASK_FIRST = ("if_statement", "conditional_expression", "boolean_operator", "function_definition")
_IMPORTS = ("import_statement", "import_from_statement")
_WRAPPERS = ("Optional", "Final", "ClassVar", "Annotated", "Required", "NotRequired")
_ANY_TYPE = ("Any", "object", "type", "Type", "Union", "Callable", "Literal", "TypeAlias", *_WRAPPERS)
_LISTS = frozenset(
    """
    list List set Set frozenset FrozenSet deque Deque Sequence MutableSequence Collection Iterable Iterator
    AsyncIterable AsyncIterator
    """.split()  # noqa: SIM905
)
_TAKE_TYPES = ("Optional", "Union", "ClassVar", "Final", "type", "Type", "dict", "Dict", "Mapping", "tuple", "Tuple")
_NONE = ("None",)  # A variable that starts as None has the type of its other values.
_DEFINITIONS = ("function_definition", "class_definition")
_QUOTED_TYPE = re.compile(r"[\"']([\w.]+)(?:\[.*\])?(?: \| None)?[\"']")


def imports_in(node: Node) -> list[Import]:
    """What one import statement binds."""
    module = (
        "__future__" if node.type == "future_import_statement" else field_text(node, "module_name").replace(" ", "")
    )
    names = node.children_by_field_name("name")
    found = [Import(line_of(node), module, "*", "", form=EFFECT)] if module and not names else []
    for item in names:
        name, alias = text(item.child_by_field_name("name") or item), field_text(item, "alias")
        top = name.partition(".")[0]
        if module:
            found.append(Import(line_of(item), module, name, alias or name))
        elif alias or top == name:
            found.append(Import(line_of(item), name, "", alias or name))
        else:  # `import a.b` binds a, and needs a.b.
            found += [Import(line_of(item), top, "", top), Import(line_of(item), name, "", "")]
    return found


class PythonReferences(ScopedReferences):
    SCOPES = frozenset({"function_definition", "lambda", "class_definition", "type_alias_statement", *_COMPREHENSIONS})
    CLASS_TEST = r"isinstance\((?P<variable>\w+), (?:\w+\.)*(?P<class>\w+)\)"
    PASS_VALUES = ("argument_list", "keyword_argument", "pair", "list", "tuple", "return_statement")

    @cached_property
    def _may_guard(self) -> bool:
        return any(word.encode() in self.source for word in ("hasattr(", *_FAILURES))

    def is_name(self, node: Node, start: int, end: int) -> bool:
        return node.byte_range == (start, end) and node.type in ("identifier", "string_content")

    def use_at(self, name: Node) -> tuple[Node, Role] | None:
        parent = name.parent
        if not parent or parent.type in ("aliased_import", "nonlocal_statement"):
            return None
        if parent.type == "dotted_name":
            return (name, Role.USE) if _is_value_pattern(parent) else None
        if name.type == "string_content":
            if _is_quoted_type(parent):
                return name, Role.USE
            statement = next((above for above in ancestors(name) if above.type in ("call", "assignment")), None)
            if statement and field_text(statement, "left") == "__all__" and not self.scope_of(name):
                return name, Role.LISTS
            return (parent, Role.SETS) if text(statement).startswith(("setattr(", "__slots__")) else None
        if parent.type == "global_statement":
            return name, Role.SETS
        if binding := self.binding_at(name):
            is_in_outline = binding.scope or parent.type in _DEFINITIONS
            return None if is_in_outline else (name, Role.SETS)
        if parent.type in ("keyword_argument", "keyword_pattern") and parent.children[0] == name:
            return None
        use = parent if parent.type == "attribute" and is_field(name, "attribute") else name
        if use != name and _is_assigned(use):
            return use, Role.SETS
        return use, Role.GUARDED if self.is_guarded(use, text(name)) else Role.USE

    def is_variable(self, name: Node) -> bool:
        before = name.prev_sibling
        return not (before and before.type == ".")

    def instance_of(self, declared: Node, depth: int) -> Expression:
        own = parts(declared)
        if declared.type == "string" and (quoted := _QUOTED_TYPE.fullmatch(text(declared))):
            return (*quoted[1].split("."), INSTANCE)
        if declared.type in ("type", "union_type", "binary_operator"):
            options = [each for each in own if text(each) != "None"]
            return self.instance_of(options[0], depth) if len(options) == 1 else UNKNOWN
        if declared.type in ("generic_type", "subscript"):
            inner = parts(own[1])[0] if declared.type == "generic_type" else own[1]
            generic = text(own[0]).rpartition(".")[2]
            if generic in _LISTS:
                return (*self.instance_of(inner, depth), MANY)
            if generic in ("type", "Type"):
                instance = self.instance_of(inner, depth)
                return instance[:-1] if instance[-1] == INSTANCE else UNKNOWN
            return self.instance_of(inner if generic in _WRAPPERS else own[0], depth)
        if text(declared).rpartition(".")[2] == "Self":
            return (*self._enclosing_class(declared), INSTANCE)
        is_named = declared.type in ("identifier", "attribute") and text(declared).rpartition(".")[2] not in _ANY_TYPE
        return (*self.expression(declared, depth), INSTANCE) if is_named else UNKNOWN

    def arguments_of(self, use: Node) -> Arguments | None:
        call = use.parent
        if call and call.type == "decorator":
            return Arguments(1)
        if not (call and call.type == "call" and is_field(use, "function")):
            return None
        listed = call.child_by_field_name("arguments")
        if not listed or listed.type != "argument_list":
            return Arguments(1, (), False)
        given = [child for child in listed.named_children if child.type not in ("comment", "line_continuation")]
        keywords = tuple(field_text(child, "name") for child in given if child.type == "keyword_argument")
        spread = sum(child.type.endswith("_splat") for child in given)
        return Arguments(len(given) - len(keywords) - spread, keywords, spread > 0)

    def steps(self, node: Node, depth: int) -> Expression:
        if node.type in ("identifier", "string_content"):
            if not self.is_variable(node):  # It follows a dot in a pattern.
                return (*self.expression(node.prev_named_sibling, depth), text(node))
            return self.variable(node, depth)
        if node.type == "subscript":
            whole, index = self.expression(node.child_by_field_name("value"), depth), parts(node)[-1]
            return UNKNOWN if index.type == "slice" else (*whole, ELEMENT)
        if node.type == "attribute":
            owner = node.children[0]
            is_narrowed = owner.type == "attribute" and self._is_narrowed(text(owner), self.scope_of(node) or self.root)
            return (*(UNKNOWN if is_narrowed else self.expression(owner, depth)), field_text(node, "attribute"))
        if node.type == "call":
            if field_text(node, "function") in ("cast", "typing.cast"):
                given = parts(node.child_by_field_name("arguments"))
                return self.instance_of(given[0], depth) if given else UNKNOWN
            if field_text(node, "function") != "super":
                return (*self.expression(node.child_by_field_name("function"), depth), CALL)
            return (*self._enclosing_class(node), SUPER)
        if node.type in ("parenthesized_expression", "await") and node.named_child_count == 1:
            return self.expression(node.named_children[0], depth)
        return OUTSIDE if node.type in _LITERALS else UNKNOWN

    def binding_at(self, name: Node) -> Binding | None:
        target = name
        while (parent := target.parent) and (
            parent.type in _PATTERNS or (parent.type == "tuple" and self._is_as_target(parent))
        ):
            target = parent
        if not parent:
            return None
        if parent.type in _DEFINITIONS and is_field(name, "name"):
            return Binding(self.scope_of(parent), name)
        if parent.type == "named_expression" and is_field(name, "name"):
            return Binding(
                next((each for each in self.scopes_of(name) if each.type not in _COMPREHENSIONS), None), name
            )
        if parent.type == "dotted_name":
            is_in_import = parent.parent and parent.parent.type in (*_IMPORTS, "aliased_import", "relative_import")
            binds = (
                parent.parent and parent.parent.type in _IMPORTS and is_field(parent, "name")
                if is_in_import
                else not _is_value_pattern(parent)
            )
        elif parent.type in ("type", "splat_type"):
            binds = _is_type_parameter(name)
        elif parent.type == "as_pattern":
            binds = parent.children[0] != name
        elif parent.type in ("assignment", "augmented_assignment", "for_statement", "for_in_clause"):
            binds = is_field(target, "left")
        elif parent.type in ("default_parameter", "typed_default_parameter"):
            binds = is_field(target, "name")
        else:
            binds = parent.type in (*_PARAMETERS, "typed_parameter", "as_pattern_target", "splat_pattern") or is_field(
                target, "alias"
            )
        return Binding(self.scope_of(name), name) if binds else None

    def bound_value(self, bindings: list[Binding], use: Node, depth: int) -> Expression | None:
        scope = bindings[0].scope
        if _is_type_parameter(bindings[0].name):
            return UNKNOWN
        if scope and scope.type == "class_definition":
            innermost = next((each for each in self.scopes_of(use) if _runs_inside(use, each)), None)
            return UNKNOWN if innermost == scope else None
        if scope and not _runs_inside(use, scope):
            return None
        if len(bindings) > 4 or (scope and self._is_narrowed(text(use), scope)):
            return UNKNOWN
        values = {self._value_of(binding, depth + 2 * len(bindings) - 2) for binding in bindings}
        values.discard(_NONE)
        return values.pop() if len(values) == 1 else UNKNOWN

    def _value_of(self, binding: Binding, depth: int) -> Expression:
        name, parent = binding.name, binding.name.parent
        assert parent
        if parent.type in ("dotted_name", "aliased_import"):
            statement = next((above for above in ancestors(name) if above.type in _IMPORTS), None)
            bound = (each for each in (imports_in(statement) if statement else ()) if each.alias == text(name))
            return next((each.expression for each in bound), UNKNOWN)
        if declared := parent.child_by_field_name("type"):
            return self.instance_of(declared, depth)
        if parent.type in ("assignment", "named_expression"):
            value = parts(parent)[-1]
            return _NONE if value.type == "none" else self.expression(value, depth)
        if parent.type in ("for_statement", "for_in_clause"):
            return (*self.expression(parent.child_by_field_name("right"), depth), ELEMENT)
        if parent.type == "parameters" and text(name) in ("self", "cls") and parent.named_children[0] == name:
            owner = self._enclosing_class(parent)
            return (*owner, INSTANCE) if text(name) == "self" else owner
        return UNKNOWN

    def _enclosing_class(self, node: Node) -> Expression:
        """A class that is defined inside a function can't be named from the top of the file."""
        scopes = [above for above in ancestors(node) if above.type in _DEFINITIONS]
        while scopes and scopes[0].type == "function_definition":
            scopes.pop(0)
        if not scopes or any(scope.type == "function_definition" for scope in scopes):
            return UNKNOWN
        return tuple(field_text(scope, "name") for scope in reversed(scopes))

    def _is_narrowed(self, name: str, scope: Node) -> bool:
        """Whether the code asks for a variable's class, and so knows more than its annotation says."""
        return name != "self" and self.source.find(b"isinstance(%s," % name.encode(), *scope.byte_range) >= 0

    def _is_as_target(self, node: Node) -> bool:
        return bool(node.parent and node.parent.type == "as_pattern_target")

    def is_guarded(self, node: Node, name: str = "") -> bool:
        """Whether the code expects a failure here: it catches one, asserts one, or first asks if the name is there."""
        inner = node
        if not self._may_guard:
            return False
        for above in ancestors(node):
            if above.type == "try_statement" and is_field(inner, "body"):
                clauses = [child for child in above.named_children if child.type == "except_clause"]
                if any(_EXPECTED_FAILURE.search(text(clause).partition(":")[0]) for clause in clauses):
                    return True
            elif above.type in ("with_statement", "except_clause"):
                if _EXPECTED_FAILURE.search(text(above).partition(":")[0]):
                    return True
            elif name and above.type in _MAY_ASK_FIRST and re.search(rf"hasattr\([^()]*[\"']{name}[\"']", text(above)):
                return True
            inner = above
        return False


def _runs_inside(use: Node, scope: Node) -> bool:
    """Defaults, annotations and bases are worked out round their scope, and so is a comprehension's first list."""
    if scope.type in _COMPREHENSIONS:
        clause = next((each for each in scope.children if each.type == "for_in_clause"), None)
        listed = clause.child_by_field_name("right") if clause else None
        return not (listed and listed.start_byte <= use.start_byte < listed.end_byte)
    body = scope.child_by_field_name("body")
    return not body or use.start_byte >= body.start_byte


def _is_assigned(target: Node) -> bool:
    while (parent := target.parent) and parent.type in (*_PATTERNS, "tuple"):
        target = parent
    if parent and parent.type in ("assignment", "for_statement"):
        return is_field(target, "left")
    return bool(parent and parent.type == "as_pattern_target")


def _is_value_pattern(dotted: Node) -> bool:
    """In `case Color.RED` and `case Point()` a name is looked up, and in `case other` it is set."""
    holder = dotted.parent.type if dotted.parent else ""
    return holder == "class_pattern" or (holder.endswith("_pattern") and dotted.child_count > 1)


def _is_type_parameter(name: Node) -> bool:
    """Whether it is the T of `def f[T]`, `class C[T: int]` or `type A[*T]`."""
    inner = name
    while (above := inner.parent) and above.type in ("type", "splat_type", "constrained_type"):
        if above.named_children[0] != inner:
            return False
        inner = above
    if not (above and above.type == "type_parameter" and (holder := above.parent)):
        return False
    return holder.type in _DEFINITIONS or bool(holder.parent and is_field(holder.parent, "left"))


def _is_quoted_type(string: Node) -> bool:
    """The strings in `Literal[…]` and `Annotated[…]` are values, and so are those in a call."""
    for above in ancestors(string):
        if above.type in ("generic_type", "subscript"):
            if text(above.children[0]).rpartition(".")[2] not in (*_LISTS, *_TAKE_TYPES):
                return False
        elif above.type not in ("type", "type_parameter", "union_type", "binary_operator"):
            return False
        if is_field(above, "type", "return_type"):
            return True
    return False

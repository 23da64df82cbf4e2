"""Imports and uses in Python."""

import re

from tree_sitter import Node

from diffchunk.symbols.model import CALL, EFFECT, INSTANCE, OUTSIDE_VALUE, SUPER, Arguments, Expression, Import, Outline
from diffchunk.symbols.signatures import type_name
from diffchunk.symbols.syntax.base import UNKNOWN, Binding, Syntax, ancestors, is_field, own_lines

_MAKES_NAMES = (b"globals()[", b"globals().", b"sys.modules[__name__]", b"\nexec(", b"\nlocals(", b"\nvars(")
_ALL = re.compile(
    rb"^__all__\s*(?::[^=\n]+)?=\s*[\[(]((?:\s|,|#[^\n]*|\"\w+\"|'\w+')*+)[\])][ \t]*(?:#.*|\r)?$", re.MULTILINE
)
_EXPECTED_FAILURE = re.compile(r"\b(?:Import|ModuleNotFound|Attribute|Name|Type)Error\b")
_COMPREHENSIONS = ("list_comprehension", "set_comprehension", "dictionary_comprehension", "generator_expression")
_LITERALS = frozenset(
    {"string", "concatenated_string", "list", "set", "dictionary", "tuple", "integer", "float", *_COMPREHENSIONS}
)
_PATTERNS = frozenset(
    {"pattern_list", "tuple_pattern", "list_pattern", "list_splat_pattern", "dictionary_splat_pattern"}
)
_PARAMETERS = frozenset({"parameters", "lambda_parameters"})
_CONDITIONS = ("if_statement", "conditional_expression", "boolean_operator")
_IMPORTS = ("import_statement", "import_from_statement")


class PythonSyntax(Syntax):
    SCOPES = frozenset({"function_definition", "lambda", "class_definition", *_COMPREHENSIONS})

    def read_imports(self, nodes: list[Node], outline: Outline) -> None:
        for node in nodes:
            indented = node.start_point[1] > 0
            local, guarded = (bool(self.scope_of(node)), self._is_guarded(node)) if indented else (False, False)
            module = self.field_text(node, "module_name").replace(" ", "")
            module = "__future__" if node.type == "future_import_statement" else module
            names = node.children_by_field_name("name")
            start = len(outline.imports)
            if module and not names:
                outline.imports.append(Import(node.start_point[0] + 1, module, "*", "", local, guarded, form=EFFECT))
            for item in names:
                line, (name, _, alias) = item.start_point[0] + 1, " ".join(self.text(item).split()).partition(" as ")
                if module:
                    outline.imports.append(Import(line, module, name, alias or name, local, guarded))
                    continue
                top = name.partition(".")[0]
                outline.imports.append(Import(line, name if alias else top, "", alias or top, local, guarded))
                if not alias and top != name:  # `import a.b` binds a, and needs a.b.
                    outline.imports.append(Import(line, name, "", "", local, guarded))
            lines = None if indented else own_lines(node, self.source)
            outline.imports[start:] = [found._replace(lines=lines) for found in outline.imports[start:]]
        outline.is_open = "__getattr__" in outline.by_name or any(text in self.source for text in _MAKES_NAMES)
        if self.source.count(b"__all__") == 1 and (listed := _ALL.search(self.source)):
            names_listed = re.findall(r"[\"'](\w+)[\"']", re.sub("#.*", "", listed[1].decode("utf-8", "replace")))
            outline.exports = {name: name for name in names_listed}
            outline.symbols = [
                symbol._replace(public=False)
                if symbol.public and symbol.name.partition(".")[0] not in outline.exports
                else symbol
                for symbol in outline.symbols
            ]

    def use_at(self, name: Node) -> Node | None:
        parent = name.parent
        if not parent or name.type != "identifier" or self.binding_at(name):
            return None
        if parent.type in ("dotted_name", "global_statement", "nonlocal_statement"):
            return None
        if parent.type == "keyword_argument" and is_field(name, "name"):
            return None
        use = parent if parent.type == "attribute" and is_field(name, "attribute") else name
        if use.parent and use.parent.type == "assignment" and is_field(use, "left"):
            return None
        return None if self._is_guarded(use, self.text(name)) else use

    def arguments_of(self, use: Node) -> Arguments | None:
        call = use.parent
        if not (call and call.type == "call" and is_field(use, "function")):
            return None
        listed = call.child_by_field_name("arguments")
        if not listed or listed.type != "argument_list":
            return Arguments(1, (), False)
        given = [child for child in listed.named_children if child.type not in ("comment", "line_continuation")]
        keywords = tuple(self.field_text(child, "name") for child in given if child.type == "keyword_argument")
        spread = sum(child.type.endswith("_splat") for child in given)
        return Arguments(len(given) - len(keywords) - spread, keywords, spread > 0)

    def steps(self, node: Node, depth: int) -> Expression:
        if node.type == "identifier":
            return self.variable(node, depth)
        if node.type == "attribute":
            return (*self.expression(node.child_by_field_name("object"), depth), self.field_text(node, "attribute"))
        if node.type == "call":
            if self.field_text(node, "function") != "super":
                return (*self.expression(node.child_by_field_name("function"), depth), CALL)
            return (*self._enclosing_class(node), SUPER)
        if node.type in ("parenthesized_expression", "await") and node.named_child_count == 1:
            return self.expression(node.named_children[0], depth)
        return (OUTSIDE_VALUE,) if node.type in _LITERALS else UNKNOWN

    def binding_at(self, name: Node) -> Binding | None:
        target = name
        while (parent := target.parent) and (
            parent.type in _PATTERNS or (parent.type == "tuple" and self._is_as_target(parent))
        ):
            target = parent
        if not parent:
            return None
        if parent.type in ("function_definition", "class_definition") and is_field(name, "name"):
            return Binding(self.scope_of(parent), name)
        if parent.type == "dotted_name":
            above = parent.parent
            binds = above and (above.type == "case_pattern" or (above.type in _IMPORTS and is_field(parent, "name")))
        elif parent.type in ("assignment", "augmented_assignment", "for_statement", "for_in_clause"):
            binds = is_field(target, "left")
        elif parent.type in ("default_parameter", "typed_default_parameter", "named_expression"):
            binds = is_field(target, "name")
        else:
            binds = parent.type in (*_PARAMETERS, "typed_parameter", "as_pattern_target", "splat_pattern") or is_field(
                target, "alias"
            )
        return Binding(self.scope_of(name), name) if binds else None

    def bound_value(self, bindings: list[Binding], use: Node, depth: int) -> Expression | None:
        scope = bindings[0].scope
        if scope and scope.type == "class_definition":
            return UNKNOWN if self.scope_of(use) == scope else None
        body = scope.child_by_field_name("body") if scope and scope.type == "function_definition" else None
        if body and use.start_byte < body.start_byte:
            return None  # Defaults and annotations are worked out round the function.
        if len(bindings) > 4:
            return UNKNOWN
        values = {self._value_of(binding, depth + 2 * len(bindings) - 2) for binding in bindings}
        return values.pop() if len(values) == 1 else UNKNOWN

    def _value_of(self, binding: Binding, depth: int) -> Expression:
        name, parent = binding.name, binding.name.parent
        assert parent
        if parent.type in ("dotted_name", "aliased_import"):
            return self.imported(name)
        if declared := type_name(self.field_text(parent, "type")):
            return (*declared, INSTANCE)
        if parent.type == "assignment":
            return self.expression(parent.child_by_field_name("right"), depth)
        if parent.type == "parameters" and self.text(name) in ("self", "cls") and parent.named_children[0] == name:
            owner = self._enclosing_class(parent)
            return (*owner, INSTANCE) if self.text(name) == "self" else owner
        return UNKNOWN

    def _enclosing_class(self, node: Node) -> Expression:
        """A class that is defined inside a function can't be named from the top of the file."""
        scopes = [above for above in ancestors(node) if above.type in ("function_definition", "class_definition")]
        while scopes and scopes[0].type == "function_definition":
            scopes.pop(0)
        if not scopes or any(scope.type == "function_definition" for scope in scopes):
            return UNKNOWN
        return tuple(self.field_text(scope, "name") for scope in reversed(scopes))

    def _is_as_target(self, node: Node) -> bool:
        return bool(node.parent and node.parent.type == "as_pattern_target")

    def _is_guarded(self, node: Node, name: str = "") -> bool:
        """Whether the code expects a failure here: it catches one, asserts one, or first asks if the name is there."""
        inner = node
        for above in ancestors(node):
            if above.type == "try_statement" and is_field(inner, "body"):
                clauses = [child for child in above.named_children if child.type == "except_clause"]
                if any(_EXPECTED_FAILURE.search(self.text(clause).partition(":")[0]) for clause in clauses):
                    return True
            elif above.type in ("with_statement", "except_clause"):
                if _EXPECTED_FAILURE.search(self.text(above).partition(":")[0]):
                    return True
            elif (
                name and above.type in _CONDITIONS and re.search(rf"hasattr\([^()]*[\"']{name}[\"']", self.text(above))
            ):
                return True
            inner = above
        return False

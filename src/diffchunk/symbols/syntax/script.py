"""Imports, exports and uses in JavaScript and TypeScript."""

import re

from tree_sitter import Node

from diffchunk.symbols.model import CALL, EFFECT, INSTANCE, OUTSIDE_VALUE, SUPER, Arguments, Expression, Import, Outline
from diffchunk.symbols.signatures import type_name
from diffchunk.symbols.syntax.base import UNKNOWN, Binding, Syntax, ancestors, is_field, own_lines

_FUNCTIONS = frozenset(
    {
        "function_declaration",
        "function_expression",
        "generator_function",
        "generator_function_declaration",
        "method_definition",
    }
)
_SIGNATURES = frozenset(
    {
        "function_signature",
        "method_signature",
        "abstract_method_signature",
        "function_type",
        "call_signature",
        "construct_signature",
        "constructor_type",
    }
)
_CLASSES = frozenset({"class_declaration", "abstract_class_declaration", "class"})
_TYPES = frozenset({"interface_declaration", "type_alias_declaration", "enum_declaration", "internal_module"})
_PATTERNS = frozenset({"object_pattern", "array_pattern", "rest_pattern"})
_NAMES = ("identifier", "type_identifier", "shorthand_property_identifier")
_LITERALS = frozenset({"string", "template_string", "array", "number", "regex"})
_MEMBERS = {
    "member_expression": ("object", "property"),
    "nested_type_identifier": ("module", "name"),
    "nested_identifier": ("object", "property"),
}
_EXPECTS_ERROR = re.compile(rb"@ts-(?:expect-error|ignore)")


class ScriptSyntax(Syntax):
    SCOPES = frozenset(
        {
            *_FUNCTIONS,
            *_SIGNATURES,
            *_CLASSES,
            *_TYPES,
            "arrow_function",
            "statement_block",
            "for_statement",
            "for_in_statement",
            "catch_clause",
            "switch_body",
        }
    )

    def read_imports(self, nodes: list[Node], outline: Outline) -> None:
        exports: dict[str, str] = {}
        for node in nodes:
            if node.type == "call_expression":
                self._read_require(node, outline)
            elif node.type == "assignment_expression":
                self._read_assigned_exports(node, exports, outline)
            elif node.type == "import_statement":
                self._read_import(node, outline)
            elif node.parent == self.root:
                self._read_export(node, exports, outline)
        for symbol in outline.symbols:
            if symbol.parent < 0 and not symbol.local and (words := symbol.header.split()) and "export" in words:
                exports["default" if "default" in words else symbol.name] = symbol.name
        outline.exports = exports
        # A name that is exported apart from its definition is public too, and so are its members.
        listed = set(exports.values()) - {symbol.name for symbol in outline.symbols if symbol.public}
        for index, symbol in enumerate(outline.symbols):
            private = "private" in symbol.header.split() or symbol.short_name.startswith("#")
            if symbol.name.partition(".")[0] in listed and not (symbol.local or private):
                outline.symbols[index] = symbol._replace(public=True)

    def _read_import(self, node: Node, outline: Outline) -> None:
        clause = node.named_children[0]
        source = node.child_by_field_name("source") or clause.child_by_field_name("source")
        if not source:
            return
        module, bound = self.text(source)[1:-1], []
        for part in clause.named_children if clause != source else ():
            if part.type == "identifier":
                bound.append((part, "default" if clause.type == "import_clause" else "", self.text(part)))
            elif part.type == "namespace_import":
                bound.append((part, "", self.text(part.named_children[-1])))
            elif part.type == "named_imports":
                bound += self._specifiers(part)
        is_plain = node.parent == self.root and not any(child.type == "import_attribute" for child in node.children)
        lines = own_lines(node, self.source) if is_plain else None
        for place, name, alias in bound or [(node, "", "")]:
            is_type = any(child.type == "type" for holder in (node, place) for child in holder.children)
            form = "type" if is_type else "" if bound else EFFECT
            line, guarded = place.start_point[0] + 1, self._expects_error(place)
            outline.imports.append(Import(line, module, name, alias, guarded=guarded, form=form, lines=lines))

    def _read_export(self, node: Node, exports: dict[str, str], outline: Outline) -> None:
        parts = {child.type: child for child in node.children}
        bound = self._specifiers(parts["export_clause"]) if "export_clause" in parts else []
        if source := node.child_by_field_name("source"):
            if whole := parts.get("namespace_export"):
                bound = [(node, "", self.text(whole.children[-1]))]
            elif "export_clause" not in parts:
                bound = [(node, "*", "")]
            module = self.text(source)[1:-1]
            outline.imports += [
                Import(at.start_point[0] + 1, module, name, alias, passed_on=True) for at, name, alias in bound
            ]
        elif "=" in parts:
            outline.is_open = True
        elif "default" in parts:
            value = node.child_by_field_name("value")
            exports["default"] = self.text(value) if value and value.type == "identifier" else "default"
        else:
            exports |= {alias: name for _, name, alias in bound}

    def _specifiers(self, clause: Node) -> list[tuple[Node, str, str]]:
        found = []
        for item in clause.named_children:
            if name := self.field_text(item, "name"):
                found.append((item, name, self.field_text(item, "alias") or name))
        return found

    def _read_require(self, call: Node, outline: Outline) -> None:
        arguments = call.child_by_field_name("arguments")
        if not (arguments and arguments.named_child_count == 1 and arguments.named_children[0].type == "string"):
            return
        module, member = self.text(arguments.named_children[0])[1:-1], ""
        holder: Node | None = call.parent
        if holder and holder.type == "member_expression":
            member = self.field_text(holder, "property")
            holder = holder.parent
        target = holder.child_by_field_name("name") if holder and holder.type == "variable_declarator" else None
        bound = [(call, member, self.text(target) if target and target.type == "identifier" else "")]
        if target and target.type == "object_pattern" and not member:
            for item in target.named_children:
                if item.type == "shorthand_property_identifier_pattern":
                    bound.append((item, self.text(item), self.text(item)))
                elif item.type == "pair_pattern":
                    bound.append((item, self.field_text(item, "key"), self.field_text(item, "value")))
        local, guarded = bool(self.scope_of(call)), any(above.type == "try_statement" for above in ancestors(call))
        outline.imports += [
            Import(at.start_point[0] + 1, module, name, alias, local, guarded) for at, name, alias in bound
        ]
        aliases = {alias for _, _, alias in bound if not local}
        for index, symbol in enumerate(outline.symbols):
            if symbol.name in aliases:  # It is an import, though it is written like a variable.
                outline.symbols[index] = symbol._replace(local=True)

    def _read_assigned_exports(self, node: Node, exports: dict[str, str], outline: Outline) -> None:
        name, value = self.field_text(node, "left").partition("exports.")[2], node.child_by_field_name("right")
        assert value
        if name:
            exports[name] = self.text(value) if value.type == "identifier" else name
            return
        exports["default"] = self.text(value) if value.type == "identifier" else "default"
        for item in value.named_children if value.type == "object" else [value]:
            if item.type == "shorthand_property_identifier":
                exports[self.text(item)] = self.text(item)
            elif item.type in ("pair", "method_definition"):
                key, inner = (
                    self.field_text(item, "key") or self.field_text(item, "name"),
                    item.child_by_field_name("value"),
                )
                exports[key.strip("'\"")] = self.text(inner) if inner and inner.type == "identifier" else ""
            elif item.type != "comment":
                outline.is_open = True

    def use_at(self, name: Node) -> Node | None:
        parent = name.parent
        if not parent or self._expects_error(name):
            return None
        if parent.type in _MEMBERS and is_field(name, _MEMBERS[parent.type][1]):
            above = parent.parent
            assigned = above and above.type == "assignment_expression" and is_field(parent, "left")
            return None if assigned or self._is_probed(parent) else parent
        if name.type not in _NAMES or self.binding_at(name) or self._is_probed(name):
            return None
        if parent.type == "export_specifier":
            statement = parent.parent and parent.parent.parent
            return (
                name if statement and not statement.child_by_field_name("source") and is_field(name, "name") else None
            )
        if parent.type.startswith("jsx_") and parent.type != "jsx_expression":
            return name if parent.type != "jsx_closing_element" and self.text(name)[0].isupper() else None
        return None if parent.type.startswith(("import_", "namespace_")) else name

    def arguments_of(self, use: Node) -> Arguments | None:
        call = use.parent
        if call and call.type == "await_expression" and call.parent and call.parent.type == "call_expression":
            use, call = call, call.parent  # The grammar reads `await f<T>()` as a call of `await f`.
        if not (
            call and call.type in ("call_expression", "new_expression") and is_field(use, "function", "constructor")
        ):
            return None
        listed = call.child_by_field_name("arguments")
        if listed and listed.type != "arguments":
            return None
        given = [child for child in listed.named_children if child.type != "comment"] if listed else []
        spread = sum(child.type == "spread_element" for child in given)
        return Arguments(len(given) - spread, (), spread > 0)

    def steps(self, node: Node, depth: int) -> Expression:
        if node.type in _NAMES:
            return self.variable(node, depth)
        if node.type in _MEMBERS:
            holder, member = _MEMBERS[node.type]
            return (*self.expression(node.child_by_field_name(holder), depth), self.field_text(node, member))
        if node.type == "call_expression":
            return (*self.expression(node.child_by_field_name("function"), depth), CALL)
        if node.type == "new_expression":
            return (*self.expression(node.child_by_field_name("constructor"), depth), INSTANCE)
        if node.type in ("this", "super"):
            return self._this(node)
        if node.type in ("as_expression", "type_annotation"):
            declared = type_name(self.text(node.named_children[-1]))
            return (
                (*declared, INSTANCE) if declared else (OUTSIDE_VALUE,) if self.text(node).endswith("any") else UNKNOWN
            )
        if (
            node.type in ("parenthesized_expression", "await_expression", "non_null_expression")
            and node.named_child_count == 1
        ):
            return self.expression(node.named_children[0], depth)
        return (OUTSIDE_VALUE,) if node.type in _LITERALS else UNKNOWN

    def binding_at(self, name: Node) -> Binding | None:
        target = name
        while (parent := target.parent) and (
            parent.type in _PATTERNS
            or (parent.type == "pair_pattern" and is_field(target, "value"))
            or (parent.type.endswith("assignment_pattern") and is_field(target, "left"))
        ):
            target = parent
        if not parent:
            return None
        if parent.type in self.SCOPES and is_field(name, "name"):
            is_expression = parent.type in ("function_expression", "class")
            return Binding(parent if is_expression else self.scope_of(parent), name)
        binds = (
            parent.type in ("formal_parameters", "infer_type")
            or is_field(target, "pattern", "parameter")
            or (
                parent.type in ("variable_declarator", "type_parameter", "mapped_type_clause", "index_signature")
                and is_field(target, "name")
            )
            or (parent.type == "for_in_statement" and is_field(target, "left"))
        )
        return Binding(self.scope_of(name), name) if binds else None

    def bound_value(self, bindings: list[Binding], use: Node, depth: int) -> Expression:
        name = bindings[0].name
        declaration = name.parent
        assert declaration
        if (imported := self.imported(name)) != UNKNOWN or len(bindings) > 1:
            return imported
        if declared := declaration.child_by_field_name("type"):
            return self.expression(declared, depth)
        if (
            declaration.type == "variable_declarator"
            and declaration.parent
            and declaration.parent.children[0].type == "const"
        ):
            return self.expression(declaration.child_by_field_name("value"), depth)
        return UNKNOWN

    def _this(self, node: Node) -> Expression:
        is_static = False
        for above in ancestors(node):
            in_class = bool(above.parent and above.parent.type == "class_body")
            if above.type in _FUNCTIONS and not in_class:
                return UNKNOWN
            if in_class:
                is_static = any(child.type == "static" for child in above.children)
            if above.type in _CLASSES:
                name = above.child_by_field_name("name")
                if not name or above.type == "class" or self.scope_of(above):
                    return UNKNOWN
                if node.type == "super":
                    return (self.text(name), SUPER)
                return (self.text(name),) if is_static else (self.text(name), INSTANCE)
        return UNKNOWN

    def _is_probed(self, use: Node) -> bool:
        """`typeof x` and `x.f?.()` are written for a name that may be absent."""
        parent = use.parent
        if parent and parent.type == "unary_expression":
            return parent.children[0].type == "typeof"
        return self.source.startswith(b"?.(", use.end_byte)

    def _expects_error(self, node: Node) -> bool:
        line_start = node.start_byte - node.start_point[1]
        return bool(
            _EXPECTS_ERROR.search(self.source, self.source.rfind(b"\n", 0, max(0, line_start - 1)) + 1, line_start)
        )

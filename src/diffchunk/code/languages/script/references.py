"""References in JavaScript and TypeScript."""

import re
from functools import cached_property

from tree_sitter import Node

from diffchunk.code.facts import (
    CALL,
    ELEMENT,
    INSTANCE,
    MANY,
    MODULE,
    OUTSIDE,
    SUPER,
    UNKNOWN,
    Arguments,
    Expression,
    Reference,
    Role,
)
from diffchunk.code.parsing.nodes import ancestors, field_text, is_field, line_of, parts, text
from diffchunk.code.parsing.scopes import Binding, ScopedReferences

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
_TRANSPARENT = ("parenthesized_expression", "await_expression", "non_null_expression")
_WRAPPERS = ("Promise", "Readonly", "NonNullable", "Partial", "Required")
_MAPPED = ("Pick", "Omit", "Record", "ReturnType", "Awaited", "InstanceType")
_LISTS = ("Array", "ReadonlyArray", "Iterable")
_VISITS = ("every", "filter", "find", "findIndex", "findLast", "flatMap", "forEach", "map", "some")
_KEYED = ("Map", "ReadonlyMap", "WeakMap", "Set", "ReadonlySet")
_EXPECTS_ERROR = re.compile(rb"@ts-(?:expect-error|ignore)")


class ScriptReferences(ScopedReferences):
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
    CLASS_TEST = r"\b(?P<variable>\w+) instanceof (?:\w+\.)*(?P<class>\w+)"
    PASS_VALUES = ("arguments", "pair", "array", "jsx_expression", "return_statement")

    def to(self, name: str) -> list[Reference]:
        """The key in `{ size }` is a reference apart from the variable that it also names."""
        found = super().to(name)
        for node in self.nodes_of(name):
            found += self._as_key(node)
            if (binding := self.binding_at(node)) and not binding.scope and not _is_in_outline(node):
                found.append(Reference(line_of(node), (name,), role=Role.SETS))
        return found

    def use_at(self, name: Node) -> tuple[Node, Role] | None:
        if not (use := self._use(name)):
            return None
        is_assigned = use.parent and field_text(use.parent, "operator") in ("", "??=", "||=") and _is_target(use)
        adds_member = not self.language.checks_arguments or field_text(use, "object") in ("exports", "module.exports")
        if is_assigned and use != name and adds_member:
            return use, Role.SETS
        if is_assigned and use == name and self._is_sloppy and not self.scope_of(name):
            return use, Role.SETS
        return use, Role.GUARDED if self.expects_error(name) or self._is_probed(use) else Role.USE

    @cached_property
    def _is_sloppy(self) -> bool:
        """Whether assigning to a name that was never declared makes a global, as in a plain script."""
        is_module = any(node.type in ("import_statement", "export_statement") for node in self.root.children)
        return not (self.language.checks_arguments or is_module or b"use strict" in self.source)

    def is_variable(self, name: Node) -> bool:
        return name.type in _NAMES

    def _as_key(self, name: Node) -> list[Reference]:
        """An object whose type is declared must keep to that type's keys. Any other object makes its own."""
        entry = name if name.type == "shorthand_property_identifier" else name.parent
        holder = entry.parent if entry else None
        if not (entry and holder and (entry == name or name.type == "property_identifier")):
            return []
        unknown = Reference(line_of(name), (*UNKNOWN, text(name)), role=Role.GUARDED)
        if entry.type == "jsx_attribute":
            return [unknown]
        if holder.type != "object":
            return []
        if (declared := self._declared_for(holder, text(name))) == UNKNOWN:
            return [] if self._is_method_in_outline(entry) else [unknown, unknown._replace(role=Role.SETS)]
        role = Role.GUARDED if self.expects_error(name) else Role.USE
        function = entry.child_by_field_name("value") or entry
        taken = parts(function.child_by_field_name("parameters")) or function.children_by_field_name("parameter")
        return [Reference(line_of(name), (*declared, text(name)), role=role, takes=len(taken))]

    def _is_method_in_outline(self, entry: Node) -> bool:
        """Whether it is a function in the object that a variable at the top of the file is set to."""
        variable, function = entry.parent and entry.parent.parent, entry.child_by_field_name("value") or entry
        if not (variable and variable.type == "variable_declarator" and function.child_by_field_name("parameters")):
            return False
        return not (variable.child_by_field_name("type") or self.scope_of(variable))

    def _declared_for(self, value: Node, key: str) -> Expression:
        """The type that a variable, a `satisfies` or the function round a `return` demands of a value."""
        holder, declared = value.parent, None
        if holder and holder.type == "array":
            whole = self._declared_for(holder, key)
            return whole[:-1] if whole[-1] == MANY else UNKNOWN
        if holder and holder.type in ("variable_declarator", "public_field_definition"):
            declared = holder.child_by_field_name("type")
        elif holder and holder.type == "satisfies_expression":
            declared = parts(holder)[-1]
        elif holder and holder.type == "return_statement":
            functions = (each for each in self.scopes_of(holder) if each.type in (*_FUNCTIONS, "arrow_function"))
            declared = next((each.child_by_field_name("return_type") for each in functions), None)
        found = self.instance_of(_part_with(key, declared), 0) if declared else UNKNOWN
        return UNKNOWN if found[0] in (*UNKNOWN, *OUTSIDE) else found

    def _use(self, name: Node) -> Node | None:
        parent = name.parent
        if not parent:
            return None
        if parent.type in _MEMBERS and is_field(name, _MEMBERS[parent.type][1]):
            return parent
        if pattern := _pattern_of(name):
            value = pattern.parent.child_by_field_name("value") if pattern.parent else None
            is_import = required_module(value) and not self.scope_of(name)
            return None if is_import else name
        if name.type == "super":
            return name if parent.type == "call_expression" else None
        is_label = parent.type in ("required_parameter", "optional_parameter") and is_field(name, "name")
        if name.type not in _NAMES or is_label or self.binding_at(name):
            return None
        if parent.type == "export_specifier":
            statement = parent.parent and parent.parent.parent
            is_own = statement and not statement.child_by_field_name("source") and is_field(name, "name")
            return name if is_own else None
        if parent.type.startswith("jsx_") and parent.type != "jsx_expression":
            return name if parent.type != "jsx_closing_element" and text(name)[0].isupper() else None
        return None if parent.type.startswith(("import_", "namespace_")) else name

    def instance_of(self, declared: Node, depth: int) -> Expression:
        own = parts(declared)
        if declared.type in ("type_annotation", "union_type", "parenthesized_type", "readonly_type", "constraint"):
            options = [each for each in own if text(each) not in ("null", "undefined")]
            return self.instance_of(options[0], depth) if len(options) == 1 else UNKNOWN
        if declared.type == "array_type":
            return (*self.instance_of(own[0], depth), MANY)
        if declared.type == "generic_type":
            if text(own[0]) in (*_LISTS, *_KEYED):
                return (*self.instance_of(parts(own[1])[0], depth), MANY) if text(own[0]) in _LISTS else UNKNOWN
            return self.instance_of(parts(own[1])[0] if text(own[0]) in _WRAPPERS else own[0], depth)
        if declared.type in ("type_identifier", "nested_type_identifier") and text(declared) not in _MAPPED:
            return (*self.expression(declared, depth), INSTANCE)
        return OUTSIDE if text(declared) in ("any", "string", "number") else UNKNOWN

    def _destructured(self, pattern: Node, depth: int) -> Expression:
        """The value that an object pattern takes apart."""
        holder = pattern.parent
        if not holder:
            return UNKNOWN
        if declared := holder.child_by_field_name("type") or _props_type(holder):
            return self.instance_of(declared, depth)
        if holder.type == "variable_declarator":
            return self.expression(holder.child_by_field_name("value"), depth)
        if holder.type == "pair_pattern":
            return self.expression(holder.child_by_field_name("key"), depth)
        if module := imported_module(_promised_module(holder)):
            return (MODULE, module)
        whole = _visited_by(pattern)
        return (*self.expression(whole, depth), ELEMENT) if whole else UNKNOWN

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
            whole = node.child_by_field_name(holder)
            is_type_of_module = imported_module(whole) and text(node.child_by_field_name(member))[:1].isupper()
            start = (MODULE, imported_module(whole)) if is_type_of_module else self.expression(whole, depth)
            return (*start, field_text(node, member))
        if node.type == "subscript_expression":
            is_by_name = parts(node)[-1].type == "string"
            return UNKNOWN if is_by_name else (*self.expression(node.child_by_field_name("object"), depth), ELEMENT)
        if module := required_module(node):
            return (MODULE, module)
        if node.type == "call_expression":
            return (*self.expression(node.child_by_field_name("function"), depth), CALL)
        if node.type == "new_expression":
            return (*self.expression(node.child_by_field_name("constructor"), depth), INSTANCE)
        if node.type == "super" and is_field(node, "function"):
            return (*self._this(node), "constructor")
        if node.type in ("this", "super"):
            return self._this(node)
        if node.type in ("as_expression", "type_annotation"):
            return (
                self.instance_of(node.named_children[-1], depth)
                if node.type[0] == "t" or len(parts(node)) > 1
                else UNKNOWN
            )
        if node.type == "await_expression" and (module := imported_module(node.named_children[-1])):
            return (MODULE, module)
        if node.type in _TRANSPARENT and node.named_child_count == 1:
            return self.expression(node.named_children[0], depth)
        if pattern := _pattern_of(node):
            return (*self._destructured(pattern, depth), text(node))
        return OUTSIDE if node.type in _LITERALS else UNKNOWN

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
            if name.type == "property_identifier":
                return None  # A method hides no function of the same name.
            is_expression = parent.type in ("function_expression", "class")
            return Binding(parent if is_expression else self.scope_of(parent), name)
        if parent.type == "infer_type" and parts(parent)[0] == name:  # It is seen in the rest of the type.
            return Binding(next(reversed(self.scopes_of(name)), None), name)
        binds = (
            parent.type == "formal_parameters"
            or (parent.type in ("enum_body", "enum_assignment") and is_field(name, "name"))
            or (parent.type == "import_alias" and parts(parent)[0] == name)
            or is_field(target, "pattern", "parameter")
            or (
                parent.type in ("variable_declarator", "type_parameter", "mapped_type_clause", "index_signature")
                and is_field(target, "name")
            )
            or (parent.type == "for_in_statement" and is_field(target, "left"))
        )
        if binds and parent.parent and parent.parent.type == "variable_declaration":  # A `var` ignores blocks.
            return Binding(
                next(
                    (scope for scope in self.scopes_of(name) if "function" in scope.type or "method" in scope.type),
                    None,
                ),
                name,
            )
        return Binding(self.scope_of(name), name) if binds else None

    def bound_value(self, bindings: list[Binding], use: Node, depth: int) -> Expression:
        name = bindings[0].name
        declaration = name.parent
        assert declaration
        if len(bindings) > 1 or self._is_narrowed(name, use):
            return UNKNOWN
        if declaration.type == "type_parameter":
            bound = declaration.child_by_field_name("constraint")
            instance = self.instance_of(bound, depth) if bound else UNKNOWN
            return instance[:-1] if instance[-1] == INSTANCE else UNKNOWN
        if declared := declaration.child_by_field_name("type"):
            return self.instance_of(declared, depth)
        if declaration.type == "variable_declarator":
            is_constant = declaration.parent and declaration.parent.children[0].type == "const"
            keeps_type = is_constant or self.language.checks_arguments
            return self.expression(declaration.child_by_field_name("value"), depth) if keeps_type else UNKNOWN
        if whole := _visited_by(name):
            return (*self.expression(whole, depth), ELEMENT)
        if module := imported_module(_promised_module(name if declaration.type == "arrow_function" else declaration)):
            return (MODULE, module)
        key = declaration.child_by_field_name("key") if declaration.type == "pair_pattern" else name
        return self.expression(key, depth) if key and _pattern_of(key) else UNKNOWN

    def _is_narrowed(self, name: Node, use: Node) -> bool:
        """Whether the code has asked what a variable is, and so knows more than its declaration says."""
        before, word = self.source[name.end_byte : use.start_byte], text(name).encode()
        if word not in before:
            return False
        tests = rb"\b(?:is|has|assert)[A-Z]\w*\(%s[,)]|\b%s instanceof |[\"'] in %s\b" % ((re.escape(word),) * 3)
        return bool(re.search(tests, before))

    def _this(self, node: Node) -> Expression:
        is_static = False
        for above in ancestors(node):
            in_class = bool(above.parent and above.parent.type == "class_body")
            if above.type in _FUNCTIONS and not in_class:
                return UNKNOWN
            if in_class and re.match(r"\(\s*this\b", field_text(above, "parameters")):
                return UNKNOWN
            if in_class:
                is_static = any(child.type == "static" for child in above.children)
            if above.type in _CLASSES:
                name = above.child_by_field_name("name")
                if not name or above.type == "class" or self.scope_of(above):
                    return UNKNOWN
                if node.type == "super":
                    return (text(name), SUPER)
                return (text(name),) if is_static else (text(name), INSTANCE)
        return UNKNOWN

    def _is_probed(self, use: Node) -> bool:
        """`typeof x` and `x.f?.()` are written for a name that may be absent. A compiler still checks the second."""
        parent = use.parent
        if parent and parent.type == "unary_expression":
            return parent.children[0].type == "typeof"
        return not self.language.checks_arguments and self.source.startswith(b"?.(", use.end_byte)

    def expects_error(self, node: Node) -> bool:
        line_start = node.start_byte - node.start_point[1]
        return bool(
            _EXPECTS_ERROR.search(self.source, self.source.rfind(b"\n", 0, max(0, line_start - 1)) + 1, line_start)
        )


def required_module(node: Node | None) -> str:
    """The module that a call of `require` names."""
    return _module_in(node, "require")


def imported_module(node: Node | None) -> str:
    """The module that a call of `import` names."""
    return _module_in(node, "import")


def _module_in(call: Node | None, function: str) -> str:
    if (
        not call
        or call.type != "call_expression"
        or (callee := call.children[0]).child_count > 1
        or text(callee) != function
    ):
        return ""
    given = parts(call.child_by_field_name("arguments"))
    return text(given[0])[1:-1] if given and given[0].type == "string" else ""


def _promised_module(parameter: Node) -> Node | None:
    """For the first parameter in `import("a").then((a) => …)`: that call of `import`."""
    function = next((above for above in ancestors(parameter) if above.type == "arrow_function"), None)
    listed = function.parent if function else None
    callee = listed.prev_sibling if listed and listed.type == "arguments" and parts(listed)[0] == function else None
    body = function.child_by_field_name("body") if function else None
    if not (callee and body) or parameter.end_byte > body.start_byte or field_text(callee, "property") != "then":
        return None
    promise = callee.child_by_field_name("object")
    return promise if imported_module(promise) else None


def _visited_by(name: Node) -> Node | None:
    """For the `a` in `for (const a of list)` or in `list.map((a) => …)`: that list."""
    holder = name.parent
    if holder and holder.type == "for_in_statement":
        return holder.child_by_field_name("right") if field_text(holder, "operator") == "of" else None
    inner = name
    while holder and holder.type in ("required_parameter", "formal_parameters", "arrow_function", "arguments"):
        if holder.type != "arrow_function" and parts(holder)[0] != inner:
            return None
        inner, holder = holder, holder.parent
    callee = holder.child_by_field_name("function") if holder and inner.type == "arguments" else None
    return callee.child_by_field_name("object") if callee and field_text(callee, "property") in _VISITS else None


def _part_with(key: str, declared: Node) -> Node:
    """In `Tag & { test: RegExp }`, any other key than `test` is one of Tag's."""
    both = parts(declared)[0] if declared.type == "type_annotation" and parts(declared) else declared
    own = parts(both) if both.type == "intersection_type" else []
    if not own or own[-1].type != "object_type":
        return declared
    is_plain = all(
        each.type.endswith("_signature") and field_text(each, "name").isidentifier() for each in parts(own[-1])
    )
    return own[0] if is_plain and key not in text(own[-1]) else declared


def _is_in_outline(name: Node) -> bool:
    """A `var` in a block, an `import a = b` and a name deep in a pattern are in none, yet the whole file sees them."""
    above = [each.type for each in ancestors(name)]
    patterns = [each for each in above if each.endswith("_pattern")]
    is_simple = patterns in ([], ["object_pattern"], ["array_pattern"], ["pair_pattern", "object_pattern"])
    return is_simple and "variable_declaration" not in above and "import_alias" not in above


def _is_target(use: Node) -> bool:
    return bool(use.parent and use.parent.type.endswith("assignment_expression") and is_field(use, "left"))


def _pattern_of(key: Node) -> Node | None:
    """For a key in `const { key } = value`: those braces."""
    holder = key.parent
    if key.type == "shorthand_property_identifier_pattern":
        return holder.parent if holder and holder.type == "object_assignment_pattern" else holder
    is_key = holder and holder.type == "pair_pattern" and key.type == "property_identifier"
    return holder.parent if holder and is_key else None


def _props_type(parameter: Node) -> Node | None:
    """For the first parameter in `const C: FC<Props> = (…) => …`: that type of the props."""
    listed = parameter.parent
    variable = listed.parent.parent if listed and listed.parent and listed.type == "formal_parameters" else None
    declared = parts(variable.child_by_field_name("type")) if variable and parts(listed)[0] == parameter else []
    if not declared or field_text(declared[0], "name").rpartition(".")[2] not in ("FC", "FunctionComponent"):
        return None
    return next(iter(parts(declared[0].child_by_field_name("type_arguments"))), None)

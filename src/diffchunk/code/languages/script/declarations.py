"""Parameters, imports and exports in JavaScript and TypeScript."""

from tree_sitter import Node

from diffchunk.code.facts import EFFECT, FUNCTIONS, Generics, Import, Outline, Parameter, Passing, Signature, Symbol
from diffchunk.code.languages.script.references import ScriptReferences, imported_module, required_module
from diffchunk.code.parsing.declarations import Captures, Declarations, with_modifiers
from diffchunk.code.parsing.nodes import ancestors, field_text, line_of, own_lines, parts, text


class ScriptDeclarations(Declarations):
    references: ScriptReferences

    def signature(self, captured: list[Node]) -> Signature:
        listed = parts(captured[0]) if captured[0].type == "formal_parameters" else captured
        return tuple(found for found in map(self.parameter, listed) if found.name != "this")

    def parameter(self, node: Node) -> Parameter:
        pattern = node.child_by_field_name("pattern") or node.child_by_field_name("left") or node
        declared = self.code(node.child_by_field_name("type")).removeprefix(":").strip()
        default = self.code(node.child_by_field_name("value") or node.child_by_field_name("right")) or None
        is_optional = node.type == "optional_parameter" or "void" in map(str.strip, declared.split("|"))
        passing = Passing.REST if pattern.type == "rest_pattern" else Passing.BY_PLACE
        return Parameter(
            self.code(pattern).removeprefix("..."), declared, default or ("" if is_optional else None), passing
        )

    def generics(self, nodes: list[Node], outer: Generics | None) -> Generics | None:
        value = nodes[-1].child_by_field_name("value") if nodes else None
        return super().generics([*nodes, value] if value and "function" in value.type else nodes, outer)

    def type_parameter(self, node: Node) -> tuple[str, str | None, list[str]]:
        bounds = parts(node.child_by_field_name("constraint"))
        return field_text(node, "name"), field_text(node, "value") or None, [self.code(each) for each in bounds]

    def completed(self, symbol: Symbol, node: Node, captures: Captures) -> Symbol:
        value = node.child_by_field_name("value")
        if symbol.kind in FUNCTIONS and value and value.child_count and value.children[0].type == "async":
            symbol = with_modifiers(symbol, "async")
        return with_modifiers(symbol, "property") if {"get", "set"} & set(symbol.modifiers) else symbol

    def read_imports(self, nodes: list[Node], outline: Outline) -> None:
        exports: dict[str, str] = {}
        for node in nodes:
            if required_module(node):
                self._read_require(node, outline)
            elif module := imported_module(node):
                outline.imports.append(
                    Import(line_of(node), module, "", "", local=True, guarded=self._is_guarded(node))
                )
            elif node.type == "call_expression":
                self._read_passed_exports(node, exports, outline)
            elif node.type == "assignment_expression":
                self._read_assigned_exports(node, exports, outline)
            elif node.type == "import_statement":
                self._read_import(node, outline)
            elif node.parent == self.root:
                self._read_export(node, exports, outline)
        for symbol in outline.symbols:
            if symbol.parent < 0 and not symbol.local and "export" in symbol.modifiers:
                exports["default" if "default" in symbol.modifiers else symbol.name] = symbol.name
        outline.exports = exports
        # A name that is exported apart from its definition is public too, and so are its members.
        listed = set(exports.values()) - {symbol.name for symbol in outline.symbols if symbol.public}
        required = {
            found.alias for found in outline.imports if not found.lines and not (found.local or found.passed_on)
        }
        for index, symbol in enumerate(outline.symbols):
            private = "private" in symbol.modifiers or symbol.short_name.startswith("#")
            if symbol.name in required:  # It is an import, though it is written like a variable.
                outline.symbols[index] = symbol._replace(local=True)
            elif symbol.name.partition(".")[0] in listed and not (symbol.local or private):
                outline.symbols[index] = symbol._replace(public=True)

    def _read_import(self, node: Node, outline: Outline) -> None:
        clause = node.named_children[0]
        source = node.child_by_field_name("source") or clause.child_by_field_name("source")
        if not source:
            return
        module, bound = text(source)[1:-1], []
        for part in clause.named_children if clause != source else ():
            if part.type == "identifier":
                bound.append((part, "default" if clause.type == "import_clause" else "", text(part)))
            elif part.type == "namespace_import":
                bound.append((part, "", text(part.named_children[-1])))
            elif part.type == "named_imports":
                bound += _specifiers(part)
        is_plain = node.parent == self.root and not any(child.type == "import_attribute" for child in node.children)
        lines = own_lines(node, self.source) if is_plain else None
        for place, name, alias in bound or [(node, "", "")]:
            is_type = any(child.type == "type" for holder in (node, place) for child in holder.children)
            form, guarded = "type" if is_type else "" if bound else EFFECT, self.references.expects_error(place)
            outline.imports.append(Import(line_of(place), module, name, alias, guarded=guarded, form=form, lines=lines))

    def _read_export(self, node: Node, exports: dict[str, str], outline: Outline) -> None:
        own = {child.type: child for child in node.children}
        bound = _specifiers(own["export_clause"]) if "export_clause" in own else []
        if source := node.child_by_field_name("source"):
            if whole := own.get("namespace_export"):
                bound = [(node, "", text(whole.children[-1]))]
            elif "export_clause" not in own:
                bound = [(node, "*", "")]
            module = text(source)[1:-1]
            outline.imports += [Import(line_of(at), module, name, alias, passed_on=True) for at, name, alias in bound]
        elif declaration := node.child_by_field_name("declaration"):
            patterns = (each.child_by_field_name("name") for each in parts(declaration))
            bound_names = (name for each in patterns if each and "pattern" in each.type for name in _bound_by(each))
            exports |= {name: name for name in bound_names}
        elif "=" in own:
            outline.is_open = True
        elif "default" in own:
            exports["default"] = _name_in(node.child_by_field_name("value")) or "default"
        else:
            exports |= {alias: name for _, name, alias in bound}

    def _read_require(self, call: Node, outline: Outline) -> None:
        module, member, holder = required_module(call), "", call.parent
        if holder and holder.type == "member_expression":
            member, holder = field_text(holder, "property"), holder.parent
        local = bool(self.references.scope_of(call))
        target = holder.child_by_field_name("name") if holder and holder.type == "variable_declarator" else None
        bound = [(call, member, _name_in(target))]
        for item in parts(target) if target and target.type == "object_pattern" and not (member or local) else ():
            if item.type == "shorthand_property_identifier_pattern":
                bound.append((item, text(item), text(item)))
            elif item.type == "pair_pattern":
                bound.append((item, field_text(item, "key"), field_text(item, "value")))
        guarded = self._is_guarded(call)
        outline.imports += [Import(line_of(at), module, name, alias, local, guarded) for at, name, alias in bound]

    def _read_assigned_exports(self, node: Node, exports: dict[str, str], outline: Outline) -> None:
        target, value = node.child_by_field_name("left"), node.child_by_field_name("right")
        assert target and value
        if text(target) in ("exports", "module.exports"):
            exports["default"] = _name_in(value) or "default"
            self._read_object(value, exports, outline)
        elif target.type != "member_expression":
            outline.is_open = True
        elif field_text(target, "object") in ("exports", "module.exports"):
            exports[field_text(target, "property")] = _name_in(value) or field_text(target, "property")

    def _read_passed_exports(self, call: Node, exports: dict[str, str], outline: Outline) -> None:
        """Any function that is given the exports may add to them."""
        outline.is_open |= field_text(call, "function") != "Object.assign"
        for value in parts(call.child_by_field_name("arguments"))[1:]:
            self._read_object(value, exports, outline)

    def _read_object(self, value: Node, exports: dict[str, str], outline: Outline) -> None:
        for item in parts(value) if value.type == "object" else [value]:
            if item.type == "shorthand_property_identifier":
                exports[text(item)] = text(item)
            elif item.type in ("pair", "method_definition"):
                key = field_text(item, "key") or field_text(item, "name")
                exports[key.strip("'\"")] = _name_in(item.child_by_field_name("value"))
            else:
                outline.is_open = True
                whole = parts(item)[0] if item.type == "spread_element" else item
                named = (each.module for each in outline.imports if (each.alias, each.name) == (text(whole), ""))
                if module := required_module(whole) or next(named, ""):
                    outline.imports.append(Import(line_of(item), module, "*", "", passed_on=True))

    def _is_guarded(self, call: Node) -> bool:
        return any(above.type == "try_statement" for above in ancestors(call)) or self.references.expects_error(call)


def _specifiers(clause: Node) -> list[tuple[Node, str, str]]:
    named = ((item, field_text(item, "name")) for item in clause.named_children)
    return [(item, name, field_text(item, "alias") or name) for item, name in named if name]


def _bound_by(pattern: Node) -> list[str]:
    if pattern.type in ("identifier", "shorthand_property_identifier_pattern"):
        return [text(pattern)]
    inner = pattern.child_by_field_name("left") or pattern.child_by_field_name("value")
    return [name for each in ([inner] if inner else parts(pattern)) for name in _bound_by(each)]


def _name_in(node: Node | None) -> str:
    return text(node) if node and node.type == "identifier" else ""

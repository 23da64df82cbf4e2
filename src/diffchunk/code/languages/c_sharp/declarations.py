"""Parameters and constraints in C#."""

from tree_sitter import Node

from diffchunk.code.facts import Generics, Parameter, Passing, Signature, Symbol
from diffchunk.code.parsing.declarations import Captures, Declarations, with_modifiers
from diffchunk.code.parsing.nodes import field_text, parts, text


class CSharpDeclarations(Declarations):
    def signature(self, captured: list[Node]) -> Signature:
        """The grammar has the parts of a `params` parameter right in the list."""
        listed = captured[0]
        parameters = [self.parameter(node) for node in parts(listed) if node.type == "parameter"]
        if name := field_text(listed, "name"):
            parameters.append(Parameter(name, field_text(listed, "type"), None, Passing.REST))
        return tuple(parameters)

    def parameter(self, node: Node) -> Parameter:
        found, words = super().parameter(node), [text(each) for each in node.children if each.type == "modifier"]
        passing = Passing.RECEIVER if "this" in words else Passing.REST if "params" in words else found.passing
        return found._replace(
            type=" ".join([*(word for word in words if word in ("ref", "out")), found.type]), passing=passing
        )

    def generics(self, nodes: list[Node], outer: Generics | None) -> Generics | None:
        found = super().generics(nodes, outer)
        clauses = (
            parts(each) for node in nodes for each in node.children if each.type == "type_parameter_constraints_clause"
        )
        bounds = tuple(f"{text(name)}: {self.code(demand)}" for name, *demands in clauses for demand in demands)
        return found._replace(bounds=bounds) if found else None

    def completed(self, symbol: Symbol, node: Node, captures: Captures) -> Symbol:
        if "static" in symbol.modifiers or "const" in symbol.modifiers or _has_accessor_bodies(node):
            symbol = symbol._replace(required=symbol.required and "abstract" in symbol.modifiers)
        if symbol.kind == "field" and _is_settable(symbol, node):
            return with_modifiers(symbol, "settable")
        if not symbol.signature or symbol.signature[0].passing is not Passing.RECEIVER:
            return symbol
        extended = self.references.type_name(symbol.signature[0].type)
        return with_modifiers(symbol, "extension")._replace(bases=(extended,))


def _has_accessor_bodies(node: Node) -> bool:
    return any(each.child_by_field_name("body") for each in parts(node.child_by_field_name("accessors")))


def _is_settable(symbol: Symbol, node: Node) -> bool:
    if node.type != "property_declaration":
        return node.type == "field_declaration" and not {"readonly", "const"} & set(symbol.modifiers)
    accessors = ({*map(text, each.children)} for each in parts(node.child_by_field_name("accessors")))
    return any(words & {"set", "init"} and not words & {"private", "internal"} for words in accessors)

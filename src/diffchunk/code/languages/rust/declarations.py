"""Parameters, attributes and variants in Rust."""

import re

from tree_sitter import Node

from diffchunk.code.facts import FUNCTIONS, Parameter, Passing, Signature, Symbol
from diffchunk.code.parsing.declarations import Captures, Declarations, with_modifiers
from diffchunk.code.parsing.nodes import field_text, parts, text

FUTURE = re.compile(r"impl (?:\w+::)*Future<\s?Output ?=(.*?),?\s?>((?: ?\+ ?(?:use<[^<>]*>|[\w':]+))*)")
_ATTRIBUTES = {
    "non_exhaustive": "non_exhaustive",
    "doc(hidden)": "hidden",
    "cfg(test)": "hidden",
    "macro_export": "pub",
}
_VARIANTS = {"ordered_field_declaration_list": "tuple variant", "field_declaration_list": "struct variant"}


class RustDeclarations(Declarations):
    REST = ("variadic_parameter",)

    def signature(self, captured: list[Node]) -> Signature:
        return tuple(self.parameter(node) for node in parts(captured[0]) if node.type != "attribute_item")

    def parameter(self, node: Node) -> Parameter:
        if node.type == "self_parameter" or field_text(node, "pattern") == "self":
            return Parameter("self", text(node).removeprefix("mut "), None, Passing.RECEIVER)
        return super().parameter(node)

    def type_parameter(self, node: Node) -> tuple[str, str | None, list[str]]:
        name, default, bounds = super().type_parameter(node)
        return (
            name,
            default,
            [] if node.type == "const_parameter" else [each for each in bounds if not each.startswith("?")],
        )

    def completed(self, symbol: Symbol, node: Node, captures: Captures) -> Symbol:
        symbol = with_modifiers(symbol, *filter(None, map(_ATTRIBUTES.get, symbol.decorators)))
        if node.type == "enum_variant":
            body = node.child_by_field_name("body")
            return with_modifiers(symbol, _VARIANTS[body.type] if body else "unit variant")
        if symbol.kind == "macro":
            return symbol._replace(public="pub" in symbol.modifiers)
        if "macro" in symbol.modifiers:
            keyword = node.prev_sibling
            return symbol._replace(public=bool(keyword and text(keyword.prev_sibling) == "pub" and not symbol.local))
        if node.type == "struct_item":
            return symbol._replace(type=self._public_places(node))
        if symbol.kind in FUNCTIONS and FUTURE.fullmatch(symbol.type):
            symbol = with_modifiers(symbol, "async")
        if symbol.signature and symbol.signature[0].passing is Passing.RECEIVER:
            receiver = re.sub(r"'\w+ ", "", symbol.signature[0].type)
            symbol = with_modifiers(symbol, f"taking {receiver}") if receiver in ("self", "&mut self") else symbol
        return symbol._replace(type="()") if symbol.kind in FUNCTIONS and not symbol.type else symbol

    def _public_places(self, struct: Node) -> str:
        """The types of a tuple struct's public fields."""
        body = struct.child_by_field_name("body")
        types = body.children_by_field_name("type") if body else []
        public = [self.code(each) for each in types if text(each.prev_sibling) == "pub"]
        return f"({', '.join(public)})" if public else ""

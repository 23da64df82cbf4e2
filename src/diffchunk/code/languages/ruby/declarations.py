"""Parameters in Ruby."""

from functools import cache

from tree_sitter import Node

from diffchunk.code.facts import MEMBERS, Parameter, Passing, Signature, Symbol
from diffchunk.code.parsing.declarations import Captures, Declarations, with_modifiers
from diffchunk.code.parsing.nodes import ancestors, field_text, parts, text
from diffchunk.code.parsing.references import References

_ACCESS = ("private", "protected", "public")
_HIDING = ("private", "private_class_method", "private_constant")
_PASSING = {
    "splat_parameter": Passing.REST,
    "forward_parameter": Passing.REST,
    "hash_splat_parameter": Passing.KEYWORDS,
    "keyword_parameter": Passing.BY_NAME,
}


class RubyDeclarations(Declarations):
    def __init__(self, references: References) -> None:
        super().__init__(references)
        self._private = cache(_private_in)

    def signature(self, captured: list[Node]) -> Signature:
        return tuple(self.parameter(node) for node in parts(captured[0]) if node.type != "block_parameter")

    def parameter(self, node: Node) -> Parameter:
        default = self.code(node.child_by_field_name("value")) or None
        return Parameter(field_text(node, "name") or text(node), "", default, _PASSING.get(node.type, Passing.BY_PLACE))

    def completed(self, symbol: Symbol, node: Node, captures: Captures) -> Symbol:
        """A method that is another name for one, or is made by a call, may take anything."""
        if _belongs_to_one_value(node):
            return symbol._replace(local=True, public=False)
        if self._is_private(symbol, node):
            return symbol._replace(public=False)
        if _is_fallback(node):
            symbol = with_modifiers(symbol, "override")
        is_made = symbol.kind == "method" and (node.type == "alias" or "_method" in field_text(node, "method"))
        anything = (Parameter("", passing=Passing.REST), Parameter("", passing=Passing.KEYWORDS))
        return with_modifiers(symbol, "alias")._replace(signature=anything) if is_made else symbol

    def _is_private(self, symbol: Symbol, node: Node) -> bool:
        if node.type == "call" and field_text(node, "method") in _ACCESS:
            return field_text(node, "method") == "private"
        private = self._private(node.parent)
        return (node in private and symbol.kind in MEMBERS and node.type != "singleton_method") or (
            f":{symbol.short_name}" in private
        )


def _private_in(body: Node | None) -> set[Node | str]:
    """The statements that follow `private`, and the symbols that are given to it or to its like."""
    found: set[Node | str] = set()
    access = "public"
    for statement in parts(body):
        if statement.type == "identifier" and text(statement) in _ACCESS:
            access = text(statement)
        elif statement.type == "call" and field_text(statement, "method") in _HIDING:
            found.update(map(text, parts(statement.child_by_field_name("arguments"))))
        elif access == "private":
            found.add(statement)
    return found


def _belongs_to_one_value(node: Node) -> bool:
    """`def server.run` gives a method to one object, as a test's stub does."""
    owner = node.child_by_field_name("object")
    return owner is not None and owner.type not in ("self", "constant", "scope_resolution")


def _is_fallback(node: Node) -> bool:
    """Whether it is only defined where Ruby or a library does not define it."""
    conditions = (field_text(above, "condition") for above in ancestors(node) if above.type.startswith("unless"))
    return any("defined?" in condition or "respond_to?" in condition for condition in conditions)

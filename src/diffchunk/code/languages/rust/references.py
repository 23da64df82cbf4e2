"""References in Rust, where a macro may define what it is given."""

from tree_sitter import Node

from diffchunk.code.facts import Arguments, Reference, Role
from diffchunk.code.parsing.nodes import ancestors, is_field, line_of, text
from diffchunk.code.parsing.references import References

_DEFINING = ("struct", "enum", "union", "trait", "type", "fn", "const", "static", "mod")


class RustReferences(References):
    POINTERS = ("Box", "Rc", "Arc")
    MAKES = r"([\w:]+)::(?:new|default)"

    def reference_at(self, name: Node) -> Reference | None:
        kinds = [above.type for above in ancestors(name)]
        if "attribute_item" in kinds:
            return None
        is_in_item = "token_tree" in kinds and "block" not in kinds
        if is_in_item or ("token_tree" in kinds and text(name.prev_sibling) in _DEFINING):
            return Reference(line_of(name), (text(name),), role=Role.SETS)
        if kinds[0] in ("field_initializer", "field_pattern") and name.type == "field_identifier":
            return None
        return super().reference_at(name)

    def is_bound(self, name: Node) -> bool:
        """In the pattern `Some(cart)`, only cart is a variable."""
        kind = name.parent.type if name.parent else ""
        if kind.endswith("pattern") or kind == "closure_parameters":
            return not is_field(name, "type", "condition") and not text(name)[0].isupper()
        return (kind in ("for_expression", "let_condition") and is_field(name, "pattern")) or super().is_bound(name)

    def before(self, use: Node) -> tuple[str, Node | None]:
        """Among a macro's tokens, the word before a dot may be the last of a longer expression."""
        sign, receiver = super().before(use)
        is_token = use.parent and use.parent.type == "token_tree"
        return sign, None if is_token and receiver and text(receiver.prev_sibling) == "." else receiver

    def call_of(self, use: Node) -> Arguments | None:
        """Among a macro's tokens, a comma may also stand in a closure's parameters or between type arguments."""
        following = use.next_sibling
        if not (following and following.type == "token_tree"):
            return super().call_of(use)
        tokens = [text(each) for each in following.children if not each.is_extra]
        if tokens[0] != "(":
            return None
        if "|" in tokens or "<" in tokens:
            return Arguments(0, (), True)
        return Arguments(tokens.count(",") + (tokens[-2] not in ("(", ",")))

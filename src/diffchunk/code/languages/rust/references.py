"""References in Rust, where a macro may define what it is given."""

from tree_sitter import Node

from diffchunk.code.facts import Reference, Role
from diffchunk.code.parsing.nodes import ancestors, line_of, text
from diffchunk.code.parsing.references import References

_DEFINING = ("struct", "enum", "union", "trait", "type", "fn", "const", "static", "mod")


class RustReferences(References):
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

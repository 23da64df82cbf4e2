"""References in Kotlin, where a block after a call may or may not count as an argument."""

from tree_sitter import Node

from diffchunk.code.facts import Arguments
from diffchunk.code.parsing.nodes import ancestors, parts, text
from diffchunk.code.parsing.references import References


class KotlinReferences(References):
    ARGUMENT_LISTS = ("value_arguments", "annotated_lambda")
    NAME_WRAPPERS = ("user_type",)
    MAKES = r"([A-Z][\w.]*)(?:<.*>)?"

    def is_bound(self, name: Node) -> bool:
        is_parameter = name.parent and name.parent.type == "class_parameter" and text(name.next_sibling) == ":"
        return bool(is_parameter) or super().is_bound(name)

    def counted(self, listed: Node) -> Arguments:
        if listed.type == "annotated_lambda":
            return Arguments(0, (), True)
        found, following = super().counted(listed), listed.parent.next_sibling if listed.parent else None
        has_more = (following and following.type == "annotated_lambda") or any(
            text(each).startswith("*") for each in parts(listed)
        )
        return found._replace(spread=True) if has_more else found

    def own_type(self, node: Node) -> str:
        """In an extension, `this` is what it extends."""
        function = next((above for above in ancestors(node) if above.type == "function_declaration"), None)
        extended = extended_type(function) if function else ""
        return self.type_name(extended) if extended else super().own_type(node)

    def declared_type(self, name: Node) -> str:
        return next((text(each) for each in parts(name.parent) if each.type in ("user_type", "nullable_type")), "")


def extended_type(definition: Node) -> str:
    """The type before the dot in `fun Cart.total()`."""
    return next((text(each.prev_sibling) for each in definition.children if each.type == "."), "")

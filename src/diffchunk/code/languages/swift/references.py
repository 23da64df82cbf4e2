"""References in Swift, where a closure after a call may or may not count as an argument."""

from collections.abc import Iterator

from tree_sitter import Node

from diffchunk.code.facts import Arguments
from diffchunk.code.parsing.nodes import after, is_field, parts, text
from diffchunk.code.parsing.references import References


class SwiftReferences(References):
    ARGUMENT_LISTS = ("call_suffix", "constructor_suffix")
    NAME_WRAPPERS = ("user_type",)
    MAKES = r"([A-Z][\w.]*)(?:<.*>)?"

    def nodes_of(self, name: str, within: Node | None = None) -> Iterator[Node]:
        """A word such as `each` is a keyword to the grammar, inside the node that makes it a name."""
        return (node if node.is_named else node.parent or node for node in super().nodes_of(name, within))

    def is_name(self, node: Node, start: int, end: int) -> bool:
        is_wrapped = node.parent and node.parent.type == "simple_identifier"
        return super().is_name(node.parent if node.parent and is_wrapped else node, start, end)

    def is_defined(self, name: Node) -> bool:
        """The grammar has a type in the field `name` too, and an extension only uses its type's name."""
        return name.type != "user_type" and super().is_defined(name)

    def is_bound(self, name: Node) -> bool:
        return is_field(name, "bound_identifier") or super().is_bound(name)

    def counted(self, listed: Node) -> Arguments:
        own = parts(listed)
        found = super().counted(own[0]) if own and own[0].type == "value_arguments" else Arguments(0)
        return found._replace(spread=any(each.type != "value_arguments" for each in own))

    def declared_type(self, name: Node) -> str:
        holder = name.parent
        if holder and holder.type == "pattern":
            holder = holder.next_sibling
        is_typed = holder and holder.type in ("parameter", "type_annotation")
        return " ".join(map(text, after(holder, ":"))) if holder and is_typed else ""

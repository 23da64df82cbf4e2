"""Small questions about the nodes of a syntax tree."""

import re
from collections.abc import Iterator

from tree_sitter import Node

_REST_OF_LINE = re.compile(rb"[ \t;]*(?:\r?\n|\Z|//|#)").match
_MAY_HOLD_COMMENT = re.compile(rb"#|/[/*]").search


def text(node: Node | None) -> str:
    return (node.text or b"").decode("utf-8", "replace") if node else ""


def field_text(node: Node, name: str) -> str:
    return text(node.child_by_field_name(name))


def one_line(source: bytes, start: int, end: int) -> str:
    return b" ".join(source[start:end].split()).decode("utf-8", "replace")


def code(source: bytes, nodes: list[Node]) -> str:
    """The text from the first node to the last, on one line and without comments."""
    if not nodes:
        return ""
    start, end = nodes[0].start_byte, nodes[-1].end_byte
    if not _MAY_HOLD_COMMENT(source, start, end):
        return one_line(source, start, end)
    kept, pending = bytearray(source[start:end]), [nodes[0] if len(nodes) == 1 else nodes[0].parent or nodes[0]]
    while pending:
        node = pending.pop()
        if start <= node.start_byte < end and "comment" in node.type:
            kept[node.start_byte - start : node.end_byte - start] = b" " * (node.end_byte - node.start_byte)
        elif node.start_byte < end and node.end_byte > start:
            pending += node.named_children
    return one_line(bytes(kept), 0, len(kept))


def parts(node: Node | None) -> list[Node]:
    """Its named children, without comments and the like."""
    return [child for child in node.named_children if not child.is_extra] if node else []


def after(node: Node, sign: str) -> list[Node]:
    """The children that follow a sign, such as a parameter's default."""
    children = node.children
    at = next((at for at, child in enumerate(children) if child.type == sign), len(children))
    return [child for child in children[at + 1 :] if not child.is_extra]


def ancestors(node: Node) -> Iterator[Node]:
    while parent := node.parent:
        yield (node := parent)


def is_field(node: Node, *fields: str) -> bool:
    """Whether the node fills one of these fields of its parent."""
    parent = node.parent
    return parent is not None and any(node in parent.children_by_field_name(name) for name in fields)


def line_of(node: Node) -> int:
    return node.start_point[0] + 1


def own_lines(node: Node, source: bytes) -> tuple[int, int] | None:
    """The first and last line of a statement without errors, unless other code stands on them too."""
    (first, column), (last, end_column) = node.start_point, node.end_point
    before = source[node.start_byte - column : node.start_byte]
    if node.has_error or before.strip() or (end_column and not _REST_OF_LINE(source, node.end_byte)):
        return None
    return first + 1, last + 1 if end_column else last

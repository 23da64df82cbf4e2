"""From a syntax tree to a `Structure`. This runs in a parser process."""

from collections import defaultdict
from functools import cache

from tree_sitter import Language as Grammar
from tree_sitter import Node, Query, QueryCursor

from diffchunk.code.language import Language
from diffchunk.code.structure import SHORT_STATEMENT, Shape, Structure, pack_shapes, statement_round

_MOST_LEVELS = 255
_BRACKETS_ONLY = "parenthesized_expression"  # The tree already says what such brackets group.


def structure_of(language: Language, grammar: Grammar, root: Node, source: bytes, wanted: list[int]) -> Structure:
    """There are shapes for the `wanted` lines, and for the rest of the short statements that they belong to."""
    lines = source.split(b"\n")
    starts, levels = bytearray(len(lines) + 2), bytearray(len(lines) + 2)
    blocks = QueryCursor(_block_query(language, grammar)).captures(root).get("block", [])
    open_ends: list[int] = []
    for block in sorted(blocks, key=lambda block: (block.start_byte, -block.end_byte)):
        while open_ends and open_ends[-1] <= block.start_byte:
            open_ends.pop()
        open_ends.append(block.end_byte)
        _mark_block(block, min(len(open_ends), _MOST_LEVELS), lines, starts, levels)
    is_wanted = bytearray(len(starts))
    for number in wanted:
        if number < len(is_wanted) and not is_wanted[number]:
            statement = statement_round(starts, number)
            is_short = sum(bool(line.strip()) for line in lines[statement.start - 1 : statement.stop - 1][:99]) <= (
                SHORT_STATEMENT
            )
            first, stop = (statement.start, statement.stop) if is_short else (number, number + 1)
            is_wanted[first:stop] = b"\1" * (stop - first)
    shapes = pack_shapes(_shapes(language, root, is_wanted))
    return Structure(bytes(starts), bytes(levels), _errors(root, len(starts)), shapes)


@cache
def _block_query(language: Language, grammar: Grammar) -> Query:
    kinds = [kind for kind in language.blocks if grammar.id_for_node_kind(kind, True)]
    return Query(grammar, f"[{' '.join(f'({kind})' for kind in kinds)}] @block")


def _mark_block(block: Node, level: int, lines: list[bytes], starts: bytearray, levels: bytearray) -> None:
    first = 0
    statements = block.named_children
    for statement in statements:
        row, column = statement.start_point
        if not lines[row][:column].strip():
            starts[row + 1] = 1
            first = first or row + 1
    if first:
        last = max(first, _last_line(statements[-1]))
        levels[first : last + 1] = bytes([level]) * (last + 1 - first)
        starts[last + 1] = 1
    if block.child_count and (closer := block.child(block.child_count - 1)) and closer.type in ("}", "end"):
        row, column = closer.start_point
        starts[row + 1] |= not lines[row][:column].strip()


def _last_line(node: Node) -> int:
    row, column = node.end_point
    return row + 1 if column else row


def _errors(root: Node, size: int) -> bytes:
    errors, pending = bytearray(size), [root] if root.has_error else []
    while pending:
        node = pending.pop()
        faulty = [child for child in node.children if child.has_error]
        if node.is_error or not faulty:  # A token that is missing may have no node.
            first, last = node.start_point[0] + 1, node.end_point[0] + 1
            errors[first : last + 1] = b"\1" * (last + 1 - first)
        else:
            pending += faulty
    return bytes(errors)


def _shapes(language: Language, root: Node, is_wanted: bytearray) -> dict[int, Shape]:
    nodes: dict[int, list[str]] = defaultdict(list)
    skeletons: dict[int, list[str]] = defaultdict(list)
    levels: dict[int, bytearray] = defaultdict(bytearray)
    blocks = frozenset(language.blocks)
    pending = [(root, 0, 0)]
    while pending:
        node, depth, level = pending.pop()
        line, kind = node.start_point[0] + 1, node.type
        if not is_wanted[line] and is_wanted.find(1, line, node.end_point[0] + 2) < 0:
            continue
        is_named = node.is_named
        if is_named and kind in blocks:
            depth, level = -1, min(level + 1, _MOST_LEVELS)
        elif is_named and "comment" in kind:  # Which node a comment hangs on means nothing.
            nodes[line].append("\0\0")
            continue
        elif is_wanted[line] and kind.strip():
            nodes[line].append(code := chr(min(depth, 0xFFF)) + chr(min(node.kind_id, 0xFFF)))
            levels[line].append(level)
            if is_named and kind != _BRACKETS_ONLY:
                skeletons[line].append(code)
        if node.child_count:
            depth += kind != _BRACKETS_ONLY
            pending += [(child, depth, level) for child in reversed(node.children)]
    return {
        line: Shape("".join(nodes[line]), "".join(skeletons[line]), bytes(levels[line]))
        for line, flag in enumerate(is_wanted)
        if flag
    }

"""The proofs that let lines be folded. Without a parser, or where the tree has an error, there is none."""

from collections.abc import Sequence

from diffchunk.code.structure import Shape
from diffchunk.digest.files import Side


def same_tree(old: Side, olds: Sequence[int], new: Side, news: Sequence[int], deeper: int) -> bool:
    """Whether the lines have the same nodes, leaves and comments, and lie `deeper` blocks further in."""
    if not (old.syntax and new.syntax and (shapes := _shapes(old, olds, new, news, deeper))):
        return False
    before, after = shapes
    if before.nodes != after.nodes or after.levels != _shifted(before.levels, deeper):
        return False
    has_same_text = _unindented(old, olds) == _unindented(new, news)
    if any(side.syntax and any(map(side.syntax.is_read_by_tools, lines)) for side, lines in ((old, olds), (new, news))):
        is_moved = old.file is not new.file or deeper or _exact(old, olds) == _exact(new, news)
        return has_same_text and bool(is_moved)
    if any(map(old.syntax.in_literal, olds)) and [*map(old.ending, olds)] != [*map(new.ending, news)]:
        return False
    return has_same_text or old.syntax.tokens(olds)[0] == new.syntax.tokens(news)[0]


def same_skeleton(old: Side, olds: Sequence[int], new: Side, news: Sequence[int], deeper: int) -> bool:
    """Whether the trees differ only in their leaves, so that spacing and line breaks have changed no meaning."""
    shapes = _shapes(old, olds, new, news, deeper)
    if not (old.syntax and new.syntax and shapes and shapes[0].skeleton == shapes[1].skeleton):
        return False
    return not (any(map(old.syntax.is_read_by_tools, olds)) or any(map(new.syntax.is_read_by_tools, news)))


def same_nesting(old: Side, olds: Sequence[int], new: Side, news: Sequence[int], deeper: int) -> bool:
    """Whether the lines start in a block that lies `deeper` blocks further in."""
    return _shapes(old, olds, new, news, deeper) is not None


def _shapes(old: Side, olds: Sequence[int], new: Side, news: Sequence[int], deeper: int) -> tuple[Shape, Shape] | None:
    """Both shapes, if they are known and start at the expected level."""
    if not (old.syntax and new.syntax and olds and news):
        return None
    before, after = old.syntax.shape(olds), new.syntax.shape(news)
    if not (before and after) or after.levels[:1] != _shifted(before.levels[:1], deeper):
        return None
    return before, after


def _shifted(levels: bytes, deeper: int) -> bytes:
    return bytes((level + deeper) % 256 for level in levels) if deeper else levels


def _unindented(side: Side, numbers: Sequence[int]) -> list[bytes]:
    assert side.syntax
    return [side.line(n) if side.syntax.in_literal(n) else side.line(n).lstrip(b" \t") for n in numbers]


def _exact(side: Side, numbers: Sequence[int]) -> list[bytes]:
    return [side.line(number) + side.ending(number) for number in numbers]

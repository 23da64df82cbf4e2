"""What the families share: finding where a name stands, and following a local variable to its type."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from typing import ClassVar, NamedTuple

from tree_sitter import Node

from diffchunk.symbols.model import IMPORTED, UNKNOWN_VALUE, Arguments, Expression, Import, Outline, Use
from diffchunk.symbols.words import word_spans

UNKNOWN: Expression = (UNKNOWN_VALUE,)

_IS_TEXT = re.compile("string|text|comment").search
_REST_OF_LINE = re.compile(rb"[ \t;]*(?:\r?\n|\Z|//|#)").match
_DEEPEST = 12  # How many variables and steps are followed.


class Binding(NamedTuple):
    """A place that gives a name a meaning within `scope`, which is None at the top of the file."""

    scope: Node | None
    name: Node


def names_in(root: Node, source: bytes, names: Collection[str]) -> Iterator[Node]:
    """The nodes that are exactly one of the names. A word in a string or a comment is part of a larger node."""
    for start, end in sorted(span for name in names for span in word_spans(name.encode(), source)):
        node = root.descendant_for_byte_range(start, end)
        if node and node.byte_range == (start, end) and node.is_named and not _IS_TEXT(node.type):
            yield node


def own_lines(node: Node, source: bytes) -> tuple[int, int] | None:
    """The first and last line of a statement without errors, unless other code stands on them too."""
    (first, column), (last, end_column) = node.start_point, node.end_point
    before = source[node.start_byte - column : node.start_byte]
    if node.has_error or before.strip() or (end_column and not _REST_OF_LINE(source, node.end_byte)):
        return None
    return first + 1, last + 1 if end_column else last


def ancestors(node: Node) -> Iterator[Node]:
    while parent := node.parent:
        yield (node := parent)


def is_field(node: Node, *fields: str) -> bool:
    """Whether the node fills one of these fields of its parent."""
    parent = node.parent
    return parent is not None and any(node in parent.children_by_field_name(name) for name in fields)


class Syntax(ABC):
    """One parsed file."""

    SCOPES: ClassVar[frozenset[str]]

    def __init__(self, root: Node, source: bytes) -> None:
        self.root = root
        self.source = source
        self._imports: list[Import] = []
        self._bindings: dict[str, list[Binding]] = {}

    @abstractmethod
    def read_imports(self, nodes: list[Node], outline: Outline) -> None:
        """Fill in the outline's imports and exports, from the nodes that the query captured as @import."""

    @abstractmethod
    def use_at(self, name: Node) -> Node | None:
        """The expression that ends in this name, or None if the name is being defined or may be absent."""

    @abstractmethod
    def arguments_of(self, use: Node) -> Arguments | None:
        """The arguments, if the expression is called."""

    @abstractmethod
    def steps(self, node: Node, depth: int) -> Expression:
        """An expression as steps. It calls `expression` for the parts, and `variable` for a name."""

    @abstractmethod
    def binding_at(self, name: Node) -> Binding | None:
        """The binding that this name makes, if it makes one."""

    @abstractmethod
    def bound_value(self, bindings: list[Binding], use: Node, depth: int) -> Expression | None:
        """What a name stands for, given its bindings in one scope. None if none of them reaches the use."""

    def uses(self, names: Collection[str], imports: list[Import]) -> list[Use]:
        """Every use of the names, and of what they are imported as."""
        self._imports = imports
        aliases = {found.alias for found in imports if found.name in names and found.alias}
        uses = []
        for name in names_in(self.root, self.source, {*names, *aliases}):
            if use := self.use_at(name):
                uses.append(Use(name.start_point[0] + 1, self.expression(use, 0), self.arguments_of(use)))
        return uses

    def expression(self, node: Node | None, depth: int) -> Expression:
        return self.steps(node, depth + 1) if node and depth < _DEEPEST else UNKNOWN

    def variable(self, node: Node, depth: int) -> Expression:
        """A local name is replaced by what it was set to. A name from the top of the file stays."""
        name = self.text(node)
        if name not in self._bindings:
            found = map(self.binding_at, names_in(self.root, self.source, [name]))
            self._bindings[name] = [binding for binding in found if binding and binding.scope]
        for scope in ancestors(node) if self._bindings[name] else ():
            bindings = [binding for binding in self._bindings[name] if binding.scope == scope]
            if bindings and (value := self.bound_value(bindings, node, depth)):
                return value
        return (name,)

    def imported(self, name: Node) -> Expression:
        """What an import inside a function binds to this name."""
        alias, line = self.text(name), name.start_point[0] + 1
        for index, found in enumerate(self._imports):
            if found.alias == alias and found.line == line:
                return (IMPORTED, str(index))
        return UNKNOWN

    def scope_of(self, node: Node) -> Node | None:
        return next((above for above in ancestors(node) if above.type in self.SCOPES), None)

    def text(self, node: Node | None) -> str:
        return self.source[node.start_byte : node.end_byte].decode("utf-8", "replace") if node else ""

    def field_text(self, node: Node, name: str) -> str:
        return self.text(node.child_by_field_name(name))

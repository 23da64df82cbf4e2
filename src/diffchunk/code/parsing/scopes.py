"""What the exact readers of references share: following a local variable to what it was set to."""

import re
from abc import ABC, abstractmethod
from collections import defaultdict
from functools import cache
from typing import ClassVar, NamedTuple

from tree_sitter import Node

from diffchunk.code.facts import FUNCTIONS, MODULE, UNKNOWN, UNKNOWN_VALUE, Arguments, Expression, Reference, Role
from diffchunk.code.language import Language
from diffchunk.code.parsing.nodes import line_of, text
from diffchunk.code.parsing.references import References

_DEEPEST = 12  # How many variables and steps are followed.
_NEARBY_BYTES = 400
_OTHER_BRANCH = re.compile(r"\b(?:else|elif)\b")


class Binding(NamedTuple):
    """A place that gives a name a meaning within `scope`, which is None at the top of the file."""

    scope: Node | None
    name: Node


class ScopedReferences(References, ABC):
    SCOPES: ClassVar[frozenset[str]]
    PASS_VALUES: ClassVar[tuple[str, ...]]  # The node types whose children are handed on, such as a list of arguments.
    CLASS_TEST: ClassVar[str] = "(?!)"  # A pattern for a test of a variable's class, with those two as groups.

    def __init__(self, language: Language, root: Node, source: bytes) -> None:
        super().__init__(language, root, source)
        self._bindings_in = cache(self._find_bindings)

    @abstractmethod
    def use_at(self, name: Node) -> tuple[Node, Role] | None:
        """The expression that ends in this name, or None if the name is being defined."""

    @abstractmethod
    def arguments_of(self, use: Node) -> Arguments | None:
        """The arguments, if the expression is called."""

    @abstractmethod
    def steps(self, node: Node, depth: int) -> Expression:
        """An expression as steps. It calls `expression` for the parts, and `variable` for a name."""

    @abstractmethod
    def instance_of(self, declared: Node, depth: int) -> Expression:
        """A value of a declared type, if that is one named type."""

    @abstractmethod
    def binding_at(self, name: Node) -> Binding | None:
        """The binding that this name makes, if it makes one."""

    @abstractmethod
    def bound_value(self, bindings: list[Binding], use: Node, depth: int) -> Expression | None:
        """What a name stands for, given its bindings in one scope. None if none of them reaches the use."""

    def is_variable(self, name: Node) -> bool:
        """Whether a name that stands by itself is looked up in the scopes round it."""
        return True

    def reference_at(self, name: Node) -> Reference | None:
        if not (found := self.use_at(name)):
            return None
        use, role = found
        expression = self.expression(use, 0)
        if role is Role.SETS:
            member = expression if expression[1:][-1:] == (text(name),) else (UNKNOWN_VALUE, text(name))
            return Reference(line_of(name), (text(name),) if use == name else member, role=role)
        is_local = use == name and self.is_variable(name) and expression != (text(name),)
        if is_local and not (expression[0] == MODULE and len(expression) <= 3):
            return None
        before = self.source[max(use.start_byte, name.start_byte - 60) : name.start_byte].decode("utf-8", "replace")
        receiver = before.rstrip(".?!() \t\r\n").rpartition(".")[2]
        arguments = self.arguments_of(use)
        holder = use.parent.parent if use.parent and use.parent.type.endswith("_argument") else use.parent
        is_in_call = arguments or (holder and holder.type in self.ARGUMENT_LISTS)
        last_line = (holder if is_in_call and holder else name).end_point[0] + 1
        is_passed = bool(use.parent and use.parent.type in self.PASS_VALUES)
        receiver = (self._tested_class(receiver, use) or receiver) if receiver.isidentifier() else ""
        return Reference(line_of(name), expression, arguments, role, receiver, last_line, is_passed)

    def held_by(self, kind: str, declared: Node | None, value: Node | None) -> Expression:
        found = self.instance_of(declared, 0) if declared else self.expression(None if kind in FUNCTIONS else value, 0)
        return () if found[0] == UNKNOWN_VALUE else found

    def expression(self, node: Node | None, depth: int) -> Expression:
        return self.steps(node, depth + 1) if node and depth < _DEEPEST else UNKNOWN

    def variable(self, node: Node, depth: int) -> Expression:
        """A local name is replaced by what it was set to. A name from the top of the file stays."""
        name, scopes = text(node), self.scopes_of(node)
        for scope in scopes:
            # Most names are set in their nearest scope, which is far quicker to search than the outermost.
            searched = scope if scope == scopes[0] else scopes[-1]
            bindings = self._bindings_in(searched, name).get(scope.id)
            if bindings and (value := self.bound_value(bindings, node, depth)):
                return value
        return (name,)

    def scopes_of(self, node: Node) -> list[Node]:
        """The scopes round a node, from the inside out. Going down to a node is far quicker than going up from it."""
        scopes, above = [], self.root.child_with_descendant(node)
        while above and above != node:
            if above.type in self.SCOPES:
                scopes.append(above)
            above = above.child_with_descendant(node)
        return scopes[::-1]

    def scope_of(self, node: Node) -> Node | None:
        return next(iter(self.scopes_of(node)), None)

    def _tested_class(self, variable: str, use: Node) -> str:
        """The class that the code has just asked a variable to be of. It is a hint, since the answer may be no."""
        before = self.source[max(0, use.start_byte - _NEARBY_BYTES) : use.start_byte].decode("utf-8", "replace")
        tests = [test for test in re.finditer(self.CLASS_TEST, before) if test["variable"] == variable]
        return tests[-1]["class"] if tests and not _OTHER_BRANCH.search(before, tests[-1].end()) else ""

    def _find_bindings(self, within: Node, name: str) -> dict[int, list[Binding]]:
        """The bindings of a name inside a node, by the id of their scope."""
        found = defaultdict(list)
        for binding in map(self.binding_at, self.nodes_of(name, within)):
            if binding and binding.scope:
                found[binding.scope.id].append(binding)
        return found

"""Finding a file's marks and tests with the query in its language's `slips.toml`.

The query can make these captures:

    @function @group @test   A scope, with its @name. A group is a class or a `describe`.
    @tag                     An annotation that makes its function a test.
    @leading                 A node that belongs to the scope after it, such as a decorator.
    @variable                A name that the file gives a meaning of its own.
    @callee                  What a call calls.
    @assertion               An assertion that is not a call.
    @skipped @focused        It declares that a test, a group or the file is skipped, or is alone in being run.
    @annotation              It means @skipped on a test, and something else to other libraries, such as `@Ignore`.
    @skips                   A call that skips the test, or all tests of the group or set-up, in which it is reached.
    @debug                   It is there only for debugging.
    @trap                    The same, but programs keep it on purpose under a condition.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

import tree_sitter
from tree_sitter import Node

from diffchunk.code.language import Language
from diffchunk.code.marks import Kind, Mark, Marks, Test, rules_of
from diffchunk.code.parsing.nodes import ancestors, line_of, one_line, text

_SCOPES = ("test", "group", "function")  # A node that is captured as several of these is the first.
_CALLEE_BYTES = 200
_LAST_WORD = re.compile(r"(\w*)\W*$")
_LIKE_ASSERTION = re.compile(
    r"(?i)assert|expect|verif|check|should|must|ensure|validat|compar|match|raise|throw|fail|fatal|panic|snapshot"
)
# These assertions can't fail.
_ALWAYS_TRUE = re.compile(
    rb"""(?ix) [\w$.:>!\#-]+ [ (]+ (
        true \) \. [\w.]+ \( (true)? \)                          # expect(true).toBe(true)
      | (true | (?P<number>\d+) (\ ==\ | ,\ ? | \)\.\w+\() (?P=number))    # assert True, or assertEqual(1, 1)
        (,\ ? ("[^"]*" | '[^']*'))?                              # A message may follow.
        (\) (?!\.|[ ]?[=!<>]) | [ \t]* (\#|\r?\n|\Z))
    )"""
)
_RETURN = re.compile(rb"\breturn\b")
_SET_UP = re.compile(r"(?i)set_?up(_?(class|method|module|function|suite|test|before_?class|with_?error))?")


@dataclass
class _Scope:
    kind: str
    name: str
    line: int
    start: int
    end: int
    parent: "_Scope | None" = None
    holds_tests: bool = False
    asserts: bool = False
    calls: set[str] = field(default_factory=set)

    def outwards(self) -> Iterator["_Scope"]:
        scope: _Scope | None = self
        while scope:
            yield scope
            scope = scope.parent

    @property
    def full_name(self) -> str:
        return " > ".join(reversed([scope.name for scope in self.outwards()]))


@cache
def _query(language: Language, grammar: tree_sitter.Language) -> tree_sitter.Query:
    return tree_sitter.Query(grammar, rules_of(language).query)


def marks_of(language: Language, grammar: tree_sitter.Language, root: Node, source: bytes) -> Marks:
    return _File(language, grammar, root, source).marks()


class _File:
    def __init__(self, language: Language, grammar: tree_sitter.Language, root: Node, source: bytes) -> None:
        self._rules, self._source = rules_of(language), source
        self._captured: dict[str, set[Node]] = defaultdict(set)
        named: dict[Node, Node] = {}
        for _, match in tree_sitter.QueryCursor(_query(language, grammar)).matches(root):
            for capture, nodes in match.items():
                self._captured[capture].update(nodes)
                if capture in _SCOPES:
                    named[nodes[0]] = match["name"][0]
        self._scopes = sorted(map(self._scope, named, named.values()), key=lambda scope: (scope.start, -scope.end))
        self._starts = [scope.start for scope in self._scopes]
        self._nest_scopes()
        self._note_tests()
        self._note_calls()

    def marks(self) -> Marks:
        captured = self._captured
        own_names = {scope.name for scope in self._scopes if scope.kind == "function"}
        own_names.update(map(text, captured["variable"]))
        skipping = [
            *captured["skipped"],
            *filter(self._is_on_tests, captured["annotation"]),
            *filter(self._skips_test, captured["skips"]),
        ]
        kinds = {
            Kind.SKIPPED: filter(self._is_unconditional, skipping),
            Kind.FOCUSED: captured["focused"],
            Kind.DEBUG: [*captured["debug"], *filter(self._is_unconditional, captured["trap"])],
        }
        found = {self._mark(kind, node) for kind, nodes in kinds.items() for node in nodes}
        marks = [mark for mark in found if mark.text not in own_names]
        owners = [scope.full_name for scope in self._scopes]
        return Marks(sorted(marks, key=lambda mark: (mark.line, mark.kind, mark.text)), self._tests(), owners)

    def _scope(self, node: Node, name: Node) -> _Scope:
        kind, first = next(kind for kind in _SCOPES if node in self._captured[kind]), node
        while (before := first.prev_named_sibling) and before in self._captured["leading"]:
            first = before
        spelled = one_line(self._source, name.start_byte, name.end_byte).strip("\"'`")
        return _Scope(kind, spelled, line_of(name), first.start_byte, node.end_byte)

    def _nest_scopes(self) -> None:
        for before, scope in zip(self._scopes, self._scopes[1:], strict=False):
            scope.parent = next((outer for outer in before.outwards() if scope.start < outer.end), None)

    def _note_tests(self) -> None:
        for tag in self._captured["tag"]:
            if (owner := self._owner(tag)) and owner.kind == "function":
                owner.kind = "test"
        for scope in self._scopes:
            is_local = scope.parent and scope.parent.kind != "group"
            if scope.kind == "function" and not is_local and re.match(self._rules.test_name, scope.name):
                scope.kind = "test"
            for outer in scope.outwards() if scope.kind == "test" else ():
                outer.holds_tests = True

    def _note_calls(self) -> None:
        statements = self._captured["assertion"]
        for node in statements | self._captured["callee"]:
            owner = self._owner(node)
            if not owner or _ALWAYS_TRUE.match(self._source, node.start_byte):
                continue
            # In a chain of calls, the earlier ones are captured by themselves.
            callee = one_line(self._source, max(node.start_byte, node.end_byte - _CALLEE_BYTES), node.end_byte)
            asserts = node in statements or bool(re.search(self._rules.assertion, callee))
            for scope in owner.outwards():
                scope.asserts |= asserts
                if node not in statements:
                    scope.calls.update(_LAST_WORD.findall(callee)[:1])

    def _tests(self) -> list[Test]:
        helpers = [scope for scope in self._scopes if scope.kind == "function"]
        asserting = {scope.name for scope in helpers if scope.asserts}
        while more := {scope.name for scope in helpers if not asserting.isdisjoint(scope.calls)} - asserting:
            asserting |= more
        return [
            Test(
                scope.full_name,
                scope.line,
                scope.asserts,
                scope.asserts or any(name in asserting or _LIKE_ASSERTION.search(name) for name in scope.calls),
                sorted(scope.calls),
            )
            for scope in self._scopes
            if scope.kind == "test"
        ]

    def _owner(self, node: Node) -> _Scope | None:
        """The innermost scope round a node."""
        at = bisect_right(self._starts, node.start_byte)
        around = self._scopes[at - 1].outwards() if at else ()
        return next((scope for scope in around if node.end_byte <= scope.end), None)

    def _is_on_tests(self, node: Node) -> bool:
        owner = self._owner(node)
        if owner and owner.kind == "group":
            return owner.holds_tests or "test" in owner.name.lower()
        return not owner or owner.kind == "test"

    def _skips_test(self, node: Node) -> bool:
        """A helper that skips has its condition where it is called, and an earlier `return` is a condition too."""
        owner = self._owner(node)
        if not owner or not (owner.holds_tests or _SET_UP.fullmatch(owner.name)):
            return False
        return not _RETURN.search(self._source, owner.start, node.start_byte)

    def _is_unconditional(self, node: Node) -> bool:
        return not any(outer.type in self._rules.conditions for outer in ancestors(node))

    def _mark(self, kind: Kind, node: Node) -> Mark:
        owner = self._owner(node)
        return Mark(kind, line_of(node), "".join(text(node).split()).rstrip(";"), owner.full_name if owner else "")

"""From a syntax tree to an outline, by the language's query. This runs in a parser process.

A query can make these captures:

    @definition.KIND  A definition, with @name and maybe @parameters, @type, @bases, @value, @body and @optional.
                      @owner names the type that a method belongs to, where it is written outside it.
                      Of two patterns that capture the same name, the earlier one counts.
    @embedded         A type whose members the enclosing definition takes over.
    @access           A word such as `private` that holds for the definitions after it.
    @scope            A node whose definitions are local.
    @wrapper          A node that belongs to the definition which is its last child. It is quicker than `wrappers`.
    @leading          An attribute or a decorator that belongs to the definition below it.
    @import           A node for the family's reader of imports.
    @reexport         A node whose words are names that the file passes on.
    @literal          Text in which whitespace has meaning.
    @comment

The kind "attribute" is a field that a constructor declares, and "extension" only lends its name to what it holds.
`(#set! members "public")` sets the default for a type's members, and `(#set! public "yes")` for the definition itself.
"""

import re
from array import array
from bisect import bisect_left
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from operator import itemgetter
from sys import intern

from tree_sitter import Node, Query, QueryCursor

from diffchunk.symbols.languages import Language
from diffchunk.symbols.model import FUNCTIONS, TYPES, VARIABLES, Outline, Symbol
from diffchunk.symbols.reuse import Kept, Misread, Parsed, Whole
from diffchunk.symbols.syntax import syntax_for
from diffchunk.symbols.syntax.paths import path_imports

_Captures = dict[str, list[Node]]

_PARTS = frozenset({"name", "parameters", "type", "bases", "value", "body", "optional", "owner"})
_HOLD_MEMBERS, _HOLD_LOCALS = frozenset({*TYPES, "extension"}), frozenset({*FUNCTIONS, *VARIABLES})
_KEPT_WHOLE = frozenset({*FUNCTIONS, *TYPES})
_MEMBERS_PUBLIC = {"public": True, "private": False, None: None}
_VALUE_BYTES = 200
_HEADER_BYTES = 2000
_BRACKETED = re.compile(r"<[^<>]*>|\[[^\[\]]*\]|\([^()]*\)")
_BASE = re.compile(r"(?<![\w$.=])(?!(?:extends|implements|public|protected|private|virtual|by)\b)[\w$.]++(?!\s*=)")
_ABSTRACT = re.compile(r"\babstract(method)?\b")
_PLAIN_NAME = re.compile(r"[\w$]+")
_MAY_HOLD_COMMENT = re.compile(rb"#|/[/*]").search


@dataclass(slots=True)
class _Holder:
    """A definition or a scope that is open while the file is gone through."""

    start: int
    end: int
    index: int  # That of the nearest definition.
    name: str
    kind: str
    local: bool
    public: bool
    members_public: bool | None
    body_end: int = 0  # It is before `end` where one statement defines several names.
    embedded: list[str] = field(default_factory=list)

    @property
    def context(self) -> tuple[object, ...]:
        return self.name, self.kind, self.local, self.public, self.members_public


def outline_of(language: Language, query: Query, root: Node, source: bytes, kept: Sequence[Kept] = ()) -> Parsed:
    """`kept` has the definitions that were blanked before the tree was made."""
    return _Outliner(language, query, root, source).parsed(kept)


class _Outliner:
    def __init__(self, language: Language, query: Query, root: Node, source: bytes) -> None:
        self._language, self._query, self._root, self._source = language, query, root, source
        self._symbols: list[Symbol] = []
        self._wholes: list[Whole] = []
        self._reaches: list[tuple[int, int]] = []  # An offset, and that of something before it which it bears on.
        self._attributes: dict[str, int] = {}  # The start of the class that first had each.
        self._wrapped: dict[int, Node] = {}
        self._lead_starts: dict[int, int] = {}  # The first line of a comment or an attribute, by its last line.
        self._holders = [_Holder(-1, len(source) + 1, -1, "", "file", False, True, None)]
        self._private_name = re.compile(language.private_name).match

    def parsed(self, kept: Sequence[Kept]) -> Parsed:
        literals, comments = array("I"), array("I")
        events: list[tuple[int, int, int, str, Node, _Captures]] = []
        others: dict[str, list[Node]] = {"import": [], "reexport": []}
        for pattern, captures in QueryCursor(self._query).matches(self._root):
            for role in captures:
                if role in _PARTS:
                    continue
                node = captures[role][0]
                if role == "literal":
                    literals.extend(node.byte_range)
                elif role == "comment":
                    comments.extend(node.byte_range)
                    self._note_lead(node)
                elif role.startswith("definition."):
                    events.append((node.start_byte, -node.end_byte, pattern, role[11:], node, captures))
                elif role in ("scope", "access", "embedded"):
                    events.append((node.start_byte, -node.end_byte, 1000, role, node, captures))
                elif role == "wrapper":
                    self._wrapped[node.children[-1].id] = node
                elif role == "leading":
                    self._note_lead(node)
                elif role in others:
                    others[role].append(node)
        events.sort(key=itemgetter(0, 1, 2))
        self._define_all(events, deque(kept))
        outline = Outline(self._symbols.copy(), [], None, "", False, literals.tobytes(), comments.tobytes())
        if others["reexport"]:
            outline.exports = {
                word: word for node in others["reexport"] for word in _PLAIN_NAME.findall(self._text([node]))
            }
        if syntax := syntax_for(self._language):
            syntax(self._root, self._source).read_imports(others["import"], outline)
        else:
            for node in others["import"]:
                outline.imports += path_imports(node, self._source, self._language.imports_name_modules)
        outline.is_open |= self._root.has_error
        self._reaches += [(node.start_byte, -1) for nodes in others.values() for node in nodes]
        return Parsed(self._source, outline, self._symbols, [] if kept else self._self_contained())

    def _self_contained(self) -> list[Whole]:
        self._reaches.sort()
        offsets, reaches = [offset for offset, _ in self._reaches], [reach for _, reach in self._reaches]
        return [
            whole
            for whole in self._wholes
            for inside in [reaches[bisect_left(offsets, whole.start) : bisect_left(offsets, whole.end)]]
            if not inside or min(inside) >= whole.start
        ]

    def _holder_at(self, offset: int) -> _Holder:
        while self._holders[-1].end <= offset:
            self._close(self._holders.pop())
        return self._holders[-1]

    def _take_over(self, kept: Kept) -> None:
        holder = self._holder_at(kept.start)
        attributes = dict.fromkeys([symbol.name for symbol in kept.symbols if not symbol.end], kept.start)
        if holder.context != kept.before.context or not self._attributes.keys().isdisjoint(attributes):
            raise Misread
        self._attributes |= attributes
        line = kept.symbols[0].end + kept.lines_down - self._source.count(b"\n", kept.start, kept.end)
        self._symbols += kept.moved_symbols(len(self._symbols), holder.index, self._with_lead(line))

    def _with_lead(self, line: int) -> int:
        """The first line of the comments and attributes that stand right above a line."""
        while line - 1 in self._lead_starts:
            line = self._lead_starts[line - 1]
        return line

    def _define_all(self, events: list[tuple[int, int, int, str, Node, _Captures]], kept: deque[Kept]) -> None:
        named: set[int] = set()
        holders = self._holders
        for start, _, pattern, role, node, captures in events:
            while kept and kept[0].start <= start:
                self._take_over(kept.popleft())
            holder = holders[-1] if holders[-1].end > start else self._holder_at(start)
            if start < holder.body_end and holder.local and role in ("variable", "constant"):
                continue
            if role in ("access", "embedded"):
                self._reaches.append((start, holder.start))
            if role == "scope":
                if not holder.local and not (
                    node.type == "class" and holder.kind == "class" and holder.end <= node.end_byte + 1
                ):
                    holders.append(
                        _Holder(
                            start, node.end_byte, holder.index, holder.name, "scope", True, False, None, node.end_byte
                        )
                    )
            elif role == "access":
                holder.members_public = self._text([node]) != "private"
            elif role == "embedded":
                holder.embedded += _base_names(self._text([node]))
            elif role == "attribute":
                self._define_attribute(node, captures)
            elif (at := captures["name"][0].start_byte) not in named:
                named.add(at)
                self._define(role, node, captures, _settings(self._query, pattern))
        for left in kept:
            self._take_over(left)
        while holders:
            self._close(holders.pop())

    def _define(self, kind: str, node: Node, captures: _Captures, settings: dict[str, str | None]) -> None:
        language, holders = self._language, self._holders
        body_end = node.end_byte if kind in FUNCTIONS else 0
        node = self._wrapped.get(node.id, node)
        while language.wrappers and kind != "macro" and (above := node.parent) and above.type in language.wrappers:
            node = above
        start, end = node.byte_range
        while len(holders) > 1 and holders[-1].start >= start:  # One statement can define several names.
            self._close(holders.pop())
        holder = holders[-1]
        if kind in ("variable", "constant") and holder.local:
            return
        name_node = captures["name"][0]
        name_start = name_node.start_byte
        name = _name(self._span(name_start, captures["name"][-1].end_byte), kind)
        if "owner" in captures:
            name = f"{_name(self._text(captures['owner']), 'extension')}.{name}"
        header = self._span(max(start, name_start - _HEADER_BYTES), name_start) if start < name_start else ""
        in_type = holder.kind in _HOLD_MEMBERS or "." in name
        if kind == "function" and in_type:
            kind = "method"
        elif kind == "variable":
            kind = "field" if in_type else "constant" if _is_constant(name, header) else "variable"
        public = self._is_public(name, header, holder, "public" in settings)
        qualified = f"{holder.name}.{name}" if holder.name else name
        members = _MEMBERS_PUBLIC[settings.get("members")]
        if kind == "extension":
            members = True if _access(language, header) else members
            holders.append(_Holder(start, end, holder.index, qualified, kind, holder.local, holder.public, members))
            return
        first, (last, column) = self._with_lead(node.start_point[0] + 1), node.end_point
        # A comment at its end may lead the next definition.
        if kind in _KEPT_WHOLE and not holder.local and last + 1 not in self._lead_starts:
            self._wholes.append(Whole(start, end, len(self._symbols), holder.context))
        unfinished = holder.kind == "interface" and not captures.keys() & {"body", "optional"} and kind not in TYPES
        required = unfinished or (kind == "method" and "abstract" in header and bool(_ABSTRACT.search(header)))
        parameters = "" if kind in FUNCTIONS else None
        if "parameters" in captures:
            parameters = intern(self._code(captures["parameters"]))
        bases = tuple(_base_names(self._code(captures["bases"]))) if "bases" in captures else ()
        self._symbols.append(
            Symbol(
                name=intern(qualified),  # Both sides of a change have mostly the same texts.
                kind=intern(kind),
                line=name_node.start_point[0] + 1,
                start=first,
                end=last + 1 if column else last,
                parent=holder.index,
                public=public,
                local=holder.local,
                header=intern(header),
                parameters=parameters,
                type=self._type(captures),
                bases=bases,
                value=self._value(captures),
                required=required,
            )
        )
        is_local = holder.local or kind in _HOLD_LOCALS
        holders.append(
            _Holder(start, end, len(self._symbols) - 1, qualified, kind, is_local, public, members, body_end)
        )

    def _define_attribute(self, node: Node, captures: _Captures) -> None:
        """A field that is declared in a constructor's body or among its parameters."""
        holders = [holder for holder in self._holders if holder.kind not in ("scope", *VARIABLES)]
        if holders[-1].name.rpartition(".")[2] in self._language.constructors:
            holders.pop()
        holder, short_name = holders[-1], self._text(captures["name"])
        name = f"{holder.name}.{short_name}"
        self._reaches.append((node.start_byte, self._attributes.get(name, holder.start)))
        if holder.kind != "class" or holder.local or name in self._attributes:
            return
        self._attributes[name] = holder.start
        line, header = node.start_point[0] + 1, self._span(node.start_byte, captures["name"][0].start_byte)
        public = self._is_public(short_name, header, holder, False)
        signature = ("", None, self._type(captures), (), self._value(captures))
        self._symbols.append(
            Symbol(intern(name), "field", line, line, 0, holder.index, public, False, *signature, False)
        )

    def _is_public(self, name: str, header: str, holder: _Holder, always: bool) -> bool:
        if holder.local or not holder.public or (access := _access(self._language, header)) is False:
            return False
        if any(map(self._private_name, name.split("."))) if "." in name else self._private_name(name):
            return False
        if always or access:
            return True
        return self._language.public_by_default if holder.members_public is None else holder.members_public

    def _close(self, holder: _Holder) -> None:
        if holder.embedded and holder.kind in TYPES:
            symbol = self._symbols[holder.index]
            self._symbols[holder.index] = symbol._replace(bases=(*symbol.bases, *holder.embedded))

    def _note_lead(self, node: Node) -> None:
        (first, indentation), (last, column), (start, end) = node.start_point, node.end_point, node.byte_range
        starts_line = not self._source[start - indentation : start].strip()
        if starts_line and (not column or self._source[end : end + 1] in b"\r\n"):
            self._lead_starts[last + 1 if column else last] = first + 1

    def _type(self, captures: _Captures) -> str:
        return intern(self._code(captures["type"]).removeprefix(":").lstrip()) if "type" in captures else ""

    def _value(self, captures: _Captures) -> str:
        if "value" not in captures:
            return ""
        start, end = captures["value"][0].byte_range
        return intern(self._span(start, min(end, start + _VALUE_BYTES)))

    def _code(self, nodes: list[Node]) -> str:
        """The text from the first node to the last, on one line and without comments."""
        start, end = nodes[0].start_byte, nodes[-1].end_byte
        text = self._source[start:end]
        if _MAY_HOLD_COMMENT(text):
            for comment in reversed(
                _comments_in(nodes[0] if len(nodes) == 1 else nodes[0].parent or nodes[0], start, end)
            ):
                text = text[: comment.start_byte - start] + text[comment.end_byte - start :]
        return b" ".join(text.split()).decode("utf-8", "replace")

    def _text(self, nodes: list[Node]) -> str:
        return self._span(nodes[0].start_byte, nodes[-1].end_byte)

    def _span(self, start: int, end: int) -> str:
        return b" ".join(self._source[start:end].split()).decode("utf-8", "replace")


@cache
def _settings(query: Query, pattern: int) -> dict[str, str | None]:
    return query.pattern_settings(pattern)


@lru_cache(1024)
def _access(language: Language, header: str) -> bool | None:
    """Whether the text before a name makes it public or private, if it says."""
    if re.search(language.private_header, header):
        return False
    return True if re.search(language.public_header, header) else None


def _is_constant(name: str, header: str) -> bool:
    return "const" in header.split() or (name.isupper() and len(name) > 1)


def _comments_in(node: Node, start: int, end: int) -> list[Node]:
    found, pending = [], [node]
    while pending:
        node = pending.pop()
        if node.start_byte < end and node.end_byte > start:
            if "comment" in node.type:
                found.append(node)
            else:
                pending += reversed(node.named_children)
    return found


def _name(text: str, kind: str) -> str:
    """`Stack<T>::push` is Stack.push, and the type `*List[T]` is List."""
    if text.isidentifier() or _PLAIN_NAME.fullmatch(text):
        return text
    if text.startswith(("[", "'", '"', "`")):  # A computed or quoted name is one name, whatever it holds.
        return text.strip("'\"`").replace(".", "·")
    if kind in ("extension", "class") or ("::" in text and "operator" not in text):
        text = _without_brackets(text).rpartition(" ")[2] or text
    return text.replace("::", ".").lstrip("*&:.") or text


def _base_names(text: str) -> list[str]:
    if text.startswith("(") and text.endswith(")"):
        text = text[1:-1]
    text = re.sub(r"(?<=[\w>\]])\(", "?(", text) if "(" in text and not text.endswith("()") else text
    return [name.lstrip(".") for name in _BASE.findall(_without_brackets(text.replace("::", ".").replace("\\", ".")))]


def _without_brackets(text: str) -> str:
    while (shorter := _BRACKETED.sub("", text)) != text:
        text = shorter
    return text

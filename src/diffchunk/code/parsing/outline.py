"""From a syntax tree to an outline, by the language's query.

A query can make these captures:

    @definition.KIND  A definition, with @name and maybe @parameters, @type, @bases, @value, @body and @optional.
                      @owner names the type that a method belongs to, where it is written outside it.
                      Of two patterns that capture the same name, the earlier one counts.
    @embedded         A type whose members the enclosing definition takes over.
    @access           A word such as `private` that holds for the definitions after it.
    @scope            A node whose definitions are local.
    @wrapper          A node that belongs to the definition which is its last child. It is quicker than `wrappers`.
    @leading          An attribute or a decorator that belongs to the definition below it.
    @import           A node for the language's reader of imports.
    @package          The name of the package or namespace that the file is in.
    @literal          Text in which whitespace has meaning.
    @comment

The kind "attribute" is a field that a constructor declares, and "extension" only lends its name to what it holds.
`(#set! members "public")` sets the default for a type's members, and `(#set! public "yes")` for the definition itself.
A variable with that setting has members too: the functions that stand right in its @value.
`(#set! modifier "override")` gives a modifier to a definition, or to all members of an extension.
"""

import re
from array import array
from dataclasses import dataclass, field
from functools import cache
from operator import itemgetter

from tree_sitter import Node, Query, QueryCursor

from diffchunk.code.facts import FUNCTIONS, TYPES, VARIABLES, Generics, Outline, Signature, Symbol
from diffchunk.code.language import Language
from diffchunk.code.parsing.declarations import Captures, Declarations
from diffchunk.code.parsing.nodes import code, line_of, one_line
from diffchunk.code.parsing.references import References

_PARTS = frozenset({"name", "parameters", "type", "bases", "value", "body", "optional", "owner"})
_HOLD_MEMBERS, _HOLD_LOCALS = frozenset({*TYPES, "extension"}), frozenset({*FUNCTIONS, *VARIABLES})
_MEMBERS_PUBLIC = {"public": True, "private": False, None: None}
_VALUE_BYTES = 200
_HEADER_BYTES = 2000
_DEEPEST = 100
_BRACKETED = re.compile(r"<[^<>]*>|\[[^\[\]]*\]|\([^()]*\)")
_BASE = re.compile(
    r"(?<![\w$.=])(?!(?:extends|implements|public|protected|private|virtual|by)(?![\w.]))[\w$.]++(?!\s*=)"
)
_PLAIN_NAME = re.compile(r"[\w$]+")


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
    members_public: bool | None = None
    body_end: int = 0  # It is before `end` where one statement defines several names.
    members_in: Node | None = None  # This is the value of a variable that has members.
    generics: Generics | None = None
    lent: tuple[str, ...] = ()  # The modifiers that an extension gives to its members.
    lent_bases: tuple[str, ...] = ()  # What an extension implements.
    embedded: list[str] = field(default_factory=list)


def outline_of(language: Language, query: Query, references: References) -> Outline:
    return _Outliner(language, query, references).outline()


class _Outliner:
    def __init__(self, language: Language, query: Query, references: References) -> None:
        self._language, self._query, self._references = language, query, references
        self._root, self._source = references.root, references.source
        self._declarations = language.own("declarations", Declarations)(references)
        self._symbols: list[Symbol] = []
        self._bodies = array("I")
        self._attributes: dict[str, int] = {}  # The index of each one's symbol.
        self._wrapped: dict[int, Node] = {}
        self._lead_starts: dict[int, int] = {}  # The first line of a comment or an attribute, by its last line.
        self._leading: list[Node] = []  # The attributes since the last definition.
        self._holders = [_Holder(-1, len(self._source) + 1, -1, "", "file", False, True)]
        self._private_name = re.compile(language.private_name).match
        # Most headers and parameter lists are like many others, so each is read once.
        self._modifiers: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {}
        self._signatures: dict[str, Signature] = {}

    def outline(self) -> Outline:
        outline, literals, comments, imports = Outline(), array("I"), array("I"), []
        events: list[tuple[int, int, int, str, Node, Captures]] = []
        for pattern, captures in QueryCursor(self._query).matches(self._root):
            for role in captures.keys() - _PARTS:
                node = captures[role][0]
                if role == "literal":
                    literals.extend(node.byte_range)
                elif role == "comment":
                    comments.extend(node.byte_range)
                elif role == "wrapper":
                    self._wrapped[node.children[-1].id] = node
                elif role == "import":
                    imports.append(node)
                elif role == "package":
                    outline.package = outline.package or self._text([node])
                elif not role.startswith("_"):
                    order = pattern if role.startswith("definition.") else 1000
                    events.append(
                        (node.start_byte, -node.end_byte, order, role.removeprefix("definition."), node, captures)
                    )
                if role in ("comment", "leading"):
                    self._note_lead(node)
        events.sort(key=itemgetter(0, 1, 2))
        self._define_all(events)
        outline.symbols, outline.literals, outline.comments = self._symbols, literals.tobytes(), comments.tobytes()
        self._declarations.read_imports(imports, outline)
        outline.is_open |= self._root.has_error
        outline.bodies = self._bodies.tobytes()
        return outline

    def _define_all(self, events: list[tuple[int, int, int, str, Node, Captures]]) -> None:
        named: set[int] = set()
        holders = self._holders
        for start, _, pattern, role, node, captures in events:
            while holders[-1].end <= start:
                self._close(holders.pop())
            holder = holders[-1]
            if len(holders) > _DEEPEST:
                raise RecursionError
            if start < holder.body_end and holder.local and role in ("variable", "constant"):
                continue
            if role == "scope":
                is_own_body = node.type == "class" and holder.kind == "class" and holder.end <= node.end_byte + 1
                if not (holder.local or is_own_body or node == holder.members_in):
                    end = node.end_byte
                    holders.append(_Holder(start, end, holder.index, holder.name, "scope", True, False, body_end=end))
            elif role == "leading":
                self._leading.append(node)
            elif role == "access":
                holder.members_public = self._text([node]) != "private"
            elif role == "embedded":
                holder.embedded += _base_names(self._text([node]))
            elif role == "attribute":
                self._define_attribute(node, captures)
            elif (at := captures["name"][0].start_byte) not in named:
                named.add(at)
                self._define(role, node, captures, _settings(self._query, pattern))
        while holders:
            self._close(holders.pop())

    def _define(self, kind: str, own: Node, captures: Captures, settings: dict[str, str | None]) -> None:
        language, holders = self._language, self._holders
        nodes = [self._wrapped[own.id], own] if own.id in self._wrapped else [own]
        while language.wrappers and kind != "macro" and (above := nodes[0].parent) and above.type in language.wrappers:
            nodes.insert(0, above)
        start, end = nodes[0].byte_range
        while len(holders) > 1 and holders[-1].start >= start:  # One statement can define several names.
            self._close(holders.pop())
        holder = holders[-1]
        if kind in ("variable", "constant") and holder.local:
            return
        name_node = captures["name"][0]
        name = _name(one_line(self._source, name_node.start_byte, captures["name"][-1].end_byte), kind)
        if "owner" in captures:
            name = f"{_name(self._text(captures['owner']), 'extension')}.{name}"
        first = self._with_lead(line_of(nodes[0]))
        header, modifiers, decorators = self._header(nodes, name_node, first)
        modifiers += (*holder.lent, *filter(None, [settings.get("modifier")]))
        in_type = holder.kind in _HOLD_MEMBERS or "." in name or holder.members_in is not None
        if kind == "function" and in_type:
            kind = "method"
        elif kind == "variable":
            is_constant = "const" in modifiers or (name.isupper() and len(name) > 1)
            kind = "field" if in_type else "constant" if is_constant else "variable"
        public = self._is_public(name, modifiers, holder, "public" in settings)
        qualified = f"{holder.name}.{name}" if holder.name else name
        opened = _Holder(start, end, holder.index, qualified, kind, holder.local, holder.public)
        opened.members_public = _MEMBERS_PUBLIC[settings.get("members")]
        opened.generics = self._generics(kind, nodes, holder)
        bases = tuple(_base_names(code(self._source, captures["bases"]))) if "bases" in captures else ()
        holders.append(opened)
        if kind == "extension":
            opened.members_public = self._access(modifiers) or opened.members_public
            opened.lent, opened.lent_bases = tuple(filter(None, [settings.get("modifier")])), bases
            return
        last, column = nodes[0].end_point
        parameters = code(self._source, captures["parameters"]) if "parameters" in captures else None
        if parameters is not None and parameters not in self._signatures:
            self._signatures[parameters] = self._declarations.signature(captures["parameters"])
        unfinished = holder.kind == "interface" and not captures.keys() & {"body", "optional"} and kind not in TYPES
        symbol = Symbol(
            name=qualified,
            kind=kind,
            line=line_of(name_node),
            start=first,
            end=last + 1 if column else last,
            parent=holder.index,
            public=public,
            local=holder.local,
            header=header,
            parameters="" if parameters is None and kind in FUNCTIONS else parameters,
            type=self._type(captures),
            bases=bases or holder.lent_bases,
            value=self._value(captures),
            required=unfinished or (kind == "method" and "abstract" in modifiers),
            signature=self._signatures[parameters] if parameters is not None else (),
            modifiers=modifiers,
            decorators=decorators,
            generics=opened.generics,
            holds=() if holder.local else self._holds(kind, captures),
        )
        self._symbols.append(self._declarations.completed(symbol, own, captures))
        opened.index, opened.public, opened.local = len(self._symbols) - 1, public, holder.local or kind in _HOLD_LOCALS
        if kind in VARIABLES and "members" in settings:
            opened.members_in, opened.local = captures["value"][0], holder.local
        if kind in FUNCTIONS and not holder.local and (body := _body(nodes, captures)) and self._can_be_emptied(body):
            self._bodies.extend(body.byte_range)
        opened.body_end = own.end_byte if kind in FUNCTIONS else 0

    def _can_be_emptied(self, body: Node) -> bool:
        """Sure alarms rest on the references of a resolved language, so there the whole file must be free of errors."""
        if self._language.is_resolved:
            return not self._root.has_error
        return not body.has_error and self._source.startswith(b"{", body.start_byte)

    def _define_attribute(self, node: Node, captures: Captures) -> None:
        """A field that is declared in a constructor's body or among its parameters."""
        holders = [holder for holder in self._holders if holder.kind not in ("scope", *VARIABLES)]
        in_constructor = self._language.is_constructor(holders[-1].name)
        holder = holders[-2] if len(holders) > 1 and holders[-1].kind in FUNCTIONS else holders[-1]
        name = f"{holder.name}.{self._text(captures['name'])}"
        if holder.kind != "class" or holder.local:
            return
        if (index := self._attributes.get(name)) is not None:
            known = self._symbols[index]
            if known.holds and not known.type and known.holds != self._holds("field", captures):
                self._symbols[index] = known._replace(holds=())  # It is set to several things.
        elif in_constructor or holder is holders[-1]:
            self._attributes[name], line = len(self._symbols), line_of(node)
            modifiers = self._declarations.modifiers([node], captures["name"][0])[0]
            public = self._is_public(self._text(captures["name"]), modifiers, holder, False)
            declared = ("", None, self._type(captures), (), self._value(captures), False, (), modifiers)
            holds = self._holds("field", captures)
            self._symbols.append(
                Symbol(name, "field", line, line, 0, holder.index, public, False, *declared, holds=holds)
            )

    def _header(self, nodes: list[Node], name: Node, first_line: int) -> tuple[str, tuple[str, ...], tuple[str, ...]]:
        """The text before a name, and the modifiers and decorators in it or right above it."""
        header = one_line(self._source, max(nodes[0].start_byte, name.start_byte - _HEADER_BYTES), name.start_byte)
        if header not in self._modifiers or name.start_byte - nodes[0].start_byte > _HEADER_BYTES:
            self._modifiers[header] = self._declarations.modifiers(nodes, name)
        modifiers, decorators = self._modifiers[header]
        above, self._leading = [node for node in self._leading if line_of(node) >= first_line], []
        return header, modifiers, (*map(self._declarations.decorator, above), *decorators)

    def _generics(self, kind: str, nodes: list[Node], holder: _Holder) -> Generics | None:
        if not self._language.checks_types or holder.local:
            return None
        found = self._declarations.generics([] if kind in VARIABLES else nodes, holder.generics)
        if found and holder.generics and holder.kind == "extension":  # Its bounds hold for each of its members.
            return found._replace(bounds=holder.generics.bounds + found.bounds)
        return found

    def _holds(self, kind: str, captures: Captures) -> tuple[str, ...]:
        declared, value = (captures[part][0] if part in captures else None for part in ("type", "value"))
        return self._references.held_by(kind, declared, value) if declared or value else ()

    def _is_public(self, name: str, modifiers: tuple[str, ...], holder: _Holder, always: bool) -> bool:
        if holder.local or not holder.public or (access := self._access(modifiers)) is False:
            return False
        if any(map(self._private_name, name.split("."))):
            return False
        if always or access:
            return True
        return self._language.public_by_default if holder.members_public is None else holder.members_public

    def _access(self, modifiers: tuple[str, ...]) -> bool | None:
        """Whether they make a definition public or private, if they say."""
        if any(word in self._language.private_modifiers for word in modifiers):
            return False
        return any(word in self._language.public_modifiers for word in modifiers) or None

    def _close(self, holder: _Holder) -> None:
        if holder.embedded and holder.kind in TYPES:
            symbol = self._symbols[holder.index]
            self._symbols[holder.index] = symbol._replace(bases=(*symbol.bases, *holder.embedded))

    def _note_lead(self, node: Node) -> None:
        (first, indentation), (last, column), (start, end) = node.start_point, node.end_point, node.byte_range
        starts_line = not self._source[start - indentation : start].strip()
        if starts_line and (not column or self._source[end : end + 1] in b"\r\n"):
            self._lead_starts[last + 1 if column else last] = first + 1

    def _with_lead(self, line: int) -> int:
        """The first line of the comments and attributes that stand right above a line."""
        while line - 1 in self._lead_starts:
            line = self._lead_starts[line - 1]
        return line

    def _type(self, captures: Captures) -> str:
        return code(self._source, captures["type"]).removeprefix(":").lstrip() if "type" in captures else ""

    def _value(self, captures: Captures) -> str:
        if "value" not in captures:
            return ""
        start, end = captures["value"][0].byte_range
        return one_line(self._source, start, min(end, start + _VALUE_BYTES))

    def _text(self, nodes: list[Node]) -> str:
        return one_line(self._source, nodes[0].start_byte, nodes[-1].end_byte)


@cache
def _settings(query: Query, pattern: int) -> dict[str, str | None]:
    return query.pattern_settings(pattern)


def _body(nodes: list[Node], captures: Captures) -> Node | None:
    """In C, the body of a function belongs to a wrapper of what is captured."""
    if "body" in captures:
        return captures["body"][0]
    return next(filter(None, (wrapper.child_by_field_name("body") for wrapper in nodes[:-1])), None)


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

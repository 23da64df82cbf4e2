"""Finding the references to a name in a syntax tree.

This class reads any language by the signs that most of them share. `scopes.py` is the start for an exact reader.
"""

import re
from collections.abc import Iterator
from functools import cache
from itertools import islice, takewhile
from typing import ClassVar

from tree_sitter import Node

from diffchunk.code.facts import INSTANCE, SUPER, UNKNOWN, Arguments, Expression, Reference, Role
from diffchunk.code.language import Language
from diffchunk.code.parsing.nodes import after, ancestors, field_text, is_field, line_of, parts, text
from diffchunk.code.words import word_spans

_IS_TEXT = re.compile("string|text|comment").search
_DEFINES = re.compile(r"declar|definition|_item$|method$|^class$|^module$|specifier|^enum|^preproc_.*def$").search
_BINDS = re.compile(
    r"parameter|pattern|(variable|let|field|property)_decla|_declarator|^declaration$|for_?(each|_st)"
).search
_IS_FUNCTION = re.compile(
    r"^(function|(singleton_)?method|(secondary_|compact_)?constructor|destructor|(de)?init|[gs]etter|accessor|indexer"
    r"|(conversion_)?operator|subscript|computed_property|(static|anonymous)_initializer|lambda_(literal|expression))"
    r"(_(item|definition|declaration))?$"
).match
_IS_TYPE = re.compile(
    r"^(class|module|impl|trait|struct|enum|interface|object|record|protocol)(_\w+)?(?<!_body)$"
).match
_IS_IMPORT = re.compile(r"^(import|us(e|ing)_d|namespace_use_decl|package_)").match
_TYPE_NAME = re.compile(r"(?:[&*?]|'?[a-z]+ )*(?:\w*(?:::|[.\\]))*([A-Za-z_]\w*)(?:<(.*)>)?[?*& ]*", re.DOTALL)
_SAYS_NO_TYPE = re.compile(r"var|auto|Self|self|[A-Z]\d?").fullmatch  # A single letter is a type parameter.
_IS_TYPE_PARAMETER = re.compile(r"type_parameter(_declaration)?$").search
_PATH_SIGNS = ("::", "\\")


class References:
    """One parsed file."""

    SPREADS: ClassVar[tuple[str, ...]] = ()  # The node types of arguments that stand for any number.
    ARGUMENT_LISTS: ClassVar[tuple[str, ...]] = ("arguments", "argument_list")
    NAME_WRAPPERS: ClassVar[tuple[str, ...]] = ("generic_type",)  # The node types that add type arguments to a name.
    SELF: ClassVar[tuple[str, ...]] = ("this", "self", "Self")
    MEMBER_SIGNS: ClassVar[tuple[str, ...]] = (".", "?.", "&.")
    SUPER: ClassVar[str] = "super"
    POINTERS: ClassVar[tuple[str, ...]] = ()  # The generic types that have the members of what they hold.
    MAKES: ClassVar[str] = (
        r"new (.+)"  # A pattern for a constructor's call without its arguments. Its group is the type.
    )

    def __init__(self, language: Language, root: Node, source: bytes) -> None:
        self.language, self.root, self.source = language, root, source
        self._declarations_of, self._reach = cache(self._find_declarations), cache(_reach_of)
        self._fields_called, self._generic_in = cache(self._find_fields), cache(self._find_generic_spans)

    def to(self, name: str) -> list[Reference]:
        return [reference for node in self.nodes_of(name) if (reference := self.reference_at(node))]

    def nodes_of(self, name: str, within: Node | None = None) -> Iterator[Node]:
        """The nodes that are exactly this name. A word in a string or a comment is part of a larger node."""
        for start, end in word_spans(name.encode(), self.source, *(within or self.root).byte_range):
            node = self.root.descendant_for_byte_range(start, end)
            if node and self.is_name(node, start, end):
                yield node

    def is_name(self, node: Node, start: int, end: int) -> bool:
        return node.byte_range == (start, end) and node.is_named and not _IS_TEXT(node.type)

    def held_by(self, kind: str, declared: Node | None, value: Node | None) -> Expression:
        """What a definition with this declared type and this value holds, returns or stands for, if that is plain."""
        return ()

    def reference_at(self, name: Node) -> Reference | None:
        """It is None where the name is being defined, or means a local variable."""
        use = name
        while use.parent and use.parent.type in self.NAME_WRAPPERS and use.parent.named_children[0] == use:
            use = use.parent
        if self.is_defined(use) or any(_IS_IMPORT(above.type) for above in ancestors(use)):
            return None
        sign, receiver = self.before(use)
        if not sign and (
            self.is_variable(use) or any(name.start_byte in span for span in self._generic_in(text(name)))
        ):
            return None
        start = self._receiver(receiver, sign) if sign else ()
        is_on_type = start and start != UNKNOWN and start[-1] not in (INSTANCE, SUPER)
        last_word = start[-1:] if is_on_type else re.findall(r"\w+", text(receiver)[-60:])[-1:]
        return Reference(line_of(name), (*start, text(name)), self.call_of(use), Role.USE, "".join(last_word))

    def keyword_of(self, argument: Node) -> str:
        """The name that an argument is given by, if any."""
        own = parts(argument) if argument.type.endswith("argument") else []
        return text(own[0]) if len(own) > 1 and text(own[0].next_sibling) in (":", "=") else ""

    def is_defined(self, name: Node) -> bool:
        """Whether the name is given here to a definition, a variable or an argument."""
        parent = name.parent
        if not parent or parent.type.endswith(("argument", "argument_label")):
            return bool(parent and (parent.type.endswith("label") or text(name.next_sibling) in (":", "=")))
        return bool(_DEFINES(parent.type) and is_field(name, "name", "declarator")) or self.is_bound(name)

    def is_bound(self, name: Node) -> bool:
        """Whether it is where a variable, a field or a parameter gets its name."""
        parent = name.parent
        if not parent or "type" in name.type or not _BINDS(parent.type) or parent.type == "function_declarator":
            return False
        has_fields = any(parent.field_name_for_child(at) for at in range(parent.child_count))
        is_first = parent.type.endswith("parameters") or name == next(iter(parts(parent)), None)
        return is_field(name, "name", "declarator", "pattern", "left", "bound_identifier") if has_fields else is_first

    def is_variable(self, name: Node) -> bool:
        """Whether a name that stands alone is that of a local variable."""
        return bool(self._local(name))

    def before(self, use: Node) -> tuple[str, Node | None]:
        """The sign that joins a name to what stands before it, and that node."""
        sign = use.prev_sibling
        if not sign or text(sign) not in (*_PATH_SIGNS, *self.MEMBER_SIGNS):
            return "", None
        receiver = sign.prev_sibling or (use.parent.prev_sibling if use.parent else None)
        return text(sign), receiver.prev_sibling if receiver and text(receiver) == "?" else receiver

    def call_of(self, use: Node) -> Arguments | None:
        """The arguments, if the name is called."""
        while not use.next_sibling and use.parent:
            use = use.parent
        following = use.next_sibling
        if following and following.type == "type_arguments":
            following = following.next_sibling
        return self.counted(following) if following and following.type in self.ARGUMENT_LISTS else None

    def counted(self, listed: Node) -> Arguments:
        given = parts(listed)
        keywords = tuple(filter(None, map(self.keyword_of, given)))
        spread = sum(each.type in self.SPREADS or text(each).startswith("...") for each in given)
        return Arguments(len(given) - len(keywords) - spread, keywords, bool(spread))

    def own_type(self, node: Node) -> str:
        """The name of the type that `this` has at a node."""
        owner = next((above for above in ancestors(node) if _IS_TYPE(above.type)), None)
        return self.type_name(field_text(owner, "name") or field_text(owner, "type")) if owner else ""

    def type_name(self, written: str) -> str:
        """`&mut shop::Cart<T>` is Cart. It is empty if the text names no single type."""
        while (named := _TYPE_NAME.fullmatch(written)) and named[1] in self.POINTERS and named[2]:
            written = named[2]
        return named[1] if named and not _SAYS_NO_TYPE(named[1]) else ""

    def declared_type(self, name: Node) -> str:
        """The type that stands with a variable's name, as it is written."""
        return next(filter(None, (field_text(above, "type") for above in _declaration_round(name))), "")

    def is_field_declaration(self, name: Node) -> bool:
        return not _function_round(name)

    def _receiver(self, node: Node | None, sign: str) -> Expression:
        written, is_member = text(node), sign in self.MEMBER_SIGNS
        if not node:
            return UNKNOWN
        if written in (*self.SELF, self.SUPER) and (owner := self.own_type(node)):
            return (owner, SUPER) if written == self.SUPER else (owner, INSTANCE) if is_member else (owner,)
        if is_member and (declaration := self._local(node) or self._field(node)):
            value = _value_of(declaration)
            held = self.type_name(self.declared_type(declaration)) or (self._made_by(value) if value else "")
            return (held, INSTANCE) if held else UNKNOWN
        if made := self._made_by(node):
            return (made, INSTANCE)
        path = re.split(r"::|[.\\]", re.sub(r"(::)?<.*>", "", written).lstrip("\\"))
        is_type = path[-1][:1].isupper() and not re.fullmatch(r"[A-Z\d_]{5,}", path[-1]) and path[0] not in self.SELF
        return tuple(path) if all(map(str.isidentifier, path)) and (is_type or not is_member) else UNKNOWN

    def _made_by(self, value: Node) -> str:
        """The type whose constructor an expression calls."""
        ends = (each.start_byte for each in value.children if each.type in self.ARGUMENT_LISTS)
        called = self.source[value.start_byte : next(ends, value.end_byte)][:200].decode("utf-8", "replace")
        made = re.fullmatch(self.MAKES, called)
        return self.type_name(made[1]) if made else ""

    def _local(self, name: Node) -> Node | None:
        """Where a variable last got its name, in a function round it."""
        start, declarations = name.start_byte, self._declarations_of(text(name))
        return next((each for each in reversed(declarations) if start in self._reach(each)), None)

    def _field(self, node: Node) -> Node | None:
        """Where a field of the file is declared, if the node is its name, alone or after `this`."""
        holder, _, name = text(node).replace("->", ".").rpartition(".")
        fields = self._fields_called(name) if holder in ("", *self.SELF) else {}
        return fields.get(self.own_type(node), next(iter(fields.values()))) if fields else None

    def _find_fields(self, name: str) -> dict[str, Node]:
        """The declarations of the fields of a name, by their type's name."""
        return {self.own_type(each): each for each in self._declarations_of(name) if self.is_field_declaration(each)}

    def _find_generic_spans(self, name: str) -> list[range]:
        """The offsets of each definition that has a type parameter of this name."""
        spans = []
        for node in self.nodes_of(name):
            parameter = node.parent
            if parameter and _IS_TYPE_PARAMETER(parameter.type) and parts(parameter)[0] == node:
                *_, definition = islice(ancestors(parameter), 2)  # The list of parameters stands between the two.
                spans.append(range(*definition.byte_range))
        return spans

    def _find_declarations(self, name: str) -> list[Node]:
        return [*filter(self.is_bound, self.nodes_of(name.lstrip("$")))] if re.fullmatch(r"\$?\w+", name) else []


def _reach_of(declared: Node) -> range:
    """The offsets at which a name means a local variable: from the end of its declaration to that of its function."""
    function = _function_round(declared)
    return range((_value_of(declared) or declared).end_byte, function.end_byte if function else 0)


def _function_round(node: Node) -> Node | None:
    return next((above for above in ancestors(node) if _IS_FUNCTION(above.type)), None)


def _declaration_round(name: Node) -> list[Node]:
    """The nodes that make up the declaration of a variable, from its name outwards."""
    nodes = [*islice(ancestors(name), 3)]
    return [nodes[0], *takewhile(lambda node: _BINDS(node.type) or "assignment" in node.type, nodes[1:])]


def _value_of(name: Node) -> Node | None:
    """What a variable is set to where it is declared."""
    return next((value for above in _declaration_round(name) for value in after(above, "=")), None)

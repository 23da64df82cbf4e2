"""Finding the references to a name in a syntax tree.

This class reads any language by the signs that most of them share. `scopes.py` is the start for an exact reader.
"""

import re
from collections.abc import Iterator
from typing import ClassVar

from tree_sitter import Node

from diffchunk.code.facts import INSTANCE, UNKNOWN, Arguments, Expression, Reference, Role
from diffchunk.code.language import Language
from diffchunk.code.parsing.nodes import ancestors, field_text, is_field, line_of, parts, text
from diffchunk.code.words import word_spans

_IS_TEXT = re.compile("string|text|comment").search
_DEFINES = re.compile(r"declar|definition|_item$|method$|^class$|^module$|specifier|^enum|^preproc_.*def$").search
_BINDS = re.compile(r"parameter|pattern|variable_decla|let_decla|assignment|init_declarator|^declaration$").search
_IS_FUNCTION = re.compile(
    r"^(function|method|singleton_method|constructor|init)(_(item|definition|declaration))?$"
).match
_IS_TYPE = re.compile(
    r"^(class|module|impl|trait|struct|enum|interface|object|record|protocol)(_\w+)?(?<!_body)$"
).match
_IS_IMPORT = re.compile(r"^(import|us(e|ing)_d|namespace_use_decl|package_)").match
_TYPE_NAME = re.compile(r"(?:[&*?]|mut |const |struct )*(?:\w+(?:::|[.\\]))*([A-Za-z_]\w*)(?:<.*>)?[?*& ]*", re.DOTALL)
_PATH_SIGNS, _MEMBER_SIGNS = ("::", "\\"), (".", "?.", "->", "?->", "&.")
_NAME_WRAPPERS = ("generic_name", "variable_name", "template_function", "template_method", "generic_type", "user_type")
_ARGUMENT_LISTS = ("arguments", "argument_list", "value_arguments", "call_suffix", "annotated_lambda")
_SELF = ("this", "self", "Self", "$this", "static")


class References:
    """One parsed file."""

    SPREADS: ClassVar[tuple[str, ...]] = ()  # The node types of arguments that stand for any number.

    def __init__(self, language: Language, root: Node, source: bytes) -> None:
        self.language, self.root, self.source = language, root, source
        self._declarations: dict[str, list[Node]] = {}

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
        while use.parent and use.parent.type in _NAME_WRAPPERS and use.parent.named_children[0] == use:
            use = use.parent
        if self._is_defined(use) or any(_IS_IMPORT(above.type) for above in ancestors(use)):
            return None
        sign, receiver = self._before(use)
        if not sign and (use.type == "variable_name" or self._declaration_for(name, anywhere=False)):
            return None
        start = self._receiver(receiver, sign) if sign else ()
        last_word = re.findall(r"\w+", text(receiver)[-60:])[-1:]
        return Reference(line_of(name), (*start, text(name)), self._arguments(use), Role.USE, "".join(last_word))

    def keyword_of(self, argument: Node) -> str:
        """The name that an argument is given by, if any."""
        if argument.type in ("argument", "value_argument") and len(own := parts(argument)) > 1:
            return text(own[0]) if any(child.type in (":", "=") for child in argument.children) else ""
        return ""

    def _is_defined(self, name: Node) -> bool:
        parent = name.parent
        if not parent or parent.type in ("argument", "value_argument_label"):
            return bool(parent and (parent.type != "argument" or is_field(name, "name")))
        is_definition = (
            _DEFINES(parent.type) and is_field(name, "name", "declarator") and not name.type.endswith("_type")
        )
        has_no_body = parent.type.endswith("specifier") and not parent.child_by_field_name("body")
        return bool(is_definition and not has_no_body) or self._is_bound(name)

    def _is_bound(self, name: Node) -> bool:
        """Whether it is where a variable or a parameter gets its name."""
        parent = name.parent
        if not parent or "type" in name.type or not (_BINDS(parent.type) or parent.type.endswith("_declarator")):
            return False
        if parent.type == "function_declarator" or parent.type.startswith("assignment_"):
            return False
        has_fields = any(parent.field_name_for_child(at) for at in range(parent.child_count))
        is_first = parent.type.endswith("parameters") or name == next(iter(parts(parent)), None)
        return is_field(name, "name", "declarator", "pattern", "left", "bound_identifier") if has_fields else is_first

    def _before(self, use: Node) -> tuple[str, Node | None]:
        """The sign that joins a name to what stands before it, and that node."""
        sign = use.prev_sibling
        if not sign or text(sign) not in (*_PATH_SIGNS, *_MEMBER_SIGNS):
            return "", None
        return text(sign), sign.prev_sibling or (use.parent.prev_sibling if use.parent else None)

    def _receiver(self, node: Node | None, sign: str) -> Expression:
        written = text(node)
        if node and written in _SELF:
            owner = next((above for above in ancestors(node) if _IS_TYPE(above.type)), None)
            named = owner and _TYPE_NAME.fullmatch(field_text(owner, "name") or field_text(owner, "type"))
            return ((named[1], INSTANCE) if sign in _MEMBER_SIGNS else (named[1],)) if named else UNKNOWN
        if node and sign in _MEMBER_SIGNS and (declaration := self._declaration_for(node, anywhere=True)):
            declared = _TYPE_NAME.fullmatch(_declared_type(declaration))
            return (declared[1], INSTANCE) if declared and declared[1] not in ("var", "auto") else UNKNOWN
        path = re.split(r"::|[.\\]", re.sub(r"(::)?<.*>", "", written).lstrip("\\"))
        is_path = all(map(str.isidentifier, path)) and (sign in _PATH_SIGNS or path[-1][:1].isupper())
        return tuple(path) if is_path else UNKNOWN

    def _declaration_for(self, name: Node, *, anywhere: bool) -> Node | None:
        """Where a variable got its name: in the function round it or, with `anywhere`, in no function."""
        written = text(name)
        if written not in self._declarations:
            is_variable = re.fullmatch(r"\$?\w+", written)
            self._declarations[written] = [*filter(self._is_bound, self.nodes_of(written))] if is_variable else []
        if not self._declarations[written]:
            return None
        functions = [_function_round(name), None] if anywhere else [_function_round(name) or name]
        found = (
            each for function in functions for each in self._declarations[written] if _function_round(each) == function
        )
        return next(found, None)

    def _arguments(self, use: Node) -> Arguments | None:
        for _ in range(3):
            following = use.next_sibling
            if following and following.type == "type_arguments":
                following = following.next_sibling
            if following and following.type in _ARGUMENT_LISTS:
                return self._counted(following)
            if following or not use.parent or (not self._before(use)[0] and not use.type.endswith("suffix")):
                return None
            use = use.parent
        return None

    def _counted(self, listed: Node) -> Arguments:
        """A block after the brackets may or may not count as an argument."""
        call = listed.parent
        has_block = listed.type == "annotated_lambda" or bool(
            call and call.next_sibling and call.next_sibling.type == "annotated_lambda"
        )
        if listed.type == "call_suffix":
            has_block = parts(listed)[-1].type != "value_arguments"
            listed = parts(listed)[0]
        given = parts(listed) if "lambda" not in listed.type else []
        keywords = tuple(filter(None, map(self.keyword_of, given)))
        spread = sum(each.type in self.SPREADS or text(each).startswith("...") for each in given)
        return Arguments(len(given) - len(keywords) - spread, keywords, bool(spread) or has_block)


def _function_round(node: Node) -> Node | None:
    return next((above for above in ancestors(node) if _IS_FUNCTION(above.type)), None)


def _declared_type(name: Node) -> str:
    """The type that stands with a variable's name, before it or after it."""
    for above, _ in zip(ancestors(name), range(3), strict=False):
        declared = above.child_by_field_name("type") or next((c for c in parts(above) if c.type == "user_type"), None)
        if declared or not (_BINDS(above.type) or above.type.endswith("_declarator")):
            return text(declared)
    return ""

"""Parameters and types in C and C++, where a name stands in the midst of its type."""

import re
from functools import cached_property

from tree_sitter import Node

from diffchunk.code.facts import FUNCTIONS, STOPGAP, VARIABLES, Parameter, Passing, Signature, Symbol
from diffchunk.code.parsing.declarations import Captures, Declarations, with_modifiers
from diffchunk.code.parsing.nodes import after, ancestors, field_text, one_line, parts, text

_NOT_TYPE = re.compile(
    r"\b(static|extern|inline|virtual|explicit|constexpr|friend|typedef|\w+_EXPORT|\w+_API)\b|^template ?<.*?> "
)
_TOOLCHAIN = re.compile(r"\b(__MINGW|__GLIBC|__UCLIBC|__GNUC|__clang|_MSC_VER|_WIN32_WINNT|__STDC_VERSION)")


class CDeclarations(Declarations):
    def signature(self, captured: list[Node]) -> Signature:
        listed = [node for node in captured[0].children if node.type not in "(,)" and not node.is_extra]
        return () if [*map(text, listed)] == ["void"] else tuple(map(self.parameter, listed))

    def parameter(self, node: Node) -> Parameter:
        if text(node) == "..." or node.type.startswith("variadic"):
            return Parameter("", "", None, Passing.REST)
        name = node.child_by_field_name("declarator")
        while name and name.type != "identifier":
            name = name.child_by_field_name("declarator") or next(reversed(parts(name)), None)
        declared = one_line(self.source, node.start_byte, name.start_byte) if name else self.code(node)
        return Parameter(text(name), declared, self.code(*after(node, "=")) or None)

    def type_parameter(self, node: Node) -> tuple[str, str | None, list[str]]:
        name, default, _ = super().type_parameter(node)
        return text(node.child_by_field_name("declarator")) or name, default, []

    def completed(self, symbol: Symbol, node: Node, captures: Captures) -> Symbol:
        if self._continues_a_macro(captures["name"][0]):
            return symbol._replace(local=True, public=False)
        symbol = with_modifiers(symbol, *(text(each) for each in node.children if each.type == "virtual_specifier"))
        if self._asks_for_toolchain and any(map(_is_for_some_toolchains, ancestors(node))):
            symbol = with_modifiers(symbol, STOPGAP)
        if captures["name"][0].type == "template_type":
            symbol = with_modifiers(symbol, "specialized")
        if "virtual" in symbol.modifiers:
            declaration = next(
                (above for above in ancestors(node) if above.type.endswith(("declaration", "definition"))), node
            )
            symbol = symbol._replace(required=self.code(*after(declaration, "=")).startswith("0"))
        if symbol.kind in (*FUNCTIONS, *VARIABLES) and node.type != "enumerator":
            return symbol._replace(type=_NOT_TYPE.sub("", symbol.header).strip())
        return symbol

    def _continues_a_macro(self, name: Node) -> bool:
        """The grammar ends a macro at a comment, and takes the rest of it for declarations."""
        line_start = name.start_byte - name.start_point[1]
        return self.source.endswith((b"\\\n", b"\\\r\n"), 0, line_start)

    @cached_property
    def _asks_for_toolchain(self) -> bool:
        return bool(_TOOLCHAIN.search(self.source.decode("latin-1")))


def _is_for_some_toolchains(node: Node) -> bool:
    """With no `#else`, the other compilers must find what it defines in their own headers."""
    is_lone_branch = node.type in ("preproc_if", "preproc_ifdef") and not node.child_by_field_name("alternative")
    return is_lone_branch and bool(_TOOLCHAIN.search(field_text(node, "condition") or field_text(node, "name")))

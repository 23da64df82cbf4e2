"""Reading what a definition declares out of its syntax tree: parameters, modifiers, decorators and generics.

This class goes by the field names that most grammars share. A language's folder overrides what differs.
"""

import re
from collections.abc import Iterator
from typing import ClassVar

from tree_sitter import Node

from diffchunk.code.facts import Generics, Outline, Parameter, Passing, Signature, Symbol
from diffchunk.code.parsing.nodes import after, code, field_text, parts, text
from diffchunk.code.parsing.path_imports import path_imports
from diffchunk.code.parsing.references import References

Captures = dict[str, list[Node]]

_DECORATORS = frozenset(
    {"decorator", "annotation", "marker_annotation", "attribute", "attribute_item", "attribute_list"}
)
_GROUPS = frozenset({"modifiers", "function_modifiers"})
_TYPE_PARAMETERS = frozenset({"type_parameters", "type_parameter_list", "template_parameter_list"})
_WHERE = frozenset({"where_clause", "type_constraints"})
_BOUND_LISTS = frozenset({"trait_bounds", "type_bound"})


class Declarations:
    REST: ClassVar[tuple[str, ...]] = ()  # The node types of parameters that take any number of arguments.

    def __init__(self, references: References) -> None:
        self.references = references
        self.language, self.root, self.source = references.language, references.root, references.source
        self.passing = Passing.EITHER if self.language.arguments_by_name else Passing.BY_PLACE

    def signature(self, captured: list[Node]) -> Signature:
        """`captured` is what the query has as @parameters."""
        return tuple(map(self.parameter, parts(captured[0])))

    def parameter(self, node: Node) -> Parameter:
        name = field_text(node, "name") or field_text(node, "pattern") or text(node if not node.child_count else None)
        default = self.code(*after(node, "=")) or None
        passing = Passing.REST if node.type in self.REST else self.passing
        return Parameter(name.lstrip("$"), self.code(node.child_by_field_name("type")), default, passing)

    def modifiers(self, nodes: list[Node], name: Node) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The keywords and the decorators before a name, among the children of a definition and its wrappers."""
        keywords, decorators = [], []
        pending = [child for node in nodes for child in node.children if child.end_byte <= name.start_byte]
        for child in pending:
            if child.type in _GROUPS:
                pending += child.children
            elif child.type in _DECORATORS:
                decorators.append(self.decorator(child))
            elif "modifier" in child.type or child.type == "storage_class_specifier" or not child.is_named:
                keywords.append("".join(text(child).split()))
        return tuple(word for word in keywords if word[:1].isalpha()), tuple(decorators)

    def decorator(self, node: Node) -> str:
        written = self.code(node)
        return written[1:] if written.startswith("@") else written.removeprefix("#").strip("[] ")

    def generics(self, nodes: list[Node], outer: Generics | None) -> Generics | None:
        parameters, bounds = [], []
        for child in (child for node in nodes for child in node.named_children):
            for item in parts(child) if child.type in _TYPE_PARAMETERS or child.type in _WHERE else ():
                name, default, demands = self.type_parameter(item)
                bounds += [f"{name}: {demand}" for demand in demands]
                parameters += [Parameter(name, default=default)] if child.type in _TYPE_PARAMETERS else []
        names = (*outer.outer, *(each.name for each in outer.parameters)) if outer else ()
        return Generics(tuple(parameters), tuple(bounds), names) if parameters or bounds or names else None

    def type_parameter(self, node: Node) -> tuple[str, str | None, list[str]]:
        """Its name, its default and its bounds. A clause of `where` has the same parts."""
        default, own = after(node, "="), [part for part in parts(node) if "modifier" not in part.type]
        own = [part for part in own if part not in default and part.type not in _DECORATORS] or [node]
        return self.code(own[0]), self.code(*default) or None, [self.code(each) for each in self._flat(own[1:])]

    def completed(self, symbol: Symbol, node: Node, captures: Captures) -> Symbol:
        """A last look at a definition, to add what only this language knows."""
        return symbol

    def read_imports(self, nodes: list[Node], outline: Outline) -> None:
        """Fill in the outline's imports and exports, from the nodes that the query captured as @import."""
        for node in nodes:
            outline.imports += path_imports(node, self.source, self.language.imports_name_modules)

    def code(self, *nodes: Node | None) -> str:
        return code(self.source, [node for node in nodes if node])

    def _flat(self, nodes: list[Node]) -> Iterator[Node]:
        for node in nodes:
            yield from parts(node) if node.type in _BOUND_LISTS else [node]


def with_modifiers(symbol: Symbol, *words: str) -> Symbol:
    return symbol._replace(modifiers=(*symbol.modifiers, *words)) if words else symbol


def decorator_names(symbol: Symbol) -> list[str]:
    """`a.b(1)` is called b."""
    return [re.split(r"[(\s]", decorator)[0].rpartition(".")[2] for decorator in symbol.decorators]

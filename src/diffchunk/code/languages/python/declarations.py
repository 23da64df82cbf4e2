"""Parameters, decorators and imports in Python."""

import re

from tree_sitter import Node

from diffchunk.code.facts import FUNCTIONS, Outline, Parameter, Passing, Signature, Symbol
from diffchunk.code.languages.python.references import PythonReferences, imports_in
from diffchunk.code.parsing.declarations import Captures, Declarations, decorator_names, with_modifiers
from diffchunk.code.parsing.nodes import field_text, own_lines, parts, text

_MAKES_NAMES = (b"globals()[", b"globals().", b"sys.modules[__name__]", b"\nexec(", b"\nlocals(", b"\nvars(")
_MODIFIERS = {
    "staticmethod": "static",
    "classmethod": "classmethod",
    "abstractmethod": "abstract",
    "override": "override",
    "final": "final",
    "setter": "property",
    "deleter": "property",
    "getter": "property",
    "dataclass": "dataclass",
    "define": "dataclass",
    "frozen": "dataclass",
}
_SPLATS = {"list_splat_pattern": Passing.REST, "dictionary_splat_pattern": Passing.KEYWORDS}


class PythonDeclarations(Declarations):
    references: PythonReferences

    def signature(self, captured: list[Node]) -> Signature:
        parameters: list[Parameter] = []
        passing = Passing.EITHER
        for node in parts(captured[0]):
            if node.type == "positional_separator":
                parameters = [each._replace(passing=Passing.BY_PLACE) for each in parameters]
            elif node.type == "keyword_separator":
                passing = Passing.BY_NAME
            else:
                name = node.child_by_field_name("name") or (
                    node.children[0] if node.type == "typed_parameter" else node
                )
                declared, default = (self.code(node.child_by_field_name(part)) for part in ("type", "value"))
                parameters.append(
                    Parameter(text(name).lstrip("*"), declared, default or None, _SPLATS.get(name.type, passing))
                )
                passing = Passing.BY_NAME if name.type in _SPLATS else passing
        return tuple(parameters)

    def completed(self, symbol: Symbol, node: Node, captures: Captures) -> Symbol:
        names = decorator_names(symbol)
        words = ["property" if name.endswith("property") else _MODIFIERS.get(name) for name in names]
        symbol = with_modifiers(symbol, *filter(None, words))
        if symbol.kind == "method":
            return _as_method(symbol)
        if symbol.kind == "field":
            return with_modifiers(symbol, *_field_options(node.child_by_field_name("right")))
        if symbol.kind not in FUNCTIONS and "NamedTuple" in (base.rpartition(".")[2] for base in symbol.bases):
            return with_modifiers(symbol, "dataclass")
        if "dataclass" in symbol.modifiers and node.parent:
            calls = [parts(each)[0] for each in node.parent.children if each.type == "decorator"]
            return with_modifiers(symbol, *(word for call in calls for word in _options(call)))
        return symbol

    def read_imports(self, nodes: list[Node], outline: Outline) -> None:
        for node in nodes:
            if node.start_point[1]:
                local, guarded = bool(self.references.scope_of(node)), self.references.is_guarded(node)
                outline.imports += [each._replace(local=local, guarded=guarded) for each in imports_in(node)]
            else:
                outline.imports += [each._replace(lines=own_lines(node, self.source)) for each in imports_in(node)]
        outline.is_open = any(words in self.source for words in _MAKES_NAMES)
        if (listed := self._listed_names()) is not None:
            outline.exports = {name: name for name in listed}
            outline.symbols = [
                symbol._replace(public=False) if symbol.name.partition(".")[0] not in outline.exports else symbol
                for symbol in outline.symbols
            ]

    def _listed_names(self) -> list[str] | None:
        """The names in `__all__`, if that is set once to plain strings."""
        places = list(self.references.nodes_of("__all__"))
        statement = places[0].parent if len(places) == 1 else None
        value = statement.child_by_field_name("right") if statement and statement.type == "assignment" else None
        if not value or value.type not in ("list", "tuple") or any(each.type != "string" for each in parts(value)):
            return None
        return [re.sub(r"\W", "", text(each)) for each in parts(value)]


def _as_method(symbol: Symbol) -> Symbol:
    """Its first parameter is the object, or the class, unless it is static."""
    first, rest = symbol.signature[:1], symbol.signature[1:]
    if first and first[0].passing in (Passing.EITHER, Passing.BY_PLACE) and "static" not in symbol.modifiers:
        receiver = () if "classmethod" in symbol.modifiers else (first[0]._replace(passing=Passing.RECEIVER),)
        symbol = symbol._replace(signature=receiver + rest)
    return symbol._replace(required=True) if "abstract" in symbol.modifiers else symbol


def _field_options(value: Node | None) -> list[str]:
    """What a field's value says about it as a parameter of a dataclass."""
    if not value:
        return []
    return _options(value) if field_text(value, "function").rpartition(".")[2] == "field" else ["has_default"]


def _options(call: Node) -> list[str]:
    given = {
        field_text(each, "name"): field_text(each, "value") for each in parts(call.child_by_field_name("arguments"))
    }
    found = {
        "has_default": given.keys() & {"default", "default_factory", "factory"},
        "kw_only": given.get("kw_only") == "True",
        "no_init": given.get("init") == "False",
    }
    return [word for word, is_set in found.items() if is_set]

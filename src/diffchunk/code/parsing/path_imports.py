"""Imports that are written as a path, as in `import a.b.C;`, `use a::{b, c as d};` or `using A = B.C;`."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from diffchunk.code.facts import Import
from diffchunk.code.parsing.nodes import code, own_lines

_STATEMENT = re.compile(r"((?:global |pub(?:\(.*?\))? )?)(?:import|use|using) ((?:static|function|const) )?([^;]+);?")
_SEPARATOR = re.compile(r"::|[.\\]")
_ITEM = re.compile(r"[{},]|[^{},]+")


def path_imports(node: Node, source: bytes, names_a_module: bool) -> list[Import]:
    """With `names_a_module`, a path with no alias brings in all names of a module."""
    if not (statement := _STATEMENT.fullmatch(code(source, [node]))):
        return []
    line, form = node.start_point[0] + 1, (statement[1] + (statement[2] or "")).strip()
    lines = own_lines(node, source) if node.parent and not node.parent.parent else None
    imports = []
    for item in _expanded(statement[3]):
        alias, _, path = item.rpartition("=")
        path, _, renamed = path.strip().partition(" as ")
        alias = (alias or renamed).strip()
        path = path.removesuffix("::self")
        separators = list(_SEPARATOR.finditer(path))
        if (names_a_module and not alias) or not separators:
            module, name, alias = path, "", alias or ("" if names_a_module else path)
        else:
            module, name = path[: separators[-1].start()], path[separators[-1].end() :]
            alias = "" if name == "*" else alias or name
        imports.append(Import(line, module, name, alias, passed_on=form == "pub", form=form, lines=lines))
    return imports


def _expanded(text: str) -> Iterator[str]:
    """`a::{b, c::{d, e}}` gives a::b, a::c::d and a::c::e."""
    prefixes, pending = [""], ""
    for item in [*map(str.strip, _ITEM.findall(text)), ","]:
        if item == "{":
            prefixes.append(prefixes[-1] + pending)
        elif item in ",}" and pending:
            yield prefixes[-1] + pending
        if item == "}" and len(prefixes) > 1:
            prefixes.pop()
        pending = "" if item in "{,}" else item

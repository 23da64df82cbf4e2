"""The lines of code that seem to use a name, found by their text. They make up for what the index can't match."""

import re
from array import array
from bisect import bisect_right
from collections.abc import Iterator

from diffchunk.code.codebase import Definition
from diffchunk.code.facts import MEMBERS, Outline, Role
from diffchunk.code.index import Index
from diffchunk.code.meanings import Found
from diffchunk.code.words import name_parts, word_spans

_SIGNS = (b".", b"::", b"->")
_OPENS_ARGUMENTS = re.compile(rb"\s?\(")
_MAKES_VARIABLE = re.compile(rb" \w+[({].*;")  # As in C++: Widget w(1);


def mentions(index: Index, definition: Definition) -> Iterator[tuple[str, int]]:
    """Each path and line. Imports, definitions and names that are known to mean something else are left out."""
    symbol, language, codebase = definition.symbol, definition.language, index.codebase
    name = symbol.short_name
    if is_called_by_the_language(definition) or (
        language.is_constructor(symbol.name) and not _is_types_own(definition)
    ):
        return
    paths = codebase.files_with(language.group, [name])[name]
    paths = [path for path in paths if path == definition.path or not symbol.local]
    codebase.load(paths)
    for path, references in index.references({path: {name} for path in paths}).items():
        outline = codebase.outline(path) or Outline()
        settled = {each.line for each in outline.called(name)}
        for each in references:
            is_known = language.is_resolved and isinstance(index.names(language).resolve(path, each.expression), Found)
            if is_known or each.role is Role.IMPORT:
                settled.add(each.line)
        lines = set(_lines_that_use(codebase.source(path), outline, definition)) - settled
        if symbol.local and 0 <= symbol.parent < len(outline.symbols):
            holder = outline.symbols[symbol.parent]
            lines = {line for line in lines if holder.start <= line <= holder.end}
        yield from ((path, line) for line in sorted(lines))


def has_telling_name(index: Index, definition: Definition, own: list[Definition]) -> bool:
    """Whether a mention is likely to mean it: the name has several words, and only `own` define it."""
    symbol, language = definition.symbol, definition.language
    if symbol.local:
        return True
    namesakes = set(index.codebase.definitions(language.group, symbol.short_name)).difference(own)
    if language.is_constructor(symbol.name):
        return len(namesakes) < 2  # Its type is one.
    if len(name_parts(symbol.short_name)) < 2 or symbol.short_name in language.common_method_names:
        return False
    return not namesakes


def is_called_by_the_language(definition: Definition) -> bool:
    """Such as `__len__`, a destructor or an operator."""
    symbol = definition.symbol
    is_special = re.match(r"__\w+__$|~|operator\W|[^\w$#@]", symbol.short_name) is not None
    return is_special and symbol.kind == "method" and not definition.language.is_constructor(symbol.name)


def _is_types_own(constructor: Definition) -> bool:
    return constructor.symbol.short_name == constructor.symbol.owner.rpartition(".")[2]


def _lines_that_use(source: bytes, outline: Outline, definition: Definition) -> Iterator[int]:
    """A name with neither a sign before it nor arguments after it is most likely a variable's."""
    symbol, language = definition.symbol, definition.language
    texts = [sorted(array("I", spans)) for spans in (outline.literals, outline.comments)]
    line, counted = 1, 0
    for start, end in word_spans(symbol.short_name.encode(), source):
        line, counted = line + source.count(b"\n", counted, start), start
        has_sign, is_called = source.endswith(_SIGNS, 0, start), bool(_OPENS_ARGUMENTS.match(source, end))
        if language.is_constructor(symbol.name):
            makes_variable = language.variables_construct and bool(_MAKES_VARIABLE.match(source, end))
            is_use = (is_called or makes_variable) and not source.endswith(b"~", 0, start)
        elif symbol.local:
            is_use = has_sign == (symbol.kind in MEMBERS)
        else:
            is_use = has_sign or (is_called and not (language.is_resolved and symbol.kind in MEMBERS))
        if is_use and not any(bisect_right(offsets, start) % 2 for offsets in texts):
            yield line

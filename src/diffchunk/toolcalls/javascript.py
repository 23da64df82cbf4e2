"""The literal values in a script that a model wrote to call its tools. The JavaScript is parsed, and never run."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache

import tree_sitter_javascript
from tree_sitter import Language, Node, Parser

from diffchunk.text.plain import as_bytes, decode

_LONGEST = 4 << 20
_BRANCHES = re.compile(r".*function.*|(if|for|for_in|while|do|switch|try)_statement|(ternary|binary)_expression")
_ESCAPE = re.compile(r"\\(?:u\{([0-9a-fA-F]{1,5})\}|u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(\r\n|.))", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "0": "\0", "\n": "", "\r\n": ""}


class Computed(Exception):
    """A value is not known without running the script."""


@cache
def _parser() -> Parser:
    return Parser(Language(tree_sitter_javascript.language()))


def parse_javascript(code: str) -> Node | None:
    """None for a script that is too long."""
    return None if len(code) > _LONGEST else _parser().parse(as_bytes(code)).root_node


def loads_file_modules(code: str) -> bool:
    """Whether the script itself, and not a string in it, loads Node's means of changing files."""
    if not (root := parse_javascript(code)):
        return True
    calls = (parts_of(node) for node, _ in descendants(root) if node.type == "call_expression")
    return any(
        source_of(parts[0]).endswith(("import", "require", "getBuiltinModule"))
        and re.search(r"\b(fs|child_process)\b", source_of(parts[-1]))
        for parts in calls
    )


def descendants(root: Node) -> Iterator[tuple[Node, bool]]:
    """Each node in the order of the text, and whether running it depends on a condition."""
    pending = [(root, False)]
    while pending:
        node, is_conditional = pending.pop()
        yield node, is_conditional
        is_conditional = is_conditional or bool(_BRANCHES.fullmatch(node.type))
        pending += [(child, is_conditional) for child in reversed(node.named_children)]


def constants_in(nodes: list[tuple[Node, bool]]) -> dict[str, Node]:
    """The value of each name that is bound once and never changed."""
    values: dict[str, Node] = {}
    bindings: Counter[str] = Counter()
    for node, _ in nodes:
        if node.type == "variable_declarator" and (value := node.child_by_field_name("value")):
            values[source_of(node.named_children[0])] = value
        if node.type in ("variable_declarator", "for_in_statement") or node.type.endswith("assignment_expression"):
            bindings.update(re.findall(r"[\w$]+", source_of(node.named_children[0])))
        elif node.type == "formal_parameters" or (node.type == "arrow_function" and (node := node.named_children[0])):
            bindings.update(re.findall(r"[\w$]+", source_of(node)))
        elif node.type == "member_expression" and node.named_children[-1].text in (b"push", b"unshift", b"splice"):
            bindings[source_of(node.named_children[0])] += 1
    return {name: value for name, value in values.items() if bindings[name] == 1}


def fields_of(node: Node, constants: dict[str, Node]) -> dict[str, Node]:
    node = _resolved(node, constants)
    if node.type != "object" or any(part.type == "spread_element" for part in parts_of(node)):
        raise Computed
    pairs = [parts_of(part) or [part] for part in parts_of(node)]
    return {source_of(pair[0]).strip("'\""): pair[-1] for pair in pairs}


def _resolved(node: Node, constants: dict[str, Node]) -> Node:
    if node.type in ("identifier", "shorthand_property_identifier") and source_of(node) in constants:
        return _resolved(constants[source_of(node)], constants)
    return _resolved(parts_of(node)[0], constants) if node.type == "parenthesized_expression" else node


def string_of(node: Node, constants: dict[str, Node], *, is_raw: bool = False) -> str:
    node = _resolved(node, constants)
    match node.type, parts_of(node):
        case "string", _:
            pieces: Iterator[str] = iter([_unescaped(source_of(node)[1:-1])])
        case "template_string", parts:
            pieces = (_template_part(part, constants, is_raw) for part in parts)
        case "binary_expression", parts if node.children[1].type == "+":
            pieces = (string_of(part, constants) for part in parts)
        case "call_expression", [function, template] if function.text == b"String.raw":
            return string_of(template, constants, is_raw=True)
        case "call_expression", [function, arguments] if source_of(function).endswith(".join") and parts_of(arguments):
            if (array := _resolved(parts_of(function)[0], constants)).type != "array":
                raise Computed
            glue = string_of(parts_of(arguments)[0], constants)
            pieces = ((glue if at else "") + string_of(item, constants) for at, item in enumerate(parts_of(array)))
        case _:
            raise Computed
    text = ""
    for piece in pieces:
        if len(text := text + piece) > _LONGEST:
            raise Computed
    return text


def _template_part(part: Node, constants: dict[str, Node], is_raw: bool) -> str:
    if part.type == "template_substitution":
        return string_of(parts_of(part)[0], constants)
    return source_of(part) if is_raw else _unescaped(source_of(part))


def _unescaped(text: str) -> str:
    def character(escape: re.Match[str]) -> str:
        digits = escape[1] or escape[2] or escape[3]
        return chr(int(digits, 16)) if digits else _ESCAPED.get(escape[4], escape[4])

    # JavaScript writes a character beyond U+FFFF as two escapes, which the round trip joins.
    return _ESCAPE.sub(character, text).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def parts_of(node: Node) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"]


def source_of(node: Node) -> str:
    return decode(node.text or b"")

"""The commands and patches that a Codex `exec` script asks for. Its JavaScript is parsed, and never run."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import tree_sitter_javascript
from tree_sitter import Language, Node, Parser

from diffchunk.text import as_bytes, decode

_TOOLS = ("exec_command", "shell_command", "apply_patch")
_MENTION = re.compile(rf"\b({'|'.join(_TOOLS)})\b")
_LONGEST = 4 << 20
_BRANCHES = re.compile(r".*function.*|(if|for|for_in|while|do|switch|try)_statement|(ternary|binary)_expression")
_ESCAPE = re.compile(r"\\(?:u\{([0-9a-fA-F]{1,5})\}|u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(\r\n|.))", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "0": "\0", "\n": "", "\r\n": ""}


@dataclass(frozen=True)
class Request:
    is_patch: bool
    text: str  # The patch, or the command line.
    folder: str | None
    is_conditional: bool  # It stands in a branch, a loop, a function or a `try`.


@dataclass(frozen=True)
class Script:
    requests: list[Request]  # These are in the order of the text.
    computes_calls: bool  # It has further commands or patches, whose text is known only when it runs.
    is_concurrent: bool = False


class _Computed(Exception):
    """A value is not known without running the script."""


def read_script(code: str) -> Script:
    if not _MENTION.search(code):
        return Script([], computes_calls=False)
    if len(code) > _LONGEST or (root := _parser().parse(as_bytes(code)).root_node).has_error:
        return Script([], computes_calls=True)
    nodes = [*_descendants(root)]
    constants, requests, computes_calls = _constants(nodes), [], False
    for node, is_conditional in nodes:
        is_name = node.type.endswith(("identifier", "identifier_pattern", "string_fragment"))
        if is_name and node.end_byte - node.start_byte < 20 and _text(node) in _TOOLS:
            try:
                requests.append(_request(node, is_conditional, constants))
            except (_Computed, RecursionError):
                computes_calls = True
    return Script(requests, computes_calls, any(node.text == b"Promise" for node, _ in nodes if not node.child_count))


@cache
def _parser() -> Parser:
    return Parser(Language(tree_sitter_javascript.language()))


def _descendants(root: Node) -> Iterator[tuple[Node, bool]]:
    """Each node in the order of the text, and whether running it depends on a condition."""
    pending = [(root, False)]
    while pending:
        node, is_conditional = pending.pop()
        yield node, is_conditional
        is_conditional = is_conditional or bool(_BRANCHES.fullmatch(node.type))
        pending += [(child, is_conditional) for child in reversed(node.named_children)]


def _constants(nodes: list[tuple[Node, bool]]) -> dict[str, Node]:
    """The value of each name that is bound once and never changed."""
    values: dict[str, Node] = {}
    bindings: Counter[str] = Counter()
    for node, _ in nodes:
        if node.type == "variable_declarator" and (value := node.child_by_field_name("value")):
            values[_text(node.named_children[0])] = value
        if node.type in ("variable_declarator", "for_in_statement") or node.type.endswith("assignment_expression"):
            bindings.update(re.findall(r"[\w$]+", _text(node.named_children[0])))
        elif node.type == "formal_parameters" or (node.type == "arrow_function" and (node := node.named_children[0])):
            bindings.update(re.findall(r"[\w$]+", _text(node)))
        elif node.type == "member_expression" and node.named_children[-1].text in (b"push", b"unshift", b"splice"):
            bindings[_text(node.named_children[0])] += 1
    return {name: value for name, value in values.items() if bindings[name] == 1}


def _request(name: Node, is_conditional: bool, constants: dict[str, Node]) -> Request:
    """`name` is the tool's name in `tools.NAME(argument)`."""
    call = name.parent and name.parent.parent
    if not call or call.type != "call_expression" or name.type != "property_identifier":
        raise _Computed
    arguments = _parts(_parts(call)[-1])
    if len(arguments) != 1:
        raise _Computed
    if _text(name) == "apply_patch":
        return Request(True, _string(arguments[0], constants), None, is_conditional)
    fields = _fields(_resolved(arguments[0], constants))
    if not (command := fields.get("cmd") or fields.get("command")):
        raise _Computed
    folder = _string(fields["workdir"], constants) if "workdir" in fields else None
    return Request(False, _string(command, constants), folder, is_conditional)


def _fields(node: Node) -> dict[str, Node]:
    if node.type != "object" or any(part.type == "spread_element" for part in _parts(node)):
        raise _Computed
    pairs = [_parts(part) or [part] for part in _parts(node)]
    return {_text(pair[0]).strip("'\""): pair[-1] for pair in pairs}


def _resolved(node: Node, constants: dict[str, Node]) -> Node:
    if node.type in ("identifier", "shorthand_property_identifier") and _text(node) in constants:
        return _resolved(constants[_text(node)], constants)
    return _resolved(_parts(node)[0], constants) if node.type == "parenthesized_expression" else node


def _string(node: Node, constants: dict[str, Node], *, is_raw: bool = False) -> str:
    node = _resolved(node, constants)
    match node.type, _parts(node):
        case "string", _:
            pieces: Iterator[str] = iter([_unescaped(_text(node)[1:-1])])
        case "template_string", parts:
            pieces = (_template_part(part, constants, is_raw) for part in parts)
        case "binary_expression", parts if node.children[1].type == "+":
            pieces = (_string(part, constants) for part in parts)
        case "call_expression", [function, template] if function.text == b"String.raw":
            return _string(template, constants, is_raw=True)
        case "call_expression", [function, arguments] if _text(function).endswith(".join") and _parts(arguments):
            if (array := _resolved(_parts(function)[0], constants)).type != "array":
                raise _Computed
            glue = _string(_parts(arguments)[0], constants)
            pieces = ((glue if at else "") + _string(item, constants) for at, item in enumerate(_parts(array)))
        case _:
            raise _Computed
    text = ""
    for piece in pieces:
        if len(text := text + piece) > _LONGEST:
            raise _Computed
    return text


def _template_part(part: Node, constants: dict[str, Node], is_raw: bool) -> str:
    if part.type == "template_substitution":
        return _string(_parts(part)[0], constants)
    return _text(part) if is_raw else _unescaped(_text(part))


def _unescaped(text: str) -> str:
    def character(escape: re.Match[str]) -> str:
        digits = escape[1] or escape[2] or escape[3]
        return chr(int(digits, 16)) if digits else _ESCAPED.get(escape[4], escape[4])

    # JavaScript writes a character beyond U+FFFF as two escapes, which the round trip joins.
    return _ESCAPE.sub(character, text).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _parts(node: Node) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"]


def _text(node: Node) -> str:
    return decode(node.text or b"")

"""The commands and patches that a Codex `exec` script asks for."""

import re
from dataclasses import dataclass, field

from tree_sitter import Node

from diffchunk.toolcalls.javascript import (
    Computed,
    constants_in,
    descendants,
    fields_of,
    parse_javascript,
    parts_of,
    source_of,
    string_of,
)

_TOOLS = ("exec_command", "shell_command", "apply_patch", "write_stdin")
_MENTION = re.compile(rf"\b({'|'.join(_TOOLS)})\b")


@dataclass(frozen=True)
class Request:
    is_patch: bool
    text: str  # It is the patch, or the command line.
    folder: str | None
    is_conditional: bool  # It stands in a branch, a loop, a function or a `try`.


@dataclass
class Script:
    requests: list[Request] = field(default_factory=list)  # These are in the order of the text.
    typed: list[str] = field(default_factory=list)  # It types these into commands that are already running.
    computes_calls: bool = False  # It has further calls, whose text is known only when it runs.
    is_concurrent: bool = False


def read_script(code: str) -> Script:
    if not _MENTION.search(code):
        return Script()
    if not (root := parse_javascript(code)) or root.has_error:
        return Script(computes_calls=True)
    nodes = [*descendants(root)]
    script, constants = Script(), constants_in(nodes)
    for node, is_conditional in nodes:
        name = source_of(node) if node.type.endswith(("identifier", "identifier_pattern", "string_fragment")) else ""
        script.is_concurrent |= name == "Promise"
        try:
            if name == "write_stdin":
                characters = fields_of(_argument_after(node), constants).get("chars")
                script.typed.append(string_of(characters, constants) if characters else "")
            elif name == "apply_patch":
                script.requests.append(Request(True, string_of(_argument_after(node), constants), None, is_conditional))
            elif name in _TOOLS:
                script.requests.append(_command(_argument_after(node), is_conditional, constants))
        except (Computed, RecursionError):
            script.computes_calls = True
    return script


def _argument_after(name: Node) -> Node:
    """`name` is the tool's name in `tools.NAME(argument)`."""
    call = name.parent and name.parent.parent
    if not call or call.type != "call_expression" or name.type != "property_identifier":
        raise Computed
    arguments = parts_of(parts_of(call)[-1])
    if len(arguments) != 1:
        raise Computed
    return arguments[0]


def _command(argument: Node, is_conditional: bool, constants: dict[str, Node]) -> Request:
    fields = fields_of(argument, constants)
    if not (command := fields.get("cmd") or fields.get("command")):
        raise Computed
    folder = string_of(fields["workdir"], constants) if "workdir" in fields else None
    return Request(False, string_of(command, constants), folder, is_conditional)

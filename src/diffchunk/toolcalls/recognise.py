"""From a call to its card: the hosts' edit tools, the filesystem MCP server, and shell commands."""

import re
from collections.abc import Collection
from dataclasses import replace
from typing import Any

from diffchunk.cards.model import Card, Change, State
from diffchunk.text.plain import as_bytes
from diffchunk.toolcalls.javascript import loads_file_modules
from diffchunk.toolcalls.model import Call, hunks_of, replacement, written
from diffchunk.toolcalls.readers import unknown_programs
from diffchunk.toolcalls.risks import risks_in
from diffchunk.toolcalls.shell import effects_of
from diffchunk.toolcalls.syntax import parse
from diffchunk.toolcalls.writers import text_may_write

DEFAULT_SERVERS = ("filesystem",)
SHELL_TOOL = "bash"
POWERSHELL_TOOLS = ("pwsh", "powershell")
SCRIPT_TOOL = "exec script"  # It stands for those calls of a Codex script that can't be read.
PATCH_TOOL = "apply_patch"
EDIT_TOOLS = ("edit", "write", "multiedit", "multi_edit", "notebookedit")
EDITOR_TOOL = "str_replace_editor"

# The filesystem server's tools, and how its reply to each starts.
SERVER_TOOLS = {
    "edit_file": re.compile(r"(`{3,})diff\nIndex: .*\n=+\n--- .*\n\+\+\+ .*\n((?s:.*?))^\1$", re.MULTILINE),
    "write_file": re.compile("Successfully wrote to "),
    "move_file": re.compile("Successfully moved "),
    "create_directory": re.compile("Successfully created directory "),
}


def server_of(call: Call) -> str | None:
    """The name of the server, if the reply shows it to be the filesystem server."""
    server, tool = _split(call.name)
    return server if server and tool in SERVER_TOOLS and SERVER_TOOLS[tool].match(call.output) else None


def is_an_edit(call: Call) -> bool:
    """Whether it is a call of a host's own tool that changes files."""
    name = call.name.lower()
    return name in (*EDIT_TOOLS, PATCH_TOOL) or (name == EDITOR_TOOL and call.arguments.get("command") != "view")


def card_for(call: Call, servers: Collection[str]) -> Card | None:
    server, tool = _split(call.name)
    card = Card(tool.replace("_", " "), call.state, workspace=call.workspace, output=call.output)
    try:
        if server:
            card.changes = _on_server(tool, call) if server in servers else []
        elif tool == SHELL_TOOL:
            return _shell(card, call)
        elif tool in (*POWERSHELL_TOOLS, SCRIPT_TOOL):
            card.command = _text(call.arguments, "command")
            card.has_unread_edits = not call.was_refused and (tool == SCRIPT_TOOL or text_may_write(card.command))
            card.unknown_programs = [] if call.was_refused or tool == SCRIPT_TOOL else [tool]
            return card
        elif tool == "write_stdin" and text_may_write(typed := _text(call.arguments, "chars")):
            return replace(card, state=State.UNKNOWN, command=typed, has_unread_edits=True)
        elif tool == "run_code" and loads_file_modules(code := _text(call.arguments, "code")):
            return replace(card, command=code, has_unread_edits=True)
        elif tool == PATCH_TOOL:
            card.changes = call.reported or []
        elif tool == EDITOR_TOOL:
            card.label, card.changes = "editor", _in_editor(call.arguments)
        elif tool in EDIT_TOOLS:
            card.changes = call.reported if call.reported and call.state is State.DONE else _from_arguments(tool, call)
    except (KeyError, TypeError):  # The arguments are not those of the tool that we know.
        return None
    if server and call.arguments.get("dryRun") and card.state is not State.FAILED:
        card.state = State.DRY_RUN
    return card if card.changes else None


def _split(name: str) -> tuple[str, str]:
    server, _, tool = name.rpartition("__")
    return (server.removeprefix("mcp__"), tool) if name.startswith("mcp__") else ("", name.lower())


def _text(values: Any, key: str) -> str:
    if not isinstance(value := values[key], str):
        raise TypeError(key)
    return value


def _in_editor(arguments: dict[str, Any]) -> list[Change]:
    path = _text(arguments, "path")
    match arguments["command"]:
        case "create":
            return [written(path, _text(arguments, "file_text"), "added")]
        case "str_replace":
            new = _text(arguments, "new_str") if arguments.get("new_str") else ""
            return [Change(path, "modified", replacement(_text(arguments, "old_str"), new))]
        case "insert":
            note = f"Inserted after line {arguments['insert_line']}."
            return [Change(path, "modified", replacement("", _text(arguments, "new_str")), note=note)]
    return []


def _from_arguments(tool: str, call: Call) -> list[Change]:
    arguments = call.arguments
    if tool == "notebookedit":
        lines = replacement("", _text(arguments, "new_source"))
        note = "What the cell held is not known."
        return [Change(_text(arguments, "notebook_path"), "modified", lines, note=note, counts_are_unsure=True)]
    path = _text(arguments, "file_path")
    if tool == "write":
        created = re.search(r"^(Created file$|File created successfully)", call.output, re.MULTILINE)
        return [written(path, _text(arguments, "content"), "added" if created else "written")]
    edits = [arguments] if tool == "edit" else arguments["edits"]
    hunks = [hunk for edit in edits for hunk in replacement(_text(edit, "old_string"), _text(edit, "new_string"))]
    everywhere = any(edit.get("replace_all") for edit in edits)
    note = "Every occurrence is replaced; one is shown and counted." if everywhere else ""
    return [Change(path, "modified", hunks, note=note, counts_are_unsure=everywhere)]


def _on_server(tool: str, call: Call) -> list[Change]:
    arguments = call.arguments
    match tool:
        case "edit_file" if reply := SERVER_TOOLS[tool].match(call.output):
            return [Change(_text(arguments, "path"), "modified", hunks_of(as_bytes(reply[2])), numbered=True)]
        case "edit_file":
            pairs = [(_text(edit, "oldText"), _text(edit, "newText")) for edit in arguments["edits"]]
            return [
                Change(_text(arguments, "path"), "modified", [hunk for pair in pairs for hunk in replacement(*pair)])
            ]
        case "write_file":
            return [written(_text(arguments, "path"), _text(arguments, "content"))]
        case "move_file":
            return [Change(_text(arguments, "destination"), "moved", sources=[_text(arguments, "source")])]
        case "create_directory":
            return [Change(_text(arguments, "path"), "folder")]
    return []


def _shell(card: Card, call: Call) -> Card:
    card.command = _text(call.arguments, "command")
    folder = call.arguments.get("workdir")
    card.folder = folder if isinstance(folder, str) else None
    card.folder_is_known = call.folder_is_known
    if script := parse(card.command):
        card.risks = risks_in(script)
        card.unknown_programs = [] if call.was_refused else unknown_programs(script)
    effects = effects_of(call)
    card.changes, card.did_more, card.has_unread_edits = effects.changes, effects.did_more, effects.has_unread_edits
    if card.changes and card.state is State.FAILED:
        card.state, card.failed_later = State.DONE, True
    card.label = "bash edit" if card.changes else "bash"
    return card

"""The logs of Codex. Most of its models wrap their calls in a script, and then only the items show what happened."""

import json
import re
import shlex
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote, urlparse

from diffchunk.cards.model import Change, State
from diffchunk.text import as_bytes
from diffchunk.toolcalls.hosts.base import Host, Record, text_of
from diffchunk.toolcalls.model import Call, hunks_of, replacement, written
from diffchunk.toolcalls.recognise import PATCH_TOOL, SHELL_TOOL
from diffchunk.toolcalls.risks import SHELLS

_EXIT = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d+)$", re.MULTILINE)
_PATCHED_FILE = re.compile(r"^\*\*\* (Add|Update|Delete) File: (.+)(?:\n\*\*\* Move to: (.+))?", re.MULTILINE)
_VERBS = {"Add": "added", "Update": "modified", "Delete": "deleted"}
_REFUSED = re.compile(r"apply_patch verification failed|patch rejected|Script failed")


class Codex(Host):
    def __init__(self) -> None:
        super().__init__()
        self._told: set[str] = set()  # The ids of the calls that an item has settled.
        self._scripts: dict[str, tuple[str, int]] = {}  # Each running script, and how many calls came before it.

    def read(self, record: Record) -> bool:
        match record:
            case {"type": "session_meta" | "turn_context", "payload": {"cwd": str(folder)}}:
                self.workspace = folder
            case {"type": "event_msg", "payload": {"type": "item_completed", "item": dict(item)}}:
                return self._item(item)
            case {"type": "response_item" | "event_msg", "payload": dict(payload)}:
                return self._payload(payload)
            case _:
                return False
        return True

    def logs_of(self, helper: str, log: Path) -> Iterable[Path]:
        """A subagent may have started on another day, which has another folder."""
        name = f"rollout-*-{helper}.jsonl"
        sessions = [folder for folder in log.resolve().parents if folder.name == "sessions"][:1]
        return [*log.parent.glob(name), *(path for folder in sessions for path in folder.glob(f"*/*/*/{name}"))]

    def _payload(self, payload: Record) -> bool:
        match payload:
            case {"type": "function_call", "name": "exec_command" | "shell_command" | "shell"} | {
                "type": "local_shell_call"
            }:
                call = self._start(payload["call_id"], SHELL_TOOL, payload.get("arguments") or payload["action"])
                call.arguments["command"] = _command_line(call.arguments.get("cmd") or call.arguments["command"])
                call.arguments.setdefault("workdir", call.arguments.get("working_directory"))
            case {"type": "custom_tool_call", "name": "exec", "input": str(script)}:
                self._scripts[payload["call_id"]] = script, len(self.calls)
            case {"type": "custom_tool_call", "name": "apply_patch", "input": str(patch)}:
                self._start(payload["call_id"], PATCH_TOOL, {}).reported = _asked_for(patch)
            case {"type": "function_call" | "custom_tool_call", "name": name}:
                self._start(payload["call_id"], name, payload.get("arguments", {}))
            case {"type": "function_call_output" | "custom_tool_call_output", "call_id": call_id}:
                self._output(call_id, text_of(payload["output"]))
            case {"type": "patch_apply_end", "changes": dict(changes)}:
                self._patched(payload.get("call_id", ""), changes, payload["success"], payload.get("stderr"))
            case _:
                return False
        return True

    def _item(self, item: Record) -> bool:
        match item:
            case {"type": "FileChange", "id": call_id, "changes": dict(changes)}:
                self._patched(call_id, changes, item["status"] == "completed", item.get("stderr"))
            case {"type": "CommandExecution", "id": call_id, "command": command}:
                call = self._call_for(call_id, SHELL_TOOL)
                call.arguments |= {"command": _command_line(command), "workdir": _path_of(item.get("cwd"))}
                call.output, call.exited = text_of(item.get("aggregated_output")), item.get("exit_code") is not None
                call.state = State.DONE if item.get("exit_code") == 0 else State.FAILED
            case {"type": "SubAgentActivity", "agent_thread_id": str(helper)}:
                self.helpers.setdefault(helper, len(self.calls))
            case _:
                return False
        return True

    def _call_for(self, call_id: str, name: str) -> Call:
        """A direct call and its item have the same id, and count once."""
        call = self._waiting.get(call_id) or self._start(call_id, name, {})
        call.name = name
        self._told.add(call_id)
        return call

    def _patched(self, call_id: str, changes: Record, is_done: bool, errors: object) -> None:
        call = self._call_for(call_id, PATCH_TOOL)
        call.state, call.output = State.DONE if is_done else State.FAILED, text_of(errors)
        call.reported = [_change(path, change) for path, change in changes.items()]
        if not call_id:
            del self._waiting[call_id]

    def _output(self, call_id: str, output: str) -> None:
        if call_id in self._scripts:
            self._end_script(*self._scripts.pop(call_id), output)
        elif call_id in self._waiting and call_id not in self._told:
            # A long command is followed through calls that name its session, and its item may come at any time.
            session = self._waiting[call_id].arguments.get("session_id")
            call = self._waiting.get(f"session {session}", self._waiting[call_id])
            if call.state is State.RUNNING and (running := _settle(call, output)):
                self._waiting[f"session {running}"] = call

    def _end_script(self, script: str, calls_before: int, output: str) -> None:
        """A patch that fails verification has no item."""
        if "apply_patch(" not in script or any(call.name == PATCH_TOOL for call in self.calls[calls_before:]):
            return
        if not _REFUSED.search(output):
            self.unreadable += "Script running" not in output[:100]
        elif asked := _asked_for(script.replace("\\n", "\n")):
            self.calls.append(Call(PATCH_TOOL, {}, self.workspace, State.FAILED, output, asked))


def _command_line(command: str | list[str]) -> str:
    match command:
        case str():
            return command
        case [shell, "-lc" | "-c", script] if shell.rpartition("/")[2] in SHELLS:
            return script
    return shlex.join(command)


def _path_of(url: object) -> str | None:
    if not (isinstance(url, str) and url.startswith("file:")):
        return url if isinstance(url, str) else None
    return re.sub(r"^/(?=[A-Za-z]:)", "", unquote(urlparse(url).path))


def _settle(call: Call, output: str) -> str | None:
    """Gives the id of the command's session if it is still running."""
    head, _, printed = output.partition("\nOutput:\n")
    if output.startswith('{"output"'):
        wrapped = json.loads(output)
        head, printed = f"Exit code: {wrapped['metadata']['exit_code']}", wrapped["output"]
    if running := re.search(r"^Process running with session ID (\w+)", head, re.MULTILINE):
        call.output += printed
        return running[1]
    status = _EXIT.search(head) or _EXIT.match(printed)  # A patch through the shell has it after the first "Output:".
    call.output += printed if status else output
    call.exited = bool(status)  # With no status, it was refused.
    call.state = State.DONE if (status and not int(status[1])) or output.startswith("Success.") else State.FAILED
    return None


def _asked_for(patch: str) -> list[Change]:
    """What a patch in Codex's own format asks for."""
    _, *pieces = _PATCHED_FILE.split(patch)
    changes = []
    for verb, path, moved_to, body in zip(*(pieces[at::4] for at in range(4)), strict=True):
        blocks = [
            [line for line in block.split("\n")[1:] if line[:1] in ("+", "-", " ")] for block in body.split("\n@@")
        ]
        sides = [["".join(line[1:] + "\n" for line in block if line[0] != other) for other in "+-"] for block in blocks]
        hunks = [hunk for old, new in sides for hunk in replacement(old, new)]
        if moved_to:
            changes.append(Change(moved_to.strip(), "moved", hunks, sources=[path.strip()]))
        else:
            changes.append(Change(path.strip(), _VERBS[verb], hunks))
    return changes


def _change(path: str, change: Record) -> Change:
    if change["type"] == "add":
        return written(path, change["content"], "added")
    if change["type"] == "delete":
        return Change(path, "deleted", replacement(change.get("content", ""), ""), numbered=True)
    text = change["unified_diff"]
    hunks = hunks_of(as_bytes(text[text.index("@@ -") :].partition("\n\nMoved to: ")[0])) if "@@ -" in text else []
    moved = change.get("move_path")
    return Change(str(moved or path), "moved" if moved else "modified", hunks, True, [path] if moved else [])

"""The logs of Codex. Most of its models wrap their calls in a script, and items then show what happened."""

import json
import re
import shlex
from collections.abc import Callable, Iterable
from pathlib import Path
from urllib.parse import unquote, urlparse

from diffchunk.cards.model import State
from diffchunk.toolcalls.commands import SHELLS
from diffchunk.toolcalls.hosts.base import Host, Record, arguments_of, fail_without_status, text_of
from diffchunk.toolcalls.hosts.codex_cell import Cell
from diffchunk.toolcalls.hosts.codex_patches import asked_for, reported_change
from diffchunk.toolcalls.model import Call
from diffchunk.toolcalls.recognise import PATCH_TOOL, SHELL_TOOL

_EXIT = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d+)$", re.MULTILINE)


class Codex(Host):
    def __init__(self) -> None:
        super().__init__()
        self._told: set[str] = set()  # An item has settled the calls with these ids.
        # These scripts are running. The key is the id of the call whose output comes next.
        self._cells: dict[str, Cell] = {}
        self._yielded: dict[str, Cell] = {}  # These scripts outlived their call. The key is the id of their cell.
        self._outliving: list[Call] = []  # The script of these commands ended first. Their items may still come.
        self._first_own_record = 0

    def read(self, record: Record) -> bool:
        if record.get("ordinal", self._first_own_record) < self._first_own_record:
            return True  # A subagent's log starts with a copy of its parent's.
        match record:
            case {"type": "session_meta", "payload": {"cwd": str(folder)}}:
                self.workspace, self.session_id = folder, self.session_id or record["payload"].get("id")
                self._first_own_record = int(record["payload"].get("subagent_history_start_ordinal") or 0)
            case {"type": "turn_context", "payload": {"cwd": str(folder)}}:
                self.workspace = folder
            case {"type": "event_msg", "payload": {"type": "item_completed", "item": dict(item)}}:
                return self._item(item)
            case {"type": "response_item" | "event_msg", "payload": dict(payload)}:
                return self._payload(payload)
            case _:
                return False
        return True

    def _paths_of(self, subagent: str, log: Path) -> Iterable[Path]:
        """A subagent may have started on another day, which has another folder."""
        name = f"rollout-*-{subagent}.jsonl"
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
                cell = self._cells[payload["call_id"]] = Cell(payload["call_id"], script, self.workspace)
                self.calls += cell.calls
            case {"type": "function_call", "name": "wait", "arguments": arguments} if (
                cell_id := str(arguments_of(arguments).get("cell_id"))
            ) in self._yielded:
                self._cells[payload["call_id"]] = self._yielded.pop(cell_id)
            case {"type": "custom_tool_call", "name": "apply_patch", "input": str(patch)}:
                self._start(payload["call_id"], PATCH_TOOL, {}).reported = asked_for(patch)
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
                self._executed(call_id, _command_line(command), item)
            case {"type": "SubAgentActivity", "agent_thread_id": str(subagent)}:
                self._subagents.setdefault(subagent, len(self.calls))
            case {"type": "CollabAgentToolCall", "tool": "spawn_agent", "receiver_thread_ids": list(subagents)}:
                self._subagents = dict.fromkeys(map(str, subagents), len(self.calls)) | self._subagents
            case _:
                return False
        return True

    def _executed(self, call_id: str, command: str, item: Record) -> None:
        in_session = self._waiting.pop(f"session {item.get('process_id')}", None)
        outliving = (call for call in self._outliving if call.arguments["command"] == command)
        if in_session:
            call = in_session
            self._told.add(call_id)
        else:
            call = self._call_for(call_id, lambda cell: cell.claim_command(command), next(outliving, None))
        if call in self._outliving:
            self._outliving.remove(call)
        call.name, call.output = SHELL_TOOL, text_of(item.get("aggregated_output"))
        call.arguments |= {"command": command, "workdir": _path_of(item.get("cwd"))}
        if item.get("exit_code") is None or (item["exit_code"] < 0 and "process_id" not in item):
            fail_without_status(call)
        else:
            call.end(int(item["exit_code"]))

    def _patched(self, call_id: str, changes: Record, is_done: bool, errors: object) -> None:
        reported = [reported_change(path, change) for path, change in changes.items()]
        call = self._call_for(call_id, lambda cell: cell.claim_patch(reported))
        call.name, call.reported = PATCH_TOOL, reported
        call.state, call.output = State.DONE if is_done else State.FAILED, text_of(errors)
        if not call_id:
            self._waiting.pop(call_id, None)

    def _call_for(self, call_id: str, claim: Callable[[Cell], Call | None], outliving: Call | None = None) -> Call:
        """The call that an item tells of. A direct call has the item's id, and a script's is known by its text."""
        self._told.add(call_id)
        if call_id in self._waiting:
            return self._waiting[call_id]
        cells = [*self._cells.values(), *self._yielded.values()]
        for cell in cells:
            if call := claim(cell):
                cell.tell(call)
                return call
        if outliving and not (cells and cells[0].computes_calls):
            return outliving
        call = self._start(call_id, SHELL_TOOL, {})
        if cells:
            cells[0].tell(call)
        return call

    def _output(self, call_id: str, output: str) -> None:
        if call_id in self._cells:
            self._script_printed(self._cells.pop(call_id), output)
        elif call_id in self._waiting and call_id not in self._told:
            # A long command is followed through calls that name its session, and its item may come at any time.
            session = self._waiting[call_id].arguments.get("session_id")
            call = self._waiting.get(f"session {session}", self._waiting[call_id])
            if call.state is State.RUNNING and (running := _settle(call, output)):
                self._waiting[f"session {running}"] = call

    def _script_printed(self, cell: Cell, output: str) -> None:
        cell.print(output)
        if running := re.match(r"Script running with cell ID (\S+)", output):
            self._yielded[running[1]] = cell
            return
        ending = cell.end(has_failed=not output.startswith("Script completed"))
        for call in ending.never_run:
            self.calls.remove(call)
        self.calls += [ending.unread] if ending.unread else []
        self._waiting |= {f"session {session}": call for session, call in ending.sessions.items()}
        self._outliving += [call for call in cell.calls if call.state is State.UNKNOWN]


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
    if status or output.startswith("Success."):
        call.end(int(status[1]) if status else 0)
    else:
        fail_without_status(call)
    return None

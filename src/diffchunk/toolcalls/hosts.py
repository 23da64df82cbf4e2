"""The records of each host, as calls: DeepSeek Harness, Claude Code and Codex."""

import json
import re
import shlex
from typing import Any

from diffchunk.cards.model import Change, State
from diffchunk.diff.document import Lines
from diffchunk.text import as_bytes
from diffchunk.toolcalls.model import Call, hunks_of, replacement, written
from diffchunk.toolcalls.recognise import PATCH_TOOL, SHELL_TOOL
from diffchunk.toolcalls.risks import SHELLS

Record = dict[str, Any]

_DSH_FAILURE = re.compile(r"\[(exit code: -?[1-9]\d*|killed by signal: \w+|timed out after \d+ms|sandbox: .*)\]\s*\Z")
_CODEX_EXIT = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d+)$", re.MULTILINE)
# Records that say nothing about files, and so are not counted as unknown.
_ROUTINE = re.compile(
    r"(turn|step|assistant|user|request|session|agent|inbox|permission|sandbox|approval|todo|plan|goal|compaction)\b.*"
    r"|system|summary|progress|attachment|file-history-snapshot|queue-operation|last-prompt|\w+-title|compacted"
)


def _text(content: Any) -> str:
    """Content is text, or a list of blocks."""
    if isinstance(content, list):
        return "\n".join(block["text"] for block in content if isinstance(block.get("text"), str))
    return content if isinstance(content, str) else ""


def _arguments(raw: Any) -> Record:
    arguments = json.loads(raw) if isinstance(raw, str) else raw
    if not isinstance(arguments, dict):
        raise TypeError(raw)
    return arguments


def _settle_dsh(call: Call, result: Record, meta: Any) -> None:
    call.output = _text(result.get("content"))
    failed = result.get("isError") or (call.name == SHELL_TOOL and _DSH_FAILURE.search(call.output[-1000:]))
    call.state = State.FAILED if failed else State.DONE
    if isinstance(meta, dict) and (diffs := meta.get("diffs")):
        hunks = [hunk for diff in diffs for hunk in replacement(diff["oldText"] or "", diff["newText"])]
        call.reported = [Change(str(diffs[0]["path"]), "modified", hunks)]


def dsh_block(tool: str, block: Record, workspace: str | None) -> Call:
    """A call as the web chat holds it, running or settled."""
    call = Call(tool, _arguments((block.get("call") or block)["argsRaw"]), workspace)
    if block.get("kind") == "tool-result":
        _settle_dsh(call, block, block.get("meta"))
        if (block.get("resultView") or {}).get("exitCode"):
            call.state = State.FAILED
    return call


class Transcript:
    """The three hosts use different record types, so one reader takes them all."""

    def __init__(self) -> None:
        self.calls: list[Call] = []
        self._waiting: dict[str, Call] = {}
        self._workspace: str | None = None

    def read(self, record: Record) -> bool:
        """False for a record that is not known. One of a known type but another shape raises."""
        match record:
            case {"type": "session", "cwd": str(folder)} | {
                "type": "session_meta" | "turn_context",
                "payload": {"cwd": str(folder)},
            }:
                self._workspace = folder
            case {"type": "tool/call", "data": data}:
                self._start(data["callId"], data["name"], data["arguments"])
            case {"type": "tool/result", "data": data}:
                for result in data["message"]["content"]:
                    _settle_dsh(self._waiting.pop(result["toolCallId"]), result, data.get("meta"))
            case {"type": "assistant" | "user", "message": {"content": list(blocks)}}:
                self._claude(record, blocks)
            case {"type": "response_item" | "event_msg", "payload": dict(payload)}:
                self._codex(payload)
            case {"type": str(kind)}:
                return bool(_ROUTINE.fullmatch(kind))
            case _:
                return False
        return True

    def _start(self, call_id: str, name: str, arguments: Any) -> Call:
        call = self._waiting[call_id] = Call(str(name), _arguments(arguments), self._workspace)
        self.calls.append(call)
        return call

    def _claude(self, record: Record, blocks: list[Record]) -> None:
        # The workspace is where the session began; `cwd` follows the shell.
        folder = record["cwd"] if isinstance(record.get("cwd"), str) else None
        self._workspace = self._workspace or folder
        for block in blocks:
            if block["type"] == "tool_use" and block["id"] not in self._waiting:
                call = self._start(block["id"], block["name"], block["input"])
                call.arguments.setdefault("workdir", folder)
            elif block["type"] == "tool_result":
                call = self._waiting.pop(block["tool_use_id"])
                call.output, call.state = (
                    _text(block.get("content")),
                    State.FAILED if block.get("is_error") else State.DONE,
                )
                match record.get("toolUseResult"):
                    case {"interrupted": True}:
                        call.state = State.FAILED
                    case {"backgroundTaskId": str()}:
                        call.state = State.RUNNING
                    case {"filePath": str(path), "type": "create", "content": str(content)}:
                        call.reported = [written(path, content, "added")]
                    case {"filePath": str(path), "structuredPatch": list(patch), **rest} if patch or rest.get(
                        "originalFile"
                    ):
                        call.reported = [Change(path, "modified", _structured(patch), numbered=True)]

    def _codex(self, payload: Record) -> None:
        match payload:
            case {"type": "function_call", "name": "exec_command" | "shell_command" | "shell"} | {
                "type": "local_shell_call"
            }:
                call = self._start(payload["call_id"], SHELL_TOOL, payload.get("arguments") or payload["action"])
                call.arguments["command"] = _command_line(call.arguments.get("cmd") or call.arguments["command"])
                call.arguments.setdefault("workdir", call.arguments.get("working_directory"))
            case {"type": "function_call" | "custom_tool_call", "name": name}:
                self._start(payload["call_id"], name, payload.get("arguments", {}))
            case {"type": "function_call_output", "call_id": call_id} if call_id in self._waiting:
                call = self._waiting.pop(call_id)
                # A long command is followed through calls that name its session.
                call = self._waiting.pop(f"session {call.arguments.get('session_id')}", call)
                if session := _settle_codex(call, _text(payload["output"])):
                    self._waiting[f"session {session}"] = call
            case {"type": "patch_apply_end", "changes": dict(changes)}:
                if (call_id := payload.get("call_id", "")) not in self._waiting:
                    self._start(call_id, PATCH_TOOL, {})
                call = self._waiting.pop(call_id)
                call.name, call.state = PATCH_TOOL, State.DONE if payload["success"] else State.FAILED
                call.output = _text(payload.get("stderr"))
                call.reported = [_codex_change(path, change) for path, change in changes.items()]


def _command_line(command: str | list[str]) -> str:
    match command:
        case str():
            return command
        case [shell, "-lc" | "-c", script] if shell.rpartition("/")[2] in SHELLS:
            return script
    return shlex.join(command)


def _settle_codex(call: Call, output: str) -> str | None:
    """Gives the id of the command's session if it is still running."""
    head, _, printed = output.partition("\nOutput:\n")
    if output.startswith('{"output"'):
        wrapped = json.loads(output)
        head, printed = f"Exit code: {wrapped['metadata']['exit_code']}", wrapped["output"]
    if running := re.search(r"^Process running with session ID (\w+)", head, re.MULTILINE):
        call.output += printed
        return running[1]
    status = _CODEX_EXIT.search(head)
    call.output += printed if status else output
    call.state = State.DONE if status and not int(status[1]) else State.FAILED  # with no status, it was refused
    return None


def _structured(patch: list[Record]) -> list[Lines]:
    def hunk(part: Record) -> str:
        ranges = f"@@ -{part['oldStart']},{part['oldLines']} +{part['newStart']},{part['newLines']} @@"
        return "\n".join([ranges, *part["lines"], ""])

    return hunks_of(as_bytes("".join(map(hunk, patch))))


def _codex_change(path: str, change: Record) -> Change:
    if change["type"] == "add":
        return written(path, change["content"], "added")
    if change["type"] == "delete":
        return Change(path, "deleted", replacement(change.get("content", ""), ""), numbered=True)
    text = change["unified_diff"]
    hunks = hunks_of(as_bytes(text[text.index("@@ -") :].partition("\n\nMoved to: ")[0])) if "@@ -" in text else []
    moved = change.get("move_path")
    return Change(str(moved or path), "moved" if moved else "modified", hunks, True, [path] if moved else [])

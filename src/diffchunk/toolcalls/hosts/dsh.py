"""DeepSeek Harness: its logs, and the calls in its web chat."""

import os
import re
from typing import Any

from diffchunk.cards.model import Change, State
from diffchunk.toolcalls.hosts.base import Host, Record, arguments_of, text_of
from diffchunk.toolcalls.model import Call, replacement
from diffchunk.toolcalls.recognise import SHELL_TOOL
from diffchunk.toolcalls.shell import folder_after

_KEEPS_ITS_SHELL = "minimal"  # The preset whose commands all run in one shell.
_EXIT = re.compile(r"\[(exit code: |shell exited: code )-?[1-9]\d*\](\s*|\nThe persistent bash shell was reset.*\s*)\Z")
_STOPPED = re.compile(r"\[(killed by signal: \w+|timed out after \d+ms|sandbox: .*)\]\s*\Z")
_RESET = "The persistent bash shell was reset"


def dsh_block(tool: str, block: Record, workspace: str | None, preset: str | None = None) -> Call:
    """A call as the web chat holds it, running or settled. Where its shell had gone before is not known."""
    call = Call(tool, arguments_of((block.get("call") or block)["argsRaw"]), workspace)
    call.folder_is_known = preset != _KEEPS_ITS_SHELL
    if block.get("kind") == "tool-result":
        _settle(call, block, block.get("meta"))
        if (block.get("resultView") or {}).get("exitCode"):
            call.state, call.exited = State.FAILED, True
    return call


class Dsh(Host):
    def __init__(self) -> None:
        super().__init__()
        self._keeps_its_shell = False
        self._folder: str | None = ""  # Where that shell is, from the workspace. None if that can't be told.

    def read(self, record: Record) -> bool:
        match record:
            case {"type": "session", "cwd": str(folder)}:
                self.workspace, self._keeps_its_shell = folder, record.get("agentPreset") == _KEEPS_ITS_SHELL
            case {"type": "tool/call", "data": data}:
                self._begin(data["callId"], data)
            case {"type": "tool/code-dispatch-start", "data": data}:
                self._begin(data["subCallId"], data)
            case {"type": "tool/result", "data": data}:
                for result in data["message"]["content"]:
                    self._end(self._waiting.pop(result["toolCallId"]), result, data.get("meta"))
            case {"type": "tool/code-dispatch", "data": data}:
                if data["subCallId"] not in self._waiting:
                    self._begin(data["subCallId"], data)
                self._end(self._waiting.pop(data["subCallId"]), data, data.get("meta"))
            case _:
                return False
        return True

    def _begin(self, call_id: str, data: Record) -> None:
        call = self._start(call_id, data["name"], data["arguments"])
        self._keeps_its_shell |= call.name == "str_replace_editor"
        if call.name == SHELL_TOOL and self._keeps_its_shell:
            call.arguments.setdefault("workdir", self._folder or None)
            call.folder_is_known = self._folder is not None

    def _end(self, call: Call, result: Record, meta: Any) -> None:
        _settle(call, result, meta)
        if call.name != SHELL_TOOL or not self._keeps_its_shell:
            return
        moved_to = folder_after(call)
        if _RESET in call.output[-300:]:
            self._folder = ""
        elif moved_to is None or (self._folder is None and not os.path.isabs(moved_to)):
            self._folder = None
        elif moved_to:
            self._folder = os.path.join(self._folder or "", moved_to)


def _settle(call: Call, result: Record, meta: Any) -> None:
    call.output = text_of(result.get("content"))
    end = call.output[-1000:] if call.name == SHELL_TOOL else ""
    call.exited = bool(_EXIT.search(end)) and not result.get("isError")
    call.state = State.FAILED if result.get("isError") or call.exited or _STOPPED.search(end) else State.DONE
    if isinstance(meta, dict) and (diffs := meta.get("diffs")):
        hunks = [hunk for diff in diffs for hunk in replacement(diff["oldText"] or "", diff["newText"])]
        call.reported = [Change(str(diffs[0]["path"]), "modified", hunks)]

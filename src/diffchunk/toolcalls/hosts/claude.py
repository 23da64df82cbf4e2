"""The transcripts of Claude Code."""

import html
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from diffchunk.cards.model import Change, State
from diffchunk.diff.document import Lines
from diffchunk.text.plain import as_bytes
from diffchunk.toolcalls.hosts.base import Host, Record, Subagent, fail_without_status, text_of
from diffchunk.toolcalls.log_files import Log
from diffchunk.toolcalls.model import STOPPED, Call, hunks_of, replacement, written

_NOTIFICATION = re.compile(
    r"<task-notification>.*?<tool-use-id>([^<]+)<.*?<status>(\w+)<.*?<summary>([^<]*)", re.DOTALL
)


class Claude(Host):
    def __init__(self) -> None:
        super().__init__()
        self._in_background: dict[str, Call] = {}

    def read(self, record: Record) -> bool:
        match record:
            case {"type": "assistant" | "user", "message": {"content": list(blocks)}}:
                self._blocks(record, blocks)
            case (
                {"type": "assistant" | "user", "message": {"content": str(text)}}
                | {"type": "queue-operation", "content": str(text)}
                | {"type": "attachment", "attachment": {"type": "queued_command", "prompt": str(text)}}
            ):
                self._notified(text)
            case _:
                return False
        return True

    def subagents(self, log: Log, zipped: list[Log]) -> Iterator[Subagent]:
        """No result names a subagent that was interrupted, so every log in the session's folder counts."""
        yield from super().subagents(log, zipped)
        for path in sorted((log.path.with_suffix("") / "subagents").rglob("agent-*.jsonl")) if self.calls else ():
            if path.stem.removeprefix("agent-") not in self._subagents:
                yield Subagent(len(self.calls), Log(path))

    def _paths_of(self, subagent: str, log: Path) -> Iterable[Path]:
        name = f"agent-{subagent}.jsonl"
        return [log.with_suffix("") / "subagents" / name, log.with_name(name)]

    def _blocks(self, record: Record, blocks: list[Record]) -> None:
        # The workspace is where the session began; `cwd` follows the shell.
        folder = record["cwd"] if isinstance(record.get("cwd"), str) else None
        self.workspace = self.workspace or folder
        for block in blocks:
            if block["type"] == "tool_use" and block["id"] not in self._waiting:
                self._start(block["id"], block["name"], block["input"]).arguments.setdefault("workdir", folder)
            elif block["type"] == "tool_result":
                self._settle(block["tool_use_id"], block, record.get("toolUseResult"))

    def _settle(self, call_id: str, block: Record, result: object) -> None:
        call = self._waiting.pop(call_id)
        call.output = text_of(block.get("content"))
        call.state = State.DONE
        if block.get("is_error") and (status := re.match(r"Exit code (-?\d+)", call.output)):
            call.end(int(status[1]))
        elif block.get("is_error"):
            fail_without_status(call)
        match result:
            case {"agentId": str(subagent)}:
                self._subagents.setdefault(subagent, len(self.calls))
            case {"interrupted": True}:
                call.end(STOPPED)
            case {"exitMeaning": str()}:  # This client does not call a status such as grep's 1 an error.
                call.end(1)
            case {"filePath": str(path), "type": "create", "content": str(content)}:
                call.reported = [written(path, content, "added")]
            case {"filePath": str(path), "structuredPatch": list(patch), **rest} if patch or rest.get("originalFile"):
                call.reported = [Change(path, "modified", _structured(patch), numbered=True)]
            case {"notebook_path": str(path), "edit_mode": mode, **rest}:
                old = "" if mode == "insert" else str(rest.get("old_source") or "")
                new = "" if mode == "delete" else str(rest.get("new_source") or "")
                call.reported = [Change(path, "modified", replacement(old, new), note=f"Cell {rest.get('cell_id')}.")]
        is_backgrounded = isinstance(result, dict) and "backgroundTaskId" in result
        if call.state is State.DONE and (is_backgrounded or call.arguments.get("run_in_background")):
            call.state, call.has_output = State.UNKNOWN, False
            self._in_background[call_id] = call

    def _notified(self, text: str) -> None:
        for call_id, status, summary in _NOTIFICATION.findall(text) if text.startswith("<task-notification>") else ():
            if call := self._in_background.pop(call_id, None):
                call.output = html.unescape(summary)
                code = re.search(r"exit code (\d+)\)?$", summary)
                call.end(int(code[1]) if code else 0 if status == "completed" else STOPPED)


def _structured(patch: list[Record]) -> list[Lines]:
    def hunk(part: Record) -> str:
        ranges = f"@@ -{part['oldStart']},{part['oldLines']} +{part['newStart']},{part['newLines']} @@"
        return "\n".join([ranges, *part["lines"], ""])

    return hunks_of(as_bytes("".join(map(hunk, patch))))

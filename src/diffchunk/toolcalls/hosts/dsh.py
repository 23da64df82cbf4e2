"""DeepSeek Harness: its logs, and the calls in its web chat."""

import json
import os
import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import Any

from diffchunk.cards.model import Change, State
from diffchunk.toolcalls.hosts.base import Host, Record, Subagent, arguments_of, fail_without_status, text_of
from diffchunk.toolcalls.log_files import Log
from diffchunk.toolcalls.model import STOPPED, Call, replacement
from diffchunk.toolcalls.recognise import POWERSHELL_TOOLS, SHELL_TOOL
from diffchunk.toolcalls.shell import effects_of

_KEEPS_ITS_SHELL = "minimal"  # With this preset, all commands run in one shell.
_RESET = "The persistent bash shell was reset"
_EXIT = re.compile(rf"\[(?:exit code: |shell exited: code )(-?\d+)\](\s*|\n{_RESET}.*\s*)\Z")
_STOPPED = re.compile(rf"\[((shell )?killed by signal: \w+|timed out after \d+ms)\](\s*|\n{_RESET}.*\s*)\Z")
_TIMED_OUT = "Your command timed out after"  # The shell that is kept says this first.
_DENIED = re.compile(r"\[sandbox: .*\]\s*\Z")
_JOB_STARTED = re.compile(r"started background job (\S+)")
_JOB_NOTICE = re.compile(r"background job (\S+) \(.*\) finished (\[status: [^\]]*\])", re.DOTALL)
_JOB_STATUS = re.compile(r"\[status: (\w+)(?:, ([^\]]*))?\]\s*\Z")


def dsh_block(
    tool: str, block: Record, workspace: str | None, preset: str | None = None, job: Record | None = None
) -> Call:
    """A call as the web chat holds it, running or settled. Where its shell had gone before is not known.

    `job` is what the chat knows of the background job that the call started.
    """
    call = Call(tool, arguments_of((block.get("call") or block)["argsRaw"]), workspace)
    call.folder_is_known = preset != _KEEPS_ITS_SHELL
    if block.get("kind") == "tool-result":
        _settle(call, block, block.get("meta"))
        if exit_code := (block.get("resultView") or {}).get("exitCode"):
            call.end(exit_code)
    if job and call.state is State.UNKNOWN:
        call.state = State.RUNNING
        _settle_job(call, job["status"], job.get("detail"))
    return call


class Dsh(Host):
    def __init__(self) -> None:
        super().__init__()
        self._keeps_its_shell = False
        self._folder: str | None = ""  # That shell is here, from the workspace. It is None if that can't be told.
        self._jobs: dict[str, Call] = {}
        self._times: list[int] = []  # This says when each call was made.
        self._first_own_record = 0

    def read(self, record: Record) -> bool:
        if record.get("seq", self._first_own_record) < self._first_own_record:
            return True  # The log of a forked subagent starts with a copy of its parent's.
        match record:
            case {"type": "session", "cwd": str(folder)}:
                self.workspace, self.session_id = folder, record.get("id")
                self._keeps_its_shell = record.get("agentPreset") == _KEEPS_ITS_SHELL
                self._first_own_record = int(record.get("seedLength", 0)) if record.get("origin") == "subagent" else 0
            case {"type": "agent-preset/selected", "data": {"agentPreset": preset}}:
                self._keeps_its_shell = preset == _KEEPS_ITS_SHELL
            case {"type": "tool/result", "surfaceOp": {"op": "replace"}}:
                pass  # Compaction repeats an earlier result in a shorter form.
            case {"type": "user/message", "data": dict(message)}:
                self._notified(message)
            case {"type": "agent/inbox/spliced", "data": {"inserted": list(messages)}}:
                for message in messages:
                    self._notified(message)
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
        self._times += [int(record.get("time", 0))] * (len(self.calls) - len(self._times))
        return True

    def subagents(self, log: Log, zipped: list[Log]) -> Iterator[Subagent]:
        """A session's log need not name its subagents, but the header of each names the session."""
        folder, found = log.path.resolve().parent, []
        beside = (*folder.parent.glob("*/session.jsonl*"), *folder.glob("subagents/*/session.jsonl*"))
        for other in (zipped or map(Log, beside)) if self.session_id else ():
            match _header(other):
                case {"origin": "subagent", "parentSession": self.session_id, "createdAt": int(time)}:
                    found.append((time, other))
        for time, other in sorted(found, key=lambda pair: pair[0]):
            yield Subagent(bisect_right(self._times, time), other)
        started = sum(call.name.startswith("subagent") and call.state is State.DONE for call in self.calls)
        yield from [Subagent(len(self.calls), None)] * (started - len(found))

    def _notified(self, message: Record) -> None:
        is_notice = message.get("source", {}).get("plugin") == "tool-jobs"
        if is_notice and (notice := _JOB_NOTICE.match(text_of(message["content"]))):
            self._job_reported(notice[1], notice[2], has_output=False)

    def _job_reported(self, job: str, text: str, *, has_output: bool) -> None:
        """The text ends with the job's status. Before that it has what the job printed since it was last read."""
        call, status = self._jobs.get(job), _JOB_STATUS.search(text)
        if call and status:
            if has_output:
                call.output += "\n" + text
            _settle_job(call, status[1], status[2])
            call.has_output |= has_output and call.exit_code is not None

    def _begin(self, call_id: str, data: Record) -> None:
        call = self._start(call_id, data["name"], data["arguments"])
        call.id = ""  # Some models number their calls anew in each session.
        self._keeps_its_shell |= call.name == "str_replace_editor"
        if call.name == SHELL_TOOL and self._keeps_its_shell:
            call.arguments.setdefault("workdir", self._folder or None)
            call.folder_is_known = self._folder is not None

    def _end(self, call: Call, result: Record, meta: Any) -> None:
        _settle(call, result, meta)
        if call.state is State.UNKNOWN and (started := _JOB_STARTED.match(call.output)):
            self._jobs[started[1]] = call
        elif call.name == "job_output":
            self._job_reported(str(call.arguments.get("job_id")), call.output, has_output=True)
        elif call.name == "job_kill" and call.output.startswith("requested cancellation"):
            self._job_reported(str(call.arguments.get("job_id")), "[status: killed]", has_output=False)
        if call.name != SHELL_TOOL or not self._keeps_its_shell:
            return
        moved_to = effects_of(call).folder
        if _RESET in call.output[-300:]:
            self._folder = ""
        elif moved_to is None or (self._folder is None and not os.path.isabs(moved_to)):
            self._folder = None
        elif moved_to:
            self._folder = os.path.join(self._folder or "", moved_to)


def _header(log: Log) -> Any:
    """The first record, or None. Another session's log that can't be read is no concern of this one."""
    try:
        return json.loads(next(log.lines(), b""))
    except (OSError, ValueError, RecursionError):
        return None


def _settle_job(call: Call, status: str, detail: str | None) -> None:
    """A job that is `completed` may have any exit code."""
    if code := re.fullmatch(r"exit code: (-?\d+)", detail or ""):
        call.end(int(code[1]))
    elif status not in ("running", "stopping"):
        call.end(0 if status == "completed" else STOPPED)


def _settle(call: Call, result: Record, meta: Any) -> None:
    call.output, call.state = text_of(result.get("content")), State.DONE
    end = call.output[-1000:] if call.name in (SHELL_TOOL, *POWERSHELL_TOOLS) else ""
    if result.get("isError"):
        fail_without_status(call)
    elif end and call.arguments.get("run_in_background"):
        call.state, call.has_output = State.UNKNOWN, False
    elif _STOPPED.search(end) or (_RESET in end and call.output.startswith(_TIMED_OUT)):
        call.end(STOPPED)
    elif status := _EXIT.search(end):
        call.end(int(status[1]))
    elif _DENIED.search(end):
        call.state = State.FAILED
    if isinstance(meta, dict) and (diffs := meta.get("diffs")):
        hunks = [hunk for diff in diffs for hunk in replacement(diff["oldText"] or "", diff["newText"])]
        call.reported = [Change(str(diffs[0]["path"]), "modified", hunks)]

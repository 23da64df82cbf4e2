"""One run of a Codex `exec` script, in which its requests are matched with the items and the results that follow.

Codex writes no item for a patch that fails verification, or for a command that soon meets the sandbox's refusal. Such
a command may have changed files before that.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from diffchunk.cards.model import Change, State
from diffchunk.diff.ranges import PLUS
from diffchunk.toolcalls.hosts.base import Record
from diffchunk.toolcalls.hosts.codex_patches import asked_for
from diffchunk.toolcalls.hosts.codex_script import Request, read_script
from diffchunk.toolcalls.model import Call
from diffchunk.toolcalls.recognise import PATCH_TOOL, SCRIPT_TOOL, SHELL_TOOL
from diffchunk.toolcalls.writers import text_may_write

# Codex takes a command of this form for a patch.
_PATCH_COMMAND = re.compile(r"\s*(cd \S+ && )?apply_?patch <<.*\*\*\* End Patch\s+\w+\s*", re.DOTALL)
_REFUSED_PATCH = re.compile(r"apply_patch verification failed|patch rejected")
_DENIED = re.compile(r"read-only file system|permission denied|operation not permitted|sandbox", re.IGNORECASE)
_HEAD = re.compile(r"\AScript .*\n(Wall time .*\n)?(Output:\n)?")
_MOST_FIELDS_DEEP = 4


@dataclass
class Ending:
    never_run: list[Call]
    sessions: dict[str, Call] = field(default_factory=dict)  # These commands still run. The key is their session's id.
    unread: Call | None = None  # It stands for the whole script, if that may have made calls that nothing tells of.


class Cell:
    def __init__(self, call_id: str, code: str, workspace: str | None) -> None:
        self._id, self._code, self._workspace = call_id, code, workspace
        self._script = read_script(code)
        self._requests = {self._call_of(request): request for request in self._script.requests}
        self.calls = list(self._requests)  # Each is running, until an item or the end of the script settles it.
        self._told: list[Call] = []  # Items have settled these calls, some of which the script may have computed.
        self._printed = ""

    @property
    def computes_calls(self) -> bool:
        return self._script.computes_calls

    def claim_command(self, command: str) -> Call | None:
        return next((call for call in self._untold() if call.arguments.get("command") == command), None)

    def claim_patch(self, changes: list[Change]) -> Call | None:
        """A script may try several patches on the same files, so the one with the same lines is preferred."""
        alike = [call for call in self._untold() if call.reported and _names(call.reported) == _names(changes)]
        return min(alike, key=lambda call: len(_added(call.reported or []) ^ _added(changes)), default=None)

    def tell(self, call: Call) -> None:
        self._told.append(call)

    def print(self, output: str) -> None:
        self._printed += _HEAD.sub("", output) + "\n"

    def end(self, *, has_failed: bool) -> Ending:
        """Settles the calls that have no item."""
        ending = Ending(self._settle_patches(has_failed))
        commands = [call for call in self._untold() if call.name == SHELL_TOOL and call not in ending.never_run]
        results = self._results_without_items()
        is_paired = len(results) == len(commands) and not self._script.computes_calls
        for at, call in enumerate(commands):
            if is_paired and isinstance(results[at].get("exit_code"), int):
                call.output = results[at]["output"]
                call.end(results[at]["exit_code"])
                continue
            call.state = State.UNKNOWN
            call.output = results[at]["output"] if is_paired else self._printed.strip()
            if is_paired:
                ending.sessions[str(results[at]["session_id"])] = call
        # A command that is still running gets its item later.
        spare_results = sum(isinstance(result.get("exit_code"), int) for result in results) - len(commands)
        if self._may_hide_calls(spare_results, has_failed) or any(map(text_may_write, self._script.typed)):
            arguments, output = {"command": self._code}, self._printed.strip()
            ending.unread = Call(SCRIPT_TOOL, arguments, self._workspace, State.UNKNOWN, output, id=self._id)
        return ending

    def _call_of(self, request: Request) -> Call:
        arguments = {"command": request.text, "workdir": request.folder}
        call = Call(SHELL_TOOL, arguments, self._workspace, id=self._id)
        if request.is_patch or _PATCH_COMMAND.fullmatch(request.text):
            call.name, call.reported = PATCH_TOOL, asked_for(request.text)
        return call

    def _untold(self) -> list[Call]:
        return [call for call in self._requests if call not in self._told]

    def _settle_patches(self, has_failed: bool) -> list[Call]:
        """A patch that is applied has an item, so one without has failed or was not reached."""
        untold = self._untold()
        is_refused = bool(_REFUSED_PATCH.search(self._printed))
        never_run: list[Call] = []
        for call in (call for call in untold if call.name == PATCH_TOOL):
            is_conditional = self._requests[call].is_conditional
            if call in never_run:
                continue
            if not (has_failed or is_refused or is_conditional):
                call.state = State.UNKNOWN  # The script went on, so this version of Codex reports in some other way.
                continue
            call.state, call.output = State.FAILED, self._printed.strip()
            later = self.calls[self.calls.index(call) + 1 :]
            is_the_end = has_failed and is_refused and not any(other in self._told for other in later)
            if is_the_end and not (is_conditional or self._script.is_concurrent):
                never_run = later
        return never_run

    def _results_without_items(self) -> list[Record]:
        """The results of commands that the script printed, apart from those that belong to an item."""
        results = [result for value in _json_in(self._printed) for result in _results_in(value, _MOST_FIELDS_DEEP)]
        for call in (call for call in self._told if call.name == SHELL_TOOL):
            alike = [result for result in results if result.get("exit_code") == call.exit_code]
            if same := [result for result in alike if result["output"] == call.output] or alike:
                results.remove(same[0])
        return [] if self._script.typed else results

    def _may_hide_calls(self, spare_results: int, has_failed: bool) -> bool:
        """Whether a call that is computed, or is made several times, may have left no item."""
        repeats = any(request.is_conditional and not request.is_patch for request in self._script.requests)
        if not (self._script.computes_calls or repeats):
            return False
        if not self._script.computes_calls and self._untold() and spare_results <= 0:
            return False
        told_output = "\n".join(call.output for call in self._told)
        is_denied = len(_DENIED.findall(self._printed)) > len(_DENIED.findall(told_output))
        has_commands = any(call.name == SHELL_TOOL for call in self._told)
        is_cut = "truncated" in self._printed and text_may_write(self._code)
        is_silent = has_commands and (is_cut or not self._printed.strip())
        is_refused = has_failed and bool(_REFUSED_PATCH.search(self._printed))
        return spare_results > 0 or is_denied or is_silent or not (self._told or is_refused)


def _json_in(text: str) -> Iterator[Any]:
    """The values that start on a line of their own."""
    decoder, end = json.JSONDecoder(), 0
    for start in re.finditer(r'^[\[{]\s*["{]', text, re.MULTILINE):
        if start.start() >= end:
            try:
                value, end = decoder.raw_decode(text, start.start())
            except (ValueError, RecursionError):
                continue
            yield value


def _results_in(value: Any, depth: int) -> Iterator[Record]:
    match value:
        case {"output": str(), "exit_code": int()} | {"output": str(), "session_id": int() | str()}:
            yield value
        case dict() | list() if depth:
            for inner in value.values() if isinstance(value, dict) else value:
                yield from _results_in(inner, depth - 1)


def _names(changes: list[Change]) -> set[str]:
    """A patch has relative paths and its item absolute ones, so only their last parts are compared."""
    return {re.split(r"[/\\]", change.path)[-1] for change in changes}


def _added(changes: list[Change]) -> set[bytes]:
    return {line for change in changes for hunk in change.hunks for line in hunk.lines if line[0] == PLUS}

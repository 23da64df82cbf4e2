"""What a shell command did to files: the edits that are literal, sure to have run, and not known to have failed."""

import posixpath
from dataclasses import dataclass, field, replace

from diffchunk.cards.model import Change, State
from diffchunk.toolcalls.complaints import Blame, Complaints
from diffchunk.toolcalls.model import STOPPED, Call
from diffchunk.toolcalls.programs import Unknown
from diffchunk.toolcalls.steps import Step, step_of
from diffchunk.toolcalls.syntax import Node, parse

_KILLED = (STOPPED, 130, 137, 143)  # A shell adds 128 to the number of the signal.


@dataclass
class Effects:
    changes: list[Change] = field(default_factory=list)  # These edits are certain.
    did_more: bool = False
    has_unread_edits: bool = False  # Some of the rest may have changed files.
    folder: str | None = ""  # The shell is left here, from where it began. It is None if that can't be told.


def effects_of(call: Call) -> Effects:
    if call.was_refused:
        return Effects()
    script = parse(str(call.arguments.get("command")))
    try:
        if script is None:
            raise Unknown
        chains = [[*map(step_of, _links(statement))] for statement in script.get("Stmts", [])]
    except (Unknown, RecursionError):
        return Effects(did_more=True, has_unread_edits=True, folder=None)
    walk = _Walk(call, Complaints(call, [step for chain in chains for step in chain]))
    walk.script(chains)
    effects = walk.effects
    if call.state is State.FAILED and (call.exit_code is None or not walk.explains_failure):
        folder = None if effects.folder and call.exit_code is None else effects.folder
        return Effects([], True, effects.has_unread_edits or bool(effects.changes), folder)
    return effects


def _links(statement: Node) -> list[Node]:
    """The statements of `a && b && c`, or the one that this is."""
    command = statement.get("Cmd", {})
    if command.get("Op") == "&&" and not any(map(statement.get, ("Redirs", "Background", "Negated"))):
        return _links(command["X"]) + _links(command["Y"])
    return [statement]


@dataclass
class _Walk:
    """Goes through a script in order, knowing only its exit status and its output."""

    call: Call
    complaints: Complaints
    effects: Effects = field(default_factory=Effects)
    explains_failure: bool = False  # Something other than the certain edits can have failed.
    stops_at_errors: bool = False
    may_have_stopped: bool = False
    last_suspect: Step | None = None  # This is the last step at which a failed script can have failed.
    has_stopped: bool = False

    def script(self, chains: list[list[Step]]) -> None:
        steps = [step for chain in chains for step in chain]
        is_muted = any(step.may_exit for step in steps)  # After `exec 2>/dev/null`, any step may fail in silence.
        if self.call.state is State.FAILED and self.call.exit_code not in (None, *_KILLED) and not is_muted:
            self.last_suspect = next(filter(self._may_have_failed, reversed(steps)), None)
        for chain in chains:
            if not self.has_stopped:
                self._chain(chain, is_last=chain is chains[-1])

    def _may_have_failed(self, step: Step) -> bool:
        is_silent = not self._would_complain(step) or step.is_piped_into or step.hides_status
        return is_silent or self.complaints.about(step) is not Blame.NONE

    def _chain(self, steps: list[Step], *, is_last: bool) -> None:
        has_failed = self.call.state is State.FAILED
        # A status of 0 vouches for the last chain, and with `set -e` for any single command.
        is_vouched = not has_failed and (is_last or (self.stops_at_errors and len(steps) == 1))
        has_run = not self.may_have_stopped
        for step in steps:
            blame = self.complaints.about(step)
            is_proven = is_vouched and not step.hides_status
            has_worked = has_run and blame is Blame.NONE and (is_proven or self._would_complain(step))
            may_fail_by_pipe = step.is_piped_into and not is_proven and "pipefail" in self.call.arguments["command"]
            has_passed = has_worked and not may_fail_by_pipe
            if (step.program not in step.QUIET or blame is not Blame.NONE) and not has_passed:
                self.explains_failure = True
            self._take(step, has_run, has_worked, blame)
            may_have_left = step.may_exit or (step.exit_on_failure == "0" and not has_passed)
            has_run = has_run and (is_vouched or has_passed) and not may_have_left
            if step.stops_at_errors is not None:
                self.stops_at_errors = step.stops_at_errors
            ends_on_failure = self.stops_at_errors or step.exit_on_failure is not None
            may_have_ended = step.exit_on_failure == "0" or (has_failed and ends_on_failure)
            self.may_have_stopped |= step.may_exit or (may_have_ended and not has_passed)
            self.may_have_stopped |= self.call.exit_code in _KILLED and not step.is_understood
            if step is self.last_suspect and (is_last or (ends_on_failure and step is steps[-1])):
                self.has_stopped = True
                return
            if blame is Blame.SURE and not (step.hides_status or step.python or is_vouched):
                self.effects.did_more |= step is not steps[-1]
                return  # The rest of the chain was not run.

    def _take(self, step: Step, has_run: bool, has_worked: bool, blame: Blame) -> None:
        effects, refused = self.effects, self.complaints.not_opened(step)
        opened = [change for change in step.opened if change.path not in refused]
        # The shell opens the files of a command's output even if the command then fails.
        is_opened = has_run and not refused and self.call.has_output and not self.complaints.is_fatal
        happened = step.changes if has_worked else opened if is_opened else []
        possible = opened if blame is Blame.SURE else step.changes
        certain = [placed for change in happened if (placed := self._placed(change))]
        effects.changes += certain
        effects.did_more |= len(certain) < len(step.changes) or not (step.changes or step.program in step.QUIET)
        effects.has_unread_edits |= step.has_unread_edits or len(certain) < len(possible)
        if step.folder != "" and blame is not Blame.SURE:
            is_known = (
                has_worked and step.folder is not None and (effects.folder is not None or step.folder.startswith("/"))
            )
            effects.folder = _joined(effects.folder or "", step.folder or "") if is_known else None

    def _placed(self, change: Change) -> Change | None:
        folder = self.effects.folder
        if folder is None and not all(path.startswith("/") for path in (change.path, *change.sources)):
            return None
        sources = [_joined(folder or "", path) for path in change.sources]
        return replace(change, path=_joined(folder or "", change.path), sources=sources)

    def _would_complain(self, step: Step) -> bool:
        """Whether a failure of the step would show in the output."""
        if not self.call.has_output:
            return step.program in step.QUIET and not step.changes and step.folder == ""
        if not step.python:
            return step.is_understood and not step.hides_errors
        is_cut = step.hides_status and self.complaints.has_python_error  # `2>&1 | tail -1` cuts an error so.
        return not (step.hides_errors or step.python.may_stop_silently or is_cut)


def _joined(folder: str, path: str) -> str:
    return path if path.startswith("~") else posixpath.join(folder, path)

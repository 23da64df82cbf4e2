"""What a shell command did to files: the edits that are literal, sure to have run, and not known to have failed."""

import posixpath
import re
from dataclasses import dataclass, field, replace

from diffchunk.cards.model import Change, State
from diffchunk.toolcalls.model import Call
from diffchunk.toolcalls.programs import Unknown
from diffchunk.toolcalls.steps import Step, step_of
from diffchunk.toolcalls.syntax import Node, parse

_SHELL_SAYS = re.compile(r"^(?:\S*/)?(?:ba|z|da|k)?sh:.*|^\(eval\):.*", re.MULTILINE)
_CRASH = re.compile(r'File "<(stdin|string)>"')
_CRASH_END = re.compile(r"^(Traceback |\w*(Error|Exception)\b)", re.MULTILINE)


def changes_in(script: Node, call: Call) -> tuple[list[Change], bool]:
    """The edits that are certain, and whether the command did more than those."""
    walk = _walked(script, call)
    if call.state is State.FAILED and not (call.exited and walk.explains_failure):
        return [], True
    return walk.changes, walk.did_more


def folder_after(call: Call) -> str | None:
    """Where the command leaves its shell, from where it began. None if that can't be told."""
    script = parse(str(call.arguments.get("command")))
    walk = _walked(script, call) if script else _Walk(call)
    return None if walk.folder and call.state is State.FAILED and not call.exited else walk.folder


def _walked(script: Node, call: Call) -> "_Walk":
    walk, statements = _Walk(call), script.get("Stmts", [])
    try:
        for statement in statements:
            walk.chain([*map(step_of, _links(statement))], is_last=statement is statements[-1])
    except (Unknown, RecursionError):
        return _Walk(call, folder=None)
    return walk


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
    changes: list[Change] = field(default_factory=list)
    folder: str | None = ""
    did_more: bool = False
    explains_failure: bool = False  # Something other than the certain edits can have failed.
    stops_at_errors: bool = False
    may_have_stopped: bool = False

    def chain(self, steps: list[Step], *, is_last: bool) -> None:
        has_failed = self.call.state is State.FAILED
        # A status of 0 vouches for the last chain, and with `set -e` for any single command.
        is_vouched = not has_failed and (is_last or (self.stops_at_errors and len(steps) == 1))
        has_run = not self.may_have_stopped
        for step in steps:
            is_proven = is_vouched and not step.hides_status
            has_worked = has_run and not self._complains(step) and (is_proven or self._would_complain(step))
            if step.program not in step.QUIET and not has_worked:
                self.explains_failure = True
            self._take(step, has_run, has_worked)
            has_run = has_run and (is_vouched or has_worked)
            if step.stops_at_errors is not None:
                self.stops_at_errors = step.stops_at_errors
            ends_on_failure = self.stops_at_errors or step.exit_on_failure is not None
            may_have_ended = step.exit_on_failure == "0" or (has_failed and ends_on_failure)
            self.may_have_stopped |= step.may_exit or (may_have_ended and not has_worked)

    def _take(self, step: Step, has_run: bool, has_worked: bool) -> None:
        # The shell opens the files of a command's output even if the command then fails.
        is_opened = has_run and step.only_redirects and not self._complains(step, shell_only=True)
        certain = (
            [placed for change in step.changes if (placed := self._placed(change))] if has_worked or is_opened else []
        )
        self.changes += certain
        self.did_more |= len(certain) < len(step.changes) or not (step.changes or step.program in step.QUIET)
        if step.folder != "":
            is_known = (
                has_worked and step.folder is not None and (self.folder is not None or step.folder.startswith("/"))
            )
            self.folder = _joined(self.folder or "", step.folder or "") if is_known else None

    def _placed(self, change: Change) -> Change | None:
        if self.folder is None and not all(path.startswith("/") for path in (change.path, *change.sources)):
            return None
        sources = [_joined(self.folder or "", path) for path in change.sources]
        return replace(change, path=_joined(self.folder or "", change.path), sources=sources)

    def _would_complain(self, step: Step) -> bool:
        """Whether a failure of the step would show in the output."""
        if not step.python:
            return step.is_understood and not step.hides_errors
        is_cut = step.hides_status and _CRASH_END.search(self.call.output)  # As by `2>&1 | tail -1`.
        return not (step.hides_errors or step.python.may_stop_silently or is_cut)

    def _complains(self, step: Step, *, shell_only: bool = False) -> bool:
        output = self.call.output
        names = [change.path for change in step.changes] + ([step.folder] if step.folder else [])
        for line in _SHELL_SAYS.findall(output):
            if any(name in line for name in (*names, "syntax error", f"{step.program}: ")):
                return True
        if shell_only:
            return False
        if step.python:
            return bool(_CRASH.search(output)) or any(message in output for message in step.python.messages)
        said = {"git": "fatal|error", "perl": "Can't|syntax error"}.get(step.program, f"{re.escape(step.program)}:")
        return step.is_understood and bool(re.search(rf"^(\S*/)?({said})", output, re.MULTILINE))


def _joined(folder: str, path: str) -> str:
    return path if path.startswith("~") else posixpath.join(folder, path)

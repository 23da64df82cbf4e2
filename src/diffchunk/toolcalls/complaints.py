"""Which step of a script each error message in its output belongs to."""

import re
from enum import Enum, auto

from diffchunk.toolcalls.model import Call
from diffchunk.toolcalls.python import PythonEdit
from diffchunk.toolcalls.steps import Step

_SHELL_SAYS = re.compile(r"^(?:\S*/)?(?:ba|z|da|k)?sh:.*|^\(eval\):.*", re.MULTILINE)
_NOT_OF_A_REDIRECT = re.compile(r"command not found|: not found|bad interpreter|cannot execute|\bcd:")
# After one of these the shell may have given up, at a step that the message does not name.
_FATAL = re.compile(r"(syntax|parse) error|unbound variable|parameter (null or )?not set|bad substitution|readonly")
_COULD_NOT_RUN = (126, 127)
# A traceback's first frame, and the line that ends it if the output has that.
_TRACEBACK = re.compile(r'^ *File "(<stdin>|<string>)", line (\d{1,9}).*\n?(?:[ \t].*\n)*(.*)', re.MULTILINE)
_PYTHON_ERROR = re.compile(r"^(Traceback |\w*(Error|Exception)\b)", re.MULTILINE)
_PREFIXES = {"git": "fatal|error", "perl": "Can't|syntax error"}


class Blame(Enum):
    NONE = auto()
    POSSIBLE = auto()  # The step may have failed, or done part of its work.
    SURE = auto()  # The step failed, and its program changed nothing.


class Complaints:
    def __init__(self, call: Call, steps: list[Step]) -> None:
        self._output, self._steps = call.output.replace("\r\n", "\n"), steps
        self._named_by: dict[str, list[Step]] = {}
        self._of_shell: list[str] = _SHELL_SAYS.findall(self._output)
        # With such a status, the shell's last words are about a program, though an earlier step may have written it.
        of_files = self._of_shell[:-1] if call.exit_code in _COULD_NOT_RUN else self._of_shell
        self._of_redirects = [line for line in of_files if not _NOT_OF_A_REDIRECT.search(line)]
        self.is_fatal = any(map(_FATAL.search, self._of_shell))
        self.has_python_error = bool(_PYTHON_ERROR.search(self._output))

    def not_opened(self, step: Step) -> set[str]:
        """The files of the step's redirections that the shell says it could not open."""
        paths = (*step.inputs, *(change.path for change in step.opened))
        return {path for path in paths if any(_names(line, path) for line in self._of_redirects)}

    def about(self, step: Step) -> Blame:
        if refused := self.not_opened(step):
            # The message does not say which it was, if several steps use the file.
            is_shared = any(
                other is not step
                and refused & {other.program, *other.inputs, *(change.path for change in other.opened)}
                for other in self._steps
            )
            return Blame.POSSIBLE if is_shared or (step.hides_status and step.is_editor) else Blame.SURE
        if self.is_fatal:
            return Blame.POSSIBLE
        lines = [line for line in self._of_shell if self._shell_blames(line, step)]
        if step.python:
            return Blame.POSSIBLE if lines else self._about_python(step.python, step.python_source)
        if step.is_understood:
            prefix = _PREFIXES.get(step.program, f"{re.escape(step.program)}:")
            lines += re.findall(rf"^(?:\S*/)?(?:{prefix}).*", self._output, re.MULTILINE)
        blames = {self._share_of(step, line) for line in lines}
        return next((blame for blame in (Blame.SURE, Blame.POSSIBLE) if blame in blames), Blame.NONE)

    def _shell_blames(self, line: str, step: Step) -> bool:
        if step.program in ("source", "."):
            return any(_names(line, operand) for operand in step.operands)
        return bool(step.program) and _names(line, step.program)

    def _share_of(self, step: Step, line: str) -> Blame:
        """A program's complaint belongs to the steps whose operands it names, or else to any that run the program."""
        if line not in self._named_by:
            self._named_by[line] = [
                other for other in self._steps if any(_names(line, operand) for operand in other.operands)
            ]
        named = [other for other in self._named_by[line] if other.program == step.program]
        if named and step not in named:
            return Blame.NONE
        if line.startswith("sed: -e expression") and sum(other.program == "sed" for other in self._steps) == 1:
            return Blame.SURE  # Sed reads its whole script before it opens a file.
        is_one_edit = sum(len(change.sources) or 1 for change in step.changes) - len(step.opened) <= 1
        # Perl goes on after a file that it can't open, and ends with a status of 0.
        is_warning = step.program == "perl" or re.search(r"warning|preserv", line, re.IGNORECASE)
        return Blame.SURE if named == [step] and is_one_edit and not is_warning else Blame.POSSIBLE

    def _about_python(self, script: PythonEdit, source: str) -> Blame:
        is_one_edit = len(script.changes) == 1
        for name, line, error in _TRACEBACK.findall(self._output):
            if name == source and (script.may_raise(int(line), error) or self._is_alone(script)):
                is_before = int(line) < script.first_writing_line or (is_one_edit and error.startswith("FileNotFound"))
                return Blame.SURE if is_before and self._is_alone(script) else Blame.POSSIBLE
        if any(message in self._output for message in script.messages):
            is_sure = is_one_edit and not script.checks_after_writing and self._is_alone(script)
            return Blame.SURE if is_sure else Blame.POSSIBLE
        return Blame.NONE

    def _is_alone(self, script: PythonEdit) -> bool:
        """Whether no other step can have printed what Python did."""
        return all(step.python is script or (step.is_understood and not step.python) for step in self._steps)


def _names(line: str, word: str) -> bool:
    """Whether the line has the word whole, and not as part of a longer path."""
    return bool(word) and word in line and bool(re.search(rf"(?<![\w./-]){re.escape(word)}(?![\w./-])", line))

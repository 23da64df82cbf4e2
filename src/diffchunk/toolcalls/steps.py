"""One command or pipeline of a script: what it does to files and to its shell, if it works."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import ClassVar, NamedTuple

from diffchunk.cards.model import Change
from diffchunk.toolcalls.commands import commands_in
from diffchunk.toolcalls.model import written
from diffchunk.toolcalls.programs import EDITORS, Unknown, changes_by, printed_by
from diffchunk.toolcalls.python import PythonEdit, edit_in_python
from diffchunk.toolcalls.syntax import Node, heredoc, is_call, literal, nodes, pipeline, with_gaps
from diffchunk.toolcalls.writers import program_may_write, redirects_to_a_file

_PYTHON = re.compile(r"(.*/)?python(3(\.\d+)?)?")
_MOVES_THE_SHELL = ("cd", "pushd", "popd", "eval", "source", ".", "builtin", "command")
_ENDS_THE_SHELL = ("exit", "return", "exec", "logout")
_RUNS_ANOTHER = ("sudo", "env", "xargs", "sh", "bash", "zsh")
_PASSES_ERRORS_ON = ("tail", "head", "cat", "tee")
# These say so when they fail, and so do the programs that edit.
_SPEAKS_UP = ("cat", "chmod", "ls", "pwd", "head", "tail", "wc", "date", "unset", "umask")
_WRITES = {">": "written", ">|": "written", "&>": "written", ">>": "appended", "&>>": "appended"}


class _Output(NamedTuple):
    """Where a redirection sends a command's output."""

    path: str  # Another descriptor has none.
    verb: str
    is_standard: bool  # It takes standard output.


@dataclass(eq=False)
class Step:
    QUIET: ClassVar = ("cd", "set", "echo", "printf", "true", ":")  # They are not worth a word on a card.

    program: str = ""
    changes: list[Change] = field(default_factory=list)
    operands: list[str] = field(default_factory=list)  # Its complaints may name these words.
    opened: list[Change] = field(default_factory=list)  # The shell opens these for its output, even if it then fails.
    inputs: list[str] = field(default_factory=list)  # The shell opens these for its input.
    has_unread_edits: bool = False  # It may change files in a way that `changes` lacks.
    python: PythonEdit | None = None
    python_source: str = ""  # A traceback calls that script by this name.
    folder: str | None = ""  # It takes the shell here. This is None if that can't be told.
    is_understood: bool = False  # It says so when it fails.
    is_editor: bool = False  # The program changes files by itself, and `changes` says how.
    is_piped_into: bool = False  # With `pipefail`, it fails when an earlier stage does.
    hides_status: bool = False
    hides_errors: bool = False
    stops_at_errors: bool | None = None  # It turns `set -e` on or off, or with None leaves it alone.
    may_exit: bool = False
    exit_on_failure: str | None = None  # This is the status in `… || exit 1`. It is empty if none is given.


def step_of(statement: Node) -> Step:
    command = statement.get("Cmd", {})
    try:
        if any(map(statement.get, ("Background", "Negated", "Coprocess"))):
            raise Unknown
        if command.get("Op") == "||" and _programs(command["Y"]) in (["true"], [":"], ["exit"]):
            return replace(step_of(command["X"]), hides_status=True, exit_on_failure=_exit_status(command["Y"]))
        return _pipeline(statement)
    except Unknown:
        programs = [] if command.get("Type") == "Subshell" else _programs(statement)
        if programs in (["source"], ["."]) and with_gaps(command.get("Args", [{}])[-1]).endswith("activate"):
            return Step(programs[0], operands=[with_gaps(command["Args"][-1])], is_understood=True)
        return Step(
            folder=None if any(name in _MOVES_THE_SHELL for name in programs) else "",
            # After a `set` that can't be read, nobody knows whether a failure ends the script.
            may_exit=any(name in (*_ENDS_THE_SHELL, "set") for name in programs),
            has_unread_edits=_may_write_more(statement, {}),
        )


def _may_write_more(statement: Node, read: dict[int, Step]) -> bool:
    """`read` has the step that was made of each stage, by the `id` of its node."""
    for command in commands_in(statement):
        step = read.get(id(command.statement))
        if not step and redirects_to_a_file(command):
            return True
        if not (step and step.is_editor) and program_may_write(command):
            return True
    return False


def _exit_status(statement: Node) -> str | None:
    """One that can't be told may be 0."""
    call = next(node for node in nodes(statement) if is_call(node))
    name, *status = call["Args"]
    if with_gaps(name) != "exit":
        return None
    return (literal(status[0]) or "0") if status else ""


def _errexit(arguments: list[str]) -> bool | None:
    """What the arguments of `set` make of the option."""
    found = None
    for word, following in pairwise([*arguments, ""]):
        if re.fullmatch(r"[-+]\w*e\w*", word) or (re.fullmatch(r"[-+]\w*o", word) and following == "errexit"):
            found = word.startswith("-")
    return found


def _programs(statement: Node) -> list[str]:
    return [with_gaps(node["Args"][0]) for node in nodes(statement) if is_call(node)]


def _pipeline(statement: Node) -> Step:
    stages, steps, piped = pipeline(statement), [], None
    for stage in stages:
        step, piped = _simple(stage, piped)
        steps.append(step)
    has_unread_edits = _may_write_more(statement, dict(zip(map(id, stages), steps, strict=True)))
    if len(steps) == 1:
        return replace(steps[0], has_unread_edits=has_unread_edits)
    at = next((at for at, step in enumerate(steps) if step.changes), 0)
    return replace(
        steps[at],
        changes=[change for step in steps for change in step.changes],
        opened=[change for step in steps for change in step.opened],
        inputs=[path for step in steps for path in step.inputs],
        has_unread_edits=has_unread_edits,
        folder="",
        is_piped_into=any(earlier.program not in Step.QUIET for earlier in steps[:at]),
        hides_status=at < len(steps) - 1,
        hides_errors=steps[at].hides_errors or any(step.program not in _PASSES_ERRORS_ON for step in steps[at + 1 :]),
    )


def _simple(statement: Node, given: str | None) -> tuple[Step, str | None]:
    """One command, and what it prints, if that is known. `given` is the same for its input."""
    command = statement.get("Cmd", {"Type": "CallExpr"})
    redirects = statement.get("Redirs", [])
    if _only_assigns(command) and not redirects:
        return Step(":", is_understood=True), ""
    name, arguments, is_literal = _program_of(command)
    outputs = [*_outputs(redirects)]
    targets = [output for output in outputs if output.path]
    if name == "cd" and len(arguments) == 1 and arguments[0][:1] not in ("-", "") and not targets:
        return Step(name, operands=arguments, folder=arguments[0], is_understood=True), None
    if name in (*_MOVES_THE_SHELL, *_ENDS_THE_SHELL, *_RUNS_ANOTHER):
        raise Unknown
    given = _input_of(redirects, given)
    step = _step_of_program(name, arguments, given)
    step.hides_errors = any(not target.is_standard or _merges_errors(redirects) for target in targets)
    step.inputs = [with_gaps(redirect["Word"]) for redirect in redirects if redirect["Op"] == "<"]
    step.opened = [Change(target.path, target.verb) for target in targets if not _is_device(target.path)]
    printed = printed_by(name, arguments, given) if is_literal else None
    standard_outputs = sum(output.is_standard for output in outputs)
    redirected = [
        _write(target.path, target.verb, printed if target.is_standard and standard_outputs == 1 else None)
        for target in targets
    ]
    step.changes = [change for change in step.changes + redirected if not _is_device(change.path)]
    return step, None if standard_outputs else printed


def _program_of(command: Node) -> tuple[str, list[str], bool]:
    """Its name, its arguments, and whether the shell leaves all of them as they are."""
    if command.get("Type") != "CallExpr" or ("Assigns" in command and "Args" not in command):
        raise Unknown
    words = command.get("Args", [])
    name = _word(words[0]) if words else ":"
    arguments = [*map(with_gaps, words[1:])]
    is_literal = all(literal(word) is not None for word in words)
    if not is_literal and (name in (*EDITORS, "cd", "set", "uv") or _PYTHON.fullmatch(name)):
        raise Unknown
    if [name, *arguments[:2]] in (["uv", "run", "python"], ["uv", "run", "python3"]):
        name, *arguments = arguments[1:]
    return name, arguments, is_literal


def _input_of(redirects: list[Node], piped: str | None) -> str | None:
    """The text that a command reads, if that is known. The last redirection of its input wins."""
    given = piped
    for redirect in redirects:
        if redirect["Op"].startswith("<"):
            given = heredoc(redirect) if redirect["Op"].startswith("<<") and "N" not in redirect else None
    return given


def _step_of_program(name: str, arguments: list[str], given: str | None) -> Step:
    """What a program does by itself, without its redirections."""
    code = _python_code(arguments, given) if _PYTHON.fullmatch(name) else None
    python = edit_in_python(code) if code else None
    changes = python.changes if python else changes_by(name, arguments)
    if name == "tee":
        changes = [_write(change.path, change.verb, given) for change in changes]
    return Step(
        name,
        changes,
        operands=[word for word in arguments if not word.startswith("-")],
        python=python,
        python_source="<string>" if "-c" in arguments else "<stdin>",
        is_understood=bool(changes) or name in (*Step.QUIET, *_SPEAKS_UP),
        is_editor=bool(changes),
        stops_at_errors=_errexit(arguments) if name == "set" else None,
    )


def _only_assigns(command: Node) -> bool:
    """Whether it sets variables and can't fail, as `A=1` and `export A="$(pwd)"` do, unlike `A=$(make)`."""
    if command.get("Type") == "DeclClause":
        return bool(command["Variant"]["Value"] != "local")
    has_substitution = any(node.get("Type") == "CmdSubst" for node in nodes(command))
    return "Assigns" in command and "Args" not in command and not has_substitution


def _merges_errors(redirects: list[Node]) -> bool:
    return any(redirect["Op"] in ("&>", "&>>", ">&") for redirect in redirects)


def _outputs(redirects: list[Node]) -> Iterator[_Output]:
    for redirect in redirects:
        is_standard = redirect.get("N", {}).get("Value", "1") == "1"
        if redirect["Op"] in _WRITES:
            yield _Output(_word(redirect["Word"]), _WRITES[redirect["Op"]], is_standard)
        elif redirect["Op"] == ">&" and re.fullmatch(r"\d+|-", _word(redirect["Word"])):
            yield _Output("", "", is_standard)
        elif redirect["Op"] in (">&", "<>"):
            raise Unknown


def _python_code(arguments: list[str], given: str | None) -> str | None:
    if [word for word in arguments if word not in ("-u", "-B")] in ([], ["-"]):
        return given
    return arguments[1] if len(arguments) == 2 and arguments[0] == "-c" else None


def _write(path: str, verb: str, text: str | None) -> Change:
    return Change(path, verb) if text is None else written(path, text, verb)


def _word(word: Node) -> str:
    if (text := literal(word)) is None:
        raise Unknown
    return text


def _is_device(path: str) -> bool:
    return path.startswith("/dev/")

"""One command or pipeline of a script: what it does to files and to its shell, if it works."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import ClassVar

from diffchunk.cards.model import Change
from diffchunk.toolcalls.model import written
from diffchunk.toolcalls.programs import Unknown, changes_by, printed_by
from diffchunk.toolcalls.python import PythonEdit, edit_in_python
from diffchunk.toolcalls.syntax import Node, heredoc, leading_text, literal, nodes, pipeline

_PYTHON = re.compile(r"(.*/)?python(3(\.\d+)?)?")
_MOVES_THE_SHELL = ("cd", "pushd", "popd", "eval", "source", ".", "builtin", "command")
_ENDS_THE_SHELL = ("exit", "return", "exec", "logout")
_RUNS_ANOTHER = ("sudo", "env", "xargs", "sh", "bash", "zsh")
_PASSES_ERRORS_ON = ("tail", "head", "cat", "tee")
_SPEAKS_UP = ("cat", "chmod", "ls")  # These say so when they fail, and so do the programs that edit.
_WRITES = {">": "written", ">|": "written", "&>": "written", ">>": "appended", "&>>": "appended"}


@dataclass
class Step:
    QUIET: ClassVar = ("cd", "set", "echo", "printf", "true", ":")  # They are not worth a word on a card.

    program: str = ""
    changes: list[Change] = field(default_factory=list)
    python: PythonEdit | None = None
    folder: str | None = ""  # Where it takes the shell. None if that can't be told.
    is_understood: bool = False  # It says so when it fails.
    only_redirects: bool = False  # Its changes are the files that an unknown program's output goes to.
    hides_status: bool = False
    hides_errors: bool = False
    stops_at_errors: bool | None = None  # What it makes of `set -e`, if anything.
    may_exit: bool = False
    exit_on_failure: str | None = None  # The status in `… || exit 1`. It is empty if none is given.


def step_of(statement: Node) -> Step:
    command = statement.get("Cmd", {})
    try:
        if any(map(statement.get, ("Background", "Negated", "Coprocess"))):
            raise Unknown
        if command.get("Op") == "||" and _programs(command["Y"]) in (["true"], [":"], ["exit"]):
            return replace(step_of(command["X"]), hides_status=True, exit_on_failure=_exit_status(command["Y"]))
        return _pipeline(pipeline(statement))
    except Unknown:
        programs = [] if command.get("Type") == "Subshell" else _programs(statement)
        is_harmless = programs in (["source"], ["."]) and leading_text(command["Args"][-1]).endswith("activate")
        moves = not is_harmless and any(name in _MOVES_THE_SHELL for name in programs)
        return Step(folder=None if moves else "", may_exit=any(name in _ENDS_THE_SHELL for name in programs))


def _exit_status(statement: Node) -> str | None:
    """One that can't be told may be 0."""
    call = next(node for node in nodes(statement) if node.get("Type") == "CallExpr" and "Args" in node)
    name, *status = call["Args"]
    if leading_text(name) != "exit":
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
    return [
        leading_text(node["Args"][0]) for node in nodes(statement) if node.get("Type") == "CallExpr" and "Args" in node
    ]


def _pipeline(stages: list[Node]) -> Step:
    steps, piped = [], None
    for stage in stages:
        step, piped = _simple(stage, piped)
        steps.append(step)
    if len(steps) == 1:
        return steps[0]
    at = next((at for at, step in enumerate(steps) if step.changes), 0)
    return replace(
        steps[at],
        changes=[change for step in steps for change in step.changes],
        folder="",
        hides_status=at < len(steps) - 1,
        hides_errors=steps[at].hides_errors or any(step.program not in _PASSES_ERRORS_ON for step in steps[at + 1 :]),
    )


def _simple(statement: Node, given: str | None) -> tuple[Step, str | None]:
    """One command, and what it prints, if that is known. `given` is the same for its input."""
    command = statement.get("Cmd", {"Type": "CallExpr"})
    if command.get("Type") != "CallExpr" or command.get("Assigns"):
        raise Unknown
    name, *arguments = [*map(_word, command.get("Args", []))] or [":"]
    if [name, *arguments[:2]] in (["uv", "run", "python"], ["uv", "run", "python3"]):
        name, *arguments = arguments[1:]
    redirects = statement.get("Redirs", [])
    outputs = [*_outputs(redirects)]
    hides_errors = any(path and (not is_standard or _merges_errors(redirects)) for path, _, is_standard in outputs)
    if (
        name == "cd"
        and len(arguments) == 1
        and arguments[0][:1] not in ("-", "")
        and not any(path for path, _, _ in outputs)
    ):
        return Step(name, folder=arguments[0], is_understood=True), None
    if name in (*_MOVES_THE_SHELL, *_ENDS_THE_SHELL, *_RUNS_ANOTHER):
        raise Unknown
    for redirect in redirects:
        if redirect["Op"].startswith("<"):
            given = heredoc(redirect) if redirect["Op"].startswith("<<") and "N" not in redirect else None
    code = _python_code(arguments, given) if _PYTHON.fullmatch(name) else None
    step = Step(name, python=edit_in_python(code) if code else None, hides_errors=hides_errors)
    step.stops_at_errors = _errexit(arguments) if name == "set" else None
    changes = step.python.changes if step.python else changes_by(name, arguments)
    printed = printed_by(name, arguments, given)
    if name == "tee":
        changes = [_write(change.path, change.verb, given) for change in changes]
    step.is_understood = bool(changes) or name in (*Step.QUIET, *_SPEAKS_UP)
    step.only_redirects = not step.is_understood
    to_files = sum(is_standard for _, _, is_standard in outputs)
    changes = changes + [
        _write(path, verb, printed if is_standard and to_files == 1 else None)
        for path, verb, is_standard in outputs
        if path
    ]
    step.changes = [change for change in changes if not _is_device(change.path)]
    return step, None if to_files else printed


def _merges_errors(redirects: list[Node]) -> bool:
    return any(redirect["Op"] in ("&>", "&>>", ">&") for redirect in redirects)


def _outputs(redirects: list[Node]) -> Iterator[tuple[str, str, bool]]:
    """Each target, how it is written, and whether it takes standard output. A descriptor has no path."""
    for redirect in redirects:
        is_standard = redirect.get("N", {}).get("Value", "1") == "1"
        if redirect["Op"] in _WRITES:
            yield _word(redirect["Word"]), _WRITES[redirect["Op"]], is_standard
        elif redirect["Op"] == ">&" and re.fullmatch(r"\d+|-", _word(redirect["Word"])):
            yield "", "", is_standard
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

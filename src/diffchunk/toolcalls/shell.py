"""What a shell command does to files, where every part of it is literal and understood."""

import re
from collections.abc import Iterator

from diffchunk.cards.model import Change
from diffchunk.toolcalls.model import written
from diffchunk.toolcalls.programs import Unknown, changes_by, printed_by
from diffchunk.toolcalls.python import changes_in_python
from diffchunk.toolcalls.syntax import Node, heredoc, literal, pipeline

_PYTHON = re.compile(r"(.*/)?python(3(\.\d+)?)?")
# These change where paths start from, or run something that is not parsed here.
_OPAQUE = ("cd", "pushd", "popd", "eval", "source", ".", "exec", "sudo", "env", "xargs", "sh", "bash", "zsh")
_COMPLAINT = re.compile(r"^(\[stderr\]|Traceback |[\w./-]+: )", re.MULTILINE)
_WRITES = {">": "written", ">|": "written", "&>": "written", ">>": "appended", "&>>": "appended"}


def changes_in(script: Node, output: str) -> list[Change]:
    """Empty unless the whole command is understood."""
    statements = script.get("Stmts", [])
    if len(statements) > 1 and _COMPLAINT.search(output):  # the exit status speaks only for the last
        return []
    try:
        return [change for statement in statements for change in _statement(statement, output)]
    except (Unknown, RecursionError):
        return []


def _statement(statement: Node, output: str) -> list[Change]:
    command = statement.get("Cmd", {})
    if statement.get("Background") or statement.get("Negated") or statement.get("Coprocess"):
        raise Unknown
    if command.get("Op") == "&&" and not statement.get("Redirs"):
        return _statement(command["X"], output) + _statement(command["Y"], output)
    changes: list[Change] = []
    piped = None
    for stage in pipeline(statement):
        found, piped = _simple(stage, piped, output)
        changes += found
    if not changes:
        raise Unknown
    return changes


def _simple(statement: Node, given: str | None, output: str) -> tuple[list[Change], str | None]:
    """The changes of one command, and what it prints, if that is known. `given` is the same for its input."""
    command = statement.get("Cmd", {"Type": "CallExpr"})
    if command.get("Type") != "CallExpr" or command.get("Assigns"):
        raise Unknown
    name, *arguments = [*map(_word, command.get("Args", []))] or [":"]
    if [name, *arguments[:2]] in (["uv", "run", "python"], ["uv", "run", "python3"]):
        name, *arguments = arguments[1:]
    if name in _OPAQUE:
        raise Unknown
    redirects = statement.get("Redirs", [])
    for redirect in redirects:
        if redirect["Op"].startswith("<"):
            given = heredoc(redirect) if redirect["Op"].startswith("<<") and "N" not in redirect else None
    if (
        _PYTHON.fullmatch(name)
        and (code := _python_code(arguments, given))
        and (edits := changes_in_python(code, output))
    ):
        changes, printed = edits, None
    else:
        changes, printed = changes_by(name, arguments), printed_by(name, arguments, given)
    if name == "tee":
        changes = [_write(change.path, change.verb, given) for change in changes]
    outputs = [*_outputs(redirects)]
    to_files = sum(is_standard for _, _, is_standard in outputs)
    changes += [
        _write(path, verb, printed if is_standard and to_files == 1 else None)
        for path, verb, is_standard in outputs
        if path
    ]
    return [change for change in changes if not _is_device(change.path)], None if to_files else printed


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

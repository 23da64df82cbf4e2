"""Shell syntax, by shfmt. It only parses: nothing is ever run."""

import json
import re
import subprocess
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib import metadata
from typing import Any

from diffchunk.errors import DiffchunkError
from diffchunk.text.plain import as_bytes
from diffchunk.toolcalls.model import missing_extra

Node = dict[str, Any]

_LONGEST = 4 << 20
GAP = "…"  # It stands for a part of a word that the shell fills in.
_EXPANDS = re.compile(r"[*?\[]|\{.*(,|\.\.)")


@cache
def _shfmt() -> str:
    try:
        program = next(str(file.locate()) for file in metadata.files("shfmt-py") or () if file.stem == "shfmt")
    except (metadata.PackageNotFoundError, StopIteration):
        raise missing_extra("shfmt-py") from None
    if subprocess.run([program, "--version"], input=b"", capture_output=True).returncode:
        raise DiffchunkError(f"{program} does not run here, so no shell command can be read.", "Reinstall shfmt-py.")
    return program


@lru_cache(maxsize=16)
def parse(command: str) -> Node | None:
    """None for what is not valid bash."""
    if len(command) > _LONGEST:
        return None
    try:
        run = subprocess.run(
            [_shfmt(), "--to-json", "-ln", "bash"], input=as_bytes(command), capture_output=True, timeout=10
        )
        return None if run.returncode else json.loads(run.stdout)
    except (subprocess.TimeoutExpired, RecursionError):
        return None


def nodes(root: Node) -> Iterator[Node]:
    pending: list[Any] = [root]
    while pending:
        if isinstance(node := pending.pop(), dict):
            yield node
            pending += reversed(node.values())
        elif isinstance(node, list):
            pending += reversed(node)


def is_call(node: Node) -> bool:
    """Whether a node runs a program, and does not only set variables."""
    return node.get("Type") == "CallExpr" and "Args" in node


def pipeline(statement: Node) -> list[Node]:
    """The statements of `a | b | c`, or the one that this is."""
    stages = []
    while (command := statement.get("Cmd", {})).get("Op") in ("|", "|&") and not statement.get("Redirs"):
        stages.append(command["Y"])
        statement = command["X"]
    return [statement, *reversed(stages)]


def literal(word: Node) -> str | None:
    """A word's text, or None if the shell would expand it. A leading `~` is kept."""
    text = bare = ""
    for part in word.get("Parts", []):
        value = part.get("Value", "")
        if part["Type"] == "Lit":
            bare += re.sub(r"\\.", "", value, flags=re.DOTALL)
            text += re.sub(r"\\(.)", r"\1", value, flags=re.DOTALL)
        elif part["Type"] == "SglQuoted" and not part.get("Dollar"):
            text += value
        elif part["Type"] == "DblQuoted" and (inner := _plain(part)) is not None:
            text += re.sub(r'\\([$`"\\])', r"\1", inner)
        else:
            return None
    return None if _EXPANDS.search(bare) else text


def with_gaps(word: Node) -> str:
    """A word's text, with an ellipsis for each part that the shell would fill in."""
    text = ""
    for part in word.get("Parts", []):
        value = part.get("Value", "")
        if part["Type"] == "Lit":
            text += re.sub(r"\\(.)", r"\1", value, flags=re.DOTALL)
        elif part["Type"] == "SglQuoted":
            text += value.replace("\\n", "\n").replace("\\'", "'") if part.get("Dollar") else value
        elif part["Type"] == "DblQuoted":
            text += re.sub(r'\\([$`"\\])', r"\1", _plain_with_gaps(part))
        else:
            text += GAP
    return text


def heredoc_with_gaps(redirect: Node) -> str:
    if redirect["Op"] == "<<<":
        return with_gaps(redirect["Word"])
    return heredoc(redirect) or re.sub(r"\\([$`\\])", r"\1", _plain_with_gaps(redirect.get("Hdoc", {})))


def _plain_with_gaps(node: Node) -> str:
    return "".join(part.get("Value", "") if part["Type"] == "Lit" else GAP for part in node.get("Parts", []))


def heredoc(redirect: Node) -> str | None:
    """The text of `<<`, `<<-` or `<<<`, or None if the shell would expand part of it."""
    if redirect["Op"] == "<<<":
        return None if (word := literal(redirect["Word"])) is None else word + "\n"
    if (text := _plain(redirect.get("Hdoc", {}))) is None:
        return None
    if all(part["Type"] == "Lit" and "\\" not in part["Value"] for part in redirect["Word"]["Parts"]):
        text = re.sub(r"\\([$`\\])", r"\1", text)  # The delimiter is not quoted.
    return re.sub(r"(?m)^\t+", "", text) if redirect["Op"] == "<<-" else text


def _plain(node: Node) -> str | None:
    parts = node.get("Parts", [])
    return "".join(part.get("Value", "") for part in parts) if all(part["Type"] == "Lit" for part in parts) else None

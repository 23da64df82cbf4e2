"""From a client's arguments to a call on `Tools`."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from diffchunk.api.navigator import Source
from diffchunk.chunking.settings import Settings
from diffchunk.errors import DiffchunkError, require_choice
from diffchunk.git.model import Revisions
from diffchunk.replies.tools import Tools
from diffchunk.server.catalog import DESCRIPTIONS, SOURCE, parameters, takes_source
from diffchunk.sources.loading import DiffFile
from diffchunk.text import clip, one_line, some

_WANTED = {bool: "true or false", int: "a whole number", str: "text"}


def bind(tools: Tools, tool: str, arguments: dict[str, Any]) -> Callable[..., Any]:
    require_choice("tool", tool, tuple(DESCRIPTIONS))
    given = {name: value for name, value in arguments.items() if value is not None}
    values: dict[str, Any] = {}
    for name, parameter in parameters(tool).items():
        if name in given and (given[name] != "" or parameter.required):
            values[name] = _converted(name, given[name], parameter.kind)
        elif parameter.required:
            raise DiffchunkError(f"{tool} needs the argument {name}.", "Add it and call again.")
    known = [*parameters(tool), *(SOURCE if takes_source(tool) else ())]
    if unknown := [clip(one_line(name), 40) for name in given if name not in known]:
        tools = replace(tools, notices=(f"Ignored, as {tool} has no such argument: {some(unknown)}.",))
    if tool == "load_diff":
        values = {"settings": Settings(**values)}
    if takes_source(tool):
        values["source"] = _source(*(_converted(name, given.get(name, ""), str) for name in SOURCE))
    else:
        _require_absolute("repo_path", values["repo_path"])
    return partial(getattr(tools, tool), **values)


def _converted(name: str, value: object, kind: type) -> Any:
    """Models often write numbers and truth values as text, and patterns as a list."""
    word = str(value).strip().lower()
    if kind is bool and word in ("true", "false", "1", "0", "yes", "no"):
        return word in ("true", "1", "yes")
    if kind is int and (digits := word.removesuffix(".0")).removeprefix("-").isdecimal() and len(digits) < 19:
        return int(digits)
    if kind is str and "pattern" in name and isinstance(value, list):
        return ",".join(map(str, value))
    if kind is str and type(value) in (str, int):
        return str(value)
    raise DiffchunkError(f"The argument {name} can't be {clip(repr(value), 60)}.", f"Give {_WANTED[kind]}.")


def _source(file: str, repo: str, rev_range: str, since: str) -> Source:
    if bool(file) == bool(repo):
        raise DiffchunkError(
            "Both absolute_file_path and repo_path are given." if file else "No diff is named.",
            "Give one: absolute_file_path for a diff file, or repo_path (with rev_range or since) for a repository.",
        )
    if repo:
        return Revisions(_require_absolute("repo_path", repo), rev_range, since)
    if rev_range or since:
        raise DiffchunkError("rev_range and since don't apply to a diff file.", "Leave them out, or use repo_path.")
    return DiffFile(_require_absolute("absolute_file_path", file))


def _require_absolute(name: str, path: str) -> str:
    if not os.path.isabs(os.path.expanduser(path.replace("\0", ""))):
        raise DiffchunkError(
            f"{name} is the relative path {clip(path, 200)!r}, and the server does not know your folder.",
            "Give an absolute path.",
        )
    return path

"""From a client's arguments to a call on `Tools`."""

import os
from dataclasses import replace
from typing import Any

from diffchunk.api.navigator import Source
from diffchunk.chunking.settings import Settings
from diffchunk.errors import DiffchunkError
from diffchunk.git.model import Revisions
from diffchunk.records.model import Review, is_record_id
from diffchunk.server.project import project_folder, project_repository
from diffchunk.server.schemas import source_arguments
from diffchunk.sources.loading import DiffFile
from diffchunk.text.plain import clip, one_line, some
from diffchunk.tools.catalog import Tools
from diffchunk.tools.declaration import Needs, Tool

_WANTED = {bool: "true or false", int: "a whole number", str: "text"}


def run_tool(tools: Tools, tool: Tool, arguments: dict[str, Any], host_has_apps: bool) -> Any:
    given = {name: value for name, value in arguments.items() if value is not None}
    notices = _unknown_arguments(tool, given)
    values = _values(tool, given)
    if tool.settings_parameter:
        values = {tool.settings_parameter: Settings(**values)}
    if tool.has_view:
        values["as_app"] = host_has_apps
    named = {name: _converted(name, given.get(name, ""), str) for name in source_arguments(tool)}
    is_named = any(named.get(name) for name in ("repo_path", "absolute_file_path", "review"))
    if not is_named and is_record_id(named.get("since", "")):
        place = tools.navigator.store.get(named["since"].strip()).pin.place
        named["repo_path"] = os.path.abspath(place if os.path.exists(place) else project_folder())
    elif not is_named and tool.needs is not Needs.NOTHING:
        named["repo_path"] = project_repository(tools.navigator)
        notices.append(f"Repository: {one_line(named['repo_path'])}")
    if tool.needs is Needs.DIFF:
        values["source"] = _source(**named)
    elif tool.needs is Needs.REPOSITORY:
        values["repo_path"] = _require_absolute("repo_path", named["repo_path"])
    return getattr(replace(tools, notices=tuple(notices)), tool.name)(**values)


def _unknown_arguments(tool: Tool, given: dict[str, Any]) -> list[str]:
    """Passing over a filter would give a long answer to another question, so only a lenient tool does."""
    known = [*source_arguments(tool), *tool.parameters]
    unknown = some([clip(one_line(name), 40) for name, value in given.items() if name not in known and value != ""])
    if unknown and not tool.lenient:
        raise DiffchunkError(f"{tool.name} has no such argument: {unknown}.", f"It takes {', '.join(known)}.")
    return [f"Ignored, as {tool.name} has no such argument: {unknown}."] if unknown else []


def _values(tool: Tool, given: dict[str, Any]) -> dict[str, Any]:
    values = {}
    for name, parameter in tool.parameters.items():
        value = given.get(name)
        if isinstance(value, list) and parameter.argument.takes_list:
            value = ",".join(map(str, value))
        if value is None and parameter.required:
            raise DiffchunkError(f"{tool.name} needs the argument {name}.", "Add it and call again.")
        if parameter.required or value not in (None, ""):
            values[name] = _converted(name, value, parameter.kind)
    return values


def _converted(name: str, value: object, kind: type) -> Any:
    """Models often write numbers and truth values as text."""
    word = str(value).strip().lower()
    if kind is bool and word in ("true", "false", "1", "0", "yes", "no"):
        return word in ("true", "1", "yes")
    if kind is int and (digits := word.removesuffix(".0")).removeprefix("-").isdecimal() and len(digits) < 19:
        return int(digits)
    if kind is str and type(value) in (str, int):
        return str(value)
    raise DiffchunkError(f"The argument {name} can't be {clip(repr(value), 60)}.", f"Give {_WANTED[kind]}.")


def _source(absolute_file_path: str, repo_path: str, rev_range: str, since: str, review: str) -> Source:
    if review and (absolute_file_path or rev_range or since):
        raise DiffchunkError("review stands in place of a file, a range and since.", "Give one or the other.")
    if review:
        return Review(review.strip(), repo_path=repo_path)
    if not absolute_file_path:
        return Revisions(_require_absolute("repo_path", repo_path), rev_range, since)
    if repo_path:
        raise DiffchunkError(
            "Both absolute_file_path and repo_path are given.",
            "Give one: absolute_file_path for a diff file, or repo_path (with rev_range or since) for a repository.",
        )
    if rev_range or (since and not is_record_id(since)):
        raise DiffchunkError("rev_range and since don't apply to a diff file.", "Leave them out, or use repo_path.")
    return DiffFile(_require_absolute("absolute_file_path", absolute_file_path), since.strip())


def _require_absolute(name: str, path: str) -> str:
    if not os.path.isabs(os.path.expanduser(path.replace("\0", ""))):
        raise DiffchunkError(
            f"{name} is the relative path {clip(path, 200)!r}, and the server does not know your folder.",
            "Give an absolute path.",
        )
    return path

"""A declaration becomes a method of `Tools`, and an entry of `TOOLS`."""

import inspect
from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

from diffchunk.api.navigator import Source
from diffchunk.chunking.settings import Settings
from diffchunk.tools.call import Call, DiffCall
from diffchunk.tools.declaration import Command, Needs, Tool

P = ParamSpec("P")
T = TypeVar("T")
_Self = Any  # This is a `Tools`, whose class is made from these methods.

TOOLS: dict[str, Tool] = {}  # `catalog` fills it, in the order in which clients list them.


def diff_tool(
    reply: Callable[Concatenate[DiffCall, P], T], description: str, command: Command | None = None, **traits: bool
) -> Callable[Concatenate[_Self, Source, P], T]:
    """Declare a tool that works on a diff. `traits` are the flags of `Tool`."""
    tool = Tool(reply, Needs.DIFF, description, command, **traits)

    def method(self: _Self, source: Source, *args: P.args, **kwargs: P.kwargs) -> T:
        settings = None
        if tool.settings_parameter:
            given = inspect.signature(reply).bind(None, *args, **kwargs).arguments
            settings = given.get(tool.settings_parameter) or Settings()
        return cast("T", self.answer(source, lambda call: reply(call, *args, **kwargs), settings, writes=tool.writes))

    return cast("Callable[Concatenate[_Self, Source, P], T]", _registered(tool, method, "self", "source"))


def other_tool(
    reply: Callable[Concatenate[Call, P], T],
    needs: Needs,
    description: str,
    command: Command | None = None,
    **traits: bool,
) -> Callable[Concatenate[_Self, P], T]:
    """Declare a tool that opens no diff. One that needs a repository takes `repo_path` after the call."""

    def method(self: _Self, *args: P.args, **kwargs: P.kwargs) -> T:
        return reply(self.call(), *args, **kwargs)

    tool = Tool(reply, needs, description, command, **traits)
    return cast("Callable[Concatenate[_Self, P], T]", _registered(tool, method, "self"))


def _registered(tool: Tool, method: Any, *leading: str) -> object:
    """Give the method the name, the documentation and the signature that `help` and editors show."""
    TOOLS[tool.name] = tool
    signature = inspect.signature(tool.reply)
    first = [inspect.Parameter(name, inspect.Parameter.POSITIONAL_OR_KEYWORD) for name in leading]
    method.__signature__ = signature.replace(parameters=[*first, *list(signature.parameters.values())[1:]])
    method.__name__, method.__qualname__, method.__doc__ = tool.name, f"Tools.{tool.name}", tool.description
    return method

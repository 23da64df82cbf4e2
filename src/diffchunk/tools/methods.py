"""A declaration becomes a method of `Tools`, and an entry of `TOOLS`."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

from diffchunk.api.navigator import Navigator, Source
from diffchunk.api.open_diff import OpenDiff
from diffchunk.chunking.settings import Settings
from diffchunk.text.spelling import FOR_AGENTS, Spelling
from diffchunk.tools.call import Call, DiffCall
from diffchunk.tools.declaration import Command, Needs, Tool
from diffchunk.tools.hints import ShellSpelling

P = ParamSpec("P")
T = TypeVar("T")

TOOLS: dict[str, Tool] = {}  # `catalog` fills it, in the order in which clients list them.

_CHANGED = "The diff changed and was reloaded: chunk numbers may have moved."


@dataclass(frozen=True)
class Toolbox:
    """What every call shares."""

    navigator: Navigator
    settings: Settings | None = None
    editor_url: str | None = None
    notices: tuple[str, ...] = ()

    def spelling(self, source: Source | None = None) -> Spelling:
        """How replies about this source name the next call."""
        if not self.navigator.shell:
            return FOR_AGENTS
        return ShellSpelling(TOOLS, source, self.settings or Settings(), self.navigator.max_tokens)

    def call(self, source: Source | None = None) -> Call:
        """A call for a tool that opens no diff."""
        return Call(self.navigator, self.navigator.budget, self.spelling(source), list(self.notices), self.editor_url)

    def answer(
        self, source: Source, reply: Callable[[DiffCall], T], settings: Settings | None = None, *, writes: bool = False
    ) -> T:
        """Open the diff, and answer with `reply`. Unless that writes, it is run again if the diff changes meanwhile."""
        settings = settings or self.settings

        def on_opened(opened: OpenDiff, changed: bool) -> T:
            shared = self.call(source)
            if changed:
                shared.notices.insert(0, _CHANGED)
            return reply(DiffCall(**vars(shared), source=source, opened=opened, own_settings=settings is not None))

        return self.navigator.use(source, on_opened, settings, repeatable=not writes)

    on_diff = answer  # Programs may call it by either name.


def diff_tool(
    reply: Callable[Concatenate[DiffCall, P], T], description: str, command: Command | None = None, **traits: bool
) -> Callable[Concatenate[Toolbox, Source, P], T]:
    """Declare a tool that works on a diff. `traits` are the flags of `Tool`."""
    tool = Tool(reply, Needs.DIFF, description, command, **traits)

    def method(self: Toolbox, source: Source, *args: P.args, **kwargs: P.kwargs) -> T:
        settings = None
        if tool.settings_parameter:
            given = inspect.signature(reply).bind(None, *args, **kwargs).arguments
            settings = given.get(tool.settings_parameter) or Settings()
        return self.answer(source, lambda call: reply(call, *args, **kwargs), settings, writes=tool.writes)

    return cast("Callable[Concatenate[Toolbox, Source, P], T]", _registered(tool, method, "self", "source"))


def other_tool(
    reply: Callable[Concatenate[Call, P], T],
    needs: Needs,
    description: str,
    command: Command | None = None,
    **traits: bool,
) -> Callable[Concatenate[Toolbox, P], T]:
    """Declare a tool that opens no diff. One that needs a repository takes `repo_path` after the call."""

    def method(self: Toolbox, *args: P.args, **kwargs: P.kwargs) -> T:
        return reply(self.call(), *args, **kwargs)

    tool = Tool(reply, needs, description, command, **traits)
    return cast("Callable[Concatenate[Toolbox, P], T]", _registered(tool, method, "self"))


def _registered(tool: Tool, method: Any, *leading: str) -> object:
    """Give the method the name, the documentation and the signature that `help` and editors show."""
    TOOLS[tool.name] = tool
    signature = inspect.signature(tool.reply)
    first = [inspect.Parameter(name, inspect.Parameter.POSITIONAL_OR_KEYWORD) for name in leading]
    method.__signature__ = signature.replace(parameters=[*first, *list(signature.parameters.values())[1:]])
    method.__name__, method.__qualname__, method.__doc__ = tool.name, f"Tools.{tool.name}", tool.description
    return method

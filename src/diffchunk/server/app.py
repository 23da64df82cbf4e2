"""The handlers, on the SDK's low-level server: it leaves schemas, errors and replies as they are written here."""

import json
from typing import Any

import anyio
import mcp_types as types
from mcp import MCPError
from mcp.server import Server, ServerRequestContext
from mcp.server.apps import APP_MIME_TYPE, EXTENSION_ID, client_supports_apps
from mcp.server.stdio import stdio_server

from diffchunk.errors import DiffchunkError, as_bug, require_choice
from diffchunk.server import prompts, schemas
from diffchunk.server.arguments import run_tool
from diffchunk.server.calls import Calls, Finished, Kind, Unfinished
from diffchunk.text.plain import visible
from diffchunk.tools.cards import Shown
from diffchunk.tools.catalog import TOOLS, Tools
from diffchunk.tools.declaration import Tool
from diffchunk.version import __version__

Context = ServerRequestContext[Any]

_CURRENT = "diffchunk://current"
_CARDS = "ui://diffchunk/cards.html"
_WAIT = "wait_seconds"  # A call with this argument has a time limit of its own.


def run(tools: Tools, answer_within: float) -> None:
    async def serve() -> None:
        server = _Handlers(tools, Calls(answer_within)).server()
        async with stdio_server() as (requests, replies):
            await server.run(requests, replies, server.create_initialization_options())

    anyio.run(serve)


def _result(texts: list[str], **more: Any) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(type="text", text=text) for text in texts], **more)


def _kind(tool: Tool, arguments: dict[str, Any]) -> Kind:
    if _WAIT in tool.parameters and arguments.get(_WAIT):
        return Kind.WAITS
    return Kind.WRITES if tool.writes else Kind.READS


def _still_working(state: Unfinished) -> str:
    return (
        f"Not finished after {state.seconds:.0f} s. {state.step}. The work goes on. "
        "Make the same call again to get the answer; nothing is done twice."
    )


def _listed(tool: Tool) -> types.Tool:
    annotations = types.ToolAnnotations(read_only_hint=not tool.writes, open_world_hint=False)
    if tool.writes:
        annotations.destructive_hint = False
    listed = types.Tool(
        name=tool.name, description=tool.description, input_schema=schemas.schema(tool), annotations=annotations
    )
    if tool.has_view:
        listed.meta = {"ui": {"resourceUri": _CARDS}}
    return listed


class _Handlers:
    def __init__(self, tools: Tools, calls: Calls) -> None:
        self._tools, self._calls = tools, calls

    def server(self) -> Server[Any]:
        server: Server[Any] = Server(
            "diffchunk",
            version=__version__,
            instructions=schemas.INSTRUCTIONS,
            on_list_tools=self.list_tools,
            on_call_tool=self.call_tool,
            on_list_resources=self.list_resources,
            on_list_resource_templates=self.list_templates,
            on_read_resource=self.read_resource,
            on_list_prompts=self.list_prompts,
            on_get_prompt=self.get_prompt,
        )
        server.extensions[EXTENSION_ID] = {}
        return server

    async def list_tools(self, *_: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_listed(tool) for tool in TOOLS.values()])

    async def call_tool(self, context: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            require_choice("tool", params.name, tuple(TOOLS))
        except DiffchunkError as error:
            raise MCPError(types.INVALID_PARAMS, str(error)) from None
        tool, arguments, has_apps = TOOLS[params.name], params.arguments or {}, client_supports_apps(context)
        try:
            outcome = await self._calls.run(
                (tool.name, json.dumps(arguments, sort_keys=True)),
                lambda: run_tool(self._tools, tool, arguments, has_apps),
                _kind(tool, arguments),
                context.session.report_progress,
            )
        except DiffchunkError as error:
            return self._failure(error)
        except Exception as error:
            return self._failure(as_bug(error, "in the server's log"))
        return self._success(outcome) if isinstance(outcome, Finished) else _result([_still_working(outcome)])

    def _success(self, outcome: Finished) -> types.CallToolResult:
        reply, more = outcome.reply, {}
        if isinstance(reply, Shown):
            more = {"_meta": {"diffchunk/cards": reply.html}} if reply.html else {}
            reply = reply.text
        texts = [reply] if isinstance(reply, str) else reply
        if outcome.age is not None:
            note = f"[This answers the same call of {outcome.age:.0f} s ago.]"
            texts = [*texts, note] if self._tools.navigator.budget.fits("".join([*texts, note])) else texts
        return _result(texts, **more)

    def _failure(self, error: DiffchunkError) -> types.CallToolResult:
        budget = self._tools.navigator.budget
        hint = budget.share(0.5).clip(" " + visible(error.hint))
        return _result([(budget.less(hint).clip(visible(error.cause)) + hint).strip()], is_error=True)

    async def list_resources(self, *_: object) -> types.ListResourcesResult:
        return types.ListResourcesResult(
            resources=[
                types.Resource(
                    uri=_CURRENT, name="current", description="The diffs that are loaded.", mime_type="application/json"
                ),
                types.Resource(
                    uri=_CARDS, name="cards", description="The view for show_diff.", mime_type=APP_MIME_TYPE
                ),
            ]
        )

    async def list_templates(self, *_: object) -> types.ListResourceTemplatesResult:
        return types.ListResourceTemplatesResult(resource_templates=[])

    async def read_resource(self, _: Context, params: types.ReadResourceRequestParams) -> types.ReadResourceResult:
        if params.uri == _CURRENT:
            content = types.TextResourceContents(uri=_CURRENT, mime_type="application/json", text=self._tools.current())
        elif params.uri == _CARDS:
            from diffchunk.cards.page import app_view

            content = types.TextResourceContents(uri=_CARDS, mime_type=APP_MIME_TYPE, text=app_view())
            content.meta = {"ui": {"permissions": {"clipboardWrite": {}}}}
        else:
            raise MCPError(types.INVALID_PARAMS, f"Unknown resource. Read {_CURRENT}.")
        return types.ReadResourceResult(contents=[content])

    async def list_prompts(self, *_: object) -> types.ListPromptsResult:
        def argument(name: str) -> types.PromptArgument:
            return types.PromptArgument(name=name, description=prompts.ARGUMENTS[name], required=False)

        return types.ListPromptsResult(
            prompts=[
                types.Prompt(name=name, description=p.description, arguments=list(map(argument, p.arguments)))
                for name, p in prompts.PROMPTS.items()
            ]
        )

    async def get_prompt(self, context: Context, params: types.GetPromptRequestParams) -> types.GetPromptResult:
        try:
            outcome = await self._calls.run(
                ("prompt", params.name, json.dumps(params.arguments, sort_keys=True)),
                lambda: prompts.prompt_text(self._tools.navigator, params.name, params.arguments or {}),
                Kind.READS,
                context.session.report_progress,
            )
        except DiffchunkError as error:
            raise MCPError(types.INVALID_PARAMS, str(error)) from None
        if isinstance(outcome, Unfinished):
            raise MCPError(types.INTERNAL_ERROR, _still_working(outcome))
        message = types.PromptMessage(role="user", content=types.TextContent(type="text", text=outcome.reply))
        return types.GetPromptResult(messages=[message])

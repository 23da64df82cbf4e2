"""The handlers, on the SDK's low-level server: it leaves schemas, errors and replies as they are written here."""

import logging
from typing import Any

import anyio
import mcp_types as types
from mcp import MCPError
from mcp.server import Server, ServerRequestContext
from mcp.server.apps import APP_MIME_TYPE, EXTENSION_ID, client_supports_apps
from mcp.server.stdio import stdio_server

from diffchunk.errors import DiffchunkError
from diffchunk.replies.showing import Shown
from diffchunk.replies.tools import Tools
from diffchunk.server import catalog, prompts
from diffchunk.server.arguments import bind
from diffchunk.server.calls import run_call
from diffchunk.text import visible
from diffchunk.version import __version__

Context = ServerRequestContext[Any]

_CURRENT = "diffchunk://current"
_CARDS = "ui://diffchunk/cards.html"

logger = logging.getLogger(__name__)


def run(tools: Tools) -> None:
    async def serve() -> None:
        server = _Handlers(tools).server()
        async with stdio_server() as (requests, replies):
            await server.run(requests, replies, server.create_initialization_options())

    anyio.run(serve)


def _result(texts: list[str], **more: Any) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(type="text", text=text) for text in texts], **more)


class _Handlers:
    def __init__(self, tools: Tools) -> None:
        self._tools = tools

    def server(self) -> Server[Any]:
        server: Server[Any] = Server(
            "diffchunk",
            version=__version__,
            instructions=catalog.INSTRUCTIONS,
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
        annotations = types.ToolAnnotations(read_only_hint=True, open_world_hint=False)
        tools = [
            types.Tool(name=name, description=text, input_schema=catalog.schema(name), annotations=annotations)
            for name, text in catalog.DESCRIPTIONS.items()
        ]
        next(tool for tool in tools if tool.name == "show_diff").meta = {"ui": {"resourceUri": _CARDS}}
        return types.ListToolsResult(tools=tools)

    async def call_tool(self, context: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            call = bind(self._tools, params.name, params.arguments or {})
            host = {"as_app": client_supports_apps(context)} if params.name == "show_diff" else {}
            reply = await run_call(lambda: call(**host), context.session.report_progress)
        except DiffchunkError as error:
            return self._failure(error)
        except Exception as error:
            logger.exception("%s failed", params.name)
            return self._failure(
                DiffchunkError(f"diffchunk failed: {error!r}.", "This is a bug; the server's log has more.")
            )
        if isinstance(reply, Shown):
            return _result([reply.text], **({"_meta": {"diffchunk/cards": reply.html}} if reply.html else {}))
        return _result([reply] if isinstance(reply, str) else reply)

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
        def argument(name: str, default: str | None) -> types.PromptArgument:
            text = prompts.ARGUMENTS[name] + (f" (default: {default})" if default else "")
            return types.PromptArgument(name=name, description=text, required=default is None)

        return types.ListPromptsResult(
            prompts=[
                types.Prompt(
                    name=name, description=p.description, arguments=[argument(*item) for item in p.arguments.items()]
                )
                for name, p in prompts.PROMPTS.items()
            ]
        )

    async def get_prompt(self, _: Context, params: types.GetPromptRequestParams) -> types.GetPromptResult:
        try:
            text = prompts.prompt_text(params.name, params.arguments or {})
        except DiffchunkError as error:
            raise MCPError(types.INVALID_PARAMS, str(error)) from None
        message = types.PromptMessage(role="user", content=types.TextContent(type="text", text=text))
        return types.GetPromptResult(messages=[message])

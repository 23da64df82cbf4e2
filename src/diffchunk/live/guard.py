"""Who may ask the server anything: only a page that it served itself."""

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from diffchunk.text.plain import as_bytes

_OWN_NAMES = ("127.0.0.1", "localhost")
_HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


class Guard:
    """The secret is the first step of every path. It is not a cookie, as a cookie goes to every port of a host."""

    def __init__(self, app: ASGIApp, secret: str) -> None:
        self._app, self._secret = app, secret

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = self._refusal(scope)
        answer = JSONResponse({"error": refusal}, 403) if refusal else self._app
        await answer(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> str:
        headers = Headers(scope=scope)
        host, origin = headers.get("host", ""), headers.get("origin")
        # Another site can point its own name at this machine. Any port will do, since a tunnel may have its own.
        if host.partition(":")[0] not in _OWN_NAMES:
            return "This server answers only to 127.0.0.1 and localhost."
        if origin != f"http://{host}" and (origin is not None or scope["method"] != "GET"):
            return "This server answers only its own page."
        given = scope["path"].removeprefix("/").partition("/")[0]
        if not secrets.compare_digest(as_bytes(given), as_bytes(self._secret)):
            return "The address lacks this server's secret. Use the whole address that `diffchunk open` gave last."
        return ""

"""Serving live pages from a thread, on the loopback address."""

import secrets
import socket
import threading
import zlib
from typing import Self

import uvicorn

from diffchunk.errors import DiffchunkError
from diffchunk.live.app import make_app
from diffchunk.live.guard import Guard
from diffchunk.live.site import Site

_HOST = "127.0.0.1"
_USUAL_PORTS = range(20_000, 30_000)
_SECONDS_TO_FINISH = 3


class LiveServer:
    """It serves as soon as it is made. With no `port` it takes the usual one of the place, if that is free."""

    def __init__(self, site: Site, place: str, port: int = 0) -> None:
        self.site = site
        self._secret = secrets.token_urlsafe(18)
        listener = _listen(port) if port else _listen_for(place)
        self._port = listener.getsockname()[1]
        config = uvicorn.Config(
            Guard(make_app(site), self._secret),
            loop="asyncio",
            ws="none",
            lifespan="off",
            proxy_headers=False,
            log_config=None,
            log_level="error",
            access_log=False,
            timeout_graceful_shutdown=_SECONDS_TO_FINISH,
        )
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._server.run, args=[[listener]], daemon=True)
        self._thread.start()

    def url(self, review: str) -> str:
        return f"http://{_HOST}:{self._port}/{self._secret}/{review}/"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._server.should_exit = True
        self._thread.join(_SECONDS_TO_FINISH + 1)


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((_HOST, port))
    except OSError as error:
        raise DiffchunkError(f"Can't listen on port {port}: {error.strerror}.", "Give another --port.") from error


def _listen_for(place: str) -> socket.socket:
    """A browser keeps drafts and ticks for each port, so a repository gets the same one each time."""
    try:
        return _listen(_USUAL_PORTS[zlib.crc32(place.encode(errors="replace")) % len(_USUAL_PORTS)])
    except DiffchunkError:
        return _listen(0)

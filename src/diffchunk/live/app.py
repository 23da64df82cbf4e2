"""The requests that the live page makes. Each path is /SECRET/REVIEW/ and a name."""

from collections.abc import Callable
from typing import TypeVar

import msgspec
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from diffchunk import limits
from diffchunk.errors import DiffchunkError, as_bug
from diffchunk.live.round import LiveRound
from diffchunk.live.site import Site
from diffchunk.records.model import DEFAULT_SEVERITY, OPEN, Anchor, Comment, Finding
from diffchunk.text.plain import as_bytes

T = TypeVar("T")

PERSON = "person"  # This is the author of all that is written in the page.
_MOST_BYTES = 1 * limits.MB


class Nothing(msgspec.Struct):
    pass


class Known(msgspec.Struct):
    known: str = ""


class CardName(msgspec.Struct):
    address: str


class Lines(msgspec.Struct):
    address: str
    first: int
    last: int


class Search(msgspec.Struct):
    query: str


class Remark(msgspec.Struct):
    text: str
    path: str = ""
    side: str = "new"
    first: int | None = None
    last: int | None = None
    severity: str = DEFAULT_SEVERITY
    suggestion: str | None = None
    check: str = ""


class Update(msgspec.Struct):
    id: str
    state: str | None = None
    reply: str | None = None


def make_app(site: Site) -> Starlette:
    def route(method: str, name: str, kind: type[T], answer: Callable[[LiveRound, T], object]) -> Route:
        """The arguments come from the query or from a JSON body. The answer is made in a thread."""

        async def endpoint(request: Request) -> Response:
            try:
                arguments = await _arguments(request, kind)
                result = await run_in_threadpool(site.use, request.path_params["review"], answer, arguments)
            except HTTPException:
                raise
            except DiffchunkError as error:
                return _json({"error": str(error)}, 400)
            except Exception as error:
                return _json({"error": str(as_bug(error, "in the server's log"))}, 500)
            return _json(result) if name else HTMLResponse(as_bytes(str(result)))

        return Route(f"/{{secret}}/{{review}}/{name}", endpoint, methods=[method])

    def add(round: LiveRound, remark: Remark) -> object:
        anchor = Anchor(remark.path, remark.first, remark.last, remark.side)
        finding = Finding(
            anchor, remark.text, remark.severity, remark.check, author=PERSON, suggestion=remark.suggestion
        )
        recorded, _ = site.reviews.add_finding(round.id, finding, in_base=round.is_whole_change)
        if not recorded.is_open:  # A dismissed finding said the same, and the person now raises it again.
            site.reviews.update_finding(
                round.id, recorded.id, state=OPEN, severity=remark.severity, suggestion=remark.suggestion, author=PERSON
            )
        return {"id": recorded.id}

    def update(round: LiveRound, given: Update) -> object:
        """A reply reopens its thread, since an agent is handed only the open ones."""
        reply = None if given.reply is None else Comment(given.reply, PERSON)
        updated = site.reviews.update_finding(round.id, given.id, state=given.state, reply=reply, author=PERSON)
        if reply and not (given.state or updated.is_open):
            site.reviews.update_finding(round.id, updated.id, state=OPEN, author=PERSON)
        return {"id": updated.id}

    routes = [
        route("GET", "", Nothing, lambda round, _: round.page()),
        route("GET", "state", Known, lambda round, given: round.state(given.known)),
        route("GET", "card", CardName, lambda round, given: round.card(given.address)),
        route("GET", "lines", Lines, lambda round, given: round.lines(given.address, given.first, given.last)),
        route("GET", "search", Search, lambda round, given: round.search(given.query)),
        route("POST", "add", Remark, add),
        route("POST", "update", Update, update),
        route("POST", "send", Nothing, lambda round, _: site.send(round.id)),
        route("POST", "next", Nothing, lambda round, _: {"review": site.next_round(round.id)}),
    ]
    return Starlette(routes=routes, exception_handlers={HTTPException: _refused})


async def _arguments(request: Request, kind: type[T]) -> T:
    try:
        if request.method != "POST":
            return msgspec.convert(dict(request.query_params), kind, strict=False)
        body = b""
        async for piece in request.stream():
            if len(body := body + piece) > _MOST_BYTES:
                raise HTTPException(413, f"The request is larger than {_MOST_BYTES // limits.MB} MB.")
        return msgspec.json.decode(body, type=kind)
    except (msgspec.MsgspecError, UnicodeError) as error:
        raise HTTPException(400, f"The request can't be read: {error}.") from error


def _refused(_: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    return _json({"error": error.detail}, error.status_code)


def _json(value: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, media_type="application/json")

"""One route for each of the service's calls, one that pushes changes, and the table's files."""

import mimetypes
from collections.abc import Awaitable, Callable, Collection
from pathlib import Path
from typing import Annotated, Any

from fastapi import FastAPI, Query, Request
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from starlette.concurrency import run_in_threadpool
from starlette.responses import Response, StreamingResponse

from kwdsl.service import CALLS, Refusal, Service
from kwdsl.service.messages import Failure, Seated

from .contract import describe_fully
from .dispatch import Dispatcher
from .guard import WORKSHOP, Guard, refused
from .streams import Streams
from .workshop import make_workshop

_FAILURES: dict[int | str, dict[str, Any]] = {"4XX": {"model": Failure, "description": "Refused; nothing changed."}}


def make_app(
    service: Service, names: Collection[str] | None = (), public: Collection[str] = (), origins: Collection[str] = ()
) -> FastAPI:
    """The arguments are as for `Guard`. End `app.state.streams` before waiting for requests to end.

    The workshop writes rule files on the server, so it is left out within another application.
    """
    app = FastAPI(title="kwdsl", version="1", docs_url=None, redoc_url=None)
    describe_fully(app)
    app.state.dispatcher = dispatcher = Dispatcher(service)
    app.state.streams = streams = Streams(service.store, dispatcher)
    app.add_middleware(Guard, names=names, public=public, origins=origins)
    app.exception_handler(Refusal)(lambda _, refusal: refused(refusal))
    app.exception_handler(RequestValidationError)(_invalid)
    app.exception_handler(400)(lambda *_: refused(Refusal("usage", "The body of this request is not JSON.")))
    for name, call in CALLS.items():
        about = {"summary": name, "description": call.method.__doc__, "operation_id": name}
        app.post(f"/v1/{name}", response_model=call.reply, responses=_FAILURES, **about)(_route(dispatcher, name))  # type: ignore[arg-type]

    @app.post("/v1/watch", operation_id="watch", summary="watch", response_class=StreamingResponse, responses=_FAILURES)
    async def watch(request: Seated) -> Response:
        """Server-sent events. Each holds what `status` gives: one at once, and one whenever that changes."""
        await dispatcher.reply("status", request)  # A refusal must come before the stream has begun.
        headers = {"X-Accel-Buffering": "no"}  # Or nginx holds the events back.
        return StreamingResponse(streams.events(request), headers=headers, media_type="text/event-stream")

    @app.get("/v1/watch", operation_id="events", summary="watch", response_class=StreamingResponse, responses=_FAILURES)
    async def events(ticket: Annotated[str, Query(description="What the `ticket` call gave.")] = "") -> Response:
        """The same events, for `EventSource`. An address ends up in logs, so it holds a ticket and never a token."""
        if not ticket:
            raise Refusal("usage", "With GET, `watch` takes `?ticket=` and what the `ticket` call gives for a seat.")
        return await watch(Seated(seat=await run_in_threadpool(service.store.token_for, ticket)))

    @app.api_route("/v1/{name:path}", methods=["GET", "POST"], include_in_schema=False)
    def unknown(name: str) -> Response:
        if name in (*CALLS, "watch"):
            return refused(Refusal("usage", "A call is made with POST."))
        return refused(Refusal("usage", f"There is no call {name!r}. The calls are {', '.join(CALLS)}, watch."))

    @app.post("/{name}", include_in_schema=False)
    def unversioned(name: str) -> Response:
        return refused(Refusal("usage", f"A call is made at `v1/NAME`, and not at {name!r}."))

    if names is not None:
        app.mount(WORKSHOP, make_workshop(service))
    mimetypes.add_type("text/javascript", ".js")  # Some systems map it to a type that browsers will not run.
    app.mount("/", StaticFiles(directory=Path(__file__).parent / "static", html=True))
    return app


def _invalid(request: Request, error: RequestValidationError) -> Response:
    if "json" not in request.headers.get("content-type", ""):
        return refused(Refusal("usage", "Send a JSON object, with the header `Content-Type: application/json`."))
    if broken := next((one for one in error.errors() if one["type"] == "json_invalid"), None):
        cause = f"{broken['ctx']['error']}, at character {broken['loc'][-1]}"
        return refused(Refusal("usage", f"The body of this request is not JSON: {cause}."))
    return refused(Refusal.of_fields(error.errors()))


def _route(dispatcher: Dispatcher, name: str) -> Callable[[Any], Awaitable[Response]]:
    async def route(request: Any) -> Response:
        return Response(await dispatcher.reply(name, request), media_type="application/json")

    route.__annotations__["request"] = CALLS[name].request
    return route

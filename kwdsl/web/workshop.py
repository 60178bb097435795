"""The workshop's calls, as an application of their own. They are private to the page, and all need the host's key."""

from collections.abc import Callable
from typing import Any

from fastapi import FastAPI, Query, Request
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kwdsl.service import Refusal, Service
from kwdsl.service.messages import REMOTE
from kwdsl.workshop import CALLS, Workshop
from kwdsl.workshop.calls import REQUEST_LIMIT, Download

from .guard import read_body, refused

KEY_HEADER = "Kwdsl-Key"


def make_workshop(service: Service) -> FastAPI:
    """A call is a POST of JSON. One that takes an upload has the bytes as its body, and the JSON as `?request=`."""
    app, shop = FastAPI(title="kwdsl workshop", version="private", docs_url=None, redoc_url=None), Workshop(service)
    app.add_middleware(_HostOnly, shop=shop)
    app.exception_handler(Refusal)(lambda _, refusal: refused(refusal))
    app.exception_handler(RequestValidationError)(lambda _, error: refused(Refusal.of_fields(error.errors())))
    app.exception_handler(400)(lambda *_: refused(Refusal("usage", "The body of this request is not JSON.")))
    for name, call in CALLS.items():
        about: dict[str, Any] = {"summary": name, "description": call.function.__doc__, "operation_id": name}
        about |= {"response_class": Response} if call.reply is Download else {"response_model": call.reply}
        app.post(f"/{name}", **about)(_upload_route(shop, name) if call.upload else _route(shop, name))
    return app


def _response(reply: BaseModel | Download) -> Response:
    if isinstance(reply, Download):
        return Response(reply.data, media_type=reply.media_type)
    return Response(reply.model_dump_json(context=REMOTE), media_type="application/json")


def _route(shop: Workshop, name: str) -> Callable[..., Any]:
    def route(request: Any) -> Response:
        return _response(shop.call(name, request))

    route.__annotations__["request"] = CALLS[name].request
    return route


def _upload_route(shop: Workshop, name: str) -> Callable[..., Any]:
    async def route(http: Request, request: str = Query()) -> Response:
        try:
            checked = CALLS[name].request.model_validate_json(request)
        except ValidationError as error:
            raise Refusal.of_fields(error.errors()) from None
        return _response(await run_in_threadpool(shop.call, name, checked, await http.body()))

    return route


class _HostOnly:
    """Checks the key before any of the body is read, and then reads no more of it than the call's limit."""

    def __init__(self, app: ASGIApp, shop: Workshop) -> None:
        self.app, self.shop = app, shop

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return
        call = CALLS.get(scope["path"].rpartition("/")[2])
        try:
            self.shop.check_key(Headers(scope=scope).get(KEY_HEADER, ""))
            unread = [await read_body(receive, call.upload if call and call.upload else REQUEST_LIMIT)]
        except Refusal as refusal:
            return await refused(refusal)(scope, receive, send)

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        await self.app(scope, receive_again, send)

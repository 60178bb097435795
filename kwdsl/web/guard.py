"""What every request must pass before it is read: its Host, its Origin and its size."""

import ipaddress
import re
from collections.abc import Collection
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kwdsl.service import Refusal
from kwdsl.service.messages import REMOTE, REQUEST_LIMIT, UPLOAD_LIMIT

STATUSES = {"usage": 400, "denied": 403, "stale": 409, "undo": 409, "differs": 409, "doubtful": 409, "too_large": 413}
WORKSHOP = "/workshop/v1"
"""Where the workshop's calls are. It bounds their bodies itself, after it has checked the host's key."""
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}


def refused(refusal: Refusal) -> Response:
    failure = refusal.failure
    return Response(
        failure.model_dump_json(context=REMOTE), STATUSES.get(failure.error, 422), media_type="application/json"
    )


class Guard:
    """A Host that is a bare address is accepted: only a name can be pointed here by another site.

    A proxy may send any Host, or drop its port. So an HTTPS page at a `public` name is ours whatever the Host.
    """

    def __init__(self, app: ASGIApp, names: Collection[str], public: Collection[str]) -> None:
        self.app, self.public = app, {name.lower() for name in public}
        self.names = {"localhost", *self.public, *(name.lower() for name in names)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        try:
            self._check(Headers(scope=scope))
            limit = UPLOAD_LIMIT if scope["path"].endswith("/upload") else REQUEST_LIMIT
            unread = [] if f"{WORKSHOP}/" in scope["path"] else [await read_body(receive, limit)]
        except Refusal as refusal:
            return await refused(refusal)(scope, receive, send_guarded)

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        await self.app(scope, receive_again, send_guarded)

    def _check(self, headers: Headers) -> None:
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        try:
            name = urlsplit(f"//{host}").hostname or ""
            if name not in self.names:
                ipaddress.ip_address(name)
        except ValueError:
            raise Refusal(
                "denied", f"This server does not answer to {host!r}. Start it with --name if it should."
            ) from None
        if origin is not None and not self._is_ours(origin.lower(), host):
            message = "A page from another site cannot use this server. Behind a proxy, give its name with --name."
            raise Refusal("denied", message)

    def _is_ours(self, origin: str, host: str) -> bool:
        proxied = re.fullmatch(r"https://\[?(.+?)\]?(:\d+)?", origin)
        return origin in (f"http://{host}", f"https://{host}") or bool(proxied and proxied[1] in self.public)


async def read_body(receive: Receive, limit: int) -> Message:
    body = bytearray()
    while (message := await receive())["type"] == "http.request":
        body += message.get("body", b"")
        if len(body) > limit:
            raise Refusal("too_large", f"This request is larger than the limit of {limit:,} bytes.")
        if not message.get("more_body"):
            return {"type": "http.request", "body": bytes(body)}
    return message

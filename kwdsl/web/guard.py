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
_POLICY = "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors"
_HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}
_PREFLIGHT = {
    "Access-Control-Allow-Methods": "GET, POST",
    "Access-Control-Allow-Headers": "Content-Type, Last-Event-ID",
    "Access-Control-Allow-Private-Network": "true",
    "Access-Control-Max-Age": "600",
}


def refused(refusal: Refusal) -> Response:
    failure = refusal.failure
    return Response(
        failure.model_dump_json(context=REMOTE), STATUSES.get(failure.error, 422), media_type="application/json"
    )


class Guard:
    """A Host that is a bare address is accepted: only a name can be pointed here by another site.

    A proxy may send any Host, or drop its port. So an HTTPS page at a `public` name is ours whatever the Host.
    `names` is None within another application, whose business the Host is, and whose own pages may frame ours.
    Pages of the `origins` may make calls and frame ours, but get nothing of the workshop.
    """

    def __init__(
        self, app: ASGIApp, names: Collection[str] | None, public: Collection[str], origins: Collection[str]
    ) -> None:
        self.app, self.public, self.origins = app, {name.lower() for name in public}, origins
        self.names = {"localhost", *self.public, *(name.lower() for name in names or ())}
        self.is_mounted = names is None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        headers, origins = Headers(scope=scope), () if _is_workshop(scope) else self.origins
        guest = headers["origin"] if headers.get("origin") in origins else None

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                self._mark(MutableHeaders(scope=message), origins, guest)
            await send(message)

        try:
            self._check_host(headers)
            if guest is None:
                self._check_origin(headers)
            elif scope["method"] == "OPTIONS":
                return await Response(status_code=204, headers=_PREFLIGHT)(scope, receive, send_guarded)
            limit = UPLOAD_LIMIT if scope["path"].endswith("/upload") else REQUEST_LIMIT
            unread = [] if f"{WORKSHOP}/" in scope["path"] else [await read_body(receive, limit)]
        except Refusal as refusal:
            return await refused(refusal)(scope, receive, send_guarded)

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        await self.app(scope, receive_again, send_guarded)

    def _mark(self, response: MutableHeaders, origins: Collection[str], guest: str | None) -> None:
        """A refusal is marked too, or a guest's page could not read why it was refused."""
        framers = " ".join(["'self'", *origins] if self.is_mounted else origins) or "'none'"
        response.update({**_HEADERS, "Content-Security-Policy": f"{_POLICY} {framers}"})
        if origins:
            response.add_vary_header("Origin")
        if guest:
            response["Access-Control-Allow-Origin"] = guest

    def _check_host(self, headers: Headers) -> None:
        if self.is_mounted:
            return
        host = headers.get("host", "").lower()
        try:
            name = urlsplit(f"//{host}").hostname or ""
            if name not in self.names:
                ipaddress.ip_address(name)
        except ValueError:
            raise Refusal(
                "denied", f"This server does not answer to {host!r}. Start it with --name if it should."
            ) from None

    def _check_origin(self, headers: Headers) -> None:
        origin = headers.get("origin")
        if origin is None or self._is_ours(origin.lower(), headers.get("host", "").lower()):
            return
        if not self.is_mounted:
            advice = "Admit it with --allow-origin; or, behind a proxy, give the proxy's name with --name."
        elif headers.get("sec-fetch-site") == "same-origin":  # The browser's own word, whatever a proxy did to Host.
            return
        else:
            advice = "Admit it with `allow_origins`."
        raise Refusal("denied", f"A page from another site, {origin[:200]!r}, cannot use this server. {advice}")

    def _is_ours(self, origin: str, host: str) -> bool:
        proxied = re.fullmatch(r"https://\[?(.+?)\]?(:\d+)?", origin)
        return origin in (f"http://{host}", f"https://{host}") or bool(proxied and proxied[1] in self.public)


def _is_workshop(scope: Scope) -> bool:
    """Its calls and its files. The prefix under which we are mounted does not count."""
    return "workshop" in scope["path"].removeprefix(scope.get("root_path", "")).casefold().split("/")


async def read_body(receive: Receive, limit: int) -> Message:
    body = bytearray()
    while (message := await receive())["type"] == "http.request":
        body += message.get("body", b"")
        if len(body) > limit:
            raise Refusal("too_large", f"This request is larger than the limit of {limit:,} bytes.")
        if not message.get("more_body"):
            return {"type": "http.request", "body": bytes(body)}
    return message

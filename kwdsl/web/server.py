"""Runs the app on a socket, with the bots and the folder's watcher beside it."""

import gc
import math
import socket
import sys
from collections.abc import Collection

import uvicorn
from fastapi import FastAPI

from kwdsl import UsageError
from kwdsl.service import Service

from .app import make_app
from .background import Background
from .streams import Streams

_SWITCH_SECONDS = 0.0005
"""A quick call gives up the GIL at each of a dozen system calls, and waits this long for it while a slow call runs."""
_GC_THRESHOLDS = 10_000, 1, 100
"""A collection holds up every call, so the young generations are kept small, and the whole heap is seldom searched."""


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise UsageError(f"Cannot listen on {host}, port {port}: {cause}. Try another --host or --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


class _Uvicorn(uvicorn.Server):
    def __init__(self, app: FastAPI) -> None:
        super().__init__(uvicorn.Config(app, log_level="warning", ws="none"))
        self._streams: Streams = app.state.streams

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._streams.end(math.inf)  # Uvicorn waits for every response to end.
        await super().shutdown(sockets)


class Server:
    def __init__(
        self,
        service: Service,
        listener: socket.socket,
        names: Collection[str] = (),
        public: Collection[str] = (),
        origins: Collection[str] = (),
    ) -> None:
        self._background, self._listener = Background(service), listener
        self._uvicorn = _Uvicorn(make_app(service, names, public, origins))

    def run(self) -> None:
        """Until `stop` or an interrupt."""
        usual_interval, usual_thresholds = sys.getswitchinterval(), gc.get_threshold()
        sys.setswitchinterval(_SWITCH_SECONDS)
        gc.set_threshold(*_GC_THRESHOLDS)
        self._background.start()
        try:
            self._uvicorn.run([self._listener])
        finally:
            self._background.stop()
            sys.setswitchinterval(usual_interval)
            gc.set_threshold(*usual_thresholds)

    def stop(self) -> None:
        self._uvicorn.should_exit = True

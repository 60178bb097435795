"""Runs the app on a socket, with the bots beside it."""

import socket
import threading
from collections.abc import Collection

import uvicorn

from kwdsl import UsageError
from kwdsl.service import Service

from .app import make_app

_BOT_SECONDS = 0.1


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise UsageError(f"Cannot listen on {host}, port {port}: {cause}. Try another --host or --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


class Server:
    def __init__(self, service: Service, listener: socket.socket, names: Collection[str] = ()) -> None:
        self._service, self._listener, self._stopped = service, listener, threading.Event()
        app = make_app(service, names, lambda: self._uvicorn.should_exit)
        self._uvicorn: uvicorn.Server = uvicorn.Server(uvicorn.Config(app, log_level="warning", ws="none"))

    def run(self) -> None:
        """Until `stop` or an interrupt."""
        bots = threading.Thread(target=self._move_bots, daemon=True)
        bots.start()
        try:
            self._uvicorn.run([self._listener])
        finally:
            self._stopped.set()
            bots.join()

    def stop(self) -> None:
        self._uvicorn.should_exit = True

    def _move_bots(self) -> None:
        while not self._stopped.wait(_BOT_SECONDS):
            self._service.move_bots()

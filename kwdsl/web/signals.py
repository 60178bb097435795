"""Ends the event streams when someone else's server is told to stop.

A server waits for every response to end before it shuts its application down, and a stream never ends by itself. ASGI
gives no earlier notice, so the only one is the signal, which is passed on to the server's own handler unchanged.
"""

import signal
import threading
from collections.abc import Callable
from dataclasses import dataclass
from types import FrameType
from weakref import WeakSet

from .streams import Streams

_STOPPING_SECONDS = 5.0
"""A server accepts requests for a moment after its signal. Streams that begin in this time end at once."""

_streams = WeakSet[Streams]()


@dataclass(frozen=True)
class _Handler:
    servers: Callable[[int, FrameType | None], object]

    def __call__(self, number: int, frame: FrameType | None) -> None:
        for streams in list(_streams):
            streams.end(_STOPPING_SECONDS)
        self.servers(number, frame)


def end_at_signals(streams: Streams) -> None:
    """Call it from within a request, when the server's handlers are in place. Only the main thread gets signals."""
    if threading.current_thread() is threading.main_thread():
        _streams.add(streams)
        for number in (signal.SIGINT, signal.SIGTERM):
            handler = signal.getsignal(number)
            if callable(handler) and not isinstance(handler, _Handler):
                signal.signal(number, _Handler(handler))

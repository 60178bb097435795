"""Pushes each watching seat its status, as server-sent events."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from time import monotonic

from kwdsl.service import Refusal
from kwdsl.service.messages import Seated
from kwdsl.service.store import Store

from .dispatch import Dispatcher

PING_SECONDS = 15.0
"""Proxies cut a connection that is silent for long: nginx after a minute."""


class Streams:
    def __init__(self, store: Store, dispatcher: Dispatcher) -> None:
        self._store, self._dispatcher = store, dispatcher
        self._open: set[Callable[[], None]] = set()
        """What wakes each stream. One that finds itself left out ends."""
        self._closed_until = 0.0

    def end(self, seconds: float = 0) -> None:
        """Ends every stream, and any that begins within so many seconds. A thread or a signal handler may call it."""
        self._closed_until = max(self._closed_until, monotonic() + seconds)
        for wake in self._open.copy():
            self._open.discard(wake)
            wake()

    async def events(self, request: Seated) -> AsyncIterator[str]:
        """It sleeps until its game changes, and ends when `status` is refused, as it is once the link is withdrawn."""
        saved = self._store.known(request.seat)
        if saved is None:
            return
        loop, waker, sent = asyncio.get_running_loop(), asyncio.Event(), ""

        def wake() -> None:
            with suppress(RuntimeError):  # The loop has closed.
                loop.call_soon_threadsafe(waker.set)

        self._open.add(wake)
        try:
            with saved.listening(wake), suppress(Refusal):
                ping_at = loop.time() + PING_SECONDS
                while wake in self._open and monotonic() >= self._closed_until:
                    waker.clear()
                    status = await self._dispatcher.reply("status", request)
                    if status != sent:
                        sent = status
                        yield f"data: {status}\n\n"
                    while not await _is_set_by(waker, ping_at):
                        ping_at = loop.time() + PING_SECONDS
                        yield ": ping\n\n"
        finally:
            self._open.discard(wake)


async def _is_set_by(event: asyncio.Event, deadline: float) -> bool:
    with suppress(TimeoutError):
        async with asyncio.timeout_at(deadline):
            await event.wait()
    return event.is_set()

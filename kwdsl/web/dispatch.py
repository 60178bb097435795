"""Runs calls on threads, so that no seat's calls can keep another's waiting."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from weakref import WeakValueDictionary

from pydantic import BaseModel

from kwdsl.service import Service
from kwdsl.service.messages import REMOTE, Seated

AT_ONCE = 2
"""How many calls of one queue run at a time. The rest wait without a thread."""
_THREADS = 4096
"""A thread is started only when none is idle, so it is the queues that limit their number."""


class Dispatcher:
    """Each seat has a queue, and a second for `status`. Calls from no known seat have a queue for each name."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._pool = ThreadPoolExecutor(_THREADS, "call")
        self._queues = WeakValueDictionary[tuple[str, str], asyncio.Semaphore]()

    async def reply(self, name: str, request: BaseModel) -> str:
        """As JSON. Raises `Refusal`."""
        key = "", name
        if isinstance(request, Seated) and self._service.store.known(request.seat):
            key = request.seat, "status" if name == "status" else ""
        queue = self._queues.setdefault(key, asyncio.Semaphore(AT_ONCE))
        async with queue:
            return await asyncio.get_running_loop().run_in_executor(self._pool, self._answer, name, request)

    def drain(self) -> None:
        """Waits for the calls that are running, and ends their threads. Later calls get new ones."""
        pool, self._pool = self._pool, ThreadPoolExecutor(_THREADS, "call")
        pool.shutdown()

    def _answer(self, name: str, request: BaseModel) -> str:
        return self._service.call(name, request).model_dump_json(context=REMOTE)

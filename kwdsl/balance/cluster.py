"""Workers on a Dask cluster. Dask itself plays a lost worker's games again on another."""

import logging
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from kwdsl.referee.errors import UsageError
from kwdsl.workers import Done, OnDone, Task, Workers, WorkersLost

CONNECT_SECONDS = 10.0
_RECOUNT_SECONDS = 2


class _Cluster:
    """Dask is optional and mostly untyped, so its client and futures are `Any`."""

    def __init__(self, client: Any, address: str, tell: Callable[[str], None]) -> None:
        self.client, self.address, self.tell = client, address, tell
        self.futures: set[Any] = set()
        """Dask drops work whose future nobody holds."""
        self.count: int | None = None
        self.counted = 0.0

    def _stopped(self) -> WorkersLost:
        return WorkersLost(f"The Dask scheduler at {self.address} has stopped, or is out of reach.")

    @contextmanager
    def _connected(self) -> Iterator[None]:
        if self.client.status != "running":
            raise self._stopped()
        try:
            yield
        except Exception as error:
            if isinstance(error, OSError | CancelledError) or self.client.status != "running":
                raise self._stopped() from None
            raise

    def capacity(self) -> int:
        with self._connected():
            if self.count is None or time.monotonic() > self.counted + _RECOUNT_SECONDS:
                count = len(self.client.nthreads())
                if count == 0 and self.count != 0:
                    self.tell(f"The Dask scheduler at {self.address} has no workers. Waiting for one.")
                self.count, self.counted = count, time.monotonic()
        return 2 * max(self.count, 1)

    def start(self, function: Callable[[Task], Done], task: Task, on_done: OnDone[Done]) -> None:
        with self._connected():
            # Dask searches arguments for futures and rebuilds their containers, so the task is bound in advance.
            future = self.client.submit(partial(function, task), pure=False)
            self.futures.add(future)
            future.add_done_callback(lambda _: on_done(lambda: self._fetched(future)))

    def _fetched(self, future: Any) -> Any:
        from distributed import KilledWorker

        try:
            with self._connected():
                result = future.result()
        except UsageError:
            raise
        except KilledWorker:
            raise WorkersLost("Several Dask workers died on the same games, perhaps for want of memory.") from None
        except Exception as error:
            cause = error.__cause__ or error
            raise WorkersLost(
                f"The Dask cluster could not play: {type(cause).__name__}: {cause}\n"
                "Its scheduler and its workers need this version of kwdsl."
            ) from None
        self.futures.discard(future)
        return result


@contextmanager
def on_dask(address: str, tell: Callable[[str], None]) -> Iterator[Workers]:
    try:
        from distributed import Client
    except ImportError:
        raise UsageError('--scheduler needs Dask. In a clone of kwdsl, run: pip install ".[dask]"') from None
    if not address.strip():
        raise UsageError("--scheduler needs an address, such as tcp://127.0.0.1:8786.")
    log = logging.getLogger("distributed")  # It would print tracebacks of what we report in a line.
    level = log.level
    log.setLevel(logging.CRITICAL)
    try:
        try:
            client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
        except (OSError, CancelledError):
            raise UsageError(f"No Dask scheduler answers at {address}. Is it running?") from None
        except (ValueError, TypeError, RuntimeError, OverflowError) as error:
            raise UsageError(
                f"{address!r} will not do as a Dask address, such as tcp://127.0.0.1:8786: {error}"
            ) from None
        try:
            yield _Cluster(client, address, tell)
        finally:
            with suppress(OSError, CancelledError):
                client.close(timeout=2)  # type: ignore[no-untyped-call]
    finally:
        log.setLevel(level)

"""Sharing games out: in this process, among processes, or among any other `Workers`."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import contextmanager
from queue import Empty, SimpleQueue
from typing import Protocol

from kwdsl.storage.paths import code_digest
from kwdsl.workers import WorkersLost, pool_of

from .job import Job
from .play import Batch, Result, Task, packed, play_batch

BATCH_SECONDS = 0.25
"""About how long a batch of quick games should take."""
_POLL_SECONDS = 0.25


class Workers(Protocol):
    def capacity(self) -> int:
        """How many batches to have under way. It is asked often, and raises if the workers are out of reach."""

    def start(self, code: str, job: bytes, tasks: Sequence[Task], done: Callable[[Callable[[], Batch]], None]) -> None:
        """Runs `play_batch`. Then, from any thread, calls `done` with a function that gives the batch or raises."""


def played(job: Job, tasks: Iterable[Task], workers: Workers) -> Iterator[list[Result]]:
    """Batches of results, in any order."""
    left, data = deque(tasks), packed(job)
    finished: SimpleQueue[Callable[[], Batch]] = SimpleQueue()
    under_way, games, seconds = 0, 0, 1e-6
    while left or under_way:
        capacity = workers.capacity() if finished.empty() else 0
        while left and under_way < capacity:
            size = max(1, min(int(BATCH_SECONDS * games / seconds), games, len(left) // capacity))
            workers.start(code_digest(), data, [left.popleft() for _ in range(size)], finished.put)
            under_way += 1
        try:
            batch = finished.get(timeout=_POLL_SECONDS)()
        except Empty:
            continue
        except MemoryError:
            raise WorkersLost("A game ran out of memory.") from None
        under_way, games, seconds = under_way - 1, games + len(batch.results), seconds + batch.seconds
        yield batch.results


class _ThisProcess:
    def capacity(self) -> int:
        return 1

    def start(self, code: str, job: bytes, tasks: Sequence[Task], done: Callable[[Callable[[], Batch]], None]) -> None:
        done(lambda: play_batch(code, job, tasks))


class _Processes:
    def __init__(self, pool: ProcessPoolExecutor, count: int) -> None:
        self.pool, self.count = pool, count

    def capacity(self) -> int:
        return 2 * self.count

    def start(self, code: str, job: bytes, tasks: Sequence[Task], done: Callable[[Callable[[], Batch]], None]) -> None:
        future: Future[Batch] = self.pool.submit(play_batch, code, job, tasks)
        future.add_done_callback(lambda _: done(future.result))


@contextmanager
def on_this_machine(count: int) -> Iterator[Workers]:
    if count <= 1:
        yield _ThisProcess()
    else:
        with pool_of(count) as pool:
            yield _Processes(pool, count)

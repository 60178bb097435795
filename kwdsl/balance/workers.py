"""Sharing games out: in this process, among processes, or among any other `Workers`."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from queue import Empty, SimpleQueue
from typing import Protocol

from ..api.errors import UsageError
from .job import Job, code_digest
from .play import Batch, Result, Task, packed, play_batch

BATCH_SECONDS = 0.25
"""About how long a batch of quick games should take."""
_POLL_SECONDS = 0.25


class WorkersLost(UsageError):
    """No more games can be played in this run. Those in the journal are safe."""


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


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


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
        with _interrupts_held():
            future: Future[Batch] = self.pool.submit(play_batch, code, job, tasks)
        future.add_done_callback(lambda _: done(future.result))


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """A process that starts meanwhile never hears Ctrl-C, even while it imports."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _enlist(lifeline: Connection, thresholds: tuple[int, int, int]) -> None:
    """A worker ends at once when the other end of the lifeline closes, as it does however its parent ends."""

    def watch() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(*thresholds)
    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def on_this_machine(count: int) -> Iterator[Workers]:
    if count <= 1:
        yield _ThisProcess()
        return
    count = min(count, 61) if sys.platform == "win32" else count  # The most that a pool may have there.
    context = multiprocessing.get_context("spawn")
    theirs, ours = context.Pipe(duplex=False)
    pool = ProcessPoolExecutor(count, context, initializer=_enlist, initargs=(theirs, gc.get_threshold()))
    try:
        yield _Processes(pool, count)
        pool.shutdown()
    except BrokenExecutor:
        raise WorkersLost("A worker process was killed, perhaps for want of memory.") from None
    finally:
        ours.close()
        pool.shutdown()
        theirs.close()

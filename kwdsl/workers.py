"""Work on several cores, in processes that end with their parent and leave Ctrl-C to it."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ProcessPoolExecutor, wait
from contextlib import contextmanager, suppress
from itertools import islice
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from kwdsl.referee.errors import UsageError

Host = TypeVar("Host")
Task = TypeVar("Task")
Done = TypeVar("Done")

Progress = Callable[[str, int, int], None]
"""Told what is being counted, how many are done, and of how many."""

_MOST_ON_WINDOWS = 61
_host: Any = None


class WorkersLost(UsageError):
    """No more work can be done in this run."""


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def pool_of(count: int, host: object = None) -> Iterator[ProcessPoolExecutor]:
    """Each worker has its own copy of `host`. If one is lost, the block ends with `WorkersLost`."""
    context = multiprocessing.get_context("spawn")
    theirs, ours = context.Pipe(duplex=False)
    count = min(count, _MOST_ON_WINDOWS) if sys.platform == "win32" else count
    pool = ProcessPoolExecutor(count, context, initializer=_enlist, initargs=(theirs, gc.get_threshold(), host))
    try:
        _start(pool, count)
        yield pool
        pool.shutdown()
    except BrokenExecutor:
        raise WorkersLost("A worker process was killed, perhaps for want of memory.") from None
    finally:
        ours.close()
        pool.shutdown()
        theirs.close()


def _start(pool: ProcessPoolExecutor, count: int) -> None:
    """All at once. A pool adds workers as work comes, and fails obscurely if it adds one just as another is lost."""
    try:
        with _interrupts_held():
            for _ in range(count):
                pool.submit(int)
    except (OSError, ValueError) as error:
        raise WorkersLost(f"The worker processes could not be started: {error}. Try fewer, with --jobs.") from None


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


def _enlist(lifeline: Connection, thresholds: tuple[int, int, int], host: object) -> None:
    """A worker ends at once when the other end of the lifeline closes, as it does however its parent ends."""

    def watch() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(1)

    global _host
    _host = host
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(*thresholds)
    threading.Thread(target=watch, daemon=True).start()


def _work(method: Callable[[Any, Task], Done], task: Task) -> Done:
    return method(_host, task)


def spread(
    host: Host, method: Callable[[Host, Task], Done], tasks: Iterable[Task], jobs: int
) -> Iterator[tuple[Task, Done]]:
    """Each task with its result, as it is finished. A task is taken only when a worker is free for it.

    With one job there is no other process.
    """
    if jobs == 1:
        yield from ((task, method(host, task)) for task in tasks)
        return
    left, running = iter(tasks), dict[Future[Done], Task]()
    with pool_of(jobs, host) as pool:
        while True:
            running |= {pool.submit(_work, method, task): task for task in islice(left, jobs - len(running))}
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), future.result()

"""The scheduler that shares tasks among workers, and workers that are processes on this machine."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from itertools import islice
from multiprocessing.connection import Connection
from queue import Empty, SimpleQueue
from typing import Any, Protocol, TypeVar

from kwdsl.referee.errors import UsageError

Host = TypeVar("Host")
Task = TypeVar("Task")
Done = TypeVar("Done")

Progress = Callable[[str, int, int], None]
"""Told what is being counted, how many are done, and of how many."""
OnDone = Callable[[Callable[[], Done]], None]
"""Told that a task has ended. Its argument returns the task's result, or raises its error."""

_MOST_ON_WINDOWS = 61
_POLL_SECONDS = 0.25
_HOST: ContextVar[Any] = ContextVar("host")
"""A worker process's copy of the host. It is set once, as the process starts, and never in the parent."""


class WorkersLost(UsageError):
    """No more work can be done in this run."""


class Workers(Protocol):
    def capacity(self) -> int:
        """How many tasks to have under way. It is asked often, and raises if the workers are out of reach."""

    def start(self, function: Callable[[Task], Done], task: Task, on_done: OnDone[Done]) -> None:
        """Has `function(task)` run. `on_done` may be called from any thread."""


def schedule(workers: Workers, function: Callable[[Task], Done], tasks: Iterable[Task]) -> Iterator[tuple[Task, Done]]:
    """Each task with its result, in the order that they finish.

    A task is taken from `tasks` only when there is room for it and every result so far has been yielded, so it may
    depend on those results.
    """
    finished: SimpleQueue[tuple[Task, Callable[[], Done]]] = SimpleQueue()

    def on_done(task: Task, result: Callable[[], Done]) -> None:
        finished.put((task, result))

    left, under_way = iter(tasks), 0
    while True:
        if finished.empty():
            for task in islice(left, max(0, workers.capacity() - under_way)):
                workers.start(function, task, partial(on_done, task))
                under_way += 1
        if not under_way:
            return
        try:
            task, result = finished.get(timeout=_POLL_SECONDS)
        except Empty:
            continue
        under_way -= 1
        yield task, result()


def spread(
    host: Host, method: Callable[[Host, Task], Done], tasks: Iterable[Task], jobs: int
) -> Iterator[tuple[Task, Done]]:
    """Schedules `method(host, task)` on `jobs` processes, each of which keeps its own copy of `host`."""
    function = partial(method, host) if jobs <= 1 else partial(_call_on_host, method)
    with on_this_machine(jobs, host=host) as workers:
        yield from schedule(workers, function, tasks)


def _call_on_host(method: Callable[[Host, Task], Done], task: Task) -> Done:
    return method(_HOST.get(), task)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _ThisProcess:
    def capacity(self) -> int:
        return 1

    def start(self, function: Callable[[Task], Done], task: Task, on_done: OnDone[Done]) -> None:
        on_done(partial(function, task))


class _Processes:
    def __init__(self, pool: ProcessPoolExecutor, capacity: int) -> None:
        self._pool, self._capacity = pool, capacity

    def capacity(self) -> int:
        return self._capacity

    def start(self, function: Callable[[Task], Done], task: Task, on_done: OnDone[Done]) -> None:
        self._pool.submit(function, task).add_done_callback(lambda future: on_done(future.result))


@contextmanager
def on_this_machine(count: int, *, tasks_each: int = 1, host: object = None) -> Iterator[Workers]:
    """`count` processes that end with their parent and leave Ctrl-C to it; or, for a count of one, this process.

    With `tasks_each` above one, a process has its next task waiting. If one is lost, the block raises `WorkersLost`.
    """
    if count <= 1:
        yield _ThisProcess()
        return
    if sys.platform == "win32":
        count = min(count, _MOST_ON_WINDOWS)
    context = multiprocessing.get_context("spawn")
    theirs, ours = context.Pipe(duplex=False)
    pool = ProcessPoolExecutor(count, context, initializer=_set_up_worker, initargs=(theirs, gc.get_threshold(), host))
    try:
        _start_all(pool, count)
        yield _Processes(pool, count * tasks_each)
        pool.shutdown()
    except BrokenExecutor:
        raise WorkersLost("A worker process was killed, perhaps for want of memory.") from None
    finally:
        ours.close()
        pool.shutdown()
        theirs.close()


def _start_all(pool: ProcessPoolExecutor, count: int) -> None:
    """Left alone, a pool adds processes as work comes, and fails obscurely if it adds one just as another is lost."""
    try:
        with _interrupts_blocked():
            for _ in range(count):
                pool.submit(int)
    except (OSError, ValueError) as error:
        raise WorkersLost(f"The worker processes could not be started: {error}. Try fewer, with --jobs.") from None


@contextmanager
def _interrupts_blocked() -> Iterator[None]:
    """A process that starts in the block inherits the signal mask, so Ctrl-C cannot reach it even while it imports."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _set_up_worker(parent: Connection, thresholds: tuple[int, int, int], host: object) -> None:
    """The worker exits as soon as the pipe from its parent closes, which happens however the parent ends."""

    def watch() -> None:
        with suppress(EOFError, OSError):
            parent.recv()
        os._exit(1)

    _HOST.set(host)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(*thresholds)
    threading.Thread(target=watch, daemon=True).start()

"""Running one object's methods on several cores."""

import os
import signal
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from itertools import islice
from typing import Any, TypeVar

Host = TypeVar("Host")
Task = TypeVar("Task")
Done = TypeVar("Done")

Progress = Callable[[str, int, int], None]
"""Told what is being counted, how many are done, and of how many."""

_host: Any = None


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _settle(host: object) -> None:
    global _host
    _host = host
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends a worker at once, and with no traceback.


def _work(method: Callable[[Any, Task], Done], task: Task) -> Done:
    return method(_host, task)


def spread(
    host: Host, method: Callable[[Host, Task], Done], tasks: Iterable[Task], jobs: int
) -> Iterator[tuple[Task, Done]]:
    """Each task with its result, as it is finished. A task is taken only when a worker is free for it.

    Each worker has its own copy of `host`. With one job there is no other process.
    """
    if jobs == 1:
        yield from ((task, method(host, task)) for task in tasks)
        return
    left, running = iter(tasks), dict[Future[Done], Task]()
    with ProcessPoolExecutor(jobs, initializer=_settle, initargs=(host,)) as pool:
        while True:
            running |= {pool.submit(_work, method, task): task for task in islice(left, jobs - len(running))}
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), future.result()

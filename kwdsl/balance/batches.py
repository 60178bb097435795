"""Playing a job's games in batches, so that quick games are not slowed by the cost of sending each to a worker."""

from collections import deque
from collections.abc import Iterable, Iterator
from functools import partial

from kwdsl.storage.paths import code_digest
from kwdsl.workers import Workers, WorkersLost, schedule

from .job import Job
from .play import Result, Task, packed, play_batch

BATCH_SECONDS = 0.25
"""About how long a batch of quick games should take."""


def played(job: Job, tasks: Iterable[Task], workers: Workers) -> Iterator[list[Result]]:
    """Batches of results, in any order."""
    left = deque(tasks)
    games, seconds = 0, 1e-6

    def batches() -> Iterator[list[Task]]:
        """None is larger than the games timed so far, or than a fair share of those left."""
        while left:
            size = max(1, min(int(BATCH_SECONDS * games / seconds), games, len(left) // workers.capacity()))
            yield [left.popleft() for _ in range(size)]

    # The job travels with each batch, since a cluster would lose shared data with the worker that held it.
    try:
        for _, batch in schedule(workers, partial(play_batch, code_digest(), packed(job)), batches()):
            games += len(batch.results)
            seconds += batch.seconds
            yield batch.results
    except MemoryError:
        raise WorkersLost("A game ran out of memory.") from None

"""Timing on a machine whose speed wanders."""

import os
import statistics
import time
from collections.abc import Callable, Sequence


def seconds(work: Callable[[], object]) -> float:
    """Of the processor."""
    started = time.process_time()
    work()
    return time.process_time() - started


def side_by_side(one: Callable[[], object], other: Callable[[], object], rounds: int = 15) -> tuple[float, ...]:
    """The median seconds of each, and the median of their ratios. They take turns, after one round to warm up."""
    pairs = [(seconds(one), seconds(other)) for _ in range(rounds + 1)][1:]
    return tuple(map(statistics.median, zip(*((a, b, a / b) for a, b in pairs), strict=True)))


def keep_bytecode(folder: str | os.PathLike[str]) -> None:
    """For the commands that are timed from here on, since an installed package has its bytecode."""
    os.environ["PYTHONPYCACHEPREFIX"] = os.path.join(folder, "bytecode")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def percentile(values: Sequence[float], percent: int) -> float:
    return statistics.quantiles(values, n=100, method="inclusive")[percent - 1]

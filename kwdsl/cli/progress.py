"""What long commands share: their `--jobs` option, and a display of progress."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

from .common import say

Jobs = Annotated[int | None, typer.Option(min=1, max=256, help="How many processes. Default: one for each core.")]
Show = Callable[[str, int, int], None]
"""Takes what is being counted, how many are done, and of how many."""

QUIET_SECONDS = 10.0
"""The least time between lines of progress, where there can be no bar."""


@contextmanager
def progress() -> Iterator[Show]:
    """On standard error: a bar if that is a terminal, and otherwise a line now and then."""
    from rich import progress as bars  # It is slow to import.
    from rich.console import Console

    console = Console(stderr=True)
    if not console.is_interactive:
        yield _lines()
        return
    count = (bars.BarColumn(), bars.MofNCompleteColumn(), "{task.description},")
    times = (bars.TimeElapsedColumn(), "so far,", bars.TimeRemainingColumn(), "to go")
    tasks: dict[str, bars.TaskID] = {}
    with bars.Progress(
        *count, *times, console=console, transient=True, refresh_per_second=2, speed_estimate_period=3600
    ) as bar:

        def show(what: str, done: int, total: int) -> None:
            if what not in tasks:
                tasks[what] = bar.add_task(what, total=total, completed=done)
            bar.update(tasks[what], completed=done)

        yield show


def _lines() -> Show:
    last = time.monotonic()

    def show(what: str, done: int, total: int) -> None:
        nonlocal last
        if time.monotonic() - last >= QUIET_SECONDS:
            say(f"{done:,} of {total:,} {what}.", error=True)
            last = time.monotonic()

    return show

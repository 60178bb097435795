"""What `simulate` and `tune` share: where their games are played, and keeping each result so that a run can resume."""

from __future__ import annotations

import shlex
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kwdsl import UsageError
from kwdsl.cli import INTERRUPTED
from kwdsl.cli.common import say, say_json
from kwdsl.text import counted

if TYPE_CHECKING:
    from kwdsl.balance.job import Job
    from kwdsl.balance.journal import Journal
    from kwdsl.balance.play import Result, Task
    from kwdsl.workers import Workers

Seed = Annotated[int, typer.Option(help="Another seed plays other games.")]
MaxActions = Annotated[int, typer.Option(min=1, help="Give a game up after so many actions and dice.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Play on this Dask cluster.")]
Folder = Annotated[
    Path | None, typer.Option(metavar="FOLDER", help="Where to write. Default: a folder here, named for the job.")
]


def check_place(jobs: int | None, scheduler: str | None) -> None:
    if jobs and scheduler is not None:
        raise UsageError("--jobs is for this machine. With --scheduler, the cluster's workers play.")


def workers_at(jobs: int | None, scheduler: str | None, games: int) -> AbstractContextManager[Workers]:
    from kwdsl.balance.cluster import on_dask
    from kwdsl.workers import cores, on_this_machine

    if scheduler is None:
        return on_this_machine(min(jobs or cores(), games), tasks_each=2)
    return on_dask(scheduler, lambda text: say(text, error=True))


@contextmanager
def resumable(kept: Callable[[], str], as_json: bool) -> Iterator[None]:
    """After Ctrl-C or the loss of the workers, says what is kept and how to go on."""
    from kwdsl.workers import WorkersLost

    try:
        yield
    except (KeyboardInterrupt, WorkersLost) as error:
        advice = f"{kept()} Run the same command to go on."
        if isinstance(error, WorkersLost):
            raise UsageError(f"{error} {advice}") from None
        if as_json:
            say_json({"error": f"Interrupted. {advice}"})
        else:
            say(f"Interrupted. {advice}", error=True)
        raise typer.Exit(INTERRUPTED) from None


def play_and_keep(job: Job, tasks: list[Task], journal: Journal, workers: Workers, show: Callable[[int], None]) -> None:
    """`show` is told how many of the tasks are done. If a user's own bot fails, the run stops."""
    from kwdsl.balance.batches import played

    show(done := 0)
    for results in played(job, tasks, workers):
        journal.add([result for result in results if not result.failed_bot])
        if failed := next((result for result in results if result.failed_bot), None):
            raise UsageError(_bot_failure(job, failed, journal.path.parent))
        done += len(results)
        show(done)


def _bot_failure(job: Job, result: Result, folder: Path) -> str:
    from kwdsl.balance.report.output import write_bot_failure

    arm, side = job.arms[result.arm], result.failed_bot
    game = " + ".join((arm.book.title, *arm.book.variants))
    path, stopped = write_bot_failure(folder, job, result)
    again = ["kwdsl", "play", str(path), "--bot", f"{stopped.state.seats[side]}={job.bots[side]}"]
    return (
        f"Game {result.game} of {game} stopped after {counted(len(result.script), 'action')}.\n{result.problem}\n"
        f"To try the bot on that position: {shlex.join(again)}"
    )

"""The `simulate` command: many games between bots, and what they say about balance."""

from __future__ import annotations

import shlex
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kwdsl.cli.common import (
    FAILED,
    AsJson,
    GameName,
    Options,
    Scenario,
    Variants,
    chosen,
    command,
    invoked_as,
    say,
    say_json,
)
from kwdsl.cli.display import WIDTH, filled
from kwdsl.cli.progress import Jobs, progress
from kwdsl.text import counted

from .matches import Folder, MaxActions, Scheduler, Seed, check_place, play_and_keep, resumable, workers_at

if TYPE_CHECKING:
    from kwdsl.balance.job import Job
    from kwdsl.balance.journal import Journal
    from kwdsl.balance.play import Task
    from kwdsl.balance.summary import Summary

_LISTED = 5


@command()
def simulate(
    game: GameName,
    games: Annotated[int, typer.Option(min=1, max=1_000_000, help="How many; with --against, how many pairs.")] = 100,
    against: Annotated[
        list[str] | None,
        typer.Option(metavar="VARIANT", help="Play each seed without this variant and with it. Repeat to stack them."),
    ] = None,
    variants: Variants = None,
    scenario: Scenario = None,
    options: Options = None,
    bots: Annotated[
        list[str] | None,
        typer.Option(
            "--bot",
            metavar="[SIDE=]BOT",
            help="quick, normal (the default), strong, search, random, or your own as MODULE:FUNCTION; for one side"
            " or for all.",
        ),
    ] = None,
    seed: Seed = 1,
    max_actions: MaxActions = 50_000,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    out: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Play many games between bots, and report who wins. Run it again to resume."""
    from kwdsl.balance.job import plan
    from kwdsl.balance.journal import journal_in
    from kwdsl.balance.play import Task
    from kwdsl.balance.report.output import REPORT, write_outputs
    from kwdsl.balance.summary import summarise

    check_place(jobs, scheduler)
    job = plan(
        game,
        variants=variants or (),
        against=against or (),
        scenario=scenario,
        options=chosen(options),
        bots=bots or (),
        seed=seed,
        max_actions=max_actions,
    )
    folder = out or Path(f"balance-{job.name}")
    tasks = [Task(number, arm) for number in range(1, games + 1) for arm in range(len(job.arms))]
    with journal_in(folder, job) as journal:

        def kept() -> str:
            return f"{sum(task in journal.results for task in tasks):,} of {len(tasks):,} games are kept in {folder}."

        with resumable(kept, as_json):
            _play(job, tasks, journal, jobs, scheduler)
        results = [[journal.results[task] for task in tasks if task.arm == arm] for arm in range(len(job.arms))]
        summary = summarise(job, results)
        write_outputs(folder, job, results, summary)
        journal.tidy()
    if as_json:
        say_json({"folder": str(folder), **summary.model_dump(mode="json")})
    else:
        say("\n".join(_lines(summary, folder)))
        say(f"The report is {folder / REPORT}, beside the JSON and CSV.")
    if not all(arm.finished for arm in summary.arms):
        raise typer.Exit(FAILED)


def _play(job: Job, tasks: list[Task], journal: Journal, jobs: int | None, scheduler: str | None) -> None:
    left = [task for task in tasks if task not in journal.results]
    if kept := len(tasks) - len(left):
        say(f"{kept:,} of {len(tasks):,} games were played earlier.", error=True)
    if not left:
        return
    if job.caveat:
        say(textwrap.fill(job.caveat, WIDTH), error=True)
    with workers_at(jobs, scheduler, len(left)) as workers, progress() as show:
        play_and_keep(job, left, journal, workers, lambda done: show("games", kept + done, len(tasks)))


def _lines(summary: Summary, folder: Path) -> Iterator[str]:
    from kwdsl.balance.report import wording

    width = max(len(summary.title(wins.side)) for wins in summary.arms[0].wins)
    yield filled(wording.setting(summary))
    for index, arm in enumerate(summary.arms):
        yield f"\n{filled(wording.arm_title(summary, index))}"
        for wins in arm.wins if arm.finished else ():
            count = f"{wins.games:,}".rjust(len(f"{arm.finished:,}"))
            yield f"  {summary.title(wins.side):<{width}}  {count} of {arm.finished:,}  {wording.rate(wins.rate)}"
        for name, spread in (("Actions", arm.actions), ("Last turn", arm.turns)):
            if spread:
                yield f"  {name}: {wording.spread(spread)}"
        if endings := [f"{summary.titles(one.winners)} by rule {one.rule} ×{one.games:,}" for one in arm.endings]:
            if len(endings) > _LISTED:
                endings = [*endings[:_LISTED], "…"]
            yield filled(f"Endings: {'; '.join(endings)}", "  ")
        for one in arm.unfinished[:_LISTED]:
            yield f"  Left out: {wording.trouble(one)}.\n{textwrap.indent(one.problem, '    ')}"
            if one.record:
                verb, action = ("do", [one.action]) if one.action else ("moves", [])
                yield f"    See it: {invoked_as()} {shlex.join([verb, str(folder / one.record), *action])}"
        if others := sum(len(one.games) for one in arm.unfinished[_LISTED:]):
            yield f"  Left out: {counted(others, 'other game')}; see the report."
    if summary.pairs:
        yield f"\nChange with the variant, in {counted(summary.pairs, 'pair')}"
    for change in summary.changes:
        yield f"  {summary.title(change.side):<{width}}  {wording.points(change.change)}: {wording.verdict(change)}"
    yield f"\nBrackets give 95% intervals.\n{textwrap.fill(summary.note, WIDTH)}"

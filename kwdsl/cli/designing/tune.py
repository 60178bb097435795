"""The `tune` command: fitting a doctrine's figures by self-play."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kwdsl.cli.common import AsJson, GameName, Options, Scenario, chosen, command, say, say_json
from kwdsl.cli.display import filled
from kwdsl.cli.progress import Jobs, progress
from kwdsl.text import counted

from .matches import Folder, MaxActions, Scheduler, Seed, check_place, play_and_keep, resumable, workers_at

if TYPE_CHECKING:
    from kwdsl.balance.job import Job
    from kwdsl.balance.play import Result, Task
    from kwdsl.balance.tuning.figures import Range
    from kwdsl.balance.tuning.tuner import Tuning


@command()
def tune(
    game: GameName,
    figures: Annotated[
        list[str] | None,
        typer.Option(
            "--figure",
            metavar="NAME[=LOW..HIGH]",
            help="A figure to tune. Repeat for more. Default: all, each from 0 to twice what it is.",
        ),
    ] = None,
    margin: Annotated[
        str | None,
        typer.Option(
            metavar="SIDE=NUMBER",
            help="An expression that the side wants to be high at the end. It tells apart games with the same winner.",
        ),
    ] = None,
    rounds: Annotated[int, typer.Option(min=1, max=1000, help="How many times the figures are moved.")] = 20,
    pairs: Annotated[int, typer.Option(min=1, max=1000, help="Pairs of games in each round.")] = 8,
    check: Annotated[
        int, typer.Option(min=1, max=10_000, help="Pairs of games in which the new figures then meet the old.")
    ] = 100,
    scenario: Scenario = None,
    options: Options = None,
    seed: Seed = 1,
    max_actions: MaxActions = 50_000,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    out: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Fit the figures of a game's doctrine by self-play, and write them as a variant. Run it again to resume."""
    from kwdsl.balance.job import plan
    from kwdsl.balance.journal import journal_in
    from kwdsl.balance.margin import margin_of
    from kwdsl.balance.probe import side_titles
    from kwdsl.balance.tuning.tuner import Tuner
    from kwdsl.balance.tuning.variant import write_variant

    check_place(jobs, scheduler)
    base = plan(game, scenario=scenario, options=chosen(options), seed=seed, max_actions=max_actions)
    book = base.arms[0].book
    tuner = Tuner(replace(base, margin=None if margin is None else margin_of(book, margin)), figures or (), pairs)
    folder, total = out or Path(f"tuning-{tuner.job.name}"), 2 * (rounds * pairs + check)
    wanted: list[Task] = []
    with journal_in(folder, tuner.job) as journal:
        say(_opening(tuner.ranges, rounds, pairs, check), error=True)
        if journal.results:
            say(f"{counted(len(journal.results), 'game')} from earlier will not be played again.", error=True)

        def kept() -> int:
            return sum(task in journal.results for task in wanted)

        with resumable(lambda: f"{kept():,} of {total:,} games are kept in {folder}.", as_json), ExitStack() as stack:
            show = stack.enter_context(progress())
            workers = cache(lambda: stack.enter_context(workers_at(jobs, scheduler, 2 * max(pairs, check))))

            def play(job: Job, tasks: list[Task]) -> list[Result]:
                wanted.extend(tasks)
                if left := [task for task in tasks if task not in journal.results]:
                    earlier = len(wanted) - len(left)
                    play_and_keep(job, left, journal, workers(), lambda done: show("games", earlier + done, total))
                return [journal.results[task] for task in tasks]

            tuning = tuner.run(rounds, check, play)
        changed = {one.name: one.new for one in tuning.figures if one.new != one.old}
        variant = write_variant(folder, game, book, changed, tuning.check) if tuning.check else None
        journal.tidy()
    if as_json:
        say_json({"folder": str(folder), "variant": variant and str(variant), **tuning.model_dump(mode="json")})
    else:
        say("\n".join(_lines(tuning, side_titles(book), variant)))


def _opening(ranges: Sequence[Range], rounds: int, pairs: int, check: int) -> str:
    from kwdsl.balance.tuning.figures import written

    figures = (
        f"{one.name} (now {written(one.start)}, range {written(one.low)}..{written(one.high)})" for one in ranges
    )
    return filled(
        f"Tuning {', '.join(figures)}. It will play {counted(rounds, 'round')} of {2 * pairs:,} games,"
        f" and then {2 * check:,} games to check the result."
    )


def _lines(tuning: Tuning, titles: dict[str, str], variant: Path | None) -> Iterator[str]:
    from kwdsl.balance.tuning.variant import finding

    yield f"After {counted(tuning.games, 'game')} of self-play:"
    width = max(len(one.name) for one in tuning.figures)
    for one in tuning.figures:
        change = f"stays {one.old}" if one.new == one.old else f"was {one.old}, is now {one.new}"
        edge = ", so a wider one may do better" if one.old != one.new and one.new in (one.low, one.high) else ""
        yield f"  {one.name:<{width}}  {change} (its range is {one.low} to {one.high}{edge})"
    if tuning.unfinished:
        yield f"\nLeft out: {counted(tuning.unfinished, 'game')} that met a fault or did not end. The first:"
        yield textwrap.indent(tuning.problem, "    ")
    if not tuning.check:
        yield "\nNo figure has changed, so no variant was written. More rounds, or wider ranges, may find something."
        return
    yield f"\n{filled(finding(tuning.check))}"
    for wins in tuning.check.wins if tuning.check.pairs else ():
        yield f"  {titles[wins.side]} won {wins.new:,} with the new figures, and {wins.old:,} with the old."
    yield f"\nBrackets give the 95% interval. The new figures are in the variant {variant}."

"""The commands that hunt for faults, and for slow rules, by playing."""

import shlex
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kwdsl.cli.common import FAILED, AsJson, GameName, Scenario, Variants, command, invoked_as, say, say_json
from kwdsl.cli.display import WIDTH
from kwdsl.cli.progress import Jobs, progress
from kwdsl.text import counted

if TYPE_CHECKING:
    from kwdsl.trials.soak import Finding

_NOTABLE = 0.03
"""A smaller share of a profile is within the noise of measuring."""
_HEADINGS = {
    "dead_end": "DEAD END",
    "endless": "ENDLESS GAME",
    "invariant": "BROKEN INVARIANT",
    "error": "EVALUATION ERROR",
    "leak": "LEAK",
}


@command()
def soak(
    game: GameName,
    variants: Variants = None,
    games: Annotated[int | None, typer.Option(min=1, help="How many games to play.")] = None,
    decisions: Annotated[
        int | None, typer.Option(min=1, help="How many decisions in all. Default: 20,000, or whole games with --games.")
    ] = None,
    seed: Annotated[int, typer.Option(help="That of the first game. The next has one more.")] = 0,
    scenario: Annotated[str | None, typer.Option(help="Only this scenario. Default: each in turn.")] = None,
    shipped: Annotated[bool, typer.Option("--shipped", help="Also play each variant that comes with it.")] = False,
    bots: Annotated[
        list[str] | None, typer.Option("--bot", help="styled, random or doctrine. May repeat. Default: all.")
    ] = None,
    limit: Annotated[int, typer.Option(min=1, help="A game with more actions than this is endless.")] = 100_000,
    save: Annotated[Path, typer.Option(metavar="FOLDER", help="Where the records of faults go.")] = Path("soak"),
    jobs: Jobs = None,
    as_json: AsJson = False,
) -> None:
    """Play many games between bots, to find dead ends, endless games, broken invariants, errors and leaks."""
    from kwdsl.trials import soak as trial
    from kwdsl.workers import cores

    with progress() as show:
        report = trial.soak(
            game,
            variants or (),
            folder=save,
            games=games,
            decisions=decisions,
            seed=seed,
            scenario=scenario,
            shipped=shipped,
            bots=bots or (),
            limit=limit,
            jobs=min(jobs or cores(), games or 256),
            progress=show,
        )
    if as_json:
        say_json(report)
    else:
        for finding in report.findings:
            say(_described(finding))
        for ending, count in report.endings.items():
            say(f"{count:7,}  {ending}")
        unplayed = ", ".join(name for name, count in report.actions.items() if not count)
        say(textwrap.fill(f"Actions never taken: {unplayed or 'none'}.", WIDTH))
        totals = (counted(report.games, "game"), counted(report.decisions, "decision"))
        say(f"{report.stopped} {', '.join(totals)}, {counted(len(report.findings), 'fault')}".strip())
    if report.findings or report.stopped:
        raise typer.Exit(FAILED)


@command()
def profile(
    game: GameName,
    variants: Variants = None,
    scenario: Scenario = None,
    decisions: Annotated[int, typer.Option(min=1, help="How many decisions to measure.")] = 1000,
    seed: int = 0,
    bot: Annotated[str, typer.Option(help="random or doctrine.")] = "random",
    top: Annotated[
        int | None, typer.Option(min=1, help="How many clauses to list. Default: up to 8, of 3% or more.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Play some decisions between bots, and say which rules take the time and how to quicken them."""
    from kwdsl.api.rulebook import load
    from kwdsl.trials import profile as trial

    report = trial.profile(load(game, variants or ()), scenario, decisions=decisions, seed=seed, bot=bot)
    if as_json:
        say_json(report)
        return
    say(f"{counted(report.decisions, 'decision')}, at {report.per_second:,.0f} a second. These take the most time:\n")
    advised = set[str]()
    top = top or max(1, sum(cost.share >= _NOTABLE for cost in report.costs[:8]))
    for cost in report.costs[:top]:
        text = cost.text if cost.advice in advised else f"{cost.text} {cost.advice}"
        advised.add(cost.advice)
        say(f"{cost.share:4.0%}  Rule {cost.rule} [{cost.file}:{cost.line}]")
        say(textwrap.fill(text, WIDTH, initial_indent=" " * 6, subsequent_indent=" " * 6))
    if rest := report.costs[top:]:
        others = f"{counted(len(rest), 'other clause')}, of at most {rest[0].share:.1%} each"
        say(f"{sum(cost.share for cost in rest):4.0%}  {others}")
    say(f"{report.referee:4.0%}  The referee's and the bot's own work")


def _described(finding: "Finding") -> str:
    options = (name if value is True else f"{name}={value}" for name, value in finding.options.items() if value)
    setting = ", ".join(filter(None, (f"seed {finding.seed}", finding.variant, finding.scenario, *options)))
    lines = [f"{_HEADINGS[finding.kind]} in {counted(finding.games, 'game')} ({setting})", finding.message]
    if finding.record is None:
        return "\n".join((*lines, f"  There is no record. {finding.unsaved}\n"))
    path = shlex.quote(finding.record)
    lines.append(
        f"  {'Just before it' if finding.then else 'It is there'}, after {counted(finding.actions, 'action')}:"
    )
    lines.append(f"    {invoked_as()} show {path}")
    if finding.then:
        lines.append("  This leads to it:")
    return "\n".join((*lines, *(f"    {invoked_as()} do {path} {shlex.quote(text)}" for text in finding.then), ""))

"""A job's summary as one HTML page that loads nothing else."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kwdsl.balance.job import Job
from kwdsl.balance.play import Result
from kwdsl.balance.summary import RuleUse, Summary
from kwdsl.storage.templates import template

from . import plots, wording

_HOTTEST = 6


class Battlefield(NamedTuple):
    picture: str
    width: float
    hottest: str


class RuleRow(NamedTuple):
    label: str
    statement: str
    uses: list[RuleUse | None]
    """In each arm; None where it has no such rule."""


def report(job: Job, results: Sequence[Sequence[Result]], summary: Summary) -> str:
    is_paired = len(job.arms) > 1
    rates = [
        (f"{summary.title(wins.side)}, {arm.name}" if is_paired else summary.title(wins.side), arm.name, wins.rate)
        for alike in zip(*(arm.wins for arm in summary.arms), strict=True)
        for arm, wins in zip(summary.arms, alike, strict=True)
        if wins.rate
    ]
    changes = [(summary.title(one.side), "variant", one.change) for one in summary.changes]
    floors = plots.heat_floors(max((times for arm in summary.arms for times in arm.fighting.values()), default=0))
    rules = list(_rules(job, summary))
    return template(__package__, "report.html").render(
        summary=summary,
        words=wording,
        paired=is_paired,
        rates=plots.intervals(rates, "Win rates") if rates else "",
        changes=plots.intervals(changes, "Change in win rate, in points", signed=True) if changes else "",
        lengths=list(_lengths(job, results)),
        endings=_endings(summary),
        battlefields=list(_battlefields(job, summary, floors)),
        shades=[(floor, plots.shade_of(floor, floors)) for floor in floors],
        statements={row.label: row.statement for row in rules},
        counted=[row for row in rules if any(use and use.times is not None for use in row.uses)],
        uncounted=[row.label for row in rules if all(use is None or use.times is None for use in row.uses)],
    )


def _lengths(job: Job, results: Sequence[Sequence[Result]]) -> Iterator[str]:
    for measure, title in (("actions", "actions in a game"), ("turn", "last turn")):
        series = {
            arm.name: [n for one in games if one.status == "finished" and (n := getattr(one, measure)) is not None]
            for arm, games in zip(job.arms, results, strict=True)
        }
        if any(series.values()):
            yield plots.histogram(series, title)


def _endings(summary: Summary) -> dict[tuple[tuple[str, ...], str], list[int]]:
    found: dict[tuple[tuple[str, ...], str], list[int]] = {}
    for index, arm in enumerate(summary.arms):
        for ending in arm.endings:
            found.setdefault((ending.winners, ending.rule), [0] * len(summary.arms))[index] = ending.games
    return found


def _battlefields(job: Job, summary: Summary, floors: Sequence[int]) -> Iterator[Battlefield | None]:
    """Arms share their frame and their shades, so that their maps can be compared."""
    frame = [name for arm in summary.arms for name in arm.fighting]
    for arm, summed in zip(job.arms, summary.arms, strict=True):
        if not summed.fighting:
            yield None
            continue
        view = arm.book.start(job.scenario, arm.options).view("referee")
        names = {hex_.name: hex_.attributes.get("name") for hex_ in view.hexes}
        hottest = (
            f"{name} ({names[name]}) ×{times:,}" if names[name] else f"{name} ×{times:,}"
            for name, times in list(summed.fighting.items())[:_HOTTEST]
        )
        yield Battlefield(*plots.battle_map(view, summed.fighting, floors, frame), ", ".join(hottest))


def _rules(job: Job, summary: Summary) -> Iterator[RuleRow]:
    """The variant's own rules come first."""
    statements = {rule.label: rule.statement for arm in job.arms for rule in arm.book.rules}
    uses = [{use.rule: use for use in arm.rules} for arm in summary.arms]
    for label in sorted({label: None for one in uses for label in one}, key=lambda label: label in uses[0]):
        yield RuleRow(label, statements[label], [one.get(label) for one in uses])

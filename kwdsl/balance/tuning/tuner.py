"""The rounds of a tuning, and the check of its result.

All games come in pairs that share a seed and set two lots of figures against each other. In the first game one side
has the first lot and the other sides have the second, and in the second game they change over. The sides take turns
to be that one.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from random import Random
from typing import Literal, NamedTuple

from kwdsl.balance.intervals import tango
from kwdsl.balance.job import Figures, Job
from kwdsl.balance.play import Result, Task
from kwdsl.balance.summary import Estimate
from kwdsl.referee.errors import UsageError
from kwdsl.referee.guessing.figures import Figure
from kwdsl_interpreter.results import Model

from . import spsa
from .figures import Range, ranges_of, written

MOST_PAIRS = 1_000_000
"""In a check."""
Play = Callable[[Job, list[Task]], list[Result]]
"""Gives the results in the order of the tasks."""


class Change(Model):
    name: str
    old: str
    new: str
    low: str
    high: str


class SideWins(Model):
    """In each pair of the check, a side plays once by the new figures and once by the old."""

    side: str
    new: int
    old: int


class Check(Model):
    pairs: int
    """Those in which both games finished."""
    better: int
    worse: int
    by_margin: int
    """How many of those that went better or worse had the same result twice, and differed only in their margins."""
    lead: Estimate | None
    """The share of the pairs in which the new figures did better, less the share in which they did worse."""
    verdict: Literal["better", "worse", "unclear"]
    wins: tuple[SideWins, ...]


class Tuning(Model):
    figures: tuple[Change, ...]
    games: int
    """Without those of the check."""
    check: Check | None
    """There is none if no figure has changed."""
    unfinished: int
    """Games that met a fault or did not end. Their pairs count for nothing."""
    problem: str
    """What stopped the first of those."""


class _Pair(NamedTuple):
    side: str
    first: Result
    second: Result
    margin_side: str | None

    @property
    def is_finished(self) -> bool:
        return self.first.status == self.second.status == "finished"

    @property
    def lead(self) -> float:
        """By how much the first lot of figures did better, from -1 to 1. A draw is half a win."""
        if not self.is_finished:
            return 0
        first, second = (self.side in one.winners if one.winners else 0.5 for one in (self.first, self.second))
        return first - second or self._lead_by_margin

    @property
    def _lead_by_margin(self) -> float:
        """A better margin counts as much as a draw does against a loss."""
        first, second = self.first.margin, self.second.margin
        if first is None or second is None or first == second:
            return 0
        return 0.5 if (first > second) == (self.side == self.margin_side) else -0.5


class Tuner:
    """Its course depends only on the results of games, so a journal of those is enough to resume it."""

    def __init__(self, job: Job, asked: Sequence[str], pairs: int) -> None:
        """`asked` is as for `ranges_of`, and `pairs` are those of one round."""
        (arm,) = job.arms
        self.ranges: tuple[Range, ...] = ranges_of(arm.book.start(job.scenario, arm.options), asked)
        limits = [[one.name, *map(written, (one.low, one.high, one.step))] for one in self.ranges]
        self.job = replace(job, arms=(arm, arm), tuning={"figures": limits, "pairs in a round": pairs})
        self._sides, self._pairs = arm.book.sides, pairs
        self._unfinished: list[Result] = []

    def run(self, rounds: int, check: int, play: Play) -> Tuning:
        point = tuple(one.share(one.start) for one in self.ranges)
        for done in range(rounds):
            point = self._after_round(point, done, play)
        old, new = tuple(Figure(one.name, (), one.start) for one in self.ranges), self._figures(point)
        # No round has a game with a negative number, and no check after another number of rounds has these.
        fresh = [-rounds * MOST_PAIRS - index for index in range(check)]
        checked = None if new == old else self._check(self._played(dict.fromkeys(fresh, (new, old)), play))
        changes = (
            Change(
                name=one.name, old=written(one.start), new=written(value), low=written(one.low), high=written(one.high)
            )
            for one, (_, _, value) in zip(self.ranges, new, strict=True)
        )
        return Tuning(
            figures=tuple(changes),
            games=2 * self._pairs * rounds,
            check=checked,
            unfinished=len(self._unfinished),
            problem=self._unfinished[0].problem if self._unfinished else "",
        )

    def _figures(self, point: spsa.Point) -> Figures:
        return tuple(Figure(one.name, (), one.at(share)) for one, share in zip(self.ranges, point, strict=True))

    def _after_round(self, point: spsa.Point, done: int, play: Play) -> spsa.Point:
        random, first = Random(f"{self.job.seed}/round {done}"), done * self._pairs + 1
        signs = [spsa.signs_for(self.ranges, random) for _ in range(self._pairs)]
        lots = {
            number: [self._figures(spsa.nudged(self.ranges, point, one, direction)) for direction in (1, -1)]
            for number, one in enumerate(signs, first)
        }
        pairs = self._played({number: (up, down) for number, (up, down) in lots.items()}, play)
        if not done and not any(pair.is_finished for pair in pairs):
            raise UsageError(
                f"No pair of games in the first round finished.\n{self._unfinished[0].problem}\n"
                "If a figure's range allows that, narrow it with --figure NAME=LOW..HIGH."
            )
        return spsa.moved(point, [(one, pair.lead) for one, pair in zip(signs, pairs, strict=True)], done)

    def _played(self, lots: dict[int, tuple[Figures, Figures]], play: Play) -> list[_Pair]:
        """`lots` has the two lots of figures for each pair, by its number."""
        alone = {number: self._sides[number % len(self._sides)] for number in lots}
        figures = {
            (number, arm): {side: two[arm if side == alone[number] else 1 - arm] for side in self._sides}
            for number, two in lots.items()
            for arm in (0, 1)
        }
        results = play(replace(self.job, figures=figures), [Task(*task) for task in figures])
        self._unfinished += (result for result in results if result.status != "finished")
        margin_side = self.job.margin.side if self.job.margin else None
        return [_Pair(*pair, margin_side) for pair in zip(alone.values(), results[::2], results[1::2], strict=True)]

    def _check(self, played: list[_Pair]) -> Check:
        pairs = [pair for pair in played if pair.is_finished]
        better, worse = sum(pair.lead > 0 for pair in pairs), sum(pair.lead < 0 for pair in pairs)
        new, old = Counter[str](), Counter[str]()
        for pair in pairs:
            for side in pair.first.winners:
                (new if side == pair.side else old)[side] += 1
            for side in pair.second.winners:
                (old if side == pair.side else new)[side] += 1
        low, high = tango(better, worse, len(pairs)) if pairs else (-1, 1)
        return Check(
            pairs=len(pairs),
            better=better,
            worse=worse,
            by_margin=sum(bool(pair.lead) and pair.first.winners == pair.second.winners for pair in pairs),
            lead=Estimate(value=(better - worse) / len(pairs), low=low, high=high) if pairs else None,
            verdict="better" if low > 0 else "worse" if high < 0 else "unclear",
            wins=tuple(SideWins(side=side, new=new[side], old=old[side]) for side in self._sides),
        )

"""What a job's results come to. `Summary` is the form of summary.json, and every other output is drawn from it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import median
from typing import Literal

from kwdsl_interpreter.results import Model

from .intervals import CONFIDENCE, tango, wilson
from .job import Arm, Job
from .play import Result
from .probe import countable_rules, is_reconstructed, side_titles

RECORDS_KEPT = 5
"""How many of an arm's different faults get a game record."""


class Estimate(Model):
    value: float
    low: float
    high: float


class Wins(Model):
    side: str | None
    """None for draws."""
    games: int
    rate: Estimate | None
    """Among finished games."""


class Change(Model):
    side: str | None
    gained: int
    """Pairs in which it won only with the variant."""
    lost: int
    change: Estimate


class Spread(Model):
    mean: float
    least: int
    median: int | float
    greatest: int


class Ending(Model):
    winner: str | None
    rule: str
    games: int
    winners: tuple[str, ...] = ()
    """If there are several, `winner` is None."""


class RuleUse(Model):
    rule: str
    times: int | None
    games: int | None
    """Both are None for a rule that is not counted."""


class Unfinished(Model):
    status: str
    problem: str
    games: tuple[int, ...]
    record: str | None
    """A file with the first of those games, up to its fault."""
    action: str | None
    """The action that then meets the fault."""


class ArmSummary(Model):
    name: str
    variants: tuple[str, ...]
    options: dict[str, str | bool]
    finished: int
    wins: tuple[Wins, ...]
    actions: Spread | None
    turns: Spread | None
    endings: tuple[Ending, ...]
    unfinished: tuple[Unfinished, ...]
    rules: tuple[RuleUse, ...]
    fighting: dict[str, int]
    """By hex, the most fought over first."""


class Summary(Model):
    format: Literal["kwdsl-simulation"] = "kwdsl-simulation"
    version: Literal[1] = 1
    note: str
    game: str
    scenario: str
    sides: dict[str, str]
    """Titles by name."""
    bots: dict[str, str]
    seed: int
    games: int
    """In each arm."""
    max_actions: int
    confidence: float = CONFIDENCE
    arms: tuple[ArmSummary, ...]
    pairs: int | None
    """Those in which both games finished; None if nothing is compared."""
    changes: tuple[Change, ...]

    def title(self, side: str | None) -> str:
        return "Draw" if side is None else self.sides[side]

    def titles(self, winners: Sequence[str]) -> str:
        return " and ".join(map(self.title, winners)) or self.title(None)


_Credited = tuple[str | None, ...]


def summarise(job: Job, results: Sequence[Sequence[Result]]) -> Summary:
    """`results` has each arm's games, in order."""
    books = [arm.book for arm in job.arms]
    has_draws = any(one.status == "finished" and not one.winners for games in results for one in games)
    sides = [*job.bots, None] if has_draws else [*job.bots]
    pairs = [
        (_credited(pair[0]), _credited(pair[-1]))
        for pair in zip(*results, strict=True)
        if all(one.status == "finished" for one in pair)
    ]
    is_paired = len(job.arms) > 1
    if any(map(is_reconstructed, books)):
        note = "These figures describe bots playing on reconstructed components, not people playing the printed game."
    else:
        note = "These figures describe bots, not people. This rulebook marks no component as reconstructed."
    return Summary(
        note=f"{note} {job.caveat}".strip(),
        game=books[0].title,
        scenario=job.scenario,
        sides={side: title for book in books for side, title in side_titles(book).items()},
        bots=job.bots,
        seed=job.seed,
        games=len(results[0]),
        max_actions=job.max_actions,
        arms=tuple(_arm(arm, games, sides) for arm, games in zip(job.arms, results, strict=True)),
        pairs=len(pairs) if is_paired else None,
        changes=tuple(_change(side, pairs) for side in sides if is_paired and pairs),
    )


def _estimate(value: float, interval: tuple[float, float]) -> Estimate:
    value, low, high = (round(figure, 4) + 0.0 for figure in (value, *interval))  # Adding 0.0 unsigns a zero.
    return Estimate(value=value, low=low, high=high)


def _credited(result: Result) -> _Credited:
    """A shared win counts for each side that shares it, and a draw for None."""
    return result.winners or (None,)


def _change(side: str | None, pairs: Sequence[tuple[_Credited, _Credited]]) -> Change:
    gained = sum(side in after and side not in before for before, after in pairs)
    lost = sum(side in before and side not in after for before, after in pairs)
    found = _estimate((gained - lost) / len(pairs), tango(gained, lost, len(pairs)))
    return Change(side=side, gained=gained, lost=lost, change=found)


def _spread(values: Sequence[int]) -> Spread | None:
    if not values:
        return None
    middle = median(values)
    return Spread(
        mean=round(sum(values) / len(values), 2),
        least=min(values),
        median=middle if middle % 1 else int(middle),
        greatest=max(values),
    )


def _arm(arm: Arm, results: Sequence[Result], sides: Sequence[str | None]) -> ArmSummary:
    finished = [one for one in results if one.status == "finished"]
    winners, fights, count = Counter(side for one in finished for side in _credited(one)), Counter[str](), len(finished)
    for one in results:
        fights.update(one.fights)
    endings = Counter((one.winner, one.winners, one.rule or "") for one in finished)
    return ArmSummary(
        name=arm.name,
        variants=arm.book.variants,
        options=arm.options,
        finished=count,
        wins=tuple(
            Wins(side=side, games=won, rate=_estimate(won / count, wilson(won, count)) if count else None)
            for side in sides
            for won in [winners[side]]
        ),
        actions=_spread([one.actions for one in finished]),
        turns=_spread([one.turn for one in finished if one.turn is not None]),
        endings=tuple(
            Ending(winner=side, winners=every, rule=rule, games=games)
            for (side, every, rule), games in endings.most_common()
        ),
        unfinished=tuple(_unfinished(arm, results)),
        rules=tuple(_rules(arm, results)),
        fighting=dict(fights.most_common()),
    )


def _unfinished(arm: Arm, results: Sequence[Result]) -> Iterator[Unfinished]:
    alike: dict[str, list[Result]] = {}
    for one in sorted((one for one in results if one.status != "finished"), key=lambda one: one.status):
        alike.setdefault(one.problem, []).append(one)
    for index, (problem, games) in enumerate(alike.items()):
        first = games[0]
        yield Unfinished(
            status=first.status,
            problem=problem,
            games=tuple(one.game for one in games),
            record=f"fault-{arm.name}-{first.game}.json" if first.status == "fault" and index < RECORDS_KEPT else None,
            action=first.attempted or None,
        )


def _rules(arm: Arm, results: Sequence[Result]) -> Iterator[RuleUse]:
    times, games = Counter[int](), Counter[int]()
    for one in results:
        times.update(one.rules)
        games.update(one.rules.keys())
    counted = countable_rules(arm.book) | games.keys()
    for index, rule in enumerate(arm.book.rules):
        if rule.source != "doctrine":
            uses = (times[index], games[index]) if index in counted else (None, None)
            yield RuleUse(rule=rule.label, times=uses[0], games=uses[1])

"""An action's bans, gathered into the few tests that drafting makes at each stage."""

from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from kwdsl_interpreter.ir.expressions import Expr, Gather, Local, Over, any_of
from kwdsl_interpreter.ir.program import Action, Ban, Timing
from kwdsl_interpreter.ir.types import TRUTH


class Joining(NamedTuple):
    """Bans on one piece's joining a set. They call that piece `member`."""

    ban: Expr
    member: str
    alone: bool


class Tests(NamedTuple):
    """Each holds if some ban applies, and is None if there is no such ban. They keep the bans' order."""

    whole: Expr | None
    """All the stage's bans, for a value that is given at once. The other three divide them, for a set that grows."""
    growing: Expr | None
    closed: Expr | None
    joining: tuple[Joining, ...]


def _gathered(action: Action, bans: list[Ban]) -> Expr | None:
    types = {parameter.name: parameter.type for parameter in action.parameters}
    parts = [
        Over(
            TRUTH, ban.guard.span, Gather.ANY, ban.member, Local(types[ban.of], ban.guard.span, ban.of), ban.guard, None
        )
        if ban.member
        else ban.guard
        for ban in bans
    ]
    return any_of(parts, parts[0].span) if parts else None


def _tests(action: Action, bans: list[Ban]) -> Tests:
    timed = {timing: [ban for ban in bans if ban.timing == timing] for timing in Timing}
    runs = (
        (key, [ban.guard for ban in run]) for key, run in groupby(timed[Timing.MEMBER], lambda b: (b.member, b.alone))
    )
    return Tests(
        _gathered(action, bans),
        _gathered(action, timed[Timing.GROWING]),
        _gathered(action, timed[Timing.CLOSED]),
        tuple(Joining(any_of(guards, guards[0].span), *key) for key, guards in runs),
    )


@lru_cache(maxsize=4096)
def tests_of(action: Action) -> tuple[Tests, ...]:
    """By stage. Those made before any parameter is chosen come last, at -1."""
    stages = (*range(len(action.parameters)), -1)
    return tuple(_tests(action, [ban for ban in action.bans if ban.stage == stage]) for stage in stages)

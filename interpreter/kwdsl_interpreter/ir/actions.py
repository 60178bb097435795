"""Actions as they are declared: their parameters, and the clauses that forbid, prefer and score them."""

from collections.abc import Collection
from enum import StrEnum
from typing import assert_never

from kwdsl_interpreter.frozen import record

from .expressions import Expr, Guard, Trip
from .types import Type, Value


class Mode(StrEnum):
    """How a parameter of an action is chosen."""

    ONE = "one"
    """One member of its `domain`."""
    SET = "set"
    """One or more members of its `domain`."""
    EACH = "each"
    """An allocation: a member of its `domain` for each piece of the earlier parameter `over`."""
    PATH = "path"
    """A path along one of its `trips`."""


@record
class Parameter:
    name: str
    type: Type
    mode: Mode
    domain: Expr | None = None
    over: str = ""
    trips: tuple[Trip, ...] = ()

    def members(self, value: Value) -> Collection[Value]:
        """The parts of a value that must each be in the `domain`."""
        match self.mode:
            case Mode.ONE:
                return (value,)
            case Mode.SET:
                return frozenset(value)
            case Mode.EACH:
                return [chosen for _, chosen in value]
            case Mode.PATH:
                return ()
            case _:
                assert_never(self.mode)


class Timing(StrEnum):
    """How early a ban can be tested while a set is being chosen."""

    MEMBER = "member"
    """On each candidate by itself."""
    GROWING = "growing"
    """As each member is added. This is sound only if no larger set can escape a ban that a smaller one breaks."""
    CLOSED = "closed"
    """Only on the whole set."""


@record
class Ban:
    """A `forbid` on an action, tested once the parameter at `stage` is chosen (-1: before any).

    With a `member`, it is tested for each member of the set parameter `of`.
    """

    guard: Guard
    stage: int
    timing: Timing = Timing.CLOSED
    member: str = ""
    of: str = ""
    alone: bool = False
    """Whether it reads no parameter but the member, so that its answer for a piece holds whatever else is chosen."""


@record
class Preference:
    """Of the instances that `guard` applies to, only those with the greatest `score` stay legal."""

    guard: Guard
    score: Expr
    group: Expr | None = None
    """If it is given, an instance is compared only with those for which it has the same value."""


@record
class Score:
    """What doctrine makes of an action, once the parameter at `stage` is chosen; or of a position.

    With a `member`, it counts for each member of the set parameter `of`. `amount` reads each of `forecasts` as a
    local: the mean of that expression if the action is taken.
    """

    guard: Guard
    amount: Expr
    stage: int = -1
    member: str = ""
    of: str = ""
    forecasts: tuple[tuple[str, Expr], ...] = ()


@record
class Action:
    name: str
    rule: int
    block: int
    parameters: tuple[Parameter, ...]
    template: tuple[str | int, ...]
    """The words that are typed, and the index of a parameter where its value stands."""
    bans: tuple[Ban, ...]
    preferences: tuple[Preference, ...]
    occasions: tuple[str, ...]
    odds_of: str
    scores: tuple[Score, ...]
    avoids: tuple[Ban, ...]
    """Bans that bind only bots."""

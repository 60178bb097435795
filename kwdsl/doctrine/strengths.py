"""How hard the bot tries. Every limit is a count and none is a time, so a seed always gives the same game."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from kwdsl_interpreter.frozen import FrozenDict

Strength = Literal["quick", "normal", "strong"]


class Effort(NamedTuple):
    """The first four limit the bot that follows doctrine, and the other two the tree search."""

    breadth: int | None
    """The most values of an action's last parameter that are scored, picked at random. None is all of them."""
    enough: int
    """Choices that are scored before a large decision settles for the best so far. A `must` scores five times that."""
    weighed: tuple[int, int]
    """The least and the most instances of one action whose odds are worked out, if it has so many."""
    sampled: int
    """No more instances of an action are weighed once so many have had too many dice for exact odds."""
    simulations: int
    work: int
    """For all the simulations together, in the units of `mcts.worlds.step_cost`."""


EFFORTS: Mapping[str, Effort] = FrozenDict(
    quick=Effort(breadth=6, enough=10, weighed=(2, 6), sampled=2, simulations=100, work=60_000),
    normal=Effort(breadth=None, enough=60, weighed=(6, 24), sampled=6, simulations=1000, work=360_000),
    strong=Effort(breadth=None, enough=300, weighed=(16, 32), sampled=10, simulations=3000, work=1_100_000),
)
NORMAL = EFFORTS["normal"]

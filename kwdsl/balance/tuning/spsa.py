"""Simultaneous perturbation stochastic approximation (SPSA), which climbs a noisy function of many figures.

Every figure is nudged up or down at once, and the result meets its mirror image. Each figure then moves toward the
winner. A point gives each figure as a share of its range.
"""

from collections.abc import Sequence
from random import Random

from .figures import Range

Point = tuple[float, ...]
Signs = tuple[int, ...]

NUDGE = 0.2
"""How far a figure is nudged each way, as a share of its range."""
FIRST_GAIN = 0.25
"""How far the first round moves a figure if every pair of games favours the same direction."""
_STABILITY, _DECAY = 5, 0.602
"""The gain falls by the usual schedule. It does not depend on the number of rounds, so more can be added later."""


def signs_for(ranges: Sequence[Range], random: Random) -> Signs:
    return tuple(random.choice((-1, 1)) for _ in ranges)


def nudged(ranges: Sequence[Range], point: Point, signs: Signs, direction: int) -> Point:
    """A nudge is more than half a step, so that the two directions never round to the same figure."""
    sizes = (max(NUDGE, 0.6 * float(one.step / (one.high - one.low))) for one in ranges)
    return tuple(_within(at + direction * sign * size) for at, sign, size in zip(point, signs, sizes, strict=True))


def moved(point: Point, trials: Sequence[tuple[Signs, float]], rounds_done: int) -> Point:
    """Each trial has its signs, and by how much they did better than their opposites, from -1 to 1."""
    gain = FIRST_GAIN * (_STABILITY / (_STABILITY + rounds_done)) ** _DECAY
    slopes = (sum(signs[index] * lead for signs, lead in trials) / len(trials) for index in range(len(point)))
    return tuple(_within(at + gain * slope) for at, slope in zip(point, slopes, strict=True))


def _within(share: float) -> float:
    return min(1.0, max(0.0, share))

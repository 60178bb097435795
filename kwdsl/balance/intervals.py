"""95% score intervals. Unlike the textbook ones, they hold at small numbers and at rates of 0 and 1."""

from math import sqrt
from statistics import NormalDist

CONFIDENCE = 0.95
_Z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)


def wilson(wins: int, games: int) -> tuple[float, float]:
    """For one rate."""
    middle = (wins + _Z**2 / 2) / (games + _Z**2)
    reach = _Z * sqrt(wins * (games - wins) / games + _Z**2 / 4) / (games + _Z**2)
    return max(0.0, middle - reach), min(1.0, middle + reach)


def tango(gained: int, lost: int, pairs: int) -> tuple[float, float]:
    """For a change in rate, `(gained - lost) / pairs`, where `gained` pairs succeed only in their second member."""
    return -_upper(lost, gained, pairs), _upper(gained, lost, pairs)


def _upper(gained: int, lost: int, pairs: int) -> float:
    """The greatest change that the score test does not reject, by bisection."""
    low, high = (gained - lost) / pairs, 1.0
    for _ in range(50):
        change = (low + high) / 2
        # The likeliest chance that a pair is lost, given this change, is the greater root of a quadratic.
        b, c = (2 * pairs - gained + lost) * change - gained - lost, -lost * change * (1 - change)
        losing = (sqrt(max(0.0, b * b - 8 * pairs * c)) - b) / (4 * pairs)
        variance = pairs * (2 * losing + change * (1 - change))
        is_kept = pairs * change - (gained - lost) <= _Z * sqrt(max(0.0, variance))
        low, high = (change, high) if is_kept else (low, change)
    return high

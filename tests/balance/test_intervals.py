from itertools import product
from math import comb

import pytest

from kwdsl.balance.intervals import tango, wilson

Z2 = 1.959964**2


@pytest.mark.parametrize(
    ("wins", "games", "expected"),
    [(0, 20, (0, Z2 / (20 + Z2))), (1, 1, (1 / (1 + Z2), 1)), (50, 100, (0.4038, 0.5962)), (81, 263, (0.2553, 0.3662))],
)
def test_wilson(wins, games, expected):
    assert wilson(wins, games) == pytest.approx(expected, abs=5e-5)
    for end in set(wilson(wins, games)) - {0, 1}:  # Each end lies 1.96 of its own standard errors away.
        assert (wins - games * end) ** 2 == pytest.approx(Z2 * games * end * (1 - end), abs=1e-5)


def test_tango_gives_the_published_interval():
    """The table (59, 6; 16, 80), as in the tests of R's contingencytables package."""
    assert tango(6, 16, 161) == pytest.approx((-0.1240, -0.0054), abs=5e-5)
    assert tango(16, 6, 161) == pytest.approx((0.0054, 0.1240), abs=5e-5)


@pytest.mark.parametrize("pairs", [1, 10, 1000])
def test_tango_at_the_edges(pairs):
    assert tango(0, 0, pairs) == pytest.approx((-Z2 / (pairs + Z2), Z2 / (pairs + Z2)))
    assert tango(pairs, 0, pairs) == pytest.approx(((pairs - Z2) / (pairs + Z2), 1))


@pytest.mark.parametrize("pairs", [5, 20])
def test_tango_covers_the_true_change_in_small_samples(pairs):
    tables = {(g, lost): tango(g, lost, pairs) for g in range(pairs + 1) for lost in range(pairs + 1 - g)}
    for gain, loss in product((0, 0.05, 0.2, 0.4), repeat=2):
        covered = sum(
            comb(pairs, g) * comb(pairs - g, lost) * gain**g * loss**lost * (1 - gain - loss) ** (pairs - g - lost)
            for (g, lost), (low, high) in tables.items()
            if low <= gain - loss <= high
        )
        assert covered > 0.92, (gain, loss)

from random import Random

import pytest

from kwdsl_interpreter.routes.fills import Fill, Slope, flooded


@pytest.mark.parametrize("seed", range(60))
def test_following_a_slope_finds_what_a_flood_does(seed):
    """The steps are one-way, and the places are asked about in any order."""
    random, count = Random(seed), 60
    sources = [random.sample(range(count), random.randint(0, 4)) for _ in range(count)]
    goal, banned = (frozenset(random.sample(range(count), most)) for most in (3, random.randint(0, 25)))
    leads = set(goal)
    for _ in range(count):
        leads |= {here for to in leads - banned for here in sources[to]}
    fill, order = Fill(Slope(goal, sources.__getitem__, count), banned), random.sample(range(count), count)
    assert {place for place in order if fill[place]} == leads
    assert {place for place, found in enumerate(flooded(goal, sources.__getitem__, count, banned)) if found} == leads

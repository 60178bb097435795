"""A rule on which an example's answer rests is exercised."""

import pytest
from support import SKIRMISH

from kwdsl.authoring.examples.suite import run_examples
from kwdsl.trials.pinning import mutate

SHOOTING = f"""
variant "Test" of "{SKIRMISH}"
rule H1 "Companies in reach shoot."
    value in_reach(unit) = no
    action shoot(unit)
    forbid shoot unless in_reach(unit)
    offer shoot in movement
rule H2 "Able is in reach."
    set in_reach to yes when unit is Able
rule H3 "Nobody is in reach on the ninth turn."
    set in_reach to no when turn is 9 despite H2
example "Shooting"
"""


@pytest.mark.parametrize("line", ['expect legal "shoot Able"', 'expect after "shoot" only "Able"'])
def test_a_rule_that_lifts_a_ban_is_exercised(write, line):
    results = run_examples(write("v.kw", f"{SHOOTING}    {line}\n"), own=True)
    assert (results.passed, results.unexercised) == (1, ("H3",))


def test_a_pinned_rule_is_never_unexercised(write):
    rules = 'rule H1 "Red stands still."\n    forbid move when actor is red\n'
    path = write("v.kw", f'variant "Test" of "{SKIRMISH}"\n{rules}example "Blue begins"\n    expect actor is blue\n')
    results = mutate(path, own=True)
    assert (results.passed, results.unpinned, results.unexercised) == (1, (), ())

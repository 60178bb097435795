"""Ebb & Flow's doctrine for the Communists, who must hold two supplied southern towns as Turn 3 ends."""

from random import Random

from kwdsl.bots import doctrine_action


def test_the_opening_masses_against_munsan(ebb):
    """Munsan (2017) counts in the check. Five divisions reach the +20 column against its garrison."""
    state, random = ebb.start(), Random(1)
    while "Movement Phase" in state.phase:
        state = state.apply(doctrine_action(state, random))
    assert state.ask("count of (each unit in around(2017).units where unit is chinese)").value >= 5
    assert doctrine_action(state, random).text.startswith("attack 2017")


def test_it_fights_first_unless_moving_would_bring_more_against_a_town(ebb):
    start = ebb.start().edit("begin at phase_order when turn is 2 and side is communist", force=True)
    assert doctrine_action(start, Random(1)).text == "move first"
    massed = start.edit(
        "place C-190, C-191, C-192 in 1917",
        "place C-193, C-194, C-195 in 1918",
        "place C-60, C-76, C-79 in 2016",
        force=True,
    )
    assert doctrine_action(massed, Random(1)).text == "fight first"

"""The sequence of play in a view."""

import pytest

import kwdsl


def listed(state):
    return [phase.title + "*" * phase.open for phase in state.view().sequence]


@pytest.mark.parametrize(
    ("choice", "order"),
    [("move first", ["Movement Phase*", "Combat Phase"]), ("fight first", ["Combat Phase*", "Movement Phase"])],
)
def test_phases_are_listed_in_the_order_that_the_player_chose(choice, order):
    """Drive on Pyongyang 5.3. The choice is the Coalition's alone: the North still moves first (5.4)."""
    phases = listed(kwdsl.load("drive-on-pyongyang").start().apply("done").apply(choice))
    north = phases.index("North Korean Player Turn")
    assert phases[north - 2 : north] == order
    assert phases[north + 1 : north + 3] == ["Movement Phase", "Combat Phase"]


def test_a_phase_that_stands_outside_the_usual_sequence_is_listed_while_it_is_open():
    state = kwdsl.load("fire-and-ice").start("inchon")
    assert state.view().phase[-1] == "Air Commitment"
    assert [title for title in listed(state) if title.endswith("*")] == [f"{title}*" for title in state.view().phase]

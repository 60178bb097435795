"""The Korean War's plan on set positions. By S1 and 14.1, the game goes by the cities that were last entered."""

from random import Random

import kwdsl
from kwdsl.bots import doctrine_action


def late_august(*edits):
    """The last Operations Segment of the invasion, with only what the edits place. The North has the initiative."""
    return (
        kwdsl.load("korean-war")
        .start()
        .edit(
            "begin at second_action_phase > operations_segment when turn is 3",
            "place units, assets in aside",
            *edits,
        )
    )


def played_out(state):
    """Every die is a 5. Gives the end of the game, and the sides' actions."""
    random, actions = Random(1), []
    while state.actor:
        action = "roll 5" if state.actor == "chance" else doctrine_action(state, random).text
        state, actions = state.apply(action), [*actions, action]
    return state, actions


def test_a_spare_division_fills_the_empty_city_that_the_enemy_can_reach():
    state, _ = played_out(late_august("set {2021}.captured to yes", "place NK-1-Div in 2716", "place US-5-Rgt in 1525"))
    assert state.ask("controller(2021)").value == "nk" and state.ask("NK-1-Div in 2021").value


def test_a_regiment_lands_at_inchon_and_marches_on_an_empty_seoul():
    state, _ = played_out(
        late_august(
            "set {3713, 3815}.captured to yes",
            "place Garrison-1 in 3713",
            "place Garrison-2 in 5205",
            "place NK-1-Div in 5509",
            "place Mar-5-Rgt in reserve",
            "set amphibious_capacity to 1",
        )
    )
    assert state.ask("controller(3713) is un and controller(seoul) is un").value


def test_tanks_are_committed_against_infantry_in_the_open():
    state = kwdsl.load("korean-war").start()
    for action in ("roll 5", "activate NK-1-Div", "move tactical to 4213", "attack normal"):
        state = state.apply(action)
    assert doctrine_action(state, Random(1)).text == "commit NK-203-Tank"

"""Fire and Ice's plan on set positions. By 12.1.3, a revealed objective scores if no enemy is within three hexes."""

from random import Random

import kwdsl
from kwdsl.bots import doctrine_action

OPENING = [f"draw Communist-Objective-{name}" for name in ("1a", "1b", "1c", "1d", "1e", "3a")]


def august(*edits):
    """The UN is about to move on Turn 6, with only what the edits place. The North holds Seoul, but has left it."""
    state = kwdsl.load("fire-and-ice").start()
    for action in OPENING:
        state = state.apply(action)
    return state.edit(
        "begin at strategic_movement when turn is 6 and side is un",
        "place counters in nothing",
        "place objectives in nothing",
        "set counters.spent to no",
        "set seoul.control to communist",
        "set un.commander to macarthur",
        *edits,
    )


def after_the_check(state):
    random = Random(1)
    while state.ask("turn").value == 6:
        state = state.apply(state.sample(random) if state.actor == "chance" else doctrine_action(state, random))
    return state


def test_raiders_go_round_the_enemy_and_claim_an_empty_seoul_at_macarthurs_double_rate():
    state = august(
        "place NK-1 in 2758",
        "place RoK-1 in 3355",
        "place RoK-2 in 3456",
        "place RoK-HQ-I in 3456",
        "place UN-Objective-3a in 2549",
        "place UN-Objective-1a in 2550",
    )
    assert after_the_check(state).ask("un.vps").value == 2 * (3 + 1)


def test_a_sentry_goes_back_to_spoil_the_enemys_claim():
    state = august(
        "place NK-1 in 2549",
        "place RoK-1 in 2656",
        "place RoK-HQ-I in 2656",
        "place Communist-Objective-5a in 3462",
        "set Communist-Objective-5a.revealed to yes",
    )
    assert after_the_check(state).ask("communist.vps").value == 0

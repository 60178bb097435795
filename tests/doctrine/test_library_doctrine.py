"""The library's doctrine, in positions where the sensible course is plain."""

from random import Random

import pytest
from support import ROOT

import kwdsl
from kwdsl.bots import BOTS, random_action


@pytest.fixture
def bridges(write):
    """Three Bridges at the start of a phase, with only these units on the map."""

    def start(phase, side, **places):
        lines = [f"place {name} in {place}" for name, place in places.items()]
        text = f'variant "T" of "{ROOT / "examples" / "three-bridges"}"\nrule T "x"\n'
        text += f"    begin at {phase} when side is {side}\n        place units in nothing\n"
        return kwdsl.load(write("t.kw", text + "".join(f"        {line}\n" for line in lines))).start()

    return start


def played(state):
    return BOTS["normal"](state, Random(1)).text


def test_it_leaves_the_map_by_its_goal(bridges):
    assert played(bridges("movement_phase", "empire", Hussars="1205", Militia="0110")) == "move Hussars to exited"


def test_it_goes_round_by_a_bridge_and_not_straight_to_the_bank(bridges):
    state = bridges("movement_phase", "empire", Hussars="0707", Militia="0110")
    assert state.apply(played(state)).ask("Hussars.hex.column is more than 7").value is True


def test_the_only_guard_of_a_bridge_stays_there(bridges):
    assert played(bridges("movement_phase", "league", Jaegers="0802", Lancers="0602")) == "done"


def test_a_weak_unit_does_not_walk_into_a_fight(bridges):
    state = bridges("movement_phase", "empire", Hussars="0203", Grenadiers="0405")
    assert state.apply(played(state)).ask("Hussars.hex in enemy_zone(empire)").value is False


def test_it_gives_up_the_cheapest_unit_that_pays_for_an_exchange(bridges):
    state = bridges("combat_phase", "empire", Hussars="0204", Cuirassiers="0206", Militia="0205")
    assert played(state) == "attack Militia with Hussars, Cuirassiers"
    assert played(state.apply(played(state)).apply("roll 6")) == "lose Hussars"


@pytest.mark.parametrize(
    ("game", "side", "strength"),
    [
        ("three-bridges", "empire", "strong"),
        ("border-forts", "south", "quick"),
        ("crown-and-commons", "commons", "normal"),
    ],
)
def test_a_starter_beats_the_random_bot(game, side, strength):
    state, random = kwdsl.load(ROOT / "examples" / game).start(), Random(1)
    while state.actor:
        state = state.apply((BOTS[strength] if state.actor == side else random_action)(state, random))
    assert state.outcome.winner == side

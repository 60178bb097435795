"""The plan of the Drive on Pyongyang bot, on set positions."""

from random import Random

import pytest

import kwdsl
from kwdsl.bots import doctrine_action


@pytest.fixture(scope="module")
def opening():
    return kwdsl.load("drive-on-pyongyang").start().apply("done")


def hex_of(state, unit):
    return str(state.ask(f"{unit}.hex").value)


def test_a_weak_garrison_makes_room_for_the_armored_corps(opening):
    # Two corps fill a hex (6.8). The 820th defends with 6, and the RB with 2.
    state = opening.edit("place NK-820-Arm in 3009", "begin at movement_phase when turn is 2 and side is north_korea")
    random = Random(1)
    while (action := doctrine_action(state, random)).name == "move" and hex_of(state, "NK-820-Arm") == "3009":
        state = state.apply(action)
    assert hex_of(state, "NK-820-Arm") == "3108" and hex_of(state, "NK-RB") != "3108"


def test_the_victors_enter_a_city_that_they_have_emptied(opening):
    state = opening.edit(
        "place US-1-Arm, US-1-Cav in 3009", "begin at combat_phase when turn is 2 and side is coalition", force=True
    )
    # 18 against 5 is 3:1, and three columns left of that is 1:2, where a Netcentric 6 is DR.
    for text in ("attack 3108 with US-1-Arm, US-1-Cav", "done", "done", "use netcentric", "roll 6"):
        state = state.apply(text)
    while state.actor == "north_korea":
        state = state.apply(doctrine_action(state, Random(1)))
    action = doctrine_action(state, Random(1))
    assert action.name == "advance" and action.text.endswith("3108")


def test_the_column_for_a_city_has_six_times_the_defense_of_its_garrison(opening):
    # Kaesong starts with the 105th (3), the IV Corps' armor (2) and a reserve division (1).
    column = "sum of attack_factor(unit) for unit in forces(coalition) where orders(unit) is 1813"
    assert 36 <= opening.ask(column).value < 60

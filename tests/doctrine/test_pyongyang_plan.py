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


def after_moving(state, side, *edits):
    """The position once the bot has made the side's moves of Turn 2."""
    state = state.edit(*edits, f"begin at movement_phase when turn is 2 and side is {side}", force=True)
    random = Random(1)
    while (action := doctrine_action(state, random)).name != "done":
        state = state.apply(action)
    return state


@pytest.fixture(scope="module")
def line_with_a_gap(opening):
    """Weak infantry holds row 26 from 2608 to 2616, but for 2612 to 2614. The rest of the field army is gone."""
    spent = opening.ask("each unit in forces(north_korea) where unit.hex not in cities and unit.hex is south of 2701")
    line = {"IV-Inf-4": 2608, "IV-Inf-5": 2609, "IV-Inf-6": 2610, "IV-Inf-7": 2611, "II-Inf-5": 2615, "II-Inf-6": 2616}
    posts = [f"place NK-{unit} in {hex}" for unit, hex in line.items()]
    losses = f"place {', '.join(map(str, spent.value))} in dead_pile"
    return opening.edit(losses, *posts, "place US-1-Arm in 2213", force=True)


def test_a_reserve_closes_the_gap_to_road_columns_and_the_units_beside_it_stay(line_with_a_gap):
    # Road mode cannot pass next to an enemy (10.18), so 2613 is the one way through.
    by_road = "2713 in reach of road(US-1-Arm)"
    assert line_with_a_gap.ask(by_road).value
    state = after_moving(line_with_a_gap, "north_korea", "place NK-V-Inf-5 in 2813")
    assert hex_of(state, "NK-V-Inf-5") in {"2612", "2613", "2614"}
    assert [hex_of(state, unit) for unit in ("NK-IV-Inf-7", "NK-II-Inf-5")] == ["2611", "2615"]
    assert not state.ask(by_road).value


def test_a_line_that_is_outflanked_falls_back(line_with_a_gap):
    state = after_moving(line_with_a_gap, "north_korea", "place US-1-Arm in 2713")
    assert all(state.ask(f"{unit}.hex is north of 2613").value for unit in ("NK-IV-Inf-7", "NK-II-Inf-5"))


def test_one_raider_draws_a_guard_to_each_of_three_empty_southern_cities(opening):
    # Inchon and the two hexes of Seoul would together lose the war (4.12).
    away = opening.ask("each unit in forces(coalition) where unit.hex is south of 1901").value
    guards = "place US-MEB, US-SBCT, US-3-AC in 1715"
    state = opening.edit(f"place {', '.join(map(str, away))} in dead_pile", guards, force=True)
    state = after_moving(state, "coalition", "place NK-Lt-1 in 1512")
    assert state.ask("every hex in seoul + {1213} satisfies hex in held(coalition)").value

"""The Korean War's plan on set positions. By S1 and 14.1, the game goes by the cities that were last entered."""

from random import Random

import kwdsl
from kwdsl.bots import doctrine_action

JULY = "operations_segment when turn is 2 and within first_action_phase"


def cleared(moment, *edits):
    """The game at that moment, with only what the edits place."""
    return kwdsl.load("korean-war").start().edit(f"begin at {moment}", "place units, assets in aside", *edits)


def late_august(*edits):
    """The last Operations Segment of the invasion, with only what the edits place. The North has the initiative."""
    return cleared("operations_segment when turn is 3 and within second_action_phase", *edits)


def played_out(state):
    """Every die is a 5. Gives the end of the game."""
    random = Random(1)
    while state.actor:
        state = state.apply("roll 5" if state.actor == "chance" else doctrine_action(state, random))
    return state


def test_a_division_takes_two_open_cities_in_one_activation():
    """Taejon and Kumch'on lie on one road, well within the 24 hexes of road that three Action Points give (7.3)."""
    state = played_out(late_august("set (cities_of(un) - {2317, 2021}).captured to yes", "place NK-1-Div in 2716"))
    assert state.ask("count of cities_of(un)").value == 0


def test_a_regiment_lands_at_inchon_and_marches_on_an_empty_seoul():
    state = played_out(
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


def test_tanks_are_committed_against_infantry_with_no_tanks_of_its_own():
    state = kwdsl.load("korean-war").start()
    for action in ("roll 5", "activate NK-1-Div", "move tactical to 4314", "attack normal"):
        state = state.apply(action)
    assert doctrine_action(state, Random(1)).text == "commit NK-203-Tank"


def south_west(*edits):
    """The UN is to move in July, and holds only Kunsan and Chonju. The road from Seoul forks to them at 2012."""
    state = cleared(
        JULY,
        "set (cities_of(un) - {2111, 1914}).captured to yes",
        *(f"do post_garrison({town})" for town in ("2317", "2021", "1211", "0717", "1625", "3422", "3713")),
        "place NK-1-Div in 3815",
        *edits,
    )
    return state.apply("roll 5").apply("pass").apply("roll 5")


def after_activating(state, unit):
    state, random = state.apply(f"activate {unit}"), Random(1)
    while not state.ask(f"{unit} is fatigued").value:
        state = state.apply(doctrine_action(state, random))
    return state


def open_cities(state):
    """How many UN cities the division could enter with its 12 movement points, by 7.3."""
    return state.ask("count of (each town in cities_of(un) where town in reach of march(NK-1-Div, strategic))").value


def test_one_regiment_plugs_the_road_to_two_cities():
    state = south_west("place ROK-1-Rgt in 1811")
    assert open_cities(state) == 2
    assert open_cities(after_activating(state, "ROK-1-Rgt")) == 0


def test_a_regiment_does_not_leave_the_line_for_the_city_behind_it():
    state = south_west("place ROK-1-Rgt in 2113")
    assert open_cities(state) == 0
    assert open_cities(after_activating(state, "ROK-1-Rgt")) == 0


def test_an_outflanked_regiment_falls_back_to_where_it_bars_the_road():
    """The road from Seoul to the south-west passes west of Taejon, behind a regiment that stands east of it."""
    state = south_west("place ROK-1-Rgt in 2119")
    assert open_cities(state) == 2
    assert open_cities(after_activating(state, "ROK-1-Rgt")) == 0


def before_seoul(*edits):
    """The North is to move in July, with four Operations. Three regiments hold Seoul, and could form a division."""
    state = cleared(
        JULY, "set {4313, 4021, 3713}.captured to yes", "place ROK-1-Rgt, ROK-2-Rgt, ROK-3-Rgt in 3815", *edits
    )
    return state.apply("roll 9")


def test_the_north_brings_up_a_third_division_and_storms_seoul_before_the_un_can_move():
    state = before_seoul(
        "place NK-1-Div in 3915", "place NK-2-Div in 3916", "place NK-3-Div in 4019", "place NK-4-Div in 3622"
    )
    random = Random(1)
    assert doctrine_action(state, random).text == "activate NK-3-Div"
    while state.actor != "un" or state.ask("within battle").value:
        state = state.apply("roll 5" if state.actor == "chance" else doctrine_action(state, random))
    assert state.ask("controller(seoul) is nk").value


def test_the_first_division_to_reach_seoul_waits_on_the_near_bank_for_its_friends():
    state = before_seoul("place NK-1-Div in 4213", "place NK-2-Div in 4316", "set un.close_air_support to 8")
    state, random = state.apply("activate NK-1-Div"), Random(1)
    while not state.ask("NK-1-Div is fatigued").value:
        action = doctrine_action(state, random)
        assert action.name != "attack"
        state = state.apply(action)
    assert state.ask("NK-1-Div.hex in {3915, 3916, 3816}").value


def behind_seoul(*edits):
    """The North is to move in July. A ROK division stands just south of Seoul, and Sariwon lies empty to the north."""
    state = cleared(
        JULY,
        "set {4313, 4021, 3713, 3815}.captured to yes",
        "place ROK-Cap-Div in 3715",
        "place NK-1-Div in 4712",
        *edits,
    )
    return state.apply("roll 5")


def test_a_city_behind_the_line_needs_no_guard():
    needed = "rearguard(NK-1-Div, 4908) is more than 0 - far"
    assert behind_seoul().ask(needed).value
    assert not behind_seoul("place NK-2-Div in 3815", "place NK-3-Div in 4213").ask(needed).value


def test_the_guard_of_pusan_stays_though_a_friend_bars_the_road():
    state = late_august(
        "set (cities_of(un) - {0928}).captured to yes",
        "place US-2-Div in 0928",
        "place US-5-Rgt in 1027",
        "place UK-27-Bde in 0927",
        "place NK-1-Div in 1025",
    )
    state = state.apply("roll 0").apply("roll 5")
    assert after_activating(state, "US-2-Div").ask("US-2-Div.hex is pusan").value


def test_the_un_keeps_its_depot_out_of_a_city_that_is_about_to_fall():
    state = cleared(
        "depot_placement_segment when turn is 3 and within first_action_phase",
        "set (cities_of(un) - {0928, 1831}).captured to yes",
        "place ROK-1-Rgt in 1831",
        "place US-2-Div in 0928",
        "place NK-1-Div in 2031",
    ).apply("done")
    assert doctrine_action(state, Random(1)).text.endswith("in 0928")

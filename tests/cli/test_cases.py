"""Three rules questions for each game, set up and answered from the shell with no rule file.

The expected answers were worked out from the printed rules by a language model, and not by this engine.
"""

import pytest


class Table:
    def __init__(self, run, game, *options):
        self.run = run
        run("new", game, "t.json", "--empty", "--dice", "manual", *options)

    def edit(self, *edits):
        self.run("edit", "t.json", *edits)

    def do(self, *actions):
        for action in actions:
            self.run("do", "t.json", action)

    def values(self, *questions):
        return [self.run("why", "t.json", one, "--side", "referee", "--json")["value"] for one in questions]

    def allows(self, action):
        return self.run("why", "t.json", action, "--json")["legal"]

    def refuses(self, action):
        """The numbers of the rules that forbid it."""
        return {rule["number"] for rule in self.run("why", "t.json", action, "--json", status=1)["rules"]}


@pytest.fixture
def table(run):
    return lambda *arguments: Table(run, *arguments)


def test_ebb_and_flow_an_attack_between_two_columns(table):
    """Rules 5.7, 10.8, 10.9 and 10.21: +7 uses +5, rough and overcast cancel, and a 1 is 0/2."""
    t = table("ebb-and-flow")
    t.edit("begin at combat_phase when turn is 6 and side is communist", "set sky to overcast")
    t.edit("place C-29, C-31, C-35 in 2215", "set C-35.losses to 2", "place ROK-1 in 2116")
    t.do("attack 2116 with C-29, C-31, C-35", "roll 1")
    asked = ("differential", "shifts", "column", "result", "owed", "2215.control")
    assert t.values(*asked) == [7, 0, "+5", "0/2", 1, "communist"]


def test_ebb_and_flow_shifts_past_the_top_column(table, run):
    """Rules 5.7, 10.9 and 10.12: +32 uses the top column, and two left for a mountain and one right make it +20."""
    t = table("ebb-and-flow")
    t.edit("begin at combat_phase when turn is 6 and side is un", "set sky to clear")
    t.edit("place US-1M, US-2 in 2722", "place NK-1 in 2721")
    assert "is the +20 column" in run("odds", "t.json", "attack 2721 with US-1M, US-2")
    t.do("attack 2721 with US-1M, US-2", "roll 4")
    assert t.values("differential", "result") == [32, "0/2"]


def test_ebb_and_flow_from_one_enemy_zone_to_another(table):
    """Rules 8.3 and 8.6: never directly, even to join a friend; by way of a free hex, but no further."""
    t = table("ebb-and-flow")
    t.edit("begin at movement_phase when turn is 6 and side is un", "set sky to overcast")
    t.edit("place C-29 in 1015", "place ROK-1 in 1016", "place US-2 in 1116")
    assert "8.3" in t.refuses("move ROK-1 to 1116 directly")
    assert t.allows("move ROK-1 to 1116 via 1117")
    assert "8.3" in t.refuses("move ROK-1 to 1216 via 1117, 1116")


def test_drive_on_pyongyang_stacking_holds_in_transit(table):
    """Rules 6.2 and 6.5: a RoK corps stacks with one smaller unit, even one that is only passing."""
    t = table("drive-on-pyongyang")
    t.edit("begin at movement_phase when turn is 3 and side is coalition", "place RoK-1-Corps, RoK-8-Mech in 3306")
    t.edit("place RoK-2-Corps in 3407", "place RoK-1-Bde in 3305", "place US-2-Mech in 3307")
    assert "6.5" in t.refuses("move RoK-1-Bde to 3406 via 3306")
    assert "6.5" in t.refuses("move US-2-Mech to 3306")
    assert t.allows("move US-2-Mech to 3407")


def test_drive_on_pyongyang_a_de_that_fails_to_clear_the_hex(table):
    """Rules 4.4, 11.12 and 11.21: each defender loses a step, nobody advances, and a check of 5 costs 3 MePPs."""
    t = table("drive-on-pyongyang")
    t.edit("begin at combat_phase when turn is 3 and side is coalition", "set mepps to 100", "set support_markers to 0")
    t.edit("place NK-108-Mech, NK-I-Inf-1 in 3306", "place US-2-Mech, US-MEF in 3307")
    t.do("attack 3306 with US-2-Mech, US-MEF", "roll 6", "roll 5")
    asked = ("result", "NK-I-Inf-1.place", "NK-108-Mech.hex", "NK-108-Mech is reduced", "within battle", "mepps")
    assert t.values(*asked) == ["DE", "dead_pile", "3306", True, False, 97]


def test_drive_on_pyongyang_the_reconstitution_clock(table):
    """Rules 9.2 to 9.4: a 5 on Turn 5 forces a pause, and the Coalition can call no other until Turn 9."""
    t = table("drive-on-pyongyang")
    t.edit("begin at reconstitution_phase when turn is 5", "set next_check to 5", "place NK-108-Mech in 3306")
    t.do("done", "roll 5")
    assert t.values("reconstitution", "next_check") == ["mandatory", 9]
    t.edit("begin at reconstitution_phase when turn is 6")
    assert t.refuses("reconstitute")
    t.edit("begin at reconstitution_phase when turn is 9")
    assert t.allows("reconstitute")


@pytest.mark.parametrize(("turn", "roll"), [(6, 1), (11, 2)])
def test_korean_war_a_depot_in_the_far_south(table, turn, roll):
    """Rules 5.2 and 16.4: a 7 loses 2 for interdiction and 3 in Kyongsang-Namdo while the UN has Seoul; 1 in winter."""
    t = table("korean-war", "--scenario", "campaign")
    depot = ("place NK-Depot-1 in 1020", "set NK-Depot-1.depot_value to 1")
    t.edit(f"begin at supply_level_segment when turn is {turn}", "set interdiction_level to 2", *depot)
    t.do("roll 7")
    assert t.values("supply_roll") == [roll]


def test_korean_war_amalgamation(table):
    """Rules 10.0 and 10.2: three RPL1s that all touch make a division. Two do not, and nor do three in a line."""
    t = table("korean-war")
    units = ("place NK-1-Div in 3114", "place NK-2-Div in 3115", "place NK-3-Div in 3214")
    t.edit("begin at operations_segment when turn is 5", *units, "set {NK-1-Div, NK-2-Div, NK-3-Div}.losses to 2")
    t.do("roll 9")
    assert t.allows("amalgamate in 3115 from NK-1-Div, NK-2-Div, NK-3-Div")
    assert "10.2" in t.refuses("amalgamate in 3115 from NK-1-Div, NK-2-Div")
    t.edit("place NK-3-Div in 3116")
    assert "10.2" in t.refuses("amalgamate in 3115 from NK-1-Div, NK-2-Div, NK-3-Div")


def test_korean_war_an_rpl1_stacks_as_a_division(table):
    """Rules 7.3 and 9.5: a regiment may pass an RPL1 and join two regiments and a battalion, but not stop on it."""
    t = table("korean-war")
    t.edit("place ROK-1-Rgt in 3113", "place ROK-1-Div in 3114", "set ROK-1-Div.losses to 2")
    friends = "place US-5-Rgt, US-29-Rgt, Para-1-Bn in 3115"
    t.edit("begin at operations_segment when turn is 5", "set un.initiative_level to 1", friends)
    t.do("roll 9", "activate ROK-1-Rgt")
    assert t.allows("move tactical to 3115 via 3114")
    assert "7.3" in t.refuses("move tactical to 3114")


def test_fire_and_ice_supply_costs_in_snow(table):
    """Rules 7.0, 9.3 and 14.1: in snow the UN pays twice 3 to refresh an HQ in North Korea."""
    t = table("fire-and-ice", "--scenario", "campaign")
    t.edit("begin at activations when turn is 19 and side is un", "set weather to snow", "place UN-HQ-I in 1028")
    t.do("activate UN-HQ-I")
    t.edit("set un.supply to 5")
    assert {"9.3", "7.0"} <= t.refuses("refresh UN-HQ-I")
    t.edit("set un.supply to 6")
    t.do("refresh UN-HQ-I")
    assert t.values("un.supply") == [0]


def test_fire_and_ice_aid_at_exactly_fourteen(table):
    """Rules 12.2 to 12.2.2: with 14 UN points, aid adds 2, 4, 4 and 4, a 3 brings China in, and the UN gains 1."""
    t = table("fire-and-ice", "--scenario", "campaign")
    levels = ("set communist.infrastructure to 10", "set communist.tanks to 3", "set communist.artillery to 3")
    t.edit("begin at foreign_aid when month is october_1950", "place RoK-1 in 1028", "set un.vps to 14", *levels)
    t.do("ask for aid", "roll 3")
    asked = ("communist.infrastructure", "communist.tanks", "communist.artillery", "PRC-Pool.points", "un.vps")
    assert t.values(*asked) == [12, 7, 7, 4, 15]
    assert t.allows("bring in china")


def test_fire_and_ice_touching_twenty_one_is_not_winning(table):
    """Rules 3.0, 12.1.1 and 12.1.3: the UN's claim takes the Communists back to 20 before victory is tested."""
    t = table("fire-and-ice")
    aims = ("place Communist-Objective-3a in 1028", "place Communist-Objective-5a in 1443", "place RoK-1 in 1440")
    shown = "set {Communist-Objective-3a, Communist-Objective-5a, UN-Objective-1a}.revealed to yes"
    t.edit(*aims, "place UN-Objective-1a in 2057", shown)
    t.edit("begin at victory_point_check when turn is 3", "set communist.vps to 18")
    t.do("claim objectives")
    assert t.values("communist.vps", "Communist-Objective-5a.hex") == [21, "1443"]
    t.do("claim objectives")
    assert t.values("communist.vps", "turn") == [20, 4]

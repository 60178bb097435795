"""The expected figures are from the printed tables and examples, or are counted by hand from the rules."""

from fractions import Fraction as F

import pytest
from support import play

import kwdsl
from kwdsl.service import Service

ATTACK = "attack 2014 with C-29, C-31, C-35"


def forces(battle):
    return [(force.side, force.attacks, set(force.pieces)) for force in battle.sides]


def lit(battle):
    """The heading of the column, and each lit row's headings with its cell."""
    chart, column, rows = battle.table.chart, battle.table.column, battle.table.rows
    heads, *body = chart.rows
    return heads[chart.keys + column], [(*body[row][: chart.keys], body[row][chart.keys + column]) for row in rows]


def changes(battle):
    return sorted((one.change, one.rule.number) for one in battle.modifiers)


@pytest.fixture
def game(scene):
    """18 against 8 in the clear is +10, and overcast makes it +15."""
    return scene("combat", "communist", "place C-29, C-31, C-35 in 2013", "place ROK-1 in 2014")


def test_a_battle_has_the_same_figures_from_before_it_is_declared_until_after_the_losses(game):
    rolled = play(game, ATTACK, "roll 6")
    stages = [game.battle(ATTACK), game.do(ATTACK).battle(), rolled.battle(), rolled.do("reduce C-29").battle()]
    for battle in stages:
        assert (battle.title, battle.places, battle.over) == ("Battle at 2014", ("2014",), False)
        assert forces(battle) == [("communist", True, {"C-29", "C-31", "C-35"}), ("un", False, {"ROK-1"})]
        assert "18 against 8" in battle.heading[0].text
        assert changes(battle) == [("+1", "5.7")]
    for battle in stages[:2]:
        assert lit(battle) == ("+15", list(zip("123456", ("0/3", "0/3", "0/2", "1/2", "1/2", "1/1"), strict=True)))
        assert battle.odds.distribution["1/2"] == F(1, 3) and not (battle.decided or battle.dice or battle.result)
        assert battle.odds.brief == "+15 column, defenders lose more 50%"
    for battle in stages[2:]:
        assert lit(battle) == ("+15", [("6", "1/1")]) and battle.result == "1/1" and battle.meaning
        assert [(die.dice, die.value) for die in battle.dice] == [("d6", 6)]
        assert battle.consequences[0] == "The attackers lose 2 steps" and battle.decided and battle.odds is None
    assert "C-29 loses a step" in stages[3].story[-1]


def test_each_question_gives_the_figure_as_it_was_used_although_losses_have_changed_the_units(game):
    later = play(game, ATTACK, "roll 6", "reduce C-29")
    battle = later.battle()
    assert [later.why(question).value for question in battle.heading[0].questions] == [18, 8, 1, "+15"]
    assert later.why(battle.modifiers[0].question).value == 1


def test_a_battle_with_no_choices_is_shown_until_the_next_action(skirmish):
    book = skirmish("""
        rule S "The scene."
            begin at combat when side is red
                place Able in 0302
                place Yoke in 0303
    """)
    start = kwdsl.Game.new(book, seed=1).edit("place Zebra in 0101", force=True)
    assert start.battle() is None and start.battle("done") is None
    fought = start.do("attack Yoke with Able")
    battle = fought.battle()
    assert battle.over and battle.places == ("0303",) and lit(battle)[0] == "1:1"
    assert battle.result == ("repulsed", "held", "routed")[(battle.dice[0].value - 1) // 2]
    assert forces(battle) == [("red", True, {"Able"}), ("blue", False, {"Yoke"})]
    assert fought.do("done").battle() is None and fought.do("done").battle(at=len(fought.actions)) == battle


def test_a_planned_attack_does_not_show_what_is_under_the_top_of_a_stack(scene):
    def planned(under):
        game = scene("combat", "communist", "place C-29, C-31, C-35 in 2013", f"place ROK-1, {under} in 2014")
        return game.battle(ATTACK), game.do(ATTACK).battle()

    (one, declared), (other, _) = planned("ROK-3"), planned("ROK-9")
    assert one == other and one.odds.hidden_by.number == "6.7" and not one.heading
    assert forces(one)[1] == ("un", False, {"ROK-1", "2014/2"})
    assert forces(declared)[1] == ("un", False, {"ROK-1", "ROK-3"})


def test_the_printed_combat_of_the_korean_war_is_kept_current_through_each_choice():
    game = kwdsl.Game.new(kwdsl.load("combat-example"), dice="manual")
    game = play(game, "roll 5", "activate FEC-24-Div", "move operational to 4707", "attack normal")
    assert set(game.battle().places) == {"4708", "4607"}
    game = play(game, "commit US-6-Tank, US-89-Tank", "done", "roll 7")
    assert forces(game.battle())[0] == ("un", True, {"FEC-24-Div", "US-25-Div", "US-7-Div"})
    # The river's -2 and the armor's +1 make the die run from -1 to 8, and a point of air from 0 to 9.
    assert [row[1] for row in lit(game.battle())[1]] == [str(roll) for roll in range(-1, 9)]
    assert [row[1] for row in lit(game.battle("air support 1"))[1]] == [str(roll) for roll in range(10)]
    assert game.why(game.battle().heading[-1].questions[0]).value == -1
    battle = play(game, "air support 1", "roll 8").battle()
    assert "65 against 6" in battle.heading[0].text and lit(battle) == ("10:1", [("clear", "8", "Dr3")])
    by_rule = {one.rule.label: one.change for one in battle.modifiers if one.rule.number == "9.4"}
    assert by_rule == {"9.4 armor_roll": "-3", "9.4 armor": "+1", "9.4 air": "+1", "9.4 river": "-2"}
    assert [die.value for die in battle.dice] == [7, 8]


def test_the_table_follows_the_choice_of_table():
    game = kwdsl.Game.new(kwdsl.load("drive-on-pyongyang"), dice="manual")
    game = play(game, "done", "fight first", "attack 1814 with US-1-Arm, US-3-Mech, US-101-Amb", "done")
    battles = [game.battle(), game.battle("use netcentric"), play(game, "use netcentric", "roll 1").battle()]
    assert [one.table.chart.name for one in battles] == ["assault_crt", "netcentric_crt", "netcentric_crt"]
    assert {lit(one)[0] for one in battles} == {"5:1"}


def test_opposed_dice_have_no_table_and_give_the_chance_of_winning():
    objectives = (f"draw Communist-Objective-{name}" for name in ("1a", "1b", "1c", "1d", "1e", "3a"))
    game = play(kwdsl.Game.new(kwdsl.load("fire-and-ice"), dice="manual"), *objectives, "done", "activate NK-HQ-I")
    game = play(game, "activate NK-3", "done", "move NK-3 to 2544", "attack 2644 with NK-3 as prepared")
    game = play(game, "draw Prepared-4", "draw Prepared-5", "draw Prepared-6", "keep Prepared-4", "done")
    game = play(game, "resolve 2644", "use 5 tanks", "use 2 artillery")
    # The chit's -1, with 2 for tanks and 1 for artillery, against 2 for rough ground.
    quick = game.battle(odds=False)
    assert "+2 against D6 +2" in quick.heading[0].text and quick.odds is None and quick.table is None
    assert [len(one.causes) for one in quick.modifiers if one.change == "+3"] == [2]
    assert [force.pieces for force in quick.sides][0] == ("NK-3",) and quick.places == ("2644",)
    battle = play(game, "done", "roll 3", "roll 4").battle()
    assert [die.value for die in battle.dice] == [3, 4] and battle.heading == quick.heading
    assert battle.consequences[0] == "Defender wins" and "pays 1" in battle.consequences[1]


def test_what_ends_without_a_die_says_so(skirmish):
    book = skirmish("""
        rule T1 "A landing is rolled for only after the first turn."
            action land odds of die
                if turn is more than 1: roll die on d6
            before movement: side may land
    """)
    odds = book.start().odds("land")
    assert "No die is rolled" in str(odds) and "100%" not in str(odds) and odds.brief == "No roll needed"
    assert kwdsl.Game.new(book).do("land").battle().over


def test_with_no_brief_lines_the_first_line_that_the_dice_decide_is_the_brief(skirmish):
    state = skirmish().start().edit("begin at combat when side is red", "place Able in 0302", "place Yoke in 0303")
    assert state.odds("attack Yoke with Able").brief == "Yoke is lost 33%"


def test_the_charts_are_those_of_the_players_and_of_the_options_in_force(tmp_path, ebb):
    service = Service(tmp_path, trust="all")

    def names(game, **options):
        seat = service.call("create", {"game": game, "options": options}).here
        return {chart.name for chart in service.call("charts", {"seat": seat}).charts}

    assert "detonation_table" in names("drive-on-pyongyang", nuclear_weapons=True) - names("drive-on-pyongyang")
    assert "retreat_pain" not in names("fire-and-ice")
    crt = next(chart for chart in ebb.charts() if chart.name == "crt")
    assert (crt.across, crt.keys, crt.rows[1][:3], crt.reconstructed) == ("differential", 1, ("1", "1/1", "1/1"), False)


def test_the_call_follows_what_is_supposed(tmp_path):
    service = Service(tmp_path, trust="all")
    seat = service.call("create", {"game": "ebb-and-flow"}).referee
    suppose = ["move C-189 to 2115", "done", "attack 2116 with C-189", "roll 1"]
    assert service.call("battle", {"seat": seat}).battle is None
    assert lit(service.call("battle", {"seat": seat, "suppose": suppose}).battle) == ("≤0", [("1", "1/1")])


def test_a_battle_shows_the_defender_none_of_the_units_that_stay_out_of_it(scene):
    def seen(bystander):
        game = scene("combat", "communist", f"place C-29, C-31, C-35, {bystander} in 2013", "place ROK-1 in 2014")
        game = play(game, ATTACK, "roll 6", "reduce C-31", "reduce C-35", "reduce ROK-1")
        return [game.battle(at=at, side="un") for at in range(len(game.actions) + 1)]

    one, other = seen("C-191"), seen("C-79")
    assert one == other and one[-1].over and "C-31" in one[-1].sides[0].pieces

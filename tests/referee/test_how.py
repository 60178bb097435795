"""What would it take? The small cases are worked out from the rules of examples/skirmish."""

from random import Random

import pytest
from support import SKIRMISH

import kwdsl

WEATHER = f"""
    variant "Weather" of "{SKIRMISH.as_posix()}"
    option digging "Companies may dig in."
    rule W1 "Mud costs a point a hex."
        kind weather: dry, mud
        state sky: weather = mud
        add 1 to cost when sky is mud
    rule W2 "A company is supplied by a line to 0101 that enters no enemy's hex, or by a drop."
        route line(unit) from unit.hex
        forbid line when to in fielded(enemy(unit.side)).hex
        state dropped: hex
        value supplied(unit) reads "{{unit}} is in supply" = line(unit) reaches {{0101}} or unit.hex is dropped
        action drop(hex) reads "drop on {{hex}}"
            set dropped to hex
        forbid drop when dropped is not nothing
        offer drop free to red
    rule W3 "Digging in is optional."
        action dig reads "dig in"
        offer dig in movement when digging
"""


@pytest.fixture
def start():
    return kwdsl.load(SKIRMISH).start()


@pytest.fixture
def muddy(write):
    return kwdsl.load(write("weather.kw", WEATHER)).start()


def supposes(found):
    return [way.suppose for way in found.ways]


def test_an_enemy_in_the_way_is_taken_away(start):
    found = start.edit("place Yoke in 0101").how("move Able to 0101")
    assert [(way.text, way.action) for way in found.ways] == [("Yoke is gone from 0101.", "move Able to 0101")]
    assert "by rule 5" in found.summary and not found.cut_short


def test_a_friend_in_the_way_moves_first(start):
    (first,) = start.how("move Able to 0103").ways[0].suppose
    assert first.startswith("move Baker to ")


def test_a_company_that_has_moved_waits_for_its_next_turn(start):
    (way,) = start.apply("move Able to 0101").how("move Able to 0102").ways
    assert way.text == "Play goes on to the Red Movement of turn 2." and set(way.suppose) == {"done"}


def test_a_move_that_is_too_far_needs_better_weather_or_more_points(muddy):
    texts = {way.text: way.suppose for way in muddy.how("move Baker to 0204 via 0104").ways}
    assert texts["The sky is dry, not mud."] == ("set sky to dry",)
    assert texts["Baker has 1 more movement point (the way costs 4, against 3)."] == ()


def test_an_option_that_is_off_is_named_and_has_nothing_to_suppose(muddy):
    assert muddy.how("dig in").ways == (kwdsl.Way(text="The game is started with the option `digging` on."),)


def test_two_changes_are_made_where_one_will_not_do(start):
    found = start.edit("place Yoke in 0101").apply("move Able to 0201").how("move Able to 0101")
    assert all(way.suppose[0] == "place Yoke in nothing" and len(way.suppose) > 1 for way in found.ways) and found.ways


def test_what_the_map_forbids_has_no_way_and_the_rule_is_given(start):
    found = start.edit("place Baker in 0202").how("move Baker to 0302 directly")
    assert not any(way.suppose[:1] == ("place Baker in 0302",) for way in found.ways)
    assert "rule 4 stream" in found.summary


def test_an_attack_reaches_the_next_column_with_a_company_that_joins(start):
    state = start.edit("place Able in 0402", "place Baker in 0504", "begin at combat when side is red")
    found = state.how("attack Zebra with Baker")
    assert "the 1:1 column" in found.summary  # 2 against 3 is 1:2, and 5 against 3 is 1:1.
    assert (found.ways[0].suppose, found.ways[0].action) == ((), "attack Zebra with Baker, Able")


def test_a_company_is_moved_up_for_an_attack_that_is_still_to_come(start):
    state = start.edit("place Able in 0304", "place Baker in 0504", "place Yoke in 0101")
    way = state.how("attack Zebra with Baker").ways[0]
    assert way.suppose == ("move Able to 0403", "done") and way.action == "attack Zebra with Baker, Able"


def test_the_last_column_cannot_be_bettered(start):
    found = start.edit("place Able in 0501", "begin at combat when side is red").how("attack Yoke with Able")
    assert "last column" in found.summary and not found.ways


def test_a_cut_line_is_opened_by_a_legal_action_or_by_either_hex(muddy):
    cut = muddy.edit("place Able in 0404", "place Yoke in 0201", "place Zebra in 0102")
    found = cut.how("what would it take for Able is in supply")
    assert supposes(found)[0] == ("drop on 0404",)
    assert {("place Yoke in nothing",), ("place Zebra in nothing",)} <= set(supposes(found))
    assert all(cut.suppose(*texts).ask("supplied(Able)").value for texts in supposes(found))


@pytest.mark.parametrize("question", ["", "Able", "turn", "outcome", "no such thing", "move", "done", "roll 3"])
def test_a_question_with_nothing_to_change_is_answered_in_words(start, question):
    found = start.how(question)
    assert found.summary and not found.ways


def check_ways(book, seed, length, asked):
    """Each question is an action that was played at another time. Returns how many ways were checked."""
    random, state, moments, checked = Random(seed), book.start(), [], 0
    while state.actor and len(moments) < length:
        action = state.sample(random)
        moments += [(state, action.text)] if state.actor != "chance" and action.text != "done" else []
        state = state.apply(action)
    for state, _ in random.choices(moments, k=asked):
        found = state.how(random.choice(moments)[1])
        for way in (way for way in found.ways if way.action):
            later = state.suppose(*way.suppose)
            assert later.why(way.action).legal, f"{found.question}: {way}"
            checked += 1
    return checked


def test_every_way_makes_its_action_legal_in_a_small_game(write):
    books = kwdsl.load(SKIRMISH), kwdsl.load(write("weather.kw", WEATHER))
    assert sum(check_ways(book, seed, 20, 12) for book in books for seed in range(4)) > 20


@pytest.mark.parametrize("game", kwdsl.games())
def test_every_way_makes_its_action_legal_in_a_real_game(game):
    assert check_ways(kwdsl.load(game), 3, 25, 4) > 0


def test_the_same_question_has_the_same_answer():
    state = kwdsl.load("ebb-and-flow").start()
    assert state.how("move C-189 to 1410 via 1913") == state.how("move C-189 to 1410 via 1913")


def test_a_way_names_the_modifiers_that_it_brings_and_removes(skirmish):
    book = skirmish("""
        rule M1 "A rested company attacks one column right."
            state unit.rested: truth = no
            add 1 to shifts when any unit in force where unit is rested
        rule M2 "A tired one attacks one column left."
            subtract 1 from shifts when no unit in force where unit is rested
    """)
    game = kwdsl.Game.new(book).edit("begin at combat", "place Baker in 0501")
    text = next(way.text for way in game.how("attack Yoke with Baker").ways if "rested" in " ".join(way.suppose))
    assert "brings the modifier +1 of rule M1" in text and "removes the modifier -1 of rule M2" in text

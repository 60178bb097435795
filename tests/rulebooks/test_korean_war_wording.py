"""What The Korean War tells a player before and after each choice that has a cost."""

import pytest
from support import flat, play

import kwdsl

ATTACK = "activate NK-4-Div", "attack intensive"


@pytest.fixture(scope="module")
def opening():
    """NK-4-Div, with armor, faces ROK-1-Rgt across a river. The regiment is in broken ground."""
    return kwdsl.Game.new(kwdsl.load("korean-war"), dice="manual").do("roll 9")


def edited(game, *edits):
    for edit in edits:
        game = game.edit(edit, force=True)
    return game


def decision(game):
    return game.state.view("referee").decision


def offer(game, name):
    return next(one for one in decision(game).offers if one.name == name)


def told(game):
    return " ".join(sentence.text for sentence in game.log()[-1].story)


def test_the_opening_says_that_the_turn_is_short_and_what_spends_every_action_point(opening):
    assert "skips the First Action Phase" in decision(opening).prompt
    assert "Intensive (+2) spends both" in offer(opening.do("activate NK-4-Div"), "attack").help


def test_fatigue_is_told_with_the_figures_before_and_after(opening):
    game = play(opening, "activate NK-4-Div", "done")
    assert "NK-4-Div is fatigued" in told(game) and "12-3-7 falls to 6-2-4" in told(game)
    card = flat(str(game.why("NK-4-Div")))
    assert "Fatigued by its activation, so its 12-3-7 has fallen to 6-2-4" in card and "full strength" not in card


def test_a_loss_that_no_answer_avoids_is_in_the_question_and_needs_no_confirmation(opening):
    game = play(opening, *ATTACK, "done", "done", "roll 4")
    assert decision(game).prompt.startswith("ROK-1-Rgt will be eliminated, whichever you choose.")
    assert "same as Reduce" in offer(game, "lose_unit").help
    assert not any(one.grave for one in decision(game).offers)


def test_a_last_step_that_another_unit_could_save_is_grave(opening):
    game = edited(opening, "place ROK-1-Rgt in 4015", "place FEC-24-Div in 4216", "place NK-4-Div in 4116")
    game = play(edited(game, "place ROK-3-Rgt in 3714"), *ATTACK, "done", "done", "roll 9")
    assert "ROK-1-Rgt has only one step, and would be eliminated" in decision(game).prompt
    assert "ROK-1-Rgt is on its last step" in offer(game, "lose_step").grave
    assert "FEC-24-Div" not in offer(game, "lose_step").grave


def test_a_division_with_steps_to_spare_is_reduced_without_a_warning(opening):
    game = play(opening, "activate NK-4-Div", "attack normal", "done", "done", "roll 0")
    assert not offer(game, "lose_step").grave
    assert "has 2 left. It fights on with weaker figures, as an RPL2" in told(game.do("reduce NK-4-Div"))


def test_standing_on_a_last_step_is_grave(opening):
    game = play(opening, *ATTACK, "done", "done", "roll 2")
    assert offer(game, "stand").grave == "ROK-1-Rgt is on its last step. Standing in its hex eliminates it."
    assert decision(game).decline == "Retreat"


def test_a_retreat_with_no_path_says_so(opening):
    game = edited(opening, "place NK-10-Div in 4116", "set NK-10-Div.fatigued to yes", "place ROK-9-Rgt in 3714")
    game = play(game, *ATTACK, "done", "done", "roll 0")
    assert decision(game).decline == "Retreat, and lose ROK-1-Rgt, which has no path"
    assert "ROK-1-Rgt has no path of retreat, and is eliminated." in told(game.do("done"))


def test_committing_armor_shows_its_bonus_its_risk_and_the_ground_that_hinders_it(opening):
    battle = play(opening, *ATTACK).battle("commit NK-107-Tank")
    # With -3 for the river and -2 for broken ground, the 6:1 column is read from -5 to 4.
    assert battle.odds.brief.endswith("armor adds 0 to 3, armor loss 0%")
    causes = {one.change: one.causes for one in battle.modifiers if one.rule.label == "9.4 armor_roll"}
    assert causes == {"-3": ("the hexside between 4316 and 4216 is river",), "-2": ("4216's terrain is broken",)}


def test_armor_is_told_when_damage_will_eliminate_it(opening):
    game = play(edited(opening, "place ROK-1-Rgt in 3714", "place FEC-24-Div in 4216"), *ATTACK)
    # Armor 6 against Anti-tank 4 is 1:1, where -5 to 2 lose steps and 3 and 4 do nothing.
    assert game.battle("commit NK-107-Tank").odds.brief.endswith("armor adds 0, armor loss 80%")
    game = play(game, "commit NK-107-Tank", "done")
    assert "flips to its weaker side" in offer(game.do("roll 7"), "lose_asset_step").help
    assert decision(game.do("roll 3")).prompt.startswith("NK-107-Tank will be eliminated.")


def test_interdiction_shows_the_arithmetic_of_the_printed_example(opening):
    game = play(opening, "pass", "roll 9", "pass")
    assert "Your 3 B-29s can only interdict" in offer(game, "fly_support").help
    game = game.do("interdict pyongan_pukto with B29-19, Fighter-8, Fighter-35, Fighter-49")
    assert "Interdiction 7, times the province's 5, adds 35 to the total" in told(game)
    assert "35 interdiction" in decision(game).prompt
    rolled = told(play(game, "done", "roll 7"))
    assert "total of 35" in rolled and "no depots yet" in rolled and "cost the NK 1 Movement Point" in rolled


def test_the_question_says_why_a_second_attack_is_not_offered(opening):
    game = play(opening, "activate NK-4-Div", "attack normal", "done", "done", "roll 2")
    assert "1 Action Point left, but cannot attack twice from one hex" in decision(game).prompt
    assert "twice" not in decision(opening.do("activate NK-4-Div")).prompt


def test_joining_an_attack_is_said_to_be_free(opening):
    assert "no Operation, and gains no fatigue" in offer(play(opening, *ATTACK), "join").help


def test_ending_a_sequence_names_the_rolls_that_end_the_phase(opening):
    game = play(opening, "pass", "roll 9", "activate ROK-3-Rgt", "done")
    assert "A roll of 3 or less ends your Operations" in offer(game, "end_sequence").help

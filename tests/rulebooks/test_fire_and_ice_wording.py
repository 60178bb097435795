"""What Korea: Fire and Ice tells a player before and after each choice that has a cost."""

import pytest
from support import play

import kwdsl

DECLARE = "attack 2644 with NK-3 as prepared", *(f"draw Prepared-{n}" for n in (4, 5, 6)), "keep Prepared-4"


@pytest.fixture(scope="module")
def opening():
    objectives = (f"draw Communist-Objective-{name}" for name in ("1a", "1b", "1c", "1d", "1e", "3a"))
    return play(kwdsl.Game.new(kwdsl.load("fire-and-ice"), dice="manual"), *objectives)


@pytest.fixture(scope="module")
def adjacent(opening):
    """NK-3 has moved next to RoK-7, which is in rough ground. NK-4 has yet to move."""
    return play(opening, "done", "activate NK-HQ-I", "activate NK-3", "activate NK-4", "done", "move NK-3 to 2544")


@pytest.fixture(scope="module")
def reserves(adjacent):
    return play(adjacent, *DECLARE, "done")


@pytest.fixture(scope="module")
def support(reserves):
    return play(reserves, "done", "done", "resolve 2644")


def decision(game):
    return game.state.view("referee").decision


def offer(game, name):
    return next(one for one in decision(game).offers if one.name == name)


def told(game, since=-1):
    return " ".join(sentence.text for entry in game.log("un")[since:] for sentence in entry.story)


def test_the_set_up_explains_a_hidden_objective_once_and_says_that_the_rok_is_spent(opening):
    story = told(opening, since=0)
    assert story.count("says only where it lies") == 1 and "goes to" not in story
    assert "The RoK units start spent" in story and "Communist-Objective" not in story


def test_the_question_names_the_unit_that_may_attack_and_calls_the_odds_an_example(adjacent):
    assert decision(adjacent).prompt.startswith("Will NK-3 attack 2644") and "example" in decision(adjacent).prompt


def test_a_declared_hex_is_said_to_take_support_and_no_second_attack(adjacent):
    assert "2644 takes no second attack" in offer(play(adjacent, *DECLARE), "initial_move").help


def test_an_hq_with_no_fresh_units_is_warned_of_and_logged(opening, reserves):
    assert not offer(opening.do("done"), "activate").grave
    assert "no fresh units" in offer(reserves, "call_reserve").grave
    assert "RoK-HQ-I is spent, and has no fresh unit" in told(reserves.do("activate RoK-HQ-I"))
    un_turn = play(opening, "done", "done")
    assert "The UN player's turn begins" in told(un_turn)
    assert "no fresh units" in offer(un_turn.do("done"), "activate").grave


def test_support_is_not_used_up_and_tanks_mention_the_road(support):
    assert "5 tanks, 2 artillery and 3 air" in decision(support).prompt
    assert "not used up" in offer(support, "use_tanks").help and "road" in offer(support, "use_tanks").help


def test_the_spread_is_told_after_its_limit(support):
    story = told(play(support, "use 5 tanks", "use 2 artillery", "done", "roll 9", "roll 2"))
    assert "wins by 7, but a win counts for at most 5 before unit quality. So the spread is 5" in story


def test_a_retreat_warns_of_the_snafu_and_the_log_gives_its_cause_and_effect(support):
    game = play(support, "use 5 tanks", "done", "roll 7", "roll 3")
    assert "SNAFU" in offer(game, "retreat").help
    game = game.do("retreat RoK-7 to 2646")
    assert told(game).count("is marked Disrupted") == 1
    game = play(game, "draw UN-Fuel-1", "place UN-Fuel-1 on RoK-7 as fuel_out")
    assert "For the retreat of RoK-7" in told(game, since=-2) and "no tank support" in told(game)
    assert "RoK-7 cannot retreat twice" in decision(game).prompt


def test_a_chit_goes_back_once_when_its_attacker_is_eliminated(support):
    game = play(support, "done", "roll 2", "roll 5", "eliminate NK-3")
    assert told(game).count("goes back in its cup") == 1


def test_a_new_month_says_why_air_support_is_gone(opening):
    game = play(opening, *["done"] * 6, "place objective in 2449", "draw Communist-Objective-3b")
    assert "air support is 0" not in told(game, since=0)
    assert told(game.do("remove objective from 2449")).count("air support is 0") == 1

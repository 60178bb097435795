"""What examples cannot say: that the wording tells a player what has happened and what is at stake."""

import pytest
from support import flat, play

import kwdsl


@pytest.fixture(scope="module")
def opening(ebb):
    return kwdsl.Game.new(ebb, dice="manual")


@pytest.fixture(scope="module")
def second_turn(opening):
    return play(opening, "done", "done", "move first", "done", "done", "roll 1")


def warning(game):
    return next(offer.grave for offer in game.state.decision.offers if offer.name == "lose_step")


def test_a_loss_that_would_eliminate_a_unit_is_warned_of(opening):
    fresh = play(opening, "done", "attack 3314 with C-115", "roll 1")
    assert "eliminate" not in fresh.state.decision.prompt and not warning(fresh)
    worn = fresh.do("reduce C-115")
    assert "Reducing C-115 would eliminate it" in worn.state.decision.prompt
    assert "it is eliminated" in warning(worn)
    # A battalion has one step and the division beside it has more, so only one of the two answers is fatal.
    mixed = worn.do("reduce C-115")
    assert "Reducing F-Bn would eliminate it" in mixed.state.decision.prompt and not warning(mixed)


def test_a_result_names_its_terrain_and_the_step_for_human_waves(opening):
    battle = play(opening, "done", "attack 3314 with C-115", "roll 1").battle()
    assert "rough terrain" in battle.heading[1].text and "rough terrain" in battle.story[1]
    assert any("human waves" in line for line in battle.consequences)


def test_communist_defenders_are_told_that_they_never_retreat(opening):
    beaten = play(opening, "done", "done", "fight first", "attack 3213 with US-2", "roll 1", "reduce US-2")
    assert "Communist units never retreat" in beaten.state.decision.prompt
    battle = beaten.battle()
    assert "never retreat" in " ".join(battle.story) and not any("human waves" in line for line in battle.consequences)


def test_the_un_is_told_what_bars_its_retreat(scene):
    units = "place ROK-1 in 2010", "place C-29, C-31, C-35 in 2009", "place C-44 in 2012", "place ROK-3 in 2122"
    start = scene("combat", "communist", *units, "place C-45 in 1910", "place C-58 in 2110")
    surrounded = play(start, "attack 2010 with C-29, C-31, C-35", "roll 1", "reduce C-29")
    assert "enemy units or their zones bar it" in surrounded.state.decision.prompt
    assert "too late to retreat" in surrounded.do("reduce ROK-1").state.decision.prompt


def test_the_boundary_phase_gives_the_column_the_sectors_and_the_stake(second_turn):
    prompt = second_turn.state.decision.prompt
    assert "column 35" in prompt and "The Chinese may attack only west of it" in prompt
    cities = second_turn.do("set boundary at 20").state.decision.prompt
    assert "column 20, Pyongyang (0802) is in the Chinese sector and Wonsan (2701) in the North Korean" in cities
    assert second_turn.state.view("un").decision.prompt == prompt


def test_the_115th_divisions_card_says_that_it_cannot_move_on_turn_1_alone(opening, second_turn):
    first, other, later = (
        flat(game.why(unit)) for game, unit in ((opening, "C-115"), (opening, "C-116"), (second_turn, "C-115"))
    )
    assert "It cannot move on Turn 1, because" in first and "Movement 6" not in first
    assert all("Movement 6" in card and "cannot move on Turn 1" not in card for card in (other, later))


def test_a_unit_that_has_just_landed_says_that_it_cannot_move(opening, ebb):
    dropped = play(opening, "done", "done", "move first", "drop US-187 on 2415")
    assert "It landed this turn" in flat(dropped.why("US-187")) and "Movement 8" not in flat(dropped.why("US-187"))
    assert "Movement 8" in flat(kwdsl.Game.new(ebb, "free-setup").why("US-187"))


def test_the_victory_line_is_explained_in_words(opening):
    (question,) = opening.state.view().standing[0].questions
    assert "the number of supplied communist towns in the south is 0" in flat(opening.why(question)).lower()

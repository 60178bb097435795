"""The doctrine bot. That it owes nothing to secrets is tested with the twins; its strength, by `simulate`."""

from random import Random

import pytest
from support import flat
from typer.testing import CliRunner

import kwdsl
from kwdsl.bots import doctrine_action, random_action
from kwdsl.cli.app import app

CONTACT = """
    rule H1 "Able stands between Yoke, in the open, and Zebra."
        begin at combat when side is red
            place Able in 0302
            place Yoke in 0301
            place Zebra in 0402
    """


def test_it_makes_the_attack_with_the_best_exact_odds_and_says_why(skirmish):
    state = skirmish(CONTACT).start()
    advice = state.advice()
    # 3 to 1 is the 2:1 column, which routs on four faces; 3 to 3 routs on two.
    assert advice.value == doctrine_action(state, Random(1)).text == "attack Yoke with Able"
    assert "+6.67 (expecting 0.67, on exact odds)" in flat(advice)
    assert [rule.label for rule in advice.rules] == ["D3"]
    assert "at 3.33" in state.advice("attack Zebra with Able").summary


@pytest.mark.parametrize(
    ("doctrine", "played"),
    [
        ('doctrine B1 "x"\n        score attack by 5 when target is Zebra', "attack Zebra with Able"),
        ('doctrine B1 "x"\n        avoid attack when target is Yoke', "attack Zebra with Able"),
        ("repeal D3", "done"),
    ],
)
def test_a_variant_changes_what_it_plays_and_not_what_is_legal(skirmish, doctrine, played):
    state = skirmish(CONTACT + doctrine).start()
    assert doctrine_action(state, Random(1)).text == played
    assert sorted(map(str, state.actions())) == ["attack Yoke with Able", "attack Zebra with Able", "done"]


def test_an_action_that_is_like_another_inherits_the_advice_that_it_can_use(skirmish):
    book = skirmish(
        CONTACT
        + """rule H2 "x"
        action shell(target: unit in fielded(enemy(actor)), rounds: number in 1 to 2)
            place target in casualties
        action raid(target: unit in fielded(enemy(actor))) like shell
            place target in casualties
        offer raid to red in combat
    doctrine B1 "x"
        score shell by target.strength
        score shell by -100 * rounds
    """
    )
    assert book.start().advice("raid Zebra").summary.endswith("at 3.")


@pytest.mark.parametrize("side", ["communist", "un"])
def test_it_beats_the_random_bot(ebb, side):
    state, random = ebb.start(), Random(1)
    while state.actor:
        state = state.apply((doctrine_action if state.actor == side else random_action)(state, random))
    assert state.outcome.winner == side


def test_the_command_explains_a_move_that_was_played(skirmish, tmp_path):
    kwdsl.Game.new(skirmish(CONTACT), seed=1).do("attack Zebra with Able").save(path := tmp_path / "game.json")
    output = CliRunner().invoke(app, ["advice", str(path), "--at", "0"]).output
    assert "Doctrine scores `attack Zebra with Able` at 3.33." in output
    assert "`attack Yoke with Able` would be worth 6.67" in output


def test_advice_shows_each_doctrine_once_and_says_what_worth_is_measured_against(skirmish):
    book = skirmish('doctrine D9 "Keep moving."\n    score move by 4\n    score move by 0 - 1\n')
    found = book.start().advice()
    assert [reason.text for reason in found.reasons if reason.rule and reason.rule.label == "D9"] == ["+4 and -1 by"]
    assert "measured against doing nothing" in str(found)


def test_a_choice_within_a_battle_can_expect_the_battles_result(skirmish):
    book = skirmish(
        CONTACT
        + """rule H2 "Before the dice the attacker may shell, for a shift to the right."
        in attack: action shell
        before attack: actor may shell
        add 1 to shifts when shell happened this attack
    doctrine B1 "x"
        score shell by 6 * expected (result is routed)
    """
    )
    # 3 to 3 is shifted to the 2:1 column, which routs on four faces.
    advice = book.start().apply("attack Zebra with Able").advice()
    assert (advice.value, "+4 (expecting 0.67" in flat(advice)) == ("shell", True)

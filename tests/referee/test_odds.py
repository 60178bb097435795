from fractions import Fraction as F

import pytest

import kwdsl

ATTACK = "attack 2014 with C-29, C-31, C-35"


@pytest.fixture
def state(scene):
    """18 against 8 in the clear is +10, and overcast makes it +15: 0/3, 0/3, 0/2, 1/2, 1/2, 1/1."""
    return scene("combat", "communist", "place C-29, C-31, C-35 in 2013", "place ROK-1 in 2014").state


def test_the_default_is_the_result_as_the_printed_column_gives_it(state):
    assert state.odds(ATTACK).distribution == {"0/3": F(1, 3), "0/2": F(1, 6), "1/2": F(1, 3), "1/1": F(1, 6)}


def test_any_expression_of_the_battle_can_be_asked(state):
    assert state.odds(ATTACK, of="attacker_loss").distribution == {1: F(1, 2), 2: F(1, 2)}
    assert state.odds(ATTACK, of="defender_loss is at least 2").distribution == {False: F(1, 6), True: F(5, 6)}


def test_a_real_choice_leaves_its_branch_undecided_unless_it_is_assumed(state):
    assert state.odds(ATTACK, of="steps(ROK-1)").distribution == {"undecided": 1}
    odds = state.odds(ATTACK, of="steps(ROK-1)", assuming=["reduce C-29", "reduce ROK-1"])
    assert odds.distribution == {1: F(1, 3), 2: F(1, 2), 3: F(1, 6)}
    assert "UN plays `reduce ROK-1` (as asked)" in odds.assumed


def test_a_sole_option_and_done_are_assumed_and_said(scene):
    # 16 against 2 is +10: 0/3, 0/2, 1/2, 1/2, 1/1, 1/1.
    state = scene("combat", "un", "place US-2 in 2015", "place C-29 in 2014", "set C-29.losses to 3").state
    odds = state.odds("attack 2014 with US-2", of="US-2.losses")
    assert odds.distribution == {0: F(1, 3), 1: F(2, 3)}
    assert {"Communist plays `reduce C-29` (the only choice)", "UN declines `advance`"} <= set(odds.assumed)


def test_odds_of_an_illegal_or_resultless_action_are_refused(state):
    with pytest.raises(kwdsl.ForbiddenAction):
        state.odds("attack 2015 with C-29")
    with pytest.raises(kwdsl.UsageError, match="names no result"):
        state.odds("done")
    with pytest.raises(kwdsl.MalformedAction):
        state.odds(ATTACK, assuming=["redcue C-29"])


def test_the_action_is_read_as_why_reads_it(state):
    assert state.odds("attack 2014 from 2013") == state.odds(ATTACK)
    assert state.odds("can C-29 attack ROK-1").action == "attack 2014 with C-29"
    with pytest.raises(kwdsl.MalformedAction, match="The form is"):
        state.odds("attack 2014")

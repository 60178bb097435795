"""Asking about an action whose time has not yet come."""

import re

import pytest
from support import SKIRMISH

import kwdsl


def test_the_odds_ahead_are_those_that_play_comes_to():
    start = kwdsl.load(SKIRMISH).start().edit("place Able in 0402")
    found, real = start.odds("attack Yoke with Able"), start.apply("done").odds("attack Yoke with Able")
    assert found.ahead == "These are the odds if it were the Combat phase now." and not real.ahead
    assert str(found) == f"{found.ahead}\n{real}"


def test_why_keeps_its_verdict_and_adds_the_one_for_then():
    start = kwdsl.load(SKIRMISH).start().edit("place Able in 0402")
    near, far = start.why("attack Yoke with Able"), start.why("attack Yoke with Baker")
    assert (near.legal, near.ahead.legal, far.legal, far.ahead.legal) == (False, True, False, False)
    assert "If it were the Combat phase now, it would be legal." in str(near)
    with pytest.raises(kwdsl.ForbiddenAction, match="`attack Yoke with Baker` would be illegal"):
        start.odds("attack Yoke with Baker")
    assert start.apply("done").why("move Baker to 0104").ahead is None


def test_attackers_are_moved_up_by_legal_moves():
    start, attack = kwdsl.load("ebb-and-flow").start(), "attack 2116 with C-189, C-190, C-35"
    found = start.odds(attack)
    assert len(moves := re.findall("`(.*?)`", found.ahead)) == 3
    for action in (*moves, "done"):
        start = start.apply(action)
    assert found.heading[0].startswith("18 against 6") and found.rows == start.odds(attack).rows


def test_a_guess_counts_ahead_and_a_secret_does_not():
    start, attack = kwdsl.load("ebb-and-flow").start(), "attack 2314 with C-179"
    assert start.odds(attack).hidden_by.number == "6.7"
    assert start.suppose("set defence_strength to 22").odds(attack).heading[0].startswith("6 against 22")


def test_an_activation_is_supposed_where_an_attack_needs_one():
    start = kwdsl.Game.new(kwdsl.load("fire-and-ice"), seed=1).state
    then = start.why("attack 1944 with NK-1 as hasty").ahead
    assert then.legal and re.search("`activate NK-HQ-I+` and `activate NK-1`", then.summary)


def test_semicolons_lead_up_to_an_action_that_names_no_piece():
    start = kwdsl.Game.new(kwdsl.load("korean-war"), seed=1).state
    found = start.odds("activate NK-3-Div; attack normal")
    assert found.ahead == "These are the odds after `activate NK-3-Div`."
    assert found.rows == start.apply("activate NK-3-Div").odds("attack normal").rows
    with pytest.raises(kwdsl.MalformedAction, match="all-out"):
        start.odds("activate NK-3-Div; attack all_out")

"""Odds say when they rest on reconstructed values."""

import pytest

import kwdsl

NOTE = "This rests on reconstructed values."
SHOOTING = """
    rule R "A shot scores the gun's power and the chart's bonus."
        piece gun from "guns.csv"
            power: number
            face: number
        kind reach: near, far
        table bonuses
            | die | near | far  |
            | 1-5 | 0    | 0    |
            | 6   | 1    | 0    |
        action shoot(gun) reads "shoot {gun}"
            odds of hit
            roll throw on d6
            fix hit = gun.power + bonuses[throw, near]
        before movement: side may shoot
"""
FOG = """
    rule F "Red can tell a gun's power, but not which gun it is."
        hide all but place, power of gun from red
        action duck odds of danger
            roll luck on d6
            fix danger = luck + (sum of gun.power for gun in guns where gun in 0101)
        before combat: side may duck
"""
GUNS = "id,power,face,reconstructed\nOld,2,1,face\nNew,2,1,power\n"


@pytest.mark.parametrize("of", [None, "hit is 3"])
def test_only_a_value_that_the_odds_use_marks_them(skirmish, of):
    state = skirmish(SHOOTING, guns=GUNS).start()
    marked, plain = state.odds("shoot New", of), state.odds("shoot Old", of)
    assert marked.reconstructed and str(marked).endswith(NOTE)
    assert not plain.reconstructed and NOTE not in str(plain)


def test_a_cell_that_only_one_roll_reaches_marks_them(skirmish):
    state = skirmish(SHOOTING.replace("| 1    |", "| 1 (reconstructed) |"), guns=GUNS).start()
    assert state.odds("shoot Old").reconstructed and state.battle("shoot Old").odds.reconstructed
    assert str(state.compare_odds()).count(NOTE) == 1


def test_the_mark_does_not_tell_which_piece_is_hidden(skirmish):
    book = skirmish(SHOOTING + FOG, guns=GUNS)
    old, new = (kwdsl.Game.new(book).edit(f"place {gun} in 0101", "begin at combat").state for gun in ("Old", "New"))
    assert old.odds("duck", side="red") == new.odds("duck", side="red")
    assert not old.odds("duck", side="red").hidden_by
    assert [state.odds("duck", side="referee").reconstructed for state in (old, new)] == [False, True]

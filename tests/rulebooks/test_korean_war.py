"""What examples cannot say: how answers read, and what holds of the reconstructed charts."""

from fractions import Fraction
from itertools import pairwise

import pytest
from support import flat, play, random_game

import kwdsl
from kwdsl.api.rulebook import rules_of

RESULTS = ["Ae", "A3", "A2", "A1", None, "Dr", "D1", "Dr1", "D2", "Dr2", "D3", "Dr3", "De"]


@pytest.fixture(scope="module")
def before_the_attack():
    game = kwdsl.Game.new(kwdsl.load("combat-example"), dice="manual")
    return play(game, "roll 5", "activate FEC-24-Div", "move operational to 4707")


def test_the_printed_combat_shows_each_figure_with_its_rule(before_the_attack):
    steps = ("attack normal", "commit US-6-Tank, US-89-Tank", "done", "roll 7", "air support 1", "roll 8")
    text = flat(play(before_the_attack, *steps).why("result").text(99))
    for words in (
        "the Combat Results Table gives Dr3 at line clear, die 8, column 10:1 [9.3 table]",
        "65:6 falls in column 10:1",
        "the attack strength is 65 [9.3 steps]",
        "the defense strength is 6 [9.3 steps]",
        "the attack of FEC-24-Div is 18 [9.1 values]",
        "the modifier is 0 [9.3 steps]",
        "+1 by rule 9.4 armor",
        "+1 by rule 9.4 air",
        "-2 by rule 9.4 river",
    ):
        assert words in text


def test_odds_follow_the_assumed_support(before_the_attack):
    # The river's -2 and one point of air make a 9 into the printed 8.
    odds = before_the_attack.state.odds("attack normal", assuming=["air support 1"])
    assert odds.distribution["Dr3"] == Fraction(1, 10)
    assert "Dr3" not in before_the_attack.state.odds("attack normal").distribution


def test_no_result_gets_worse_with_a_higher_die_or_column_or_on_clear_ground():
    table = rules_of(kwdsl.load("korean-war")).program.tables["crt"]
    ranks = [[RESULTS.index(cell) for cell in row] for row in table.cells]
    clear, other = ranks[:19], ranks[19:]
    lines = [*ranks, *zip(*clear, strict=True), *zip(*other, strict=True)]
    assert all(low <= high for line in lines for low, high in pairwise(line))
    assert [row[:-1] for row in clear] == [row[1:] for row in other]


@pytest.mark.parametrize("scenario", ["invasion", "inchon"])
def test_counters_are_conserved(scenario):
    game = random_game("korean-war", scenario)
    first, last = (state.view("referee").pieces for state in (game.at(0), game.state))
    assert [piece.name for piece in first if piece.place] == [piece.name for piece in last if piece.place]
    places = {piece.name: piece.place for piece in last}
    carried = [piece for piece in last if piece.attributes.get("carrier")]
    assert carried
    assert all(piece.place == places[piece.attributes["carrier"]] for piece in carried)

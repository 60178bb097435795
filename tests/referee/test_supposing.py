"""Supposing edits and actions."""

import pickle
from collections import Counter

import pytest
from support import SKIRMISH

import kwdsl
from kwdsl.api.state import turn_of

HIDDEN = 'rule S "Blue is unseen."\n    hide place of unit from red when unit.side is blue and turn is 2\n'


@pytest.fixture
def start():
    return kwdsl.load(SKIRMISH).start()


def test_edits_and_actions_are_taken_in_order(start):
    found = start.suppose("place Able in 0401", "move Able to 0402", "done")
    assert found == start.edit("place Able in 0401").apply("move Able to 0402").apply("done")


def test_edits_in_a_row_are_made_together(start):
    swap = ("place Baker in 0102", "place Able in 0103")
    assert start.suppose(*swap) == start.edit(*swap)
    with pytest.raises(kwdsl.DoubtfulEdit):
        start.suppose(swap[0])


def test_an_illegal_action_is_not_taken_for_an_edit(start):
    with pytest.raises(kwdsl.ForbiddenAction):
        start.suppose("move Able to 0504")
    with pytest.raises(kwdsl.UsageError, match="Supposition 2: .*Abel"):
        start.suppose("done", "place Abel in 0101")


def test_an_unseen_piece_is_left_out_until_it_is_placed(write):
    book = kwdsl.load(write("v.kw", f'variant "V" of "{SKIRMISH}"\n{HIDDEN}'))
    dark = book.start().edit("begin at movement when turn is 2 and side is red", "place Yoke in 0402")
    assert dark.suppose("place Able in 0402").ask("count of 0402.units").value == 1
    assert dark.suppose("place Yoke in 0502").ask("Yoke.hex").value == "0502"
    assert dark.suppose("").ask("Yoke.hex").verdict == "unknown"


@pytest.fixture(scope="module")
def fog():
    """The Communists are to attack US-3 in 2314, with a unit under it that they cannot see."""
    return kwdsl.load("ebb-and-flow").start().apply("move C-179 to 2313").apply("done")


ATTACK = "attack 2314 with C-179"


def strengths(state):
    return state.odds(ATTACK).heading[0].partition(",")[0]


def test_what_is_not_guessed_stays_unknown(fog):
    assert fog.suppose("set sky to clear").odds(ATTACK).hidden_by.number == "6.7"
    fought = fog.suppose(ATTACK, "roll 1")
    assert [piece.name for piece in fought.view().pieces if piece.place == "2314"] == ["US-3", "2314/2"]


def test_a_guess_may_be_a_total_or_the_figure_of_one_hidden_piece(fog):
    assert strengths(fog.suppose("set defence_strength to 22")) == "6 against 22"
    assert strengths(fog.suppose("set defence_factor(2314/2) to 7")) == "6 against 23"
    assert pickle.loads(pickle.dumps(guess := fog.suppose("set defence_strength to 9"))) == guess != fog.suppose("")


def test_a_hidden_piece_that_is_named_takes_the_part_of_a_stand_in(fog):
    def sizes(state):
        return Counter(piece.place for piece in state.view().pieces)

    hidden = {piece.name for piece in fog.view("referee").pieces} - {piece.name for piece in fog.view().pieces}
    assert len(hidden) == 4
    for name in hidden:
        guessed = fog.suppose(f"place {name} in 2314")
        factor = fog.ask(f"combat_factor({name})", "referee").value
        assert (strengths(guessed), sizes(guessed)) == (f"6 against {16 + factor}", sizes(fog))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("set 2314/9.losses to 1", "No hidden piece goes by 2314/9"),
        ("set P-Bn.losses to 1", "P-Bn is hidden. Suppose first where it is"),
        ("place ROK-1 in 2314/2", "Write 2314/2.hex"),
        ("set defence_strength to yes", "needs a value of the type number"),
    ],
)
def test_a_bad_guess_is_explained(fog, text, message):
    with pytest.raises(kwdsl.UsageError, match=f"(?s)Supposition 1: .*{message}"):
        fog.suppose(text)


def test_stand_ins_are_stacked_legally(fog):
    stacked = turn_of(fog.edit("place US-25 in 2614", "place ROK-2 in 2814", "place Tk, NL-Bn in 2817").suppose(""))
    assert stacked.rules.engine.machine.broken_invariants(stacked.position) == []


def test_a_hidden_printed_value_has_a_stand_in_until_it_is_guessed(write):
    hide = 'rule S "Blue strengths are secret."\n    hide strength of unit from red when unit.side is blue\n'
    start = kwdsl.load(write("v.kw", f'variant "V" of "{SKIRMISH}"\n{hide}')).start()
    assert start.suppose("place Able in 0402").ask("Yoke.strength").verdict == "unknown"
    red = {start.ask(f"{name}.strength").value for name in start.ask("each unit where unit.side is red").value}
    assert start.suppose("").ask("Yoke.strength", "referee").value in red
    assert start.suppose("set Yoke.strength to 9").ask("Yoke.strength").value == 9


def test_a_draw_from_unseen_pieces_has_no_results_until_one_is_placed(write):
    rule = """rule S "Blue draws from a cup that red cannot see into."
    box cup
    hide place of unit from red when unit in cup
    before movement when turn is 1 and side is red
        place Yoke, Zebra in cup
        draw pick from cup.units
"""
    start = kwdsl.load(write("v.kw", f'variant "V" of "{SKIRMISH}"\n{rule}')).start()
    assert start.suppose("", side="red").choices() == []
    assert [one.text for one in start.suppose("place Yoke in cup", side="red").choices()] == ["draw Yoke"]

"""A win may be shared."""

import pytest

import kwdsl
from kwdsl.authoring.examples.suite import run_examples

GAME = """
game "Three kings"
sides wei "Wei", shu "Shu", wu "Wu"

rule 1 "Each side bids, and all that bid most win, unless nobody bids anything."
    state side.stake: number = 0
    action bid(n: number in 0 to 1) reads "bid {n}": set actor.stake to n
    sequence
        for side in sides: side must bid
        (each side where side.stake is 1) wins

example "Two share it"
    play "bid 1", "bid 0", "bid 1"
    expect {wu, wei} wins because 1

example "A sharer has not won alone"
    play "bid 1", "bid 0", "bid 1"
    expect wei wins
"""


@pytest.mark.parametrize(
    ("bids", "winner", "winners", "told"),
    [
        ("101", None, ("wei", "wu"), "Wei and Wu win."),
        ("010", "shu", ("shu",), "Shu wins."),
        ("000", None, (), "The game is drawn."),
    ],
)
def test_the_sides_of_a_set_win_together(write, tmp_path, bids, winner, winners, told):
    game = kwdsl.Game.new(kwdsl.load(write("g.kw", GAME)))
    for bid in bids:
        game = game.do(f"bid {bid}")
    assert (game.state.outcome.winner, game.state.outcome.winners) == (winner, winners)
    last = game.log("referee")[-1]
    assert (game.why("outcome").summary, last.story[-1].text, last.events[-1].winners) == (told, told, winners)


def test_an_example_names_all_the_winners(write):
    assert [one.failure is None for one in run_examples(write("g.kw", GAME)).examples] == [True, False]


def test_a_simulation_counts_a_shared_win_for_each_winner(write, run):
    path = write("g.kw", GAME.replace("(each side where side.stake is 1)", "{wei, wu}"))
    (arm,) = run("simulate", path, "--games", 2, "--jobs", 1, "--json")["arms"]
    assert [(wins["side"], wins["games"]) for wins in arm["wins"]] == [("wei", 2), ("shu", 0), ("wu", 2)]
    assert [(ending["winners"], ending["games"]) for ending in arm["endings"]] == [(["wei", "wu"], 2)]

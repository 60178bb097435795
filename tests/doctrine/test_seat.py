"""What a bot of one's own is given. That it owes nothing to secrets is tested with the twins."""

from random import Random

import pytest
from support import ROOT, SKIRMISH

import kwdsl
from kwdsl import Seat
from kwdsl.bots import random_action

CARDS = """
    game "Cards"
    sides red, blue
    rule 1 "Red is dealt two cards face down, and a spy hides on land. Blue points at a card, and wins if it is an ace."
        kind ground: land, sea
        board of flat hexes, even columns lower labelled "xxyy" sized 2 by 2
            ground: ground = land
            | hex  | ground |
            | 0202 | sea    |
        box deck
        piece card
            ace: truth
            | id | ace |
            | A  | yes |
            | B  | no  |
            | C  | no  |
        piece unit
            side: side
            | id    | side |
            | Spy   | red  |
            | Guard | blue |
        action point(card in (0101.cards + 0102.cards)) reads "point at {card}"
            if card.ace: blue wins
        sequence
            place cards in deck
            place Spy in 0102
            place Guard in 0101
            for spot in {0101, 0102}
                draw dealt from deck.cards
                place dealt in spot
            blue must point
            red wins
    rule 2 "Blue sees neither the faces of the cards, nor the spy unless it stands with the guard."
        hide all but place of card from blue
        hide place of unit from blue when unit is Spy and unit.hex is not nothing and unit.hex is not Guard.hex
"""


@pytest.fixture
def dealt(write):
    start = kwdsl.load(write("cards.kw", CARDS)).start()
    return lambda *cards: start.apply(f"draw {cards[0]}").apply(f"draw {cards[1]}")


def test_guesses_cover_every_deal_and_every_hiding_place_on_land(dealt):
    seat, random = Seat.at(dealt("A", "B")), Random(1)
    guesses = [seat.guess(random) for _ in range(60)]
    assert all(guess.view("blue") == seat.view() for guess in guesses)
    places = [{piece.name: piece.place for piece in guess.view("referee").pieces} for guess in guesses]
    assert len({(one["A"], one["B"], one["C"]) for one in places}) == 6
    assert {one["Spy"] for one in places} == {"0102", "0201"}
    winners = [guess.apply("point at 0101/2").outcome.winner for guess in guesses]
    assert winners == ["blue" if one["A"] == "0101" else "red" for one in places]


def test_the_order_of_actions_does_not_follow_hidden_ids(dealt):
    one, two = Seat.at(dealt("A", "C")), Seat.at(dealt("C", "A"))
    assert list(one.actions()) == list(two.actions())
    for seed in range(5):
        assert (one.sample(Random(seed)), one.guess(Random(seed))) == (
            two.sample(Random(seed)),
            two.guess(Random(seed)),
        )
    assert one.why("A.place").verdict == "unknown"


@pytest.mark.parametrize("game", ["border-forts", "crown-and-commons"])
def test_a_seat_has_the_legal_actions_and_its_guesses_look_the_same(game):
    state, random = kwdsl.load(ROOT / "examples" / game).start(), Random(1)
    for count in range(40):
        if state.actor not in (None, "chance") and count % 4 == 0:
            seat = Seat.at(state)
            assert sorted(map(str, seat.actions())) == sorted(map(str, state.actions()))
            assert state.why(seat.sample(random)).legal
            assert seat.guess(random).view(seat.side) == seat.view() == state.view(state.actor)
        state = state.apply(random_action(state, random)) if state.actor else state


def test_with_no_secrets_the_guess_is_the_state():
    state = kwdsl.load(SKIRMISH).start()
    assert Seat.at(state).guess(Random(1)) == state


def test_the_dice_have_no_seat(write):
    with pytest.raises(kwdsl.UsageError, match="No side has a decision"):
        Seat.at(kwdsl.load(write("cards.kw", CARDS)).start())


def test_the_tree_search_plays_the_odds_of_what_it_cannot_see_and_not_the_truth(write):
    """Pointing wins one time in three, and a toss one time in two."""
    rules = CARDS.replace("blue must point", "blue must point or toss") + (
        '    rule 3 "x"\n        action toss\n            roll die on d6\n'
        "            if die is more than 3: blue wins\n"
    )
    start = kwdsl.load(write("cards.kw", rules)).start()
    twins = [start.apply(f"draw {one}").apply(f"draw {other}") for one, other in ("AB", "BA", "BC")]
    (advice,) = {str(twin.advice()) for twin in twins}
    assert advice.startswith("The bot would play `toss`") and "is guessed" in advice

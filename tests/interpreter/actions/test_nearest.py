"""`why_not`: finishing a half-built action so that the rules can refuse it."""

from random import Random

import pytest
from support import GAMES, labels, play, random_game

import kwdsl


def test_a_piece_that_cannot_start_an_action_is_explained(ebb):
    found = ebb.start().why_not("", "C-115")
    assert found.question.startswith("move C-115 to ") and labels(found)[0] == "3.4 frozen"


def test_a_hex_or_a_piece_in_it_ends_the_path(ebb):
    assert ebb.start().why_not("move C-189", "2016").question == "move C-189 to 2016"
    assert ebb.start().why_not("move C-189", "CW-29").question == "move C-189 to 2116"


def test_an_enemy_piece_is_refused_as_a_mover_until_one_is_chosen(ebb):
    assert ebb.start().why_not("", "CW-29").question.startswith("move CW-29 to ")


def test_an_earlier_parameter_is_filled_with_the_nearest_value(ebb):
    found = play(ebb.start(), "move C-189 to 2115", "done").why_not("", "C-189")
    assert found.legal and found.question in ("attack 2116 with C-189", "attack 2215 with C-189")


def test_another_side_is_told_only_what_is_awaited(ebb):
    found = ebb.start().why_not("", "CW-29", "un")
    assert found.legal is False and [reason.role for reason in found.reasons] == ["awaits"]


@pytest.mark.parametrize("word", ["nonsense", "Th-Bn", ""])
def test_an_unknown_or_hidden_name_is_a_usage_error(ebb, word):
    with pytest.raises(kwdsl.UsageError):
        ebb.start().why_not("", word)


@pytest.mark.parametrize("game", GAMES)
def test_any_click_in_any_draft_gets_a_verdict_with_a_rule(game):
    record, random = random_game(game, next(iter(kwdsl.load(game).scenarios)), limit=60), Random(1)
    for at in random.sample(range(len(record.actions)), 6):
        state, text = record.at(at), ""
        view = state.view()
        while (choices := state.choices(text)) and random.random() < 0.6:
            text = next((c.text for c in [random.choice(choices)] if not c.complete), text)
        piece = random.choice([piece for piece in view.pieces if piece.place not in (None, *view.boxes)])
        found = state.why_not(text, random.choice([piece.name, piece.place]))
        assert found.verdict in ("legal", "illegal") and found.rules, (at, text, found)

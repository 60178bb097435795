"""Cancelling a declared action, and dice that are rolled again."""

from fractions import Fraction

import pytest
from support import flat, labels, play

import kwdsl

VETO = """
    rule H1 "The enemy may stop a move."
        action veto reads "veto"
            cancel move or attack
        before move: enemy(actor) may veto
        forbid move when unit failed to move this phase
    rule H2 "Count the handlers."
        state heard: number = 0
        before move: set heard to heard + 1
        after move: set heard to heard + 10
"""


def value(state, expression):
    return state.ask(expression, side="referee").value


def test_a_cancelled_action_has_no_effect_and_no_further_handlers(skirmish):
    asked = play(skirmish(VETO).start(), "move Able to 0101")
    stopped, allowed = asked.apply("veto"), asked.apply("done")
    assert (value(stopped, "Able.hex"), value(stopped, "heard"), stopped.actor) == ("0102", 0, "red")
    assert (value(allowed, "Able.hex"), value(allowed, "heard")) == ("0101", 11)


def test_a_cancelled_action_has_failed_and_was_not_done(skirmish):
    why = play(skirmish(VETO).start(), "move Able to 0101", "veto").why("move Able to 0201")
    assert labels(why) == ["H1"]
    assert "Able did fail to move this phase" in flat(why)


def test_the_log_says_what_was_cancelled(skirmish):
    game = play(kwdsl.Game.new(skirmish(VETO)), "move Able to 0101", "veto")
    assert [effect.text for effect in game.log("red")[-1].effects] == ["the move is cancelled"]


def test_a_cancelled_action_costs_nothing(skirmish):
    book = skirmish(f"""{VETO}
    rule H3 "Moves are paid for."
        instead of movement: side may spend 2 orders
        offer move for 1 orders
    """)
    asked = play(book.start(), "move Able to 0101")
    assert (asked.apply("veto").view().decision.owed, asked.apply("done").view().decision.owed) == (2, 1)


def test_what_is_already_done_cannot_be_cancelled(skirmish):
    state = skirmish('rule H1 "Too late."\n    after move: cancel move\n').start()
    with pytest.raises(kwdsl.RulebookError, match="past its `before` handlers"):
        state.apply("move Able to 0101")


def test_dice_may_count_from_zero_and_be_rolled_again(skirmish):
    book = skirmish("""
        rule H1 "A nought is rolled once more."
            state luck: number
            procedure fortune
                roll die on d10 from 0
                if die is 0: roll die on 2d10 from 0
                set luck to die
            before game: do fortune
    """)
    state = book.start()
    assert [(str(action), chance) for action, chance in state.chances()] == [
        (f"roll {face}", Fraction(1, 10)) for face in range(10)
    ]
    assert "d10, read 0 to 9" in state.view().decision.prompt
    assert value(play(state, "roll 0", "roll 18"), "luck") == 18
    assert state.apply("roll 0").why("roll 19").legal is False

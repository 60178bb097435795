"""Asking why of a sentence of the log."""

from support import play

import kwdsl

TOLLS = """
    rule T "Each of Red's companies pays a toll of half a die, rounded up, as the game begins."
        state purse: number = 10
        before movement when turn is 1 and side is red
            for payer in {Able, Baker}
                roll toll_die on d6
                set purse to purse - (toll_die / 2 rounded up)
    rule U "Red is then given two coins."
        before movement when turn is 1 and side is red: set purse to purse + 2
    describe toll_die
        log "{payer} rolls {toll_die} for its toll."
    describe purse
        log "The purse goes from {old} to {new}."
"""


def answers(game):
    last = game.log()[-1]
    return {one.text: game.why(one.questions[0], at=last.number) for one in last.story}


def facts(answer):
    return [reason.text for reason in answer.reasons[0].reasons if not reason.minor]


def test_each_sentence_is_explained_as_things_stood_when_it_was_told(skirmish):
    found = answers(play(kwdsl.Game.new(skirmish(TOLLS), dice="manual"), "roll 1", "roll 5"))
    roll, toll, gift = (
        found[text]
        for text in ("Baker rolls 5 for its toll.", "The purse goes from 9 to 6.", "The purse goes from 6 to 8.")
    )
    assert [one.rules[0].label for one in (roll, toll, gift)] == ["T", "T", "U"]
    assert facts(roll) == ["the toll die is 5"]
    assert {"the purse is 9", "the toll die is 5"} <= set(facts(toll))
    assert "the purse is 6" in facts(gift)


def test_a_loss_is_given_with_the_battle_that_led_to_it(skirmish):
    book = skirmish('rule S "x"\n    begin at combat\n        place Able in 0302\n        place Yoke in 0303\n')
    game = play(kwdsl.Game.new(book, dice="manual"), "attack Yoke with Able", "roll 5")
    loss = answers(game)["Yoke is routed."]
    assert loss.story == ("Able attacks Yoke in 0303.", "Red rolls 5 on the 1:1 column: routed.")
    assert loss.rules[0].label == "6"

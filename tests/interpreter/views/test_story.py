"""The log's sentences and events."""

import pytest
from support import play, random_game

import kwdsl
from kwdsl_interpreter.views.wording import FAILED

CLOSE = 'rule S "x"\n    begin at combat\n        place Able in 0302\n        place Yoke in 0303\n'


def told(game, side="referee", since=0):
    return [sentence.text for entry in game.log(side, since=since) for sentence in entry.story]


def manual(book):
    return kwdsl.Game.new(book, dice="manual")


def test_a_battle_is_told_with_its_roll_and_its_news(skirmish):
    game = play(manual(skirmish(f"{CLOSE}    waive 8\n")), "attack Yoke with Able", "roll 5")
    assert told(game) == ["Able attacks Yoke in 0303.", "Red rolls 5 on the 1:1 column: routed.", "Yoke is routed."]
    last = game.log()[-1]
    assert [(one.news, one.turn, one.phase, one.rule) for one in last.story] == [
        (False, "Turn 1", ("Combat",), "6"),
        (True, "Turn 1", ("Combat",), "6"),
    ]
    assert [event.model_dump() for event in last.events[:3]] == [
        {"kind": "rolled", "name": "die", "dice": "1d6", "value": 5},
        {"kind": "fought", "places": ("0303",)},
        {"kind": "moved", "pieces": ("Yoke",), "path": ("0303", "casualties")},
    ]


def test_a_battle_that_ends_the_game_is_still_reported(skirmish):
    game = play(manual(skirmish(CLOSE)), "attack Yoke with Able", "roll 5")
    assert told(game, since=1)[-2:] == ["Yoke is routed.", "Red wins."]
    assert game.log()[-1].events[-1].model_dump() == {"kind": "ended", "winner": "red", "winners": ("red",)}


def test_a_state_is_told_with_its_old_and_new_values_in_the_phase_where_it_changes(skirmish):
    book = skirmish("""
        rule M "x"
            state side.morale: number = 3
            before combat when side is red: set red.morale to 1
        describe side.morale: news "{side}'s morale falls from {old} to {new}."
        describe game: heading "Day {turn}"
    """)
    (entry,) = manual(book).do("done").log()
    assert [(one.text, one.turn, one.phase) for one in entry.story] == [
        ("Red's morale falls from 3 to 1.", "Day 1", ("Combat",))
    ]
    assert [event.model_dump() for event in entry.events[:2]] == [
        {"kind": "changed", "subject": "red", "name": "morale", "old": 3, "new": 1},
        {"kind": "began", "phase": ("Combat",)},
    ]


def test_what_is_skipped_or_cancelled_is_not_told(skirmish):
    book = skirmish("""
        rule S "x"
            skip combat when side is red
            before move: cancel move
        describe combat, move
            log "It begins."
            report "It is over."
    """)
    game = manual(book)
    game = game.do(next(game.state.actions()))
    assert [text for text in told(game.do("done")) if text.startswith("It ")] == []


def test_a_variant_without_sentences_has_its_effects_told_plainly(skirmish):
    book = skirmish(
        'rule M "x"\n    state mood: number = 0\n    action cheer: set mood to 2\n    offer cheer in movement\n'
    )
    assert told(manual(book).do("cheer")) == ["Red plays `cheer`.", "Mood: 0 → 2."]


def test_a_move_is_one_event_with_its_whole_path(skirmish):
    game = manual(skirmish('rule S "x"\n    begin at movement: place Able in 0101\n'))
    (moved,) = (one for one in game.do("move Able to 0103 via 0102").log()[0].events if one.kind == "moved")
    assert (moved.pieces, moved.path) == (("Able",), ("0101", "0102", "0103"))


@pytest.mark.parametrize("name", kwdsl.games())
def test_the_events_are_enough_to_follow_every_piece(name):
    game = random_game(name, next(iter(kwdsl.load(name).scenarios)))
    start, end = (game.at(count).view("referee") for count in (0, len(game.actions)))
    pieces = {piece.name: {"place": piece.place} for piece in start.pieces}
    log = game.log("referee")
    for event in (event for entry in log for event in entry.events):
        if event.kind == "moved":
            for piece in event.pieces:
                assert pieces.setdefault(piece, {"place": None})["place"] == event.path[0]
                pieces[piece]["place"] = event.path[-1]
    assert {piece.name: piece.place for piece in end.pieces if piece.place} == {
        name: piece["place"] for name, piece in pieces.items() if piece["place"]
    }
    assert [one.text for entry in log for one in entry.story if FAILED in one.text] == []


def test_a_die_in_an_entry_handler_can_be_described(skirmish):
    book = skirmish("""
        rule M "x"
            after unit enters hex when within move: roll mine_die on d6
        describe mine_die: log "{unit} tests for mines in {hex}: {mine_die}."
    """)
    assert told(play(manual(book), "move Able to 0101", "roll 3"))[-1] == "Able tests for mines in 0101: 3."


def test_a_long_set_up_is_told_in_a_sentence_for_each_side():
    game = play(kwdsl.Game.new(kwdsl.load("drive-on-pyongyang"), seed=1), "done")
    told = [sentence.text for entry in game.log("coalition") for sentence in entry.story]
    assert sum("take up their ready-made positions" in text for text in told) == 2
    assert len(" ".join(told)) < 800

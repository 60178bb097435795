"""What examples cannot say: what stays secret, how answers read, and that the sheets fit together."""

import csv

import pytest
from support import ROOT, flat, play

import kwdsl

FOLDER = ROOT / "rulebooks" / "fire-and-ice"
LOW = ("1a", "1b", "1c", "1d", "1e", "3a")
HIGH = ("5b", "3c", "5a", "3b", "1c", "3a")
ATTACK = ("done", "activate NK-HQ-I", "activate NK-3", "done", "move NK-3 to 2544")
CHITS = ("draw Prepared-4", "draw Prepared-5", "draw Prepared-6", "keep Prepared-4", "done")


def opened(objectives=LOW):
    game = kwdsl.Game.new(kwdsl.load("fire-and-ice"), dice="manual")
    return play(game, *(f"draw Communist-Objective-{name}" for name in objectives))


def passed_until(game, phase):
    while phase not in game.state.view().phase:
        game = game.do("done")
    return game


def known_to(game, side):
    questions = ("2549.objectives", "2549.objectives.worth", "objective_pool(communist)", "aims(communist)")
    sums = (f"sum of objective.worth for objective in {among}" for among in questions[2:])
    traces = ("new_objective", "Communist-Objective-5a.place", "(first of 2549.objectives).place")
    return (
        game.log(side),
        game.state.view(side),
        [str(game.why(question, side=side)) for question in (*questions, *sums, *traces)],
    )


@pytest.mark.parametrize("side", ["un", "communist"])
def test_face_down_objectives_leave_no_trace_of_their_worth(side):
    def seen(objectives, placed):
        declared = play(opened(objectives), *ATTACK, "attack 2644 with NK-3 as prepared", *CHITS)
        fought = play(declared, "resolve 2644", "done", "roll 3", "roll 4", "give up all")
        checking = passed_until(fought, "Victory Point Check")
        ended = play(checking, "place objective in 2449", f"draw Communist-Objective-{placed}")
        return (
            [known_to(game, side) for game in (opened(objectives), declared, ended)],
            str(declared.state.odds("resolve 2644", side=side)),
            [str(checking.why(text, side=side)) for text in ("claim objectives", "place objective in 2549")],
        )

    assert seen(LOW, "5a") == seen(HIGH, "1a")


def test_the_referee_can_tell_those_games_apart():
    assert [opened(names).why("aims(communist).worth", side="referee").value for names in (LOW, HIGH)] == [
        [1, 3],
        [1, 3, 5],
    ]

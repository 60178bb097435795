"""A run of secret actions shows as one."""

import pytest
from support import ROOT, play

import kwdsl
from kwdsl.record.game import numbering
from kwdsl.service import Service
from kwdsl.service.seats import Seat

MARCHES = "move NK-45 to 3812", "move NK-5, NK-24 to 0709"


@pytest.fixture(scope="module")
def night():
    return kwdsl.Game.new(kwdsl.load(ROOT / "examples/variants/ebb-and-flow/hidden-movement.kw"), dice="manual")


def lines(game, side, since=0):
    return [(entry.number, entry.action) for entry in game.log(side, since=since)]


def test_the_enemy_cannot_count_hidden_moves(night):
    few, many = (play(night, *MARCHES[:count], "move C-189 to 2115", "done") for count in (1, 2))
    assert lines(many, "un") == [(1, "move in secret"), (2, "move C-189 to 2115"), (3, "done")]
    assert few.log("un") == many.log("un")
    assert few.why("2115.control", side="un") == many.why("2115.control", side="un")
    assert [number for number, _ in lines(many, "communist")] == [1, 2, 3, 4]


def test_a_run_is_not_counted_until_it_is_over_and_then_comes_whole(night):
    game = play(night, *MARCHES)
    assert (lines(game, "un"), numbering(game, "un").count) == ([], 0)
    assert lines(game.do("done"), "un", since=1) == [(1, "move in secret"), (2, "done")]


def test_counts_map_both_ways(night):
    game = play(night, *MARCHES, "done")
    un = numbering(game, "un")
    assert ([un.seen(count) for count in range(4)], [un.true(count) for count in (0, 1, 2, -1)]) == (
        [0, 0, 1, 2],
        [0, 2, 3, 2],
    )
    with pytest.raises(kwdsl.UsageError, match="the game has 2 actions"):
        un.true(3)
    assert numbering(game, "communist").count == numbering(game, "referee").count == 3


def test_the_numbers_follow_an_undo(night):
    game = play(night, *MARCHES, "done")
    assert numbering(game, "un").count == 2
    assert lines(game.undo().undo().do("move C-189 to 2115"), "un") == [
        (1, "move in secret"),
        (2, "move C-189 to 2115"),
    ]


def test_a_seats_revision_stands_still_during_a_run(night, tmp_path):
    saved = Service(tmp_path).store.add(night, dict.fromkeys(night.book.sides, "link"), None)
    revisions = []
    for action in (*MARCHES, "done"):
        version = saved.save(saved.current().game.do(action), over=saved.current())
        revisions.append(Seat.at(saved, version.seating.sides["un"]).revision)
    assert revisions[0] == revisions[1] != revisions[2]


def test_only_the_count_of_an_action_can_be_hidden(skirmish):
    with pytest.raises(kwdsl.RulebookError, match="move is an action, so only its count can be hidden"):
        skirmish('rule H1 "x"\n    hide path of move from red')

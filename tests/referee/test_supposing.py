"""Supposing edits and actions."""

import pytest
from support import SKIRMISH

import kwdsl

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


def test_a_side_that_can_be_kept_in_the_dark_is_refused_even_while_it_sees_all(write):
    start = kwdsl.load(write("v.kw", f'variant "V" of "{SKIRMISH}"\n{HIDDEN}')).start()
    with pytest.raises(kwdsl.UsageError, match="Rule S can hide things from red"):
        start.suppose("place Able in 0402")
    for side in ("blue", "referee"):
        assert start.suppose("place Able in 0402", side=side).ask("Able.hex", side).value == "0402"

import re

import pytest

from kwdsl.cli.display import forces
from kwdsl.picture import position


def angles(view):
    found = ((name, re.search(r"rotate\((\d+)\)", counter)) for name, counter in position(view).counters.items())
    return {name: int(turn[1]) for name, turn in found if turn}


def test_a_counter_turns_to_its_facing_unless_that_is_hidden_or_it_is_off_the_map(skirmish):
    book = skirmish(
        """
        rule F1 "Companies face a hexside, which Red does not see of Blue's."
            state unit.facing: direction = southwest
            hide facing of unit from red when unit.side is blue
            before movement: place Baker in casualties
        """
    )
    assert angles(book.start().view("referee")) == {"Able": 240, "Yoke": 240, "Zebra": 240}
    assert angles(book.start().view("red")) == {"Able": 240}
    assert "Able(3)↙" in forces(book.start().view("red")) and forces(book.start().view("red")).count("↙") == 1


@pytest.mark.parametrize(
    ("traits", "angle"),
    [("flat hexes, even columns lower", 120), ("pointy hexes, even rows right", 150), ("squares", 135)],
)
def test_a_look_can_give_the_facing(skirmish, traits, angle):
    book = skirmish(
        f"""
        rule F1 "Another grid."
            replace board of {traits}
        show unit as "In line" with facing southeast when unit is Able
        """
    )
    assert angles(book.start().view("referee")) == {"Able": angle}

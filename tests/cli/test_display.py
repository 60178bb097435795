import re

import pytest
from support import SKIRMISH


@pytest.mark.parametrize("sides", [("allies", "axis"), ("us", "uk", "ussr", "spain", "sweden")])
def test_each_side_has_its_own_letter_on_the_map(run, write, sides):
    rows = "".join(f"        | u{side} | {side} |\n" for side in sides)
    places = "".join(f"        place u{side} in 0{column}01\n" for column, side in enumerate(sides, 1))
    rules = f"""game "G"
language 1
sides {", ".join(sides)}
rule 1 "Components."
    board of squares labelled "xxyy" sized 5 by 1
    piece unit
        side: side
        | id | side |
{rows}    action wait
    sequence
{places}        {sides[0]} must wait
"""
    run("new", write("g.kw", rules), "g.json")
    shown = run("show", "g.json")
    key = {side: letter for letter, side in re.findall(r"(\w)2 = two (\w+) pieces", shown)}
    assert len(set(key.values())) == len(sides)
    assert " ".join(f"{key[side]}1" for side in sides) in shown


def test_a_form_comes_with_an_example_that_can_be_played(run):
    (example,) = re.findall(r"For example: `(move [^`]+)`", run("new", SKIRMISH, "game.json"))
    assert example in run("show", "game.json") and "For example" not in run("show", "game.json", "--side", "blue")
    run("do", "game.json", example)

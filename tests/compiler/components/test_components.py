"""Pieces that carry pieces, tables in several parts, and routes of an exact length."""

import pytest
from support import flat, play

import kwdsl

GUNS = """
    rule H1 "Guns go with companies."
        piece gun from "guns.csv"
        carry gun on unit
        before movement when turn is 1 and side is red: place Gun on Able
        action drop(gun) reads "drop {gun}"
            place gun in gun.hex
        offer drop in movement
"""

HOP = """
    rule H1 "A company may hop exactly two hexes."
        route hopping(unit) from unit.hex exactly 2
        forbid hopping when to is 0201
        action hop(unit, path: path along hopping(unit)) reads "hop {unit} to {path}"
            move unit along path
        offer hop in movement
"""


def value(state, expression):
    return state.ask(expression, side="referee").value


def test_cargo_goes_with_its_carrier_until_it_is_put_down(skirmish):
    state = skirmish(GUNS, guns="id\nGun\nSpare\n").start()
    assert (value(state, "Able.guns"), value(state, "Gun.hex"), value(state, "Baker.guns")) == (["Gun"], "0102", [])
    assert value(state.apply("move Able to 0201"), "Gun.hex") == "0201"
    left = play(state, "drop Gun", "move Able to 0201")
    assert (value(left, "Gun.hex"), value(left, "Gun.carrier"), value(left, "Able.guns")) == ("0102", None, [])


@pytest.mark.parametrize(
    ("clause", "message"),
    [
        ("carry unit on gun", "would let one unit carry another"),
        ("carry gun on unit", "already carries each gun"),
        ("after move: place Able on Baker", "Nothing carries a unit"),
        ("after move: set Gun.carrier to Able", "changed with `place` or `move`"),
    ],
)
def test_wrong_carrying_is_refused(skirmish, clause, message):
    with pytest.raises(kwdsl.RulebookError, match=message):
        skirmish(f"{GUNS}        {clause}\n", guns="id\nGun\n")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("open,1,1\n,2,1\nwoods,1,1\n", "The row for woods and 2 should come next"),
        ("open,1,1\n,2,1\nwoods,2,1\n,1,1\n", "The row for woods and 1 should come next"),
        ("open,1,1\nwoods,1,1\nwoods,1,1\n", "This row is a repeat"),
        ("open,1,1\n,2,1\n", "no row for woods"),
    ],
)
def test_every_part_of_a_table_has_the_same_rows(skirmish, rows, message):
    with pytest.raises(kwdsl.RulebookError, match=message):
        skirmish('rule H1 "x"\n    table t by terrain and die from "t.csv"\n', t=f"terrain,die,hits\n{rows}")


def test_a_cell_of_a_table_in_parts_is_explained_by_every_key(skirmish):
    book = skirmish(
        'rule H1 "x"\n    table t by terrain and die from "t.csv"\n',
        t="terrain,die,hits\nopen,1,5\n,2+,6\nwoods,1,7\n,2+,8\n",
    )
    assert "t gives 8 at terrain woods, die 2+, column hits" in flat(book.start().ask("t[woods, 4]"))


def test_a_route_of_exact_length_goes_the_long_way_to_a_neighbour(skirmish):
    state = skirmish(HOP).start()
    # From 0102 the first step is to 0101, 0103 or 0202. Only 0101 and 0201 touch, so 0101 is out of reach.
    ends = {choice.word for choice in state.choices("hop Able to")}
    assert ends == {"0103", "0104", "0202", "0203", "0302", "0303"}
    assert "0102 → 0202 → 0103" in flat(state.why("hop Able to 0103"))
    assert "Barred from 0102 to 0201" in flat(state.why("hop Able to 0101"))
    for text in ("hop Able to 0103 directly", "hop Able to 0102 via 0103", "hop Able to 0504"):
        assert "exactly 2 hexes" in flat(state.why(text))


SHELLS = """
    rule H1 "Each side has two shells a phase."
        state side.shells: number = 2 until end of movement
        action fire
            set actor.shells to actor.shells - 1
        offer fire in movement
        forbid fire when actor.shells is 0
"""


def test_each_side_has_its_own_state(skirmish):
    game = play(kwdsl.Game.new(skirmish(SHELLS)), "fire", "fire")
    tracks = game.state.view().tracks
    assert (tracks["red.shells"], tracks["blue.shells"], game.state.why("fire").legal) == (0, 2, False)
    assert [effect.text for effect in game.log()[-1].effects] == ["Red shells: 1 → 0"]
    assert "2 → 1 by rule H1" in flat(game.why("red.shells"))
    assert "→" not in flat(game.why("blue.shells"))


def test_a_heading_may_be_a_word_in_capitals_or_share_a_name_with_a_number(skirmish):
    rules = """
        rule H1 "Grades."
            kind grade: A, B
            table pay
                | grade | turn | bonus |
                | A     | 5    | 6     |
                | B     | 7    | 8     |
            define total = sum of pay[grade, turn] for grade
    """
    assert value(skirmish(rules).start(), "total") == 12

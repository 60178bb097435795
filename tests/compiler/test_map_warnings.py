"""`warn of`: the expected places are worked out from the drawings here, and from the bundled map's own sheet."""

import pytest

from kwdsl import RulebookError
from kwdsl.authoring.check import check

GAME = """game "Mine"
sides red, blue
rule 1 "The map."
    kind terrain: clear, sea
    kind country: east, west
    kind border: river, road, frontier
    board of {shape} labelled "xxyy" sized 8 by 8
        terrain: terrain = clear
        country: country = east
        | hex | terrain | country |
{hexes}
    hexsides of border
        | through | hex_a | hex_b | features |
{sides}
    sequence
        phase "Only": red wins
{warn}
"""
FLAT = "flat hexes, even columns lower"
WEST = [f"0{column}0{row} | | west" for column in (1, 2) for row in range(1, 9)]


@pytest.fixture
def warnings(write):
    def of(warn, sides=(), hexes=(), shape=FLAT):
        rows = {"hexes": hexes or ["0101 | |"], "sides": sides or ["0707 0708 | | | road"]}
        text = {name: "\n".join(f"        | {row} |" for row in given) for name, given in rows.items()}
        found = check(write("game.kw", GAME.format(shape=shape, warn=warn, **text)))
        return [one.message for one in found if not one.message.startswith("No rule uses")]

    return of


def bank(feature, rows, without=()):
    """Between columns 2 and 3. Column 2 is the lower, so each of its hexes faces its own row and the next."""
    pairs = [(f"020{row}", f"030{other}") for row in rows for other in (row, row + 1) if other <= 8]
    return [f"| {a} | {b} | {feature}" for a, b in pairs if (a, b) not in without]


def test_a_river_is_warned_of_only_where_it_is_broken(warnings):
    warn, whole = "warn of gaps in river along hexsides", range(1, 9)
    assert warnings(warn, bank("river", whole)) == []
    assert warnings(warn, bank("river", range(1, 5))) == []
    assert warnings(warn, bank("river", whole, [("0204", "0305")])) == ["The river has a gap between 0204 and 0305."]
    (long,) = warnings(warn, bank("river", (1, 2, 3, 5, 6, 7, 8)))
    assert "between 0204 and 0304" in long and "between 0204 and 0305" in long


def test_a_river_may_end_at_the_coast_but_not_just_short_of_it(warnings):
    warn, sea = "warn of gaps in river along hexsides unless from is sea", ["0206 | sea |", "0306 | sea |"]
    assert warnings(warn, bank("river", (3, 4, 5), [("0205", "0306")]), sea) == []
    assert warnings(warn, bank("river", (3, 4)), sea) == ["The river has a gap between 0205 and 0305."]


def test_a_river_on_squares(warnings):
    sides = [f"| 020{row} | 030{row} | river" for row in (1, 2, 3, 5, 6, 7, 8)]
    found = warnings("warn of gaps in river along hexsides", sides, shape="squares")
    assert found == ["The river has a gap between 0204 and 0304."]


def test_a_road_with_a_gap(warnings):
    warn, north = "warn of gaps in road through hexes", "0401 0402 0403 | | | road"
    assert warnings(warn, [north, "0403 0404 0405 | | | road"]) == []
    assert warnings(warn, [north, "0404 0405 | | | road"]) == ["The road has a gap between 0403 and 0404."]
    assert warnings(f"{warn}\nwarn of nothing at {{0403}}", [north, "0404 0405 | | | road"]) == []


def test_a_border_must_run_wherever_the_attribute_changes_and_nowhere_else(warnings):
    warn, whole = "warn of gaps in frontier dividing country", range(1, 9)
    assert warnings(warn, bank("frontier", whole), WEST) == []
    assert warnings(warn, [*bank("frontier", whole, [("0202", "0302")]), "| 0505 | 0506 | frontier"], WEST) == [
        "The frontier runs between 0505 and 0506, which have the same country.",
        "There is no frontier between 0202 and 0302, which differ in country.",
    ]
    assert warnings(warn, hexes=WEST)[-1].startswith("There is no") and len(warnings(warn, hexes=WEST)) == 11


def test_land_that_is_cut_off(warnings):
    warn = "warn of islands in (each hex where hex is not sea) parted by river"
    assert warnings(warn, hexes=["0201 | sea |"]) == []
    assert warnings(warn, ["| 0101 | 0102 | river"], ["0201 | sea |"]) == ["0101 is cut off from the rest of the land."]


@pytest.mark.parametrize(
    ("warn", "message"),
    [
        ("warn of gaps in rivr along hexsides", "no feature of a hexside named rivr"),
        ("warn of gaps in frontier dividing nation", "no attribute of a hex named nation"),
        ("warn of gaps in frontier dividing country when 1 / 0 is 1", "zero"),
    ],
)
def test_a_faulty_clause_is_an_error(warnings, warn, message):
    with pytest.raises(RulebookError, match=message):
        warnings(warn, hexes=WEST)


def test_a_variant_that_breaks_a_bundled_river_is_told_in_its_own_file(write):
    text = (
        'variant "Mine" of ebb-and-flow\nextend hexsides\n    | hex_a | hex_b | features |\n    | 2115 | 2215 | - |\n'
    )
    (warning,) = check(write("mine.kw", text))
    assert (warning.message, warning.line) == ("The river has a gap between 2115 and 2215.", 2)
    assert warning.file.endswith("mine.kw")

"""Maps from VASSAL modules. The expected names and centres are worked out from VASSAL's formulas."""

import io
from itertools import product

import pytest
from support import SKIRMISH
from vmods import PICTURE, board, grid, tag, vmod

import kwdsl
from kwdsl.authoring.maps import map_of
from kwdsl.picture.printed import read_fit, read_image
from kwdsl.workshop.vassal.boards import board_of
from kwdsl.workshop.vassal.module import Module

OBLIQUE = "ObliqueHexGridNumbering"
SQUARES = tag(
    "SquareGrid", tag("SquareGridNumbering", hType="A", hOff=0, vLeading=0, vDescend=True), x0=20, y0=20, dx=40, dy=40
)


def taken(inner, number=0):
    """The board's declaration, the centre of each hex by its label, and the notes."""
    found = Module(io.BytesIO(vmod(board(inner)))).grids[number]
    made = board_of(found)
    centres = {label: found.geometry.centre(one.c, one.r) for label, one in made.hexes.items()}
    return made.declaration, centres, " ".join(made.notes)


def assert_lies_as_in_the_module(write, declaration, centres, pixels):
    """`pixels` is the size of a step east and south in the compiled board's coordinates."""
    write("hexes.csv", "hex\n" + "".join(f'"{label}"\n' for label in centres))
    rules = write("g.kw", f'game "G"\nsides a, b\nrule 1 "The map."\n    board of {declaration} from "hexes.csv"\n')
    hexes = map_of(rules).hexes
    assert {one.name for one in hexes} == set(centres)
    assert len({(centres[h.name][0] - h.x * pixels[0], centres[h.name][1] - h.y * pixels[1]) for h in hexes}) == 1


# The picture is 400 by 330, so maxColumns is floor(400/60 + 1/2) = 7 and maxRows is floor(330/52 + 1/2) = 6.
CASES = [
    (grid(stagger=False), 'flat hexes, even columns lower labelled "xxyy"', {"0101": (30, 30), "0201": (82, 60)}),
    (grid(), 'flat hexes, odd columns lower labelled "xxyy"', {"0101": (30, 30), "0202": (82, 60)}),
    (
        grid(stagger=False, hDescend=True, vDescend=True, first="V", sep="."),
        'flat hexes, odd columns lower, columns run west, rows run north labelled "yy.xx"',
        {"07.08": (30, 30), "05.07": (82, 180)},
    ),
    (grid(True, stagger=False), 'pointy hexes, even rows right labelled "yyxx"', {"0101": (30, 30), "0203": (180, 82)}),
    (
        grid(True, vDescend=True),
        'pointy hexes, odd rows right, rows run north labelled "yyxx"',
        {"0701": (30, 30), "0602": (60, 82)},
    ),
    (
        grid(stagger=False, hType="A", hOff=24, vLeading=0),
        'flat hexes, even columns lower, letters run AA BB labelled "Ay"',
        {"Y1": (30, 30), "Z1": (82, 60), "AA1": (134, 30), "BB2": (186, 120)},
    ),
    (
        grid(stagger=False, vType="A", vOff=0, first="V", hLeading=0),
        'flat hexes, even columns lower labelled "Ax"',
        {"A1": (30, 30), "C2": (82, 180)},
    ),
    (grid(kind=OBLIQUE), 'flat hexes, rows slant northeast labelled "xxyy"', {"0302": (134, 30), "0403": (186, 60)}),
    (
        grid(kind=OBLIQUE, stagger=False, vOff=10),
        'flat hexes, rows slant southeast labelled "xxyy"',
        {"0111": (30, 30), "0211": (82, 60), "0310": (134, 30)},
    ),
    (
        grid(stagger=False, hOff=97),
        'flat hexes, even columns lower labelled "xyy"',
        {"9701": (30, 30), "10001": (186, 60)},
    ),
    (
        grid(stagger=False, hLeading=0, vLeading=0, vOff=0, sep="."),
        'flat hexes, even columns lower labelled "x.y"',
        {"1.0": (30, 30), "2.1": (82, 120)},
    ),
    (
        grid(stagger=False, locationFormat="N$row$-$column$"),
        'flat hexes, even columns lower labelled "Nyy-xx"',
        {"N01-02": (82, 60)},
    ),
    (SQUARES, 'squares, rows run north labelled "Ay"', {"A9": (20, 20), "C8": (100, 60)}),  # maxRows is 8.
]


@pytest.mark.parametrize("inner, declaration, some", CASES, ids=[case[1] for case in CASES])
def test_hexes_keep_their_names_and_places(write, inner, declaration, some):
    found, centres, notes = taken(inner)
    assert (found, notes) == (declaration, "") and some.items() <= centres.items()
    steps = {"flat": (52, 30), "poin": (30, 52), "squa": (40, 40)}[declaration[:4]]
    assert_lies_as_in_the_module(write, found, centres, steps)


def test_every_mix_of_stagger_and_direction():
    for sideways, stagger, west, north, offset in product((False, True), (False, True), (0, 1), (0, 1), (1, 2)):
        inner = grid(sideways, stagger=stagger, hDescend=bool(west), vDescend=bool(north), hOff=offset)
        parity = "odd" if ((not stagger) + offset + (6 * north if sideways else 7 * west)) % 2 else "even"
        traits = [f"pointy hexes, {parity} rows right" if sideways else f"flat hexes, {parity} columns lower"]
        traits += ["columns run west"] * west + ["rows run north"] * north
        assert taken(inner)[0] == f'{", ".join(traits)} labelled "{"yyxx" if sideways else "xxyy"}"'


@pytest.mark.parametrize(
    "inner, label, centre, note",
    [
        (grid(stagger=False, hOff=-1), "0001", (82, 60), "because their numbers are negative: 5 hexes"),
        (grid(stagger=False, hType="A", vType="A", hOff=0, vOff=0), "0203", (82, 180), "its AA is 0101 here"),
        (grid(stagger=False, hLeading=0, vLeading=0, hOff=9, vOff=9), "1009", (82, 60), "its 99 is 0909 here"),
        (grid(stagger=False, sep='" '), "0201", (82, 60), "cannot have the module's form of name"),
        (grid(kind=None), "0201", (82, 60), "does not number these hexes"),
        (grid(hOff=-30), "0201", (82, 60), "Most of the module's numbers are negative"),
    ],
)
def test_names_that_a_board_cannot_have_are_changed_and_told(write, inner, label, centre, note):
    declaration, centres, notes = taken(inner)
    assert centres[label] == centre and note in notes
    assert_lies_as_in_the_module(write, declaration, centres, (52, 30))


def zone(name, left, right, *inner, **more):
    return tag("Zone", *inner, name=name, path=f"{left},0;{right},0;{right},200;{left},200", **more)


def test_grids_within_zones():
    west, east = zone("West", 0, 100, grid(stagger=False)), zone("East", 100, 200, grid(stagger=False))
    inset = zone("Inset", 280, 400, grid(stagger=False, vDescend=True))
    zoned = tag("ZonedGrid", zone("Track", 0, 50), west, east, inset)
    titles = [one.title for one in Module(io.BytesIO(vmod(board(zoned)))).grids]
    assert titles == ["Main: West, East", "Main: Inset"]
    assert sorted(taken(zoned)[1]) == [f"0{column}0{row}" for column in (2, 3, 4) for row in (1, 2, 3)]
    assert taken(zoned, 1)[1]["0605"] == (290, 60)  # The zone is 200 high, so maxRows is 4.


def test_the_command_makes_a_game_that_plays_on_the_fitted_picture(run, write, tmp_path):
    main = tag(
        "ZonedGrid", zone("Map", 0, 200, useParentGrid=True), zone("Turns", 320, 400), grid(stagger=False, sep=",")
    )
    write("Hill 60.vmod", vmod(board(SQUARES, name="Chart"), board(main), description="buildFile"))
    said = " ".join(run("import", "Hill 60.vmod").split())
    for words in ("holds no terrain", "are left out: Turns", "1. Main (32 hexes), taken", "2. Chart (80 squares)"):
        assert words in said
    assert "has no errors." in run("check", "hill-60")
    book, fit = kwdsl.load("hill-60"), read_fit(tmp_path / "hill-60")
    assert book.title == "Hill <60>" and book.start().actor == "red" and read_image(tmp_path / "hill-60") == PICTURE
    assert len(fit.centres) == 4 and not fit.shared and fit.centres["01,01"] == [30, 30]
    assert "already holds rules" in run("import", "Hill 60.vmod", status=2)
    assert "It has 1 for Main" in run("import", "Hill 60.vmod", "--board", 3, status=2)
    run("import", "Hill 60.vmod", "chart", "--board", 2)
    assert kwdsl.load("chart").start().actor == "red"


def test_a_picture_goes_under_a_map_that_is_numbered_alike(run, write, tmp_path):
    write("m.vmod", vmod(board(grid(hOff=40), name="Other"), board(grid(stagger=False))))
    found = run("import", "m.vmod", "mine", "--onto", SKIRMISH, "--json")
    assert "that of Main. It shows 20 of the map's 20 hexes" in found["notes"][0]
    corners = {"0101": [30, 30], "0104": [30, 210], "0501": [238, 30], "0504": [238, 210]}
    assert read_fit(tmp_path / "mine").centres == corners and kwdsl.load("mine").title == "Skirmish"

    write("m.vmod", vmod(board(grid(stagger=True))))
    assert "Add --force" in run("import", "m.vmod", "--onto", "mine", status=2)
    assert "elsewhere than the map does" in run("import", "m.vmod", "--onto", "mine", "--force", "--json")["notes"][1]
    write("m.vmod", vmod(board(grid(hOff=40))))
    assert "clicking four hexes" in run("import", "m.vmod", "--onto", "mine", "--force", "--json")["notes"][0]
    assert read_fit(tmp_path / "mine").centres == {}


@pytest.mark.parametrize(
    "make, message",
    [
        (lambda: b"not a module", "is not a ZIP archive"),
        (lambda: vmod(description="other.xml"), "has no buildFile.xml"),
        (lambda: vmod(board()), "No board in this module has a grid"),
        (lambda: vmod(board(grid()), prolog='<!DOCTYPE a [<!ENTITY e SYSTEM "secret.png">]>'), "declares XML entities"),
        (lambda: vmod(board(grid(), image="../secret.png")), "its picture ../secret.png is not in the module"),
        (lambda: vmod(board(grid()), files={"images/map.png": "<svg/>"}), "is not a PNG, JPEG"),
        (lambda: vmod(board(grid()), files={"images/map.png": b"\xff\xd8\xff"}), "is damaged"),
        (lambda: vmod(files={"buildFile.xml": bytes(41_000_000)}), "larger than 40 MB"),
        (lambda: vmod(board(tag("HexGrid", dx="NaN"))), "its dx is not a sensible number"),
        (lambda: vmod(board(tag("HexGrid", dx=0.01))), "under two pixels"),
        (lambda: vmod(tag("Board", tag("HexGrid", dy=4), width=9000, height=9000)), "over 40,000 hexes"),
    ],
)
def test_a_module_that_cannot_be_taken_says_why_and_writes_nothing(run, write, tmp_path, make, message):
    write("secret.png", PICTURE)
    write("in/m.vmod", make())
    assert message in run("import", "in/m.vmod", status=2)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in", "secret.png"]


def test_no_name_in_a_module_is_used_as_a_path(run, write, tmp_path):
    write("m.vmod", vmod(board(grid(), image="../../x.png"), files={"images/../../x.png": PICTURE}))
    run("import", "m.vmod", "deep/game")
    assert [path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*.png")] == ["deep/game/map-picture.png"]

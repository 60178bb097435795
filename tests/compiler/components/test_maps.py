"""Boards as they are printed, maps in characters, lists of hexes, and maps of points and areas."""

import re
from xml.etree import ElementTree

import pytest
from support import ROOT, flat

import kwdsl
from kwdsl.authoring.examples.suite import run_examples
from kwdsl.authoring.formatter import formatted
from kwdsl.picture import excerpt, layers, position, svg, thumbnail

HEADING = 'game "Mine"\nsides red, blue\n'
PLAY = '\nrule 99 "Play."\n    action go(to: hex) reads "go {to}"\n    sequence: red must go\n'
PAGE = re.findall(r"^```kw game\n(.*?)^```", (ROOT / "docs/maps.md").read_text(encoding="utf-8"), re.M | re.S)
FLAT = "board of flat hexes, even columns lower"
TOWNS = """board of points
        worth: number = 1
        | hex         | column | row |
        | York        | 3      | 0   |
        | New York    | 6      | 1   |
        | King's Lynn | 7      | 4   |
        | Oxford      | 3      | 3   |
        | London      | 3      | 7   |
        | 3rd Isle    | 0      | 1   |
    links of border
        | through                       | hex_a | hex_b            | features |
        | York Oxford London            |       |                  | road     |
        | New York, King's Lynn, London |       |                  | river    |
        |                               | York  | New York, London |          |"""
ARMY = """
rule 2 "An army marches three links, and takes what it enters."
    piece unit
        side: side
        start: hex
        | id     | side | start       |
        | Rupert | red  | King's Lynn |
        | London | blue | London      |
    state hex.control: side
    route march(unit) from unit.hex within 3
    action move(unit, path: path along march(unit)) reads "move {unit} to {path}": move unit along path
    after unit enters hex: set hex.control to unit.side
    sequence
        for unit in units: place unit in unit.start
        red may move repeatedly
"""


@pytest.fixture
def game(write):
    """A rulebook whose board's clause starts on line 5."""

    def written(board, rest=PLAY, hexes=""):
        write("hexes.csv", "hex\n" + "".join(f'"{label}"\n' for label in hexes.split()))
        return write("game.kw", f'{HEADING}rule 1 "The map."\n    kind border: road, river\n    {board}\n{rest}')

    return written


@pytest.mark.parametrize("text", PAGE, ids=range(len(PAGE)))
def test_the_examples_of_the_manual_pass_and_are_laid_out_as_fmt_would(write, text):
    results = run_examples(write("game.kw", HEADING + text + PLAY))
    assert ([str(one.failure) for one in results.examples if one.failure], results.passed) == ([], 1)
    assert formatted(text) == text


@pytest.mark.parametrize(
    ("board", "hexes", "truth"),
    [
        (f'{FLAT}, letters run AA BB labelled "ay"', "Y1 Z1 AA1 BB1", "distance(Y1, BB1) is 3"),
        (f'{FLAT}, letters run AA BB labelled "ay"', "A1 ZZ1 AAA1", "AAA1.column is 53"),
        (f'{FLAT}, letters run AA AB labelled "ay"', "Y1 AB1 BB1", "distance(Y1, AB1) is 3 and BB1.column is 54"),
        (
            'board of pointy hexes, even rows right labelled "ax"',
            "A1 A2 A3 B1 B2 B3 C1 C2 C3",
            "neighbours(B2) is {A2, A3, B1, B3, C2, C3}",
        ),
        (
            'board of flat hexes, rows slant northeast labelled "ay"',
            "C3 C4 C5 D3 D4 D5 E3 E4 E5",
            "neighbours(D4) is {C3, C4, D3, D5, E4, E5} and toward(D4, northeast) is E4 and E5.row is 5",
        ),
        ('board of flat hexes, rows slant southeast labelled "ay"', "D4 E4", "direction(D4, E4) is southeast"),
        ('board of pointy hexes, columns slant southwest labelled "ax"', "D4 E4", "direction(D4, E4) is southwest"),
        (
            'board of pointy hexes, columns slant southeast, rows run north labelled "ax"',
            "D4 E4",
            "direction(E4, D4) is southeast and E4.column is 4 and E4.row is 5",
        ),
        (
            'board of flat hexes, rows count half hexes labelled "ay"',
            "A1 A3 A5 B2 B4 C1 C3 C5",
            "neighbours(B2) is {A1, A3, B4, C1, C3} and distance(A1, A5) is 2",
        ),
        ('board of pointy hexes, columns count half hexes labelled "ax"', "A1 A3 B2", "direction(A1, A3) is east"),
        (
            f'{FLAT} labelled "sxxyy" with "B0101" at "A0301"',
            "A0101 A0201 B0101 B0201",
            "count of hexes is 4 and neighbours(B0101) is {A0201, B0201} and distance(A0101, B0201) is 3",
        ),
        (
            f'{FLAT} labelled "say" with "2A1" at "1D1"',
            "1C1 1C2 2A1 2B1",
            "neighbours('2A1') is {'1C1', '1C2', '2B1'} and direction('2A1', '2B1') is southeast and '2B1'.row is 2",
        ),
        (f'{FLAT} labelled "Axxyy"', "A0101 A0201", "distance(A0101, A0201) is 1"),
        (f'{FLAT} labelled "x,y"', "1,1 1,2 2,1", "neighbours('1,1') is {'1,2', '2,1'}"),
    ],
)
def test_a_printed_numbering_gives_the_printed_neighbours(game, board, hexes, truth):
    state = kwdsl.load(game(f'{board} from "hexes.csv"', hexes=hexes)).start()
    assert state.ask(truth).value is True
    assert sorted(action.text for action in state.actions()) == sorted(f"go {label}" for label in hexes.split())
    assert all(state.why(f"go {label}").legal for label in hexes.split())


def test_sized_writes_the_letters_and_skips_the_half_hexes(game):
    def labels(board):
        return {one.name for one in kwdsl.load(game(board)).start().view().hexes}

    assert labels('board of squares, letters run AA BB labelled "Ay" sized 28 by 1') >= {"A1", "Z1", "AA1", "BB1"}
    assert labels('board of flat hexes, rows count half hexes labelled "ay" sized 2 by 3') == {"a1", "a3", "b2"}


def test_a_drawing_has_north_at_the_top_whichever_way_the_rows_run(game):
    board = (
        'board of squares, rows run north labelled "ay"\n        height: number = 0\n        height drawn as "12" "3-"'
    )
    view = kwdsl.load(game(board)).start().view()
    assert {one.name: one.attributes["height"] for one in view.hexes} == {"a2": 1, "b2": 2, "a1": 3}


def test_a_river_has_every_hexside_between_its_banks_and_no_other(game):
    rows = "| hex_a | hex_b | features |\n        | 0101 0102 | 201, 202 | river |"
    view = (
        kwdsl.load(game(f'{FLAT} labelled "xxyy" sized 3 by 3\n    hexsides of border\n        {rows}')).start().view()
    )
    assert [side.hexes for side in view.hexsides] == [("0101", "0201"), ("0102", "0201"), ("0102", "0202")]


DRAWN = f'{FLAT} labelled "xxyy"\n        ground: border = road\n        ground drawn as\n            '
SIDES = f'{FLAT} labelled "xxyy" sized 4 by 4\n    hexsides of border\n        '
SPOTS = "board of areas\n        | hex | column | row |\n        | Kent | 1 | 1 |\n        "


@pytest.mark.parametrize(
    ("board", "where", "message"),
    [
        (DRAWN + '". . r"\n            ". x ."\n            where "r" is river', (9, 16), '"x" is not in the key'),
        (DRAWN + '". . ."\n            ". ."', (9, 13), "This row has 2 characters, and the first has 3"),
        (DRAWN + '"r" where "r" is rivver', (8, 30), "Did you mean river?"),
        (DRAWN + '"r" where "r" is river, "r" is road', (8, 37), "in the key twice"),
        (DRAWN.replace("ground drawn", "grund drawn") + '"."', (7, 9), "Did you mean ground?"),
        (SIDES + "| through | features |\n        | 0101 0102 0104 | road |", (8, 21), "0102 and 0104 do not share"),
        (SIDES + "| through | features |\n        | 0101 0109 | road |", (8, 16), "0109 is not a known hex"),
        (SIDES + "| hex_a | hex_b | features |\n        | 0101 0104 | 0201 | river |", (8, 16), "0104 touches no hex"),
        (f'{FLAT} labelled "ay" sized 27 by 2', (5, 59), "add `letters run AA AB` or `letters run AA BB`"),
        (f'{FLAT}, letters run AA BB labelled "ay"\n        | hex |\n        | AB1 |', (7, 11), "letters run AA BB"),
        (
            'board of flat hexes, rows count half hexes labelled "ay"\n        | hex |\n        | A1 |\n        | A2 |',
            (8, 11),
            "A2 is half a hex out of step with A1",
        ),
        (f'{FLAT} labelled "sxxyy" with "B0101" at "A0201" sized 2 by 2', (5, 86), "B0101 lies on top of A0201"),
        (f'{FLAT} labelled "sxxyy" with "B0101" at "A0301", "C0101" at "D0101"', (5, 98), "Sheet D has no place"),
        (f'{FLAT} labelled "xxyy" with "B0101" at "A0301"', (5, 54), 'as in "sxxyy"'),
        (f"{FLAT} sized 2 by 2", (5, 14), "does not say how it is labelled"),
        (SPOTS + "| Essex | 1 | 1 |", (8, 11), "Essex lies on top of Kent"),
        (SPOTS + "| Essex | 2 |   |", (8, 25), "Essex has no row"),
        (SPOTS + "| kent | 2 | 2 |", (8, 11), "listed twice"),
        (SPOTS + "| Essex | 2 | 2 |\n    box essex", (8, 11), "already a box named Essex"),
        ('board of points labelled "xxyy" from "hexes.csv"', (5, 30), "means nothing on a board of points"),
        (TOWNS.replace("York Oxford", "York Oxfrod"), (16, 16), "Did you mean Oxford?"),
        (TOWNS.replace("New York, London", "York, London"), (18, 43), "York cannot be linked to itself"),
        (TOWNS + "\n    define line = crossed(York, London)", (19, 19), "`crossed` needs hexes or squares"),
    ],
)
def test_a_mistake_in_a_map_is_shown_at_its_line_and_column(game, board, where, message):
    with pytest.raises(kwdsl.RulebookError) as raised:
        kwdsl.load(game(board))
    first = raised.value.diagnostics[0]
    assert message in flat(first) and (first.line, first.column) == where


def test_places_are_adjacent_by_their_links_alone(game):
    state = kwdsl.load(game(TOWNS, ARMY)).start()
    assert state.ask("neighbours(York) is {New_York, Oxford, London}").value is True
    assert [state.ask(f"distance(Oxford, {to})").value for to in ("Oxford", "'King's Lynn'", "'3rd Isle'")] == [
        0,
        2,
        None,
    ]
    assert (
        state.ask(
            "London in London and London.worth is 1 and London.side is blue and road between London and Oxford"
        ).value
        is True
    )
    assert "York and London are not linked by road" in flat(state.why("road between York and London"))
    assert "no chain of links leads to 3rd Isle" in flat(state.why("move Rupert to 3rd isle"))


def test_a_name_of_several_words_is_typed_as_it_is_printed(game):
    state = kwdsl.load(game(TOWNS, ARMY)).start()
    after = state.apply("move Rupert to oxford via New York, York")
    held = {one.name for one in after.view().hexes if one.attributes["control"] == "red"}
    assert held == {"New_York", "York", "Oxford"}
    assert after.suppose("place Rupert in King's Lynn").ask("Rupert.hex").value == "Kings_Lynn"
    assert all(state.why(action.text).legal for action in state.actions())


def test_a_variant_moves_a_place_and_changes_links_and_diff_says_so(game, write, run):
    game(TOWNS, ARMY)
    write(
        "v.kw",
        """
        variant "V" of "game.kw"
        rule H1 "The isle is nearer, and has a ferry."
            extend board
                | hex      | column |
                | 3rd Isle | 1      |
            extend links
                | hex_a | hex_b    | features |
                | York  | 3rd Isle |          |
                | York  | London   | -        |
        """,
    )
    cells = {(one["row"], one["old"], one["new"]) for one in run("diff", "v.kw", "--json")["cells"]}
    assert cells == {("3rd_Isle", "0", "1"), ("York-3rd_Isle", None, "plain"), ("York-London", "plain", None)}


@pytest.mark.parametrize("board", [TOWNS, DRAWN + '". r" "r -" where "r" is river'], ids=["points", "drawn"])
def test_an_exported_map_reads_back_the_same(game, run, board):
    before = kwdsl.load(path := game(board)).start().view()
    run("variant", path, "copy.kw", "--export", "all")
    after = kwdsl.load("copy.kw").start().view()
    assert 'extend board from "copy-map.csv"' in (path.parent / "copy.kw").read_text(encoding="utf-8")
    assert (after.hexes, after.hexsides, after.titles) == (before.hexes, before.hexsides, before.titles)


@pytest.mark.parametrize("shape", ["points", "areas"])
def test_the_picture_has_the_names_the_links_and_who_holds_each_place(game, shape):
    view = kwdsl.load(game(TOWNS.replace("points", shape), ARMY)).start().apply("move Rupert to New York").view()
    board, key = layers(view), [caption for caption, _ in position(view).key]
    assert len(board.links) == 6 and ("York", "London") in board.links
    assert board.centres["York"][0] == board.centres["London"][0] < board.centres["New_York"][0]
    assert set(board.outlines) == (set(board.centres) if shape == "areas" else set())
    assert {"road", "river", "control: red"} <= set(key)
    assert set(key) & {"link", "adjacent", "not adjacent"} == (
        {"link"} if shape == "points" else {"adjacent", "not adjacent"}
    )
    for picture in (svg(view), thumbnail([view]), excerpt(view, ["York"], []).svg):
        assert {"King's Lynn", "New York", "3rd Isle"} <= set(ElementTree.fromstring(picture).itertext())


def test_a_map_is_drawn_before_the_game_has_a_sequence(game, run):
    path = game(TOWNS, 'show hex as "Worth" with badge hex.worth\n')
    assert "Oxford [worth 1] → York (road), London (road)\n" in run("map", path)
    assert {"Oxford", "Worth"} <= set(ElementTree.fromstring(run("map", path, "--svg")).itertext())
    assert "has no map" in run("map", game("box nowhere"), status=2)


def test_the_text_map_of_a_lettered_board_is_headed_by_labels(game, run):
    lines = run("map", game('board of pointy hexes, even rows right labelled "Ax" sized 2 by 2', "")).splitlines()
    assert [line.split() for line in lines[:3]] == [["A1", "A2"], ["A1", ".", "."], ["B1", ".", "."]]


def test_the_new_words_are_still_free_as_names(game):
    rest = """
rule 2 "x"
    piece link
        drawn: truth = yes
        at: number = 1
        | id |
        | L1 |
    define links = 2
    define crossed(hex) = hex.row
    define opposite(side) = enemy(side)
show link as "A piece" with badge link.at when link is drawn
"""
    state = kwdsl.load(game(f'{FLAT} labelled "xxyy" sized 2 by 2', rest + PLAY)).start()
    assert state.ask("crossed(0102) is links and opposite(red) is blue and L1 is drawn").value is True

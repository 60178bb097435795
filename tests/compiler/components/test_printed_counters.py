"""Counters and maps as games print them: designations, marked numbers, and changes to single cells."""

import pytest
from support import SKIRMISH, play

import kwdsl
from kwdsl.authoring import export
from kwdsl.authoring.check import check
from kwdsl.compiler.load.files import gather
from kwdsl.compiler.pipeline import compile_sources
from kwdsl.picture.looks import of_map

UNITS = "id,side,strength,start\nII/44,red,3,0101\n9 Pz,red,5,0402\n9 Pz Gren,red,1,0401\n1-Line,blue,1,0504\n"
MORE = 'extend piece unit from "more.csv"\n'
MARKS = MORE + "".join(
    f'    {name}: truth marked "{mark}" on strength\n'
    for name, mark in (("fixed", "()"), ("elite", "*"), ("best", "**"))
)


def values(state, *questions):
    return [state.ask(one, side="referee").value for one in questions]


@pytest.fixture
def warnings(tmp_path):
    """Those about the variant that `skirmish` last wrote."""
    return lambda: "\n".join(map(str, check(tmp_path / "v.kw")))


def test_designations_are_typed_shown_and_recorded_as_printed(skirmish, tmp_path):
    game = kwdsl.Game.new(skirmish(MORE, more=UNITS), dice="manual")
    assert {"II/44", "9 Pz", "9 Pz Gren"} <= {choice.word for choice in game.state.choices("move")}
    game = play(game, "move ii/44 to 0201", "move '9 pz gren' to 0501", "done")
    assert [choice.word for choice in game.state.choices("attack Yoke with 9 Pz")] == ["9 Pz Gren"]
    game.do("attack Yoke with 9 Pz 9 Pz Gren").save(tmp_path / "game.json")
    opened = kwdsl.Game.open(tmp_path / "game.json")
    assert list(opened.actions)[::3] == ["move II/44 to 0201", "attack Yoke with 9 Pz, 9 Pz Gren"]
    assert values(opened.state, "II/44.hex", "9 Pz.strength + '9 Pz Gren'.strength", "1-Line.hex") == [
        "0201",
        6,
        "0504",
    ]
    assert opened.why("9 Pz.strength").value == 5


def test_a_comma_settles_where_an_id_ends(skirmish):
    rules = """
        rule H1 "Parades."
            action parade(force: set of unit in fielded(actor), n: number in 1 to 2) reads "parade {force} at {n}"
                for unit in force: place unit in casualties
            offer parade in movement
            after parade: draw chosen from {'AT 1', '9 Pz'}
    """
    ids = "".join(f"{name},red,1,0101\n" for name in ("9", "Pz", "9 Pz", "AT 1"))
    state = skirmish(rules + f"        {MORE}", more=f"id,side,strength,start\n{ids}").start()
    for typed, force in (("9, Pz", ["9", "Pz"]), ("9 Pz", ["9 Pz"]), ("Pz, AT 1", ["Pz", "AT 1"])):
        after = play(state, f"parade {typed} at 1", "draw 9 Pz")
        assert values(after, "each unit where unit in casualties") == [force]


def test_a_rule_names_a_designation_in_single_quotes(skirmish, run, tmp_path):
    rule = "rule H1 \"x\"\n    forbid move when unit is '9 Pz' or unit in {'II/44', 'King's  Own'}\n"
    state = skirmish(MORE + rule, more=UNITS + "King's Own,red,1,0104\n").start()
    assert {choice.word for choice in state.choices("move")} == {"Able", "Baker", "9 Pz Gren"}
    run("fmt", tmp_path / "v.kw")
    assert "'King's  Own'" in (tmp_path / "v.kw").read_text(encoding="utf-8")


@pytest.mark.parametrize("written", ['"9 Pz"', "9 Pz", "2Pz"])
def test_an_id_without_its_quotes_gets_a_hint(skirmish, written):
    with pytest.raises(kwdsl.RulebookError, match="id in single quotes"):
        skirmish(f'{MORE}rule H1 "x"\n    after move: place {written} in 0101', more=UNITS)


def test_a_cell_lists_designations_and_an_export_reads_back(skirmish, tmp_path):
    rules = MORE + "    friends: set of unit\n    | id | friends |\n    | Able | 9 Pz, II/44 Baker |\n"
    assert values(skirmish(rules, more=UNITS).start(), "Able.friends") == [["Baker", "II/44", "9 Pz"]]
    exported = export.as_csv(export.sheet_rows(compile_sources(gather(tmp_path / "v.kw")).program, "unit"))
    state = skirmish(MORE + "    friends: set of unit\n", more=exported).start()
    assert values(state, "Able.friends") == [["Baker", "II/44", "9 Pz"]]


HIDE = 'rule H1 "x"\n    hide all but side, place of unit from enemy(unit.side)\n'
TARGET = 'rule H1 "x"\n    action rate(unit, n: number in 1 to 3) reads "rate {unit} {n}"\n'


def test_a_hidden_designation_goes_by_its_handle(skirmish):
    state = skirmish(MORE + HIDE, more=UNITS).start()
    assert "0402/1" in {piece.name for piece in state.view("blue").pieces}
    for text in ("9 Pz.hex", "'II/44'.hex", "move 9 Pz to 0403"):
        assert state.why(text, side="blue").verdict == "unknown"


@pytest.mark.parametrize(
    ("rules", "id_", "message"),
    [
        (HIDE, "0101/2", "also how a hidden piece is named"),
        (TARGET, "Able 2", "In the action rate, Able 2 could also be the piece Able and then 2"),
        ("", "Able to", "In the action move, Able to could also be"),
        ("", '"1,2"', "has no comma"),
    ],
)
def test_an_id_that_could_be_misread_is_refused(skirmish, rules, id_, message):
    with pytest.raises(kwdsl.RulebookError, match=message):
        skirmish(MORE + rules, more=f"id,side,strength,start\n{id_},red,1,0101\n")


def test_a_number_and_its_marks_are_read_apart(skirmish, tmp_path):
    state = skirmish(MARKS, more='id,strength\nAble,(4)*\nBaker,6**\nYoke,"*0,5"\n').start()
    asked = (
        "2 * Yoke.strength",
        "Able.strength",
        "each unit where unit is fixed",
        "each unit where unit.elite",
        "Baker.best",
    )
    assert values(state, *asked) == [1, 4, ["Able"], ["Able", "Yoke"], True]
    exported = export.as_csv(export.sheet_rows(compile_sources(gather(tmp_path / "v.kw")).program, "unit"))
    assert values(skirmish(MARKS, more=exported).start(), *asked) == values(state, *asked)
    later = skirmish(MARKS + "    | id | strength |\n    | Able | 2 |\n", more="id,strength\nAble,(4)\n").start()
    assert values(later, "Able.strength", "Able.fixed") == [2, False]


@pytest.mark.parametrize(("cell", "mark"), [("(4)", "()"), ("[9]", "[]"), ("6*", "*"), ("R2", "R")])
def test_an_undeclared_mark_gets_the_declaration_that_reads_it(skirmish, cell, mark):
    with pytest.raises(kwdsl.RulebookError) as caught:
        skirmish(MORE, more=f"id,strength\nAble,{cell}\n")
    declaration = caught.value.diagnostics[0].help.split("`")[1]
    assert f'marked "{mark}" on strength' in declaration
    assert values(skirmish(f"{MORE}    {declaration}\n").start(), "Able.special") == [True]


def test_brackets_that_a_spreadsheet_made_a_minus_are_warned_of(skirmish, warnings):
    skirmish(MARKS, more="id,strength\nAble,-4\n")
    assert "-4 is what a spreadsheet makes of (4)" in warnings()


@pytest.mark.parametrize(
    ("attribute", "message"),
    [
        ('a: number marked "*" on strength', "its type is truth"),
        ('a: truth marked "(4)" on strength', "cannot be a mark"),
        ('a: truth marked "*" on strenght', "Did you mean strength"),
        ('a: truth marked "*" on side', "Only a number can bear a mark"),
        ('a: truth marked "*" on strength = yes', "needs no default"),
    ],
)
def test_a_wrong_mark_is_refused(skirmish, attribute, message):
    with pytest.raises(kwdsl.RulebookError, match=message):
        skirmish(f"extend piece unit\n    {attribute}\n")


@pytest.mark.parametrize(
    "row", ["Total,,9,", "TOTAL:,,9,", "Total red,,=SUM(C2:C3),", ",,9,", ",Totals,10,", "합계,,9,"]
)
def test_a_row_of_totals_is_ignored_with_a_warning(skirmish, warnings, row):
    book = skirmish(MORE, more=f"id,side,strength,start\nAble,,4,\nBaker,,5,\n{row}\n")
    assert values(book.start(), "count of units") == [4]
    assert "more.csv:4:" in warnings() and "looks like totals" in warnings()


@pytest.mark.parametrize("row", ["All are printed values,", ",7"])
def test_a_remark_under_the_counters_is_no_piece(skirmish, row):
    with pytest.raises(kwdsl.RulebookError, match=r"more.csv:3:(?s:.*)delete it"):
        skirmish(MORE, more=f"id,strength\nAble,4\n{row}\n")


def test_a_korean_sheet_is_read(skirmish):
    book = skirmish(
        'extend board from "more.csv"\n    name: text = ""', more="hex,name\r\n0101,서울\r\n".encode("cp949")
    )
    assert values(book.start().apply("move Able to 서울"), "Able.hex") == ["0101"]


@pytest.mark.parametrize("dash", ["-", "–", "nothing"])
def test_a_dash_clears_a_cell(skirmish, dash):
    rules = f"""
        extend board
            name: text = ""
            note: text = "plain"
            depth: number = 1
            port: truth = no
            near: set of side
            | hex  | name | note | depth | port | near  |
            | 0101 | York | Old  | 3     | yes  | red   |
        extend board
            | hex  | name   | note   | depth  | port   | near   |
            | 0101 | {dash} | {dash} | {dash} | {dash} | {dash} |
    """
    asked = (f"0101.{name}" for name in ("name", "note", "depth", "port", "near"))
    assert values(skirmish(rules).start(), *asked) == ["", None, None, False, []]


def test_a_dash_that_changes_no_earlier_row_is_a_text(skirmish):
    assert values(skirmish("piece gun\n    code: text\n    | id | code |\n    | G | - |").start(), "G.code") == ["-"]


@pytest.mark.parametrize(
    ("cell", "features", "warning"),
    [
        ("+road", ("road", "stream"), ""),
        ("+ road, -stream", ("road",), ""),
        ("road stream", ("road", "stream"), ""),
        ("-stream", None, ""),
        ("-road", ("stream",), "no road to take away"),
        ("road", ("road",), "takes away the hexside's stream"),
    ],
)
def test_one_feature_of_a_hexside_is_added_or_taken_away(skirmish, warnings, cell, features, warning):
    rows = f"    | hex_a | hex_b | features |\n    | 0302 | 0202 | {cell} |\n"
    view = skirmish(f"extend kind border with road\nextend hexsides\n{rows}").start().view()
    assert {side.hexes: side.features for side in view.hexsides}.get(("0202", "0302")) == features
    assert warning in warnings() and bool(warning) == ("hexside" in warnings())


def test_a_new_feature_is_drawn_beside_those_that_have_looks(write):
    rows = "    | hex_a | hex_b | features |\n    | 2115 | 2215 | +road |\n"
    book = kwdsl.load(
        write("v.kw", f'variant "V" of ebb-and-flow\nextend kind border with road\nextend hexsides\n{rows}')
    )
    looks = {look.caption: look.members for look in of_map(book.start().view()) if look.subject == "hexside"}
    assert list(looks) == ["All-sea hexside", "River", "38th Parallel", "road"]
    assert looks["road"] == ("2115 2215",) and "2115 2215" in looks["River"]


def test_a_board_is_listed_in_rows(write):
    text = (SKIRMISH / "game.kw").read_text(encoding="utf-8").partition("rule 1")[0]
    text += 'rule 1 "x"\n    sequence\n        nobody wins\n    board of squares labelled "xxyy"\n        name: text\n'
    with pytest.raises(kwdsl.RulebookError, match="The board has no hexes"):
        kwdsl.load(write("g.kw", text))
    book = kwdsl.load(
        write("g.kw", text + "        | hex | name |\n        | 0101 | York |\n        | 0102 | Hull |\n")
    )
    assert values(book.start(), "hexes", "0102.name") == [["0101", "0102"], "Hull"]


def test_an_id_that_looks_like_a_subtraction_needs_no_quotes(skirmish):
    units = "id,side,strength,start\n1-Line,blue,1,0504\n"
    rules = 'extend piece unit from "more.csv"\nrule H1 "x"\n    before movement: place 1-Line in 0404\n'
    assert skirmish(rules, more=units).start().ask("1-Line.hex").value == "0404"

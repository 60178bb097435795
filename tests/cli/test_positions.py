"""Setting up a position from the shell, and asking about it."""

import pytest
from support import SKIRMISH, flat

import kwdsl


def value(expression):
    return kwdsl.Game.open("t.json").state.ask(expression, "referee").value


def test_an_attack_between_two_columns_is_set_up_and_answered(run):
    """Rules 5.7, 10.8, 10.9 and 10.21: +7 uses +5, rough and overcast cancel, and a 1 is 0/2."""
    run("new", "ebb-and-flow", "t.json", "--empty", "--dice", "manual")
    run("edit", "t.json", "begin at combat_phase when turn is 6 and side is communist", "set sky to overcast")
    run("edit", "t.json", "place C-29, C-31, C-35 in 2215", "set C-35.losses to 2", "place ROK-1 in 2116")
    run("do", "t.json", "attack 2116 with C-29, C-31, C-35")
    run("do", "t.json", "roll 1")
    asked = ("differential", "shifts", "column", "result", "owed", "2215.control")
    answers = [run("why", "t.json", one, "--json")["value"] for one in asked]
    assert answers == [7, 0, "+5", "0/2", 1, "communist"]


def test_a_broken_invariant_needs_force_and_is_repeated_until_it_is_mended(run):
    run("new", SKIRMISH, "t.json")
    run("new", SKIRMISH, "sent.json")
    assert "Add --force." in run("edit", "t.json", "place", "Baker", "in", "0102", status=1)
    assert kwdsl.Game.open("t.json").actions == ()
    run("edit", "t.json", "place Baker in 0102", "--force")
    assert "breaks rule 5" in run("why", "t.json", "turn")
    assert "1 new edit of the position, at action 1" in flat(run("verify", "t.json", "--extends", "sent.json"))
    assert "Took back: edit: place Baker in 0102" in run("undo", "t.json")
    assert "breaks" not in run("why", "t.json", "turn")


def test_edits_come_from_a_file_and_its_mistakes_have_their_lines(run, write):
    run("new", SKIRMISH, "t.json", "--empty")
    bad = write("bad.txt", "# Red\nplace Able in 0101\n\nplace Bakr in 0102\n")
    assert "bad.txt:4: " in run("edit", "t.json", "--from", bad, status=2)
    run("edit", "t.json", "--from", write("good.txt", "place Able in 0101  # it's; here\n"), "place Yoke in 0201")
    assert [value(f"{name}.hex") for name in ("Able", "Baker", "Yoke")] == ["0101", None, "0201"]


def test_a_sheet_is_read_as_a_spreadsheet_saves_it(run, tmp_path):
    run("new", "ebb-and-flow", "t.json", "--empty")
    rows = "Piece;Hex;Losses;Control\r\n;2115;;un\r\nc-35;2115;2;\r\n;;;\r\nC-29;802;;\r\n"
    (tmp_path / "table.csv").write_bytes(rows.encode("utf-8-sig"))
    run("edit", "t.json", "--from", "table.csv")
    assert [value(one) for one in ("C-35.hex", "C-35.losses", "2115.control", "C-29.hex")] == ["2115", 2, "un", "0802"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("piece,hx\nAble,0101", "t.csv:1: No state of a piece or hex is named hx. Did you mean hex?"),
        ("piece,hex\nAbel,0101", "t.csv:2: There is no piece named Abel. Did you mean Able?"),
        ("piece,hex\nAble,0909", "t.csv:2: There is no hex 0909"),
        ("piece,hex\nAble,0101,3", "t.csv:2: This row has a cell under no heading."),
        ('piece,hex\nAble,"0101; set turn to 2"', "t.csv:2: A cell holds one value"),
        ("", "There is no edit to make."),
    ],
)
def test_a_bad_sheet_names_its_row(run, write, rows, message):
    run("new", SKIRMISH, "t.json")
    assert message in run("edit", "t.json", "--from", write("t.csv", rows), status=2)


def test_each_question_takes_suppositions_and_saves_nothing(run, tmp_path):
    run("new", SKIRMISH, "t.json")
    before = (tmp_path / "t.json").read_bytes()
    closing = ("--suppose", "place Able in 0402", "--suppose", "done")
    assert "3 against 1" in run("odds", "t.json", "attack Yoke with Able", *closing)
    assert "Yoke" in run("moves", "t.json", "attack", *closing)
    assert "Combat" in run("show", "t.json", *closing)
    fought = (*closing, "--suppose", "attack Yoke with Able", "--suppose", "roll 6")
    assert run("why", "t.json", "result", *fought, "--json")["value"] == "routed"
    assert "breaks rule 5" in run("why", "t.json", "turn", "--suppose", "place Baker in 0102")
    assert (tmp_path / "t.json").read_bytes() == before


def test_a_carried_piece_goes_on_its_carrier(run, write):
    rule = 'rule G "Guns."\n    piece gun from "guns.csv"\n        side: side\n    carry gun on unit\n'
    write("guns/guns.csv", "id,side\nBertha,red\n")
    run("new", write("guns/variant.kw", f'variant "Guns" of "{SKIRMISH}"\n{rule}'), "t.json")
    assert "Nothing carries Bertha" in run("edit", "t.json", "place Bertha in 0101", status=1)
    run("edit", "t.json", "--from", write("t.csv", "piece,hex\nBertha,Able\nAble,0201\n"))
    assert (value("Bertha.carrier"), value("Bertha.hex")) == ("Able", "0201")


@pytest.mark.parametrize("game", kwdsl.games())
def test_each_game_starts_empty_with_no_rule_broken(run, game):
    assert "breaks rule" not in run("new", game, "t.json", "--empty", "--dice", "manual")
    view = kwdsl.Game.open("t.json").state.view("referee")
    assert {piece.place for piece in view.pieces}.isdisjoint(one.name for one in view.hexes)

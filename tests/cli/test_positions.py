"""Setting up a position from the shell, and asking about it."""

import pytest
from support import SKIRMISH, flat

import kwdsl


def value(expression):
    return kwdsl.Game.open("t.json").state.ask(expression, "referee").value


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


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ("remove C-29", "`place PIECE in nothing`"),
        ("place C-29 at 2115", "Write `place PIECE, PIECE in HEX`"),
        ("begin at Combat Phase", "its title in lower case"),
        ("begin at lunch", "movement_phase"),
        (
            "begin at combat_phase when turn is 99",
            "The first is `begin at combat_phase when turn is 1 and side",
        ),
        ("set C-29.steps to 1", "losses"),
        ("set rain to yes", "The game's states are"),
        ("set 2115.terrain to rough", "--export all"),
        ("place C-29 in Seoul", "Seoul is more than one hex"),
        ("note that C-29 in 2115", "Only a deed can be noted."),
        ("note that C-29 did eliminate this phase", "No rule looks back on this."),
        ("note that move happened this game", "The rules ask about `this phase`."),
        ("note that C-29 did move this battle", "No battle is under way"),
    ],
)
def test_an_edit_as_a_player_might_say_it_is_told_how_to_write_it(run, edit, message):
    run("new", "ebb-and-flow", "t.json")
    assert message in flat(run("edit", "t.json", edit, status=2))


def test_a_hex_goes_by_its_name_and_a_unit_may_have_moved_already(run):
    """Inchon is 1822, by rule 2.2."""
    run("new", "ebb-and-flow", "t.json", "--empty")
    run("edit", "t.json", "place ROK-1 in inchon", "place C-29 in 1015")
    assert value("ROK-1.hex") == "1822" and "is legal" in run("why", "t.json", "move C-29 to 1016")
    run("edit", "t.json", "note that C-29 did move this phase")
    assert "already" in run("why", "t.json", "move C-29 to 1016", status=1)


def test_an_export_is_ready_to_use_and_overwrites_nothing(run, tmp_path):
    run("init", "mine")
    run("new", "mine", "t.json", "--empty")
    run("edit", "t.json", "place Able in 0302", "place Yoke in 0303", "begin at combat when turn is 2")
    assert "kwdsl new out/ambush.kw game.json" in run("export", "t.json", "out/ambush.kw", "--as", "scenario")
    assert "Combat" in run("new", "out/ambush.kw", "game.json")
    question = ("--as", "example", "attack", "Yoke", "with", "Baker")
    before = (tmp_path / "out/ambush.kw").read_bytes()
    assert "already exists" in run("export", "t.json", "out/ambush.kw", *question, status=2)
    assert "ends in .kw" in run("export", "t.json", "t.json", *question, "--force", status=2)
    assert (tmp_path / "out/ambush.kw").read_bytes() == before
    run("export", "t.json", "out/ambush.kw", *question, "--force")
    assert "1 passed" in run("test", "out/ambush.kw", "--own")


def test_unknown_odds_say_how_to_guess(run):
    run("new", "ebb-and-flow", "t.json")
    assert "You can guess" in run("odds", "t.json", "attack 2314 with C-179")
    assert "6 against 22" in run("odds", "t.json", "attack 2314 with C-179", "--suppose", "set defence_strength to 22")

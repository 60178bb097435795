"""Tables as games print them, and as spreadsheets hold them."""

import lzma
from fractions import Fraction
from pathlib import Path

import pytest

import kwdsl
from kwdsl.compiler.load.files import gather
from kwdsl.compiler.pipeline import compile_sources

GAME = """
    game "Sample"
    language 1
    sides red, blue
    rule 1 "The table."
        board of squares labelled "xxyy" sized 2 by 2
        kind outcome: lost, held, won
        table crt {rounding} from "crt.csv"
        define result(die: number, n: number) = {use}
        action wait
        sequence
            red must wait
"""


@pytest.fixture
def table(write):
    """Compiles a game with this sheet. Gives the table, and the warnings about the sheets."""

    def compiled(sheet, rounding="rounding down", use="crt[die, n]", extension=None):
        write("crt.csv", sheet)
        more = '        extend table crt from "more.csv"\n' if extension and write("more.csv", extension) else ""
        found = compile_sources(
            gather(write("sample.kw", GAME.format(rounding=rounding, use=use) + more)), examples=True
        )
        return found.program.tables["crt"], [str(one) for one in found.warnings if one.file.endswith(".csv")]

    return compiled


def headed(headings):
    return f"die;{headings}\n1-6;{';'.join('won' for _ in headings.split(';'))}\n"


def ranges(text):
    """`1 2..3 4..` as the ranges of an axis."""
    ends = (part.split("..") if ".." in part else (part, part) for part in text.split())
    return tuple(tuple(Fraction(end) if end else None for end in pair) for pair in ends)


@pytest.mark.parametrize(
    ("headings", "wanted"),
    [
        ("1, 2;3, 4;5 or 6", "1..2 3..4 5..6"),
        ("1,2,3;4,5;6", "1..3 4..5 6"),
        ("-4,-3;-2,-1;0", "-4..-3 -2..-1 0"),
        ("0,5;1;1,5;2", "1/2 1 3/2 2"),
        ("4;4,5;5", "4 9/2 5"),
        ("0,01;0,25;0,5", "1/100 1/4 1/2"),
        ("1-2;3-4;5-6", "1..2 3..4 5..6"),
        ("1-1;2-3", "1 2..3"),
        ("1-2;1-1;2-1", "1/2 1 2"),
        ("1-4;1-3;1-2", "1/4 1/3 1/2"),
        ("1–3 or less;2–3;1.5–1;6–1+", "..1/3 2/3 3/2 6.."),
        ("1 to 2;1 to 1;3 to 1", "1/2 1 3"),
        ("1:1;1,5:1;2½:1", "1 3/2 5/2"),
        ("1;1½;2", "1 3/2 2"),
        ("0-99%;100-199%;200%+", "0..0.99 1..1.99 2.."),
        ("≤49%;50%-99%;100 %;150% or more", "..0.49 0.5..0.99 1 1.5.."),
    ],
)
def test_headings_are_read_together(table, headings, wanted):
    found, warnings = table(headed(headings))
    assert (found.columns.ranges, warnings) == (ranges(wanted), [])
    assert found.columns.headings == tuple(headings.split(";"))


@pytest.mark.parametrize(
    ("headings", "wanted"),
    [("1,2;3,4;5,6", "1..2 3..4 5..6"), ("-2,3;-1;0,1", "-3..-2 -1 0..1"), ("0-49%;50%+", "0..0.49 0.5..")],
)
def test_without_rounding_only_one_reading_fits(table, headings, wanted):
    found, warnings = table(headed(headings), rounding="")
    assert (found.columns.ranges, warnings) == (ranges(wanted), [])


@pytest.mark.parametrize(
    ("headings", "wanted", "warning"),
    [
        ("0;+1;+2,3;+4,5", "0 1 2..3 4..5", "+2,3 is read as 2 and 3, but it could be the decimal +2.3"),
        ("1,3;2,4", "1.3 2.4", "1,3 is read as the decimal 1.3, but it could mean 1 and 3"),
        ("1,2;2,3", "1.2 2.3", "1,2 is read as the decimal 1.2, but it could mean 1 and 2"),
        ("1,000;2,000", "1 2", "could be a number in the thousands"),
    ],
)
def test_where_two_readings_fit_a_warning_says_so(table, headings, wanted, warning):
    found, (said,) = table(headed(headings))
    assert found.columns.ranges == ranges(wanted) and warning in said


def test_ranges_with_a_slip_are_not_taken_for_odds(table):
    with pytest.raises(kwdsl.RulebookError, match="3-4 overlaps 1-3"):
        table(headed("1-3;3-4;5-6"))


def test_percentages_that_no_rule_looks_up_may_be_in_any_order(table):
    found, (said,) = table(headed("100%;50%"), use="1")
    assert found.columns.headings == ("100%", "50%") and "out of order" in said


def test_an_extension_is_read_with_its_table(table):
    found, _ = table('die,1-2,2-1\n"1,2",lost,lost\n"3,4",lost,lost\n', extension="die,1-1,1:2\n1-2,won,\n3-4,won,held")
    assert found.columns.headings == ("1-2", "1-1", "2-1")
    assert found.cells == (("lost", "won", "lost"), ("held", "won", "lost"))


def test_cells_keep_their_decimal_commas_and_halves(table):
    found, warnings = table("die;1;2;3;4\n1;0,5;2,3;1½;2E-01\n")
    assert (found.cells, warnings) == (((Fraction(1, 2), Fraction(23, 10), Fraction(3, 2), Fraction(1, 5)),), [])


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        ("die,1,2\n1-3,lost,hled\n4-6,held,won", r"crt.csv:2:10: error: hled is not an outcome(?s:.*)mean held\?$"),
        ("die,1,2\n1,won,hled\n2,won,wno\n3,won,won\n4,won,won", r"crt.csv:2:7: error: hled is not an outcome"),
        ("die,1,2\n1-3,10,1O\n4-6,3,4", r"crt.csv:2:8: error: 1O is not a number"),
        ("die,1,2,Notes\n1-3,won,won,See 9.1\n4-6,won,won,", r"crt.csv:1:9: (?s:.*)remarks or totals, delete it"),
        ("die,1,2,Notes\n1-3,won,won,See 9.1\n4-6,won,won,Rare", r"crt.csv:1:9: (?s:.*)remarks or totals, delete it"),
        ("die,1,2,\n1-3,won,won,See 9.1\n4-6,won,won,", r"remarks or totals, delete it"),
        ("die,1,2\n1-3,won,won,See 9.1\n4-6,won,won", r"crt.csv:2:1: (?s:.*)remark, delete it"),
        ("die,1,2\n1-3,1,2\n4-6,1,2\nTotal,2,4", r"crt.csv:4:1: (?s:.*)totals or a remark, delete it"),
        ("die,1,2\n1-3,1,2\n4-6,1,2\nAdd one in woods,,", r"crt.csv:4:1: (?s:.*)totals or a remark, delete it"),
    ],
)
def test_a_fault_is_shown_at_its_cell(table, sheet, message):
    with pytest.raises(kwdsl.RulebookError, match=message):
        table(sheet)


def test_an_odd_cell_that_no_rule_minds_is_only_warned_of(table):
    _, (said,) = table("die,result\n1-3,hled\n4-6,held", use="crt[die]")
    assert "crt.csv:2:5: warning" in said and "Did you mean held?" in said
    _, (said,) = table("die,foot,track\n1-3,1,n/a\n4-6,2,3", use="crt[die, track]")
    assert "n/a is not a number" in said


def test_a_game_played_with_misread_sheets_replays_so_until_it_is_upgraded(run, tmp_path):
    """The record has the headings `+2,3` and `1½`, a size of `1½`, a name changed to `-`, and a row of totals."""
    packed, path = Path(__file__).parents[2] / "fixtures/corrected/misread-sheets.json.xz", tmp_path / "old.json"
    path.write_bytes(lzma.decompress(packed.read_bytes()))

    def facts():
        state = kwdsl.Game.open(path).state
        return [state.ask(one).value for one in ("score", "0101.name", "2 * Able.size", "count of units")]

    assert facts() == [10 + 1, "-", 11, 3] and "kwdsl upgrade" in kwdsl.Game.open(path).notice
    run("upgrade", path, "--force")
    assert facts() == [20 + 2, "", 3, 2]

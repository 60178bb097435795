"""Sheets in .xlsx and .ods workbooks. Each cell is read as it was meant, or refused by its address."""

import datetime
import io
import json
import os
import subprocess
import sys
import zipfile

import pytest
import xlsxwriter
from calling import call
from support import ROOT, SKIRMISH

import kwdsl
from kwdsl.api.rulebook import rules_of
from kwdsl.compiler.load.workbooks import read_sheet
from kwdsl.service import Service

HEADING = f'variant "Mine" of "{SKIRMISH.as_posix()}"\nrule H1 "Mine."\n'
UNITS = '    extend piece unit from "{}"\n'
JANUARY_2 = (datetime.date(2026, 1, 2), "d-mmm")


def xlsx(merged=(), **sheets):
    """A cell is a value, or a value with its number format, or a formula with its stored value."""
    out = io.BytesIO()
    with xlsxwriter.Workbook(out, {"in_memory": True}) as book:
        for title, rows in sheets.items():
            sheet = book.add_worksheet(title.replace("_", "#"))
            for area in merged:
                sheet.merge_range(area, "", book.add_format())
            for r, row in enumerate(rows):
                for c, cell in enumerate(row):
                    if not isinstance(cell, tuple):
                        sheet.write(r, c, cell)
                    elif str(cell[0]).startswith("="):
                        sheet.write_formula(r, c, cell[0], None, cell[1])
                    else:
                        sheet.write(r, c, cell[0], book.add_format({"num_format": cell[1]}))
    return out.getvalue()


def repacked(data, name, change):
    out = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as new:
        for one in old.namelist():
            new.writestr(one, change(old.read(one)) if one == name else old.read(one))
    return out.getvalue()


def printed(book, attribute, name):
    program = rules_of(book).program
    return program.attributes[f"unit.{attribute}"].values[program.piece_index[name.casefold()]]


@pytest.fixture
def units(write):
    def loaded(data, name="units.xlsx", more=""):
        write(name.partition("#")[0], data)
        return kwdsl.load(write("mine.kw", HEADING + UNITS.format(name) + more))

    return loaded


@pytest.mark.parametrize("suffix, truth", [("ods", "1"), ("xlsx", "TRUE")])
def test_files_that_libreoffice_saved(suffix, truth):
    file = ROOT / f"tests/fixtures/workbooks/libreoffice.{suffix}"
    title, _, first, second, *rest, _ = (line.split("\t") for line in read_sheet(file, "ODD").split("\n"))
    assert title == ["Title", "", "", ""]
    assert first == ["<date 2026-01-02>", "<date 03:01:00>", "0101", "50%"]
    assert second[:2] == ["1/3", truth] and all(cell.startswith("<date ") for cell in second[2:])
    assert rest == [["x", "m", "m", '"two lines ""q"""'], ["y", "m", "m", ""], ["3", "", "1.1250", "'3.10"]]
    with pytest.raises(kwdsl.RulebookError, match="Sheet bad, cell C2: #DIV/0! is what"):
        read_sheet(file, "bad")


def test_numbers_formulas_merges_titles_and_comments(units):
    rows = [
        ["My counters", "", "", ""],
        ["Saved", JANUARY_2],
        [],
        ["id", "strength", "start", "notes"],
        ["Able", ("=2+3", 5), 101, JANUARY_2],
        ["# Not yet", ("=1/0", "#DIV/0!")],
        ["Baker", (1.125, "0.0"), "0201", "a, b; c"],
        ["Yoke", 7],
        ["Zebra"],
    ]
    book = units(xlsx(["A1:D1", "B8:B9"], Sheet1=rows, Empty=[], _notes=[["Ask Kim"]]))
    assert [printed(book, "strength", name) for name in ("Able", "Baker", "Yoke", "Zebra")] == [5, 1.125, 7, 7]
    assert rules_of(book).program.board.labels[printed(book, "start", "Able")] == "0101"


@pytest.mark.parametrize(
    "row, message",
    [
        (["Able", JANUARY_2], "cell B3: The spreadsheet has turned .* into a date or time, 2026-01-02"),
        (["Able", (46024, 56)], "cell B3: The spreadsheet has turned"),  # A Japanese Excel's format for 1-2.
        (["Able", 1, (datetime.time(3, 1), "h:mm")], "cell C3: The spreadsheet has turned .* 03:01"),
        ([JANUARY_2, 1], "cell A3: The spreadsheet has turned"),
        ([3.1, 1], "cell A3: 3.1 is stored as a number, so it may have been typed as 3.10"),
        (["Able", ("=1/0", "#DIV/0!")], "cell B3: #DIV/0! is what a spreadsheet shows"),
        ([("=A9", "#REF!"), 1], "cell A3: #REF! is what a spreadsheet shows"),
        (["Able", "=1+1"], "cell B3: This formula has no stored value"),
        (["Able", "many", 'a "b"'], "cell B3: many is not a number"),
    ],
)
def test_a_doubtful_cell_is_refused_by_its_address(units, row, message):
    with pytest.raises(kwdsl.RulebookError, match=rf"units\.xlsx:3:\d+: error: Sheet Ours, {message}"):
        units(xlsx(Ours=[[], ["id", "strength", "motto"], row]), more='        motto: text = ""\n')


def test_a_formula_with_an_empty_value_is_not_a_blank(units):
    data = xlsx(Ours=[["id", "strength"], ["Able", ("=2+3", 5)]])
    with pytest.raises(kwdsl.RulebookError, match="cell B2: This formula has no stored value"):
        units(repacked(data, "xl/worksheets/sheet1.xml", lambda xml: xml.replace(b"<v>5</v>", b"<v></v>")))


def test_a_table_heading_that_became_a_time(write):
    write("t.xlsx", xlsx(T=[["die", (datetime.time(1, 2), "h:mm"), "1:1"], ["1-6", "held", "held"]]))
    with pytest.raises(kwdsl.RulebookError, match="Sheet T, cell B1: The spreadsheet has turned"):
        kwdsl.load(write("mine.kw", f'{HEADING}    replace table results from "t.xlsx"\n'))


def test_several_sheets_must_be_told_apart(units):
    data = xlsx(Old=[["id", "strength"], ["Able", 8]], New=[["id", "strength"], ["Able", 9]], Bad=[["=1"]])
    assert printed(units(data, "units.xlsx#new"), "strength", "Able") == 9
    with pytest.raises(kwdsl.RulebookError, match=r'(?s)has the sheets Old, New, Bad.*as in "units.xlsx#Old"'):
        units(data)
    with pytest.raises(kwdsl.RulebookError, match=r"(?s)no sheet Newer.*It has Old, New, Bad"):
        units(data, "units.xlsx#Newer")


PLAIN, SHEET = xlsx(Ours=[["id", "strength"], ["Able", 9]]), "xl/worksheets/sheet1.xml"
ODS = (ROOT / "tests/fixtures/workbooks/libreoffice.ods").read_bytes()
ENTITY = b'?><!DOCTYPE x [<!ENTITY e "9">]>'
REPEATED = b'<table:table-row table:number-rows-repeated="999999999" '


@pytest.mark.parametrize(
    "name, make, message",
    [
        ("u.xlsx", lambda: PLAIN[:900], "is not a ZIP archive, or is cut short"),
        ("u.xlsx", lambda: b"id,strength\n", "is not a ZIP archive"),
        ("u.xlsx", lambda: b"\xd0\xcf\x11\xe0" + bytes(99), "has a password, or is in the old .xls format"),
        ("u.csv", lambda: PLAIN, "not plain text, but a workbook"),
        ("~$u.xlsx", lambda: b"\x03Kim", "This is a spreadsheet's lock file"),
        ("u.xlsx", lambda: xlsx(Ours=[]), "This workbook is empty"),
        ("u.xlsx", lambda: repacked(PLAIN, SHEET, lambda xml: xml[:-20]), "is damaged in its part"),
        ("u.xlsx", lambda: repacked(PLAIN, SHEET, lambda xml: xml + b" " * 41_000_000), "more than 40 MB"),
        ("u.xlsx", lambda: repacked(PLAIN, SHEET, lambda xml: xml.replace(b"?>", ENTITY)), "declares XML entities"),
        ("u.xlsx", lambda: repacked(PLAIN, SHEET, lambda xml: xml.replace(b'r="B2"', b'r="XFD99999"')), "XFD99999"),
        ("u.ods", lambda: repacked(ODS, "content.xml", lambda x: x.replace(REPEATED[:17], REPEATED, 1)), "500,000"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(units, name, make, message):
    with pytest.raises(kwdsl.RulebookError, match=message):
        units(make(), name)


def test_an_export_is_all_text_and_reads_back_the_same(run, tmp_path):
    run("variant", SKIRMISH, "mine.kw", "--export", "all", "--xlsx")
    run("variant", SKIRMISH, "copy.xlsx", "--export", "all")
    run("variant", SKIRMISH, "folder", "--export", "all", "--xlsx")
    (tmp_path / "folder/~$units.xlsx").write_bytes(b"\x03Kim")
    assert read_sheet(tmp_path / "mine.xlsx", "results").split("\n")[1] == "1-2\trepulsed\trepulsed\theld"
    with zipfile.ZipFile(tmp_path / "mine.xlsx") as archive:
        assert b'numFmtId="49"' in archive.read("xl/styles.xml") and b"<t>'" not in archive.read("xl/sharedStrings.xml")
    for variant in ("mine.kw", "copy.xlsx", "folder"):
        found = run("diff", SKIRMISH, "--variant", variant, "--effort", 0, "--json")
        assert found["rules"] and not found["cells"]


def test_a_workbook_alone_is_a_variant(write):
    rows = [["id", "strength"], ["Able", 9]]
    assert printed(kwdsl.load(SKIRMISH, [write("a/units.xlsx", xlsx(Sheet1=rows)).parent]), "strength", "Able") == 9
    with pytest.raises(kwdsl.RulebookError, match=r"(?s)goes by the name of the sheet hexs.*hexes"):
        kwdsl.load(SKIRMISH, [write("b.xlsx", xlsx(units=rows, hexs=[["hex"]]))])
    with pytest.raises(kwdsl.RulebookError, match="Both units.xlsx and more.xlsx#Units give units"):
        kwdsl.load(SKIRMISH, [write("a/more.xlsx", xlsx(Units=rows)).parent])


def saved_after(path, other):
    os.utime(path, ns=(0, other.stat().st_mtime_ns + 10**9))


@pytest.mark.parametrize("alone", [False, True])
def test_a_newer_workbook_is_never_passed_over_in_silence(write, run, caplog, alone):
    sheet = write("mine/units.csv", "id,strength\nAble,8\n")
    if not alone:
        write("mine/variant.kw", HEADING + UNITS.format("units.csv"))
    kwdsl.load(SKIRMISH, [sheet.parent])  # The cache is now warm.
    saved_after(book := write("mine/units.xlsx", PLAIN), sheet)
    assert printed(kwdsl.load(SKIRMISH, [sheet.parent]), "strength", "Able") == 8
    assert "units.xlsx is newer than units.csv, but it is units.csv that the rules read" in caplog.text
    assert run("check", SKIRMISH, "--variant", "mine").count("units.xlsx is newer") == 1
    saved_after(sheet, book)
    assert "newer" not in run("check", SKIRMISH, "--variant", "mine")
    saved_after(book, write("mine/units.csv", "id;strength\nAble;9\n"))
    assert "newer" not in run("check", SKIRMISH, "--variant", "mine")


def test_a_stray_workbook_among_csv_files_only_warns(write, run):
    write("mine/units.csv", "id,strength\nAble,8\n")
    write("mine/shopping.xlsx", PLAIN)
    assert "shopping.xlsx:1:1: warning: " in run("check", SKIRMISH, "--variant", "mine")


def test_a_served_game_notices_workbooks(write, tmp_path):
    sheet = write("games/units.csv", "id,strength\nAble,8\n")
    rules = write("games/mine.kw", HEADING + UNITS.format("units.csv"))
    service = Service(tmp_path / "games", [SKIRMISH], trust="new")
    seat = call(service, "create", game="skirmish", variants=["mine.kw"]).here
    assert not call(service, "status", seat=seat).diagnostics
    saved_after(write("games/units.xlsx", PLAIN), sheet)
    status = call(service, "status", seat=seat)
    assert (status.rules, [one.file for one in status.diagnostics]) == ("current", ["units.xlsx"])
    rules.write_text(HEADING + UNITS.format("units.xlsx"))
    assert call(service, "status", seat=seat).rules == "changed"
    write("games/units.xlsx", xlsx(Ours=[["id", "strength"], ["Able", JANUARY_2]]))
    assert "cell B2" in call(service, "status", seat=seat).diagnostics[0].message


def test_an_editor_shows_a_workbooks_fault_where_it_is_named(write):
    from lsprotocol.types import TextDocumentItem
    from pygls.workspace import Workspace

    from kwdsl.lsp.buffers import Buffers
    from kwdsl.lsp.features.diagnostics import diagnostics

    write("units.xlsx", xlsx(Ours=[["id", "strength"], ["Able", "many"]]))
    rules, workspace = write("mine.kw", HEADING + UNITS.format("units.xlsx")), Workspace(None)
    workspace.put_text_document(TextDocumentItem(rules.as_uri(), "kw", 1, rules.read_text()))
    (fault,) = diagnostics(Buffers(workspace))[rules.as_uri()]
    assert fault.range.start.line == 2 and fault.message.startswith("units.xlsx: Sheet Ours, cell B2: many is not")


def test_edits_come_from_a_workbook(run, write):
    run("new", SKIRMISH, "game.json")
    run("edit", "game.json", "--from", write("e.xlsx", xlsx(Ours=[["piece", "hex"], ["Able", 201]])))
    assert "0201" in kwdsl.Game.open("game.json").actions[-1]
    write("e.xlsx", xlsx(Ours=[["piece", "hex"], ["Able", JANUARY_2]]))
    assert "cell B2: This has become a date" in run("edit", "game.json", "--from", "e.xlsx", status=2)


def test_a_record_holds_text_and_opens_without_the_libraries(units, tmp_path):
    kwdsl.Game.new(units(PLAIN)).save(tmp_path / "game.json")
    assert "Able\\t9" in json.dumps(json.loads((tmp_path / "game.json").read_text()))
    script = """if True:
        import sys
        sys.modules.update(python_calamine=None, xlsxwriter=None)
        import kwdsl
        print(kwdsl.Game.open("game.json").book.variants)
        kwdsl.load("mine.kw")"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert "Mine" in done.stdout and "Reading a workbook needs the package python-calamine" in done.stderr

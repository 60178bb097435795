"""A save never hides what was typed into a workbook."""

import os

import pytest

from kwdsl import UsageError
from kwdsl.service import Refusal
from kwdsl.storage.workbooks.write import as_xlsx
from kwdsl.workshop.draft import Draft

RULES = 'variant "Mine" of "../skirmish"\nrule H1 "Mine."\n    extend piece unit from "{}"\n'


def test_a_sheet_with_a_newer_workbook_beside_it_is_warned_of_and_not_saved(desk):
    desk.save("write_files", texts={"variant.kw": RULES.format("units.csv"), "units.csv": "id,strength\nAble,8\n"})
    sheet, book = desk.folder / "units.csv", desk.folder / "units.xlsx"
    book.write_bytes(as_xlsx({"units": [["id", "strength"], ["Able", "9"]]}))
    os.utime(sheet, ns=(0, book.stat().st_mtime_ns - 10**9))
    assert ["is newer" in one.diagnostic.message for one in desk.ask("check").findings] == [True]
    with pytest.raises(Refusal, match="units.xlsx may hold changes that units.csv lacks"):
        desk.save("write_files", texts={"units.csv": "id,strength\nAble,7\n"})
    assert "Able,8" in sheet.read_text(encoding="utf-8")
    book.unlink()
    desk.save("write_files", texts={"units.csv": "id,strength\nAble,7\n"})
    assert "Able,7" in sheet.read_text(encoding="utf-8")


def test_a_workbook_is_never_written_as_text(desk, shop):
    with pytest.raises(UsageError, match="kept in the workbook units.xlsx"):
        Draft(shop.project(desk.id)).sheet("units.xlsx#units", ["id"])


def test_a_pasted_table_does_not_take_the_place_of_a_workbooks(desk):
    (desk.folder / "t.xlsx").write_bytes(as_xlsx({"results": [["die", "1:1"], ["1-6", "held"]]}))
    rules = RULES.replace("extend piece unit", "replace table results").format("t.xlsx#results")
    desk.save("write_files", texts={"variant.kw": rules})
    with pytest.raises(Refusal, match="kept in the workbook t.xlsx"):
        desk.save("replace_table", name="results", text="die\t1:1\n1-6\trouted")

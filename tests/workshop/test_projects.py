"""Making projects, and saving their files."""

import errno

import pytest

from kwdsl.service import Refusal, Service
from kwdsl.storage import atomic
from kwdsl.workshop import Workshop
from kwdsl.workshop.draft import Draft


def test_a_new_variant_is_offered_and_can_be_the_base_of_another(shop, desk, desk_of):
    second = desk_of("new_variant", title='My "best"\n<b>', base=desk.id)
    assert (desk.id, second.id) == ("mine", "my-best-b")
    assert second.book().variants == ("Mine", "My 'best' <b>")
    listed = next(game for game in shop.service.rulebooks.listed() if game.id == "skirmish")
    assert [variant.id for variant in listed.variants] == shop.call("projects", {}).ids[:2] == ["mine", "my-best-b"]


@pytest.mark.parametrize(
    ("title", "folder"),
    [("Skirmish", "skirmish-2"), ("Ebb and Flow", "ebb-and-flow-2"), ("../..", "my-game"), ("NUL", "my-nul")],
)
def test_a_folder_gets_a_name_of_its_own(desk_of, title, folder):
    assert desk_of("new_variant", title=title, base="skirmish").id == folder


def test_a_variant_of_a_bundled_variant_names_no_path(desk_of):
    made = desk_of("new_variant", title="Dark", base="ebb-and-flow/night-attacks")
    assert made.ask("read_file", name="variant.kw").text == 'variant "Dark" of night-attacks\n'


def test_a_blank_game_is_sound_and_can_be_played(desk_of):
    made = desk_of("new_game", title="Ours", columns=5, rows=4)
    assert made.ask("check").findings == []
    state = made.book().start()
    assert len(state.view("red").hexes) == 20
    assert state.why("move Red-1 to 0202").legal


def test_a_fault_is_saved_and_reported_at_its_line(desk):
    desk.save("write_files", texts={"variant.kw": 'variant "Mine" of "../skirmish"\n\nrepeal 99\n'})
    [found] = desk.ask("check").findings
    assert (found.own_file, found.diagnostic.line) == ("variant.kw", 3)


@pytest.mark.parametrize(
    "name",
    ["../skirmish/game.kw", "/x.kw", "..\\x.kw", ".hidden.kw", "a//b.kw", "run.py", "C:x.kw", "out/x.kw", "\0.kw"],
)
def test_no_name_leaves_the_folder(desk, name, tmp_path):
    (desk.folder / "out").symlink_to(tmp_path)
    before = sorted(tmp_path.rglob("*"))
    for attempt in (lambda: desk.ask("read_file", name=name), lambda: desk.save("write_files", texts={name: "x"})):
        with pytest.raises(Refusal):
            attempt()
    assert sorted(tmp_path.rglob("*")) == before


def test_a_bundled_game_is_no_project(shop):
    with pytest.raises(Refusal, match="no variant or game"):
        shop.call("open_project", {"project": "ebb-and-flow"})


def test_a_file_changed_on_disk_stops_the_whole_save(desk):
    (desk.folder / "variant.kw").write_text("# Mine\n")
    with pytest.raises(Refusal, match="variant.kw has changed on disk"):
        desk.save("write_files", texts={"a.csv": "id\n", "variant.kw": "# Other\n"})
    assert [(file.name, file.read_text()) for file in desk.folder.iterdir()] == [("variant.kw", "# Mine\n")]


def test_a_failure_half_way_puts_everything_back(desk, monkeypatch):
    desk.save("write_files", texts={"a.csv": "id\nold\n"})
    before, replace = {file: file.read_bytes() for file in desk.folder.iterdir()}, atomic.replace

    def failing(draft, target):
        if target.suffix == ".kw":
            raise OSError(errno.ENOSPC, "No space left on device")
        replace(draft, target)

    monkeypatch.setattr(atomic, "replace", failing)
    with pytest.raises(Refusal, match="variant.kw cannot be written: No space"):
        desk.save("write_files", texts={"a.csv": "id\nnew\n", "b.csv": "id\n", "variant.kw": "#"})
    assert {file: file.read_bytes() for file in desk.folder.iterdir()} == before


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize(("delimiter", "end"), [(",", "\n"), (";", "\r\n"), ("\t", "\r")])
def test_a_sheet_keeps_what_was_not_touched(shop, desk, encoding, delimiter, end):
    def written(*lines):
        return "".join(line.replace("|", delimiter) + end for line in lines).encode(encoding)

    kept = ["My counters", "# Légère, and déjà vu", "ID|Strength|Notes", 'Able| 3 |"très bien"', ""]
    (desk.folder / "units.csv").write_bytes(written(*kept, "Baker|2|à voir", "Yoke|1|"))
    desk.reopen()
    draft = Draft(shop.project(desk.id))
    sheet = draft.sheet("units.csv", ["id"])
    sheet.put(["baker"], {"strength": "1/2"})
    sheet.put(["Able"], {"strength": "3"})
    sheet.put(["=Zed"], {"strength": "4"})
    sheet.remove(["Yoke"])
    draft.save(desk.seen)
    assert (desk.folder / "units.csv").read_bytes() == written(*kept, "Baker|'1/2|à voir", "'=Zed|4|")


def test_a_lone_rule_file_gets_sheets_beside_it_and_owns_no_record(shop, desk_of, table):
    (shop.folder / "old.kw").write_bytes(b'# Mine.\r\nvariant "Old" of "skirmish"\r\n')
    shop.service.call("rename", {"key": shop.service.store.key, "seat": table().referee, "name": "old-1"})
    desk = desk_of("open_project", project="old.kw")
    desk.save("edit_grid", part="counters", name="unit", rows=[{"key": ["Able"], "cells": {"strength": "9"}}])
    assert list(desk.ask("open_project").stamps) == ["old-corrections-unit-piece.csv", "old.kw"]
    assert desk.book().start().why("Able.strength").value == 9
    assert (shop.folder / "old.kw").read_bytes().count(b"\r\n") == 6


def test_the_served_folder_may_be_the_game(shop):
    inner = Workshop(Service(shop.folder / "skirmish"))
    made = inner.call("new_variant", {"title": "Mine", "base": "skirmish"})
    assert inner.project(made.id).book().variants == ("Mine",)
    assert not any(name.startswith("mine/") for name in inner.project("skirmish").names())
    with pytest.raises(Refusal, match="itself a game"):
        inner.call("new_game", {"title": "Other"})

"""Counters and tables: only corrections are written, and a game then uses them."""

import pytest
from support import flat

import kwdsl
from kwdsl.api.rulebook import rules_of
from kwdsl.service import Refusal
from kwdsl.service.lobby.previews import reconstructed

COUNTERS, TABLE = {"part": "counters", "name": "unit"}, {"part": "tables", "name": "results"}


def edit(desk, grid, key, source=None, **cells):
    return desk.save("edit_grid", **grid, rows=[{"key": [key], "cells": cells}], source=source).grid


def files(desk):
    return {file.name: file.read_text("utf-8-sig") for file in desk.folder.iterdir()}


def test_only_the_corrections_are_written_and_a_game_uses_them(guessed, desk):
    assert reconstructed(desk.book()) == ["counters", "tables"]
    edit(desk, COUNTERS, "Able", strength="5")
    edit(desk, COUNTERS, "Baker", strength="2")
    edit(desk, TABLE, "1-2", **{"1:1": "ROUTED"})
    assert files(desk)["corrections-unit-piece.csv"] == "id,strength\nAble,5\nBaker,2\n"
    assert files(desk)["corrections-results-table.csv"] == "die,'1:1\n'1-2,routed\n"
    state = desk.book().start()
    asked = [state.why(question) for question in ("Able.strength", "Baker.strength", "Yoke.strength")]
    assert [(why.value, "reconstructed" in flat(why)) for why in asked] == [(5, False), (2, False), (1, True)]
    table = rules_of(desk.book()).program.tables["results"]
    assert (table.cells[0][1], table.sources[0]) == ("routed", ("reconstructed", "printed", "reconstructed"))
    assert desk.ask("check").findings == []


def test_taking_back_every_correction_leaves_no_sheet(desk):
    edit(desk, COUNTERS, "Able", strength="5")
    grid = edit(desk, COUNTERS, "Able", strength=None)
    assert ([cell.own for cell in grid.rows[0].cells], list(files(desk))) == ([None] * 4, ["variant.kw"])
    assert desk.book().start().why("Able.strength").value == 3


def test_changes_may_count_as_house_rules(desk):
    edit(desk, COUNTERS, "Able", strength="5")
    assert edit(desk, COUNTERS, "Able", "house").source == "house"
    assert rules_of(desk.book()).program.attributes["unit.strength"].sources[:2] == ("house", "printed")


@pytest.mark.parametrize(
    ("grid", "key", "cells", "message"),
    [
        (COUNTERS, "Able", {"strength": "lots"}, "Able, Strength: lots is not a number"),
        (COUNTERS, "Able", {"side": "reed"}, "Did you mean red"),
        (COUNTERS, "Able", {"speed": "1"}, "no column 'speed'"),
        (COUNTERS, "New", {"side": "red"}, "a new one needs"),
        (COUNTERS, "a,b", {"side": "red", "strength": "1", "start": "0101"}, "cannot be an id"),
        (TABLE, "1-2", {"1:1": "won"}, "won is not a known outcome"),
    ],
)
def test_a_bad_cell_is_refused_and_nothing_is_saved(desk, grid, key, cells, message):
    with pytest.raises(Refusal, match=message):
        edit(desk, grid, key, **cells)
    assert list(files(desk)) == ["variant.kw"]


def test_a_counter_is_added_and_removed_and_its_id_stays_text(desk):
    name = '=HYPERLINK("x") <b>'
    edit(desk, COUNTERS, name, side="red", strength="1", start="0101")
    assert "\n\"'=HYPERLINK" in files(desk)["corrections-unit-piece.csv"]
    assert "&lt;b&gt;" in desk.ask("counter_faces").faces[name].svg
    assert len(desk.save("edit_grid", **COUNTERS, rows=[{"key": [name], "cells": None}]).grid.rows) == 4


def test_a_mark_is_shown_and_kept_on_its_number(shop, desk):
    game = shop.folder / "skirmish"
    rules = (game / "game.kw").read_text()
    marked = 'start: hex\n        static: truth marked "()" on strength\n'
    (game / "game.kw").write_text(rules.replace("start: hex\n", marked))
    (game / "units.csv").write_text((game / "units.csv").read_text().replace("red,3", "red,(3)"))
    assert [cell.base for cell in desk.ask("read_grid", **COUNTERS).rows[0].cells] == ["red", "(3)", "0102", ""]
    edit(desk, COUNTERS, "Able", strength="(4)")
    assert desk.book().start().why("Able is static and Able.strength is 4").value is True


def test_a_game_of_ones_own_is_edited_in_place(desk_of):
    desk = desk_of("new_game", title="Ours")
    before = files(desk)
    assert edit(desk, COUNTERS, "Red-1", strength="7").source is None
    edit(desk, {"part": "tables", "name": "crt"}, "1", **{"1:2": "Ex"})
    assert files(desk) == before | {
        "counters.csv": before["counters.csv"].replace("infantry,4", "infantry,7", 1),
        "crt.csv": before["crt.csv"].replace("1,Dr", "1,Ex", 1),
    }
    with pytest.raises(Refusal, match="Red-1 has no strength"):
        edit(desk, COUNTERS, "Red-1", strength="")


def test_a_table_gets_other_columns_and_what_was_not_touched_stays_reconstructed(guessed, desk):
    edit(desk, TABLE, "3-4", **{"1:1": "held"})
    text = "die\t1:1\t3:1\n1-2\trepulsed\trouted\n3-4\theld\trouted\n5-6\theld\trouted\n"
    grid = desk.save("replace_table", name="results", text=text).grid
    assert [[cell.is_reconstructed for cell in row.cells] for row in grid.rows] == [[True, False], *[[False] * 2] * 2]
    edit(desk, TABLE, "1-2", **{"3:1": "held"})
    assert desk.book().charts()[0].rows[:2] == (("die", "1:1", "3:1"), ("1-2", "repulsed", "held"))
    with pytest.raises(Refusal, match="This row has 2 cells"):
        desk.save("replace_table", name="results", text="| die | 1:1 | 2:1 |\n| 1-6 | held |")


def test_a_blank_is_not_checked_by_its_neighbour(shop, desk):
    game = shop.folder / "skirmish"
    rules = (game / "game.kw").read_text().replace('"units.csv"', '"units.csv", reconstructed')
    (game / "game.kw").write_text(rules.replace("start: hex\n", "start: hex\n        range: number = nothing\n"))
    (game / "units.csv").write_text((game / "units.csv").read_text().replace("start", "start,range"))
    edit(desk, COUNTERS, "Able", strength="5")
    edit(desk, COUNTERS, "Baker", range="")
    assert rules_of(desk.book()).program.attributes["unit.range"].sources[:2] == ("reconstructed", "printed")


def test_checking_every_value_of_a_real_game_changes_none(desk_of, game="ebb-and-flow"):
    desk = desk_of("new_variant", title="Mine", base=game)
    for part in ("counters", "tables"):
        for entry in (one for one in desk.ask("grids", part=part).entries if one.unchecked):
            grid, rows = desk.ask("read_grid", part=part, name=entry.name), []
            for row in grid.rows:
                cells = zip(grid.columns, row.cells, strict=True)
                rows.append(
                    {"key": row.key, "cells": {c.name: cell.base for c, cell in cells if cell.is_reconstructed}}
                )
            desk.save("edit_grid", part=part, name=entry.name, rows=rows)
        assert not any(one.unchecked for one in desk.ask("grids", part=part).entries)
    old, new = rules_of(kwdsl.load(game)).program, rules_of(desk.book()).program
    assert "counters" not in reconstructed(desk.book())
    assert not any(chart.reconstructed for chart in desk.book().charts())
    assert all(one.values == new.attributes[key].values for key, one in old.attributes.items())
    assert all(one.cells == new.tables[name].cells for name, one in old.tables.items())


def test_a_grid_names_the_table_that_gives_its_counters_their_figures(desk):
    more = 'rule H1 "x"\n    table speeds\n        | side | speed |\n        | red | 1 |\n        | blue | 2 |\n'
    more += "    label unit with speeds[unit.side]\n"
    desk.save("write_files", texts={"variant.kw": f'variant "Mine" of "../skirmish"\n{more}'})
    assert list(desk.ask("read_grid", **COUNTERS).tables) == ["speeds"]


def test_a_sheet_from_a_mac_with_a_row_of_totals_is_edited_in_place(shop, desk_of):
    file = shop.folder / "skirmish" / "units.csv"
    file.write_text(file.read_text().replace("Zebra", "Ze\u0300bre") + "Total,,9,\n", encoding="utf-8")
    grid = edit(desk_of("open_project", project="skirmish"), COUNTERS, "Z\u00e8bre", strength="4")
    assert [row.key[0] for row in grid.rows] == ["Able", "Baker", "Yoke", "Z\u00e8bre"]
    assert file.read_text(encoding="utf-8").endswith("Ze\u0300bre,blue,4,0503\nTotal,,9,\n")


def test_a_variant_removes_a_counter_and_puts_it_back(guessed, desk):
    def names():
        return [piece.name for piece in desk.book().start().view("referee").pieces]

    assert edit(desk, COUNTERS, "Baker", removed="yes").may_remove
    assert names() == ["Able", "Yoke", "Zebra"]
    assert desk.ask("grids", part="counters").entries[0].unchecked == 9
    assert desk.ask("check").findings == []
    edit(desk, COUNTERS, "Baker", removed=None)
    assert (names(), list(files(desk))) == (["Able", "Baker", "Yoke", "Zebra"], ["variant.kw"])


def test_a_counter_that_a_rule_names_is_not_removed(desk):
    file = desk.folder / "variant.kw"
    file.write_text(f'{file.read_text()}rule H "Baker is lame."\n    define is_lame(unit) = unit is Baker\n')
    desk.reopen()
    with pytest.raises(Refusal, match=r"The rules need Baker, at line \d+ of variant\.kw"):
        edit(desk, COUNTERS, "Baker", removed="yes")
    with pytest.raises(Refusal, match="Able, Removed: It must be yes or no"):
        edit(desk, COUNTERS, "Able", removed="1")


def test_an_attribute_may_be_named_removed(desk):
    file = desk.folder / "variant.kw"
    rows = "        removed: truth = no\n        | id | removed |\n        | Baker | yes |\n"
    file.write_text(f'{file.read_text()}rule H "Some are far off."\n    extend piece unit\n{rows}')
    assert desk.book().start().why("Baker.removed and Baker in 0103").value is True
    assert not desk.ask("read_grid", **COUNTERS).may_remove

"""Sheets go out to a spreadsheet and come back."""

import csv
import re

import pytest
from support import GAMES, SKIRMISH

import kwdsl
from kwdsl.authoring.diff.changes import Pair, changes
from kwdsl.authoring.export import protected
from kwdsl.authoring.files import write_all
from kwdsl.authoring.starter import variant_files
from kwdsl.compiler.load.files import gather


@pytest.mark.parametrize("game", GAMES)
def test_a_whole_export_reads_back_with_no_change_to_a_value_or_its_source(game, tmp_path):
    write_all(files := variant_files(game, tmp_path / "own", ["all"]))
    pair = Pair.of(gather(game, [tmp_path / "own"]))
    assert changes(pair).cells == ()
    old, new = pair.base.program, pair.variant.program
    assert {n: t.sources for n, t in new.tables.items()} == {n: t.sources for n, t in old.tables.items()}
    for key, attribute in old.attributes.items():
        sources = zip(attribute.sources, new.attributes[key].sources, attribute.values if attribute.sources else ())  # noqa: B905
        assert all(was == now for was, now, value in sources if value), key
    cells = (
        cell for data in files.values() for row in csv.reader(data.decode("utf-8-sig").splitlines()) for cell in row
    )
    assert [cell for cell in cells if re.match(r"[=+@]|-[^\d]|0\d|\d+[/:-]\d", cell)] == []


@pytest.mark.parametrize("text", ["1/2", "3:1", "1-2", "0802", "+1", "=1+1", "@home", "Mar-5", "1e5", "'tis", "TRUE"])
def test_what_a_spreadsheet_would_change_is_protected_and_reads_back(skirmish, text):
    assert protected(text) == f"'{text}"
    book = skirmish('extend piece unit from "more.csv"\n    note: text = ""', more=f"id,note\nAble,{protected(text)}\n")
    assert book.start().ask("Able.note").value == text


@pytest.mark.parametrize(
    "damaged", ["2-Jan", "Jan-02", "01/02/2026", "2026-01-02", "02. Jan", "1:02", "01:02:00", "1월 2일"]
)
def test_a_result_that_became_a_date_is_named_as_one(skirmish, damaged):
    with pytest.raises(kwdsl.RulebookError, match=r"t.csv:2:3: error: .* turned into a date"):
        skirmish('rule H1 "x"\n    table t from "t.csv"', t=f"die,a\n1,{damaged}\n")


def test_a_european_sheet_with_accents_and_decimal_commas(skirmish):
    sheet = "Id;Name;Weight\r\nAble;Légion étrangère;1,5\r\n".encode("cp1252")
    state = skirmish('extend piece unit from "m.csv"\n    name: text = ""\n    weight: number = 1', m=sheet).start()
    assert (state.ask("Able.name").value, state.ask("Able.weight * 2").value) == ("Légion étrangère", 3)


@pytest.mark.parametrize("name", ["평양", "Légion", "Le\u0301gion"])
def test_names_may_be_in_any_alphabet(skirmish, name):
    rules = f'extend piece unit from "m.csv"\nrule H1 "x"\n    forbid move when unit is {name}'
    state = skirmish(rules, m=f"id,side,strength,start\n{name},red,1,0104\n").start()
    assert [rule.label for rule in state.why(f"move {name} to 0204").rules] == ["H1"]


def test_an_owner_types_in_real_values_and_only_those_stop_being_reconstructed(ebb, tmp_path):
    write_all(variant_files("ebb-and-flow", tmp_path / "own", ["counters", "hexes"]))
    for name, old, new in (
        ("counters", r"(?m)^(C-187,.*?)'[\d ]+,", r"\g<1>7 4 1,"),
        ("hexes", "2215,clear", "2215,rough"),
    ):
        path = tmp_path / "own" / f"{name}.csv"
        path.write_text(re.sub(old, new, path.read_text(encoding="utf-8")), encoding="utf-8")
    state = kwdsl.load("ebb-and-flow", [tmp_path / "own"]).start()
    asked = [
        state.ask(text, "referee")
        for text in ("combat_factor(C-187)", "2215.terrain", "combat_factor(C-188)", "2216.terrain")
    ]
    assert [why.value for why in asked[:2]] == [7, "rough"]
    assert ["reconstructed" in str(why) for why in asked] == [False, False, True, True]


def test_an_owners_table_needs_no_rule_file_and_goes_into_the_record(write, tmp_path):
    path = write("own/Results.csv", "die;1:1\n1-6;routed\n")
    kwdsl.Game.new(kwdsl.load(SKIRMISH, [path.parent])).save(tmp_path / "game.json")
    path.unlink()
    assert kwdsl.Game.open(tmp_path / "game.json").state.ask("results[1, 1]").value == "routed"


def test_a_sheet_that_corrects_nothing_is_refused_with_the_nearest_name(write):
    with pytest.raises(kwdsl.RulebookError, match="(?s)unit.csv:1:1: error: skirmish has no sheet.*Did you mean units"):
        kwdsl.load(SKIRMISH, [write("own/unit.csv", "id,strength\nAble,1\n").parent])

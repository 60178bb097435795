"""An edit as part of a record."""

import json
import pickle

import pytest
from support import SKIRMISH

import kwdsl

HIDDEN = 'rule S "Blue is unseen."\n    hide place of unit from red when unit.side is blue\n'


@pytest.fixture
def game():
    return kwdsl.Game.new(kwdsl.load(SKIRMISH), seed=1)


def test_it_is_saved_in_format_2_and_undone_to_the_very_same_file(game, tmp_path):
    path = tmp_path / "g.json"
    game.save(path)
    plain = path.read_bytes()
    edited = game.edit("place Able in 0402", "begin at combat")
    edited.save(path)
    data, opened = json.loads(path.read_text()), kwdsl.Game.open(path)
    assert (data["version"], data["actions"][0]["edit"]) == (2, "place Able in 0402; begin at combat")
    assert opened.state == edited.state == pickle.loads(pickle.dumps(opened)).at(1)
    opened.undo().save(path)
    assert path.read_bytes() == plain and json.loads(plain)["version"] == 1


def test_a_changed_edit_fails_its_checksum(game, tmp_path):
    game.edit("place Able in 0402").save(path := tmp_path / "g.json")
    path.write_text(path.read_text().replace("Able in 0402", "Able in 0401"))
    with pytest.raises(kwdsl.RecordError, match="checksum"):
        kwdsl.Game.open(path)


def test_the_log_gives_it_to_the_referee(game):
    (entry,) = game.edit("place Able in 0402").log("blue")
    assert (entry.number, entry.actor, entry.edit, entry.action) == (1, "referee", True, "edit: place Able in 0402")
    assert [line.text for line in entry.story] == ["Able goes to 0402."]
    assert [(event.pieces, event.path) for event in entry.events] == [(("Able",), ("0102", "0402"))]
    assert [effect.rule for effect in entry.effects] == [""]


def test_a_side_cannot_tell_edits_of_what_it_does_not_see_apart(write):
    game = kwdsl.Game.new(kwdsl.load(write("v.kw", f'variant "V" of "{SKIRMISH}"\n{HIDDEN}')))
    one = game.edit("place Yoke in 0401", "place Able in 0101")
    two = game.edit("place Zebra in 0502", "place Able in 0101", force=True)
    assert one.log("red") == two.log("red") and one.state.view("red") == two.state.view("red")
    assert [line.text for line in one.log("red")[0].story] == ["Able goes to 0101."]
    assert "breaks rule 5" in two.log("referee")[0].story[-1].text


def test_every_side_can_read_the_log_of_each_kind_of_edit(ebb):
    edits = "begin at combat_phase when turn is 6", "place C-79, C-191 in 2115", "do eliminate(C-79)"
    game = kwdsl.Game.new(ebb).edit(*edits).edit("move C-192 to 2121")
    for side in ebb.sides:
        assert "Communist wins." in [line.text for line in game.log(side)[-1].story]


def test_an_explanation_blames_no_rule_for_it(tally):
    found = kwdsl.Game.new(tally()).edit("set total to 7").why("total")
    assert "At action 1, 0 → 7 by the referee's edit" in str(found) and found.rules == []


def test_it_survives_checkpoints_newer_rules_and_a_forced_undo(tally, tmp_path):
    game = kwdsl.Game.new(tally(), dice="manual")
    for _ in range(20):
        game = game.do("count 1").edit("set total to total + 10")
    game = game.do("throw").edit("set total to 0").do("roll 2")
    game.undo(force=True).undo().save(path := tmp_path / "g.json")
    opened = kwdsl.Game.open(path)
    assert [opened.at(count).ask("total").value for count in (41, 34, 3)] == [220, 187, 12]
    assert [entry.action for entry in opened.log() if entry.undone] == ["edit: set total to 0", "roll 2"]
    assert opened.under(tally("bonus = 0", "bonus = 1")).state.ask("total").value == 240
    with pytest.raises(kwdsl.RecordError, match="Action 2 cannot be replayed"):
        opened.under(tally("total", "score"))

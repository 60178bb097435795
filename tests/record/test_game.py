import json
import shutil

import pytest
from support import ROOT, play

import kwdsl

FIGHT = ("move C-189 to 2115", "done", "attack 2116 with C-189")


def test_a_seed_repeats_the_dice_and_no_seed_stores_none(ebb, tmp_path):
    rolls = {play(kwdsl.Game.new(ebb, seed=seed), *FIGHT).actions[-1] for seed in (7, 7, 7)}
    assert len(rolls) == 1
    assert len({play(kwdsl.Game.new(ebb, seed=seed), *FIGHT).actions[-1] for seed in range(12)}) > 2
    kwdsl.Game.new(ebb).save(tmp_path / "a.json")
    assert json.loads((tmp_path / "a.json").read_text(encoding="utf-8"))["seed"] is None


def test_a_game_saves_in_the_middle_of_a_retreat(scene, tmp_path):
    game = scene("combat", "communist", "place C-29, C-31, C-35 in 2013", "place ROK-1 in 2014")
    game = play(game, "attack 2014 with C-29, C-31, C-35", "roll 1", "reduce C-29", "retreat to 2015")
    game.save(tmp_path / "a.json")
    (tmp_path / "scene.kw").unlink()
    opened = kwdsl.Game.open(tmp_path / "a.json")
    assert (opened.state, opened.state.decision.owed) == (game.state, 2)
    assert opened.do("retreat to 2016").state == game.do("retreat to 2016").state


def test_undo_stops_at_a_die_unless_forced_and_then_stays_in_the_log(ebb, tmp_path):
    start = kwdsl.Game.new(ebb, seed=1)
    assert start.do(FIGHT[0]).undo().state == start.state
    with pytest.raises(kwdsl.UndoRefused, match="no action"):
        start.undo()
    fought = play(start, *FIGHT)
    with pytest.raises(kwdsl.UndoRefused, match="led to a roll"):
        fought.undo()
    fought.undo(force=True).undo().save(tmp_path / "a.json")
    log = kwdsl.Game.open(tmp_path / "a.json").log("referee")
    assert [(entry.action, entry.undone) for entry in log] == [(text, text != FIGHT[0]) for text in fought.actions]


def test_undo_stops_at_a_revealed_secret(scene):
    game = scene("combat", "un", "place C-29, C-31 in 2013", "place US-2 in 2014").do("attack 2013 with US-2")
    with pytest.raises(kwdsl.UndoRefused, match="revealed a secret"):
        game.undo()


def test_the_log_gives_each_effect_with_its_rule(scene):
    game = scene("combat", "un", "place US-2 in 2015", "place C-29 in 2014", "set C-29.losses to 3")
    log = play(game, "attack 2014 with US-2", "roll 1", "reduce C-29").log()
    assert [(e.text, e.rule) for entry in log for e in entry.effects if not e.minor] == [
        ("column: +10", "10.8 battle"),
        ("result: 0/3", "10.8 battle"),
        ("C-29 goes to the dead pile", "2.11"),
    ]


def test_a_record_opens_under_its_own_rules_after_they_change_and_says_so(tmp_path):
    folder = shutil.copytree(ROOT / "rulebooks/ebb-and-flow", tmp_path / "ebb-and-flow")
    sequence = folder / "05-sequence.kw"
    sequence.write_text(
        sequence.read_text(encoding="utf-8").replace("last_turn = 11", "last_turn = 9"), encoding="utf-8"
    )
    kwdsl.Game.new(kwdsl.load(folder)).save(tmp_path / "a.json")
    shutil.rmtree(folder)
    opened = kwdsl.Game.open(tmp_path / "a.json")
    assert opened.state.ask("last_turn").value == 9
    assert "differs from the installed ebb-and-flow" in opened.notice

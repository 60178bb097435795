import os
import pickle
import stat
from random import Random

import pytest
from calling import change
from support import play

import kwdsl
from kwdsl.bots import random_action
from kwdsl.record import checkpoints
from kwdsl.record.timeline import INTERVAL
from kwdsl.service import Service

LENGTH = 99
"""The game counts from 1 to this, so the total after n actions is n(n + 1)/2."""


@pytest.fixture(autouse=True)
def folder(tally, tmp_path, monkeypatch):
    tally()
    monkeypatch.setenv("KWDSL_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache/positions"


def counted(book, first=1):
    return play(kwdsl.Game.new(book), f"count {first}", *(f"count {n}" for n in range(2, LENGTH + 1)))


@pytest.fixture
def path(tally, tmp_path):
    counted(tally()).save(tmp_path / "a.json")
    return tmp_path / "a.json"


@pytest.fixture
def applied(monkeypatch):
    texts, apply = [], kwdsl.State.apply
    monkeypatch.setattr(kwdsl.State, "apply", lambda state, text: texts.append(text) or apply(state, text))
    return texts


def totals(game):
    return [game.at(n).ask("total").value for n in (LENGTH, 70, 3, 64, 0)]


RIGHT = [4950, 2485, 6, 2080, 0]


def test_opening_replays_nothing_and_looking_back_only_from_the_nearest_checkpoint(path, applied):
    game = kwdsl.Game.open(path)
    assert (game.viewer(), game.why("count 5").legal, applied) == ("one", True, [])
    assert (game.at(66).ask("total").value, applied) == (2211, ["count 65", "count 66"])
    assert totals(game) == totals(pickle.loads(pickle.dumps(game))) == RIGHT


def test_log_why_and_undo_are_as_if_every_position_were_at_hand(tally, path):
    def answers(game):
        return game.log(), str(game.why("total", at=65)), game.undo().undo().do("count 7").state

    assert answers(kwdsl.Game.open(path)) == answers(counted(tally()))


def test_a_served_game_opens_from_the_last_interval(tally, tmp_path, applied):
    (tmp_path / "games").mkdir()
    service = Service(tmp_path / "games", trust="all")
    saved = service.store.add(kwdsl.Game.new(tally()), {"one": "here", "two": "here"}, ["tally"])
    for n in range(1, LENGTH + 1):
        change(service, "act", saved.current().seating.here, action=f"count {n}")
    applied.clear()
    game = kwdsl.Game.open(tmp_path / "games" / saved.name)
    assert applied == ["count 97", "count 98", "count 99"]
    assert totals(game) == RIGHT


def test_a_mailed_continuation_is_replayed_from_where_it_left(path, applied, folder, monkeypatch):
    with monkeypatch.context() as elsewhere:
        elsewhere.setenv("KWDSL_CACHE", os.devnull)
        kwdsl.Game.open(path).do("count 7").save(path)
    applied.clear()
    assert (kwdsl.Game.open(path).state.ask("total").value, applied) == (4957, ["count 7"])
    assert len(os.listdir(folder)) == len(range(0, LENGTH, INTERVAL)) + 1


@pytest.mark.parametrize("harm", ["delete", "cut", "flip", "swap"])
def test_a_harmed_cache_costs_one_replay_and_no_answer(path, folder, applied, harm):
    files = sorted(folder.iterdir())
    held = [file.read_bytes() for file in files]
    for file, data, other in zip(files, held, held[1:] + held[:1], strict=True):
        harmed = {"cut": data[:40], "flip": data[:-9] + bytes([data[-9] ^ 1]) + data[-8:], "swap": other}
        file.write_bytes(harmed[harm]) if harm in harmed else file.unlink()
    assert (totals(kwdsl.Game.open(path)), len(applied)) == (RIGHT, LENGTH)
    kwdsl.Game.open(path)
    assert len(applied) == LENGTH


def test_other_rules_actions_or_code_find_none_of_a_games_checkpoints(tally, path, applied, monkeypatch):
    other = counted(tally(), first=2)
    with monkeypatch.context() as elsewhere:
        elsewhere.setenv("KWDSL_CACHE", os.devnull)
        other.save(path.with_name("b.json"))
    assert kwdsl.Game.open(path.with_name("b.json")).state.ask("total").value == 4951
    assert kwdsl.Game.open(path).under(tally("bonus = 0", "bonus = 1")).state.ask("total").value == 4950 + LENGTH
    monkeypatch.setattr(checkpoints, "code_digest", lambda *_: "another release")
    assert (totals(kwdsl.Game.open(path)), len(applied)) == (RIGHT, 3 * LENGTH)


def test_the_cache_is_private_and_is_not_used_if_others_can_reach_it(path, folder, applied):
    assert {stat.S_IMODE(one.stat().st_mode) for one in (folder, *folder.iterdir())} == {0o700, 0o600}
    before = sorted(folder.iterdir())
    folder.chmod(0o777)
    kwdsl.Game.open(path).do("count 1").save(path)
    assert (len(applied), sorted(folder.iterdir())) == (LENGTH, before)


@pytest.mark.parametrize(("limit", "value"), [("KEPT_FILES", 2), ("KEPT_BYTES", 500)])
def test_the_cache_is_bounded(tally, path, folder, monkeypatch, limit, value):
    monkeypatch.setattr(checkpoints, limit, value)
    counted(tally(), first=2).save(path.with_name("b.json"))
    assert 0 < sum(1 if limit == "KEPT_FILES" else file.stat().st_size for file in folder.iterdir()) <= value
    assert totals(kwdsl.Game.open(path)) == RIGHT


@pytest.mark.parametrize("name", kwdsl.games())
def test_each_games_checkpoints_are_written_and_read(name, tmp_path, folder, applied):
    """Trouble with a checkpoint is only a miss, so nothing else would show that they had stopped working."""
    game, random = kwdsl.Game.new(kwdsl.load(name), seed=1), Random(1)
    while game.state.actor and len(game.actions) < 4 * INTERVAL:
        game = game.do(random_action(game.state, random))
    game.save(tmp_path / "b.json")
    applied.clear()
    assert len(game.actions) > INTERVAL
    opened, due = kwdsl.Game.open(tmp_path / "b.json"), {*range(0, len(game.actions), INTERVAL), len(game.actions)}
    assert [opened.at(count) for count in due] == [game.at(count) for count in due]
    assert (applied, len(os.listdir(folder))) == ([], len(due))

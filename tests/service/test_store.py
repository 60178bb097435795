"""Many games in one folder, their bots, and what other programs do to their records."""

import json
import os
import shutil

import pytest
from calling import call, change, refusal

import kwdsl
from kwdsl.record.playthrough import Playthrough
from kwdsl.service import Service


@pytest.fixture
def opened(monkeypatch):
    """The records that have been opened."""
    names, loaded = [], Playthrough.loaded
    monkeypatch.setattr(Playthrough, "loaded", lambda raw, name: names.append(name) or loaded(raw, name))
    return names


def test_bots_move_in_any_number_of_games_and_no_record_is_reopened(service, opened):
    seats = [call(service, "create", game="skirmish", players={"red": "bot"}).here for _ in range(24)]
    assert {call(service, "status", seat=seat).count for seat in seats} == {0}
    service.bots.move_all()
    assert {call(service, "status", seat=seat).count for seat in seats} == {1}
    assert opened == []


def test_an_idle_game_is_closed_and_opens_again_unchanged(service, opened, monkeypatch):
    idle, watched = (call(service, "create", game="skirmish") for _ in range(2))
    before = [call(service, "status", seat=seats.here) for seats in (idle, watched)]
    monkeypatch.setattr("kwdsl.service.store.IDLE_SECONDS", -1)
    with service.store.find(watched.here).listening(lambda: None):
        service.store.close_idle()
    assert [call(service, "status", seat=seats.here) for seats in (idle, watched)] == before
    assert opened == [idle.name]


def test_the_pages_of_a_log_add_up_to_the_whole(service):
    seats = call(service, "create", game="skirmish", seed=1, players={"red": "bot", "blue": "bot"})
    while service.bots.move_all():
        pass
    path = service.store.folder / seats.name
    game = kwdsl.Game.open(path).undo(force=True)
    game.save(path)
    whole = call(service, "log", seat=seats.referee)
    assert (whole.entries, whole.next) == (game.log("referee"), None) and whole.entries[-1].undone
    assert call(service, "log", seat=seats.referee, since=-3).entries == game.log("referee", since=-3)
    for limit in (1, 5, len(game.actions), 1000):
        entries, since = [], 0
        while since is not None:
            page = call(service, "log", seat=seats.referee, since=since, limit=limit)
            assert 0 < sum(not entry.undone for entry in page.entries) <= limit
            entries, since = entries + page.entries, page.next
        assert entries == whole.entries


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_record_that_an_editor_has_saved_stays_on_the_server(service, write, encoding):
    seats = call(service, "create", game="skirmish")
    path = service.store.folder / seats.name
    path.write_text(json.dumps(json.loads(path.read_text()), sort_keys=True, indent=2), encoding=encoding)
    write("games/package.json", '{"format": "other"}')
    restarted = Service(service.store.folder, trust="all")
    assert [saved.name for saved in call(restarted, "catalogue").saved] == [seats.name]
    assert change(restarted, "act", seats.here, action="done").count == 1


@pytest.mark.parametrize("way_back", ["undo", "backup"])
def test_no_revision_comes_back_while_the_server_is_stopped(service, run, tmp_path, way_back):
    seats = call(service, "create", game="skirmish")
    path, first = service.store.folder / seats.name, call(service, "status", seat=seats.here).revision
    shutil.copy2(path, tmp_path / "backup")
    change(service, "act", seats.here, action="done")
    if way_back == "undo":
        run("undo", path)
    else:
        shutil.copy2(tmp_path / "backup", path)
    restarted = Service(service.store.folder)
    assert call(restarted, "status", seat=seats.here).count == 0
    assert refusal(call, restarted, "act", seat=seats.here, revision=first, action="done").error == "stale"


def test_a_bot_whose_save_is_refused_tries_again(service, monkeypatch):
    seat = call(service, "create", game="skirmish", players={"red": "bot"}).here

    def in_use(*_):
        raise OSError(16, os.strerror(16))

    with monkeypatch.context() as patched:
        patched.setattr("os.replace", in_use)
        assert not service.bots.move_all()
    assert "keeps trying" in call(service, "status", seat=seat).halted
    assert service.bots.move_all()
    status = call(service, "status", seat=seat)
    assert (status.count, status.halted) == (1, "")

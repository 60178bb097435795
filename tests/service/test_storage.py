"""Every storage keeps one contract, and a service behaves alike on each."""

import runpy
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from calling import call, change, refusal
from support import ROOT, SKIRMISH

import kwdsl
from kwdsl.asgi import Conflict
from kwdsl.service import Service
from kwdsl.service.files import Folder
from kwdsl.service.storage import Memory

SqliteStorage = runpy.run_path(str(ROOT / "examples/embedding/sqlite_storage.py"))["SqliteStorage"]


@pytest.fixture(params=["folder", "sqlite", "memory"])
def connect(request, tmp_path):
    """Gives the same storage at each call, as another process would get it."""
    (tmp_path / "games").mkdir()
    memory, databases = Memory(), []

    def database():
        databases.append(SqliteStorage(tmp_path / "games.db"))
        return databases[-1]

    yield {"folder": lambda: Folder(tmp_path / "games"), "sqlite": database, "memory": lambda: memory}[request.param]
    for one in databases:
        one.close()


@pytest.fixture
def serve(connect):
    return lambda *rules: Service(connect(), [SKIRMISH, *rules], trust="all")


def contents(storage):
    return {name: storage.read(name) for name in storage.names()}


def test_a_write_needs_the_present_stamp(connect):
    storage, other, name = connect(), connect(), ".kwdsl/한 it's.json.seats"
    assert storage.stamp(name) is None
    first = storage.write(name, b"\0\xff", None)
    assert (other.stamp(name), contents(other)) == (first, {name: b"\0\xff"})
    second = other.write(name, b"\0\xff", first)
    assert second.version != first.version
    for stale in (None, first):
        with pytest.raises(Conflict):
            storage.write(name, b"lost", stale)
    storage.remove(name)
    storage.remove(name)
    with pytest.raises(Conflict):
        other.write(name, b"lost", second)
    with pytest.raises(kwdsl.RecordError):
        other.read(name)
    assert contents(other) == {}


def test_a_move_replaces_nothing(connect):
    storage, far = connect(), ".kwdsl/deleted/1/a.json"
    for name in ("a.json", "b.json"):
        storage.write(name, name.encode(), None)
    with pytest.raises(Conflict):
        storage.move("a.json", "b.json")
    storage.move("a.json", far)
    with pytest.raises(kwdsl.RecordError):
        storage.move("a.json", "c.json")
    assert contents(storage) == {far: b"a.json", "b.json": b"b.json"}


def test_games_seats_and_the_key_outlive_a_restart(serve):
    service = serve()
    older, seats = (call(service, "create", game="skirmish", players={"blue": "bot"}) for _ in range(2))
    before = change(service, "act", seats.here, action="done")
    restarted = serve()
    assert (call(restarted, "status", seat=seats.here), restarted.store.key) == (before, service.store.key)
    assert restarted.bots.move_all()
    assert call(service, "status", seat=seats.here).count > before.count
    assert [saved.name for saved in call(restarted, "catalogue").saved] == [seats.name, older.name]
    assert call(restarted, "summarize", seat=older.referee).summary.actor == "red"
    text = call(service, "record", seat=seats.referee).text
    assert text.encode() == service.store.storage.read(seats.name)
    assert call(service, "record", seat=call(restarted, "upload", record=text).referee).text == text


def test_two_servers_never_share_a_name_or_both_take_one_move(serve):
    services = [serve(), serve()] * 3
    with ThreadPoolExecutor(len(services)) as pool:
        made = list(pool.map(lambda service: call(service, "create", game="skirmish"), services))
        seat = made[0].here
        revision = call(services[0], "status", seat=seat).revision
        acts = [pool.submit(call, one, "act", seat=seat, revision=revision, action="done") for one in services]
    assert sorted(act.exception().failure.error if act.exception() else "ok" for act in acts) == ["ok", *["stale"] * 5]
    restarted = serve()
    views = [call(restarted, "view", seat=seats.here) for seats in made]
    assert [(view.name, view.count) for view in views] == [(one.name, int(one is made[0])) for one in made]
    assert len({one.name for one in made}) == 6


def test_an_undo_or_a_withdrawal_on_one_server_holds_on_another(serve):
    one, other = serve(), serve()
    seats = call(one, "create", game="skirmish")
    first = call(other, "status", seat=seats.here).revision
    change(one, "act", seats.here, action="done")
    change(one, "undo", seats.here)
    assert refusal(call, other, "act", seat=seats.here, revision=first, action="done").error == "stale"
    call(one, "seats", seat=seats.referee, withdraw=[seats.here])
    assert refusal(call, other, "status", seat=seats.here).error == "denied"


def test_new_rules_keep_a_backup_which_follows_a_rename_and_a_deletion(serve, write):
    heading = f'variant "Mine" of "{SKIRMISH}"\n'
    service = serve(write("mine.kw", heading))
    storage, seats = service.store.storage, call(service, "create", game="skirmish", variants=["mine.kw"])
    old = storage.read(seats.name)
    write("mine.kw", heading + 'rule M "Yoke stays."\n    forbid move when unit is Yoke\n')
    assert change(service, "reload", seats.referee).rules == "current"
    service.call("rename", {"seat": seats.referee, "name": "Tuesday"})
    before = contents(storage)
    assert sorted(before) == [".kwdsl/Tuesday.json.seats", ".kwdsl/key", "Tuesday.json", "Tuesday.json.1.bak"]
    assert before["Tuesday.json.1.bak"] == old
    call(service, "delete", seat=seats.referee)
    assert call(service, "catalogue").saved == []
    assert refusal(call, serve(), "status", seat=seats.here).error == "denied"
    assert call(serve(), "restore", seat=seats.referee).name == "Tuesday.json" and contents(storage) == before


def test_a_failed_write_changes_nothing(serve, monkeypatch):
    service = serve()
    storage, seat = service.store.storage, call(service, "create", game="skirmish").here
    before, write = contents(storage), storage.write

    def full(name, data, over):
        if name.endswith(".json"):
            raise kwdsl.RecordError("There is no room.")
        return write(name, data, over)

    with monkeypatch.context() as patched:
        patched.setattr(storage, "write", full)
        assert refusal(change, service, "act", seat, action="done").message == "There is no room."
        assert refusal(call, service, "create", game="skirmish").error == "record"
    assert contents(storage) == before and change(service, "act", seat, action="done").count == 1


def test_a_storage_that_always_conflicts_is_reported(serve, monkeypatch):
    def conflict(*_):
        raise Conflict

    service = serve()
    seats = call(service, "create", game="skirmish")
    monkeypatch.setattr(service.store.storage, "write", conflict)
    assert "at every write" in refusal(call, service, "create", game="skirmish").message
    assert "at every write" in refusal(call, service, "seats", seat=seats.referee, players={"red": "bot"}).message


def test_a_link_in_the_folder_is_stamped_as_its_file(tmp_path):
    folder = Folder(tmp_path)
    first = folder.write("game.json", b"old", None)
    (tmp_path / "latest.json").symlink_to("game.json")
    seen = folder.stamp("latest.json")
    folder.write("game.json", b"newer", first)
    with pytest.raises(Conflict):
        folder.write("latest.json", b"lost", seen)


def test_a_lost_records_tokens_do_not_open_a_later_game(serve):
    service = serve()
    lost = call(service, "create", game="skirmish")
    service.store.storage.remove(lost.name)
    assert call(service, "create", game="skirmish").name != lost.name
    assert refusal(call, serve(), "status", seat=lost.here).error == "denied"


def test_a_service_in_memory_needs_no_thread_lock_file_or_web_framework():
    script = f"""
import pathlib, sys, threading
threading.Thread.start = None
from kwdsl.service import Service
from kwdsl.service.storage import Memory
service = Service(Memory(), [pathlib.Path({str(SKIRMISH)!r})], trust="all")
seats = service.call("create", dict(game="skirmish", players=dict(red="bot")))
service.bots.move_all()
print(service.call("status", dict(seat=seats.here)).count, *{{"fastapi", "starlette", "filelock"}} & set(sys.modules))
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout.split() == [b"1"]

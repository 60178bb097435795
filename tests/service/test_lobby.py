"""What a start page asks for: previews, summaries of saved games, and renaming and deleting them."""

import os
import shutil
import threading

import pytest
from calling import call, change, refusal
from support import SKIRMISH

import kwdsl
from kwdsl.record.playthrough import Playthrough
from kwdsl.service import Service


@pytest.fixture
def host(service):
    return lambda call_name, /, **request: service.call(call_name, {"key": service.store.key, **request})


@pytest.fixture
def variant(service):
    """Writes a variant of a copy of the small game, and gives the request that names the two."""
    shutil.copytree(SKIRMISH, service.store.folder / "mine")

    def written(text):
        (service.store.folder / "house.kw").write_text(f'variant "House" of "mine"\n{text}\n')
        return {"game": "mine", "variants": ["house.kw"]}

    return written


def files(service):
    folder = service.store.folder
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_description_says_what_is_reconstructed_and_how_bots_play(service, variant):
    real, invented = (call(service, "describe", game=game) for game in ("ebb-and-flow", "skirmish"))
    assert {"map", "counters"} <= set(real.reconstructed) and real.bot == "doctrine"
    assert invented.reconstructed == []
    (service.store.folder / "bare.kw").write_text(
        'game "Bare"\nsides one, two\nrule 1 "One may wait."\n    action wait\n    sequence\n        one may wait\n'
    )
    assert call(service, "describe", game="bare.kw").bot == call(service, "create", game="bare.kw", empty=True).bot
    assert call(service, "describe", game="bare.kw").bot == "search"
    assert call(service, "preview", game="bare.kw").svg.startswith("<svg")


@pytest.mark.parametrize("blind", ["red", "blue"])
def test_a_preview_shows_only_what_every_side_sees(service, variant, blind):
    def preview(*lines):
        return call(service, "preview", **variant('rule H "Fog."\n' + "".join(f"    {one}\n" for one in lines))).svg

    moved = "before movement when turn is 1 and side is red: place Able in 0301"
    unseen = f"hide place of unit from {blind} when unit is Able"
    assert "Able" in preview(moved) != preview("state idle: truth = no")
    assert preview(unseen) == preview(unseen, moved)
    assert "Able" not in preview(unseen) and "Yoke" in preview(unseen)
    assert "Able" not in preview(f"hide strength of unit from {blind} when unit is Able")


def test_a_preview_looks_past_an_optional_question_that_comes_before_the_armies(service, variant):
    late = """rule H "Red may bluff before Blue arrives."
    action bluff
    before movement when turn is 1 and side is red
        place Yoke, Zebra in casualties
        red may bluff
        place Yoke in 0501"""
    svg = call(service, "preview", **variant(late)).svg
    assert "Yoke" in svg and "Zebra" not in svg


def test_a_preview_is_drawn_once(service, monkeypatch):
    first = call(service, "preview", game="skirmish").svg
    monkeypatch.setattr("kwdsl.referee.rules.CompiledRules.of", None)
    assert call(Service(service.store.folder, [SKIRMISH], trust="new"), "preview", game="skirmish").svg == first


def test_an_empty_game_has_a_bare_map_for_edits_to_fill(service):
    seat = call(service, "create", game="skirmish", empty=True, dice="manual").referee
    change(service, "edit", seat, edits=["place Able in 0202"], force=True)
    pieces = call(service, "view", seat=seat).view.pieces
    assert {piece.name: piece.place for piece in pieces if piece.place} == {"Able": "0202"}


def test_a_summary_is_made_once_for_each_state_of_a_record_and_wakes_no_bot(service, host, monkeypatch):
    seats = call(service, "create", game="skirmish", players={"red": "bot"})
    opened, loaded = [], Playthrough.loaded
    monkeypatch.setattr(Playthrough, "loaded", lambda raw, name: opened.append(name) or loaded(raw, name))
    first, second = (Service(service.store.folder, trust="all") for _ in range(2))
    assert call(first, "catalogue").saved[0].summary is None and opened == []
    entry = call(first, "summarize", seat=seats.referee)
    assert (entry.summary.game, entry.summary.turn, entry.summary.actor) == ("Skirmish", "Turn 1", "red")
    assert entry.players == {"red": "bot", "blue": "here"}
    assert not first.bots.move_all()
    assert call(second, "catalogue").saved == [entry] and len(opened) == 1

    call(service, "seats", seat=seats.referee, players={"blue": "bot"})
    while service.bots.move_all():
        pass
    assert host("catalogue").saved[0].summary is None
    summary = call(service, "summarize", seat=seats.referee).summary
    outcome = kwdsl.Game.loads(call(service, "record", seat=seats.referee).text).state.outcome
    assert (summary.actor, summary.winner) == (None, outcome.winner)
    assert refusal(call, service, "summarize", seat=seats.sides["red"]).error == "denied"


def test_a_summary_keeps_a_secret_turn(service, variant):
    seats = call(service, "create", **variant('rule H "Blue has no clock."\n    hide turn from blue'))
    assert call(service, "summarize", seat=seats.referee).summary.turn == ""


def test_a_renamed_game_keeps_its_links_backups_watchers_and_bot(service, host):
    seats, folder, told = call(service, "create", game="skirmish", players={"blue": "bot"}), service.store.folder, []
    (folder / f"{seats.name}.1.bak").write_text("older")
    with service.store.find(seats.here).listening(lambda: told.append(True)):
        assert host("rename", seat=seats.referee, name=" Tuesday [1] with Ann ").name == "Tuesday [1] with Ann.json"
        assert told
    assert host("rename", seat=seats.referee, name="tuesday [1] with Ann.JSON").name == "tuesday [1] with Ann.json"
    assert sorted(files(service)) == [
        os.path.join(".kwdsl", "key"),
        os.path.join(".kwdsl", "tuesday [1] with Ann.json.seats"),
        "tuesday [1] with Ann.json",
        "tuesday [1] with Ann.json.1.bak",
    ]
    change(service, "act", seats.here, action="done")
    while service.bots.move_all():
        pass
    snapshot = call(Service(folder), "view", seat=seats.here)
    assert snapshot.name == "tuesday [1] with Ann.json" and snapshot.count > 1


def test_a_game_that_is_renamed_while_bots_play_loses_no_action(service, host):
    undisturbed, seats = (
        call(service, "create", game="skirmish", seed=1, players={"red": "bot", "blue": "bot"}) for _ in range(2)
    )

    def play():
        while any(service.store.find(one.referee).current().game.state.actor for one in (undisturbed, seats)):
            service.bots.move_all()

    (bots := threading.Thread(target=play)).start()
    for number in range(30):
        host("rename", seat=seats.referee, name=f"{'long ' * 11}{number}")
    bots.join()
    one, other = (kwdsl.Game.open(path) for path in service.store.folder.glob("*.json"))
    assert one.actions == other.actions and one.state.actor is None


def test_another_server_follows_a_renamed_game(service, host):
    seats, other = call(service, "create", game="skirmish"), Service(service.store.folder)
    call(other, "status", seat=seats.here)
    host("rename", seat=seats.referee, name="moved")
    assert call(other, "view", seat=seats.here).name == "moved.json"


BAD_NAMES = ["", " ", ".json", "..", "../out", "..\\out", "/out", "C:out", "a/b", ".hidden", "why?", "a\nb", "a\0b"]
BAD_NAMES += ["\ud800", "a\u202eb", "CON", "nul.json", "Com1.old", "lpt² .x", "x" * 61, "skirmish-2", "SKIRMISH-2.json"]


def test_a_name_that_is_unsafe_or_taken_is_refused_and_nothing_changes(service, host):
    seats, _ = (call(service, "create", game="skirmish") for _ in range(2))
    before = files(service)
    assert {refusal(host, "rename", seat=seats.referee, name=name).error for name in BAD_NAMES} == {"usage"}
    assert files(service) == before
    assert host("rename", seat=seats.referee, name="🎲" * 60).name == "🎲" * 60 + ".json"
    assert change(service, "act", seats.here, action="done").count == 1


def test_only_the_host_renames_deletes_and_restores(service, host):
    seats = call(service, "create", game="skirmish")
    for name, more in (("rename", {"name": "other"}), ("delete", {}), ("restore", {})):
        assert refusal(service.call, name, {"seat": seats.referee, **more}).error == "denied"
    assert refusal(host, "delete", seat=seats.here).error == "denied"
    assert [saved.name for saved in host("catalogue").saved] == [seats.name]


def test_a_deleted_game_stops_and_comes_back_whole(service, host):
    seats, folder = call(service, "create", game="skirmish", players={"red": "bot"}), service.store.folder
    (folder / f"{seats.name}.1.bak").write_text("older")
    before, known = files(service), []
    with service.store.find(seats.here).listening(lambda: known.append(service.store.known(seats.here))):
        host("delete", seat=seats.referee)
    assert known[-1] is None and not service.bots.move_all()
    assert (os.listdir(folder), host("catalogue").saved) == ([".kwdsl"], [])
    assert refusal(call, service, "status", seat=seats.here).error == "denied"
    host("restore", seat=seats.referee)
    assert files(service) == before and os.listdir(folder / ".kwdsl" / "deleted") == []
    assert refusal(host, "restore", seat=seats.referee).error == "usage"


def test_a_deleted_game_and_a_new_one_of_its_name_are_never_confused(service, host):
    old = call(service, "create", game="skirmish")
    change(service, "act", old.here, action="done")
    host("delete", seat=old.referee)
    new = call(service, "create", game="skirmish")
    assert new.name == old.name and refusal(host, "delete", seat=old.referee).error == "denied"
    restarted = Service(service.store.folder, trust="all")
    assert call(restarted, "restore", seat=old.referee).name == "skirmish-1-1.json"
    assert [call(restarted, "status", seat=seats.here).count for seats in (old, new)] == [1, 0]


def test_a_damaged_record_says_so_and_can_be_deleted(service, host):
    seats = call(service, "create", game="skirmish")
    path = service.store.folder / seats.name
    path.write_text(path.read_text()[:-99])
    assert refusal(call, service, "summarize", seat=seats.referee).error == "record"
    host("delete", seat=seats.referee)
    assert not path.exists()


@pytest.mark.parametrize("failing", ["os.rename", "os.fsync"])
def test_a_rename_that_the_disk_refuses_changes_nothing(service, host, monkeypatch, failing):
    seats = call(service, "create", game="skirmish")
    before = files(service)

    def busy(*_):
        raise OSError(16, os.strerror(16))

    with monkeypatch.context() as patched:
        patched.setattr(failing, busy)
        assert refusal(host, "rename", seat=seats.referee, name="other").error == "record"
    assert files(service) == before and change(service, "act", seats.here, action="done").count == 1

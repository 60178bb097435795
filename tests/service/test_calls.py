"""Seats, revisions and the folder, whatever the transport."""

import json
import shutil

from calling import call, change, refusal
from support import SKIRMISH

import kwdsl
from kwdsl.service import CALLS

TO_BATTLE = ("move C-189 to 2115", "done", "attack 2116 with C-189")


def test_a_seat_is_told_nothing_that_is_hidden_from_its_side(service):
    seats = call(service, "create", game="ebb-and-flow", seed=1, players={"un": "link"})
    mine, theirs = seats.sides["communist"], seats.sides["un"]
    change(service, "act", mine, action=TO_BATTLE[0])
    questions = [
        ("view", {"drawing": True}),
        ("view", {"at": 0}),
        ("board", {}),
        ("log", {}),
        ("choices", {"text": "move"}),
        ("why", {"question": "2220.units"}),
        ("why", {"question": "what is 2220/2"}),
        ("why_not", {"word": "2220/2"}),
    ]
    for seat in (mine, seats.here):
        assert "Th-Bn" not in "".join(call(service, n, seat=seat, **more).model_dump_json() for n, more in questions)
    for seat in (theirs, seats.referee):
        assert "Th-Bn" in call(service, "why", seat=seat, question="2220.units").value
    assert call(service, "choices", seat=theirs).choices == []

    needed = {"question": "turn", "word": "2220", "action": "done", "kind": "page"}
    for name, (_, request, _) in CALLS.items():
        if "side" in request.model_fields:
            more = {key: value for key, value in needed.items() if key in request.model_fields}
            errors = {refusal(call, service, name, seat=mine, side=side, **more).error for side in ("un", "referee")}
            assert errors == {"denied"}, name
    assert [refusal(call, service, name, seat=mine).error for name in ("record", "seats")] == ["denied"] * 2
    assert refusal(change, service, "act", theirs, action="done").error == "denied"
    assert refusal(call, service, "view", seat=mine[:-1]).error == "denied"
    assert json.loads(call(service, "record", seat=seats.referee).text)["seed"] == 1

    change(service, "act", mine, action="concede")
    assert json.loads(call(service, "record", seat=theirs).text)["actions"][-1]["do"] == "concede"


def test_only_the_host_lists_games_and_beyond_loopback_only_the_host_starts_them(service):
    call(service, "create", game="skirmish")
    assert call(service, "catalogue").saved is None
    assert [saved.name for saved in call(service, "catalogue", key=service.store.key).saved] == ["skirmish-1.json"]
    service.trust = "none"
    for name, request in (("catalogue", {}), ("create", {"game": "skirmish"}), ("upload", {"record": ""})):
        assert refusal(call, service, name, key="guess", **request).error == "denied"


def test_a_revision_is_never_good_twice(service):
    seat = call(service, "create", game="skirmish").here
    first = call(service, "status", seat=seat).revision
    call(service, "act", seat=seat, revision=first, action="done")
    assert change(service, "undo", seat).count == 0
    assert refusal(call, service, "act", seat=seat, revision=first, action="done").error == "stale"


def test_an_illegal_action_is_explained_and_changes_nothing(service):
    seat = call(service, "create", game="ebb-and-flow").here
    before = call(service, "status", seat=seat)
    failure = refusal(change, service, "act", seat, action="move C-115 to 3212")
    assert (failure.error, failure.explanation.rules[0].number) == ("illegal", "3.4")
    assert call(service, "status", seat=seat) == before


def test_a_seat_takes_back_only_its_own_action_and_never_a_die(service):
    seats = call(service, "create", game="ebb-and-flow", seed=1, players={"un": "link"})
    mine, theirs = seats.sides["communist"], seats.sides["un"]
    change(service, "act", mine, action=TO_BATTLE[0])
    assert refusal(change, service, "undo", theirs).error == "denied"
    for action in TO_BATTLE[1:]:
        change(service, "act", mine, action=action)
    assert refusal(change, service, "undo", mine).error == "undo"
    assert refusal(change, service, "undo", mine, force=True).error == "denied"
    assert change(service, "undo", seats.referee, force=True).count == 2


def test_bots_play_their_own_side_and_an_undo_goes_back_past_them(service):
    seat = call(service, "create", game="skirmish", seed=1, players={"blue": "bot"}).here
    assert not service.bots.move_all()
    change(service, "act", seat, action="done")
    assert refusal(change, service, "act", seat, action="done").error == "denied"
    while service.bots.move_all():
        pass
    assert call(service, "view", seat=seat).may_act and call(service, "status", seat=seat).count > 1
    assert change(service, "undo", seat, force=True).count == 0


def test_the_referee_makes_a_secret_draw_when_dice_are_manual(service):
    seat = call(service, "create", game="fire-and-ice", dice="manual").here
    assert call(service, "choices", seat=seat).choices == []
    change(service, "act", seat, action="draw")
    assert [entry.action for entry in call(service, "log", seat=seat).entries] == ["draw in secret"]


def test_a_record_written_by_another_program_is_noticed(service):
    path = service.store.folder / "mine.json"
    game = kwdsl.Game.new(kwdsl.load(SKIRMISH))
    game.save(path)
    seat = call(service, "catalogue", key=service.store.key).saved[0].referee
    revision = call(service, "status", seat=seat).revision
    game.do("done").save(path)
    assert call(service, "status", seat=seat).count == 1
    game.save(path)
    assert refusal(call, service, "act", seat=seat, revision=revision, action="done").error == "stale"
    path.write_text('{"format": "kwdsl-record", "ver')
    assert "mine.json:1:" in refusal(call, service, "view", seat=seat).message


def test_a_failed_save_loses_and_changes_nothing(service, monkeypatch):
    seat = call(service, "create", game="skirmish").here

    def full(*_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patched:
        patched.setattr("os.fsync", full)
        assert "No space left" in refusal(change, service, "act", seat, action="done").message
    assert change(service, "act", seat, action="done").count == 1


def test_no_request_reaches_a_file_outside_the_served_folders(service, write):
    outside = write("outside.kw", f'variant "Outside" of "{SKIRMISH}"\n')
    shutil.copy(outside, service.store.folder / "inside.kw")
    (service.store.folder / "link.kw").symlink_to(outside)
    kwdsl.Game.new(kwdsl.load(SKIRMISH)).save(outside.with_suffix(".json"))
    (service.store.folder / "link.json").symlink_to(outside.with_suffix(".json"))
    catalogue = call(service, "catalogue", key=service.store.key)
    assert [[v.id for v in game.variants] for game in catalogue.games if game.id == "skirmish"] == [["inside.kw"]]
    assert catalogue.saved == []
    for name in ("../outside.kw", str(outside), "link.kw"):
        assert refusal(call, service, "create", game="skirmish", variants=[name]).error == "usage"


def test_a_bad_upload_names_its_fault_and_leaves_no_file(service):
    assert refusal(call, service, "upload", record='{"format": ').message.startswith("The upload:1:12:")
    assert list(service.store.folder.glob("*.json")) == []


def test_new_rules_that_refuse_the_history_are_not_taken_up(service, write):
    heading = f'variant "Mine" of "{SKIRMISH}"\n'
    kwdsl.Game.new(kwdsl.load(write("games/mine.kw", heading))).save(service.store.folder / "by-hand.json")
    seat = call(service, "catalogue", key=service.store.key).saved[0].referee
    change(service, "act", seat, action=call(service, "choices", seat=seat, text="move Able").choices[0].text)
    assert call(service, "status", seat=seat).rules == "current"
    write("games/mine.kw", heading + 'rule M "Able stays."\n    forbid move when unit is Able\n')
    assert call(service, "status", seat=seat).rules == "changed"
    assert "Action 1 cannot be replayed" in refusal(change, service, "reload", seat).message
    change(service, "undo", seat)
    assert change(service, "reload", seat).rules == "current"
    assert call(service, "rules", seat=seat, query="stays").entries[0].rule.number == "M"


def test_a_view_says_which_scenario_options_and_variants_are_in_force(service):
    shutil.copytree(SKIRMISH, service.store.folder / "mine")
    (service.store.folder / "dusk.kw").write_text(
        'variant "Dusk" of "mine"\nscenario late "An evening fight."\noption light: dim, dark "How far one sees."\n'
    )
    seats = call(service, "create", game="mine", variants=["dusk.kw"], scenario="late", options={"long_game": True})
    snapshot = call(service, "view", seat=seats.here)
    assert (snapshot.scenario.name, snapshot.scenario.title) == ("late", "An evening fight.")
    assert {name: (one.value, one.description) for name, one in snapshot.options.items()} == {
        "long_game": (True, "Play four turns, not two."),
        "light": ("dim", "How far one sees."),
    }
    assert snapshot.descriptions == call(service, "describe", game="mine", variants=["dusk.kw"]).descriptions

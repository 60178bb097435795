"""Rule files that change under a served game, and those that only look like its own."""

import pytest
from calling import call, change, refusal
from support import SKIRMISH

import kwdsl

HEADING = f'variant "Mine" of "{SKIRMISH}"\n'
PLACING = 'rule M "Yoke is displaced."\n    after move when unit is Able: place Yoke in {}\n'
SECRET = 'rule S "Blue is unseen."\n    hide place of unit from red when unit.side is blue\n'


def moved(service, write, rules, **players):
    """A game of a variant, in which Able has moved."""
    write("games/mine.kw", HEADING + rules)
    seats = call(service, "create", game="skirmish", variants=["mine.kw"], players=players)
    move = call(service, "choices", seat=seats.here, text="move Able").choices[0].text
    change(service, "act", seats.here, action=move)
    return seats


def test_rules_that_change_the_past_are_listed_asked_about_backed_up_and_told(service, write):
    seats = moved(service, write, PLACING.format("0504"), blue="link")
    path, blue = service.store.folder / seats.name, seats.sides["blue"]
    old, before = path.read_bytes(), call(service, "status", seat=blue)
    write("games/mine.kw", HEADING + PLACING.format("0503"))
    assert refusal(change, service, "reload", blue, force=True).error == "denied"
    failure = refusal(change, service, "reload", seats.referee)
    assert failure.error == "differs" and "The place of Yoke is 0504, and would be 0503." in failure.differences
    assert (path.read_bytes(), list(path.parent.glob("*.bak"))) == (old, [])

    assert change(service, "reload", seats.referee, force=True).rules == "current"
    assert path.with_name(f"{path.name}.1.bak").read_bytes() == old
    assert call(service, "status", seat=blue).rules_digest != before.rules_digest
    note = call(service, "log", seat=blue).entries[-1]
    assert note.actor == "referee" and "mine.kw" in note.action and "would be 0503" in note.action
    write("games/mine.kw", HEADING)
    assert call(service, "status", seat=seats.referee).rules == "changed"


def test_neither_the_differences_nor_the_note_tell_a_secret(service, write):
    seats = moved(service, write, SECRET + PLACING.format("0504"), blue="bot")
    write("games/mine.kw", HEADING + SECRET + PLACING.format("0503"))
    failure = refusal(change, service, "reload", seats.here)
    assert failure.differences == ["Something that is hidden from red comes out differently."]
    change(service, "reload", seats.here, force=True)
    assert "050" not in call(service, "log", seat=seats.here).entries[-1].action


def test_nor_does_the_action_that_new_rules_refuse(service, write):
    seats = moved(service, write, SECRET, blue="link")
    change(service, "act", seats.here, action="done")
    move = call(service, "choices", seat=seats.sides["blue"], text="move Yoke").choices[0]
    change(service, "act", seats.sides["blue"], action=move.text)
    call(service, "seats", seat=seats.referee, players={"blue": "bot"})
    write("games/mine.kw", HEADING + SECRET + 'rule M "Yoke stays."\n    forbid move when unit is Yoke\n')
    assert (
        refusal(change, service, "reload", seats.here).message == "Action 3 cannot be replayed. It is `move in secret`."
    )
    assert move.text in refusal(change, service, "reload", seats.referee).message


@pytest.mark.parametrize("way_in", ["upload", "copy", "overwrite"])
def test_a_record_from_elsewhere_is_not_offered_a_variant_that_only_shares_its_name(service, write, tmp_path, way_in):
    local = moved(service, write, PLACING.format("0504"))
    game = kwdsl.Game.new(kwdsl.load(write("theirs/mine.kw", HEADING + PLACING.format("0503"))))
    if way_in == "upload":
        game.save(tmp_path / "mailed.json")
        seat = call(service, "upload", record=(tmp_path / "mailed.json").read_text()).referee
    else:
        name = local.name if way_in == "overwrite" else "mailed.json"
        game.save(service.store.folder / name)
        seat = next(s.referee for s in call(service, "catalogue", key=service.store.key).saved if s.name == name)
    before = call(service, "record", seat=seat).text
    assert change(service, "reload", seat, force=True).rules == "current"
    assert call(service, "record", seat=seat).text == before


def test_an_upload_follows_a_variant_with_its_very_text(service, write):
    seats = moved(service, write, "")
    seat = call(service, "upload", record=call(service, "record", seat=seats.referee).text).referee
    write("games/mine.kw", HEADING + SECRET)
    assert call(service, "status", seat=seat).rules == "changed"


@pytest.mark.parametrize(
    "slip",
    [
        'varient "Mine" of ebb-and-flow',
        "variant Mine of ebb-and-flow",
        'variant "Mine of ebb-and-flow',
        'Variant "Mine" of ebb-and-flow',
        'variant "Mine" for ebb-and-flow',
    ],
)
def test_a_slip_in_a_variants_first_line_is_shown_and_the_variant_stays_listed(service, write, slip):
    write("games/mine.kw", 'variant "Mine" of ebb-and-flow\n')
    seat = call(service, "create", game="ebb-and-flow", variants=["mine.kw"]).here
    write("games/mine.kw", slip + "\n")
    status = call(service, "status", seat=seat)
    assert (status.rules, status.diagnostics[0].file, status.diagnostics[0].line) == ("broken", "mine.kw", 1)
    game = next(game for game in call(service, "catalogue").games if game.id == "ebb-and-flow")
    listed = next(variant for variant in game.variants if variant.id == "mine.kw")
    assert (listed.diagnostics[0].file, listed.diagnostics[0].line) == ("mine.kw", 1)
    assert refusal(call, service, "describe", game="ebb-and-flow", variants=["mine.kw"]).message.startswith(
        "mine.kw:1:"
    )

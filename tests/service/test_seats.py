"""What a link may do, and for how long."""

import pytest
from calling import call, change, refusal
from support import SKIRMISH

from kwdsl.service import Service

BY_LINK = {"red": "link", "blue": "link"}


@pytest.mark.parametrize(
    ("game", "loser", "winner"), [("ebb-and-flow", "communist", "un"), ("resigning.kw", "red", "blue")]
)
def test_only_the_referee_takes_back_the_end_of_a_game_and_every_log_says_so(service, write, game, loser, winner):
    rule = 'rule R "Red may give up."\n    action concede\n        blue wins\n    before game: red may concede\n'
    write("games/resigning.kw", f'variant "Resigning" of "{SKIRMISH}"\n{rule}')
    seats = call(service, "create", game=game, players={loser: "link", winner: "link"})
    mine = seats.sides[loser]
    change(service, "act", mine, action="concede")
    call(service, "record", seat=mine)
    assert "only the referee can take it back" in refusal(change, service, "undo", mine).message
    assert refusal(change, service, "undo", mine, force=True).error == "denied"
    assert refusal(change, service, "undo", seats.referee).error == "undo"
    assert change(service, "undo", seats.referee, force=True).count == 0
    for seat in seats.sides.values():
        undone, note = call(service, "log", seat=seat).entries
        assert (undone.action, undone.undone, note.actor) == ("concede", True, "referee")
        assert "The end of the game was taken back" in note.action
    assert refusal(call, service, "record", seat=mine).error == "denied"


def test_a_withdrawn_link_is_replaced_and_stays_dead_after_a_restart(service):
    old = call(service, "create", game="skirmish", players=BY_LINK)
    assert refusal(call, service, "seats", seat=old.sides["red"], withdraw=[old.sides["blue"]]).error == "denied"
    new = call(service, "seats", seat=old.referee, withdraw=[old.sides["blue"], old.referee])
    assert new.sides["red"] == old.sides["red"]
    assert refusal(call, service, "seats", seat=new.referee, withdraw=[old.sides["blue"]]).error == "usage"
    for server in (service, Service(service.store.folder)):
        for dead in (old.sides["blue"], old.referee):
            assert "withdrawn" in refusal(call, server, "view", seat=dead).message
        assert call(server, "view", seat=new.sides["blue"]).view.side == "blue"


@pytest.mark.parametrize("player", ["here", "bot"])
def test_giving_a_side_to_someone_else_withdraws_its_link(service, player):
    old = call(service, "create", game="skirmish", players=BY_LINK)
    other_server = Service(service.store.folder)
    call(other_server, "view", seat=old.sides["blue"])
    call(service, "seats", seat=old.referee, players={"red": "link", "blue": player})
    new = call(service, "seats", seat=old.referee, players=BY_LINK)
    assert new.sides["red"] == old.sides["red"]
    for server in (service, other_server):
        assert refusal(call, server, "view", seat=old.sides["blue"]).error == "denied"
        assert call(server, "view", seat=new.sides["blue"]).view.side == "blue"


def test_the_referees_move_for_a_side_is_logged_as_the_referees(service):
    seats = call(service, "create", game="skirmish", players=BY_LINK)
    change(service, "act", seats.referee, action="done")
    change(service, "act", seats.sides["blue"], action="done")
    entries = call(Service(service.store.folder), "log", seat=seats.sides["red"]).entries
    assert [(entry.actor, entry.by_referee) for entry in entries] == [("red", True), ("blue", False)]


def test_a_damaged_record_does_not_quote_its_actions_to_a_side(service):
    seats = call(service, "create", game="skirmish", players=BY_LINK)
    move = call(service, "choices", seat=seats.referee, text="move Able").choices[0].text
    change(service, "act", seats.referee, action=move)
    path = service.store.folder / seats.name
    path.write_text(path.read_text().replace('"end": "', '"end": "0'))
    assert move in refusal(call, service, "view", seat=seats.referee).message
    assert "Able" not in refusal(call, service, "view", seat=seats.sides["blue"]).message

"""The calls behind an analysis board."""

from random import Random

import pytest
from calling import call, refusal

FIGHT = ["move C-179 to 2313", "done", "attack 2314 with C-179"]


@pytest.fixture
def communist(service):
    return call(service, "create", game="ebb-and-flow", players={"un": "link"}).sides["communist"]


def words(service, seat, suppose, text=""):
    return [choice.word for choice in call(service, "choices", seat=seat, suppose=suppose, text=text).choices]


def test_the_asker_chooses_for_the_dice_and_for_the_enemy(service, communist):
    assert words(service, communist, FIGHT) == [f"roll {face}" for face in range(1, 7)]
    movers = words(service, communist, ["done", "done", "move first"], "move")
    assert {"US-3", "2314/2"} <= set(movers) and "P-Bn" not in movers
    un = call(service, "create", game="ebb-and-flow", players={"un": "link"}).sides["un"]
    assert not words(service, un, []) and "move" in words(service, un, [""])


def test_the_view_warns_of_stand_ins_and_of_what_is_broken_until_it_is_mended(service, communist):
    def warnings(*suppose):
        return call(service, "view", seat=communist, suppose=list(suppose), force=True, hexes=False).warnings

    assert warnings(*FIGHT[:2]) == []
    assert "rests on stand-ins for what rule 6.7 fog hides" in warnings(*FIGHT)[0]
    assert "breaks rule 6.1" in warnings("place C-29 in 1916")[0]
    assert warnings("place C-29 in 1916", "put C-79 on top", "place C-29 in 2111") == []


def test_the_log_goes_on_with_what_is_supposed(service, communist):
    call(service, "act", seat=communist, action=FIGHT[0], revision=call(service, "status", seat=communist).revision)
    supposed = ["set sky to clear", *FIGHT[1:], "roll 6"]
    entries = call(service, "log", seat=communist, suppose=supposed).entries
    assert [(one.number, one.action.removeprefix("edit: ")) for one in entries] == list(
        enumerate([FIGHT[0], *supposed], 1)
    )
    assert [one.action for one in call(service, "log", seat=communist, at=0, suppose=["done"]).entries] == ["done"]


@pytest.mark.parametrize("seed", range(3))
def test_any_line_changes_no_record_and_is_the_same_from_the_cache(service, seed):
    seat, random, line = call(service, "create", game="skirmish").here, Random(seed), []
    saved = service.store.find(seat)
    start, before = (
        saved.current().game.state,
        (service.store.storage.read(saved.name), call(service, "view", seat=seat)),
    )
    for _ in range(20):
        state = start.suppose(*line, force=True)
        edit = f"place {random.choice(['Able', 'Baker'])} in 010{random.randint(1, 4)}"
        if state.actor is None or random.random() < 0.2:
            line = line[: random.randint(0, max(0, len(line) - 1))]
        else:
            line = [*line, edit if len(state.phase) == 1 and random.random() < 0.3 else state.sample(random).text]
        seen = call(service, "view", seat=seat, suppose=line, force=True).view
        assert seen.pieces == start.suppose(*line, force=True).view().pieces
        call(service, "log", seat=seat, suppose=line, force=True)
    assert (service.store.storage.read(saved.name), call(service, "view", seat=seat)) == before


def test_a_line_may_have_300_texts(service):
    seat = call(service, "create", game="skirmish").here
    assert call(service, "why", seat=seat, question="Able.hex", suppose=["place Able in 0101"] * 300).value == "0101"
    assert refusal(call, service, "view", seat=seat, suppose=[""] * 301).error == "usage"


def test_what_is_listed_as_editable_can_be_edited(service, communist):
    found = call(service, "editable", seat=communist)
    states = {(one.owner, one.name): one for one in found.states}
    assert set(states["", "sky"].values) == {"clear", "overcast"} and states["unit", "losses"].sort == "number"
    assert ("", "turn") not in states and not found.states[0].bookkeeping
    phases = {one.name: one for one in found.phases}
    assert list(phases).index("combat_phase") < list(phases).index("un_player_turn")
    turns, sides = phases["combat_phase"].when
    assert list(turns.values) == [str(turn) for turn in range(1, 12) if turn != 4]
    subjects = {"": "", "hex": "2115.", "unit": "C-29."}
    edits = [
        f"set {subjects[one.owner]}{one.name} to {next(iter(one.values), '2115' if one.sort == 'hex' else 1)}"
        for one in found.states
    ]
    for side in sides.values:
        line = [*edits, f"begin at combat_phase when {turns.name} is 6 and {sides.name} is {side}"]
        assert call(service, "view", seat=communist, suppose=line, force=True).view.decision.actor == side

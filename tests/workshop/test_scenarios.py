"""Scenarios: a position from the board, with a title, a last turn and reinforcements."""

import pytest
from support import play

from kwdsl.service import Refusal

LATE = ["begin at movement when turn is 2 and side is red", "place Able in 0302"]


@pytest.fixture
def kept(desk):
    seat = desk.ask("open_board").seat
    return desk.save("keep_position", moment={"seat": seat, "suppose": LATE}, title="Road to 'Hill' 3").name


def edit(desk, name, **more):
    request = {"title": name.replace("-", " "), "about": "", "last_turn": None, "arrivals": [], **more}
    return desk.save("edit_scenario", name=name, **request).name


def test_a_position_becomes_a_scenario_beside_the_whole_game(shop, desk, kept):
    offered = shop.service.call("describe", {"key": shop.service.store.key, "game": "skirmish", "variants": ["mine"]})
    assert list(offered.scenarios) == ["standard", "Road-to-Hill-3"]
    assert desk.book().start(kept).why("turn is 2 and Able in 0302").value is True
    assert desk.book().start().why("turn is 1 and Able in 0102").value is True
    assert desk.ask("check").findings == []


def test_reinforcements_wait_for_their_turn_and_a_free_hex_and_the_game_ends_on_time(desk, kept):
    arrivals = [{"piece": "Baker", "turn": 3, "place": "0502"}]
    name = edit(desk, kept, title="The ford", about='A "short" one', last_turn=5, arrivals=arrivals)
    [listed] = desk.ask("scenarios").own
    assert (name, listed.about, listed.last_turn) == ("The-ford", "A 'short' one", 5)
    assert [one.model_dump() for one in listed.arrivals] == arrivals
    state, seen = desk.book().start(name, {"long_game": True}), {}
    while state.actor:
        turn = state.why("turn").value
        seen.setdefault(turn, state.why("Baker.hex").value)
        state = play(state, "move Yoke to 0501" if turn == 3 and state.why("move Yoke to 0501").legal else "done")
    assert seen == {2: None, 3: None, 4: "0502", 5: "0502"}
    assert desk.ask("check").findings == []


def test_a_new_set_up_keeps_the_rest_and_edits_leave_no_trace(desk, kept):
    file = desk.folder / "scenarios" / "road-to-hill-3.kw"
    file.write_text(f'# Mine.\n{file.read_text()}    rule M "Mud."\n        add 1 to cost\n')
    desk.reopen()
    edit(desk, kept)
    before = file.read_text()
    edit(desk, kept, last_turn=4, arrivals=[{"piece": "Baker", "turn": 3, "place": "0101"}])
    edit(desk, kept)
    assert file.read_text() == before
    edit(desk, kept, arrivals=[{"piece": "Baker", "turn": 3, "place": "0101"}], last_turn=3)
    moment = {"seat": desk.ask("open_board", name=kept).seat, "suppose": ["place Able in 0301"]}
    desk.save("keep_position", moment=moment, title="", name=kept)
    assert desk.ask("outset", name=kept).places["Able"] == "0301"
    assert desk.book().start(kept).why("cost(0101, 0102) is 2 and last_turn is 3 and Baker.hex is nothing").value
    desk.save("delete_scenario", name=kept)
    assert (list(desk.book().scenarios), file.read_text()) == (["standard"], "# Mine.\n")


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ({"last_turn": 1}, "starts on Turn 2"),
        ({"title": "Standard"}, "already a scenario"),
        ({"title": "!"}, "Give the scenario a title"),
        ({"arrivals": [{"piece": "Baker", "turn": 2, "place": "0101"}]}, "must arrive later"),
        ({"arrivals": [{"piece": "Baker", "turn": 3, "place": "0101"}]}, "after the game has ended"),
        ({"arrivals": [{"piece": "Nobody", "turn": 3, "place": "0101"}]}, "no counter Nobody"),
        ({"arrivals": [{"piece": "Baker", "turn": 3, "place": "9999"}]}, "no hex or box"),
    ],
)
def test_mistakes(desk, kept, more, message):
    with pytest.raises(Refusal, match=message):
        edit(desk, kept, **more)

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


def test_a_title_with_punctuation_is_kept_whole(desk, kept):
    assert desk.book().scenarios[kept].startswith("Road to 'Hill' 3. Starts at")
    name = edit(desk, kept, title="Ridgway's stand, 1951", about="Short.")
    assert desk.book().scenarios[name] == "Ridgway's stand, 1951. Short."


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


def test_a_reinforcement_may_be_sent_to_a_named_place(desk_of):
    desk = desk_of("new_game", title="Mine", columns=6, rows=6)
    file = desk.folder / "game.kw"
    rows = "".join(f"        | {row} |\n" for row in ("hex | name", "0505 | Oak Hill", "0601 | Ford", "0602 | Ford"))
    file.write_text(f'{file.read_text()}rule N "Names."\n    extend board\n{rows}')
    desk.reopen()
    name = desk.save("keep_position", moment={"seat": desk.ask("open_board").seat}, title="Late").name
    edit(desk, name, arrivals=[{"piece": "Red-1", "turn": 2, "place": "oak hill"}])
    assert desk.ask("scenarios").own[0].arrivals[0].place == "0505"
    assert desk.ask("outset", name=name).on_map == ["Blue-1"]
    with pytest.raises(Refusal, match="Ford is several hexes. Give 0601 or 0602"):
        edit(desk, name, arrivals=[{"piece": "Red-1", "turn": 2, "place": "Ford"}])


def test_a_board_is_listed_as_a_saved_game_only_once_it_is_changed(shop, desk, monkeypatch):
    monkeypatch.setattr("kwdsl.service.store.SCRATCH_GAMES", 2)
    service = shop.service
    seat = desk.ask("open_board").seat
    assert service.call("catalogue", {"key": service.store.key}).saved == []
    revision = service.call("status", {"seat": seat}).revision
    service.call("edit", {"seat": seat, "revision": revision, "edits": ["place Able in 0302"], "force": True})
    for _ in range(4):
        desk.ask("open_board")
    assert len(service.call("catalogue", {"key": service.store.key}).saved) == 1
    assert len(list(shop.folder.glob("*.json"))) == 3

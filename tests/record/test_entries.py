"""What a record holds beside its actions: forced undos, the referee's moves and notes, and its semantics."""

import json
import lzma
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import SKIRMISH

import kwdsl
from kwdsl.record.entries import Aside, Played, Undone, rewound
from kwdsl.record.game import with_note

CORRECTED = Path(__file__).parents[1] / "fixtures/corrected"


def stored(game, path):
    game.save(path)
    return json.loads(path.read_text(encoding="utf-8"))


def undone(game):
    return [entry.action for entry in game.log() if entry.undone]


def test_a_run_of_forced_undos_stores_each_action_once(tally, tmp_path):
    game = kwdsl.Game.new(tally(), seed=1)
    for _ in range(200):
        game = game.do("throw")
    played = list(game.actions)
    for _ in range(200):
        game = game.undo(force=True)
    data = stored(game, tmp_path / "a.json")
    assert (data["version"], sum(len(entry["undone"]) for entry in data["actions"])) == (1, 400)
    assert undone(kwdsl.Game.open(tmp_path / "a.json")) == played


def test_lines_that_begin_alike_store_their_beginning_once(tally, tmp_path):
    game = kwdsl.Game.new(tally(), dice="manual").do("count 7").do("throw")
    for face in "123":
        game = game.do(f"roll {face}").undo(force=True)
    game = game.undo(force=True).undo()
    assert stored(game, tmp_path / "a.json")["version"] == 2
    log = kwdsl.Game.open(tmp_path / "a.json").log()
    assert [entry.action for entry in log] == ["count 7", "throw", "roll 1", "roll 2", "roll 3"]
    assert [entry.effects[-1].text.split()[-1] for entry in log[2:]] == ["8", "9", "10"]


@given(st.lists(st.sampled_from(("do", "do", "undo", "force")), max_size=40))
def test_every_line_that_was_forced_back_can_be_rebuilt(steps):
    actions, asides, forced = [], (), []
    for number, step in enumerate(steps):
        if step == "do":
            actions.append(Played(str(number)))
        elif actions:
            forced += [tuple(actions)] if step == "force" else []
            asides = tuple(rewound(asides, len(actions) - 1, [actions.pop()], is_forced=step == "force"))
    lines, last = set(), {}
    for at, entry in asides:
        if entry.line:
            last[at] = last.get(at, ())[: entry.shared] + entry.line
            lines |= {(*actions[:at], *last[at][:end]) for end in range(len(last[at]) + 1)}
    every = [one for _, entry in asides for one in entry.line]
    assert lines >= set(forced) and len(asides) == len(forced) and len(every) == len(set(every))


def test_lines_that_repeat_each_other_as_the_first_release_wrote_them_still_open(tmp_path):
    (path := tmp_path / "a.json").write_bytes(lzma.decompress((CORRECTED / "many-undos.json.xz").read_bytes()))
    game = kwdsl.Game.open(path)
    assert (game.actions, undone(game).count("throw")) == ((), 30 * 30 // 2 + 30 // 2)
    game.do("count 1").save(path, over=game)
    assert kwdsl.Game.open(path).actions == ("count 1",)


def test_an_undo_moves_a_line_back_with_the_actions_before_it():
    asides = [Aside(2, Undone((Played("x"),)))]
    found = list(rewound(asides, 1, [Played("b"), Played("c")], is_forced=True))
    assert found == [Aside(1, Undone((Played("b"), Played("x")))), Aside(1, Undone((Played("c"),), 1))]


def test_the_referees_moves_and_notes_are_kept_and_logged(tally, run, tmp_path):
    game = with_note(kwdsl.Game.new(tally(), seed=1).do("count 1").do("count 2", by_referee=True), "A ruling.")
    assert stored(game.do("throw", by_referee=True).undo(force=True), tmp_path / "a.json")["version"] == 2
    assert [line.strip() for line in run("log", "a.json").splitlines() if "referee" in line] == [
        "2  referee, for one: count 2",
        "referee: A ruling.",
        "undone  referee, for one: throw",
    ]
    assert [entry.action for entry in game.undo().log()] == ["count 1", "A ruling."]
    assert not game.undo().do("count 2").log()[-1].by_referee


@pytest.mark.parametrize(
    ("old", "new"), [('"by": "referee", ', ""), ("A ruling", "Another"), ('"semantics": 1', '"semantics": 2')]
)
def test_the_checksums_cover_all_that_format_2_adds(tally, tmp_path, old, new):
    with_note(kwdsl.Game.new(tally()).do("count 2", by_referee=True), "A ruling.").save(path := tmp_path / "a.json")
    path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
    with pytest.raises(kwdsl.RecordError, match="checksum|changed"):
        kwdsl.Game.open(path)


def test_an_ending_that_showed_secrets_is_taken_back_only_by_force(skirmish):
    rules = 'rule S "x"\n    action resign: enemy(actor) wins\n    offer resign unlisted\n'
    open_game = kwdsl.Game.new(skirmish(rules)).do("resign")
    assert (undone(open_game.undo()), undone(open_game.undo(force=True))) == ([], ["resign"])
    secret = kwdsl.Game.new(skirmish(f"{rules}    hide strength of unit from enemy(unit.side)\n")).do("resign")
    with pytest.raises(kwdsl.UndoRefused, match="ended the game, which shows every secret"):
        secret.undo()
    assert undone(secret.undo(force=True)) == ["resign"]


def test_a_record_of_rules_that_no_correction_touches_is_in_format_1(tmp_path):
    game = kwdsl.Game.new(kwdsl.load(SKIRMISH)).do("done")
    assert stored(game, tmp_path / "a.json")["version"] == 1
    assert kwdsl.Game.open(tmp_path / "a.json").state == game.state


def test_a_game_played_with_a_stale_search_replays_so_until_it_is_upgraded(run, tmp_path):
    """In the record, `far` is the distance from the hex that was named: 1 and then 3. The release gave 1 twice."""
    (path := tmp_path / "a.json").write_bytes(lzma.decompress((CORRECTED / "stale-search.json.xz").read_bytes()))
    game = kwdsl.Game.open(path)
    assert game.state.ask("total").value == 2 and "kwdsl upgrade" in game.notice
    assert stored(game.do("done", by_referee=True), path)["semantics"] == 1
    assert kwdsl.Game.open(path).state.ask("total").value == 2
    assert "is 2, and would be 4" in run("upgrade", path, status=1)
    run("upgrade", path, "--force")
    upgraded = kwdsl.Game.open(path)
    assert (upgraded.state.ask("total").value, upgraded.notice, stored(upgraded, path)["semantics"]) == (4, None, 2)

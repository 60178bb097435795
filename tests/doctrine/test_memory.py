"""What the bot remembers of hidden pieces. The twins of the four games check it too."""

from random import Random

import pytest
from support import ROOT

import kwdsl
from kwdsl.api.state import turn_of
from kwdsl.bots import random_action
from kwdsl.record.game import memories_of, playthrough_of
from kwdsl.record.timeline import INTERVAL, Timeline
from kwdsl.referee.guessing.guess import Guess
from kwdsl.service import Service
from kwdsl.service.messages import Advise
from kwdsl_interpreter.ir.program import PLACES

SHELLS = """
    game "Shells"
    language 1
    sides dealer, punter

    rule 1 "One shell has the pea. The punter sees the shells only while they are lifted."
        board of squares labelled "ay" sized 5 by 1
        piece shell
            pea: truth
            | id    | pea |
            | Left  | no  |
            | Lucky | yes |
            | Right | no  |
        state shell.chips: number = 0
        hide all but place of shell from punter

    rule 2 "The dealer drops the shells at random, lifts them, and slides them about. Then the punter points."
        define free = each hex where count of hex.shells is 0
        action lift(shell)
            reveal shell until end of lift
            set shell.chips to shell.chips + 1
        action chip(shell)
            set shell.chips to shell.chips + 1
        action slide(shell, hex)
            place shell in hex
        action point(hex)
            if any shell in hex.shells where shell.pea: punter wins
            otherwise: dealer wins
        procedure showing
            reveal {Left, Lucky, Right} until end of showing
            roll patter on d2
        sequence
            for hex in {a1, b1, c1}
                draw dropped from (each shell where shell.place is nothing)
                place dropped in hex
            do showing
            dealer may slide or lift or chip repeatedly
            punter must point

    doctrine D1 "Slide a shell to the far end, and point at the pea."
        score slide by 1 when hex is e1 and hex in free
        score point by 1 when any shell in hex.shells where shell.pea
"""
DROPS = "draw Left", "draw Lucky", "draw Right", "roll 1"


@pytest.fixture
def shells(write):
    return write("shells/game.kw", SHELLS).parent


def played(book, *actions):
    game = kwdsl.Game.new(kwdsl.load(book), dice="manual")
    for action in (*DROPS, *actions):
        game = game.edit(action) if action.startswith("place") else game.do(action)
    return game


def guessed(game, side, expression):
    turn = turn_of(game.state)
    guess = Guess(turn.rules.program, turn.position, turn.words(side).visibility, seen=memories_of(game)[side])
    return kwdsl.State(type(turn)(turn.rules, guess.position)).ask(expression, "referee").value


@pytest.mark.parametrize(
    ("actions", "place"),
    [
        ((), "b1"),
        (("slide Lucky d1", "slide Left b1", "slide Lucky a1"), "a1"),
        (("place Lucky in e1",), "e1"),
        (("slide Lucky a1", "slide Left d1", "slide Lucky c1", "slide Left c1"), "c1"),
    ],
)
def test_it_follows_a_piece_that_it_has_seen(shells, actions, place):
    game = played(shells, *actions, "done")
    assert {game.advice(random=Random(seed)).value for seed in range(3)} == {f"point {place}"}


def test_a_bare_state_has_no_memory(shells):
    games = played(shells, "done"), played(shells, "slide Lucky d1", "slide Left b1", "slide Lucky a1", "done")
    assert games[0].state.advice() == games[1].state.advice()
    assert games[0].advice() != games[1].advice()


def test_it_cannot_tell_which_of_two_left_a_place_but_knows_that_neither_is_elsewhere(shells):
    one, two = (played(shells, "slide Lucky a1", f"slide {name} e1", "done") for name in ("Lucky", "Left"))
    assert one.log("punter") == two.log("punter")
    assert memories_of(one) == memories_of(two) and one.advice() == two.advice()
    assert one.advice().value in ("point a1", "point e1")
    assert guessed(one, "punter", "Right.place") == "c1"


def test_it_keeps_the_state_that_it_last_saw_and_not_a_secret_change(shells):
    game = played(shells, "lift Right", "lift Right", "chip Right", "chip Left", "done")
    assert [guessed(game, "punter", f"{name}.chips") for name in ("Right", "Left")] == [2, 0]


@pytest.mark.parametrize("secret", ["place of shell from punter when shell in e1", "count of slide from punter"])
def test_it_follows_nothing_that_can_move_unseen(write, secret):
    book = write("dark/game.kw", f'{SHELLS}\n    rule 3 "Dark."\n        hide {secret}\n').parent
    assert memories_of(played(book, "slide Lucky d1", "done")) == {}


@pytest.mark.parametrize(("name", "length"), [(ROOT / "examples/border-forts", 150), ("ebb-and-flow", 80)])
def test_in_random_play_each_piece_is_where_it_may_be_and_is_guessed_there(name, length):
    game, random, recalled = kwdsl.Game.new(kwdsl.load(name), seed=1), Random(1), 0
    while len(game.actions) < length and (game := game.do(random_action(game.state, random))).state.actor:
        turn = turn_of(game.state)
        for side, seen in memories_of(game).items():
            visibility = turn.words(side).visibility
            guess = Guess(turn.rules.program, turn.position, visibility, seen=seen).position
            for piece, places in seen.places.items():
                assert {turn.position.facts[PLACES][piece], guess.facts[PLACES][piece]} <= places
                recalled += visibility.hides(piece, "id")
    assert recalled


def test_a_reopened_game_remembers_the_same_and_replays_little(shells, tmp_path, monkeypatch):
    game = played(shells, "lift Lucky")
    for hex_ in ["d1", "e1"] * INTERVAL:
        memories_of(game := game.do(f"slide Lucky {hex_}"))
    game, replay, replayed = game.do("done"), Timeline.replay, []
    text, memories = game.dumps(), memories_of(game)
    monkeypatch.setattr(Timeline, "replay", lambda self, number: replayed.append(number) or replay(self, number))
    assert memories_of(kwdsl.Game.loads(text)) == memories and len(replayed) < INTERVAL
    monkeypatch.setenv("KWDSL_CACHE", str(tmp_path / "empty"))
    assert memories_of(again := kwdsl.Game.loads(text)) == memories
    assert again.advice().value == "point e1"
    assert again.undo().do("slide Lucky d1").do("done").advice().value == "point d1"
    assert playthrough_of(again).timeline.memories(len(DROPS)) == memories_of(played(shells))


def test_it_remembers_in_the_commands(shells, run, tmp_path):
    """Without a memory the punter would win one game in three."""
    run("simulate", shells, "--games", 12, "--jobs", 1, "--out", "o")
    lines = (tmp_path / "o" / "journal.txt").read_text().splitlines()
    assert sum('"winner":"punter"' in line.replace(" ", "") for line in lines) == 12
    for seed in range(4):
        assert run("demo", shells, "--seed", seed, "--json")["outcome"]["winner"] == "punter"
        kwdsl.Game.new(kwdsl.load(shells), seed=seed).do("done").save(path := tmp_path / f"{seed}.json")
        place = kwdsl.Game.open(path).state.ask("Lucky.place", "referee").value
        assert run("advice", path, "--json")["value"] == f"point {place}"
        run("play", path, "--bot", "punter=quick", typed="quit\n")
        assert kwdsl.Game.open(path).state.outcome.winner == "punter"


@pytest.mark.parametrize("place", ["a1", "d1"])
def test_it_remembers_at_the_table(shells, tmp_path, place):
    (folder := tmp_path / "served").mkdir()
    service, game = Service(folder), played(shells, "slide Left e1", f"slide Lucky {place}", "done")
    saved = service.store.add(game, {"dealer": "link", "punter": "bot"}, None)
    seat = saved.current().seating.referee
    assert service.advice(Advise(seat=seat)).value == f"point {place}"
    service.bots.move_all()
    assert saved.current().game.state.outcome.winner == "punter"

"""`--bot SIDE=module:function`, in `simulate` and `play`. A bot on Dask is tested with the cluster."""

import sys
from pathlib import Path

import pytest
from support import SKIRMISH, flat

import kwdsl
from kwdsl.service import Refusal, Service

PASSIVE = 'def choose(seat, random):\n    return "done" if seat.view().decision.decline else seat.sample(random)\n'
RUN = (SKIRMISH, "--games", 2, "--bot", "random", "--bot", "red=mine:choose")


@pytest.fixture(autouse=True)
def forgetting():
    """No test finds the modules that an earlier one wrote."""
    from kwdsl.bots.modules import _FINDER

    yield
    for name in _FINDER.modules:
        sys.modules.pop(name, None)
    _FINDER.modules.clear()


def test_its_modules_travel_to_the_workers_and_its_prints_leave_the_output_alone(simulate, write, outputs):
    write(
        "mine.py", 'print("loaded")\ndef choose(*args):\n    from parts.deep import plan\n    return plan.choose(*args)'
    )
    write("parts/deep/__init__.py", "")
    write("parts/deep/plan.py", "from .passive import choose")
    write("parts/deep/passive.py", PASSIVE)
    summary = simulate(*RUN, "--out", "one", "--json")
    assert summary["bots"] == {"red": "mine:choose", "blue": "random"} and summary["arms"][0]["finished"] == 2
    simulate(*RUN, "--jobs", 2, "--out", "two")
    assert outputs("one") == outputs("two")


def test_a_journal_is_not_resumed_with_another_bot(simulate, write):
    write("mine.py", "from passive import choose\nother = choose")
    write("passive.py", PASSIVE)
    simulate(*RUN, "--out", "o")
    assert "2 of 2 games were played earlier" in simulate(*RUN, "--out", "o")
    assert "differs in its bots. " in simulate(*RUN[:-1], "red=mine:other", "--out", "o", status=2)
    write("passive.py", PASSIVE.replace('"done"', "seat.sample(random)"))
    assert "differs in its bots' code. " in simulate(*RUN, "--out", "o", status=2)


def test_an_installed_bot_is_found_and_its_changes_are_noticed(simulate, write, monkeypatch):
    monkeypatch.syspath_prepend(write("site/installed_bot.py", PASSIVE).parent)
    run = (SKIRMISH, "--games", 1, "--bot", "installed_bot:choose", "--out", "o")
    assert "installed_bot:choose for Red, installed_bot:choose for Blue" in flat(simulate(*run))
    write("site/installed_bot.py", PASSIVE + "# Changed.")
    assert "differs in its bots' code" in simulate(*run, status=2)


@pytest.mark.parametrize(
    ("name", "source", "said"),
    [
        ("absent:choose", "", "cannot be imported. There is no absent.py in the current folder, and no installed"),
        ("mine:chose", PASSIVE, "cannot be found: mine.py has no function chose. Did you mean choose?"),
        ("mine:choose", "import absent", "ModuleNotFoundError: No module named 'absent' at mine.py:1"),
        (
            "mine:choose",
            "x = 1\ndef choose(:",
            "cannot be imported. It raised SyntaxError: invalid syntax at mine.py:2",
        ),
        ("mine:choose", "raise SystemExit(3)", "cannot be imported. It raised SystemExit: 3 at mine.py:1"),
        ("mine:choose", "def choose(seat): pass", "must take two arguments: choose(seat, random)."),
        ("mine.py:choose", PASSIVE, "Leave out `.py`"),
        ("../mine:choose", PASSIVE, "does not name a bot."),
        ("mine", PASSIVE, "or a function of your own as MODULE:FUNCTION"),
    ],
)
def test_a_bot_that_cannot_be_used_is_reported_before_any_game(simulate, write, name, source, said):
    write("mine.py", source)
    printed = flat(simulate(SKIRMISH, "--bot", f"red={name}", "--out", "o", status=2))
    assert said in printed and name in printed and not Path("o").exists()


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("return 1 / 0", "It raised ZeroDivisionError: division by zero at mine.py:4, in choose"),
        ("return seat.choices('fly')", "It raised MalformedAction"),
        ("pass", "It returned None, and must return an action or its text."),
        ("return 'move Yoke to 0101'", "It returned `move Yoke to 0101`, which is not legal."),
    ],
)
def test_a_failure_names_the_bot_the_game_and_the_place(simulate, run, write, body, said):
    write("passive.py", PASSIVE)
    first = "if seat.view().tracks['turn'] == 1:\n        import passive; return passive.choose(seat, random)"
    write("mine.py", f"def choose(seat, random):\n    {first}\n    {body}")
    printed = flat(simulate(*RUN, "--out", "o", status=2))
    stopped = kwdsl.Game.open("o/bot-failure-1.json")
    place = f"The bot mine:choose failed as red in {' > '.join(stopped.state.phase)}, when asked: Move any"
    assert stopped.state.view().tracks["turn"] == 2
    assert printed.startswith(f"Game 1 of Skirmish stopped after {len(stopped.actions)} actions. {place}")
    assert said in printed and "Traceback" not in printed
    again = flat(run(*printed.partition("on that position: kwdsl ")[2].split(), status=2))
    assert place in again and said in again
    write("mine.py", PASSIVE)
    assert "of 2" in simulate(*RUN, "--out", "o")


def test_play_takes_a_bot_for_each_side(run, write):
    write("mine.py", PASSIVE)
    run("new", SKIRMISH, "game.json", "--seed", 1)
    assert "Name its side, as in --bot red=mine:choose." in run("play", "game.json", "--bot", "mine:choose", status=2)
    assert "Two bots are given for red." in run("play", "game.json", "--bot", "red", "--bot", "red=random", status=2)
    run("play", "game.json", "--bot", "red=mine:choose", "--bot", "blue=random", "--seed", 1)
    game = kwdsl.Game.open("game.json")
    moves = {entry.actor for entry in game.log("referee") if entry.action.startswith("move")}
    assert game.state.outcome and moves == {"blue"}
    assert "mine:choose" not in Path("game.json").read_text(encoding="utf-8")


def test_no_request_can_name_a_module(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("mine.py", "open('imported', 'w').close()\n" + PASSIVE)
    with pytest.raises(Refusal, match="`players.red`: Input should be 'here', 'link' or 'bot'"):
        Service(tmp_path, [SKIRMISH], "all").call("create", {"game": "skirmish", "players": {"red": "mine:choose"}})
    assert not Path("imported").exists()

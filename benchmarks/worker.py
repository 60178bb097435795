"""The process in which `compare.py` times one checkout. It answers each line of JSON with another.

The other benchmarks that it imports are that checkout's own, since they may use its internals.
"""

import gc
import json
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import cache, partial
from importlib import import_module
from itertools import islice
from pathlib import Path
from random import Random
from typing import Any

import play
import playouts
import searches
from timing import seconds

import kwdsl
from kwdsl.cli import main as command

RULEBOOK = """game "Many rules {salt}"
language 1
sides red, blue
rule 0 "Each side marks a square, and is paid for it."
    board of squares labelled "ay" sized 8 by 8
    state hex.mark: side
    state score: number = 0
    value worth(hex) = 1
    action mark(hex in hexes)
        set hex.mark to actor
        set score to score + worth(hex)
    sequence
        for turn in 1 to 10
            phase "Marking"
                red must mark
                blue must mark
"""
RULES = (
    "define far{n}(hex) = hex.column + hex.row is more than {n}\n    forbid mark when far{n}(hex) and score is {n}",
    "add 1 to worth when hex.row is {n}",
    "state count{n}: number = 0\n    after mark when score is {n}: set count{n} to count{n} + 1",
    "procedure bonus{n}\n        set score to score + 1\n    after marking when score is {n}: do bonus{n}",
    "action pass{n}\n        set score to score - 1\n    offer pass{n} in marking when score is {n}",
    "value rate{n} = {n}\n    multiply rate{n} by 2 when score is 3\n    always rate{n} is more than 0",
)
"""The made-up rules take these forms in turn."""
_streams: list[object] = []
"""The command wraps the standard streams each time, and a wrapper that is dropped closes its stream."""
_BOTS = vars(play)
"""Checkouts keep the bots in different modules."""


@cache
def _states(game: str, bot: Callable[[kwdsl.State, Random], kwdsl.Action]) -> Iterator[kwdsl.State]:
    return play.games(kwdsl.load(game).start(), 1, bot)


def _played(bot: Callable[[kwdsl.State, Random], kwdsl.Action], game: str, count: int) -> float:
    states = _states(game, bot)
    return seconds(lambda: sum(1 for _ in islice(states, count)))


@cache
def _classic(game: str) -> kwdsl.State:
    return kwdsl.load(playouts.CLASSICS / f"{game}.kw").start()


@cache
def _peer(name: str) -> Callable[[int], None]:
    if name == "PettingZoo":
        return partial(playouts.petting_zoo, import_module("pettingzoo.classic.connect_four.connect_four").env())
    import_module("open_spiel.python.games.tic_tac_toe")
    return partial(playouts.open_spiel, import_module("pyspiel").load_game("python_tic_tac_toe"))


def _checked(count: int) -> float:
    """The rulebook is new each time, so no cache helps. Python's start-up is not counted."""
    rules = (f'rule {n} "Rule {n}."\n    {RULES[n % len(RULES)].format(n=n)}\n' for n in range(1, count))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "game.kw").write_text(RULEBOOK.format(salt=time.time_ns()) + "".join(rules))
        _streams.append((sys.stdout, sys.stderr))
        sys.argv[1:], threshold, started = ["check", folder], gc.get_threshold(), time.process_time()
        try:
            command()
        except SystemExit as end:
            if end.code:
                print(f"The check of {count:,} rules failed.", file=sys.stderr)
        taken = time.process_time() - started
    gc.set_threshold(*threshold)
    return taken


def _recorded(name: str, path: str) -> str:
    """Saves a random game, and gives a move that is legal at its end."""
    game, random = kwdsl.Game.new(kwdsl.load(name), "campaign", seed=0), Random(0)
    while len(game.actions) < 1000 and (after := game.do(_BOTS["random_action"](game.state, random))).state.actor:
        game = after
    while len((action := _BOTS["random_action"](game.state, random)).text.split()) < 4:
        game = game.undo(force=True)
    game.save(path)
    return str(action)


_field = cache(searches.field)
JOBS: dict[str, Callable[..., Any]] = {
    "random": partial(_played, kwdsl.State.sample),
    "doctrine": partial(_played, _BOTS["doctrine_action"]),
    "playouts": lambda game, count: seconds(partial(playouts.ours, _classic(game), count)),
    "peer": lambda name, count: seconds(partial(_peer(name), count)),
    "reach": lambda copies: seconds(partial(_field(copies).answers, "reach")),
    "check": _checked,
    "record": _recorded,
}

if __name__ == "__main__":
    replies, sys.stdout = sys.stdout, tempfile.TemporaryFile("w")  # noqa: SIM115
    for line in sys.stdin:
        job, *arguments = json.loads(line)
        print(json.dumps(JOBS[job](*arguments)), file=replies, flush=True)

"""Random playouts of two classics, beside other libraries' Python games. Needs the `bench` extra.

python benchmarks/playouts.py
"""

from functools import partial
from importlib import import_module
from pathlib import Path
from random import Random
from typing import Any

from timing import side_by_side

import kwdsl

CLASSICS = Path(__file__).parent.parent / "examples" / "classics"
random = Random(1)


def ours(start: kwdsl.State, games: int) -> None:
    for _ in range(games):
        state = start
        while state.actor:
            state = state.apply(state.sample(random))


def open_spiel(game: Any, games: int) -> None:
    for _ in range(games):
        state = game.new_initial_state()
        while not state.is_terminal():
            state.apply_action(random.choice(state.legal_actions()))


def petting_zoo(env: Any, games: int) -> None:
    for _ in range(games):
        env.reset()
        for _ in env.agent_iter():
            observation, _, ended, cut, _ = env.last()
            env.step(None if ended or cut else random.choice(observation["action_mask"].nonzero()[0]))


def main() -> None:
    import_module("open_spiel.python.games.tic_tac_toe")
    spiel = import_module("pyspiel").load_game("python_tic_tac_toe")
    zoo = import_module("pettingzoo.classic.connect_four.connect_four").env()
    for name, peer, theirs, games in (
        ("tic-tac-toe", "OpenSpiel", partial(open_spiel, spiel), 300),
        ("connect-four", "PettingZoo", partial(petting_zoo, zoo), 60),
    ):
        start = kwdsl.load(CLASSICS / f"{name}.kw").start()
        other, own, ratio = side_by_side(partial(theirs, games), partial(ours, start, games))
        print(f"{name:14} {games / own:6,.0f} playouts a second, {peer} {games / other:6,.0f}: {ratio:.2f}x")


if __name__ == "__main__":
    main()

"""Several threads may use one rulebook at once, from cold, and each gets the answers that it would get alone."""

import sys
from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest
from support import SKIRMISH

import kwdsl
from kwdsl.api.rulebook import rules_of
from kwdsl.bots import doctrine_action
from kwdsl.referee.rules import CompiledRules


def session(book, seed):
    game, random, seen = kwdsl.Game.new(book, seed=seed % 2), Random(seed % 4), []
    while game.state.actor and len(game.actions) < 14:
        state = game.state
        action = (doctrine_action if seed % 4 == 3 else kwdsl.State.sample)(state, random)
        seen += [action, state.choices(), str(state.why(action)), state.ask(f"count of units + {seed}").value]
        game = game.do(action)
    return seen, game.log(), game.state.view(), game.state


@pytest.mark.parametrize("game", ["ebb-and-flow", SKIRMISH], ids=["ebb-and-flow", "skirmish"])
def test_threads_agree_with_one(game):
    book = kwdsl.load(game)
    alone = [session(book, seed) for seed in range(6)]
    cold, interval = kwdsl.Rulebook(CompiledRules(rules_of(book).sources)), sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(6) as pool:
            together = list(pool.map(lambda seed: session(cold, seed), range(6)))
    finally:
        sys.setswitchinterval(interval)
    assert together == alone


def test_threads_can_compile_at_once(write):
    paths = [
        write(f"v{n}.kw", f'variant "V" of "{SKIRMISH}"\nrule H1 "x"\n    add {n} to last_turn\n') for n in range(8)
    ]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda path: kwdsl.load(path).start().ask("last_turn").value, paths)) == list(range(2, 10))

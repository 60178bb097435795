import sys

import pytest

if sys.version_info >= (3, 15):
    pytest.importorskip("pettingzoo", reason="PettingZoo does not yet install on this Python")

import numpy as np
from pettingzoo.test import api_test, seed_test
from support import GAMES, SKIRMISH

import kwdsl
from kwdsl.pettingzoo import env

# PettingZoo advises against what its own board games do: named agents and observations with a mask.
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.mark.parametrize("game", GAMES)
def test_pettingzoos_own_api_and_seed_tests(game):
    assert api_test(env(game, max_steps=12), num_cycles=12) is None
    assert seed_test(lambda: env(game), num_cycles=6) is None


def test_a_whole_game_pays_its_winner_and_leaves_a_record():
    game, winners = env(SKIRMISH, options={"long_game": True}), set()
    for seed in range(12):
        game.reset(seed=seed)
        rewards = {}
        for agent in game.agent_iter():
            observation, rewards[agent], is_over, _, _ = game.last()
            legal = np.flatnonzero(observation["action_mask"])
            going_on = [action for action in legal if game.choices[action].word != "done"] or legal
            game.step(None if is_over else np.random.default_rng(seed + len(game.game.actions)).choice(going_on))
        winner = game.game.state.outcome.winner
        assert rewards == {side: 0 if not winner else 1 if side == winner else -1 for side in ("red", "blue")}
        winners.add(winner)
    assert len(winners) > 1


def test_the_mask_is_the_choices_and_a_masked_action_is_refused():
    game = env("ebb-and-flow")
    game.reset(seed=1)
    for word in ("move", "C-189"):
        game.step(game.words.index(word))
    mask = game.observe("communist")["action_mask"]
    assert {game.words[action] for action in np.flatnonzero(mask)} == {
        choice.word for choice in game.game.state.choices("move C-189")
    }
    assert not game.observe("un")["action_mask"].any()
    with pytest.raises(kwdsl.UsageError, match="masked out"):
        game.step(game.words.index("2016"))
    game.step(game.words.index("2115"))
    assert game.game.actions == ("move C-189 to 2115",)


def test_an_observation_holds_no_secret(write):
    def observed(plan):
        rule = f'rule P "A plan."\n    state plan: number = {plan}\n    hide plan from blue\n'
        game = env(write("v.kw", f'variant "V" of "{SKIRMISH}"\n{rule}'))
        game.reset(seed=1)
        return [game.observe(side)["observation"].tolist() for side in ("red", "blue")]

    (red, blue), (other_red, other_blue) = observed(1), observed(2)
    assert red != other_red and blue == other_blue

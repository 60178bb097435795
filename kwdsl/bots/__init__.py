"""Players that need no person: those that are built in. `own` runs a user's, whose source `modules` gathers."""

from collections.abc import Callable, Mapping
from functools import partial
from random import Random
from typing import get_args

from kwdsl.api.action import Action, chosen_action
from kwdsl.api.state import State, turn_of
from kwdsl.doctrine.strengths import EFFORTS, NORMAL, Effort, Strength
from kwdsl.referee.guessing.sightings import NO_MEMORIES, Memories
from kwdsl_interpreter.actions.decisions import Prompt
from kwdsl_interpreter.frozen import FrozenDict

PERSISTENCE = 5
"""How many times the random bot must sample a way to stop before it takes one."""


def random_action(state: State, random: Random, persistence: int = PERSISTENCE) -> Action:
    """A random legal action. It leans away from stopping and from free actions, so that a phase sees some play."""
    action, stops = state.sample(random), 0
    for _ in range(20 * persistence):
        is_stop = _is_stop(state, action)
        stops += is_stop
        if stops >= persistence or not (action.free or is_stop):
            break
        action = state.sample(random)
    return action


def _is_stop(state: State, action: Action) -> bool:
    """`done`, or an action with nothing to choose that pays off a debt, such as a pass."""
    turn = turn_of(state)
    prompt, declared = turn.pending, turn.rules.program.actions.get(action.name)
    is_debt = isinstance(prompt, Prompt) and prompt.decide.must and bool(prompt.decide.account)
    return action.name == "done" or bool(is_debt and declared and not declared.parameters)


def doctrine_action(
    state: State, random: Random, strength: Strength = "normal", memories: Memories = NO_MEMORIES
) -> Action:
    """What the rulebook's doctrine scores highest. In a rulebook with none, what the tree search finds best."""
    from kwdsl.doctrine.advice import adviser_for  # Most commands have no use for the bot's search.

    turn = turn_of(state)
    if not isinstance(turn.pending, Prompt):
        return random_action(state, random)
    with turn.rules.running:
        return chosen_action(turn, adviser_for(turn, random, EFFORTS[strength], memories).choice())


def search_action(state: State, random: Random, effort: Effort = NORMAL) -> Action:
    """What the tree search finds best, whatever doctrine there is."""
    from kwdsl.doctrine.mcts.advice import Searcher

    turn = turn_of(state)
    if not isinstance(turn.pending, Prompt):
        return random_action(state, random)
    with turn.rules.running:
        return chosen_action(turn, Searcher(turn, random, effort).choice())


def _doctrine_or_random(state: State, random: Random) -> Action:
    return (doctrine_action if turn_of(state).rules.program.has_doctrine else random_action)(state, random)


STRENGTHS: Mapping[str, Strength] = FrozenDict(doctrine="normal", **{name: name for name in get_args(Strength)})
"""The names under which the bot follows doctrine, and so can use memories."""
Bot = Callable[[State, Random], Action]
BOTS: Mapping[str, Bot] = FrozenDict(
    **{name: partial(doctrine_action, strength=strength) for name, strength in STRENGTHS.items()},
    search=search_action,
    random=random_action,
)
"""Each is a pure function of the state and the generator, and also answers for chance."""
TRIAL_BOTS: Mapping[str, Bot] = FrozenDict(doctrine=_doctrine_or_random, random=random_action)
"""For trials of the rules, which need many decisions more than good ones, and so never search."""

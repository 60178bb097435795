"""Players that need no person: the two that are built in. `own` runs a user's, whose source `modules` gathers."""

from collections.abc import Callable, Mapping
from random import Random

from kwdsl.api.action import Action, chosen_action
from kwdsl.api.state import State, turn_of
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


def doctrine_action(state: State, random: Random) -> Action:
    """What the rulebook's doctrine scores highest. A rulebook with none is played at random."""
    from kwdsl.doctrine.advice import Adviser  # Most commands have no use for the bot's search.

    turn = turn_of(state)
    if not (isinstance(turn.pending, Prompt) and turn.rules.program.has_doctrine):
        return random_action(state, random)
    with turn.rules.running:
        return chosen_action(turn, Adviser(turn, random).choice())


Bot = Callable[[State, Random], Action]
BOTS: Mapping[str, Bot] = FrozenDict(doctrine=doctrine_action, random=random_action)
"""Each is a pure function of the state and the generator, and also answers for chance."""

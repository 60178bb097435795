"""Players that need no person."""

from collections.abc import Callable
from random import Random

from kwdsl.api.state import Action, State
from kwdsl.doctrine.advice import Adviser
from kwdsl_interpreter.actions.decisions import Prompt

PERSISTENCE = 5
"""How many times running a way to stop must come up before the bot takes it."""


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
    prompt, declared = state._pending, state._runtime.program.actions.get(action.name)
    is_debt = isinstance(prompt, Prompt) and prompt.decide.must and bool(prompt.decide.account)
    return action.name == "done" or bool(is_debt and declared and not declared.parameters)


def doctrine_action(state: State, random: Random) -> Action:
    """What the rulebook's doctrine scores highest. A rulebook with none is played at random."""
    prompt, runtime = state._pending, state._runtime
    if not (isinstance(prompt, Prompt) and runtime.program.has_doctrine):
        return random_action(state, random)
    with runtime.running():
        return state._offered(Adviser(runtime.engine, state._position, prompt, random).choice())


BOTS: dict[str, Callable[[State, Random], Action]] = {"doctrine": doctrine_action, "random": random_action}
"""Each is a pure function of the state and the generator, and also answers for chance."""

"""Players that need no person."""

from random import Random

from ..api.state import Action, State

PERSISTENCE = 5
"""How many times running `done` must come up before the bot stops. Each draw gives it about an even chance."""


def random_action(state: State, random: Random, persistence: int = PERSISTENCE) -> Action:
    """A random legal action. It leans away from `done` and from free actions, so that a phase sees some play."""
    action, stops = state.sample(random), 0
    for _ in range(20 * persistence):
        stops += action.name == "done"
        if stops >= persistence or not (action.free or action.name == "done"):
            break
        action = state.sample(random)
    return action

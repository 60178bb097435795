"""Checks for tests and soaks, which play itself does not pay for."""

from kwdsl.api.state import State
from kwdsl_interpreter.results import Rule
from kwdsl_interpreter.views import leaks


def broken_invariants(state: State) -> list[Rule]:
    """The rules whose `always` does not hold."""
    engine = state._runtime.engine
    with state._runtime.running():
        return [engine.rules[guard.rule] for guard in engine.machine.broken_invariants(state._position)]


def check_leaks(state: State) -> None:
    """Raises `RulebookError` if a rule that is not `telling` lets a secret shape the options on offer."""
    with state._runtime.running():
        leaks.check_leaks(state._runtime.engine, state._position)

"""Checks for tests and soaks, which play itself does not pay for."""

from kwdsl.api.state import State, turn_of
from kwdsl_interpreter.results import Rule
from kwdsl_interpreter.views import leaks


def broken_invariants(state: State) -> list[Rule]:
    """The rules whose `always` does not hold."""
    turn = turn_of(state)
    engine = turn.rules.engine
    with turn.rules.running:
        return [engine.rules[guard.rule] for guard in engine.machine.broken_invariants(turn.position)]


def check_leaks(state: State) -> None:
    """Raises `RulebookError` if a rule that is not `telling` lets a secret shape the options on offer."""
    turn = turn_of(state)
    with turn.rules.running:
        leaks.check_leaks(turn.rules.engine, turn.position)

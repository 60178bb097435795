"""Checking what a rulebook says must `always` hold. Play itself does not pay for this."""

from ..api.state import State
from ..interpreter.models import Rule


def broken_invariants(state: State) -> list[Rule]:
    engine = state._runtime.engine
    with state._runtime.running():
        return [engine.rules[guard.rule] for guard in engine.machine.broken_invariants(state._position)]

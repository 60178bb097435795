"""The faults that a soak looks for, and how each is recognised in a position or an error."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Literal, NamedTuple

from kwdsl.api.state import State, turn_of
from kwdsl.authoring.invariants import check_leaks
from kwdsl.compiler.diagnostics import Diagnostic, Problem, RulebookError
from kwdsl.referee.errors import IllegalAction
from kwdsl.referee.turn import REFEREE
from kwdsl_interpreter.actions.decisions import awaited
from kwdsl_interpreter.machine import DeadEnd

Kind = Literal["dead_end", "endless", "invariant", "error", "leak"]
Point = tuple[tuple[int, int], ...]
"""Where play stands in the sequence, whatever the facts."""

_TRAP_ACTIONS = 1000
"""The most actions that are tried to show that no ending can be reached."""


class Flaw(NamedTuple):
    kind: Kind
    message: str
    file: str = ""
    line: int = 0

    @property
    def identity(self) -> tuple[object, ...]:
        """Equal for two sightings of one fault."""
        return self.kind, self.file, self.line or self.message.partition(":")[0]


class Found(Exception):
    def __init__(self, flaw: Flaw) -> None:
        super().__init__(flaw)
        self.flaw = flaw


def _at(kind: Kind, diagnostic: Diagnostic) -> Found:
    return Found(Flaw(kind, str(diagnostic).replace(": error: ", ": ", 1), diagnostic.file, diagnostic.line))


@contextmanager
def watching() -> Iterator[None]:
    """Whatever goes wrong inside is raised as `Found`: a fault of the referee's own too, since a record helps there."""
    try:
        yield
    except Found:
        raise
    except RulebookError as error:
        first = error.diagnostics[0]
        kind: Kind = "dead_end" if isinstance(error.__context__, DeadEnd) else "error"
        raise _at("endless" if "loop for ever" in first.message else kind, first) from None
    except IllegalAction as error:
        raise Found(Flaw("error", f"An action that was offered is refused: {error}")) from None
    except Exception as error:
        raise Found(Flaw("error", f"kwdsl itself failed, with {type(error).__name__}: {error}")) from None


def point_of(state: State) -> Point:
    return tuple((frame.block, frame.pc) for frame in turn_of(state).position.frames())


def check_invariants(state: State) -> None:
    turn = turn_of(state)
    rules = turn.rules
    with rules.running:
        for guard in rules.engine.machine.broken_invariants(turn.position):
            message = f"What rule {rules.engine.rules[guard.rule].label} says must always hold does not."
            raise _at("invariant", rules.sources.diagnostic(Problem(message, guard.span)))


def check_secrets(state: State) -> None:
    try:
        check_leaks(state)
    except RulebookError as error:
        first = error.diagnostics[0]
        raise _at("leak" if "`telling`" in first.message else "error", first) from None


def check_views(state: State) -> None:
    for side in (*turn_of(state).rules.program.sides, REFEREE):
        state.view(side)


def endless(state: State, message: str) -> Found:
    """The fault of a game that cannot end, reported at the line of the decision that is awaited."""
    turn = turn_of(state)
    span = awaited(turn.rules.program, turn.position).span
    return _at("endless", turn.rules.sources.diagnostic(Problem(message, span)))


def is_trap(state: State) -> bool:
    """Whether every position that can follow is found within a small search, and none of them is an ending."""
    known, left, effort = {state}, [state], _TRAP_ACTIONS
    while left:
        before = left.pop()
        if before.actor is None or len(actions := list(islice(before.actions(), effort + 1))) > effort:
            return False
        effort -= len(actions)
        try:
            found = [before.apply(action) for action in actions]
        except RulebookError:  # That is another fault, which play may come to.
            return False
        left += (after for after in dict.fromkeys(found) if after not in known)
        known.update(found)
    return True

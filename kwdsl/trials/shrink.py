"""Shortens the way to a fault, by leaving actions out for as long as the fault still shows."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice
from random import Random

from kwdsl.api.state import State, turn_of
from kwdsl.bots import TRIAL_BOTS

from . import faults
from .faults import Flaw, Found
from .playout import Step

EFFORT = 20_000
"""Actions that may be replayed for one fault."""
_INSPECTION = 20
"""What a look at the last position counts as, in actions."""
_LISTED = 2000


class Shrinker:
    """`steps` always lead to the fault, and `flaw` is what is said of it there."""

    def __init__(self, start: State, steps: Sequence[Step], flaw: Flaw) -> None:
        self.steps, self.flaw, self._states, self._effort = list(steps), flaw, [start], EFFORT + len(steps)

    def shrink(self) -> None:
        if not self._adopt(0, self.steps):
            return
        size = len(self.steps)
        while size and self._effort > 0:
            length = end = len(self.steps)
            while end > 0 and self._effort > 0:
                at = max(0, end - size)
                # Leaving in each `done` keeps the later actions in their own phases.
                passes = [step for step in self.steps[at:end] if step.text == "done"]
                if not (0 < len(passes) < end - at and self._adopt(at, passes + self.steps[end:])):
                    self._adopt(at, self.steps[end:])
                end = min(at, len(self.steps))
            size = (size + 1) // 2 if size > 1 else int(len(self.steps) < length)

    def _adopt(self, at: int, rest: Sequence[Step]) -> bool:
        """Plays on after the first `at` steps, passing over any that no longer fit. Keeps that if the fault shows."""
        steps, states = self.steps[:at], self._states[: at + 1]
        try:
            with faults.watching():
                for step in rest:
                    if step.point == faults.point_of(states[-1]):
                        self._effort -= 1
                        steps.append(step)
                        if turn_of(states[-1]).is_legal(step.text):
                            states.append(states[-1].apply(step.text))
                            faults.check_invariants(states[-1])
                        else:
                            steps.pop()
                self._inspect(states[-1])
        except Found as found:
            if found.flaw.identity == self.flaw.identity:
                self.steps, self._states, self.flaw = steps, states, found.flaw
                return True
        return False

    def _inspect(self, state: State) -> None:
        self._effort -= _INSPECTION
        faults.check_invariants(state)
        if self.flaw.kind == "leak":
            faults.check_secrets(state)
        elif self.flaw.kind == "endless" and state.actor and faults.is_trap(state):
            raise Found(self.flaw)
        elif self.flaw.kind == "error":
            faults.check_views(state)
            list(islice(state.actions(), _LISTED))
            for bot in TRIAL_BOTS.values() if state.actor else ():
                bot(state, Random(0))

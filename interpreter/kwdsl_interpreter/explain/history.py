"""Looking back through a game for the moment at which a value was fixed. The state keeps only the value."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from kwdsl_interpreter.ir.dependencies import DependencyAnalysis, within
from kwdsl_interpreter.ir.expressions import Call, Expr, Field
from kwdsl_interpreter.ir.instructions import Chance, Store
from kwdsl_interpreter.ir.program import Program
from kwdsl_interpreter.machine import Happening
from kwdsl_interpreter.position import Position

LOOK_BACK = 1000
"""The most actions that are replayed to find a moment."""


@dataclass(frozen=True)
class History:
    """What happened in each action up to `action`, and in that one before its happening `cut`."""

    happenings: Callable[[int], Sequence[Happening]]
    action: int
    cut: int | None = None
    number: Callable[[int], int] = int
    """What the side that asks calls an action, which differs if its log shows several as one."""
    depths: Callable[[int], int] | None = None
    """How many occasions are open after so many actions."""

    def depth_before(self, action: int) -> int:
        """How many occasions were open at the decision that an action answered."""
        return self.depths(action - 1) if action and self.depths else 0

    def backwards(self) -> Iterator[tuple[Happening, History]]:
        """Each happening, latest first, with the history before it."""
        for action in range(self.action, max(-1, self.action - LOOK_BACK), -1):
            found = self.happenings(action)[: self.cut if action == self.action else None]
            for index in reversed(range(len(found))):
                yield found[index], replace(self, action=action, cut=index)

    def fixing(self, field: Field) -> tuple[Happening, History] | None:
        for happening, older in self.backwards():
            step = happening.instruction
            into = step.into if isinstance(step, Store | Chance) else None
            if (
                isinstance(into, Field)
                and into.key == field.key
                and into.owner in (field.among or (field.owner or into.owner,))
            ):
                return happening, older
        return None

    def moments(self, reads: DependencyAnalysis, expr: Expr, now: Position) -> Iterator[tuple[Position, History]]:
        """Where to ask an expression that reads an occasion's fields, best first.

        A value such as a battle's shifts is asked where play used it, since losses change it afterwards.
        """
        program: Program = reads.program
        calls = (part for part in within(program, expr, enter=False) if isinstance(part, Call))
        wanted = {call.formula for call in calls if reads.own(call).fields}
        for happening, older in self.backwards() if wanted else ():
            step = happening.instruction
            if isinstance(step, Store) and any(
                isinstance(p, Call) and p.formula in wanted for p in within(program, step.value)
            ):
                if older.action >= self._opening(program, wanted, now):
                    yield happening.before, older
                    yield happening.after, replace(older, cut=(older.cut or 0) + 1)
                break
        yield now, self
        for happening, older in self.backwards() if reads.of(expr).fields else ():
            yield happening.after, replace(older, cut=(older.cut or 0) + 1)

    def _opening(self, program: Program, formulas: set[str], now: Position) -> int:
        """The action in which the occasion now open for these formulas began; 0 if none is open."""
        occasions = {name for formula in formulas for name in program.formulas[formula].occasions[-1:]}
        depth = sum(1 for frame in now.frames() if occasions & set(frame.names))
        for happening, older in self.backwards() if depth else ():
            if sum(1 for frame in happening.before.frames() if occasions & set(frame.names)) < depth:
                return older.action
        return 0

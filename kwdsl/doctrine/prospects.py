"""What a bot may expect of an action: the mean of an expression over the exact odds."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from random import Random

from kwdsl.referee.forecast.assumptions import TooManyBranches
from kwdsl.referee.odds import ChanceTree
from kwdsl_interpreter.actions.battles import battle_of
from kwdsl_interpreter.actions.decisions import Answer, Done, LegalAction, Prompt
from kwdsl_interpreter.engine import Engine
from kwdsl_interpreter.errors import Fault
from kwdsl_interpreter.ir.actions import Score
from kwdsl_interpreter.ir.arithmetic import Number, exact
from kwdsl_interpreter.ir.expressions import Const, Expr
from kwdsl_interpreter.ir.instructions import Chance
from kwdsl_interpreter.ir.types import NUMBER, Value
from kwdsl_interpreter.naming import Words
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.seating import side_later

WIDTH = 100
"""Ways for the dice to fall that are followed. Beyond that they are sampled."""
VICTORY = 1_000_000
"""What a won game is worth."""


class Prospect(ChanceTree):
    """Each `may` on the way is declined, and each `must` takes its first answer."""

    def __init__(self, engine: Engine, position: Position, deed: LegalAction, expr: Expr) -> None:
        super().__init__(engine, position, Words(engine.program), expr, ())
        self.deed, self.is_exact = deed, True
        self._width, self._random = WIDTH, Random(0)
        self._own_fault: Fault | None = None

    def mean(self) -> Number:
        """Over the outcomes in which the expression comes to have a value; 0 if there are none."""
        try:
            if battle := battle_of(self.engine.program, self.position, self.deed):
                self.look_to_end_of(battle)
            found = self.distribution(self.deed)
        except (TooManyBranches, RecursionError):
            return 0
        except Fault as fault:
            if fault is self._own_fault:
                raise
            return 0  # The rules may fail in a position that is only a guess. If they fail in play, play says so.
        known = {value: chance for value, chance in found.items() if isinstance(value, int | Fraction)}
        return exact(Fraction(sum(v * c for v, c in known.items())) / sum(known.values())) if known else 0

    def value_at(self, position: Position) -> Value:
        try:
            return self._measure(position)
        except Fault as fault:
            self._own_fault = fault
            raise

    def _measure(self, position: Position) -> Value:
        return self.evaluator.value(self.expr, position, self.deed.env)

    def rolls(self, position: Position, chance: Chance) -> Iterator[tuple[Value, Fraction]]:
        rolls, width = list(super().rolls(position, chance)), self._width
        if len(rolls) > width:
            drawn = self._random.choices([value for value, _ in rolls], [float(share) for _, share in rolls], k=width)
            rolls, self.is_exact = [(value, Fraction(1, width)) for value in drawn], False
        for roll in rolls:
            self._width = width // len(rolls)
            yield roll
        self._width = width

    def assume(
        self, position: Position, prompt: Prompt, assuming: tuple[str, ...]
    ) -> tuple[Answer | None, tuple[str, ...]]:
        if not prompt.decide.must:
            return Done(), assuming
        return next(
            (one for one in prompt.answers() if isinstance(one, LegalAction) and not one.offer.is_free), None
        ), assuming


class Outlook(Prospect):
    """The same for the scores of the position that the action leads to, where a win or a loss outweighs them all."""

    def __init__(self, engine: Engine, position: Position, deed: LegalAction, scores: Sequence[Score]) -> None:
        super().__init__(engine, position, deed, Const(NUMBER, scores[0].amount.span, 0))
        self.scores = scores

    def change(self) -> Number:
        return self.mean() - self._standing(self.position)

    def _standing(self, position: Position) -> Number:
        env, fast = {"actor": self._own_side(position)}, self.engine.fast
        return sum(fast.needed(s.amount, position, env) for s in self.scores if fast.value(s.guard, position, env))

    def _measure(self, position: Position) -> Value:
        if position.ending is None:
            return self._standing(position)
        if not (winners := position.ending.winners):
            return 0
        return VICTORY if self._own_side(position) in winners else -VICTORY

    def _own_side(self, position: Position) -> str:
        """The action may lead to a change of sides."""
        return side_later(self.engine.program, self.deed.env["actor"], self.position, position)

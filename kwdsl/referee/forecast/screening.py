"""A side's evaluator is many times slower than the referee's, and most of a battle touches no secret."""

from functools import cache

from kwdsl_interpreter.evaluator import Evaluator
from kwdsl_interpreter.ir.dependencies import within
from kwdsl_interpreter.ir.expressions import Expr
from kwdsl_interpreter.ir.types import Env, Form, Value
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.reference import ReferenceEvaluator


class ScreeningEvaluator(Evaluator):
    """Gives `wary` each expression that involves a type of piece that some rule hides, or any other secret."""

    def __init__(self, wary: ReferenceEvaluator, fast: Evaluator) -> None:
        super().__init__(wary.program)
        self._wary, self._fast = wary, fast
        self._open_types = {piece.type for piece in self.program.pieces} - {h.piece_type for h in self.program.hides}
        self._evaluator_for = cache(self._choose)

    @property
    def all_seeing(self) -> Evaluator:
        return self._fast

    def value(self, expr: Expr, position: Position, env: Env) -> Value:
        return self._evaluator_for(expr).value(expr, position, env)

    def _choose(self, expr: Expr) -> Evaluator:
        types = (part.type.member for part in within(self.program, expr))
        is_open = all(
            type_.form is not Form.MAP and (type_.form is not Form.PIECE or type_.name in self._open_types)
            for type_ in types
        )
        return self._fast if is_open and not self._wary.touches_secrets(expr) else self._wary

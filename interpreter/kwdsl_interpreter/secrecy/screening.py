"""A side's evaluator is many times slower than the referee's, and most of what it is asked touches no secret."""

from functools import cached_property, lru_cache

from kwdsl_interpreter.evaluator import Evaluator
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir.dependencies import within
from kwdsl_interpreter.ir.program import Program
from kwdsl_interpreter.ir.types import Env, Form, Value
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.visibility import Visibility

from .evaluator import SideEvaluator
from .fields import FieldSecrets
from .past import Past

_ANY_PIECE = ""
"""Stands among the names of types of piece for a map, whose keys may be of any."""


class ScreeningEvaluator(SideEvaluator):
    """Hands to the referee's evaluator each part of an expression that involves no secret, nor a piece with any.

    It does not note which rules applied.
    """

    def __init__(self, referee: Evaluator, visibility: Visibility, past: Past | None = None) -> None:
        super().__init__(referee, visibility, past)
        self._referee, self._is_open = referee, dict[x.Expr, bool]()
        self._guarded = {_ANY_PIECE, *(hide.piece_type for hide in self.program.hides)}

    @cached_property
    def fields(self) -> FieldSecrets:
        """They are judged by an ordinary evaluator, since the screening itself rests on them."""
        return SideEvaluator(self._referee, self.visibility, self.past).fields

    def value(self, expr: x.Expr, position: Position, env: Env) -> Value:
        if (is_open := self._is_open.get(expr)) is None:
            is_open = self._is_open[expr] = self._opens(expr)
        return self._referee.value(expr, position, env) if is_open else super().value(expr, position, env)

    def _opens(self, expr: x.Expr) -> bool:
        if isinstance(expr, x.Local | x.Const):  # It is not worth generating a function for these.
            return False
        if not self.has_secrets:
            return True
        return self._guarded.isdisjoint(_piece_types(self.program, expr)) and not self.touches_secrets(expr)


@lru_cache(maxsize=1 << 14)
def _piece_types(program: Program, expr: x.Expr) -> frozenset[str]:
    types = [part.type for part in within(program, expr)]
    maps = {_ANY_PIECE for type_ in types if Form.MAP in (type_.form, type_.member.form)}
    return frozenset(maps | {type_.member.name for type_ in types if type_.member.form is Form.PIECE})

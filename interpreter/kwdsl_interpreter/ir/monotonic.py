"""Whether an expression is monotonic in a set that grows.

If a ban that holds for a set must hold for every larger one, the search for legal actions can stop adding members.
An answer of "unknown" is always safe, and only makes that search slower.
"""

from collections.abc import Iterable

from kwdsl_interpreter.limits import check_deadline

from . import expressions as x
from .builtins import Builtin
from .formulas import Formula

Trend = int | None
"""As the set grows: 1 if a value can only rise (or turn true), -1 if only fall, 0 if it stays, None if unknown."""


def _combined(pairs: Iterable[tuple[Trend, Trend]]) -> Trend:
    """The trend of a whole, given each part's sign of influence on it and that part's own trend."""
    moving: set[Trend] = {None if sign is None or part is None else sign * part for sign, part in pairs if part != 0}
    if not moving:
        return 0
    return moving.pop() if len(moving) == 1 else None


def trend(expr: x.Expr, growing: dict[str, Trend], formulas: dict[str, Formula]) -> Trend:
    """`growing` gives the trend of each local name. Those that it lacks stay as they are."""
    check_deadline(expr.span)
    if all(growing.get(name, 0) == 0 for name in x.free_names(expr)):
        return 0

    def of(part: x.Expr) -> Trend:
        return trend(part, growing, formulas)

    match expr:
        case x.Local():
            return growing[expr.name]
        case x.Not():
            return _combined([(-1, of(expr.part))])
        case x.And() | x.Or():
            return _combined((1, of(part)) for part in expr.parts)
        case x.Guard():
            return _combined([(1, of(expr.condition)), *((-1, of(other)) for other in expr.exceptions)])
        case (
            x.Op(builtin=Builtin.MULTIPLY | Builtin.DIVIDE, args=(part, x.Const(value=factor)))
            | x.Op(builtin=Builtin.MULTIPLY, args=(x.Const(value=factor), part))
        ) if factor:
            return _combined([(1 if factor > 0 else -1, of(part))])
        case x.Op() if expr.builtin.value.trends:
            return _combined(zip(expr.builtin.value.trends, map(of, expr.args), strict=True))
        case x.Over(mode=x.Gather.ANY | x.Gather.EACH | x.Gather.SET):
            inner = {**growing, expr.name: 0}
            parts = ((1, expr.where), (None, expr.body))
            return _combined(
                [(1, of(expr.source)), *((sign, trend(part, inner, formulas)) for sign, part in parts if part)]
            )
        case x.Call() if expr.formula in formulas:
            formula = formulas[expr.formula]
            if not formula.sets and not any(stage.modifiers for stage in formula.stages):
                return trend(
                    formula.base, {p.name: of(a) for p, a in zip(formula.parameters, expr.args, strict=True)}, formulas
                )
    return None

"""Whether a condition on a set can be cured by adding members. If it cannot, the search prunes early."""

from collections.abc import Iterable

from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir.builtins import Builtin
from kwdsl_interpreter.ir.program import Formula
from kwdsl_interpreter.limits import check_deadline

Trend = int | None
"""As the set grows: 1 if a value can only rise (or turn true), -1 if only fall, 0 if it stays, None if unknown."""


def _combined(pairs: Iterable[tuple[Trend, Trend]]) -> Trend:
    moving = {sign and trend and sign * trend for sign, trend in pairs if trend != 0}
    return moving.pop() if len(moving) == 1 else None if moving else 0


def trend(expr: x.Expr, growing: dict[str, Trend], formulas: dict[str, Formula]) -> Trend:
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

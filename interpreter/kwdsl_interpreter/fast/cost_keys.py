"""What a route's cost depends on, besides the step: the key under which its figures can be tabled.

A cost that asks whether an end of the step is in some changing set, such as a zone, is still tabled for the
steps that touch no such set.
"""

from __future__ import annotations

from typing import NamedTuple

from kwdsl_interpreter.evaluator import Evaluator
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir.builtins import Builtin
from kwdsl_interpreter.ir.dependencies import expressions_of
from kwdsl_interpreter.ir.program import PLACES
from kwdsl_interpreter.ir.types import Env, Value
from kwdsl_interpreter.position import Position


class Hoisted(NamedTuple):
    """An expression that is the same for every step, with the arguments of the calls that lead to it."""

    calls: tuple[dict[str, x.Expr], ...]
    expr: x.Expr

    def value(self, evaluator: Evaluator, position: Position, env: Env) -> Value:
        for args in self.calls:
            env = {name: evaluator.value(arg, position, env) for name, arg in args.items()}
        return evaluator.value(self.expr, position, env)


class _Context(NamedTuple):
    calls: tuple[dict[str, x.Expr], ...]
    varying: frozenset[str]
    """The locals that differ from step to step."""
    ends: frozenset[str]
    """The locals that stand for `from` or `to`."""


class CostKeys:
    """If `is_tabled`, a step that touches none of `sets` costs the same wherever `keys` and `columns` are the same."""

    def __init__(self, evaluator: Evaluator, cost: x.Expr | None) -> None:
        self._reads, self._program = evaluator.reads, evaluator.program
        self.keys: list[Hoisted] = []
        """Simple values, such as the mover's class or the weather."""
        self.sets: list[Hoisted] = []
        """Sets of places that change too often to be keys."""
        self.columns: set[int] = set()
        """Facts that seldom change, such as a wrecked city."""
        ends = frozenset(("from", "to"))
        self.is_tabled = cost is None or (
            not x.free_names(cost) & {"first_step", "movers"} and self._classify(cost, _Context((), ends, ends))
        )
        if not self.is_tabled:
            self.keys, self.sets, self.columns = [], [], set()

    def _changes_often(self, expr: x.Expr) -> bool:
        reads = self._reads.of(expr)
        return reads.stack or PLACES in reads.columns

    def _classify(self, expr: x.Expr, scope: _Context) -> bool:
        """Sort an expression into keys, sets and columns; False if some of it is none of those."""
        free = x.free_names(expr)
        if not free & scope.varying and not isinstance(expr, x.Trip):
            if free or not self._reads.of(expr).static:
                self.keys.append(Hoisted(scope.calls, expr))
            return not (expr.type.is_collection and self._changes_often(expr))
        match expr:
            case x.Op(builtin=Builtin.IN, args=(x.Local(name=end), held)) if end in scope.ends and self._changes_often(
                held
            ):
                self.sets.append(Hoisted(scope.calls, held))
                return not x.free_names(held) & scope.varying
        own = self._reads.own(expr)
        if own.stack or PLACES in own.columns:
            return isinstance(expr, x.Call) and self._classify_call(expr, scope)
        self.columns |= own.columns
        if isinstance(expr, x.Over):
            scope = _Context(scope.calls, scope.varying | {expr.name}, scope.ends - {expr.name})
        return all(self._classify(part, scope) for part in x.parts_of(expr))

    def _classify_call(self, call: x.Call, scope: _Context) -> bool:
        """Look inside a definition that changes often, since that may be only through one of `sets`."""
        formula = self._program.formulas[call.formula]
        args = {parameter.name: arg for parameter, arg in zip(formula.parameters, call.args, strict=True)}
        fixed = {name: arg for name, arg in args.items() if not x.free_names(arg) & scope.varying}
        ends = frozenset(name for name, arg in args.items() if isinstance(arg, x.Local) and arg.name in scope.ends)
        inner = _Context((*scope.calls, fixed), frozenset(args.keys() - fixed.keys()), ends)
        return all(self._classify(args[name], scope) for name in sorted(inner.varying)) and all(
            self._classify(part, inner) for part in expressions_of(formula)
        )

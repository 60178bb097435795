"""What a rule about a step depends on, besides the step: the key under which its answers can be tabled.

A cost that asks whether an end of the step is in some changing set, such as a zone, is still tabled, by whether it is.
"""

from __future__ import annotations

from typing import NamedTuple

from kwdsl_interpreter.evaluator import Evaluator
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir.builtins import Builtin
from kwdsl_interpreter.ir.dependencies import expressions_of
from kwdsl_interpreter.ir.program import PLACES
from kwdsl_interpreter.ir.types import Form


class Hoisted(NamedTuple):
    """An expression that is the same for every step, with the arguments of the calls that lead to it."""

    calls: tuple[dict[str, x.Expr], ...]
    expr: x.Expr


class _Context(NamedTuple):
    calls: tuple[dict[str, x.Expr], ...]
    varying: frozenset[str]
    """The locals that differ from step to step."""
    ends: frozenset[str]
    """The locals that stand for `from` or `to`."""
    restless: frozenset[str] = frozenset()
    """The locals whose values change often."""


class StepKeys:
    """If `is_tabled`, the answer for a step is settled by `keys`, `columns`, and which of `sets` hold each end."""

    def __init__(self, evaluator: Evaluator, rule: x.Expr | None) -> None:
        self._reads, self._program = evaluator.reads, evaluator.program
        self.keys: list[Hoisted] = []
        """Simple values, such as the mover's class or the weather."""
        self.sets: list[Hoisted] = []
        """Sets of places that change too often to be keys."""
        self.columns: set[int] = set()
        """Facts other than where the pieces are, such as a wrecked city."""
        self.is_steady = True
        """Whether few different keys are likely to be met."""
        ends = frozenset(("from", "to"))
        self.is_tabled = rule is None or (
            not x.free_names(rule) & {"first_step", "movers"} and self._classify(rule, _Context((), ends, ends))
        )
        if not self.is_tabled:
            self.keys, self.sets, self.columns = [], [], set()

    def _changes_often(self, expr: x.Expr, scope: _Context) -> bool:
        reads = self._reads.of(expr)
        return reads.stack or PLACES in reads.columns or not scope.restless.isdisjoint(x.free_names(expr))

    def _classify(self, expr: x.Expr, scope: _Context) -> bool:
        """Sort an expression into keys, sets and columns; False if some of it is none of those."""
        free = x.free_names(expr)
        if not free & scope.varying and not isinstance(expr, x.Trip):
            is_restless = self._changes_often(expr, scope)
            if free or not self._reads.of(expr).static:
                self.keys.append(Hoisted(scope.calls, expr))
                self.is_steady &= not (is_restless or expr.type.is_collection or expr.type.form is Form.PIECE)
            return not (expr.type.is_collection and is_restless)
        match expr:
            case x.Op(builtin=Builtin.IN, args=(x.Local(name=end), held)) if end in scope.ends:
                if self._changes_often(held, scope):
                    self.sets.append(Hoisted(scope.calls, held))
                    return not x.free_names(held) & scope.varying
            case x.Call() if any(arg.type.form is Form.PIECE for arg in expr.args):
                return self._classify_call(expr, scope)  # It may ask only for the piece's side, say.
        own = self._reads.own(expr)
        if own.stack or PLACES in own.columns:
            return isinstance(expr, x.Call) and self._classify_call(expr, scope)
        self.columns |= own.columns
        if isinstance(expr, x.Over):
            scope = scope._replace(varying=scope.varying | {expr.name}, ends=scope.ends - {expr.name})
        return all(self._classify(part, scope) for part in x.parts_of(expr))

    def _classify_call(self, call: x.Call, scope: _Context) -> bool:
        """Look inside a definition, since what makes it change may be only one of `sets`, or a simple value."""
        formula = self._program.formulas[call.formula]
        args = {parameter.name: arg for parameter, arg in zip(formula.parameters, call.args, strict=True)}
        fixed = {name: arg for name, arg in args.items() if not x.free_names(arg) & scope.varying}
        ends = frozenset(name for name, arg in args.items() if isinstance(arg, x.Local) and arg.name in scope.ends)
        restless = frozenset(name for name, arg in fixed.items() if self._changes_often(arg, scope))
        inner = _Context((*scope.calls, fixed), frozenset(args.keys() - fixed.keys()), ends, restless)
        return all(self._classify(args[name], scope) for name in sorted(inner.varying)) and all(
            self._classify(part, inner) for part in expressions_of(formula)
        )

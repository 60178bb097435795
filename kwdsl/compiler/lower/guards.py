"""Turns an attachment's conditions into a guard, with the clauses that make exceptions to it."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import assert_never

from kwdsl.compiler.assemble.clauses import Assembly, Clause, Placed, overruled_by
from kwdsl.compiler.check.expressions import Checker
from kwdsl.compiler.check.names import Scope
from kwdsl.compiler.diagnostics import Problem
from kwdsl.compiler.syntax import ast
from kwdsl_interpreter.errors import Span
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir import types as t
from kwdsl_interpreter.ir.builtins import Builtin
from kwdsl_interpreter.ir.types import Form, Type

Attached = Placed[ast.Attachment]
Rivals = Callable[[Attached], Iterable[Attached]]
"""Gives the clauses on the same target that could make an exception to one of them."""
ConditionReader = Callable[[Attached, Scope], list[x.Expr]]


def all_of(parts: list[x.Expr], span: Span) -> x.Expr:
    if len(parts) == 1:
        return parts[0]
    return x.And(t.TRUTH, span, tuple(parts)) if parts else x.Const(t.TRUTH, span, True)


def _condition_of(node: ast.Attachment) -> ast.Condition | None:
    match node:
        case ast.Forbid() | ast.Allow() | ast.Stop() | ast.Waive() | ast.OfferClause() | ast.ModifierClause():
            return node.condition
        case ast.Handler() | ast.Skip() | ast.Put() | ast.HideClause() | ast.Show() | ast.Begin():
            return node.condition
        case ast.ScoreClause() | ast.Avoid() | ast.Warn():
            return node.condition
        case ast.Prefer() | ast.Link() | ast.Carry() | ast.Label() | ast.Always() | ast.Describe():
            return None
        case _:
            assert_never(node)


class Guards:
    def __init__(self, assembly: Assembly, checker: Checker) -> None:
        self.assembly, self.checker, self.names = assembly, checker, checker.names
        self.exceptions: dict[int, set[int]] = {}
        """For each rule, the rules that make exceptions to it in the guards built so far."""
        self._overruled: dict[Clause, set[int]] = {}

    def scope(self, clause: Clause, scope: Scope) -> Scope:
        """The scope of a clause's target, widened by the `in` blocks around the clause."""
        return scope.within(self.names.scope_of(clause.inside))

    def context(self, clause: Clause, scope: Scope) -> list[x.Expr]:
        """What the `while`, `scenario` and `in` around a clause require, beyond what `scope` assures."""
        parts: list[x.Expr] = []
        for node in clause.conditions:
            if isinstance(node, ast.ScenarioDef):
                type_ = Type(Form.KIND, "scenario")
                pair = x.Read(type_, node.span, "scenario", None), x.Const(type_, node.span, node.name.text)
                parts.append(x.Op(t.TRUTH, node.span, Builtin.IS, pair))
            else:
                parts.append(self.checker.truth(node, Scope()))
        return parts + self.within(name for name in clause.inside if name.text not in scope.occasions)

    def within(self, occasions: Iterable[ast.Identifier]) -> list[x.Expr]:
        """For each occasion, the test that it is under way."""
        tests: list[x.Expr] = []
        for name in occasions:
            self.names.occasion(name)
            tests.append(x.Within(t.TRUTH, name.span, name.text))
        return tests

    def condition(self, clause: Attached, scope: Scope) -> list[x.Expr]:
        """The clause's own `when` or `unless`, as a list of one or none."""
        node = _condition_of(clause.node)
        if node is None:
            return []
        test = self.checker.truth(node.test, self.scope(clause, scope))
        return [x.Not(t.TRUTH, node.span, test) if node.is_unless else test]

    def guard(
        self,
        clause: Attached,
        scope: Scope,
        rivals: Rivals = lambda clause: (),
        first: Iterable[x.Expr] = (),
        condition: ConditionReader | None = None,
        above: tuple[Attached, ...] = (),
    ) -> x.Guard:
        """Whether a clause applies. Its exceptions are the rivals and waivers that name its rule, as guards in turn.

        `first` is tested before the clause's own condition. `condition` reads that, and the rivals', in place of the
        method of that name. `above` holds the clauses to which this one is an exception.
        """
        span = clause.node.span
        if clause in above:
            circle = " → ".join(self.assembly.rules[one.rule].label for one in (*above[above.index(clause) :], clause))
            raise Problem(f"These rules are exceptions to each other in a circle: {circle}.", span)
        read = condition if condition and not isinstance(clause.node, ast.Waive) else self.condition
        own = read(clause, scope)
        parts = [*self.context(clause, scope), *first, *own]
        candidates = (*rivals(clause), *self.assembly.of(ast.Waive)) if clause.rule in self._contested else ()
        others = [other for other in candidates if other is not clause and clause.rule in self._overruled_by(other)]
        self.exceptions.setdefault(clause.rule, set()).update(other.rule for other in others)
        inner = self.scope(clause, scope)
        exceptions = tuple(self.guard(other, inner, rivals, (), condition, (*above, clause)) for other in others)
        return x.Guard(t.TRUTH, span, clause.rule, all_of(parts, span), exceptions)

    @cached_property
    def _contested(self) -> set[int]:
        """The rules to which any clause makes an exception. Few are, so the rest need no search for rivals."""
        return set[int]().union(*(self._overruled_by(one) for one in self.assembly.clauses if overruled_by(one.node)))

    def _overruled_by(self, clause: Clause) -> set[int]:
        if clause not in self._overruled:
            try:
                self._overruled[clause] = self.assembly.referred(overruled_by(clause.node))
            except Problem:  # It is reported once, by `check_targets`.
                self._overruled[clause] = set()
        return self._overruled[clause]

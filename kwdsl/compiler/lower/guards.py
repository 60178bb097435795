"""Turns an attachment's conditions into a guard, with the clauses that make exceptions to it."""

from collections.abc import Callable, Iterable

from kwdsl.compiler.assemble.variants import Assembly, Clause
from kwdsl.compiler.check.expressions import Checker
from kwdsl.compiler.check.names import Scope
from kwdsl.compiler.diagnostics import Problem
from kwdsl.compiler.syntax.tree import Node
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir import types as t
from kwdsl_interpreter.ir.builtins import Builtin
from kwdsl_interpreter.ir.types import Form, Type

Rivals = Callable[[Clause], Iterable[Clause]]
"""The clauses on the same target that could make an exception to this one."""


def all_of(parts: list[x.Expr], node: Node) -> x.Expr:
    if len(parts) == 1:
        return parts[0]
    return x.And(t.TRUTH, node.span, tuple(parts)) if parts else x.Const(t.TRUTH, node.span, True)


class Guards:
    def __init__(self, assembly: Assembly, checker: Checker) -> None:
        self.assembly, self.checker, self.names = assembly, checker, checker.names
        self.exceptions: dict[int, set[int]] = {}
        """For each rule, the rules that make exceptions to it."""
        self._waivers = assembly.of("waive")

    def scope(self, clause: Clause, scope: Scope) -> Scope:
        return scope.within(self.names.scope_of(clause.inside))

    def context(self, clause: Clause, scope: Scope) -> list[x.Expr]:
        """What the `while`, `scenario` and `in` around a clause require."""
        parts: list[x.Expr] = []
        for node in clause.conditions:
            if node.kind == "scenario":
                type_ = Type(Form.KIND, "scenario")
                pair = x.Read(type_, node.span, "scenario", None), x.Const(type_, node.span, node[0].text)
                parts.append(x.Op(t.TRUTH, node.span, Builtin.IS, pair))
            else:
                parts.append(self.checker.truth(node, Scope()))
        outside = (node for node in clause.inside if node.text not in scope.occasions and self.names.occasion(node))
        return parts + [x.Within(t.TRUTH, node.span, node.text) for node in outside]

    def condition(self, clause: Clause, scope: Scope) -> list[x.Expr]:
        node = clause.node.find("when", "unless")
        if node is None:
            return []
        test = self.checker.truth(node[0], self.scope(clause, scope))
        return [test if node.kind == "when" else x.Not(t.TRUTH, node.span, test)]

    def guard(
        self,
        clause: Clause,
        scope: Scope,
        rivals: Rivals = lambda clause: (),
        first: Iterable[x.Expr] = (),
        condition: Callable[[Clause, Scope], list[x.Expr]] | None = None,
        above: tuple[Clause, ...] = (),
    ) -> x.Guard:
        """`first` is tested before the clause's own condition, and `condition` reads that in place of the usual way."""
        if clause in above:
            circle = " → ".join(self.assembly.rules[one.rule].label for one in (*above[above.index(clause) :], clause))
            raise Problem(f"These rules are exceptions to each other in a circle: {circle}.", clause.node.span)
        own = (condition if condition and clause.node.kind != "waive" else self.condition)(clause, scope)
        parts = [*self.context(clause, scope), *first, *own]
        named = [other for other in (*rivals(clause), *self._waivers) if clause.rule in self._defeated_by(other)]
        others = [other for other in named if other is not clause]
        self.exceptions.setdefault(clause.rule, set()).update(other.rule for other in others)
        inner = self.scope(clause, scope)
        exceptions = tuple(self.guard(other, inner, rivals, (), condition, (*above, clause)) for other in others)
        return x.Guard(t.TRUTH, clause.node.span, clause.rule, all_of(parts, clause.node), exceptions)

    def _defeated_by(self, clause: Clause) -> set[int]:
        despite = clause.node.find("despite")
        references = [*(despite[0] if despite else ()), *(clause.node[0] if clause.node.kind == "waive" else ())]
        try:
            return self.assembly.referred(references)
        except Problem:  # Reported once, where the references are checked.
            return set()

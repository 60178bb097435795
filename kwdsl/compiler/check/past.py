"""Checks the expressions that look back in time, and notes what a game must remember in order to answer them."""

from dataclasses import replace

from kwdsl.compiler.diagnostics import Problem
from kwdsl.compiler.syntax import ast
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir import types as t
from kwdsl_interpreter.ir.types import Form, Type

from .coercion import Subexpressions, article, fits
from .names import ACTOR, Names, Scope


class Past:
    def __init__(self, checker: Subexpressions, names: Names) -> None:
        self.checker, self.names = checker, names
        self.tallies: list[x.Tally] = []
        self.earlier: list[x.Earlier] = []
        self.watches: dict[str, x.Throughout] = {}
        """By their keys, since a clause may be checked more than once."""

    def at_start(self, node: ast.AtStart, scope: Scope, want: Type | None) -> x.Expr:
        self.names.occasion(node.occasion)
        part = self.checker.check(node.operand, scope, want)
        self.earlier.append(x.Earlier(part.type, node.span, part, node.occasion.text))
        return self.earlier[-1]

    def throughout(self, node: ast.ThroughoutExpr, scope: Scope) -> x.Expr:
        """What is watched is tested at other moments than this clause, so it sees no occasion's fields."""
        self.names.occasion(node.occasion)
        local = {name: expr for name, expr in scope.bound.items() if isinstance(expr, x.Local)}
        part = self.checker.typed(node.operand, Scope({**local}), t.TRUTH)
        subjects = [expr for expr in local.values() if expr.name in x.free_names(part)]
        if len({one.name for one in subjects}) > 1 or any(one.type.form is not Form.PIECE for one in subjects):
            raise Problem("What is watched `throughout` may speak of one piece at most.", node.span)
        subject = subjects[0] if subjects else None
        found = x.Throughout(t.TRUTH, node.span, part, node.occasion.text, subject, node.operand.text)
        return self.watches.setdefault(found.key, found)

    def did(self, node: ast.Did, scope: Scope) -> x.Expr:
        """The subject's part in the deed is that of the first parameter whose type it has."""
        subject, deed = self.checker.check(node.subject, scope), node.deed
        if deed.text == "enter" and deed.text not in self.names.occasions and subject.type.form is Form.PIECE:
            deed = replace(deed, text=f"{subject.type.name} enters")
        roles = self.names.occasion(deed).parameters()
        if deed.text in self.names.actions:
            roles += (ACTOR,)
        fitting = [role for role in roles if fits(subject.type, role.type.member) and role.type.form is not Form.MAP]
        if not fitting:
            raise Problem(f"{article(subject.type).capitalize()} takes no part in {deed.text}.", node.subject.span)
        self.names.occasion(node.occasion)
        name = x.FAILURE + deed.text if node.failed else deed.text
        self.tallies.append(x.Tally(t.TRUTH, node.span, name, node.occasion.text, fitting[0].name, subject))
        return self.tallies[-1]

    def happened(self, node: ast.Happened) -> x.Expr:
        self.names.check_occasions((node.deed, node.occasion))
        type_ = t.NUMBER if node.is_count else t.TRUTH
        self.tallies.append(x.Tally(type_, node.span, node.deed.text, node.occasion.text, "", None))
        return self.tallies[-1]

"""Finds the decisions to which each `offer` is made, and lowers it for each."""

from dataclasses import replace

from kwdsl.compiler.assemble.clauses import Clause, Placed
from kwdsl.compiler.check.names import ACTOR, Scope, locals_of
from kwdsl.compiler.diagnostics import Problem, Report
from kwdsl.compiler.syntax import ast
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir import types as t
from kwdsl_interpreter.ir.builtins import Builtin
from kwdsl_interpreter.ir.instructions import Manner, Offer

from .guards import Guards


class Offers:
    def __init__(self, guards: Guards, report: Report) -> None:
        self.guards, self.checker, self.names, self.report = guards, guards.checker, guards.names, report
        self._clauses = guards.assembly.of(ast.OfferClause)
        self.used: set[Clause] = set()
        """The offers that found a decision."""

    def to_decision(
        self, occasions: tuple[str, ...], own_names: tuple[str, ...], account: ast.Identifier | None = None
    ) -> list[Offer]:
        """Those made to a decision that stands inside `occasions`.

        An offer with a price goes by the decision's `account`. One without goes by `own_names`, which are those of the
        block whose own decision it is. Free and unlisted offers are made to every decision, and are not among these.
        """
        found = []
        for clause in self._clauses:
            node = clause.node
            if node.manner:
                continue
            is_home = any(home.text in occasions for home in node.homes)
            if node.account is None:
                is_made = any(home.text in own_names for home in node.homes)
            else:
                is_paid = account is not None and account.text == node.account.text
                is_made = is_paid and (is_home or not self._are_siblings(node.homes, occasions))
            if is_made:
                self.used.add(clause)
                with self.report.catching():
                    found.append(self.offer(clause, Scope(occasions=occasions), is_home))
        if account and not any(c.node.account and c.node.account.text == account.text for c in self._clauses):
            help = f"Add a clause such as: offer ACTION for 1 {account.text}"
            raise Problem(f"Nothing is offered for {account.text}.", account.span, help)
        return found

    def _are_siblings(self, homes: tuple[ast.Identifier, ...], occasions: tuple[str, ...]) -> bool:
        """Whether there are homes, and all stand beside the innermost of `occasions`, so that none is open with it."""
        known = (self.names.occasions[home.text] for home in homes if home.text in self.names.occasions)
        return bool(homes) and all(info.scope()[:-1] == occasions[:-1] for info in known)

    def offer(self, clause: Placed[ast.OfferClause], scope: Scope, is_home: bool = False) -> Offer:
        """Unless the decision `is_home`, the guard tests that one of the occasions after `in` is under way."""
        node, action = clause.node, clause.node.action.name.text
        scope = scope.binding(locals_of([ACTOR], node.span))
        at_home = self.guards.within(node.homes)
        first: list[x.Expr] = []
        if at_home and not is_home:
            first.append(x.Or(t.TRUTH, node.span, tuple(at_home)))
            if len(node.homes) == 1:
                clause = replace(clause, inside=(*clause.inside, *node.homes))
        inner = self.guards.scope(clause, scope)
        if node.side:
            sides = scope.bound[ACTOR.name], self.checker.typed(node.side, inner, t.SIDE)
            first.append(x.Op(t.TRUTH, node.span, Builtin.IS, sides))
        args, price = self.checker.bound_arguments(node.action, inner), None
        if node.price:
            if node.manner:
                raise Problem(f"An offer cannot be both {node.manner.text} and priced.", node.manner.span)
            priced = inner.binding(locals_of(self.names.actions[action].parameters(), node.span))
            price = self.checker.typed(node.price, priced, t.NUMBER)
        manner = Manner(node.manner.text) if node.manner else Manner.ORDINARY
        return Offer(action, args, self.guards.guard(clause, scope, first=first), manner, price)

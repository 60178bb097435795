"""Builds each route together with the bans, stops and links that rules attach to it."""

from collections.abc import Iterable

from kwdsl.compiler.assemble.clauses import Placed
from kwdsl.compiler.check.declarations import Declarations, inherited
from kwdsl.compiler.check.names import Scope, locals_of
from kwdsl.compiler.diagnostics import Problem
from kwdsl.compiler.syntax import ast
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir import types as t
from kwdsl_interpreter.ir.program import Route
from kwdsl_interpreter.ir.types import Form, Name, Type
from kwdsl_interpreter.routes.steps import STEP_NAMES

from .attachments import ByTarget, opponents
from .guards import Guards


class Routes:
    def __init__(self, declarations: Declarations, guards: Guards) -> None:
        self.declarations, self.guards = declarations, guards
        self.checker, self.report = declarations.checker, declarations.report
        self._rules = ByTarget(declarations.assembly.of(ast.Forbid, ast.Allow, ast.Stop))
        self._link_clauses = ByTarget(declarations.assembly.of(ast.Link))

    def route(self, clause: Placed[ast.RouteDef]) -> Route:
        """It has each part that it leaves out, and every attachment, from the routes that it is like."""
        name, span = clause.node.name, clause.node.span
        parameters = self.checker.names.routes[name.text].parameters()
        whole = Scope(locals_of(parameters, span), self.declarations.occasions_around(clause))
        if clash := [parameter.name for parameter in parameters if parameter.name in STEP_NAMES]:
            message = f"A route's rules use {clash[0]} for each step, so no parameter can have that name."
            raise Problem(message, name.span)
        step = whole.binding(locals_of(_step_names(parameters), span))
        line = self.declarations.route_lineage(name.text)
        start = self._part((one.node.start for one in line), whole, t.PLACE)
        cost = self._part((one.node.cost for one in line), step, t.NUMBER)
        budget = self._part((one.node.budget for one in line), whole, t.NUMBER)
        length = self._part((one.node.length for one in line), whole, t.NUMBER)
        if start is None:
            raise Problem(f"The route {name.text} has no start.", name.span, "Add `from` and a hex.")
        bans, stops = self._bans_and_stops(line, step)
        whole_bans = tuple(ban for ban in bans if not x.free_names(ban) & STEP_NAMES)
        step_bans = tuple(ban for ban in bans if ban not in whole_bans)
        links = self._links(line)
        return Route(
            name.text, clause.rule, parameters, start, cost, budget, length, whole_bans, step_bans, stops, links
        )

    def _part(self, parts: Iterable[ast.Expression | None], scope: Scope, type_: Type) -> x.Expr | None:
        node = inherited(parts)
        return self.checker.typed(node, scope, type_) if node else None

    def _bans_and_stops(
        self, line: list[Placed[ast.RouteDef]], scope: Scope
    ) -> tuple[tuple[x.Guard, ...], tuple[x.Guard, ...]]:
        """An `allow` is checked too, but takes effect only as an exception inside the others' guards."""
        attached, bans, stops = self._rules.on(line), [], []
        rivals = opponents(attached)
        for clause in attached:
            with self.report.catching():
                node = clause.node
                if not isinstance(node, ast.Stop) and node.subject:
                    message = "A route's rules are tested for each piece already, so `with` is not needed."
                    raise Problem(message, node.subject.span)
                guard = self.guards.guard(clause, scope, rivals)
                if isinstance(node, ast.Forbid):
                    bans.append(guard)
                elif isinstance(node, ast.Stop):
                    stops.append(guard)
        return tuple(bans), tuple(stops)

    def _links(self, line: list[Placed[ast.RouteDef]]) -> tuple[tuple[int, x.Expr, x.Expr], ...]:
        links = []
        for clause in self._link_clauses.on(line):
            with self.report.catching():
                if clause.conditions:
                    help = "Forbid its use when it should not serve."
                    raise Problem("A link holds for the whole game.", clause.node.span, help)
                place = self.checker.typed(clause.node.place, Scope(), t.PLACE)
                links.append((clause.rule, place, self.checker.typed(clause.node.others, Scope(), t.set_of(t.PLACE))))
        return tuple(links)


def _step_names(parameters: tuple[Name, ...]) -> list[Name]:
    """What a route's cost and rules see of each step. There are `movers` if its first parameter is a piece."""
    names = [Name("from", t.HEX), Name("to", t.HEX), Name("first_step", t.TRUTH)]
    if parameters and parameters[0].type.form is Form.PIECE:
        names.append(Name("movers", t.set_of(parameters[0].type)))
    return names

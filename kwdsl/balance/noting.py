"""Which rules apply as an action is carried out. Nothing is noted of the actions that a bot only considers."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import fields
from itertools import pairwise

from kwdsl_interpreter.actions.decisions import LegalAction
from kwdsl_interpreter.errors import Fault
from kwdsl_interpreter.evaluator import Evaluator
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir.actions import Action, Mode
from kwdsl_interpreter.ir.dependencies import expressions_of
from kwdsl_interpreter.ir.formulas import Formula
from kwdsl_interpreter.ir.instructions import Decide, Instruction, Offer, Store
from kwdsl_interpreter.ir.program import Program, Route
from kwdsl_interpreter.ir.types import Env, Value
from kwdsl_interpreter.memo import Latest, Memo
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.reference import ReferenceEvaluator
from kwdsl_interpreter.routes.steps import Path, Steps, walker_envs

_SEARCHES = (x.Reaches, x.Survey, x.Can)


class Noting(ReferenceEvaluator):
    """Walks only as far as there is a clause or a table to note, and leaves the rest, and all searches, to `fast`.

    A remembered value comes with its notes, so what is noted never depends on what was asked before.
    """

    def __init__(self, fast: Evaluator) -> None:
        super().__init__(fast.program)
        self.fast = fast
        self.noted: set[int] = set()
        self._holds: dict[x.Expr | Formula, frozenset[int]] = {}
        self._kept: dict[str, Memo[tuple[Value, set[int]]] | Latest[tuple[Value, set[int]]]] = {}

    def applied(self, rule: int) -> None:
        self.noted.add(rule)

    def value(self, expr: x.Expr, position: Position, env: Env) -> Value:
        if not self.rules_in(expr):
            return self.fast.value(expr, position, env)
        if isinstance(expr, x.Call):
            return self._called(expr, position, env)
        if isinstance(expr, x.Cell):
            table = self.program.tables[expr.table]
            row, column = self.find_cell(expr, [self.value(key, position, env) for key in expr.keys])
            self.noted |= {table.rule, table.rules[row][column]}
            return table.cells[row][column]
        found = super().value(expr, position, env)
        if isinstance(expr, x.Guard) and found:
            self.applied(expr.rule)
        return found

    def _called(self, expr: x.Call, position: Position, env: Env) -> Value:
        formula = self.program.formulas[expr.formula]
        inner = {p.name: self.value(arg, position, env) for p, arg in zip(formula.parameters, expr.args, strict=True)}
        if not self.rules_in(formula):
            return self.fast.value(expr, position, env)
        if formula.name not in self._kept:
            reads = self.reads.of_declaration(formula)
            self._kept[formula.name] = Latest() if reads.stack else Memo(reads.columns)
        kept, key = self._kept[formula.name], tuple(inner.values())
        table = kept.table(position) if isinstance(kept, Latest) else kept.table(position.facts)
        if key not in table:
            outer, self.noted = self.noted, set()
            try:
                table[key] = self._formula(formula, position, inner), self.noted
            finally:
                self.noted = outer
        found, notes = table[key]
        self.noted |= notes
        return found

    def rules_in(self, part: x.Expr | Formula) -> frozenset[int]:
        """The rules that working it out could note."""
        if part not in self._holds:
            inside: list[x.Expr | Formula] = [
                *(expressions_of(part) if isinstance(part, Formula) else x.parts_of(part))
            ]
            own = [part.rule] if isinstance(part, x.Guard) else []
            if isinstance(part, x.Cell):
                table = self.program.tables[part.table]
                own += {table.rule}.union(*table.rules)
            elif isinstance(part, x.Call):
                inside.append(self.program.formulas[part.formula])
            elif isinstance(part, _SEARCHES):
                inside.clear()
            self._holds[part] = frozenset(own).union(*map(self.rules_in, inside))
        return self._holds[part]

    def note_terms(self, position: Position, deed: LegalAction) -> None:
        """What made a legal action possible, and what it costs: its offer, its price, exceptions, and its path."""
        action, env = self.program.actions[deed.offer.action], deed.env
        self.applied(deed.offer.guard.rule)
        # Play may never have needed one of these values, so a fault in one is not the game's.
        with suppress(Fault):
            if deed.offer.price:
                self.value(deed.offer.price, position, env)
            for ban in action.bans:
                for inner in [{**env, ban.member: member} for member in env[ban.of]] if ban.member else [env]:
                    self._note_exceptions([ban.guard], position, inner)
            for parameter in action.parameters:
                if parameter.mode is Mode.PATH:
                    self._note_path(position, env[parameter.name])

    def _note_exceptions(self, bans: Iterable[x.Guard], position: Position, env: Env) -> None:
        for ban in bans:
            if ban.exceptions and self.fast.value(ban.condition, position, env):
                self.noted.update(other.rule for other in ban.exceptions if self.fast.value(other, position, env))

    def _note_path(self, position: Position, path: Path) -> None:
        route, drops = self.program.routes[path.route], dict(path.drops)
        self.applied(route.rule)
        for env in walker_envs(route, path.args, path.party):
            steps = Steps(self.fast, position, route, env)
            self._note_exceptions(route.bans, position, env)
            if route.budget:
                self.value(route.budget, position, env)
            last = drops.get(env[route.parameters[0].name], len(path.places)) if drops else len(path.places)
            for index, (here, to) in enumerate(pairwise(path.places[: last + 1])):
                step = steps.step_env(here, to, index == 0)
                if route.cost:
                    self.value(route.cost, position, step)
                self._note_exceptions((*route.step_bans, *route.stops), position, step)
                if to == path.places[-1]:
                    self.noted.update(stop.rule for stop in steps.applying(route.stops, step))

    def countable(self) -> set[int]:
        """The rules that could be noted. The others only define, forbid, hide or draw, or bear only on searches."""
        found = {block.rule for block in self.program.blocks}
        for step in (step for block in self.program.blocks for step in block.code):
            found.update(() if isinstance(step, Store) and step.quiet else (step.rule,))
            found.update(*map(self.rules_in, _expressions(step)))
        for offer in self.program.offers:
            found.update(self._in_terms(offer, self.program.actions[offer.action]))
        found.update(*(self.rules_in(beginning.guard) for beginning in self.program.beginnings))
        return found - {x.NO_RULE}

    def _in_terms(self, offer: Offer, action: Action) -> Iterator[int]:
        routes = list(_routes(self.program, action))
        yield offer.guard.rule
        yield from (route.rule for route in routes)
        yield from (stop.rule for route in routes for stop in route.stops)
        bans = [ban.guard for ban in action.bans] + [b for r in routes for b in (*r.bans, *r.step_bans, *r.stops)]
        yield from (other.rule for ban in bans for other in ban.exceptions)
        for figure in (offer.price, *(part for route in routes for part in (route.cost, route.budget))):
            yield from self.rules_in(figure) if figure else ()


def _routes(program: Program, action: Action) -> Iterator[Route]:
    return (program.routes[trip.route] for parameter in action.parameters for trip in parameter.trips)


def _expressions(step: Instruction) -> Iterator[x.Expr]:
    """Those that the machine works out as it runs an instruction."""
    for field in () if isinstance(step, Decide) else fields(step):
        found = getattr(step, field.name)
        if field.name not in ("because", "pool"):
            yield from (part for part in (found if isinstance(found, tuple) else (found,)) if isinstance(part, x.Expr))

"""The fast evaluator. It generates a Python function for each expression on first use."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial

from kwdsl_interpreter.errors import FAST_PATH_ERRORS, Fault
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir.formulas import Formula
from kwdsl_interpreter.ir.instructions import Decide
from kwdsl_interpreter.ir.program import Program
from kwdsl_interpreter.ir.types import Env, Form, Value
from kwdsl_interpreter.memo import Memo, stamp_of
from kwdsl_interpreter.meter import Meter
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.reference import ReferenceEvaluator
from kwdsl_interpreter.routes.steps import Leads, Steps, fill_parameters, party_of, steps_of, walks_to

from .codegen import CodeGenerator
from .host import KEYS_KEPT, Host
from .prompts import Agenda, FastPrompt, Search
from .route_tables import TabledRoute
from .writer import Function


class FastEvaluator(Host):
    """Generated code makes no checks. When it fails, the reference evaluator runs, to say what is wrong and where.

    It sees every secret, and does not note which rules applied. It may be shared between threads.
    """

    def __init__(self, program: Program, meter: Meter | None = None) -> None:
        super().__init__(program, meter)
        searches = cache(partial(Search, self))
        self.agendas: Callable[[Decide], Agenda] = cache(lambda decide: Agenda(self, decide, searches))
        self.prompt_maker = lambda position, decide: FastPrompt(self.agendas(decide), position)
        self._function = cache(self.function)
        self._formulas = cache(lambda formula: self.timed(formula, CodeGenerator(self).of_formula(formula)))
        self._filters = cache(lambda ban, name: CodeGenerator(self).of_filter(ban, name))
        self._any_of = cache(lambda guards: x.any_of(guards, guards[0].span))
        self.steps_maker = cache(lambda route: TabledRoute(self, route).steps)

    def value(self, expr: x.Expr, position: Position, env: Env) -> Value:
        try:
            return self._function(expr)(position, env)
        except FAST_PATH_ERRORS:
            return ReferenceEvaluator(self.program).value(expr, position, env)

    def passing(self, ban: x.Expr, position: Position, env: Env, name: str, values: Iterable[Value]) -> Iterator[Value]:
        return self._filters(ban, name)(position, env, values)  # type: ignore[no-any-return]

    def first_applying(self, guards: tuple[x.Guard, ...], position: Position, env: Env) -> x.Guard | None:
        if guards and self.value(self._any_of(guards), position, env):
            return super().first_applying(guards, position, env)
        return None

    def hint(self, expr: x.Expr, position: Position, env: Env) -> Value:
        try:
            return self._function(expr)(position, env)
        except (Fault, *FAST_PATH_ERRORS):
            return None

    def function(self, expr: x.Expr, given: Sequence[str] = ()) -> Function:
        if isinstance(expr, x.Const):
            constant = expr.value
            return lambda *_: constant
        return CodeGenerator(self).of_expression(expr, given)

    def formula(self, formula: Formula) -> Function:
        return self._formulas(formula)

    def prefiltered(self, source: x.Expr, condition: x.Expr, name: str, taken: Sequence[str]) -> Function:
        known: dict[tuple[Value, ...], Value] = {}
        kind = frozenset if source.type.form is Form.SET else tuple
        ban = x.Not(condition.type, condition.span, condition)

        def members(position: Position, *key: Value) -> Value:
            if (found := known.get(key)) is None:
                if len(known) >= KEYS_KEPT:
                    known.clear()
                env = dict(zip(taken, key, strict=True))
                try:
                    found = kind(self._filters(ban, name)(position, env, self.value(source, position, {})))
                except Fault as fault:  # The rule may never come to that member, so the reference must decide.
                    raise ValueError from fault
                known[key] = found
            return found

        return members

    def reaching(self, trip: x.Trip) -> Function:
        """Where the route allows it, one flood fill back from the goal answers for every piece that traces to it."""
        route = self.program.routes[trip.route]
        used, reads = fill_parameters(route), self.reads.of_declaration(route)
        if used is None or trip.party or reads.stack:
            return lambda p, *args: walks_to(party_of(self, p, route.name, args[:-1], trip.party), args[-1])
        names, table = [parameter.name for parameter in route.parameters], Memo[Leads](reads.columns).table
        start = self.function(route.start, names)
        is_barred = self.function(x.any_of(route.bans, trip.span), names)
        picked = stamp_of(map(names.index, used))

        def reaches(position: Position, *given: Value) -> bool:
            *args, goal = given
            origin = start(position, None, *args)
            if origin is None or (route.bans and is_barred(position, None, *args)):
                return False
            fills, key = table(position[0]), (goal, picked(given))
            if (fill := fills.get(key)) is None:
                env = dict(zip(names, args, strict=True))
                steps = steps_of(self, position, route, env)
                try:
                    fill = fills[key] = steps.filled(goal)
                except Fault:  # The fill looks at steps that this walker may never come to.
                    return walks_to([Steps(self, position, route, env)], goal)
            return bool(fill[origin])

        return self.timed(route, reaches)

"""The fast evaluator: expressions compiled to functions, with definitions remembered between positions."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, lru_cache

from kwdsl_interpreter.errors import FAST_PATH_ERRORS, Fault
from kwdsl_interpreter.evaluator import Evaluator
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir.builtins import Builtin
from kwdsl_interpreter.ir.program import PLACES, Formula, Program, Route
from kwdsl_interpreter.ir.types import Env, Value
from kwdsl_interpreter.memo import Holdings, Memo
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.reference import ReferenceEvaluator
from kwdsl_interpreter.routes.search import points
from kwdsl_interpreter.routes.steps import Steps, distance_to, fills, party_of, walks_to

from .codegen import Function, Source
from .route_tables import LiftedRoute

_KEYS_KEPT = 4096
_ASKED_SINGLY = 4
"""Distances to one goal that are searched for one by one, before the whole map is measured from it."""


class FastEvaluator(Evaluator):
    """Its functions make no checks. When one slips, the plain evaluator runs again to say what is wrong, and where."""

    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self._functions: dict[x.Expr, Function] = {}
        self.formula: Callable[[Formula], Function] = cache(lambda formula: Source(self).of_formula(formula))
        self.index = cache(self._index)
        self.earlier = cache(_earlier)
        self.size = cache(self._size)
        self._sifting = cache(lambda ban, name: Source(self).of_sifting(ban, name))
        self._confinements = cache(self._confinements_of)
        self._lifted: Callable[[Route], LiftedRoute] = cache(lambda route: LiftedRoute(self, route))

    def value(self, expr: x.Expr, position: Position, env: Env) -> Value:
        try:
            function = self._functions[expr]
        except KeyError:
            function = self._functions[expr] = self.function(expr)
        try:
            return function(position, env)
        except FAST_PATH_ERRORS:
            return ReferenceEvaluator(self.program).value(expr, position, env)

    def passing(self, ban: x.Expr, position: Position, env: Env, name: str, values: Iterable[Value]) -> Iterator[Value]:
        left, last = iter(values), [None]
        try:
            yield from self._sifting(ban, name)(position, env, (last[0] for last[0] in left))
        except FAST_PATH_ERRORS:
            yield from ReferenceEvaluator(self.program).passing(ban, position, env, name, (*last, *left))

    def narrowed(self, ban: x.Expr, position: Position, env: Env, name: str, pieces: frozenset[int]) -> frozenset[int]:
        for places, index in self._confinements(ban, name):
            with suppress(Fault, *FAST_PATH_ERRORS):
                holdings = index.of(position[0][PLACES])
                pieces = pieces.intersection(
                    [piece for place in places(position, env) if place in holdings for piece in holdings[place]]
                )
        return pieces

    def _confinements_of(self, ban: x.Expr, name: str) -> list[tuple[Function, Holdings]]:
        """Each S, where a ban holds `unless PIECE.hex in S`."""
        found = []
        for guard in ban.parts if isinstance(ban, x.Or) else ():
            match guard:
                case x.Guard(
                    exceptions=(),
                    condition=x.Not(
                        part=x.Op(builtin=Builtin.IN, args=(x.Read(subject=x.Local() as piece) as read, places))
                    ),
                ) if piece.name == name and name not in x.free_names(places):
                    if self.program.attributes[read.attribute].column == PLACES:
                        found.append((self.function(places), self.index(PLACES, piece.type.name)))
        return found

    def steps(self, position: Position, route: Route, env: Env) -> Steps:
        return self._lifted(route).steps(position, env)

    def function(self, expr: x.Expr, given: Sequence[str] = ()) -> Function:
        """`function(position, env, *given)`. It may slip."""
        if isinstance(expr, x.Const):
            constant = expr.value
            return lambda *_: constant
        return Source(self).of_expression(expr, given)

    def _index(self, column: int, type_name: str) -> Holdings:
        return Holdings(self.program.pieces_of(type_name))

    def _size(self, expr: x.Expr) -> int:
        """Its nodes, with those of the definitions that may be written out in it."""
        called = self.program.formulas[expr.formula] if isinstance(expr, x.Call) else None
        inside = self.size(called.base) if called and not self.reads.of_declaration(called).costly else 0
        return 1 + inside + sum(map(self.size, x.parts_of(expr)))

    def cells(self, expr: x.Cell) -> Function:
        @lru_cache(maxsize=_KEYS_KEPT)
        def cell(*keys: Value) -> Value:
            row, column = self.find_cell(expr, keys)
            return self.program.tables[expr.table].cells[row][column]

        return cell

    def sifted(self, source: x.Expr, condition: x.Expr, name: str, taken: Sequence[str]) -> Function:
        """`function(position, *taken)` gives the members of a fixed source that meet a condition that reads no fact."""
        known: dict[Value, tuple[Value, ...]] = {}
        ban = x.Not(condition.type, condition.span, condition)

        def members(position: Position, *key: Value) -> tuple[Value, ...]:
            if (found := known.get(key)) is None:
                if len(known) >= _KEYS_KEPT:
                    known.clear()
                env = dict(zip(taken, key, strict=True))
                try:
                    found = tuple(self._sifting(ban, name)(position, env, self.value(source, position, {})))
                except Fault as fault:  # The rule may never come to that member.
                    raise ValueError from fault
                known[key] = found
            return found

        return members

    def reaching(self, trip: x.Trip, *, priced: bool = False) -> Function:
        """`function(position, *arguments, goal)` says whether a route reaches a goal; or, if `priced`, for how much."""
        route, forward = self.program.routes[trip.route], distance_to if priced else walks_to
        used, reads = fills(route, priced=priced), self.reads.of_declaration(route)
        if used is None or trip.party or reads.stack:
            return lambda p, *args: forward(party_of(self, p, route.name, args[:-1], trip.party), args[-1])
        names, table = [parameter.name for parameter in route.parameters], Memo(reads.columns).table
        start = self.function(route.start, names)
        is_barred = self.function(x.any_of(route.bans, trip.span), names)
        indices = [names.index(name) for name in used]
        origins, goals = set[int](), set[Value]()

        def is_backward(origin: int, goal: Value, times: int) -> bool:
            """Whether a rule measures from many places to a few, and not from a few to many."""
            if len(goals) >= _KEYS_KEPT:
                origins.clear()
                goals.clear()
            origins.add(origin)
            goals.add(goal)
            return times >= _ASKED_SINGLY and len(origins) > 3 * len(goals)

        def reaches(position: Position, *given: Value) -> Value:
            *args, goal = given
            origin = start(position, {}, *args)
            if origin is None or is_barred(position, {}, *args):
                return None if priced else False
            memo, key = table(position[0]), (goal, *[args[index] for index in indices])
            found = memo.get(key, 0)
            if isinstance(found, int):
                env = dict(zip(names, args, strict=True))
                steps = self.steps(position, route, env)
                if priced and not is_backward(origin, goal, found):
                    memo[key] = found + 1
                    return forward([steps], goal)
                try:
                    found = memo[key] = steps.distances(goal) if priced else steps.filled(goal)
                except Fault:  # The fill looks at steps that this walker may never come to.
                    return forward([Steps(self, position, route, env)], goal)
            return bool(found[origin]) if not priced else points(found[origin]) if origin in found else None

        return reaches


def _earlier(occasion: str) -> Callable[[Position], Position]:
    """`Position.at_start_of`, which gives the very same object while it can, so that memos know it at a glance."""
    last: list[tuple[Position | None, Position]] = [(None, Position(()))]

    def earlier(position: Position) -> Position:
        asked, found = last[0]
        if asked is not position:
            found = position.at_start_of(occasion)
            last[0] = position, found
        return found

    return earlier

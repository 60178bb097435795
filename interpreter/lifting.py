"""Route rules made cheap for searching.

A rule that depends only on the map goes into a table of edges, kept between positions. A rule that
asks whether `to` is in some set has that set worked out once for the whole search. Only what is left
is evaluated step by step.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from . import expressions as x
from .errors import Fault
from .evaluator import Evaluator
from .memo import Latest, lazy
from .operations import Number
from .position import Position
from .program import PLACES, Route
from .routes import STEP_NAMES, Edge, Steps
from .searches import Search, ticks
from .types import Env, Value

_FILLS_KEPT = 64
_SEARCHES_KEPT = 128
_TABLES_KEPT = 512


def _is_stepwise(expr: x.Expr) -> bool:
    return bool(x.free_names(expr) & STEP_NAMES)


def _hoisted(expr: x.Expr, outside: frozenset[str]) -> Iterator[x.Expr]:
    """The largest parts of an expression that are the same for every step of a search."""
    if x.free_names(expr) <= outside and not isinstance(expr, x.Guard | x.Trip):
        if not isinstance(expr, x.Const):
            yield expr
    else:
        inside = outside - {expr.name} if isinstance(expr, x.Over) else outside
        for part in x.parts_of(expr):
            yield from _hoisted(part, inside)


@dataclass
class _Filter:
    """A guard as tests of `to`: it can apply only if each of `always` holds and `to` is in all of `within`."""

    guard: x.Guard
    always: list[x.Expr] = field(default_factory=list)
    within: list[x.Expr] = field(default_factory=list)
    outside: list[x.Expr] = field(default_factory=list)
    exact: bool = True
    """Whether those tests, with `to` in none of `outside`, are the whole of it."""


def _target_set(expr: x.Expr) -> x.Expr | None:
    """S, for `to in S` or `to is S`."""
    if isinstance(expr, x.Op) and expr.name in ("in", "is"):
        subject, other = expr.args
        if isinstance(subject, x.Local) and subject.name == "to" and not _is_stepwise(other):
            return other if expr.name == "in" else x.Op(other.type, other.span, "set", (other,))
    return None


def _filter(guard: x.Guard) -> _Filter:
    made = _Filter(guard)
    for part in x.conjuncts(guard.condition):
        if not _is_stepwise(part) and made.exact and not made.within:
            made.always.append(part)
        elif found := _target_set(part):
            made.within.append(found)
        else:
            made.exact = False
    for exception in guard.exceptions:
        if not exception.exceptions and (found := _target_set(exception.condition)):
            made.outside.append(found)
        else:
            made.exact = False
    return made


class LiftedRoute:
    def __init__(self, evaluator: Evaluator, route: Route) -> None:
        self.evaluator, self.route = evaluator, route
        self.keys: list[x.Expr] = []
        self.tabled_bans = [ban for ban in route.step_bans if self._tabled(ban)]
        self.columns: list[int] = []
        self.tabled_cost = route.cost is None or self._tabled(route.cost) or self._tabled_by_facts(route.cost)
        self.bans = [_filter(ban) for ban in route.step_bans if ban not in self.tabled_bans]
        self.stops = [_filter(stop) for stop in route.stops]
        self.keys += [part for _, *parts in route.links for part in parts]
        self.tables: dict[Value, dict[int, dict[int, Number | None]]] = {}
        self.fills: dict[Value, frozenset[int]] = {}
        self.searches: dict[Value, Search] = {}
        self.latest = Latest()

    def _tabled(self, expr: x.Expr) -> bool:
        """Whether the map and a few simple values settle an expression. If so, those values join the table's key."""
        if x.free_names(expr) & {"first_step", "movers"}:
            return False
        hoisted = list(_hoisted(expr, frozenset(parameter.name for parameter in self.route.parameters)))
        if any(part.type.is_collection for part in hoisted) or not self._static_but_for(expr, hoisted):
            return False
        self.keys += hoisted
        return True

    def _tabled_by_facts(self, cost: x.Expr) -> bool:
        """A cost may also read facts that seldom change, such as a wrecked city. Their columns join the key."""
        reads = self.evaluator.reads.of(cost)
        if reads.stack or PLACES in reads.columns or x.free_names(cost) & {"first_step", "movers"}:
            return False
        self.keys += _hoisted(cost, frozenset(parameter.name for parameter in self.route.parameters))
        self.columns = sorted(reads.columns)
        return True

    def _static_but_for(self, expr: x.Expr, hoisted: list[x.Expr]) -> bool:
        if expr in hoisted:
            return True
        return self.evaluator.reads.own(expr).static and all(self._static_but_for(p, hoisted) for p in x.parts_of(expr))

    def steps(self, position: Position, env: Env) -> Steps:
        try:
            return _LiftedSteps(self, position, env)
        except Fault:  # A part that was lifted out of its condition cannot be evaluated on its own.
            return Steps(self.evaluator, position, self.route, env)


class _Sorted:
    """Filters worked out for one search: where some surely apply, and where others must be asked."""

    def __init__(self, steps: Steps, filters: list[_Filter]) -> None:
        value, position, env = steps.evaluator.value, steps.position, steps.env
        self.sure: frozenset[int] = frozenset()
        self.suspect: frozenset[int] = frozenset()
        self.asked: list[tuple[frozenset[int] | None, x.Guard]] = []
        for made in filters:
            if not all(value(part, position, env) for part in made.always):
                continue
            places: frozenset[int] | None = None
            for part in made.within:
                found = frozenset(value(part, position, env))
                places = found if places is None else places & found
            for part in made.outside:
                places = places and places.difference(value(part, position, env))
            if places is not None and made.exact:
                self.sure |= places
            else:
                self.asked.append((places, made.guard))
                self.suspect |= places or frozenset()
        self.everywhere = any(places is None for places, _ in self.asked)

    def applies(self, steps: Steps, here: int, to: int, first: bool) -> bool:
        guards = [guard for places, guard in self.asked if places is None or to in places]
        return any(steps.applying(guards, steps.step_env(here, to, first)))


class _LiftedSteps(Steps):
    def __init__(self, lifted: LiftedRoute, position: Position, env: Env) -> None:
        super().__init__(lifted.evaluator, position, lifted.route, env)
        self.lifted = lifted
        if self.start is not None and not self.barred:
            self._prepared  # noqa: B018 (a fault must surface here, where the caller can fall back)

    @lazy
    def _prepared(self) -> tuple[Value, dict[int, dict[int, Number | None]], _Sorted, _Sorted]:
        lifted = self.lifted
        key = tuple(self.evaluator.value(part, self.position, self.env) for part in lifted.keys)
        key += tuple(self.position.facts[column] for column in lifted.columns)
        if key not in lifted.tables and len(lifted.tables) >= _TABLES_KEPT:
            lifted.tables = {}
        return key, lifted.tables.setdefault(key, {}), _Sorted(self, lifted.bans), _Sorted(self, lifted.stops)

    def _edges(self, here: int) -> dict[int, Number | None]:
        """The steps that no tabled rule forbids, with the cost of those that have been needed and can be kept."""
        table = self._prepared[1]
        if here not in table:
            envs = (self.step_env(here, to, False) for to in self.adjacent(here))
            table[here] = {env["to"]: None for env in envs if not any(self.applying(self.lifted.tabled_bans, env))}
        return table[here]

    # A tabled rule may fail on a step that an earlier rule forbids. The plain way then asks them in order.

    def allows(self, here: int, to: int) -> bool:
        try:
            return self._allows(here, to)
        except Fault:
            return super().allows(here, to)

    def onward(self, here: int, first: bool) -> list[Edge]:
        try:
            return self._onward(here, first)
        except Fault:
            return super().onward(here, first)

    def _allows(self, here: int, to: int) -> bool:
        _, table, bans, _ = self._prepared
        if to in bans.sure or to not in (table.get(here) or self._edges(here)):
            return False
        return not ((bans.everywhere or to in bans.suspect) and bans.applies(self, here, to, False))

    def _onward(self, here: int, first: bool) -> list[Edge]:
        _, table, bans, stops = self._prepared
        edges = table.get(here) or self._edges(here)
        found = []
        for to, cost in edges.items():
            if to in bans.sure or ((bans.everywhere or to in bans.suspect) and bans.applies(self, here, to, first)):
                continue
            if cost is None:
                cost = ticks(self.cost(self.step_env(here, to, first)))
                if self.lifted.tabled_cost:
                    edges[to] = cost
            asked = stops.everywhere or to in stops.suspect
            found.append((to, cost, to in stops.sure or (asked and stops.applies(self, here, to, first))))
        return found

    def search(self) -> Search:
        """A search that only tables and sets decide is good wherever they are the same. Any other is good here."""
        lifted, (table_key, _, bans, stops) = self.lifted, self._prepared
        known: dict[Value, Search]
        key: Value
        if bans.asked or stops.asked or not lifted.tabled_cost:
            known, key = lifted.latest.table(self.position), tuple(self.env.values())
        else:
            if len(lifted.searches) >= _SEARCHES_KEPT:
                lifted.searches = {}
            known, key = lifted.searches, (table_key, bans.sure, stops.sure, self.start, self.limit, self.length)
        if key not in known or not known[key].is_sound:
            known[key] = super().search()
        return known[key]

    def filled(self, goal: frozenset[int]) -> frozenset[int]:
        table_key, _, bans, _ = self._prepared
        if bans.asked:
            return super().filled(goal)
        known, key = self.lifted.fills, (table_key, bans.sure, goal)
        if key not in known:
            if len(known) >= _FILLS_KEPT:
                known = self.lifted.fills = {}
            known[key] = super().filled(goal)
        return known[key]

"""Route rules made cheap for searching.

A rule that depends only on the map goes into a table of edges, kept between positions. A rule that
asks whether `to` is in some set has that set worked out once for the whole search. Only what is left
is evaluated step by step.
"""

from __future__ import annotations

from bisect import insort
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial, reduce
from heapq import heappop, heappush
from operator import itemgetter
from typing import TYPE_CHECKING, TypeVar

from kwdsl_interpreter.errors import FAST_PATH_ERRORS, Fault
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir.arithmetic import Number
from kwdsl_interpreter.ir.program import Route
from kwdsl_interpreter.ir.types import Env, Value
from kwdsl_interpreter.memo import Latest
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.routes.search import SCALE, Arrival, Search, ticks
from kwdsl_interpreter.routes.steps import BOUNDLESS, Edge, Steps

from .codegen import Function
from .cost_keys import CostKeys
from .route_filters import Filter, filter_of, hoisted

if TYPE_CHECKING:
    from .evaluator import FastEvaluator

_T = TypeVar("_T")
_FAILURES = (Fault, *FAST_PATH_ERRORS)
_NOWHERE = frozenset[int]()
_PLACE = itemgetter(1)
_FILLS_KEPT = 64
_SEARCHES_KEPT = 128
_TABLES_KEPT = 48
"""A table of a whole map takes a megabyte or two, and a route in the bundled games has about twenty in use."""


class _Table:
    """What the tabled rules make of the steps from and to each place that a search has come to."""

    def __init__(self) -> None:
        self.costs: dict[int, dict[int, Number | None]] = {}
        """The steps that none of them forbids, with the cost of those that have been needed and can be kept."""
        self.priced: dict[int, list[tuple[int, Number]]] = {}
        """The same with every cost."""
        self.sources: list[Sequence[int] | None] = []
        """By place, those from which a step leads to it. It is empty until a fill needs it."""
        self.tolls: tuple[Value, dict[tuple[int, int, bool], Number]] = (None, {})
        """The latest of the cost's changing sets, and the costs of the steps that touch them."""


class LiftedRoute:
    def __init__(self, evaluator: FastEvaluator, route: Route) -> None:
        self.evaluator, self.route, self.toll = evaluator, route, CostKeys(evaluator, route.cost)
        self.keys: list[x.Expr] = []
        self.tabled_bans = [ban for ban in route.step_bans if self._tabled(ban)]
        self.bans = [filter_of(ban) for ban in route.step_bans if ban not in self.tabled_bans]
        self.stops = [filter_of(stop) for stop in route.stops]
        self.keys += [part for _, *parts in route.links for part in parts]
        self.of_step = cache(lambda expr: evaluator.function(expr, ("from", "to", "first_step")))
        self.tables: dict[Value, _Table] = {}
        self.fills: dict[Value, Value] = {}
        self.searches: dict[Value, Search] = {}
        self.latest = Latest()

    def _tabled(self, expr: x.Expr) -> bool:
        """Whether the map and a few simple values settle an expression. If so, those values join the table's key."""
        if x.free_names(expr) & {"first_step", "movers"}:
            return False
        fixed = list(hoisted(expr, frozenset(parameter.name for parameter in self.route.parameters)))
        if any(part.type.is_collection for part in fixed) or not self._static_but_for(expr, fixed):
            return False
        self.keys += fixed
        return True

    def _static_but_for(self, expr: x.Expr, fixed: list[x.Expr]) -> bool:
        if expr in fixed:
            return True
        return self.evaluator.reads.own(expr).static and all(self._static_but_for(p, fixed) for p in x.parts_of(expr))

    def steps(self, position: Position, env: Env) -> Steps:
        known, key = self.latest.table(position), tuple(env.values())
        if key not in known:
            try:
                known[key] = _LiftedSteps(self, position, env)
            except Fault:  # A part that was lifted out of its condition cannot be evaluated on its own.
                known[key] = Steps(self.evaluator, position, self.route, env)
        steps: Steps = known[key]
        return steps


class _Sorted:
    """Filters worked out for one search: where some surely apply, and where others must be asked."""

    def __init__(self, steps: _LiftedSteps, filters: list[Filter]) -> None:
        value, position, env = steps.evaluator.value, steps.position, steps.env
        self.sure = self.suspect = _NOWHERE
        self.asked: list[tuple[frozenset[int] | None, Function]] = []
        self.everywhere = False
        for made in filters:
            if made.always and not all(value(part, position, env) for part in made.always):
                continue
            places: frozenset[int] | None = None
            for part in made.within:
                found = frozenset(value(part, position, env))
                places = found if places is None else places & found
            for part in made.outside:
                places = places and places.difference(value(part, position, env))
            if places is not None and made.exact:
                self.sure = _joined(self.sure, places)
            elif places is None or places:
                self.asked.append((places, steps.lifted.of_step(made.guard)))
                self.suspect = _joined(self.suspect, places or _NOWHERE)
                self.everywhere |= places is None

    def applies(self, steps: Steps, here: int, to: int, first: bool) -> bool:
        for places, guard in self.asked:  # A generator would be slower.
            if (places is None or to in places) and guard(steps.position, steps.env, here, to, first):
                return True
        return False


def _joined(some: frozenset[int], more: frozenset[int]) -> frozenset[int]:
    """One of the two itself where possible, since a set keeps its hash."""
    return some | more if some and more else some or more


def _is_barred(party: Sequence[_LiftedSteps], here: int, to: int, first: bool) -> bool:
    for steps in party:
        try:
            if steps._bans.applies(steps, here, to, first):
                return True
        except _FAILURES:
            if any(steps.applying(steps.route.step_bans, steps.step_env(here, to, first))):
                return True
    return False


class _LiftedSteps(Steps):
    """A tabled rule may fail on a step that an earlier rule forbids. The plain way then asks them in order."""

    def __init__(self, lifted: LiftedRoute, position: Position, env: Env) -> None:
        super().__init__(lifted.evaluator, position, lifted.route, env)
        self.lifted = lifted
        self._search: Search | None = None
        self._is_prepared = False
        if self.start is not None and not self.barred:
            self._prepare()

    def _prepare(self) -> None:
        lifted, evaluator, position, env = self.lifted, self.evaluator, self.position, self.env
        key = (
            *[evaluator.value(part, position, env) for part in lifted.keys],
            *[part.value(evaluator, position, env) for part in lifted.toll.keys],
            *[position.facts[column] for column in lifted.toll.columns],
        )
        if (table := lifted.tables.get(key)) is None:
            if len(lifted.tables) >= _TABLES_KEPT:
                lifted.tables = {}
            table = lifted.tables[key] = _Table()
        self._table = table
        self._tolls = tuple([frozenset(part.value(evaluator, position, env) or ()) for part in lifted.toll.sets])
        self._tolled = reduce(_joined, self._tolls, _NOWHERE)
        self._bans, self._stops = _Sorted(self, lifted.bans), _Sorted(self, lifted.stops)
        if table.tolls[0] != self._tolls:
            table.tolls = self._tolls, {}
        tolls, dear = table.tolls
        self._dear = dear if tolls == self._tolls and lifted.toll.is_tabled else {}
        self._is_prepared = True

    def led(self, party: Sequence[Steps], start: int) -> Iterator[Arrival]:
        alike = [
            one
            for one in party
            if isinstance(one, _LiftedSteps) and (one._table, one._tolls) == (self._table, self._tolls)
            if not one._stops.asked
        ]
        if len(alike) < len(party) or not self.lifted.toll.is_tabled:
            return super().led(party, start)
        return self._explore(alike, start)

    def _explore(self, party: Sequence[_LiftedSteps], start: int) -> Iterator[Arrival]:
        """For walkers who pay alike. A rule that must be asked is asked only about a step that would be taken."""
        budget = min((one.limit for one in party if one.limit is not None), default=BOUNDLESS)
        priced, costs, tolled = self._table.priced, self._table.costs, self._tolled
        halts = reduce(_joined, (one._stops.sure for one in party))
        asking = [one for one in party if one._bans.asked]
        suspect = reduce(_joined, (one._bans.suspect for one in asking), _NOWHERE)
        everywhere = any(one._bans.everywhere for one in asking)
        best: dict[int, Number] = dict.fromkeys(reduce(_joined, (one._bans.sure for one in party)), -1)
        best[start] = 0
        # Few totals differ, so only they go in the heap, and the arrivals wait in a list for each.
        totals: list[Number] = [0]
        waiting: dict[Number, list[Arrival]] = {0: [(0, start, None)]}
        while totals:
            level = waiting.pop(spent := heappop(totals))
            level.sort(key=_PLACE)
            left = budget - spent
            for arrival in level:
                if (here := arrival[1]) != start:
                    if spent > best[here]:
                        continue
                    yield arrival
                    if here in halts:
                        continue
                edges = priced.get(here)
                if edges is None or (tolled and (here in tolled or not tolled.isdisjoint(costs[here]))):
                    edges = self._priced(here, here == start)
                for to, cost in edges:
                    if cost > left or (to in best and best[to] <= spent + cost):
                        continue
                    if asking and (everywhere or to in suspect) and _is_barred(asking, here, to, here == start):
                        continue
                    best[to] = total = spent + cost
                    if total in waiting:
                        waiting[total].append((total, to, arrival))
                    elif cost:
                        waiting[total] = [(total, to, arrival)]
                        heappush(totals, total)
                    else:
                        insort(level, (total, to, arrival), level.index(arrival) + 1, key=_PLACE)

    def _priced(self, here: int, first: bool) -> list[tuple[int, Number]]:
        """Every step that is open, and perhaps some that a rule outside the table forbids."""
        try:
            costs, tolled = self._costs(here), self._tolled
            edges = [(to, self._ticks(here, to, first, costs)) for to in costs]
        except _FAILURES:
            return [(to, cost) for to, cost, _ in self.onward(here, first)]
        if here not in tolled and tolled.isdisjoint(costs):
            self._table.priced[here] = edges
        return edges

    def _costs(self, here: int) -> dict[int, Number | None]:
        costs = self._table.costs.get(here)
        if costs is None:
            open_to = self.adjacent(here)
            for ban in map(self.lifted.of_step, self.lifted.tabled_bans):
                open_to = [to for to in open_to if not ban(self.position, self.env, here, to, False)]
            costs = self._table.costs[here] = dict.fromkeys(open_to)
        return costs

    def onward(self, here: int, first: bool) -> list[Edge]:
        try:
            if not self._is_prepared:  # Only an explanation asks the way for a walker who cannot set out.
                self._prepare()
            return self._onward(here, first)
        except _FAILURES:
            return super().onward(here, first)

    def _onward(self, here: int, first: bool) -> list[Edge]:
        costs, bans, stops, found = self._costs(here), self._bans, self._stops, []
        for to in costs:
            if to in bans.sure or ((bans.everywhere or to in bans.suspect) and bans.applies(self, here, to, first)):
                continue
            cost = self._ticks(here, to, first, costs)
            asked = stops.everywhere or to in stops.suspect
            found.append((to, cost, to in stops.sure or (asked and stops.applies(self, here, to, first))))
        return found

    def _ticks(self, here: int, to: int, first: bool, costs: dict[int, Number | None]) -> Number:
        if self.route.cost is None:
            return SCALE
        is_kept = self.lifted.toll.is_tabled and here not in self._tolled and to not in self._tolled
        cost = costs[to] if is_kept else self._dear.get((here, to, first))
        if cost is None:
            if (cost := ticks(self.lifted.of_step(self.route.cost)(self.position, self.env, here, to, first))) < 0:
                raise ValueError
            if is_kept:
                costs[to] = cost
            else:
                self._dear[here, to, first] = cost
        return cost

    def search(self) -> Search:
        """A search that only tables and sets decide is good wherever they are the same. Any other is good here."""
        if self._search is None or not self._search.is_sound:
            lifted, bans, stops = self.lifted, self._bans, self._stops
            if bans.asked or stops.asked or not lifted.toll.is_tabled:
                self._search = super().search()
            else:
                key = self._table, self._tolls, bans.sure, stops.sure, self.start, self.limit, self.length
                if (found := lifted.searches.get(key)) is None or not found.is_sound:
                    if len(lifted.searches) >= _SEARCHES_KEPT:
                        lifted.searches = {}
                    found = lifted.searches[key] = super().search()
                self._search = found
        return self._search

    def _kept(self, key: Value, work_out: Callable[[], _T]) -> _T:
        if self._bans.asked:
            return work_out()
        known, key = self.lifted.fills, (self._table, self._bans.sure, key)
        if key not in known:
            if len(known) >= _FILLS_KEPT:
                known = self.lifted.fills = {}
            known[key] = work_out()
        found: _T = known[key]
        return found

    def filled(self, goal: frozenset[int]) -> bytes:
        try:
            return self._kept(goal, partial(self._filled, goal))
        except _FAILURES:
            return super().filled(goal)

    def _filled(self, goal: frozenset[int]) -> bytes:
        bans, count, found = self._bans, len(self.evaluator.program.board.places), list(goal)
        sure, suspect, everywhere, leads = bans.sure, bans.suspect, bans.everywhere, [False] * count
        sources = self._table.sources = self._table.sources or [None] * count
        for place in goal:
            leads[place] = True
        for to in found:
            if to in sure:
                continue
            if (around := sources[to]) is None:
                around = sources[to] = tuple(here for here in self.adjacent(to) if to in self._costs(here))
            if everywhere or to in suspect:
                around = [here for here in around if not leads[here] and not bans.applies(self, here, to, False)]
            for here in around:
                if not leads[here]:
                    leads[here] = True
                    found.append(here)
        return bytes(leads)

    def distances(self, goal: frozenset[int]) -> dict[int, Number]:
        work_out = partial(super().distances, goal)
        return self._kept((self._tolls, goal), work_out) if self.lifted.toll.is_tabled else work_out()

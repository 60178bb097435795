"""Route searches that evaluate as few rules as they can.

`routes.steps.Steps` evaluates every rule at every step, and defines the right answer. This module gives the same
answers, ties included, by sorting a route's rules into three groups:

1. A rule that the map and a few simple values settle goes into a table of edges. The table is keyed by those values,
   is filled as searches come to each place, and is kept between positions.
2. A rule of the form `to in SET` has its set worked out once for the whole search; see `route_filters`.
3. What is left is evaluated step by step, and only for a step that would otherwise be taken.

Sorting changes the order of evaluation, so a rule may fail on a step that an earlier rule forbids, where play would
never have evaluated it. Every failure therefore falls back on `Steps`, which keeps the written order.
"""

from __future__ import annotations

from bisect import insort
from collections.abc import Callable, Iterator, Sequence
from functools import cache, reduce
from heapq import heappop, heappush
from operator import itemgetter

from kwdsl_interpreter.errors import FAST_PATH_ERRORS, Fault
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir.arithmetic import Number
from kwdsl_interpreter.ir.program import Route
from kwdsl_interpreter.ir.types import Env, Value
from kwdsl_interpreter.memo import Latest
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.routes.search import SCALE, Arrival, RouteSearch, ticks
from kwdsl_interpreter.routes.steps import BOUNDLESS, Edge, Steps

from .cost_keys import CostKeys
from .host import Host
from .route_filters import NOWHERE, AppliedFilters, filter_of, hoisted, joined
from .writer import Function

_FAILURES = (Fault, *FAST_PATH_ERRORS)
_PLACE = itemgetter(1)
_FILLS_KEPT = 64
_SEARCHES_KEPT = 128
_TABLES_KEPT = 48
"""A table of a whole map takes a megabyte or two, and a route in the bundled games has about twenty in use."""

_CostSets = tuple[frozenset[int], ...]
"""The values of `CostKeys.sets`: changing sets of places, such as zones, that make a step cost more or less."""


class _EdgeTable:
    """What the tabled rules make of the steps from and to each place that a search has come to."""

    def __init__(self) -> None:
        self.costs: dict[int, dict[int, Number | None]] = {}
        """By place, the steps from it that no tabled rule forbids. A cost is None until it is needed and tabled."""
        self.edges: dict[int, list[tuple[int, Number]]] = {}
        """The same as a list, once all the costs from a place are known. It holds for steps that touch no cost set."""
        self.sources: list[Sequence[int] | None] = []
        """By place, those from which a step leads to it. It is empty until a fill needs it."""
        self.set_costs: tuple[_CostSets | None, dict[tuple[int, int, bool], Number]] = (None, {})
        """The latest cost sets, and the costs of the steps that touch them."""


class TabledRoute:
    """A route's rules, sorted, with the caches that last between positions. A full cache is dropped whole."""

    def __init__(self, host: Host, route: Route) -> None:
        self.host, self.route, self.cost = host, route, CostKeys(host, route.cost)
        self.keys: list[x.Expr] = []
        """With the cost's keys, all that the tabled rules read besides the map. Their values choose the table."""
        self.tabled_bans = [ban for ban in route.step_bans if self._put_in_table(ban)]
        self.bans = [filter_of(ban) for ban in route.step_bans if ban not in self.tabled_bans]
        self.stops = [filter_of(stop) for stop in route.stops]
        self.keys += [part for _, *parts in route.links for part in parts]
        self.of_step: Callable[[x.Expr], Function] = cache(lambda e: host.function(e, ("from", "to", "first_step")))
        self.tables: dict[tuple[Value, ...], _EdgeTable] = {}
        self.fills: dict[tuple[_EdgeTable, frozenset[int], frozenset[int]], bytes] = {}
        self.searches: dict[tuple[object, ...], RouteSearch] = {}
        self._steps = Latest[Steps]()

    def _put_in_table(self, expr: x.Expr) -> bool:
        """Whether the map and a few simple values settle an expression. If so, those values join `keys`."""
        if x.free_names(expr) & {"first_step", "movers"}:
            return False
        fixed = list(hoisted(expr, frozenset(parameter.name for parameter in self.route.parameters)))
        if any(part.type.is_collection for part in fixed) or not self._is_static_but_for(expr, fixed):
            return False
        self.keys += fixed
        return True

    def _is_static_but_for(self, expr: x.Expr, fixed: list[x.Expr]) -> bool:
        if expr in fixed:
            return True
        return self.host.reads.own(expr).static and all(self._is_static_but_for(p, fixed) for p in x.parts_of(expr))

    def steps(self, position: Position, env: Env) -> Steps:
        known, key = self._steps.table(position), tuple(env.values())
        if key not in known:
            try:
                known[key] = _TabledSteps(self, position, env)
            except Fault:  # A part that was hoisted out of its condition cannot be evaluated on its own.
                known[key] = Steps(self.host, position, self.route, env)
        return known[key]


def _is_barred(party: Sequence[_TabledSteps], here: int, to: int, first: bool) -> bool:
    """Whether a ban that is evaluated step by step forbids this step to any of a party."""
    for steps in party:
        try:
            if steps.bans.applies(steps, here, to, first):
                return True
        except _FAILURES:
            if any(steps.applying(steps.route.step_bans, steps.step_env(here, to, first))):
                return True
    return False


class _TabledSteps(Steps):
    """One walker's view of a tabled route in one position."""

    def __init__(self, tabled: TabledRoute, position: Position, env: Env) -> None:
        super().__init__(tabled.host, position, tabled.route, env)
        self.tabled = tabled
        self._search: RouteSearch | None = None
        self._is_prepared = False
        if self.start is not None and not self.barred:
            self._prepare()

    def _prepare(self) -> None:
        """Choose the table, and work out the sets."""
        tabled, evaluator, position, env = self.tabled, self.evaluator, self.position, self.env
        key = (
            *[evaluator.value(part, position, env) for part in tabled.keys],
            *[part.value(evaluator, position, env) for part in tabled.cost.keys],
            *[position.facts[column] for column in tabled.cost.columns],
        )
        if (table := tabled.tables.get(key)) is None:
            if len(tabled.tables) >= _TABLES_KEPT:
                tabled.tables = {}
            table = tabled.tables[key] = _EdgeTable()
        self.table = table
        self.cost_sets = tuple([frozenset(part.value(evaluator, position, env) or ()) for part in tabled.cost.sets])
        self._in_cost_sets = reduce(joined, self.cost_sets, NOWHERE)
        self.bans = AppliedFilters(self, tabled.bans, tabled.of_step)
        self.stops = AppliedFilters(self, tabled.stops, tabled.of_step)
        if table.set_costs[0] != self.cost_sets:
            table.set_costs = self.cost_sets, {}
        sets, costs = table.set_costs  # Another thread may have replaced them since.
        self._set_costs = costs if sets == self.cost_sets and tabled.cost.is_tabled else {}
        self._is_prepared = True

    def party_arrivals(self, party: Sequence[Steps], start: int) -> Iterator[Arrival]:
        alike = [
            one
            for one in party
            if isinstance(one, _TabledSteps) and (one.table, one.cost_sets) == (self.table, self.cost_sets)
            if not one.stops.stepwise
        ]
        if len(alike) < len(party) or not self.tabled.cost.is_tabled:
            return super().party_arrivals(party, start)
        return self._explore(alike, start)

    def _explore(self, party: Sequence[_TabledSteps], start: int) -> Iterator[Arrival]:
        """Dijkstra's search, for walkers who all pay the same for each step and whose stops are all sets of places."""
        budget = min((one.limit for one in party if one.limit is not None), default=BOUNDLESS)
        tabled_edges, costs, in_cost_sets = self.table.edges, self.table.costs, self._in_cost_sets
        stops = reduce(joined, (one.stops.sure for one in party))
        asking = [one for one in party if one.bans.stepwise]
        suspect = reduce(joined, (one.bans.suspect for one in asking), NOWHERE)
        everywhere = any(one.bans.everywhere for one in asking)
        # A forbidden place starts with a cost that no path can beat.
        best: dict[int, Number] = dict.fromkeys(reduce(joined, (one.bans.sure for one in party)), -1)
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
                    if here in stops:
                        continue
                edges = tabled_edges.get(here)
                if edges is None or (
                    in_cost_sets and (here in in_cost_sets or not in_cost_sets.isdisjoint(costs[here]))
                ):
                    edges = self._edges(here, here == start)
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
                    else:  # A free step joins the level that is being walked.
                        insort(level, (total, to, arrival), level.index(arrival) + 1, key=_PLACE)

    def _edges(self, here: int, first: bool) -> list[tuple[int, Number]]:
        """Every step that is open, with its cost, and perhaps some that a rule outside the table forbids."""
        try:
            costs = self._costs(here)
            edges = [(to, self._ticks(here, to, first, costs)) for to in costs]
        except _FAILURES:
            return [(to, cost) for to, cost, _ in self.onward(here, first)]
        if here not in self._in_cost_sets and self._in_cost_sets.isdisjoint(costs):
            self.table.edges[here] = edges
        return edges

    def _costs(self, here: int) -> dict[int, Number | None]:
        costs = self.table.costs.get(here)
        if costs is None:
            open_to = self.adjacent(here)
            for ban in map(self.tabled.of_step, self.tabled.tabled_bans):
                open_to = [to for to in open_to if not ban(self.position, self.env, here, to, False)]
            costs = self.table.costs[here] = dict.fromkeys(open_to)
        return costs

    def _ticks(self, here: int, to: int, first: bool, costs: dict[int, Number | None]) -> Number:
        """One step's cost. `costs` is the table's row for `here`."""
        if self.route.cost is None:
            return SCALE
        is_tabled = self.tabled.cost.is_tabled and here not in self._in_cost_sets and to not in self._in_cost_sets
        cost = costs[to] if is_tabled else self._set_costs.get((here, to, first))
        if cost is None:
            if (cost := ticks(self.tabled.of_step(self.route.cost)(self.position, self.env, here, to, first))) < 0:
                raise ValueError  # `Steps` then reports the negative cost.
            if is_tabled:
                costs[to] = cost
            else:
                self._set_costs[here, to, first] = cost
        return cost

    def onward(self, here: int, first: bool) -> list[Edge]:
        try:
            if not self._is_prepared:  # Only an explanation asks the way for a walker who cannot set out.
                self._prepare()
            return self._onward(here, first)
        except _FAILURES:
            return super().onward(here, first)

    def _onward(self, here: int, first: bool) -> list[Edge]:
        costs, bans, stops, found = self._costs(here), self.bans, self.stops, []
        for to in costs:
            if to in bans.sure or ((bans.everywhere or to in bans.suspect) and bans.applies(self, here, to, first)):
                continue
            cost = self._ticks(here, to, first, costs)
            may_stop = stops.everywhere or to in stops.suspect
            found.append((to, cost, to in stops.sure or (may_stop and stops.applies(self, here, to, first))))
        return found

    def search(self) -> RouteSearch:
        """A search that only tables and sets decide is shared by every position in which those are the same."""
        if self._search is None or not self._search.is_sound:
            tabled, bans, stops = self.tabled, self.bans, self.stops
            if bans.stepwise or stops.stepwise or not tabled.cost.is_tabled:
                self._search = super().search()
            else:
                key = self.table, self.cost_sets, bans.sure, stops.sure, self.start, self.limit, self.length
                if (found := tabled.searches.get(key)) is None or not found.is_sound:
                    if len(tabled.searches) >= _SEARCHES_KEPT:
                        tabled.searches = {}
                    found = tabled.searches[key] = super().search()
                self._search = found
        return self._search

    def filled(self, goal: frozenset[int]) -> bytes:
        """Like a search, a fill is shared if no ban is evaluated step by step."""
        try:
            if self.bans.stepwise:
                return self._filled(goal)
            known, key = self.tabled.fills, (self.table, self.bans.sure, goal)
            if key not in known:
                if len(known) >= _FILLS_KEPT:
                    known = self.tabled.fills = {}
                known[key] = self._filled(goal)
            return known[key]
        except _FAILURES:
            return super().filled(goal)

    def _filled(self, goal: frozenset[int]) -> bytes:
        bans, count, found = self.bans, len(self.evaluator.program.board.places), list(goal)
        sure, suspect, everywhere, leads = bans.sure, bans.suspect, bans.everywhere, [False] * count
        sources = self.table.sources = self.table.sources or [None] * count
        for place in goal:
            leads[place] = True
        for to in found:  # The list is the queue, and grows as it is walked.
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

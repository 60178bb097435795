"""Route searches that evaluate as few rules as they can.

`routes.steps.Steps` evaluates every rule at every step, and defines the right answer. This module gives the same
answers, ties included, with a route's rules sorted into three groups by `route_filters`:

1. A rule that the map and a few simple values settle goes into a table of edges. The table is keyed by those values,
   is filled as searches come to each place, and is kept between positions.
2. A rule of the form `to in SET` has its set worked out once for the whole search.
3. What is left is checked step by step, and only for a step that would otherwise be taken.

Sorting changes the order of evaluation, so a rule may fail on a step that an earlier rule forbids, where play would
never have evaluated it. Every failure therefore falls back on `Steps`, which keeps the written order.
"""

from __future__ import annotations

from bisect import insort
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial, reduce
from heapq import heappop, heappush
from operator import itemgetter
from typing import TypeGuard

from kwdsl_interpreter.errors import FAST_PATH_ERRORS, Fault
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir.arithmetic import Number
from kwdsl_interpreter.ir.program import Route
from kwdsl_interpreter.ir.types import Env, Value
from kwdsl_interpreter.memo import Latest, Recent
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.routes.fills import Fill, Slope, flooded
from kwdsl_interpreter.routes.search import SCALE, Arrival, RouteSearch, ticks
from kwdsl_interpreter.routes.steps import BOUNDLESS, Edge, Leads, Steps, searched

from .host import Host
from .route_filters import Check, Places, SortedRules, joined

_FAILURES = (Fault, *FAST_PATH_ERRORS)
_BY_COST = itemgetter(1, 0)
_NOWHERE = frozenset[int]()
_FILLS_KEPT = 64
_SLOPES_KEPT = 8
_SEARCHES_KEPT = 128
_WALKERS_KEPT = 8192
"""In one position. A piece is another walker in each party that is tried, and there may be no end of parties."""
_PLACES_KEYED = 1500
"""Sets of more places than this cost more to hash and keep than sharing a search would save."""
_ROWS_KEPT = 20_000
_TABLES_KEPT = 48
"""A table of a whole map takes a megabyte or two."""

_Step = tuple[int, Number]
"""Where it leads, and its cost."""
_Row = tuple[_Step, ...]
"""Steps from one place, the cheapest first."""


class _EdgeTable:
    """What the tabled rules make of the steps from and to each place that a search has come to."""

    def __init__(self) -> None:
        self.targets: dict[int, tuple[int, ...]] = {}
        """By place, where the steps from it that no tabled rule forbids lead."""
        self.sources: dict[int, tuple[int, ...]] = {}
        self.costs: dict[int, Number] = {}
        """By a step's ends, and then two bits for each of the cost's sets, which say whether it holds them."""
        self.rows: dict[int, _Row] = {}
        """For places where no step touches any of the cost's sets."""
        self.touched_rows: dict[tuple[int, bytes], _Row] = {}
        """For the other places, by which of the sets hold the place and each of its targets."""
        self.slopes: dict[Places, Slope | None] = {}
        """By goal. It is None until the goal is asked for a second time."""


class TabledRoute:
    """A route's rules, sorted, with the caches that last between positions."""

    def __init__(self, host: Host, route: Route) -> None:
        self.host, self.route, self.rules = host, route, SortedRules(host, route)
        self.tables: dict[tuple[Value, ...], _EdgeTable] = {}
        self.fills, self.searches = Recent[Leads](_FILLS_KEPT), Recent[RouteSearch](_SEARCHES_KEPT)
        self.pairs: dict[_Step, _Step] = {}
        """One copy of each step, for all the rows that hold it."""
        self.searches_here = Latest[RouteSearch]()
        self.count = len(host.program.board.places)
        self.start = host.function(route.start)
        self.prepare = host.timed(route, self.rules.prepare)
        self.is_barred = route.bans and host.function(x.any_of(route.bans, route.start.span))
        self._steps = Latest[Steps]()

    def steps(self, position: Position, env: Env) -> Steps:
        known, key = self._steps.table(position), tuple(env.values())
        if (steps := known.get(key)) is None:
            if len(known) >= _WALKERS_KEPT:
                known.clear()
            try:
                steps = known[key] = _TabledSteps(self, position, env)
            except _FAILURES:  # A part that was hoisted out of its condition cannot be evaluated on its own.
                steps = known[key] = Steps(self.host, position, self.route, env)
        return steps


class _TabledSteps(Steps):
    """One walker's view of a tabled route in one position."""

    _is_prepared = False

    def __init__(self, tabled: TabledRoute, position: Position, env: Env) -> None:
        self.tabled, self.position, self.env = tabled, position, env
        self.evaluator, self.route, self.start = tabled.host, tabled.route, tabled.start(position, env)
        if self.start is not None:
            self.barred = barred = bool(tabled.is_barred and tabled.is_barred(position, env))
            if not barred:
                self._prepare()
        if tabled.route.length is None:
            self.length = None

    def _prepare(self) -> None:
        tabled = self.tabled
        prepared = tabled.prepare(self.position, self.env)
        key, self.cost_sets, self.bans, self.ban_checks, self.stops, self.stop_checks = prepared
        if (table := tabled.tables.get(key)) is None:
            if len(tabled.tables) >= _TABLES_KEPT:
                tabled.tables, tabled.pairs = {}, {}
            table = tabled.tables[key] = _EdgeTable()
        self.table, self._is_prepared = table, True

    def _applies(self, checks: Sequence[Check], here: int, to: int, first: bool) -> bool:
        for guard, places, known, stride in checks:
            if known is not None:
                if (found := known.get(key := here * stride + to)) is None:
                    test = self.tabled.rules.of_step(guard)
                    found = known[key] = bool(test(self.position, self.env, here, to, first))
                if found:
                    return True
            elif places is None or to in places:
                if self.tabled.rules.of_step(guard)(self.position, self.env, here, to, first):
                    return True
        return False

    def is_forbidden(self, here: int, to: int, first: bool) -> bool:
        """Whether a ban that is checked step by step applies."""
        try:
            return self._applies(self.ban_checks, here, to, first)
        except _FAILURES:
            return any(self.applying(self.route.step_bans, self.step_env(here, to, first)))

    def _pays_as(self, other: Steps) -> TypeGuard[_TabledSteps]:
        """Whether a walker pays the same as this one for each step, and its stops are all sets of places."""
        if type(other) is not _TabledSteps or other.stop_checks or not self.tabled.rules.cost.is_tabled:
            return False
        return other.table is self.table and other.cost_sets == self.cost_sets

    def has_step(self, party: Sequence[Steps]) -> bool:
        if self.length or len(alike := list(filter(self._pays_as, party))) < len(party):
            return super().has_step(party)
        return self._nearest(alike) is not None

    def _nearest(self, party: Sequence[_TabledSteps]) -> _Step | None:
        """The cheapest first step that is open to all of a party who pay alike."""
        start, budget = self.start, _budget(party)
        assert start is not None
        for to, cost in self._row(start, True):
            if cost > budget:
                break
            for one in party:
                if to == start or one.is_closed(start, to):
                    break
            else:
                return to, cost
        return None

    def is_closed(self, start: int, to: int) -> bool:
        """Whether a ban outside the table applies to a first step."""
        for places in self.bans:
            if to in places:
                return True
        return bool(self.ban_checks) and self.is_forbidden(start, to, True)

    def party_search(self, party: Sequence[Steps], start: int) -> RouteSearch:
        if len(alike := list(filter(self._pays_as, party))) < len(party):
            return super().party_search(party, start)
        best: dict[int, Number] = {start: 0}
        parents: dict[int, int] = {}
        places = self._explore(alike, start, best, parents)
        if meter := self.tabled.host.meter:
            places = meter.iterated(self.route, places)
        return RouteSearch(places, partial(_arrival, best, parents))

    def _explore(
        self, party: Sequence[_TabledSteps], start: int, best: dict[int, Number], parents: dict[int, int]
    ) -> Iterator[int]:
        """Dijkstra's search, for walkers who all pay the same for each step and whose stops are all sets of places.

        It fills in each place's cost and the place before it. Nothing here takes time in proportion to the size of a
        zone, unless there are more sets than usual.
        """
        # Many searches only prove that there is some way to go, so the nearest place is given with the least work.
        if (first := self._nearest(party)) is None:
            return
        nearest = None
        if first[1]:  # A free step might lead on to a place that comes sooner.
            nearest, best[first[0]] = first
            parents[nearest] = start
            yield nearest
        budget, bans, stops, checks, checkers = _budget(party), self.bans, self.stops, list[Check](), []
        for one in party:
            if one is not self:
                bans, stops = _merged(bans, one.bans), _merged(stops, one.stops)
            if one.ban_checks:
                checks += one.ban_checks
                checkers.append(one)
        banned, also_banned = bans if len(bans) == 2 else (_united(bans[:1]), _united(bans[1:]))
        suspect, passed, stride = _suspects(checks) if checks else (_NOWHERE, None, 0)
        stopping = _united(stops)
        rows, targets, in_cost_sets = self.table.rows, self.table.targets, _united(self.cost_sets)
        # Few totals differ, so only they go in the heap, and the places wait in a list for each.
        totals: list[Number] = [0]
        waiting: dict[Number, list[int]] = {0: [start]}
        if nearest is not None:
            totals.append(best[nearest])
            waiting[best[nearest]] = [nearest]
        while totals:
            level = waiting.pop(spent := heappop(totals))
            level.sort()
            left = budget - spent
            for here in level:
                if here != start:
                    if spent > best[here]:
                        continue
                    if here != nearest:
                        yield here
                    if here in stopping:
                        continue
                if here in rows and (
                    not in_cost_sets or (here not in in_cost_sets and in_cost_sets.isdisjoint(targets[here]))
                ):
                    row = rows[here]
                else:
                    row = self._row(here, here == start)
                for to, cost in row:
                    if cost > left:
                        break
                    if to in best and ((known := best[to]) <= spent or known <= spent + cost):
                        continue
                    if to in banned or to in also_banned:
                        continue
                    if to in suspect or (passed is not None and passed(here * stride + to) is not False):
                        for one in checkers:
                            if is_barred := one.is_forbidden(here, to, here == start):
                                break
                        if is_barred:
                            continue
                    best[to] = total = spent + cost
                    parents[to] = here
                    if total in waiting:
                        waiting[total].append(to)
                    elif cost:
                        waiting[total] = [to]
                        heappush(totals, total)
                    else:  # A free step joins the level that is being walked.
                        insort(level, to, level.index(here) + 1)

    def _row(self, here: int, first: bool) -> _Row:
        """Every step that is open, and perhaps some that a rule outside the table forbids."""
        table = self.table
        try:
            targets = self._targets(here)
            ends, touched = (here, *targets), b""
            for places in self.cost_sets:
                touched += bytes(map(places.__contains__, ends))
            key = (here, touched) if 1 in touched else None
            if (row := table.touched_rows.get(key) if key else table.rows.get(here)) is not None:
                return row
            steps = sorted([(to, self._ticks(here, to, first)) for to in targets], key=_BY_COST)
            row = tuple(map(self.tabled.pairs.setdefault, steps, steps))
        except _FAILURES:
            return tuple(sorted([(to, cost) for to, cost, _ in self.onward(here, first)], key=_BY_COST))
        if key is None:
            table.rows[here] = row
        elif len(table.touched_rows) < _ROWS_KEPT:
            table.touched_rows[key] = row
        return row

    def _targets(self, here: int) -> tuple[int, ...]:
        if (found := self.table.targets.get(here)) is None:
            rules, open_to = self.tabled.rules, self.adjacent(here)
            for ban in map(rules.of_step, rules.tabled_bans):
                open_to = [to for to in open_to if not ban(self.position, self.env, here, to, False)]
            found = self.table.targets[here] = tuple(dict.fromkeys(open_to))
        return found

    def _sources(self, to: int) -> tuple[int, ...]:
        if (found := self.table.sources.get(to)) is None:
            found = self.table.sources[to] = tuple([here for here in self.adjacent(to) if to in self._targets(here)])
        return found

    def _ticks(self, here: int, to: int, first: bool) -> Number:
        """One step's cost."""
        if self.route.cost is None:
            return SCALE
        key = here * self.tabled.count + to
        for places in self.cost_sets:
            key = 4 * key + 2 * (here in places) + (to in places)
        if (cost := self.table.costs.get(key)) is None:
            rules = self.tabled.rules
            if (cost := ticks(rules.of_step(self.route.cost)(self.position, self.env, here, to, first))) < 0:
                raise ValueError  # `Steps` then reports the negative cost.
            if rules.cost.is_tabled:
                self.table.costs[key] = cost
        return cost

    def onward(self, here: int, first: bool) -> list[Edge]:
        try:
            if not self._is_prepared:  # Only an explanation asks the way for a walker who cannot set out.
                self._prepare()
            banned, stopping, bans, stops = _united(self.bans), _united(self.stops), self.ban_checks, self.stop_checks
            return [
                (to, self._ticks(here, to, first), to in stopping or self._applies(stops, here, to, first))
                for to in self._targets(here)
                if not (to in banned or (bans and self._applies(bans, here, to, first)))
            ]
        except _FAILURES:
            return super().onward(here, first)

    def _settlers(self) -> tuple[int, ...] | None:
        """With the table and the sets, all that settles the checked bans; None if any is not tabled at all.

        Whatever is cached under it must hold on to the checks, so that the identities stay unique.
        """
        found: tuple[int, ...] = ()
        for check in self.ban_checks:
            if check.known is None:
                return None
            found += (id(check.known),)
        return found

    def search(self) -> RouteSearch:
        """A search that only tables and sets decide is shared by every position in which those are the same.

        A walker does not hold its own search, since that cycle would leave both to the garbage collector.
        """
        tabled, settlers = self.tabled, self._settlers()
        key: Hashable
        is_vast = sum(map(len, self.bans + self.stops + self.cost_sets)) > _PLACES_KEYED
        if settlers is None or is_vast or self.stop_checks or not tabled.rules.cost.is_tabled:
            known, key = tabled.searches_here.table(self.position), (*self.env.values(),)
            keep = known.__setitem__
        else:
            key = self.table, self.start, self.limit, self.length, self.cost_sets, self.bans, self.stops, settlers
            known, keep = tabled.searches, tabled.searches.keep
        if (found := known.get(key)) is None or not found.is_sound:
            assert self.start is not None
            found = searched([self]) if self.length else self.party_search((self,), self.start)
            found.held = self.ban_checks
            keep(key, found)
        return found

    def filled(self, goal: Places) -> Leads:
        """Like a search, a fill is shared if no ban is checked step by step."""
        try:
            if self.ban_checks:
                return self._flooded(goal)
            if (found := self.tabled.fills.get(key := (self.table, self.bans, goal))) is None:
                slope = self._slope(goal)
                found = Fill(slope, _united(self.bans)) if slope else self._flooded(goal)
                self.tabled.fills.keep(key, found)
            return found
        except _FAILURES:
            return super().filled(goal)

    def _slope(self, goal: Places) -> Slope | None:
        table = self.table
        if goal not in (slopes := table.slopes):
            table.slopes = {goal: None, **(slopes if len(slopes) < _SLOPES_KEPT else {})}
            return None
        if slopes[goal] is None:
            slopes[goal] = Slope(goal, self._sources, self.tabled.count)
        return slopes[goal]

    def _flooded(self, goal: Places) -> Leads:
        def allows(here: int, to: int) -> bool:
            return not self._applies(self.ban_checks, here, to, False)

        return flooded(goal, self._sources, self.tabled.count, _united(self.bans), allows if self.ban_checks else None)


def _budget(party: Sequence[Steps]) -> Number:
    budget: Number = BOUNDLESS
    for one in party:
        if one.limit is not None and one.limit < budget:
            budget = one.limit
    return budget


def _arrival(best: dict[int, Number], parents: dict[int, int], end: int) -> Arrival:
    way = [end]
    while way[-1] in parents:
        way.append(parents[way[-1]])
    arrival: Arrival = (0, way.pop(), None)
    for place in reversed(way):
        arrival = (best[place], place, arrival)
    return arrival


def _suspects(checks: Sequence[Check]) -> tuple[Places, Callable[[int], bool | None] | None, int]:
    """Which steps need checking: those into some places, and any for which a look-up, by a stride, is not False."""
    places, anywhere = _NOWHERE, []
    for check in checks:
        if check.places is None:
            anywhere.append(check)
        elif check.places is not places:
            places = joined(places, check.places) if places else check.places
    if len(anywhere) == 1 and anywhere[0].known is not None:
        return places, anywhere[0].known.get, anywhere[0].stride
    return places, (lambda _: None) if anywhere else None, 0


def _merged(some: tuple[Places, ...], more: tuple[Places, ...]) -> tuple[Places, ...]:
    return some if some == more else (*some, *[places for places in more if places not in some])


def _united(sets: Sequence[Places]) -> Places:
    if len(sets) == 1:
        return sets[0]
    return reduce(joined, sets) if sets else _NOWHERE

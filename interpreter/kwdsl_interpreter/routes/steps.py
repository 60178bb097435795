"""Shortest paths under a route's rules, found by evaluating every rule at every step.

A walker is one piece on a route, and a party is several that move together. A search yields each place in reach once,
cheapest first and then by hex number. Of equal paths it keeps the first found. Records depend on both: an action names
only where a move ends.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from heapq import heappop, heappush
from itertools import count, pairwise
from operator import le
from typing import NamedTuple

from kwdsl_interpreter.errors import Fault
from kwdsl_interpreter.evaluator import Evaluator
from kwdsl_interpreter.ir.arithmetic import Number
from kwdsl_interpreter.ir.expressions import Guard, Survey, Trip, free_names
from kwdsl_interpreter.ir.program import Route
from kwdsl_interpreter.ir.types import Env, Form, Value
from kwdsl_interpreter.limits import LIST_LIMIT, check_deadline, may_skip_check
from kwdsl_interpreter.memo import lazy
from kwdsl_interpreter.position import Position

from .search import Arrival, RouteSearch, points, ticks

STEP_NAMES = frozenset(("from", "to", "first_step", "movers"))
LENGTH_LIMIT = 6
"""The most steps that a route of exact length may have, since every path of that length is tried."""

BOUNDLESS = 10**300
"""The budget of a route that has none. It is an integer, since those compare faster than infinity."""

Edge = tuple[int, Number, bool]
"""Where a step leads, its cost in ticks, and whether the route must stop there."""
Leads = bytes | Mapping[int, bool]
"""By place, whether some path leads from it to a goal."""


class Path(NamedTuple):
    route: str
    args: tuple[Value, ...]
    places: tuple[int, ...]
    """The start, and each place entered."""
    cost: Number
    party: bool = False
    drops: tuple[tuple[int, int], ...] = ()
    """Pieces that stay behind, each with its last index into `places`."""
    spelled: bool = False
    """Whether its text needs `via`, because it is not the path that the search would choose."""


def step_env(walker: Env, here: int, to: int, first: bool) -> Env:
    return {**walker, "from": here, "to": to, "first_step": first}


class Steps:
    """One walker's view of a route in one position, by direct evaluation of its rules."""

    def __init__(self, evaluator: Evaluator, position: Position, route: Route, env: Env) -> None:
        self.evaluator, self.position, self.route, self.env = evaluator, position, route, env
        self.start: int | None = evaluator.value(route.start, position, env)

    @lazy
    def barred(self) -> bool:
        """Whether the route as a whole is closed to this walker."""
        return any(self.evaluator.value(ban, self.position, self.env) for ban in self.route.bans)

    @lazy
    def budget(self) -> Number | None:
        return self.evaluator.value(self.route.budget, self.position, self.env) if self.route.budget else None

    @lazy
    def limit(self) -> Number | None:
        """The budget in ticks."""
        budget = self.budget
        return None if budget is None else ticks(budget)

    @lazy
    def length(self) -> int | None:
        if self.route.length is None:
            return None
        length: int = self.evaluator.needed(self.route.length, self.position, self.env)
        if length not in range(1, LENGTH_LIMIT + 1):
            raise Fault(f"A route's exact length must be from 1 to {LENGTH_LIMIT} steps.", self.route.length.span)
        return length

    def fits(self, places: Sequence[int]) -> bool:
        """Whether a path has the exact length, if there is one, and then never comes back on itself."""
        return self.length is None or self.length + 1 == len(places) == len(set(places))

    @lazy
    def links(self) -> dict[int, list[int]]:
        linked: dict[int, list[int]] = {}
        for _, one, others in self.route.links:
            place = self.evaluator.value(one, self.position, {})
            for other in sorted(self.evaluator.value(others, self.position, {})):
                linked.setdefault(place, []).append(other)
                linked.setdefault(other, []).append(place)
        return linked

    def adjacent(self, here: int) -> Sequence[int]:
        around = self.evaluator.program.board.neighbours[here]
        return [*around, *self.links[here]] if here in self.links else around

    def step_env(self, here: int, to: int, first: bool) -> Env:
        return step_env(self.env, here, to, first)

    def applying(self, guards: Iterable[Guard], env: Env) -> Iterator[Guard]:
        return (guard for guard in guards if self.evaluator.value(guard, self.position, env))

    def cost(self, env: Env) -> Number:
        if self.route.cost is None:
            return 1
        cost: Number | None = self.evaluator.value(self.route.cost, self.position, env)
        if cost is None or cost < 0:
            places = self.evaluator.program.board.places
            step = f"The step from {places[env['from']]} to {places[env['to']]}"
            if cost is None:
                help = "A dash in a table does not bar the way: `forbid` the step as well."
                raise Fault(f"{step} has no cost. {help}", self.route.cost.span)
            raise Fault(f"{step} has a negative cost.", self.route.cost.span)
        return cost

    def allows(self, here: int, to: int) -> bool:
        return not any(self.applying(self.route.step_bans, self.step_env(here, to, False)))

    def onward(self, here: int, first: bool) -> list[Edge]:
        """The steps from a place that no rule forbids. `first` says that they would be the path's first."""
        check_deadline(self.route.start.span)
        envs = (self.step_env(here, to, first) for to in self.adjacent(here))
        return [
            (env["to"], ticks(self.cost(env)), any(self.applying(self.route.stops, env)))
            for env in envs
            if not any(self.applying(self.route.step_bans, env))
        ]

    def search(self) -> RouteSearch:
        return searched([self])

    def has_step(self, party: Sequence[Steps]) -> bool:
        """Whether any place is in reach of a party that can set out, and whose first member is this walker."""
        return bool(explore(party).after(0, 1))

    def party_search(self, party: Sequence[Steps], start: int) -> RouteSearch:
        """Each place in reach of a party whose first member is this walker."""
        return RouteSearch.of(_explore_together(party, start) if len(party) > 1 else _explore_alone(self, start))

    def filled(self, goal: frozenset[int]) -> Leads:
        found, frontier = set(goal), list(goal)
        while frontier:
            to = frontier.pop()
            for here in self.adjacent(to):
                if here not in found and self.allows(here, to):
                    found.add(here)
                    frontier.append(here)
        return bytes(place in found for place in range(len(self.evaluator.program.board.places)))


def steps_of(evaluator: Evaluator, position: Position, route: Route, env: Env) -> Steps:
    """The quickest `Steps` that the evaluator can give."""
    if not may_skip_check():
        check_deadline(route.start.span)
    make = evaluator.steps_maker
    return make(route)(position, env) if make else Steps(evaluator, position, route, env)


@lru_cache(maxsize=1024)
def _signature(route: Route) -> tuple[tuple[str, ...], str]:
    """The names of its parameters, and that of the piece that walks it, if any does."""
    names = tuple(parameter.name for parameter in route.parameters)
    return names, names[0] if names and route.parameters[0].type.form is Form.PIECE else ""


def walker_envs(route: Route, args: tuple[Value, ...], party: bool) -> list[Env]:
    """One environment for each piece that walks a route, or a single one if no piece does."""
    names, walker = _signature(route)
    env = dict(zip(names, args))  # noqa: B905
    if walker:
        env["movers"] = movers = args[0] if party else frozenset(args[:1])
        if party and len(movers) != 1:
            return [{**env, walker: piece} for piece in sorted(movers)]
        (env[walker],) = movers
    return [env]


def trip_args(evaluator: Evaluator, position: Position, trip: Trip, env: Env) -> tuple[Value, ...]:
    return tuple([evaluator.value(arg, position, env) for arg in trip.args])


def trip_envs(evaluator: Evaluator, position: Position, trip: Trip, env: Env) -> list[Env]:
    return walker_envs(evaluator.program.routes[trip.route], trip_args(evaluator, position, trip, env), trip.party)


def party_of(evaluator: Evaluator, position: Position, name: str, args: tuple[Value, ...], party: bool) -> list[Steps]:
    route = evaluator.program.routes[name]
    return [steps_of(evaluator, position, route, env) for env in walker_envs(route, args, party)]


def can_set_out(party: Sequence[Steps]) -> bool:
    if len(party) == 1:
        return party[0].start is not None and not party[0].barred
    starts = {steps.start for steps in party}
    return len(starts) == 1 and None not in starts and not any(steps.barred for steps in party)


def together(party: Sequence[Steps], here: int, first: bool) -> list[Edge]:
    """The steps open to all of a party. Each costs what its slowest member pays."""
    edges = party[0].onward(here, first)
    for steps in party[1:]:
        if (own := steps.onward(here, first)) != edges:
            theirs = {to: (cost, stop) for to, cost, stop in own}
            edges = [(to, max(cost, theirs[to][0]), stop or theirs[to][1]) for to, cost, stop in edges if to in theirs]
    return edges


def explore(party: Sequence[Steps]) -> RouteSearch:
    """Each place in reach with its cheapest path, nearest first, ties by hex number."""
    return party[0].search() if len(party) == 1 and can_set_out(party) else searched(party)


def searched(party: Sequence[Steps]) -> RouteSearch:
    """A new search, which no cache has had a part in."""
    if not can_set_out(party):
        return RouteSearch.of(iter(()))
    start, length = party[0].start, party[0].length
    assert start is not None
    return RouteSearch.of(_explore_exactly(party, start, length)) if length else party[0].party_search(party, start)


def _explore_alone(steps: Steps, start: int) -> Iterator[Arrival]:
    """Dijkstra's search."""
    budget = BOUNDLESS if steps.limit is None else steps.limit
    spent_out = budget if steps.route.cost is None else None
    # A place reached by a step that stops the route may still be passed through by another, so each has two keys:
    # twice its index, plus one if the route stops there.
    best: dict[int, Number] = {2 * start: 0}
    queue: list[tuple[Number, int, Arrival]] = [(0, 2 * start, (0, start, None))]
    reached = {start}
    while queue:
        spent, key, trail = heappop(queue)
        if spent > best[key]:
            continue
        here = trail[1]
        if here not in reached:
            reached.add(here)
            yield trail
        if key & 1 or spent == spent_out:
            continue
        for to, cost, stop in steps.onward(here, here == start):
            if (total := spent + cost) <= budget and ((key := 2 * to + stop) not in best or total < best[key]):
                best[key] = total
                heappush(queue, (total, key, (total, to, trail)))


def _explore_together(party: Sequence[Steps], start: int) -> Iterator[Arrival]:
    """Each member pays its own way, so a place keeps every path that is cheapest for some of them."""
    budgets = [steps.limit for steps in party]
    order = count(1)  # Of equal paths the first found is kept, as for one walker.
    queue: list[tuple[Number, int, bool, tuple[Number, ...], int, Arrival]] = [
        (0, start, False, (0,) * len(party), 0, (0, start, None))
    ]
    passed: dict[int, list[tuple[Number, ...]]] = {}
    reached = {start}
    while queue:
        check_deadline(party[0].route.start.span)
        _, here, stopped, totals, _, trail = heappop(queue)
        if here not in reached:
            reached.add(here)
            yield trail
        if stopped or any(all(map(le, known, totals)) for known in passed.get(here, ())):
            continue
        passed.setdefault(here, []).append(totals)
        edges = [{to: (cost, stop) for to, cost, stop in steps.onward(here, here == start)} for steps in party]
        for to in (to for to in edges[0] if all(to in theirs for theirs in edges)):
            after = tuple(total + theirs[to][0] for total, theirs in zip(totals, edges, strict=True))
            if all(budget is None or total <= budget for total, budget in zip(after, budgets, strict=True)):
                stops = any(theirs[to][1] for theirs in edges)
                heappush(queue, (max(after), to, stops, after, next(order), (max(after), to, trail)))


def chains_of(steps: Steps, start: int, length: int, onward: Callable[[int], Iterable[int]]) -> list[tuple[int, ...]]:
    """Every path of so many steps that enters no place twice."""
    chains: list[tuple[int, ...]] = [(start,)]
    for _ in range(length):
        chains = [(*chain, to) for chain in chains for to in sorted(onward(chain[-1])) if to not in chain]
        if len(chains) > LIST_LIMIT:
            raise Fault(f"This route has more than {LIST_LIMIT:,} paths of its exact length.", steps.route.start.span)
    return chains


def _explore_exactly(party: Sequence[Steps], start: int, length: int) -> Iterator[Arrival]:
    """A route of exact length is no shortest-path problem, so every path of that length is tried."""
    edges = cache(lambda here: {to: (cost, stop) for to, cost, stop in together(party, here, here == start)})
    budget = min((steps.limit for steps in party if steps.limit is not None), default=None)
    found = []
    for chain in chains_of(party[0], start, length, edges):
        costs, stops = zip(*(edges(here)[to] for here, to in pairwise(chain)), strict=True)
        if not any(stops[:-1]) and (budget is None or sum(costs) <= budget):
            found.append((sum(costs), chain[-1], chain))
    ends = set()
    for _, end, chain in sorted(found):
        if end not in ends:
            ends.add(end)
            trail: Arrival = (0, start, None)
            for here, to in pairwise(chain):
                trail = (trail[0] + edges(here)[to][0], to, trail)
            yield trail


def reach_of(evaluator: Evaluator, position: Position, trip: Trip, env: Env) -> RouteSearch:
    return explore(party_of(evaluator, position, trip.route, trip_args(evaluator, position, trip, env), trip.party))


def survey(evaluator: Evaluator, position: Position, expr: Survey, env: Env) -> Value:
    trip = expr.trip
    if expr.goal is None:
        return frozenset(reach_of(evaluator, position, trip, env).all_places())
    party = party_of(evaluator, position, trip.route, trip_args(evaluator, position, trip, env), trip.party)
    return distance_to(party, evaluator.value(expr.goal, position, env))


def distance_to(party: Sequence[Steps], goal: frozenset[int]) -> Number | None:
    if can_set_out(party) and party[0].start in goal:
        return 0
    arrival = explore(party).nearest(goal)
    return None if arrival is None else points(arrival[0])


def walks_to(party: Sequence[Steps], goal: frozenset[int]) -> bool:
    return can_set_out(party) and (party[0].start in goal or explore(party).nearest_place(goal) is not None)


def fill_parameters(route: Route) -> tuple[str, ...] | None:
    """If one flood fill back from a goal answers `reaches` for every start, the parameters that the fill depends on."""
    used = frozenset[str]().union(*map(free_names, route.step_bans))
    if route.budget or route.length or route.stops or used & (free_names(route.start) | {"first_step", "movers"}):
        return None
    return tuple(parameter.name for parameter in route.parameters if parameter.name in used)

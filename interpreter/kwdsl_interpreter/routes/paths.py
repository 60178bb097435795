"""Judging a path that a player names: laying it out, and what the rules make of each step."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from heapq import heappop, heappush
from itertools import chain, pairwise
from typing import NamedTuple

from kwdsl_interpreter.errors import Fault
from kwdsl_interpreter.evaluator import Evaluator
from kwdsl_interpreter.ir.arithmetic import Number, exact
from kwdsl_interpreter.ir.expressions import Guard, Trip
from kwdsl_interpreter.ir.types import Env, Value
from kwdsl_interpreter.limits import check_deadline
from kwdsl_interpreter.position import Position

from .search import Arrival, RouteSearch, places_of, points, ticks
from .steps import Path, Steps, can_set_out, chains_of, explore, party_of, together, trip_args

DETOUR_LIMIT = 250
"""The most places that are looked at for a way round an obstacle."""
_STRAIGHT_WAYS = 8
"""How many of the direct paths are followed at once."""


class NamedPath(NamedTuple):
    """A path as a player names it."""

    end: int
    via: tuple[int, ...] = ()
    drops: tuple[tuple[int, int], ...] = ()
    """Pieces that stay behind, each with its place."""


def _search(evaluator: Evaluator, position: Position, trip: Trip, env: Env) -> tuple[tuple[Value, ...], RouteSearch]:
    args = trip_args(evaluator, position, trip, env)
    return args, explore(party_of(evaluator, position, trip.route, args, trip.party))


def _path(trip: Trip, args: tuple[Value, ...], arrival: Arrival) -> Path:
    return Path(trip.route, args, places_of(arrival), points(arrival[0]), trip.party)


def paths_along(evaluator: Evaluator, position: Position, trips: Iterable[Trip], env: Env) -> Iterator[Path]:
    """The cheapest path to each place in reach, by the first of the routes that comes to it. The nearest come first."""
    ends: set[int] = set()
    for trip in trips:
        args, search = _search(evaluator, position, trip, env)
        for end in search.places():
            if end not in ends:
                ends.add(end)
                yield _path(trip, args, search.arrival(end))


def has_path(evaluator: Evaluator, position: Position, trips: Iterable[Trip], env: Env) -> bool:
    """Whether `paths_along` would give any."""
    for trip in trips:
        party = party_of(evaluator, position, trip.route, trip_args(evaluator, position, trip, env), trip.party)
        if can_set_out(party) and party[0].has_step(party):
            return True
    return False


class Destinations:
    """The same paths as `paths_along`, by their ends. Each is laid out only when it is asked for."""

    def __init__(self, evaluator: Evaluator, position: Position, trips: Iterable[Trip], env: Env) -> None:
        self._found = []
        for trip in trips:
            args, search = _search(evaluator, position, trip, env)
            self._found.append((trip, args, search, search.all_places()))

    def ends(self) -> list[int]:
        """In the order of `paths_along`."""
        if len(self._found) == 1:
            return self._found[0][-1].copy()
        return list(dict.fromkeys(chain.from_iterable(ends for *_, ends in self._found)))

    def path_to(self, end: int) -> Path:
        return next(_path(trip, args, search.arrival(end)) for trip, args, search, ends in self._found if end in ends)


class Leg(NamedTuple):
    """One walker's step along a path, and what the rules make of it."""

    env: Env
    cost: Number
    broken: tuple[Guard, ...]
    """Bans on the step, and rules that stop the route there although it goes on."""


def _leg(steps: Steps, env: Env, last: bool) -> Leg:
    broken: tuple[Guard, ...] = ()
    for ban in steps.route.step_bans:
        try:
            broken += tuple(steps.applying((ban,), env))
        except Fault:
            if not broken:  # Play asks no more once a step is forbidden.
                raise
    try:
        cost = steps.cost(env)
    except Fault:
        if not broken:
            raise
        cost = 1  # A step that the rules forbid need not have a price.
    return Leg(env, cost, broken if last else broken + tuple(steps.applying(steps.route.stops, env)))


def legs_of(steps: Steps, places: Sequence[int], drops: dict[int, int]) -> list[Leg]:
    """A walker's own part of a path, which ends where it is dropped."""
    movers = steps.env.get("movers")
    end = drops.get(steps.env[steps.route.parameters[0].name], len(places)) if movers else len(places)
    own = places[: end + 1]
    legs = []
    for index, (here, to) in enumerate(pairwise(own)):
        env = steps.step_env(here, to, index == 0)
        if movers and drops:
            env["movers"] = frozenset(piece for piece in movers if drops.get(piece, len(places)) > index)
        legs.append(_leg(steps, env, index == len(own) - 2))
    return legs


def spent(legs: Iterable[Leg]) -> Number:
    return exact(sum(leg.cost for leg in legs))


def least_blocked(party: Sequence[Steps], start: int, goal: frozenset[int], *, first: bool = True) -> tuple[int, ...]:
    """The path that breaks rules least often, then the cheapest. Overspending counts once."""
    budget = min((steps.limit for steps in party if steps.limit is not None), default=None)
    queue: list[tuple[int, Number, int, int, Arrival]] = [(0, 0, start, 0, (0, start, None))]
    settled: dict[int, list[tuple[int, Number]]] = {}
    edges: dict[int, list[tuple[int, int, Number]]] = {}
    while queue:
        check_deadline(party[0].route.start.span)
        _, total, here, breaches, trail = heappop(queue)
        if here in goal:
            return places_of(trail)
        if any(known <= breaches and (budget is None or cost <= total) for known, cost in settled.get(here, ())):
            continue
        settled.setdefault(here, []).append((breaches, total))
        if here not in edges:
            edges[here] = list(_every_step(party, here, goal, first and here == start))
        for to, broken, cost in edges[here]:
            overspent = budget is not None and total + cost > budget
            heappush(queue, (breaches + broken + overspent, total + cost, to, breaches + broken, (0, to, trail)))
    return ()


def straightest(party: Sequence[Steps], start: int, end: int) -> tuple[int, ...]:
    """Of the paths that come nearer with every step, the one that breaks rules least often, then the cheapest."""
    board, goal = party[0].evaluator.program.board, frozenset((end,))
    if not (board.is_hex(start) and board.is_hex(end)):
        return ()
    best: dict[int, tuple[int, Number, tuple[int, ...]]] = {start: (0, 0, (start,))}
    for left in reversed(range(board.distance(start, end))):
        onward: dict[int, tuple[int, Number, tuple[int, ...]]] = {}
        for here, (breaches, total, places) in sorted(best.items(), key=lambda pair: pair[1])[:_STRAIGHT_WAYS]:
            for to, broken, cost in _every_step(party, here, goal, here == start):
                if board.is_hex(to) and board.distance(to, end) == left:
                    way = (breaches + broken, total + cost, (*places, to))
                    onward[to] = min(onward.get(to, way), way)
        best = onward
    return best[end][2] if end in best else ()


def cheapest_way(party: Sequence[Steps], start: int, end: int) -> tuple[int, ...] | None:
    """The cheapest path that breaks no rule, whatever it costs. Empty if there is none, and None if none is near."""
    queue: list[tuple[Number, int, tuple[int, ...]]] = [(0, start, (start,))]
    settled: set[int] = set()
    while queue and len(settled) < DETOUR_LIMIT:
        total, here, places = heappop(queue)
        if here == end:
            return places
        if here not in settled:
            settled.add(here)
            for to, cost, stop in together(party, here, here == start):
                if to not in settled and (to == end or not stop):
                    heappush(queue, (total + cost, to, (*places, to)))
    return None if queue else ()


def _every_step(
    party: Sequence[Steps], here: int, goal: frozenset[int], first: bool
) -> Iterator[tuple[int, int, Number]]:
    """Each neighbour, with how many rules the step there breaks, and its cost."""
    legal = {to: (stop and to not in goal, cost) for to, cost, stop in together(party, here, first)}
    for to in party[0].adjacent(here):
        if to in legal:
            yield to, *legal[to]
        else:
            legs = [_leg(steps, steps.step_env(here, to, first), to in goal) for steps in party]
            yield to, len({guard for leg in legs for guard in leg.broken}), ticks(max(leg.cost for leg in legs))


def lay_out(party: Sequence[Steps], request: NamedPath) -> tuple[int, ...]:
    """The best places for a request, legal or not: its waypoints, joined where they do not touch."""
    start = party[0].start if party else None
    if start is None:
        return ()
    if (length := party[0].length) and not request.via:
        chains = [one for one in chains_of(party[0], start, length, party[0].adjacent) if one[-1] == request.end]
        if chains:
            return min(chains, key=lambda c: sum(len(leg.broken) for one in party for leg in legs_of(one, c, {})))
    places: tuple[int, ...] = (start,)
    waypoints = request.via or tuple(dict.fromkeys(place for _, place in request.drops))
    for point in (*waypoints, request.end):
        if point in party[0].adjacent(places[-1]) and request.via:
            places += (point,)
        elif joined := least_blocked(party, places[-1], frozenset((point,)), first=len(places) == 1):
            places += joined[1:]
        else:
            return ()
    return places


def drop_points(places: Sequence[int], request: NamedPath, movers: frozenset[int]) -> dict[int, int] | None:
    """Where along the path each dropped piece stays. None unless all are on the way and someone goes on."""
    way = list(places[1:-1])
    if not {piece for piece, _ in request.drops} < movers or any(place not in way for _, place in request.drops):
        return None if request.drops else {}
    return {piece: way.index(place) + 1 for piece, place in request.drops}


def find_path(
    evaluator: Evaluator, position: Position, trips: Iterable[Trip], env: Env, asked: NamedPath
) -> Path | None:
    """The legal path that a request names, on the first of the routes that has one."""
    for trip in trips:
        args = trip_args(evaluator, position, trip, env)
        party = party_of(evaluator, position, trip.route, args, trip.party)
        if not asked.via and not asked.drops:
            if arrival := explore(party).nearest(frozenset((asked.end,))):
                return _path(trip, args, arrival)
        elif can_set_out(party) and len(places := lay_out(party, asked)) > 1:
            drops = drop_points(places, asked, party[0].env.get("movers", frozenset()))
            if drops is None or not party[0].fits(places):
                continue
            parts = [(steps.budget, legs_of(steps, places, drops)) for steps in party]
            if all(
                not any(leg.broken for leg in legs) and (most is None or spent(legs) <= most) for most, legs in parts
            ):
                cost = max(spent(legs) for _, legs in parts)
                return Path(trip.route, args, places, cost, trip.party, tuple(sorted(drops.items())), spelled=True)
    return None

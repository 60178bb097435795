"""Tracing through actions and routes: the bans that apply, and what blocks or lengthens a path."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from kwdsl_interpreter.actions.decisions import Prompt, with_bound
from kwdsl_interpreter.actions.legal import Drafting
from kwdsl_interpreter.actions.notation import Reading
from kwdsl_interpreter.actions.sites import conditions_of, sites_of
from kwdsl_interpreter.errors import Fault
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir.actions import Mode, Parameter
from kwdsl_interpreter.ir.instructions import Offer
from kwdsl_interpreter.ir.types import HEX, Value
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.routes.paths import (
    NamedPath,
    cheapest_way,
    find_path,
    lay_out,
    least_blocked,
    legs_of,
    spent,
    straightest,
)
from kwdsl_interpreter.routes.search import places_of
from kwdsl_interpreter.routes.steps import Steps, explore, party_of, trip_args

from .leads import Arrive, Gap, Line, Stretch
from .members import MemberTracer
from .tracing import Leads, Scope, being, measured

_POCKET = 40
"""How many of the hexes that a cut line can reach have their exits looked at."""


class Obstacles(MemberTracer):
    def against(self, prompt: Prompt | None, readings: Sequence[Reading]) -> Leads:
        """Of a refused action. `prompt` is the decision that is awaited, if it is the asker's."""
        pairs = [(o, one) for one in readings for o in (prompt.all_offers if prompt else ()) if o.action == one[0].name]
        for offer, said in pairs:
            assert prompt is not None
            with suppress(Fault):
                yield from self._offered(prompt, offer, said)
        standing = {offer.action for offer, _ in pairs if prompt and prompt.stands(offer)}
        if absent := tuple(one.action.name for one in readings if one.action.name not in standing):
            yield Arrive(absent)

    def withholding(self, position: Position, actions: Sequence[str]) -> Leads:
        """For the conditions on the way to each decision that offers one of the actions."""
        sites, scope = sites_of(self.program), Scope(position, {"actor": self.scene.side})
        for site, offer in (pair for name in actions for pair in sites.offers(name)):
            on_the_way = {one for chains in sites.chains(site).values() for chain in chains for one in chain}
            conditions = [one for at in sorted(on_the_way) for one in sites.conditions(at)]
            for _, condition in (*conditions_of(offer.guard), *conditions):
                if not x.free_names(condition) and not self.fast.reads.of(condition).stack:
                    yield from self.making(condition, scope, True)

    def _offered(self, prompt: Prompt, offer: Offer, said: Reading) -> Leads:
        scope = Scope(prompt.position, {"actor": prompt.actor})
        if not prompt.stands(offer):
            return self.making(offer.guard, scope, True)
        drafting = prompt.drafting(offer)
        return self._drafted(drafting, with_bound(drafting, said.values), scope)

    def _drafted(self, drafting: Drafting, values: Sequence[Value], scope: Scope) -> Leads:
        """The first thing that is wrong, in the order in which play tests them."""
        action = drafting.action
        for stage in range(-1, len(values)):
            if stage >= 0:
                parameter, value = action.parameters[stage], values[stage]
                if parameter.mode is Mode.PATH:
                    value = find_path(self.fast, scope.position, parameter.trips, scope.env, value)
                    if value is None:
                        yield from self._path(parameter, values[stage], scope)
                        return
                elif parameter.domain:
                    domain = drafting.domain(parameter, scope.env)
                    for member in (one for one in sorted(parameter.members(value)) if one not in domain):
                        yield from self.membership(parameter.domain, scope, member, True)
                        return
                scope = scope.having(**{parameter.name: value})
            for ban in (ban for ban in action.bans if ban.stage == stage):
                for env in drafting.violations(ban, scope.env):
                    yield from self.making(ban.guard, scope._replace(env=env), False)
                    return
        if len(values) < len(action.parameters):
            return
        if drafting.price and drafting.cost(scope.env) > drafting.balance:
            yield from self.leads(drafting.price, scope, lambda price: max(0, price - drafting.balance))
        elif outranked := drafting.outranked(scope.env):
            yield from self.making(outranked[0].guard, scope, False)
            yield from self.leads(outranked[0].score, scope._replace(env=outranked[1]), lambda score: score)

    def _party(self, trip: x.Trip, scope: Scope) -> list[Steps]:
        args = trip_args(self.fast, scope.position, trip, scope.env)
        return party_of(self.fast, scope.position, trip.route, args, trip.party)

    def _walking(self, steps: Steps, trip: x.Trip, scope: Scope) -> Scope:
        given = zip(steps.route.parameters, trip.args, strict=True)
        return Scope(scope.position, steps.env, {one.name: (arg, scope) for one, arg in given if one.type == arg.type})

    def _unable(self, party: Sequence[Steps], trip: x.Trip, scope: Scope) -> list[Leads]:
        """What keeps a party from setting out at all. It is empty if nothing does."""
        for steps in party:
            inner = self._walking(steps, trip, scope)
            for ban in steps.applying(steps.route.bans, steps.env):
                return [self.making(ban, inner, False)]
            if steps.start is None:
                return [self.leads(steps.route.start, inner, lambda start: int(start is None))]
        if starts := {steps.start for steps in party} - {party[0].start}:
            walkers = [(party[0], min(filter(None, starts), default=None)), *((one, party[0].start) for one in party)]
            return [self.leads(s.route.start, self._walking(s, trip, scope), being(at)) for s, at in walkers]
        return []

    def _path(self, parameter: Parameter, asked: NamedPath, scope: Scope) -> Leads:
        for trip in parameter.trips:
            party = self._party(trip, scope)
            if unable := self._unable(party, trip, scope):
                yield from (lead for leads in unable for lead in leads)
                continue
            start = party[0].start
            assert start is not None
            if start == asked.end:
                continue
            self.searches += 1
            is_free = not (asked.via or party[0].length)
            ways = [(is_free and cheapest_way(party, start, asked.end)) or lay_out(party, asked)]
            ways += [straightest(party, start, asked.end)] if is_free else []
            for places in dict.fromkeys(filter(None, ways)):
                yield from self._along(party, trip, scope, places, may_stretch=trip is parameter.trips[0])

    def _along(
        self, party: Sequence[Steps], trip: x.Trip, scope: Scope, places: Sequence[int], *, may_stretch: bool = False
    ) -> Leads:
        """For the first obstacle on a path, or else for its cost; and for starting beyond the trouble."""
        for steps in party:
            route, legs, inner = steps.route, legs_of(steps, places, {}), self._walking(steps, trip, scope)
            blocked, budget = [at for at, leg in enumerate(legs) if leg.broken], steps.budget
            if blocked:
                leg = legs[blocked[0]]
                yield from self.making(leg.broken[0], inner._replace(env=leg.env), False)
            elif route.budget and budget is not None and spent(legs) > budget:
                yield from self.leads(route.budget, inner, _reaching(spent(legs)))
                for leg in legs if route.cost else ():
                    assert route.cost is not None
                    yield from self.leads(route.cost, inner._replace(env=leg.env), lambda cost: cost)
                if may_stretch:
                    pieces = tuple(sorted(steps.env.get("movers", ())))
                    given = (
                        [self.value(arg, inner) for arg in route.budget.args]
                        if isinstance(route.budget, x.Call)
                        else []
                    )
                    yield Stretch(route, pieces, spent(legs), budget, tuple(given), tuple(places))
            elif steps.fits(places):
                continue
            # A hex that stops a route may still be started from.
            first = max((at + 1 for at in blocked), default=1)
            starts = [at for at in range(first, len(places)) if budget is None or spent(legs[at:]) <= budget]
            yield from self.leads(route.start, inner, _among([places[at] for at in starts]))
            return

    def searching(self, expr: x.Reaches | x.Survey | x.Can, scope: Scope, gap: Gap) -> Leads:
        now = self.value(expr, scope)
        if isinstance(expr, x.Can):
            values = [self.value(arg, scope) for arg in expr.args]
            actor = self.value(expr.actor, scope) if expr.actor else None
            drafting = Drafting(self.fast, scope.position, self.program.actions[expr.action], actor)
            yield from () if now else self._drafted(drafting, values, Scope(scope.position, {"actor": actor}))
            return
        party = self._party(expr.trip, scope)
        if not party:
            return
        if unable := self._unable(party, expr.trip, scope):
            yield from (lead for leads in unable for lead in leads)
        elif expr.goal is None:
            hexes = self.scene.hexes_near(scope.position)[:_POCKET]
            goal = frozenset(at for at in hexes if measured(gap, now | {at}) < measured(gap, now))
            yield from self._opening(party, expr.trip, scope, goal) if goal else ()
        elif now is None or now is False:
            goal = frozenset(self.value(expr.goal, scope))
            line = Line(expr.trip, trip_args(self.fast, scope.position, expr.trip, scope.env), goal)
            for lead in self._opening(party, expr.trip, scope, goal):
                self.lines.setdefault(lead, line)
                yield lead
            yield from self.resizing(expr.goal, scope, _within_reach(party))
        elif arrival := explore(party).nearest(self.value(expr.goal, scope)):
            yield from self._changing(party[0], expr.trip, scope, places_of(arrival), gap, now)

    def _opening(self, party: Sequence[Steps], trip: x.Trip, scope: Scope, goal: frozenset[int]) -> Leads:
        """The least blocked line comes first. Any other line must leave the pocket somewhere, so each exit follows."""
        steps, start = party[0], party[0].start
        assert start is not None
        self.searches += 1
        for places in dict.fromkeys(filter(None, self._best_ways(party, start, goal))):
            yield from self._along(party, trip, scope, places)
        pocket = [start, *(end for _, end, _ in explore(party).whole())]
        inside, inner = set(pocket), self._walking(steps, trip, scope)
        exits = {to: here for here in reversed(pocket) for to in steps.adjacent(here) if to not in inside}
        closing = []
        for to in self.scene.nearest(frozenset(exits), HEX, scope.position):
            leg = legs_of(steps, (exits[to], to), {})[0]
            if leg.broken and all(self.can_change(ban, Scope(scope.position, leg.env)) for ban in leg.broken):
                closing.append(leg)
        for leg in closing[:_POCKET]:
            yield from self.making(leg.broken[0], inner._replace(env=leg.env), False)

    def _best_ways(self, party: Sequence[Steps], start: int, goal: frozenset[int]) -> list[tuple[int, ...] | None]:
        """With an allowance, the search for the least blocked way is slow, and the goal must be near anyway."""
        board = self.program.board
        if party[0].budget is None or not board.is_hex(start):
            return [least_blocked(party, start, goal)]
        ends = sorted(filter(board.is_hex, goal), key=lambda end: (board.distance(start, end), end))[:1]
        return [way for end in ends for way in (straightest(party, start, end), cheapest_way(party, start, end))]

    def _changing(self, steps: Steps, trip: x.Trip, scope: Scope, places: Sequence[int], gap: Gap, now: Value) -> Leads:
        """Of a line that exists: what would shorten it, or else cut it near its start."""
        route, inner, legs = steps.route, self._walking(steps, trip, scope), legs_of(steps, places, {})
        if now is not True and measured(gap, 0) < measured(gap, now):
            left = {place: spent(legs[at:]) for at, place in enumerate(places)}
            yield from self.leads(route.start, inner, lambda start: gap(left[start]))
            return
        for leg in legs[:1]:
            for ban in route.step_bans:
                yield from self.making(ban, inner._replace(env=leg.env), True)


def _reaching(least: Value) -> Gap:
    return lambda value: max(0, least - value)


def _among(places: list[int]) -> Gap:
    """The earlier the better."""
    return lambda place: places.index(place) if place in places else len(places)


def _within_reach(party: Sequence[Steps]) -> Gap:
    """For a goal: 0 if it holds a place that the party can come to."""
    reach = {party[0].start, *(end for _, end, _ in explore(party).whole())}
    return lambda goal: int(reach.isdisjoint(goal))

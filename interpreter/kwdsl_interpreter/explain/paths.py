"""Explaining routes: what a path costs, and where the best one is cut and by what."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import nullcontext
from typing import NamedTuple

from kwdsl_interpreter.english import number_text, plural, spaced
from kwdsl_interpreter.errors import Secret
from kwdsl_interpreter.evaluator import Evaluator
from kwdsl_interpreter.ir.arithmetic import Number
from kwdsl_interpreter.ir.expressions import Guard, Reaches, Trip
from kwdsl_interpreter.ir.types import PLACE, Env
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.routes.paths import (
    Leg,
    NamedPath,
    cheapest_way,
    drop_points,
    lay_out,
    least_blocked,
    legs_of,
    spent,
    straightest,
)
from kwdsl_interpreter.routes.search import places_of
from kwdsl_interpreter.routes.steps import Path, Steps, explore, party_of, trip_args

from .base import BaseExplainer, led, merged, pruned, secondary
from .reasons import Reason

NO_START = ("they do not start from one place", "it has no place to start from")
_TOO_FAR = "Too far, by"
_COSTS = "the path costs"
_SUMMED = 12
"""The most steps whose costs a brief answer adds up."""
_DETAILED = 4
"""The most steps for which a full answer says why each other cost did not apply."""


class _Attempt(NamedTuple):
    obstacles: list[Reason]
    cost: Number
    way: Reason | None
    places: Sequence[int] = ()
    barred: bool = False
    """Whether the route is closed to these pieces altogether."""
    misfit: bool = False
    """Whether the route has an exact length, and the path has another."""

    @property
    def blocks(self) -> list[Reason]:
        """The obstacles that stand at some step."""
        return [reason for reason in self.obstacles if reason.hexes]

    @property
    def is_too_far(self) -> bool:
        return any(reason.text == _TOO_FAR for reason in self.obstacles)


def _party(evaluator: Evaluator, position: Position, trip: Trip, env: Env) -> list[Steps]:
    return party_of(evaluator, position, trip.route, trip_args(evaluator, position, trip, env), trip.party)


def _labels(explainer: BaseExplainer, places: Sequence[int]) -> tuple[str, ...]:
    return tuple(explainer.words.token(place, PLACE) for place in places)


def _who(explainer: BaseExplainer, steps: Steps) -> str:
    if "movers" not in steps.env:
        return ""
    walker = steps.route.parameters[0]
    return f" {explainer.words.shown(steps.env[walker.name], walker.type)}"


def _price(explainer: BaseExplainer, steps: Steps, legs: list[Leg]) -> list[Reason]:
    """One walker's cost against its budget, with the derivation of each."""
    route, position = steps.route, steps.position
    if route.cost is None and route.budget is None:
        return []
    try:
        for part, env in ((route.budget, steps.env), *((route.cost, leg.env) for leg in legs if not leg.broken)):
            if part and explainer.evaluator.touches_secrets(part):
                explainer.value(part, position, env)
    except Secret as secret:
        return [explainer.fact("what the path costs is unknown", reasons=[explainer.secret(secret)])]
    total = number_text(spent(legs))
    text = f"{_COSTS}{_who(explainer, steps)} {total}"
    reasons: list[Reason] = []
    if route.budget and steps.budget is not None:
        text += f"{' against' if spent(legs) > steps.budget else ', out of'} {number_text(steps.budget)}"
        reasons += map(_modifiers_only, explainer.facts(route.budget, position, steps.env))
    if route.cost:
        with explainer.sparingly() if len(legs) > _DETAILED else nullcontext():
            costs = [one for leg in legs if not leg.broken for one in explainer.facts(route.cost, position, leg.env)]
        each = " + ".join(number_text(leg.cost) for leg in legs)
        summed = explainer.fact(
            f"{'hex by hex' if explainer.program.board.is_grid else 'step by step'}, {each}",
            reasons=secondary(costs),
            secondary=len(legs) > _SUMMED,
        )
        reasons += [summed] if len(legs) > 1 else map(_modifiers_only, costs)
    return [explainer.fact(text, route.rule, reasons)]


def _modifiers_only(figure: Reason) -> Reason:
    """A figure, with only the rules that changed it left in a brief answer."""
    inner = (pruned(r, 1) if r.role == "modifies" else secondary([r])[0] for r in figure.reasons)
    return figure.model_copy(update={"reasons": tuple(inner)})


def _at(explainer: BaseExplainer, guard: Guard, steps: Steps, leg: Leg) -> Reason:
    here, to = _labels(explainer, (leg.env["from"], leg.env["to"]))
    text = f"Stopped in {to} by" if guard in steps.route.stops else f"Barred from {here} to {to} by"
    return explainer.clause(text, "forbids", guard, steps.position, leg.env).model_copy(update={"hexes": (here, to)})


def _obstacles(explainer: BaseExplainer, party: list[Steps], places: Sequence[int], drops: dict[int, int]) -> _Attempt:
    found: dict[object, Reason] = {}
    costs, prices = [], []
    for steps in party:
        for ban in steps.applying(steps.route.bans, steps.env):
            found.setdefault(ban, explainer.clause("Forbidden by", "forbids", ban, steps.position, steps.env))
        legs = legs_of(steps, places, drops) if places else []
        for leg in legs:
            for guard in leg.broken:
                found.setdefault((guard, leg.env["to"]), _at(explainer, guard, steps, leg))
        if places and not steps.fits(places):
            text = (
                f"the path must enter exactly {steps.length} {'hex' if steps.length == 1 else 'hexes, and none twice'}"
            )
            found["length"] = explainer.fact("Forbidden by", steps.route.rule, [explainer.fact(text)], role="forbids")
        costs.append(spent(legs))
        price = _price(explainer, steps, legs) if places else []
        if steps.budget is not None and costs[-1] > steps.budget:
            found[steps] = explainer.fact(
                _TOO_FAR, steps.route.rule, [price[0].model_copy(update={"rule": None})], role="forbids"
            )
        else:
            prices += [reason.model_copy(update={"reasons": ()}) for reason in price]
    way = explainer.fact(explainer.words.way(places), reasons=prices, hexes=_labels(explainer, places))
    is_barred = any(steps.barred for steps in party)
    return _Attempt(merged(found.values()), max(costs), way if places else None, places, is_barred, "length" in found)


def _attempt(
    explainer: BaseExplainer, evaluator: Evaluator, position: Position, trip: Trip, env: Env, asked: NamedPath
) -> _Attempt:
    party, route = _party(evaluator, position, trip, env), explainer.program.routes[trip.route]

    def hopeless(text: str) -> _Attempt:
        return _Attempt([explainer.fact("Forbidden by", route.rule, [explainer.fact(text)], role="forbids")], 0, None)

    starts = {steps.start for steps in party}
    if len(starts) != 1 or None in starts:
        return hopeless(NO_START[0] if len(starts) > 1 else NO_START[1])
    places = lay_out(party, asked)
    if len(places) < 2:
        end = explainer.words.shown(asked.end, PLACE)
        chain = "adjacent hexes" if explainer.program.board.is_grid else "links"
        return hopeless(f"it is in {end} already" if places else f"no chain of {chain} leads to {end}")
    drops = drop_points(places, asked, party[0].env.get("movers", frozenset()))
    if drops is None:
        return hopeless("only some of those moving can be dropped, and only in a hex on the way")
    return _obstacles(explainer, party, places, drops)


def refusal(
    explainer: BaseExplainer,
    evaluator: Evaluator,
    position: Position,
    trips: Sequence[Trip],
    env: Env,
    asked: NamedPath,
) -> list[Reason]:
    """What is in the way on the route that comes closest. What is in the way on the others is secondary."""
    attempts = [(trip, _attempt(explainer, evaluator, position, trip, env, asked)) for trip in trips]
    trip, best = min(attempts, key=lambda pair: (pair[1].barred, pair[1].misfit, len(pair[1].obstacles), pair[1].cost))
    party = _party(evaluator, position, trip, env)
    if best.way is None:
        reasons = led(best.obstacles)
    elif asked.via or asked.drops or best.barred or party[0].length:
        opening = "The path given is" if asked.via else "The path that breaks the fewest rules is"
        way = best.way.model_copy(update={"text": f"{opening} {best.way.text}", "secondary": True})
        reasons = [*led(best.obstacles), way]
    else:
        reasons = _direct_and_round(explainer, party, best)
    said = {(reason.rule, reason.text) for reason in reasons}
    for other in (other for other in trips if other is not trip and best.places):
        attempt = _attempt(explainer, evaluator, position, other, env, asked._replace(via=tuple(best.places[1:-1])))
        if more := [reason for reason in attempt.obstacles if (reason.rule, reason.text) not in said]:
            would_reach = best.is_too_far and not (best.blocks or attempt.is_too_far or attempt.misfit)
            text = "Another way of moving would reach, but" if would_reach else "Nor does another way of moving help"
            reasons.append(
                explainer.fact(text, reasons=led(more), minor=not best.is_too_far, secondary=not would_reach)
            )
    return reasons


def _direct_and_round(explainer: BaseExplainer, party: list[Steps], best: _Attempt) -> list[Reason]:
    """For a path that was named by its end alone: what blocks the direct way, and what the way round costs."""
    assert best.way is not None
    start, end, direct = best.places[0], best.places[-1], best
    straight = straightest(party, start, end)
    if straight and len(straight) < len(best.places):
        direct = _obstacles(explainer, party, straight, {})
    if not direct.blocks and not best.blocks:
        return [*led(best.obstacles), _way("The cheapest way is", best)]
    if not direct.blocks:
        direct = best
    is_shut = not any(_can_step(party, here, end) for here in party[0].adjacent(end))
    last = [reason for reason in direct.blocks if reason.hexes[-1] == explainer.words.token(end, PLACE)]
    lead = last[0] if is_shut and last else direct.blocks[0]
    rest = secondary(reason for reason in (*best.obstacles, *direct.blocks) if reason != lead)
    if is_shut:
        closed = explainer.fact(f"{explainer.words.shown(end, PLACE)} cannot be entered from any side.")
        return [lead, *rest, closed, *secondary([_way("The path that breaks the fewest rules is", best)])]
    opening = "The direct way is" if len(direct.places) <= len(straight) else "The least blocked way is"
    around = cheapest_way(party, start, end) if best.blocks else best.places
    return [lead, *rest, _way(opening, direct), *_way_round(explainer, party, around)]


def _can_step(party: list[Steps], here: int, to: int) -> bool:
    return (
        all(not legs_of(steps, (here, to), {})[0].broken for steps in party)
        if here == party[0].start
        else all(steps.allows(here, to) for steps in party)
    )


def _way(opening: str, attempt: _Attempt) -> Reason:
    assert attempt.way is not None
    return pruned(attempt.way, 0).model_copy(update={"text": f"{opening} {attempt.way.text}"})


def _way_round(explainer: BaseExplainer, party: list[Steps], places: Sequence[int] | None) -> list[Reason]:
    """`places` is empty if there is no way, and None if the search gave up."""
    if places is None:
        return [explainer.fact("There is no way round nearby.")]
    if not places:
        return [explainer.fact("There is no way round.")]
    walks = [(steps, legs_of(steps, places, {})) for steps in party]
    steps, legs = max(walks, key=lambda walk: spent(walk[1]) - (walk[0].budget or 0))
    prices = _price(explainer, steps, legs)
    text = f"The cheapest way round, of {len(legs)} {plural(explainer.program.board.noun)},"
    if not prices or not prices[0].text.startswith(_COSTS):
        return [explainer.fact(f"{text} is too long", steps.route.rule, prices, hexes=_labels(explainer, places))]
    update = {"text": f"{text} costs{prices[0].text.removeprefix(_COSTS)}", "hexes": _labels(explainer, places)}
    return [pruned(prices[0], 0).model_copy(update=update)]


def approval(explainer: BaseExplainer, evaluator: Evaluator, position: Position, path: Path) -> list[Reason]:
    """A legal path's costs, and the bans and stops on it that exceptions defeated."""
    prices, defeated = [], []
    for steps in party_of(evaluator, position, path.route, path.args, path.party):
        legs = legs_of(steps, path.places, dict(path.drops))
        prices += _price(explainer, steps, legs)
        tests = [(ban, steps.env) for ban in steps.route.bans]
        tests += ((stop, leg.env) for leg in legs[:-1] for stop in steps.route.stops)
        for ban, env in tests + [(ban, leg.env) for leg in legs for ban in steps.route.step_bans]:
            if ban.exceptions and explainer.holds(ban.condition, position, env):
                defeated.append(explainer.clause("Would be forbidden by", "defeated", ban, position, env))
    way = f"The path is {explainer.words.way(path.places)}"
    prices = [*prices[:1], *(pruned(price, 0) for price in prices[1:])]
    route = explainer.program.routes[path.route]
    return [
        *(pruned(reason, 1) for reason in defeated),
        explainer.fact(way, route.rule, prices, hexes=_labels(explainer, path.places)),
    ]


def reach_reason(
    explainer: BaseExplainer, expr: Reaches, holds: bool, position: Position, env: Env, cost: Number | None = None
) -> Reason:
    """The line itself if there is one, with its `cost` if that was asked; or else where the least blocked is cut."""
    # For a side, the search must not look at what the asker cannot see.
    is_secret = explainer.evaluator.touches_secrets(expr)
    party = _party(explainer.evaluator if is_secret else explainer.engine.fast, position, expr.trip, env)
    route, goal = explainer.program.routes[expr.trip.route], explainer.value(expr.goal, position, env)
    start, name = party[0].start if party else None, spaced(route.name)
    if start is None:
        return explainer.fact(f"the {name} has no place to start from", route.rule)
    origin = explainer.words.shown(start, PLACE)
    if holds:
        trail = explore(party).nearest(goal) if start not in goal else None
        places = places_of(trail) or (start,)
        path = Path(route.name, trip_args(explainer.evaluator, position, expr.trip, env), places, 0, expr.trip.party)
        defeated = approval(explainer, party[0].evaluator, position, path)[:-1]
        text = f"the {name} runs {explainer.words.way(places)}"
        if len(places) == 1:
            text = f"no {name} is needed, since it would both start and end in {origin}"
        text += "" if cost is None or len(places) == 1 else f", and counts {number_text(cost)}"
        return explainer.fact(text, route.rule, defeated, hexes=_labels(explainer, places))
    attempt = _obstacles(explainer, party, least_blocked(party, start, goal), {})
    reasons = attempt.obstacles
    if attempt.way:
        reasons.append(attempt.way.model_copy(update={"text": f"the least blocked way is {attempt.way.text}"}))
    return explainer.fact(
        f"no {name} from {origin} reaches {explainer.phrases.name(expr.goal, position, env)}", route.rule, reasons
    )

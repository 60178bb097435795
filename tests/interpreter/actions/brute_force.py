"""Lists the legal actions of a decision in the slowest way, as a model for the pruned search.

Every candidate is built whole before any ban is tested, and the reference evaluator does all the evaluation.
A ban's `timing` and `stage` have no say in the result.
"""

from itertools import combinations, product

from kwdsl_interpreter.errors import Fault
from kwdsl_interpreter.ir.actions import Mode, Timing
from kwdsl_interpreter.ir.program import PLACES
from kwdsl_interpreter.reference import ReferenceEvaluator
from kwdsl_interpreter.routes.search import places_of, points
from kwdsl_interpreter.routes.steps import Path, explore, party_of, trip_args


class BruteForce:
    """`exercised` collects the features of the language that made a difference to the listing."""

    def __init__(self, program, prompt):
        self.program, self.prompt = program, prompt
        self.reference = ReferenceEvaluator(program)
        self.exercised = set()

    def value(self, expr, env):
        return self.reference.value(expr, self.prompt.position, env)

    def listing(self):
        """Each legal action, as its offer, the values of its parameters and its price."""
        env = {"actor": self.prompt.actor}
        for offer in self.prompt.all_offers:
            if offer.manner != "unlisted" and self.value(offer.guard, env):
                action = self.program.actions[offer.action]
                bound = [self.value(arg, env) for arg in offer.args]
                candidates = self.candidates(action.parameters, bound, env)
                for legal in self.preferred(action, self.affordable(offer, self.allowed(action, candidates))):
                    self.exercised.update(f"{parameter.mode} parameter" for parameter in action.parameters)
                    yield offer, legal, self.price(offer, legal)

    def candidates(self, parameters, bound, env):
        if not parameters:
            yield env
            return
        try:
            values = self.values(parameters[0], env)
        except Fault:
            # A rule may count on a ban to keep it from these earlier choices. If no ban does, the search faults too.
            return
        for value in values:
            if not bound or value == bound[0]:
                yield from self.candidates(parameters[1:], bound[1:], {**env, parameters[0].name: value})

    def values(self, parameter, env):
        if parameter.mode is Mode.PATH:
            return self.paths(parameter, env)
        domain = sorted(self.value(parameter.domain, env) or ())
        if parameter.mode is Mode.SET:
            return self.subsets(domain)
        if parameter.mode is Mode.EACH:
            pieces = sorted(env[parameter.over])
            return (tuple(zip(pieces, chosen, strict=True)) for chosen in product(domain, repeat=len(pieces)))
        return domain

    def subsets(self, pieces):
        """Every subset but the empty one.

        Some actions choose from a side's whole army, most of which is in no place. There are too many subsets of
        that, so those pieces are tried only one at a time. A listing that puts one in a larger set still differs.
        """
        places = self.prompt.position.facts[PLACES]
        absent = [piece for piece in pieces if places[piece] is None] if len(pieces) > 8 else []
        present = [piece for piece in pieces if piece not in absent]
        yield from (frozenset([piece]) for piece in absent)
        for size in range(1, len(present) + 1):
            yield from map(frozenset, combinations(present, size))

    def paths(self, parameter, env):
        """The cheapest path to each end, on the first route that has one."""
        position, by_end = self.prompt.position, {}
        for trip in parameter.trips:
            args = trip_args(self.reference, position, trip, env)
            for arrival in explore(party_of(self.reference, position, trip.route, args, trip.party)):
                places = places_of(arrival)
                by_end.setdefault(places[-1], Path(trip.route, args, places, points(arrival[0]), trip.party))
        return by_end.values()

    def broken_bans(self, action, env):
        """The bans that apply. One that faults is passed over only if another forbids the action anyway."""
        broken, faults = [], []
        for ban in action.bans:
            for inner in [{**env, ban.member: member} for member in env[ban.of]] if ban.member else [env]:
                try:
                    if self.value(ban.guard, inner):
                        broken.append(ban)
                except Fault as fault:
                    faults.append(fault)
        if faults and not broken:
            raise faults[0]
        return broken

    def allowed(self, action, candidates):
        judged = [(env, self.broken_bans(action, env)) for env in candidates]
        allowed = [env for env, broken in judged if not broken]
        for env, broken in judged:
            if allowed and len(timings := {ban.timing for ban in broken}) == 1 and timings != {Timing.CLOSED}:
                self.exercised.add(f"{timings.pop()} ban")
            for ban in broken:
                if ban.stage >= 0 and (parameter := action.parameters[ban.stage]).mode is Mode.SET:
                    if any(_extends(other, env, action.parameters[: ban.stage], parameter) for other in allowed):
                        self.exercised.add("ban lifted by a larger set")
        return allowed

    def price(self, offer, env):
        return self.value(offer.price, env) if offer.price else 0

    def affordable(self, offer, envs):
        kept = [env for env in envs if self.prompt.decide.at_least or self.price(offer, env) <= self.prompt.balance]
        if offer.price and kept:
            self.exercised.add("price")
        if len(kept) < len(envs):
            self.exercised.add("price too high")
        return kept

    def preferred(self, action, envs):
        for preference in action.preferences:
            scores = [self.value(preference.score, env) if self.value(preference.guard, env) else None for env in envs]
            groups = [self.value(preference.group, env) if preference.group else None for env in envs]
            ranked = [(score, group) for score, group in zip(scores, groups, strict=True) if score is not None]
            kept = [
                env
                for env, score, group in zip(envs, scores, groups, strict=True)
                if score is None or not any(other > score and its_group == group for other, its_group in ranked)
            ]
            if preference.group and len({score for score, env in zip(scores, envs, strict=True) if env in kept}) > 1:
                self.exercised.add("preference within groups")
            if len(kept) < len(envs):
                self.exercised.add("preference")
            envs = kept
        return envs


def _extends(larger, smaller, earlier, parameter):
    """Whether the search passes through one candidate's set on its way to the other's."""
    members = sorted(smaller[parameter.name])
    is_prefix = sorted(larger[parameter.name])[: len(members)] == members
    return is_prefix and all(larger[one.name] == smaller[one.name] for one in earlier)

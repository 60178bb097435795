"""Finding the action that doctrine scores highest, among far more than can be listed.

Choices are made in the action's own order, the best-scored first. A small decision is searched whole. A large one is
searched until enough has been seen and something is worth doing.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from random import Random
from typing import NamedTuple

from kwdsl_interpreter.actions.decisions import LegalAction, Prompt
from kwdsl_interpreter.actions.legal import Draft, Drafting, Ranked
from kwdsl_interpreter.engine import Engine
from kwdsl_interpreter.ir.actions import Action, Mode, Score
from kwdsl_interpreter.ir.arithmetic import Number
from kwdsl_interpreter.ir.instructions import Manner, Offer
from kwdsl_interpreter.ir.types import Env, Value
from kwdsl_interpreter.memo import lazy

from .prospects import Outlook, Prospect
from .strengths import NORMAL, Effort

LIMIT = 20_000
"""Choices of one action that are scored at most."""


class Plan(NamedTuple):
    worth: Number
    deed: LegalAction


class Share(NamedTuple):
    """What one score adds to an action's worth."""

    score: Score
    amount: Number
    means: tuple[Number, ...] = ()
    is_exact: bool = True


@lru_cache(maxsize=1024)
def _heeding(action: Action) -> Action:
    return replace(action, bans=(*action.avoids, *action.bans))


class _Heedful(Drafting):
    """It leaves out what doctrine avoids. The rules' preferences still range over all that is legal."""

    def __init__(self, legal: Drafting) -> None:
        action = _heeding(legal.action)
        super().__init__(legal.evaluator, legal.position, action, legal.actor, legal.bound, legal.price, legal.balance)
        self._legal = legal

    @lazy
    def best(self) -> list[dict[Value, Ranked]]:
        return self._legal.best


class Search:
    """The search among the instances of one offer."""

    def __init__(self, engine: Engine, prompt: Prompt, offer: Offer, random: Random, effort: Effort = NORMAL) -> None:
        self.engine, self.position, self.offer, self.random = engine, prompt.position, offer, random
        self.must, self.drafting = prompt.decide.must, _Heedful(prompt.drafting(offer))
        self.scores, self.last = self.drafting.action.scores, len(self.drafting.action.parameters)
        self.by_position = not self.scores and not offer.is_free and bool(engine.program.standing)
        self.is_slow = self.by_position or any(score.forecasts for score in self.scores)
        self.is_scored = self.by_position or bool(self.scores)
        self._staged = [[s for s in self.scores if s.stage == stage] for stage in range(-1, self.last + 1)]
        self._enough = effort.enough * (5 if self.must or self.is_slow else 1)
        self._breadth, (self._least_weighed, self._most_weighed) = effort.breadth, effort.weighed
        self._effort, self._samples_left = 0, effort.sampled

    def _gain(self, stage: int, env: Env) -> Number:
        fast, position, total = self.engine.fast, self.position, 0
        for score in self._staged[stage + 1]:
            for inner in [{**env, score.member: one} for one in env[score.of]] if score.member else (env,):
                if fast.value(score.guard, position, inner):
                    total += fast.needed(score.amount, position, inner)
        return total

    @lazy
    def opening(self) -> Number:
        """What the action is worth before anything is chosen."""
        root = self.drafting.root
        return sum(self._gain(stage, root.env) for stage in range(-1, root.stage)) if root else 0

    def shares(self, deed: LegalAction, scores: Iterable[Score]) -> Iterator[Share]:
        fast, position, env = self.engine.fast, self.position, deed.env
        for score in scores:
            envs = [{**env, score.member: one} for one in env[score.of]] if score.member else [env]
            if envs := [inner for inner in envs if fast.value(score.guard, position, inner)]:
                prospects = {name: Prospect(self.engine, position, deed, expr) for name, expr in score.forecasts}
                means = {name: prospect.mean() for name, prospect in prospects.items()}
                amount = sum(fast.needed(score.amount, position, {**inner, **means}) for inner in envs)
                yield Share(score, amount, tuple(means.values()), all(one.is_exact for one in prospects.values()))

    def _weighed(self, plan: Plan) -> Plan:
        if self.by_position:
            outlook = Outlook(self.engine, self.position, plan.deed, self.engine.program.standing)
            worth, is_exact = outlook.change(), outlook.is_exact
        else:
            shares = list(self.shares(plan.deed, self._staged[-1]))
            worth, is_exact = plan.worth + sum(one.amount for one in shares), all(one.is_exact for one in shares)
        self._samples_left -= not is_exact
        return plan._replace(worth=worth)

    def best(self) -> Plan | None:
        root = self.drafting.root
        if root is None:
            return None
        if not self.is_scored:
            env = self.drafting.sample(self.random)
            return None if env is None else Plan(0, self._deed(env))
        best = self._chosen(self._plans(root, self.opening))
        for stage in range(root.stage, self.last):
            if best and self.drafting.action.parameters[stage].mode is Mode.SET:
                best = self._thinned(best, stage)
        return best

    def _deed(self, env: Env) -> LegalAction:
        return LegalAction(self.offer, env, self.drafting.cost(env))

    def _chosen(self, plans: list[Plan]) -> Plan | None:
        if not self.is_slow:
            return plans[0] if plans else None
        best = None
        for count, plan in enumerate(map(self._weighed, plans), 1):
            best = plan if best is None or plan.worth > best.worth else best
            if self._samples_left <= 0 or (count >= self._least_weighed and best.worth > 0 and not self.by_position):
                break
        return best

    def _plans(self, draft: Draft, worth: Number) -> list[Plan]:
        """The best few completions by the quick scores, the best first."""
        if self.drafting.is_whole(draft):
            return [Plan(worth, self._deed(env)) for env in self.drafting.instances(draft)]
        found, started, kept = list[Plan](), self._effort, self._most_weighed if self.is_slow else 1
        is_set = self.drafting.action.parameters[draft.stage].mode is Mode.SET
        for gain, after in self._sets(draft) if is_set else self._ranked(draft):
            found += self._plans(after, worth + gain)
            if self._effort > LIMIT or (len(found) >= kept and not is_set and self.drafting.is_whole(after)):
                break
            if found and self._effort - started > self._enough:
                if self.must or max(plan.worth for plan in found) > 0 or (self.is_slow and len(found) >= kept):
                    break
        return sorted(found, key=lambda plan: -plan.worth)[:kept]

    def _ranked(self, draft: Draft) -> list[tuple[Number, Draft]]:
        onward = list(self.drafting.successors(draft))
        self.random.shuffle(onward)
        if draft.stage == self.last - 1:  # An earlier choice may have no completion, so none of those is left out.
            onward = onward[: self._breadth]
        self._effort += len(onward) + 1
        scored = [(self._gain(draft.stage, after.env) if after.stage > draft.stage else 0, after) for after in onward]
        return sorted(scored, key=lambda pair: -pair[0])

    def _merits(self, draft: Draft, members: Iterable[int]) -> dict[int, Number]:
        """What each would add to a set, by the scores that look at members one at a time."""
        name, fast = self.drafting.action.parameters[draft.stage].name, self.engine.fast
        scores = [score for score in self._staged[draft.stage + 1] if score.of == name]
        merits: dict[int, Number] = {}
        for member in members:
            envs = ((score, {**draft.env, name: frozenset((member,)), score.member: member}) for score in scores)
            amounts = ((score.amount, env) for score, env in envs if fast.value(score.guard, self.position, env))
            merits[member] = sum(fast.needed(amount, self.position, env) for amount, env in amounts)
        return merits

    def _sets(self, draft: Draft) -> Iterator[tuple[Number, Draft]]:
        """For each member, the fullest set that holds it; and the member alone, unless each needs its odds."""
        drafting, seen = self.drafting, set[frozenset[int]]()
        parameter = drafting.action.parameters[draft.stage]
        domain = sorted(drafting.domain(parameter, draft.env))
        self.random.shuffle(domain)
        alone = {member: grown for member in domain if (grown := drafting.grown(draft, member))}
        merits = self._merits(draft, alone)
        order = sorted(alone, key=lambda member: -merits[member])
        for seed in order:
            if self.is_slow and any(seed in members for members in seen):
                continue
            chain = [alone[seed]]
            for member in order:
                if member != seed and (grown := drafting.grown(chain[-1], member)):
                    chain.append(grown)
            fullest = [one for one in chain if self.is_slow or one is chain[0] or merits[one.picked[-1]] >= 0][-1]
            closed = (drafting.finished(one) for one in (fullest, *reversed(chain)))
            for after in (next(filter(None, closed), None), None if self.is_slow else drafting.finished(chain[0])):
                if after and (members := after.env[parameter.name]) not in seen:
                    seen.add(members)
                    self._effort += 1
                    yield self._gain(draft.stage, after.env), after

    def _thinned(self, best: Plan, stage: int) -> Plan:
        """Leave out each member of a set, the least deserving first, if the action is better without it."""
        parameters, drafting = self.drafting.action.parameters, self.drafting
        before = Draft(stage, {name: best.deed.env[name] for name in ("actor", *(p.name for p in parameters[:stage]))})
        merits = self._merits(before, sorted(best.deed.env[parameters[stage].name]))
        for member in sorted(merits, key=merits.__getitem__):
            rest = best.deed.env[parameters[stage].name] - {member}
            if rest and self._samples_left > 0 and (after := drafting.extended(before, rest)):
                worth = sum(self._gain(earlier, after.env) for earlier in range(-1, stage + 1))
                other = self._chosen(self._plans(after, worth))
                best = other if other and other.worth > best.worth else best
        return best


def plans(engine: Engine, prompt: Prompt, random: Random, effort: Effort = NORMAL) -> list[Plan]:
    """The best instance of each offer that was looked into, the best first.

    Once one is worth doing, offers that open with a lower score are passed over.
    """
    listed = (offer for offer in prompt.offers if offer.manner is not Manner.UNLISTED)
    searches = [Search(engine, prompt, offer, random, effort) for offer in listed]
    random.shuffle(searches)
    found, floor = list[Plan](), None
    for search in sorted((one for one in searches if one.is_scored), key=lambda one: -one.opening):
        if floor is not None and search.opening < floor:
            break
        if (plan := search.best()) and (plan.worth > 0 or not search.offer.is_free):
            found.append(plan)
            floor = search.opening if floor is None and plan.worth > 0 else floor
    if prompt.decide.must and all(plan.worth < 0 for plan in found):
        unscored = (one.best() for one in searches if not one.is_scored and not one.offer.is_free)
        found += filter(None, [next(filter(None, unscored), None)])
    return sorted(found, key=lambda plan: -plan.worth)

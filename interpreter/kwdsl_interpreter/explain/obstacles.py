"""What forbids an action that is on offer. The reason that decides it comes first, and the others are secondary."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import nullcontext, suppress
from itertools import takewhile

from kwdsl_interpreter.actions.decisions import Prompt, with_bound
from kwdsl_interpreter.actions.legal import Drafting
from kwdsl_interpreter.actions.notation import Reading, written
from kwdsl_interpreter.actions.sites import sites_of
from kwdsl_interpreter.english import number_text
from kwdsl_interpreter.errors import Fault, Secret
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir.actions import Mode, Parameter
from kwdsl_interpreter.ir.builtins import Builtin
from kwdsl_interpreter.ir.instructions import Offer
from kwdsl_interpreter.ir.types import Env, Value
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.routes.paths import find_path
from kwdsl_interpreter.secrecy import pieces_in
from kwdsl_interpreter.visibility import Visibility

from . import paths
from .base import distinct, led, merged, secondary
from .derivation import Explainer
from .history import History
from .reasons import Reason

_LOOK_BACK = 6
"""How many actions back a decision that was passed over is looked for."""
_CANDIDATES = 4
"""The most members of a set for which it is told why they do not qualify."""


def against(explainer: Explainer, prompt: Prompt, readings: Sequence[Reading]) -> list[Reason]:
    """The reading that comes closest to being legal leads. It is empty if none is on offer."""
    found = []
    for one in readings:
        if offers := [offer for offer in prompt.offers if offer.action == one.action.name]:
            found.append(min((_Obstacles(explainer, prompt, offer).of(one) for offer in offers), key=_distance))
    best, *others = sorted(found, key=_distance) or [[]]
    return [*best, *secondary(reason for reasons in others for reason in reasons)]


def first_rule(prompt: Prompt, offer: Offer, said: Reading) -> int | None:
    """The first rule that an action breaks before it comes to any path. It is far quicker than its reasons."""
    drafting, env = prompt.drafting(offer), Env(actor=prompt.actor)
    values, action = with_bound(drafting, said.values), said.action
    if not prompt.stands(offer):
        return offer.guard.rule
    for stage in range(-1, len(values)):
        if stage >= 0:
            parameter = action.parameters[stage]
            if parameter.mode is Mode.PATH:
                return None
            domain = drafting.domain(parameter, env)
            if any(member not in domain for member in parameter.members(values[stage])):
                return action.rule
            env[parameter.name] = values[stage]
        for ban in action.bans:
            if ban.stage == stage and any(drafting.violations(ban, env)):
                return ban.guard.rule
    return None


def _distance(reasons: Sequence[Reason]) -> int:
    return sum(reason.role != "fact" for reason in reasons)


def passed_over(explainer: Explainer, readings: Sequence[Reading], past: History) -> list[Reason]:
    """What forbade an action at a decision of this phase that play has just passed over, as nothing was legal."""
    engine, sites, side = explainer.engine, sites_of(explainer.program), explainer.side
    offered = [site for one in readings for site, _ in sites.offers(one.action.name)]
    given = zip(readings[0].values, readings[0].action.parameters, strict=True)
    named = {piece for value, p in given if p.mode in (Mode.ONE, Mode.SET) for piece in pieces_in(value, p.type)}
    for closing in _closings(past) if offered else ():
        for site in (site for site in reversed(offered) if site.block == closing.top.block):
            with suppress(Fault, Secret):
                then = closing.at(site.pc)
                visibility = Visibility.of(engine.fast, then, side)
                prompt = Prompt(engine.fast, then, sites.decide(site))
                if side not in (None, prompt.actor):
                    continue
                # A piece that has no name at either time must not be followed from one to the other.
                if prompt.is_open() or named & {*visibility.handles, *explainer.words.visibility.handles}:
                    return []
                earlier = Explainer(engine, side, visibility.without_unseen(prompt.position))
                if reasons := against(earlier, prompt, readings):
                    text = f"The chance for it has passed. It was {reasons[0].text[0].lower()}{reasons[0].text[1:]}"
                    return [reasons[0].model_copy(update={"text": text}), *secondary(reasons[1:])]
    return []


def _closings(past: History) -> Iterator[Position]:
    """The last moment of each occasion that has ended lately within the present phase, latest first."""
    now = past.number(past.action)
    for action in range(past.action, -1, -1):
        if now - past.number(action) >= _LOOK_BACK:
            return
        for step, before, after in reversed(past.happenings(action)):
            if step is None and len(after.stack) < len(before.stack):
                if "phase" in before.top.names:
                    return
                yield before


class _Obstacles:
    """For one offer. The prompt's evaluator judges, and may see more than the explainer will tell."""

    def __init__(self, explainer: Explainer, prompt: Prompt, offer: Offer) -> None:
        self.explainer, self.prompt, self.offer, self.position = explainer, prompt, offer, prompt.position
        self.drafting: Drafting = prompt.drafting(offer)

    def of(self, said: Reading) -> list[Reason]:
        explainer, drafting, action = self.explainer, self.drafting, said.action
        env: Env = {"actor": self.prompt.actor}
        reasons: list[Reason] = []
        on_path: list[Reason] = []
        known = 0
        values = with_bound(drafting, said.values)
        for index, (parameter, value) in enumerate(zip(action.parameters, values, strict=True)):
            if index < len(drafting.bound) and value != drafting.bound[index]:
                bound = explainer.words.shown(drafting.bound[index], parameter.type)
                only = explainer.fact(f"this decision is about {bound}")
                reasons.append(explainer.fact("Forbidden by", self.offer.guard.rule, [only], role="forbids"))
            # Once something is wrong, later rules may be asked what play would never ask them.
            with suppress(Fault) if reasons else nullcontext():
                if parameter.mode is Mode.PATH:
                    on_path = self._path(parameter, value, env)
                else:
                    reasons += self._outside(parameter, value, env)
            if parameter.name not in env:
                break
            known = index + 1
        banned: list[Reason] = []
        for ban in sorted((ban for ban in action.bans if ban.stage < known), key=lambda ban: ban.stage):
            with suppress(Fault) if reasons or on_path or banned else nullcontext():
                banned += (self._banned(ban.guard, inner) for inner in drafting.violations(ban, env))
        if banned and on_path and on_path[0].reasons and on_path[0].reasons[0].text in paths.NO_START:
            on_path = []
        outside = len(list(takewhile(lambda reason: reason.rule is explainer.engine.rules[action.rule], reasons)))
        if found := merged([*reasons[:outside], *banned, *reasons[outside:]]):
            return [*led(found), *secondary(on_path)]
        return self._last(env) if known == len(values) else on_path

    def _banned(self, guard: x.Guard, env: Env) -> Reason:
        reason = self.explainer.clause("Forbidden by", "forbids", guard, self.position, env)
        with suppress(Secret):
            if failures := list(self._unqualified(guard.condition, env)):
                return reason.model_copy(update={"reasons": distinct([*failures, *secondary(reason.reasons)])})
        return reason

    def _unqualified(self, expr: x.Expr, env: Env) -> Iterator[Reason]:
        """Where a ban applies because nothing qualifies for a named set, the condition that each candidate fails."""
        explainer, position = self.explainer, self.position
        match expr:
            case x.Op(builtin=Builtin.IS, args=(x.Op(builtin=Builtin.COUNT, args=(x.Call() as call,)), x.Const())):
                formula = explainer.program.formulas[call.formula]
            case _:
                return
        chosen = formula.base
        if not (isinstance(chosen, x.Over) and chosen.mode is x.Gather.EACH and chosen.where) or formula.sets:
            return
        if explainer.value(call, position, env):
            return
        inner = explainer.phrases.arguments(call, position, env)
        members = explainer.words.visibility.ordered(
            explainer.value(chosen.source, position, inner), chosen.source.type
        )
        failures = [
            fact
            for member in members[:_CANDIDATES]
            for fact in explainer.facts(chosen.where, position, {**inner, chosen.name: member})
        ]
        if len(members) > _CANDIDATES:
            failures.append(explainer.fact(f"nor do {len(members) - _CANDIDATES} more qualify"))
        if not members:
            failures.append(
                explainer.fact(f"nothing is among {explainer.phrases.name(chosen.source, position, inner)}")
            )
        yield explainer.fact(f"nothing is among {explainer.phrases.name(call, position, env)}", formula.rule, failures)

    def _path(self, parameter: Parameter, value: Value, env: Env) -> list[Reason]:
        """Put the path into `env`, or else say why there is none."""
        judge = self.prompt.evaluator
        if path := find_path(judge, self.position, parameter.trips, env, value):
            env[parameter.name] = path
            return []
        return paths.refusal(self.explainer, judge, self.position, parameter.trips, env, value)

    def _outside(self, parameter: Parameter, value: Value, env: Env) -> list[Reason]:
        """Put a value into `env`, and say which parts of it are not among those that may be chosen."""
        explainer = self.explainer
        assert parameter.domain is not None
        before, env[parameter.name] = dict(env), value
        domain = self.drafting.domain(parameter, before)
        members = explainer.words.visibility.ordered(parameter.members(value), parameter.type)
        facts = []
        for member in (member for member in members if member not in domain):
            try:
                facts.append(explainer.contains(member, parameter.domain, self.position, before))
            except Secret as secret:
                facts.append(explainer.secret(secret))
        if not facts:
            return []
        line = parameter.domain.span.line
        return [explainer.fact("Forbidden by", self.drafting.action.rule, facts, role="forbids", line=line)]

    def _last(self, env: Env) -> list[Reason]:
        """The price, or a preference: these are asked only of an action that is otherwise legal."""
        explainer, drafting, guard = self.explainer, self.drafting, self.offer.guard
        if (cost := drafting.cost(env)) > drafting.balance:
            short = explainer.fact(f"it costs {number_text(cost)}, and only {number_text(self.prompt.balance)} is left")
            return [explainer.fact("Too dear, by", guard.rule, [short], role="forbids", line=guard.span.line)]
        outranked = drafting.outranked(env)
        if outranked is None:
            return []
        preference, best = outranked
        better = explainer.fact(
            f"`{written(explainer.words, drafting.action, best)}` is legal and is preferred",
            reasons=explainer.facts(preference.score, self.position, best),
        )
        facts = [*explainer.facts(preference.score, self.position, env), better]
        return [explainer.clause("Forbidden by", "forbids", preference.guard, self.position, env, *facts)]

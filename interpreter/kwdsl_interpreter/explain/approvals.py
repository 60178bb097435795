"""Why an action is legal: the rule that allows it, the question that it answers, and what it costs."""

from __future__ import annotations

from contextlib import suppress

from kwdsl_interpreter.actions.decisions import Answer, Done, LegalAction, Prompt, with_bound
from kwdsl_interpreter.actions.notation import Reading
from kwdsl_interpreter.english import capitalised, listed, number_text, spaced
from kwdsl_interpreter.errors import Fault, Secret
from kwdsl_interpreter.ir.actions import Mode
from kwdsl_interpreter.ir.expressions import Field
from kwdsl_interpreter.ir.instructions import Chance, Offer, Store
from kwdsl_interpreter.ir.types import SIDE, Env
from kwdsl_interpreter.machine import Happening, Machine
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.routes.paths import find_path
from kwdsl_interpreter.views.decision import DONE, decision

from . import paths
from .base import is_figure, merged, pruned, secondary
from .derivation import Explainer
from .reasons import Reason

_PREVIEWED_DECISIONS = 12


def approval(explainer: Explainer, position: Position, pending: Prompt | Chance, answer: Answer) -> list[Reason]:
    if not isinstance(answer, LegalAction):
        return of_decision(explainer, position, pending, is_declined=isinstance(answer, Done))
    assert isinstance(pending, Prompt)
    env, action = answer.env, explainer.program.actions[answer.offer.action]
    reasons = _allowed(explainer, position, pending, answer.offer, env)
    if answer.offer.price:
        cost, left = number_text(answer.cost), number_text(pending.balance)
        account = explainer.program.title_of(pending.decide.account)
        rest = number_text(max(0, pending.balance - answer.cost))
        price = f"{capitalised(account)}: this takes {cost}, and leaves {rest} of {left}."
        if pending.decide.at_least:
            price = f"It pays {cost}, and at least {left} in {account} must be paid."
        reasons.append(explainer.fact(price))
    defeated = []
    for ban in (ban for ban in action.bans if ban.guard.exceptions):
        for inner in [{**env, ban.member: m} for m in sorted(env[ban.of])] if ban.member else [env]:
            if explainer.holds(ban.guard.condition, position, inner):
                defeated.append(explainer.clause("Would be forbidden by", "defeated", ban.guard, position, inner))
    reasons += (pruned(reason, 1) for reason in merged(defeated))
    for parameter in action.parameters:
        if parameter.mode is Mode.PATH:
            reasons += paths.approval(explainer, pending.evaluator, position, env[parameter.name])
    return reasons + _preview(explainer, position, answer) if action.odds_of else reasons


def of_decision(
    explainer: Explainer, position: Position, pending: Prompt | Chance, *, is_declined: bool = False
) -> list[Reason]:
    """The rule that calls for a decision or a roll, with its question."""
    step = pending if isinstance(pending, Chance) else pending.decide
    asked = decision(explainer.engine, position, pending, explainer.side)
    facts = [explainer.fact(f"the question is: {asked.prompt}")]
    if is_declined and asked.decline not in (None, DONE):
        facts.append(explainer.fact(f"`done` means: {asked.decline}"))
    text = "Allowed by"
    if is_declined and isinstance(pending, Prompt):
        text = f"{explainer.words.shown(pending.actor, SIDE)} may stop here, by"
    return [explainer.fact(text, step.rule, facts, role="offers", line=step.span.line)]


def _allowed(explainer: Explainer, position: Position, prompt: Prompt, offer: Offer, env: Env) -> list[Reason]:
    """The action's own rule says more than the one that lists it in the sequence of play, so that one is secondary."""
    text = f"Allowed to {explainer.words.shown(prompt.actor, SIDE)} by"
    offered = explainer.clause(text, "offers", offer.guard, position, env)
    reasons, rule = [pruned(offered, 0)], explainer.program.actions[offer.action].rule
    if rule != offer.guard.rule:
        reasons = [*secondary([offered]), explainer.fact(text, rule, role="offers")]
    if offer.is_free:
        return [*reasons, explainer.fact("It is a free action: the same question is asked again after it.")]
    asked = decision(explainer.engine, position, prompt, explainer.side)
    return [*reasons, explainer.fact(f"It answers: {asked.prompt}", prompt.decide.rule)]


def of_played(explainer: Explainer, prompt: Prompt, said: Reading) -> list[Reason]:
    """What a side can see of why another side's action was legal, and which of its rules turn on a secret.

    It works from the action as that side's log gives it, and never from the true one.
    """
    position = prompt.position
    offers = [(one, o) for one in (said, *said.alike) for o in prompt.offers if o.action == one.action.name]
    if len({offer.action for _, offer in offers}) != 1:
        return of_decision(explainer, position, prompt)
    said, offer = offers[0]
    env: Env = {"actor": prompt.actor}
    reasons, unseen = _allowed(explainer, position, prompt, offer, env), list[int]()
    for parameter, value in zip(said.action.parameters, with_bound(prompt.drafting(offer), said.values), strict=True):
        if parameter.mode is not Mode.PATH:
            env[parameter.name] = value
            continue
        try:
            if path := find_path(prompt.evaluator, position, parameter.trips, env, value):
                env[parameter.name] = path
                reasons += paths.approval(explainer, prompt.evaluator, position, path)[-1:]
        except Secret:
            unseen += (explainer.program.routes[trip.route].rule for trip in parameter.trips)
        if parameter.name not in env:
            break
    met = []
    for ban in (ban for ban in said.action.bans if ban.stage < len(env) - 1):
        try:
            with suppress(Fault):
                if next(prompt.drafting(offer).violations(ban, env), None) is None:
                    met.append(ban.guard.rule)
        except Secret:
            unseen.append(ban.guard.rule)
    if met := [rule for rule in met if rule not in unseen]:
        reasons.append(explainer.fact(f"It can be seen to keep to {_rules(explainer, met)}."))
    if unseen:
        reasons.append(explainer.fact(f"How it kept to {_rules(explainer, unseen)} is secret."))
    return reasons


def _rules(explainer: Explainer, rules: list[int]) -> str:
    labels = dict.fromkeys(spaced(explainer.engine.rules[rule].label) for rule in rules)
    return f"{'rule' if len(labels) == 1 else 'rules'} {listed(labels)}"


def _preview(explainer: Explainer, start: Position, action: LegalAction) -> list[Reason]:
    """The figures that the action would fix, such as a battle's column, if every option on the way is declined."""
    happenings: list[Happening] = []
    engine, depth, hidden = explainer.engine, len(start.stack), []
    evaluator = explainer.evaluator if explainer.evaluator.has_secrets else engine.fast
    machine = Machine(evaluator, observer=happenings.append, scout=engine.fast)
    try:
        position = machine.answer(start, action)
        for _ in range(_PREVIEWED_DECISIONS):
            asked = engine.pending(position)
            if len(position.stack) <= depth or not isinstance(asked, Prompt) or asked.decide.must:
                break
            position = machine.answer(position, Done())
    except Secret as secret:
        cause = [explainer.secret(secret)]
        hidden.append(explainer.fact("How it would turn out depends on something hidden", reasons=cause))
    reasons: list[Reason] = []
    for step, before, after in happenings:
        if len(after.stack) <= depth:
            return reasons
        if isinstance(step, Store) and isinstance(step.into, Field) and not step.quiet and is_figure(step.into.type):
            name = explainer.program.title_of(f"{step.into.owner}.{step.into.key}").removeprefix("the ")
            text = f"The {name} would be {explainer.phrases.shown(step.value, before, {})}"
            reasons.append(explainer.fact(text, step.rule, explainer.facts(step.value, before, {}), figure=True))
    return reasons + hidden

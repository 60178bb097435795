"""Answering "why?": of an action, whether it is legal; of an expression, how it comes by its value."""

from __future__ import annotations

from contextlib import nullcontext, suppress
from itertools import takewhile
from typing import assert_never

from kwdsl_interpreter.actions.decisions import Answer, ChanceResult, Done, LegalAction, Prompt, chances, with_bound
from kwdsl_interpreter.actions.legal import Drafting
from kwdsl_interpreter.actions.notation import Ambiguous, Malformed, Reading, written
from kwdsl_interpreter.english import listed, number_text, spaced
from kwdsl_interpreter.errors import Fault, Secret
from kwdsl_interpreter.evaluator import Evaluator
from kwdsl_interpreter.ir.expressions import NO_RULE, Call, Expr, Field, Read
from kwdsl_interpreter.ir.instructions import Chance, Offer, Store
from kwdsl_interpreter.ir.program import PLACES, Mode, Parameter
from kwdsl_interpreter.ir.types import SIDE, Env, Form, Value
from kwdsl_interpreter.machine import Happening, Machine
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.routes.paths import NamedPath, find_path
from kwdsl_interpreter.secrecy import pieces_in
from kwdsl_interpreter.views.view import outcome
from kwdsl_interpreter.views.wording import Narrator

from . import paths, timing
from .base import distinct, is_figure
from .derivation import Explainer
from .reasons import Explanation, Reason, Verdict

_PREVIEWED_DECISIONS = 12


def of_value(explainer: Explainer, position: Position, question: str, expr: Expr, env: Env) -> Explanation:
    try:
        value = explainer.value(expr, position, env)
    except Secret as secret:
        return unknown(explainer, question, secret)
    if explainer.words.visibility.handles and explainer.evaluator.reads.of(expr).stack:
        # As in the log, a hidden piece that has acted takes the first handle of its stack.
        chosen = pieces_in(value, expr.type)
        explainer.words.visibility.name_by_place(position.facts[PLACES], lambda piece: (piece not in chosen, piece))
    reasons = explainer.facts(expr, position, env)
    summary = f"{question}{':' if expr.type.form is Form.TRUTH else ' is'} {explainer.words.shown(value, expr.type)}."
    summary = f"{summary} {Narrator(explainer.engine, explainer.words).meaning(value, expr.type, position)}".strip()
    if isinstance(expr, Read) and (expr.subject is None or expr.subject.type.form is not Form.PIECE):
        subject = explainer.value(expr.subject, position, env) if expr.subject else None
        reasons = explainer.changes(expr, subject) or reasons
    elif isinstance(expr, Read) and expr.subject and explainer.program.attributes[expr.attribute].column:
        reasons += explainer.as_if_now(expr, explainer.value(expr.subject, position, env), position)
    if isinstance(expr, Read) and len(reasons) == 1 and reasons[0].rule is None:
        if (rule := explainer.program.attributes[expr.attribute].rule) != NO_RULE:
            reasons = [reasons[0].model_copy(update={"rule": explainer.engine.rules[rule]})]
    if isinstance(expr, Call) and expr.type.is_collection:
        reasons[0] = reasons[0].model_copy(
            update={"reasons": tuple(r.model_copy(update={"minor": False}) for r in reasons[0].reasons)}
        )
    return _explanation(question, "value", summary, reasons, explainer.words.plain(value, expr.type))


def unknown(explainer: Explainer, question: str, secret: Secret) -> Explanation:
    return _explanation(question, "unknown", f"{question} is unknown.", [explainer.secret(secret)])


def of_action(explainer: Explainer, position: Position, text: str) -> Explanation:
    engine, text = explainer.engine, " ".join(text.split())
    try:
        said = engine.read(explainer.words, position, text)
        pending = engine.pending(position)
        if isinstance(pending, Prompt) and pending.position is not position and explainer.side in (None, pending.actor):
            position, seen = pending.position, explainer.evaluator.seen
            explainer = Explainer(
                engine, explainer.side, explainer.words.visibility.without_unseen(position), explainer.history
            )
            explainer.evaluator.seen = seen
        return _Judgement(explainer, position, text).of(said)
    except Malformed as error:
        return _explanation(text, "ambiguous" if isinstance(error, Ambiguous) else "malformed", str(error), [])
    except Secret as secret:
        pending = engine.pending(position)
        if isinstance(pending, Prompt) and pending.actor == explainer.side:
            summary = f"`{text}` is illegal: it names a piece that is hidden. Such a piece goes by its place, as HEX/2."
            return _explanation(text, "illegal", summary, [explainer.secret(secret)])
        return _explanation(text, "unknown", f"Whether `{text}` is legal is unknown.", [explainer.secret(secret)])


def of_candidate(explainer: Explainer, prompt: Prompt, offer: Offer) -> Explanation:
    """Why an offer has no legal instance, shown on the first that can be written down."""
    name, drafting = spaced(offer.action), prompt.drafting(offer)
    if not prompt.stands(offer):
        env = {"actor": prompt.actor}
        reason = explainer.clause("Offered only as allowed by", "forbids", offer.guard, prompt.position, env)
        return _explanation(name, "illegal", f"{name} is not on offer.", [reason])
    env, values = {"actor": prompt.actor}, list[Value]()
    for index, parameter in enumerate(drafting.action.parameters):
        domain = (
            range(len(explainer.program.board.labels))
            if parameter.mode is Mode.PATH
            else drafting.domain(parameter, env)
        )
        if not domain:
            return _explanation(name, "illegal", f"There is no {spaced(parameter.name)} to choose for {name}.", [])
        values.append(drafting.bound[index] if index < len(drafting.bound) else _simplest(parameter, min(domain), env))
        env[parameter.name] = values[-1]
    shown = (
        explainer.words.shown(v, p.type)
        for p, v in zip(drafting.action.parameters, values, strict=True)
        if p.mode is not Mode.PATH
    )
    return _Judgement(explainer, prompt.position, " ".join((name, *shown))).of(Reading(drafting.action, tuple(values)))


def _simplest(parameter: Parameter, member: Value, env: Env) -> Value:
    """A value for a parameter that is made of one member of its domain."""
    match parameter.mode:
        case Mode.ONE:
            return member
        case Mode.SET:
            return frozenset((member,))
        case Mode.EACH:
            return tuple((piece, member) for piece in env.get(parameter.over) or ())
        case Mode.PATH:
            return NamedPath(member)
        case _:
            assert_never(parameter.mode)


def _explanation(
    question: str, verdict: Verdict, summary: str, reasons: list[Reason], value: Value = None
) -> Explanation:
    return Explanation(question=question, verdict=verdict, summary=summary, value=value, reasons=distinct(reasons))


class _Judgement:
    """The verdict on one action.

    The side to act is always told whether an action is legal, so for it `judge` sees everything. The facts that are
    given as reasons are still only those that the side may see.
    """

    def __init__(self, explainer: Explainer, position: Position, text: str) -> None:
        self.explainer, self.engine, self.position, self.text = explainer, explainer.engine, position, text
        self.pending = self.engine.pending(position)
        self.judge: Evaluator = self.engine.fast
        if isinstance(self.pending, Prompt) and explainer.side not in (None, self.pending.actor):
            self.judge = explainer.evaluator
            self.pending = Prompt(self.judge, position, self.pending.decide)

    def of(self, said: Reading | Done | ChanceResult) -> Explanation:
        if (
            isinstance(self.pending, Chance)
            and isinstance(said, ChanceResult)
            and self.pending.into.type.form is Form.PIECE
        ):
            for piece in chances(self.engine.fast, self.position, self.pending):  # Even their handles would tell.
                self.explainer.words.visibility.check(piece, "id")
        answer = self.engine.admit(self.position, self.pending, said)
        if answer is None:
            summary = f"`{self.text}` is illegal."
            if isinstance(self.pending, Prompt) and self.explainer.side not in (None, self.pending.actor):
                summary += f" It is {self.explainer.words.shown(self.pending.actor, SIDE)} who is to act."
            return _explanation(self.text, "illegal", summary, self._against(said))
        return _explanation(self.text, "legal", f"`{self.text}` is legal.", self._for(answer))

    def _against(self, said: Reading | Done | ChanceResult) -> list[Reason]:
        explainer, pending = self.explainer, self.pending
        if pending is None:
            assert self.position.ending is not None
            over = explainer.fact(str(outcome(self.engine, self.position)).partition(" by rule")[0])
            return [explainer.fact("The game is over, by", self.position.ending.rule, [over], role="forbids")]
        if isinstance(pending, Chance) and isinstance(said, ChanceResult) and said.value is not None:
            possible = (
                explainer.words.token(v, pending.into.type) for v in chances(self.judge, self.position, pending)
            )
            facts = [explainer.fact(f"the result must be {listed(possible, 'or')}")]
            return [explainer.fact("Impossible under", pending.rule, facts, role="forbids", line=pending.span.line)]
        if not isinstance(said, Reading):
            return [timing.awaited(explainer, self.position, pending)]
        readings, obstacles = (said, *said.alike), list[Reason]()
        for one in readings:
            if isinstance(pending, Prompt) and (offers := [o for o in pending.offers if o.action == one.action.name]):
                fewest = min((self._obstacles(pending, offer, one) for offer in offers), key=len)
                obstacles += fewest
        if obstacles:
            return obstacles
        later = timing.when_allowed(explainer, self.position, pending, [one.action for one in readings])
        return [timing.awaited(explainer, self.position, pending), *later]

    def _obstacles(self, prompt: Prompt, offer: Offer, said: Reading) -> list[Reason]:
        explainer, drafting, action = self.explainer, prompt.drafting(offer), said.action
        env: Env = {"actor": prompt.actor}
        reasons: list[Reason] = []
        known = 0
        for index, (parameter, value) in enumerate(
            zip(action.parameters, with_bound(drafting, said.values), strict=True)
        ):
            if index < len(drafting.bound) and value != drafting.bound[index]:
                bound = explainer.words.shown(drafting.bound[index], parameter.type)
                only = f"the {spaced(parameter.name)} must be {bound}"
                reasons.append(explainer.fact("Forbidden by", offer.guard.rule, [explainer.fact(only)], role="forbids"))
            # Once something is wrong, later rules may be asked what play would never ask them.
            with suppress(Fault) if reasons else nullcontext():
                reasons += self._parameter(drafting, parameter, value, env)
            if parameter.name not in env:
                break
            known = index + 1
        banned: list[Reason] = []
        for ban in sorted((ban for ban in action.bans if ban.stage < known), key=lambda ban: ban.stage):
            with suppress(Fault) if reasons or banned else nullcontext():
                for inner in drafting.violations(ban, env):
                    banned.append(explainer.clause("Forbidden by", "forbids", ban.guard, self.position, inner))
        outside = len(list(takewhile(lambda reason: reason.rule is self.engine.rules[action.rule], reasons)))
        moot = "do not start from one place", "no place to start from"
        reasons = [r for r in reasons if not (banned and r.reasons and r.reasons[0].text.endswith(moot))]
        return _merged([*reasons[:outside], *banned, *reasons[outside:]]) or self._last_obstacle(drafting, offer, env)

    def _parameter(self, drafting: Drafting, parameter: Parameter, value: Value, env: Env) -> list[Reason]:
        """Put a value into `env`, and say what is wrong with it. A path that cannot be found is left out."""
        explainer = self.explainer
        if parameter.mode is Mode.PATH:
            if path := find_path(self.judge, self.position, parameter.trips, env, value):
                env[parameter.name] = path
                return []
            return paths.refusal(explainer, self.judge, self.position, parameter.trips, env, value)
        assert parameter.domain is not None
        before, env[parameter.name] = dict(env), value
        domain = drafting.domain(parameter, before)
        members = parameter.members(value)
        outside = [m for m in explainer.words.visibility.ordered(members, parameter.type) if m not in domain]
        facts = []
        for member in outside:
            try:
                facts.append(explainer.contains(member, parameter.domain, self.position, before))
            except Secret as secret:
                facts.append(explainer.secret(secret))
        if not facts:
            return []
        line = parameter.domain.span.line
        return [explainer.fact("Forbidden by", drafting.action.rule, facts, role="forbids", line=line)]

    def _last_obstacle(self, drafting: Drafting, offer: Offer, env: Env) -> list[Reason]:
        """The price, or a preference: these are asked only of an action that is otherwise legal."""
        explainer, action = self.explainer, drafting.action
        if (cost := drafting.cost(env)) > drafting.balance:
            assert isinstance(self.pending, Prompt)
            left = number_text(self.pending.balance)
            short = explainer.fact(f"it costs {number_text(cost)}, and only {left} is left")
            return [
                explainer.fact("Too dear, by", offer.guard.rule, [short], role="forbids", line=offer.guard.span.line)
            ]
        outranked = drafting.outranked(env)
        assert outranked is not None
        preference, best = outranked
        better = explainer.fact(
            f"`{written(explainer.words, action, best)}` is legal and is preferred",
            reasons=explainer.facts(preference.score, self.position, best),
        )
        facts = [*explainer.facts(preference.score, self.position, env), better]
        return [explainer.clause("Forbidden by", "forbids", preference.guard, self.position, env, *facts)]

    def _for(self, answer: Answer) -> list[Reason]:
        explainer, pending = self.explainer, self.pending
        assert pending is not None
        if not isinstance(answer, LegalAction):
            step = pending if isinstance(pending, Chance) else pending.decide
            return [explainer.fact("Offered by", step.rule, role="offers", line=step.span.line)]
        assert isinstance(pending, Prompt)
        offer, env, drafting = answer.offer, answer.env, pending.drafting(answer.offer)
        action = drafting.action
        owed = f"{number_text(pending.balance)} in {spaced(pending.decide.account)}"
        price = f"it pays {number_text(answer.cost)} of the {owed}"
        if pending.decide.at_least:
            price = f"it pays {number_text(answer.cost)}, and at least {owed} must be paid"
        prices = [explainer.fact(price)] if offer.price else []
        offered = explainer.clause("Offered by", "offers", offer.guard, self.position, env, *prices)
        reasons = [offered.model_copy(update={"text": f"Offered to {explainer.words.shown(pending.actor, SIDE)} by"})]
        if action.rule != offer.guard.rule:
            reasons.append(explainer.fact("Made under", action.rule, role="offers"))
        defeated = []
        for ban in (ban for ban in action.bans if ban.guard.exceptions):
            for inner in [{**env, ban.member: m} for m in sorted(env[ban.of])] if ban.member else [env]:
                if explainer.holds(ban.guard.condition, self.position, inner):
                    defeated.append(
                        explainer.clause("Would be forbidden by", "defeated", ban.guard, self.position, inner)
                    )
        reasons += _merged(defeated)
        for parameter in action.parameters:
            if parameter.mode is Mode.PATH:
                reasons += paths.approval(explainer, self.judge, self.position, env[parameter.name])
        return reasons + self._preview(answer) if action.odds_of else reasons

    def _preview(self, action: LegalAction) -> list[Reason]:
        """The figures that the action would fix, such as a battle's column, if every option on the way is declined."""
        happenings: list[Happening] = []
        explainer, depth, hidden = self.explainer, len(self.position.stack), []
        evaluator = explainer.evaluator if explainer.evaluator.has_secrets else self.engine.fast
        machine = Machine(evaluator, observer=happenings.append, scout=self.engine.fast)
        try:
            position = machine.answer(self.position, action)
            for _ in range(_PREVIEWED_DECISIONS):
                asked = self.engine.pending(position)
                if len(position.stack) <= depth or not isinstance(asked, Prompt) or asked.decide.must:
                    break
                position = machine.answer(position, Done())
        except Secret as secret:
            hidden.append(explainer.fact("What would follow is unknown", reasons=[explainer.secret(secret)]))
        reasons: list[Reason] = []
        for step, before, after in happenings:
            if len(after.stack) <= depth:
                return reasons
            if (
                isinstance(step, Store)
                and isinstance(step.into, Field)
                and not step.quiet
                and is_figure(step.into.type)
            ):
                text = f"The {spaced(step.into.key)} would be {explainer.phrases.shown(step.value, before, {})}"
                reasons.append(explainer.fact(text, step.rule, explainer.facts(step.value, before, {}), figure=True))
        return reasons + hidden


def _merged(reasons: list[Reason]) -> list[Reason]:
    """One entry for each clause, with the facts of every piece that it applies to."""
    merged: dict[object, Reason] = {}
    for reason in reasons:
        known = merged.setdefault(key := (reason.text, reason.rule, reason.line), reason)
        merged[key] = known.model_copy(update={"reasons": distinct([*known.reasons, *reason.reasons])})
    return list(merged.values())

"""Answering "why?": of an action, whether it is legal; of an expression, how it comes by its value."""

from __future__ import annotations

from contextlib import suppress
from typing import assert_never

from kwdsl_interpreter.actions.decisions import ChanceResult, Done, Prompt, chances
from kwdsl_interpreter.actions.notation import Ambiguous, Malformed, Reading
from kwdsl_interpreter.english import listed, spaced
from kwdsl_interpreter.errors import Secret
from kwdsl_interpreter.evaluator import Evaluator
from kwdsl_interpreter.ir.actions import Mode, Parameter
from kwdsl_interpreter.ir.expressions import NO_RULE, Call, Expr, Read
from kwdsl_interpreter.ir.instructions import Chance, Offer
from kwdsl_interpreter.ir.program import PLACES
from kwdsl_interpreter.ir.types import SIDE, Env, Form, Value
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.routes.paths import NamedPath
from kwdsl_interpreter.secrecy import pieces_in
from kwdsl_interpreter.views.view import outcome
from kwdsl_interpreter.views.wording import Narrator

from . import approvals, obstacles, timing
from .alternatives import Alternatives
from .base import distinct, led, secondary
from .derivation import Explainer, as_if_now, latest_changes
from .history import History
from .reasons import Explanation, Reason, Verdict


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
        reasons = latest_changes(explainer, expr, subject) or reasons
    elif isinstance(expr, Read) and expr.subject and explainer.program.attributes[expr.attribute].column:
        piece = explainer.value(expr.subject, position, env)
        # What befell a piece while it was hidden, or even when it was not, could tell which one it was.
        if piece not in explainer.words.visibility.hideable:
            reasons = latest_changes(explainer, expr, piece) or reasons
        reasons += as_if_now(explainer, expr, piece, position)
    if isinstance(expr, Read) and len(reasons) == 1 and reasons[0].rule is None and reasons[0].role != "modifies":
        if (rule := explainer.program.attributes[expr.attribute].rule) != NO_RULE:
            reasons = [reasons[0].model_copy(update={"rule": explainer.engine.rules[rule]})]
    if isinstance(expr, Call) and expr.type.is_collection:
        reasons[0] = reasons[0].model_copy(
            update={"reasons": tuple(r.model_copy(update={"minor": False}) for r in reasons[0].reasons)}
        )
    return _explanation(question, "value", summary, reasons, explainer.words.plain(value, expr.type))


def unknown(explainer: Explainer, question: str, secret: Secret) -> Explanation:
    return _explanation(question, "unknown", f"{question} is unknown.", [explainer.secret(secret)])


def of_action(
    explainer: Explainer, position: Position, text: str, past: History | None = None, *, advises: bool = False
) -> Explanation:
    """With the `past`, it can cite a decision that was passed over. If it `advises`, it looks for alternatives."""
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
        return _Judgement(explainer, position, text, past, advises=advises).of(said)
    except Malformed as error:
        return _explanation(text, "ambiguous" if isinstance(error, Ambiguous) else "malformed", str(error), [])
    except Secret as secret:
        pending = engine.pending(position)
        if isinstance(pending, Prompt) and pending.actor == explainer.side:
            summary = f"`{text}` is illegal: it names a piece that is hidden. Such a piece goes by its place, as HEX/2."
            return _explanation(text, "illegal", summary, [explainer.secret(secret)])
        return _explanation(text, "unknown", f"Whether `{text}` is legal is unknown.", [explainer.secret(secret)])


def not_on_offer(explainer: Explainer, position: Position, said: Reading) -> list[Reason]:
    """Why an action cannot be begun here. Any of its values may be left out."""
    try:
        return _Judgement(explainer, position, "").against(said)
    except Secret as secret:
        return [explainer.secret(secret)]


def of_played(explainer: Explainer, position: Position, text: str) -> Explanation:
    """For an action that another side went on to play here, given as the explainer's side has it in its log."""
    engine, pending = explainer.engine, explainer.engine.pending(position)
    assert pending is not None
    reasons = approvals.of_decision(explainer, position, pending)
    with suppress(Secret, Malformed):
        if isinstance(pending, Prompt) and isinstance(said := engine.read(explainer.words, position, text), Reading):
            reasons = approvals.of_played(explainer, Prompt(explainer.evaluator, position, pending.decide), said)
    hidden = [reason for reason in of_action(explainer, position, text).reasons if reason.role == "secret"]
    return _explanation(text, "legal", f"`{text}` was legal: it was played here.", [*reasons, *hidden])


def of_candidate(explainer: Explainer, prompt: Prompt, offer: Offer) -> Explanation:
    """Why an offer has no legal instance, shown on the first that can be written down."""
    name, drafting = spaced(offer.action), prompt.drafting(offer)
    if not prompt.stands(offer):
        env = {"actor": prompt.actor}
        reason = explainer.clause("Not allowed here, by", "forbids", offer.guard, prompt.position, env)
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

    def __init__(
        self, explainer: Explainer, position: Position, text: str, past: History | None = None, *, advises: bool = False
    ) -> None:
        self.past, self.advises = past, advises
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
                summary += f" It is for {self.explainer.words.shown(self.pending.actor, SIDE)} to act."
            refusal = _explanation(self.text, "illegal", summary, self.against(said))
            return refusal.model_copy(update={"alternatives": self._alternatives(said)})
        assert self.pending is not None
        reasons = approvals.approval(self.explainer, self.position, self.pending, answer)
        return _explanation(self.text, "legal", f"`{self.text}` is legal.", reasons)

    def _alternatives(self, said: Reading | Done | ChanceResult) -> tuple[str, ...]:
        """Only the side to act, and the referee, may know what is legal."""
        explainer, pending = self.explainer, self.pending
        if not (self.advises and isinstance(said, Reading) and isinstance(pending, Prompt)):
            return ()
        if explainer.side not in (None, pending.actor):
            return ()
        evaluator = explainer.evaluator if explainer.evaluator.has_secrets else self.engine.fast
        return tuple(Alternatives(pending, explainer.words, evaluator, said).texts())

    def against(self, said: Reading | Done | ChanceResult) -> list[Reason]:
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
        readings = (said, *said.alike)
        if isinstance(pending, Prompt) and (found := obstacles.against(explainer, pending, readings)):
            return found
        return self._untimely(pending, readings)

    def _untimely(self, pending: Prompt | Chance, readings: tuple[Reading, ...]) -> list[Reason]:
        """Of an action that is not on offer here."""
        explainer, when = self.explainer, timing.Timing(self.explainer, self.position, readings)
        awaited, withheld = timing.awaited(explainer, self.position, pending), when.withheld(pending)
        if ruled_out := when.ruled_out():
            return led([*ruled_out, awaited])
        if withheld:
            return led([*withheld, awaited])
        elsewhere = when.elsewhere(pending.actor if isinstance(pending, Prompt) else None)
        if self.past and (lapsed := obstacles.passed_over(explainer, readings, self.past)):
            return [*lapsed, awaited, *secondary(elsewhere)]
        return [*elsewhere, awaited]

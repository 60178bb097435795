"""The two questions that can be asked of a position, with what its history adds to the answers."""

from contextlib import suppress
from dataclasses import replace

from kwdsl_interpreter.actions.decisions import Done, Prompt
from kwdsl_interpreter.engine import Engine
from kwdsl_interpreter.english import capitalised
from kwdsl_interpreter.errors import Fault, NotYet, Secret
from kwdsl_interpreter.evaluator import read_field
from kwdsl_interpreter.ir.expressions import Expr, Field
from kwdsl_interpreter.ir.instructions import Store, Win
from kwdsl_interpreter.ir.types import Env
from kwdsl_interpreter.machine import DeadEnd, Happening, Machine
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.views.view import outcome
from kwdsl_interpreter.visibility import Visibility

from . import cards, verdicts
from .base import distinct
from .derivation import Explainer
from .episodes import depth_of_home, episode
from .history import History
from .reasons import Explanation

_DECLINED = 12
"""The most decisions that are declined to foresee a value."""


def explainer_at(engine: Engine, position: Position, side: str | None, history: History | None = None) -> Explainer:
    return Explainer(engine, side, Visibility.of(engine.fast, position, side), history)


def question_env(engine: Engine, position: Position) -> Env:
    pending = engine.pending(position)
    return {"actor": pending.actor if isinstance(pending, Prompt) else None}


def ask(
    engine: Engine,
    position: Position,
    side: str | None,
    text: str,
    expr: Expr,
    history: History | None,
    seen: set[int] | None = None,
) -> Explanation:
    """Raises `NotYet` if it reads a field with no value now or lately. `seen` collects the rules that apply."""
    env = question_env(engine, position)
    missing: NotYet | None = None
    if history and (unsettled := _unsettled(engine, position, side, text, expr, history)):
        return unsettled
    for moment, older in history.moments(engine.fast.reads, expr, position) if history else [(position, None)]:
        try:
            if isinstance(expr, Field):  # Most moments lack it, and this finds that out quickly.
                read_field(expr, moment)
            explainer = explainer_at(engine, moment, side, older)
            if missing and explainer.evaluator.is_out_of_sight():
                continue
            if seen is not None:
                explainer.evaluator.seen = seen
            found = verdicts.of_value(explainer, moment, text, expr, env)
            depth = depth_of_home(engine.program, expr, moment) if found.verdict == "value" else None
            if depth and history and older:
                told = episode(engine, side, moment, depth, older, history.action)
                return found.model_copy(update={"story": tuple(told)})
            return found
        except NotYet as error:
            missing = missing or error
    assert missing is not None
    raise missing


def _unsettled(
    engine: Engine, position: Position, side: str | None, text: str, expr: Expr, history: History
) -> Explanation | None:
    """The answer for a field that the occasion under way has yet to fix. An earlier occasion's value would mislead."""
    depth = depth_of_home(engine.program, expr, position) if isinstance(expr, Field) else None
    if not isinstance(expr, Field) or depth is None or _has_value(expr, position):
        return None
    home = list(position.frames())[-depth].names[0]
    name = explainer_at(engine, position, side).phrases.of_field(expr)
    summary = f"{capitalised(name)} of this {engine.program.title_of(home).removeprefix('the ')} is not settled yet."
    if isinstance(pending := engine.pending(position), Prompt) and not pending.decide.must:
        summary += " A decision comes first: play or suppose an answer to it, or `done` to decline."
    told = tuple(
        episode(
            engine, side, position, depth, replace(history, cut=len(history.happenings(history.action))), history.action
        )
    )
    with suppress(Secret, Fault):
        if foreseen := _if_declined(engine, position, side, expr):
            explainer, moment, fixing = foreseen
            value = explainer.phrases.shown(expr, moment.after, {})
            summary += f" If every option that is left is declined, it will be {value}."
            reasons = distinct(explainer.facts(fixing.value, moment.before, {}))
            return Explanation(question=text, verdict="unknown", summary=summary, story=told, reasons=reasons)
    return Explanation(question=text, verdict="unknown", summary=summary, story=told)


def _has_value(field: Field, position: Position) -> bool:
    with suppress(NotYet):
        read_field(field, position)
        return True
    return False


def _if_declined(
    engine: Engine, position: Position, side: str | None, field: Field
) -> tuple[Explainer, Happening, Store] | None:
    """The fixing of a field, if only optional decisions stand before it. It runs on what the side may know."""
    explainer, happenings = explainer_at(engine, position, side), list[Happening]()
    machine = Machine(explainer.evaluator, observer=happenings.append, scout=engine.fast)
    for _ in range(_DECLINED):
        pending = engine.pending(position)
        if not isinstance(pending, Prompt) or pending.decide.must:
            return None
        position = machine.answer(position, Done())
        for happening in happenings:
            step = happening.instruction
            if isinstance(step, Store) and isinstance(step.into, Field) and step.into.key == field.key:
                return explainer, happening, step
    return None


def ending(engine: Engine, position: Position, side: str | None, history: History | None) -> Explanation:
    """Why the game ended as it did."""
    found = outcome(engine, position)
    if found is None or position.ending is None:
        lines = cards.standing(explainer_at(engine, position, side), position)
        return Explanation(question="outcome", verdict="value", summary="The game is not over.", reasons=lines)
    explainer, facts = explainer_at(engine, position, side), []
    for (step, before, _), older in history.backwards() if history else ():
        if isinstance(step, Win):
            facts = explainer_at(engine, before, side, older).facts(step.because, before, {}) if step.because else []
            break
    reason = explainer.fact("By", position.ending.rule, facts, role="modifies")
    summary = f"{found.summary.partition(' by rule')[0]}."
    value = list(found.winners) if len(found.winners) > 1 else found.winner
    return Explanation(question="outcome", verdict="value", summary=summary, value=value, reasons=(reason,))


def dead_end(engine: Engine, error: DeadEnd) -> str:
    """Why each action that the decision offers fails."""
    pending = engine.pending(error.position)
    assert isinstance(pending, Prompt)
    explainer = explainer_at(engine, error.position, None)
    return "\n".join(str(verdicts.of_candidate(explainer, pending, offer)) for offer in pending.decide.offers)

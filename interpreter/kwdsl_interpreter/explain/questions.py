"""The two questions that can be asked of a position, with what its history adds to the answers."""

from kwdsl_interpreter.actions.decisions import Prompt
from kwdsl_interpreter.engine import Engine
from kwdsl_interpreter.errors import NotYet
from kwdsl_interpreter.evaluator import read_field
from kwdsl_interpreter.ir.expressions import Expr, Field
from kwdsl_interpreter.ir.instructions import Win
from kwdsl_interpreter.ir.types import Env
from kwdsl_interpreter.machine import DeadEnd
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.views.view import outcome
from kwdsl_interpreter.visibility import Visibility

from . import cards, verdicts
from .derivation import Explainer
from .history import History
from .reasons import Explanation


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
    for moment, older in history.moments(engine.fast.reads, expr, position) if history else [(position, None)]:
        try:
            if isinstance(expr, Field):  # Most moments lack it, and this finds that out quickly.
                read_field(expr, moment)
            explainer = explainer_at(engine, moment, side, older)
            if missing and explainer.evaluator.is_out_of_sight():
                continue
            explainer.evaluator.seen = set() if seen is None else seen
            return verdicts.of_value(explainer, moment, text, expr, env)
        except NotYet as error:
            missing = missing or error
    assert missing is not None
    raise missing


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
    return Explanation(question="outcome", verdict="value", summary=summary, value=found.winner, reasons=(reason,))


def dead_end(engine: Engine, error: DeadEnd) -> str:
    """Why each action that the decision offers fails."""
    pending = engine.pending(error.position)
    assert isinstance(pending, Prompt)
    explainer = explainer_at(engine, error.position, None)
    return "\n".join(str(verdicts.of_candidate(explainer, pending, offer)) for offer in pending.decide.offers)

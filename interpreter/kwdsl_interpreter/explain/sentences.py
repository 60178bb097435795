"""Why a sentence of the log was told: its rule, what led up to it, and its figures as they stood at that moment."""

from dataclasses import replace

from kwdsl_interpreter.engine import Engine
from kwdsl_interpreter.ir.instructions import Store, Win
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.views.story import Origin, story

from .base import is_figure, minor
from .episodes import episode
from .history import History
from .questions import explainer_at
from .reasons import Explanation, Reason

_LEADING_UP = 5
"""The most sentences that are given of what came before."""


def of_sentence(engine: Engine, start: Position, side: str | None, history: History, text: str) -> Explanation | None:
    """None unless the side's log has that sentence for the history's last action, which began at `start`."""
    told = story(engine, start, history.happenings(history.action), side, lambda count: replace(history, cut=count))
    for sentence, origin in zip(told.sentences, told.origins, strict=True):
        if text in sentence.questions:
            then = replace(history, cut=origin.happening)
            return Explanation(
                question=text,
                verdict="value",
                summary=text,
                story=_leading_up(engine, side, origin.position, then, text),
                reasons=(_reason(engine, side, origin, then),),
            )
    return None


def _reason(engine: Engine, side: str | None, origin: Origin, then: History) -> Reason:
    step, before, _ = then.happenings(then.action)[origin.happening]
    earlier = explainer_at(engine, before, side, then)
    facts: list[Reason] = []
    if not earlier.evaluator.is_out_of_sight():
        if isinstance(step, Store | Win) and step.because:
            facts += earlier.facts(step.because, before, {})
        if isinstance(step, Store):
            facts += earlier.facts(step.value, before, {})
        if origin.told:
            figures = (hole.expr for hole in origin.told.holes if is_figure(hole.expr.type))
            later = explainer_at(engine, origin.position, side, replace(then, cut=origin.happening + 1))
            told = later.facts_of_all(figures, origin.position, origin.told.env)
            facts += minor(told) if facts else told
    return earlier.fact("By", origin.rule, facts, role="modifies")


def _leading_up(engine: Engine, side: str | None, position: Position, then: History, text: str) -> tuple[str, ...]:
    """The sentences before it in the outermost action that is under way, such as a battle."""
    frames = list(position.frames())[::-1]
    depth = next((depth for depth, frame in enumerate(frames, 1) if "action" in frame.names), None)
    texts = episode(engine, side, position, depth, then, then.action) if depth else []
    return tuple(texts[: texts.index(text)][-_LEADING_UP:]) if text in texts else ()

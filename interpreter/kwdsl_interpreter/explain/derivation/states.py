"""How a state came by its value: its latest changes, and what the rule that sets it would give now."""

from contextlib import suppress
from dataclasses import replace

from kwdsl_interpreter.errors import Fault, Secret
from kwdsl_interpreter.explain.base import minor
from kwdsl_interpreter.explain.episodes import told
from kwdsl_interpreter.explain.history import History
from kwdsl_interpreter.explain.reasons import Reason
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir.dependencies import within
from kwdsl_interpreter.ir.instructions import Store
from kwdsl_interpreter.ir.program import PLACES, state_of
from kwdsl_interpreter.ir.types import TRUTH, Value
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.visibility import Visibility

from .explainer import Explainer

_CHANGES = 8


def latest_changes(explainer: Explainer, state: x.Read, subject: Value) -> list[Reason]:
    """The latest changes to a state, each with the rule that made it.

    They go back no further than the last moment at which the state was hidden.
    """
    attribute, found = explainer.program.attributes[state.attribute], list[Reason]()
    engine, side, column = explainer.engine, explainer.side, attribute.column

    def held(position: Position) -> Value:
        values = position.facts[column or PLACES]
        return values if state.subject is None else values[subject]

    named = replace(state, subject=x.Const(state.subject.type, state.span, subject) if state.subject else None)
    for (step, before, after), older in explainer.history.backwards() if explainer.history and column else ():
        if hider := _hider_at(explainer, state, subject, before, after):
            return [explainer.secret(hider), *found[::-1]] if found else []
        if (isinstance(step, Store) or (step is None and attribute.until)) and held(before) != held(after):
            then = Explainer(engine, side, Visibility.of(engine.fast, before, side), older)
            try:
                then.value(named, before, {}), then.value(named, after, {})
            except Secret:
                continue
            old, new = (then.words.shown(held(position), state.type) for position in (before, after))
            text = f"At action {older.number(older.action)}, {old} → {new} by"
            if step is None:
                until = explainer.occasion_title(attribute.until)
                ended = explainer.fact(f"it lasts only until the end of the {until}")
                found.append(explainer.fact(text, attribute.rule, [ended], role="modifies", figure=True))
                continue
            facts = [f for part in (step.because, step.value) if part for f in then.facts(part, before, {})]
            facts = [fact for fact in facts if fact.text != then.attribute(named, held(before), before, {}).text]
            # Where a rulebook has no sentences, the log only repeats the change.
            is_told = step.span.written.layer in explainer.program.storied_layers
            if is_told and (cause := _cause(explainer, older, len(before.stack))):
                facts = [explainer.fact(cause), *minor(facts)]
            if step.rule == x.NO_RULE:
                text, facts = f"{text} the referee's edit", []
            found.append(explainer.fact(text, step.rule, facts, role="modifies", line=step.span.line, figure=True))
            if len(found) >= _CHANGES:
                break
    return found[::-1]


def _cause(explainer: Explainer, older: History, depth: int) -> str:
    """What the log says of a change: its news, or else its first sentence, until the occasion that made it ends."""
    happenings, first = older.happenings(older.action), older.cut or 0
    ends = (index + 1 for index in range(first, len(happenings)) if len(happenings[index].after.stack) < depth)
    sentences = told(explainer.engine, explainer.side, older, first, next(ends, None))
    return next((one.text for one in sorted(sentences, key=lambda one: not one.news)), "")


def as_if_now(explainer: Explainer, state: x.Read, subject: Value, position: Position) -> list[Reason]:
    """For a piece's state that some rule works out by tracing a route, what that would give now."""
    if explainer.words.visibility.hides(subject, "place"):
        return []
    piece = x.Const(state.subject.type if state.subject else TRUTH, state.span, subject)
    stores = (step for block in explainer.program.blocks for step in block.code if isinstance(step, Store))
    for step in stores if explainer.program.board.is_hex(position.facts[PLACES][subject]) else ():
        if isinstance(step.into, x.Read) and step.into.attribute == state.attribute and step.into.subject:
            expr = x.substituted(step.value, step.into.subject, piece)
            reads = explainer.evaluator.reads.of(expr)
            if any(isinstance(part, x.Reaches) for part in within(explainer.program, expr)) and not reads.fields:
                with suppress(Fault, Secret):
                    text = f"Checked now, it would be {explainer.phrases.shown(expr, position, {})}, by"
                    facts = explainer.facts(expr, position, {})
                    return [explainer.fact(text, step.rule, facts, role="modifies", line=step.span.line)]
    return []


def _hider_at(explainer: Explainer, state: x.Read, subject: Value, *positions: Position) -> Secret | None:
    """What hides a state of the game or of a side at any of the positions."""
    attribute = explainer.program.attributes[state.attribute]
    name = state_of(subject, attribute.name) if attribute.owner == "side" else attribute.name
    if attribute.owner in ("", "side") and name in explainer.words.visibility.hideable.get(None, ()):
        for position in positions:
            visibility = Visibility.of(explainer.engine.fast, position, explainer.side, ())
            if (rule := visibility.hider([None], name)) is not None:
                return Secret(rule)
    return None

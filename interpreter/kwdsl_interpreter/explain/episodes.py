"""What the log told of the occasion that a value belongs to, such as the battle behind a result."""

from dataclasses import replace
from math import inf

from kwdsl_interpreter.engine import Engine
from kwdsl_interpreter.ir.dependencies import within
from kwdsl_interpreter.ir.expressions import Expr, Field
from kwdsl_interpreter.ir.program import Program
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.results import Sentence
from kwdsl_interpreter.views.story import story

from .history import History

_AFTERMATH = 2
"""Once so many sentences have followed the action that gave the value, no further action is told."""
_ACTIONS = 40
"""The most actions, each way, that an episode is followed for."""


def depth_of_home(program: Program, expr: Expr, position: Position) -> int | None:
    """How many frames are open in the innermost occasion whose fields an expression reads. A phase does not count."""
    fields = [part for part in within(program, expr) if isinstance(part, Field)]
    homes = {name for field in fields for name in field.among or (field.owner,)}
    frames = list(position.frames())
    for index, frame in enumerate(frames[:-1]):
        if not homes.isdisjoint(frame.names) and "phase" not in frame.names:
            return len(frames) - index
    return None


def episode(engine: Engine, side: str | None, position: Position, depth: int, then: History, last: int) -> list[str]:
    """The sentences of the occasion that is open at a depth, and of the action that it is part of.

    `then` is the history up to `position`, and the game goes on to the action `last`.
    """
    frames = list(position.frames())[::-1]
    actions = [index + 1 for index in range(max(0, depth - 3), depth) if "action" in frames[index].names]
    start, first = _opening(then, actions[-1] if actions else depth)
    texts, limit = list[str](), inf
    for action in range(start, min(last, then.action + _ACTIONS) + 1):
        happenings = then.happenings(action)
        later = range((then.cut or 0) if action == then.action else 0, len(happenings)) if action >= then.action else ()
        end = next((index + 1 for index in later if len(happenings[index].after.stack) < depth), None)
        texts += (one.text for one in told(engine, side, replace(then, action=action), first, end))
        if action == then.action:
            limit = len(texts) + _AFTERMATH
        if end is not None or len(texts) >= limit:
            break
        first = 0
    return texts


def told(engine: Engine, side: str | None, history: History, first: int, end: int | None) -> tuple[Sentence, ...]:
    """The sentences for some of the happenings of a history's last action."""
    happenings = history.happenings(history.action)[:end]
    if first >= len(happenings):
        return ()
    start = happenings[first].before
    return story(engine, start, happenings, side, lambda count: replace(history, cut=count), first).sentences


def _opening(history: History, depth: int) -> tuple[int, int]:
    """The action in which the frame at a depth opened, and the index of its first happening there."""
    for action in range(history.action, max(-1, history.action - _ACTIONS), -1):
        happenings = history.happenings(action)[: history.cut if action == history.action else None]
        if outside := [index for index, one in enumerate(happenings) if len(one.after.stack) < depth]:
            return action, outside[-1] + 1
        if history.depth_before(action) < depth:
            return action, 0
    return max(0, history.action - _ACTIONS), 0

"""What a search is for: how to tell that it has been met, and what stands in its way."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import suppress

from kwdsl.referee.turn import Turn
from kwdsl_interpreter.actions.decisions import Prompt
from kwdsl_interpreter.actions.notation import Malformed, Reader, Reading
from kwdsl_interpreter.errors import Secret
from kwdsl_interpreter.evaluator import Evaluator
from kwdsl_interpreter.explain.questions import explainer_at, question_env
from kwdsl_interpreter.ir.expressions import Expr
from kwdsl_interpreter.ir.types import Env, Value
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.routes.paths import NamedPath

from .leads import Lead, Stretch
from .obstacles import Obstacles
from .tracing import Scope


class Goal(ABC):
    actions: tuple[str, ...] = ()
    """The names of the actions that must be on offer, if any."""

    @abstractmethod
    def is_met(self, turn: Turn, stretch: Stretch | None) -> bool: ...

    @abstractmethod
    def leads(self, tracer: Obstacles, turn: Turn) -> Iterator[Lead]: ...


class Legal(Goal):
    """That `side` may play a text."""

    def __init__(self, text: str, said: Reading, viewer: str | None, side: str | None) -> None:
        self.text, self.said, self.viewer, self.side = text, said, viewer, side
        self.actions = tuple(one.action.name for one in (said, *said.alike))

    def _prompt(self, turn: Turn) -> Prompt | None:
        pending = turn.pending
        return pending if isinstance(pending, Prompt) and self.side in (None, pending.actor) else None

    def is_met(self, turn: Turn, stretch: Stretch | None) -> bool:
        if (prompt := self._prompt(turn)) is None:
            return False
        if stretch is None:
            return turn.legal_answer(self.text, self.viewer) is not None
        prompt = Prompt(_Stretched(turn.rules.engine.fast, stretch), turn.position, prompt.decide)
        way = NamedPath(stretch.places[-1], stretch.places[1:-1])
        return any(
            prompt.admit(one.action.name, [way if isinstance(value, NamedPath) else value for value in one.values])
            for one in (self.said, *self.said.alike)
        )

    def leads(self, tracer: Obstacles, turn: Turn) -> Iterator[Lead]:
        return tracer.against(self._prompt(turn), (self.said, *self.said.alike))


class Holds(Goal):
    """That a condition is true, or false, as far as the viewer can tell."""

    def __init__(self, expr: Expr, wanted: bool, viewer: str | None) -> None:
        self.expr, self.wanted, self.viewer = expr, wanted, viewer

    def is_met(self, turn: Turn, stretch: Stretch | None) -> bool:
        engine, position = turn.rules.engine, turn.position
        env = question_env(engine, position)
        if bool(engine.fast.value(self.expr, position, env)) != self.wanted:
            return False
        with suppress(Secret):
            return bool(explainer_at(engine, position, self.viewer).value(self.expr, position, env)) == self.wanted
        return False

    def leads(self, tracer: Obstacles, turn: Turn) -> Iterator[Lead]:
        scope = Scope(turn.position, question_env(turn.rules.engine, turn.position))
        return tracer.making(self.expr, scope, self.wanted)


def reading_of(turn: Turn, text: str, viewer: str | None) -> Reading | None:
    """With every action that is worded alike, whether or not it is on offer now."""
    words = turn.words(viewer)
    with suppress(Malformed, Secret):
        if isinstance(said := turn.rules.engine.read(words, turn.position, text), Reading):
            with suppress(Malformed):
                first = Reader(words, turn.position.facts).read(text, ())
                others = (one._replace(alike=()) for one in (*said.alike, first, *first.alike))
                alike = {one.action: one for one in others if one.action is not said.action}
                said = said._replace(alike=tuple(alike.values()))
            return said
    return None


class _Stretched(Evaluator):
    """The rules with one route's allowance raised. No edit can do that, so this is how such a way is tried."""

    def __init__(self, fast: Evaluator, stretch: Stretch) -> None:
        super().__init__(fast.program)
        self.reads, self._fast, self._stretch = fast.reads, fast, stretch

    def value(self, expr: Expr, position: Position, env: Env) -> Value:
        value = self._fast.value(expr, position, env)
        return value + self._stretch.more if expr is self._stretch.route.budget and value is not None else value

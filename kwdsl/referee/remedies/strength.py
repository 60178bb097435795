"""How strong an attack is, read from the rules as they run up to the dice."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import NamedTuple

from kwdsl.referee.forecast.assumptions import arbitrary, evident
from kwdsl.referee.forecast.branches import Taken
from kwdsl.referee.forecast.modifiers import modifiers_of
from kwdsl.referee.forecast.results import Modifier
from kwdsl.referee.turn import Turn
from kwdsl_interpreter.actions.battles import Battle, battle_of, odds_lines
from kwdsl_interpreter.actions.decisions import Answer, ChanceResult, Prompt
from kwdsl_interpreter.errors import Fault, Secret
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir.instructions import Store
from kwdsl_interpreter.ir.types import Form, Value
from kwdsl_interpreter.ir.wording import Hole, Remark
from kwdsl_interpreter.machine import Happening, Machine
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.views.wording import FAILED, Narrator, Told

from .tracing import Scope

_STEPS = 30
"""The most decisions and dice that are passed on the way to a result."""


class Strength(NamedTuple):
    rank: Value
    """The index of the column, further right being better. With no column, the result of middling dice."""
    key: Value
    """What falls in the column, such as the ratio. It tells attacks of one rank apart."""
    column: x.Column | None
    heading: tuple[Told, ...]
    """The rulebook's `odds` lines, as they stand before the dice."""
    figures: tuple[Value, ...]
    """The numbers of the first of those lines, even if it cannot be told whole. Each that is unknown is None."""
    hidden_by: int | None
    """The rule that keeps the viewer from knowing the rank."""
    fixed: dict[str, tuple[x.Expr, Scope]]
    """How each field of the battle was worked out."""
    deciding: tuple[x.Expr, Scope]
    """What the rank was worked out from."""
    pauses: tuple[tuple[tuple[str, ...], Turn], ...]
    """Each decision that was passed on the way, with the answers that lead up to it."""
    modifiers: Callable[[], list[Modifier]]
    """Finds those behind the `heading`, which takes longer than all the rest."""


def strength(turn: Turn, text: str, viewer: str | None) -> Strength | None:
    """None if the text is illegal, or has neither a column nor a number for its result."""
    answer = turn.legal_answer(text, viewer)
    battle = answer and battle_of(turn.rules.program, turn.position, answer)
    if answer is None or not battle or battle.is_decided:
        return None
    return _Run(turn, viewer, battle).followed(answer, text)


class _Run:
    """Every option on the way is declined, and every die shows its middle face."""

    def __init__(self, turn: Turn, viewer: str | None, battle: Battle) -> None:
        self.turn, self.engine, self.battle, self.words = turn, turn.rules.engine, battle, turn.words(viewer)
        self.narrator = Narrator(self.engine, self.words)
        self.viewer, self.happenings = viewer, list[Happening]()

    def followed(self, answer: Answer, text: str) -> Strength | None:
        machine = Machine(self.engine.fast, observer=self.happenings.append, scout=self.engine.fast)
        turn, texts, pauses = self.turn, [text], list[tuple[tuple[str, ...], Turn]]()
        before_dice: Turn | None = None
        for _ in range(_STEPS):
            turn = Turn(turn.rules, machine.answer(turn.position, answer))
            if found := self._ranked(before_dice or turn, tuple(pauses)):
                return found
            pending = turn.pending
            if pending is None or len(turn.position.stack) <= self.battle.depth:
                return None
            if isinstance(pending, Prompt):
                pauses += [(tuple(texts), turn)] if before_dice is None else []
                engine, words = self.engine, self.words
                assumed = evident(engine, words, pending, turn.position, ()) or arbitrary(engine, words, pending, ())
                if assumed is None:
                    return None
                answer = assumed.answer
            else:
                before_dice = before_dice or turn
                results: list[ChanceResult] = list(turn.chances())
                answer = results[len(results) // 2]
            texts.append(turn.text(answer, self.words))
        return None

    def _lines(self, position: Position) -> list[Remark]:
        frames = list(position.frames())[::-1][self.battle.depth :]
        return [remark for frame in frames for remark in odds_lines(self.engine.program, frame.block)]

    def _heading(self, position: Position) -> Iterator[Told]:
        """The lines that have a figure of their own. One with none is a short form, or tells of a result."""
        figures = set[str]()
        for told in (told for remark in self._lines(position) for told in self.narrator.told(remark, position, {})):
            if told and None not in told.values and not told.text.startswith(FAILED):
                if fresh := {hole.source for hole in told.holes} - figures:
                    figures |= fresh
                    yield told

    def _figures(self, position: Position) -> Iterator[Value]:
        for hole in (part for remark in self._lines(position)[:1] for part in remark.parts if isinstance(part, Hole)):
            if hole.expr.type.form is Form.NUMBER and not x.free_names(hole.expr):
                try:
                    yield self.narrator.evaluator.value(hole.expr, position, {})
                except (Secret, Fault):
                    yield None

    def _ranked(self, before_dice: Turn, pauses: tuple[tuple[tuple[str, ...], Turn], ...]) -> Strength | None:
        fixed: dict[str, tuple[x.Expr, Scope]] = {}
        for step, before, _ in self.happenings:
            if not (isinstance(step, Store) and isinstance(step.into, x.Field)) or step.quiet:
                continue
            value, scope = step.value, Scope(before, {})
            fixed.setdefault(step.into.key, (value, scope))
            column = value if isinstance(value, x.Column) else None
            if column or (step.into.key == self.battle.result and value.type.form is Form.NUMBER):
                rank = self.engine.fast.value(value, before, {})
                key = self.engine.fast.value(column.key, before, {}) if column else rank
                heading, figures = (
                    tuple(self._heading(before_dice.position)),
                    tuple(self._figures(before_dice.position)),
                )
                hider, modifiers = self._hider(fixed), cache(partial(self._modifiers, heading, before_dice.position))
                return Strength(rank, key, column, heading, figures, hider, fixed, (value, scope), pauses, modifiers)
        return None

    def _modifiers(self, heading: tuple[Told, ...], position: Position) -> list[Modifier]:
        lines = (Taken(told, position, tuple(self.happenings)) for told in heading)
        return [modifier for line in lines for modifier in modifiers_of(self.narrator, self.viewer, line)]

    def _hider(self, fixed: dict[str, tuple[x.Expr, Scope]]) -> int | None:
        """A field that holds pieces tells nothing until a figure is worked out from it."""
        try:
            for expr, scope in fixed.values():
                if expr.type.form in (Form.NUMBER, Form.COLUMN):
                    self.narrator.evaluator.value(expr, scope.position, {})
        except Secret as secret:
            return secret.rule
        return None

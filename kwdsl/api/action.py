"""A legal action as a caller holds it."""

from __future__ import annotations

import weakref
from dataclasses import dataclass, field

from kwdsl.referee.turn import Turn
from kwdsl_interpreter.actions.decisions import Answer, LegalAction
from kwdsl_interpreter.frozen import FrozenDict

_Admission = tuple[weakref.ref[Turn], Answer]
"""An answer, and the turn at which it is legal. The reference is weak, so that an action keeps no position alive."""


class _Admitted:
    """Gives `Action` a slot that is not one of its fields, and so is never compared, shown, copied or pickled."""

    __slots__ = ("_admission",)
    _admission: _Admission | None


@dataclass(frozen=True, init=False)
class Action(_Admitted):
    """A legal action. Its text is what a person types, and is all that `State.apply` needs of it."""

    text: str
    name: str = field(compare=False)
    """The rulebook's name for it, or done, roll or draw."""
    free: bool = field(default=False, compare=False)
    """Whether it returns to the same decision at no cost."""

    def __init__(self, text: str, name: str, free: bool = False, admission: _Admission | None = None) -> None:
        object.__setattr__(self, "__dict__", FrozenDict(text=text, name=name, free=free))
        object.__setattr__(self, "_admission", admission)

    def __reduce__(self) -> tuple[object, ...]:
        return Action, (self.text, self.name, self.free)

    def __str__(self) -> str:
        return self.text


def action_for(answer: Answer, text: str, admission: _Admission | None = None) -> Action:
    if isinstance(answer, LegalAction):
        return Action(text, answer.offer.action, answer.offer.is_free, admission)
    return Action(text, text.split()[0], False, admission)


def chosen_action(turn: Turn, answer: Answer) -> Action:
    """The action for a legal answer that is about to be played. Applying it at that very turn skips the parsing."""
    return action_for(answer, turn.text(answer), (weakref.ref(turn), answer))


def answer_for(turn: Turn, action: Action | str) -> Answer:
    """What an action or its text means at a turn. Raises `IllegalAction`."""
    if isinstance(action, Action) and (admission := action._admission) and admission[0]() is turn:  # noqa: SLF001
        return admission[1]
    return turn.admit(str(action))

"""A legal action as a caller holds it."""

from __future__ import annotations

import weakref
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from kwdsl.referee.rules import CompiledRules
from kwdsl.referee.turn import Turn
from kwdsl_interpreter.actions.decisions import Answer, LegalAction
from kwdsl_interpreter.frozen import FrozenDict
from kwdsl_interpreter.position import Position

_Admission = tuple[weakref.ref[Turn], Answer, CompiledRules | None, Position | None]
"""The turn at which an answer is legal, and the answer; and until its text is written, what that needs."""


class _Admitted:
    """Gives `Action` a slot that is not one of its fields, and so is never compared, shown, copied or pickled."""

    __slots__ = ("__weakref__", "_admission")
    _admission: _Admission | None


@dataclass(frozen=True, init=False, slots=True)
class Action(_Admitted):
    """A legal action. Its text is what a person types, and is all that `State.apply` needs of it."""

    text: str
    name: str = field(compare=False)
    """The rulebook's name for it, or done, roll or draw."""
    free: bool = field(default=False, compare=False)
    """Whether it returns to the same decision at no cost."""

    def __init__(self, text: str, name: str, free: bool = False, admission: _Admission | None = None) -> None:
        for slot, value in ("text", text), ("name", name), ("free", free), ("_admission", admission):
            object.__setattr__(self, slot, value)

    def __reduce__(self) -> tuple[object, ...]:
        return Action, (self.text, self.name, self.free)

    def __str__(self) -> str:
        return self.text

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            """A sampled action has no fields until they are read, since a playout never reads them."""
            if name == "__dict__":
                return FrozenDict(text=self.text, name=self.name, free=self.free)
            if name in ("text", "name", "free"):
                _fill(self, name)
            return object.__getattribute__(self, name)


_ADMISSION: Any = vars(_Admitted)["_admission"]
_admit, _admission_of, _allocate = _ADMISSION.__set__, _ADMISSION.__get__, object.__new__


def _fill(action: Action, wanted: str) -> None:
    turn, answer, rules, position = _admission_of(action)
    if wanted != "text" and isinstance(answer, LegalAction):
        fields = {"name": answer.offer.action, "free": answer.offer.is_free}
    elif rules:  # Otherwise another thread has just written them.
        fields = vars(action_for(answer, (turn() or Turn(rules, position)).text(answer)))
        fields = {**fields, "_admission": (turn, answer, None, None)}
    else:
        fields = {}
    for slot, value in fields.items():
        object.__setattr__(action, slot, value)


def action_for(answer: Answer, text: str) -> Action:
    if isinstance(answer, LegalAction):
        return Action(text, answer.offer.action, answer.offer.is_free)
    return Action(text, text.split()[0])


def chosen_action(turn: Turn, answer: Answer) -> Action:
    """The action for a legal answer that is about to be played. Applying it at that very turn skips the parsing."""
    action = _allocate(Action)
    _admit(action, (weakref.ref(turn), answer, turn.rules, turn.position))
    return action


def answer_for(turn: Turn, action: Action | str) -> Answer:
    """What an action or its text means at a turn. Raises `IllegalAction`."""
    if isinstance(action, Action) and (admission := _admission_of(action)) and admission[0]() is turn:
        return admission[1]  # type: ignore[no-any-return]
    return turn.admit(str(action))

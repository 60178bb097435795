"""A position as the side to act knows it, which is all that a bot of one's own is given."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from random import Random

from kwdsl.compiler.diagnostics import RulebookError
from kwdsl.referee.errors import UsageError
from kwdsl.referee.forecast.results import Odds
from kwdsl_interpreter.explain.reasons import Explanation
from kwdsl_interpreter.results import Choice, View

from .action import Action
from .immutable import Immutable
from .state import State, turn_of

_SAMPLES = 20
"""How many actions are sampled among the stand-ins before one is picked from the list."""
_PICKED_FROM = 1000


class Seat(Immutable):
    """Every answer is the same in any two games that differ only in what `side` may not know."""

    __slots__ = ("_state", "_veiled", "side")
    _state: State
    _veiled: State | None
    side: str
    _REFUSAL = "A seat cannot be changed."

    def __init__(self, state: State, side: str) -> None:
        object.__setattr__(self, "_state", state)
        object.__setattr__(self, "_veiled", None)
        object.__setattr__(self, "side", side)

    @classmethod
    def at(cls, state: State) -> Seat:
        """The seat of the side to act. Raises `UsageError` if no side is."""
        if state.actor in (None, "chance"):
            raise UsageError("No side has a decision to make here.")
        return cls(state, str(state.actor))

    def __reduce__(self) -> tuple[object, ...]:
        return Seat, (self._state, self.side)

    def __repr__(self) -> str:
        return f"<Seat of {self.side} in {' > '.join(self._state.phase)}>"

    def _known(self) -> State:
        """The state with stand-ins for the secrets; or the state itself, if nothing can be hidden from the side."""
        from kwdsl.referee.guessing.veiling import veiled

        if (known := self._veiled) is None:
            turn = turn_of(self._state)
            with turn.rules.running:
                found = veiled(turn, self.side)
            known = self._state if found is turn else State(found)
            object.__setattr__(self, "_veiled", known)
        return known

    def view(self) -> View:
        return self._state.view(self.side)

    def choices(self, text: str = "") -> list[Choice]:
        """What may come next in a half-built action."""
        return self._state.choices(text, self.side)

    def why(self, question: Action | str) -> Explanation:
        """Whether an action is legal, or the value of an expression."""
        return self._state.why(question, self.side)

    def odds(self, action: Action | str, of: str | None = None, assuming: Sequence[Action | str] = ()) -> Odds:
        """The exact chances of what may come of an action; or, with `of`, of each value of that expression."""
        return self._state.odds(action, of, assuming, self.side)

    def actions(self) -> Iterator[Action]:
        """The legal actions, lazily. A move is listed once for each hex where it can end."""
        if (known := self._known()) is self._state:
            yield from known.actions()
            return
        # The true position lists hidden pieces in the order of their ids, so the order is taken from the stand-ins.
        listed, is_legal = set(), turn_of(self._state).is_legal
        with suppress(RulebookError):
            for action in known.actions():
                if action not in listed and is_legal(action.text):
                    listed.add(action)
                    yield action
        yield from sorted(set(self._state.actions()) - listed, key=str)

    def sample(self, random: Random) -> Action:
        """One legal action, without listing them all."""
        if (known := self._known()) is self._state:
            return known.sample(random)
        with suppress(RulebookError):  # The stand-ins may leave no legal action.
            for _ in range(_SAMPLES):
                if turn_of(self._state).is_legal((action := known.sample(random)).text):
                    return action
        return random.choice(list(islice(self.actions(), _PICKED_FROM)))

    def guess(self, random: Random) -> State:
        """A whole state that fits what the side knows, with the secrets drawn at random. It can be played on."""
        from kwdsl.referee.guessing.drawing import drawn

        known = turn_of(self._known())
        with known.rules.running:
            return State(drawn(known, random))

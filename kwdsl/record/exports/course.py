"""The position that is exported, and the way that the game came to it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kwdsl.record.entries import Edit
from kwdsl.record.playthrough import Playthrough
from kwdsl.referee.supposing import supposed
from kwdsl.referee.turn import Turn
from kwdsl_interpreter.explain.history import LOOK_BACK
from kwdsl_interpreter.explain.reasons import Explanation
from kwdsl_interpreter.machine import Happening


class Move(NamedTuple):
    before: Turn
    action: str
    """As the referee would type it, with every piece under its own name."""


class Course:
    """A game up to the position after `at` actions, and then whatever is supposed, as `side` asks about it."""

    def __init__(
        self, game: Playthrough, at: int | None, side: str | None, suppositions: Sequence[str], *, force: bool
    ) -> None:
        self.game, self.count, self.suppositions = game, game.checked_count(at), tuple(suppositions)
        self.side = side or game.viewer(self.count)
        start = game.turn_at(self.count)
        self.viewer = start.viewer(self.side)
        self.supposed = supposed(start, self.suppositions, self.viewer, force=force)
        self.turn = self.supposed.turn

    def why(self, question: str) -> Explanation:
        if self.suppositions:
            return self.game.why_supposing(question, self.count, self.side, self.supposed)
        return self.game.why(question, self.count, self.side)

    def moves(self) -> Iterator[Move]:
        """The actions since the last edit, latest first."""
        for step, text in zip(reversed(self.supposed.steps), reversed(self.suppositions), strict=False):
            if (answer := step.before.legal_answer(text, None)) is None:
                return
            yield Move(step.before, step.before.text(answer, step.before.words(None)))
        for count in reversed(range(self.count)):
            if isinstance(text := self.game.actions[count], Edit):
                return
            turn = self.game.turn_at(count)
            yield Move(turn, turn.text(turn.admit(text), turn.words(None)))

    def happenings(self) -> Iterator[Happening]:
        """Latest first."""
        for step in reversed(self.supposed.steps):
            yield from reversed(step.happenings)
        for number in range(self.count, max(-1, self.count - LOOK_BACK), -1):
            yield from reversed(self.game.happenings(number))

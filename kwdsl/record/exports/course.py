"""The position that is exported, and the way that the game came to it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from kwdsl.record.entries import Edit
from kwdsl.record.playthrough import Playthrough
from kwdsl.referee.edits import breaches
from kwdsl.referee.errors import IllegalAction, UsageError
from kwdsl.referee.forecast.results import Odds
from kwdsl.referee.supposing import supposed
from kwdsl.referee.turn import Turn
from kwdsl_interpreter.explain.history import LOOK_BACK
from kwdsl_interpreter.explain.reasons import Explanation
from kwdsl_interpreter.machine import Happening
from kwdsl_interpreter.results import View


class Move(NamedTuple):
    before: Turn
    action: str
    """As the referee would type it, with every piece under its own name."""


def _move(turn: Turn, text: str) -> Move:
    return Move(turn, turn.text(turn.admit(text), turn.words(None)))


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
            return self.game.why_supposing(question, self.count, self.supposed.chooser, self.supposed)
        return self.game.why(question, self.count, self.side)

    def odds(self, action: str) -> Odds | None:
        """None if the action has none, or the side may not be told whether it is legal."""
        from kwdsl.referee import ahead

        viewer = self.turn.viewer(self.supposed.chooser) if self.suppositions else self.viewer
        with suppress(UsageError, IllegalAction):
            return ahead.odds(self.turn, action, None, (), viewer)
        return None

    def view(self) -> View:
        return self.supposed.view() if self.suppositions else self.turn.view(self.viewer)

    def warnings(self) -> list[str]:
        """What is taken for granted in the suppositions, and each invariant that the side can know to be broken."""
        is_plain = not self.turn.position.veil
        return list(dict.fromkeys([*self.supposed.warnings(), *(breaches(self.turn, self.viewer) if is_plain else ())]))

    def moves(self) -> Iterator[Move]:
        """The actions since the last edit, latest first."""
        for step in reversed(self.supposed.steps):
            if step.statements is not None:
                return
            yield _move(step.before, step.text)
        for count in reversed(range(self.count)):
            if isinstance(text := self.game.actions[count], Edit):
                return
            yield _move(self.game.turn_at(count), text)

    def happenings(self) -> Iterator[Happening]:
        """Latest first."""
        for step in reversed(self.supposed.steps):
            yield from reversed(step.happenings)
        for number in range(self.count, max(-1, self.count - LOOK_BACK), -1):
            yield from reversed(self.game.happenings(number))

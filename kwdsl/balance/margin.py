"""By how much a side won or lost, for telling apart two games that had the same winner."""

from typing import NamedTuple

from kwdsl.api.rulebook import Rulebook, rules_of
from kwdsl.api.state import State, turn_of
from kwdsl.referee.errors import UsageError
from kwdsl.referee.rules import one_of
from kwdsl_interpreter.ir.types import NUMBER

_FORM = 'Name a side and a number that it wants to be high, as in --margin "red=red.score - blue.score".'


class Margin(NamedTuple):
    side: str
    expression: str
    """A number that the side wants to be high."""

    def at(self, state: State) -> float | None:
        """As the referee sees it."""
        turn = turn_of(state)
        with turn.rules.running:
            found = turn.rules.engine.fast.value(turn.rules.question(self.expression), turn.position, {})
        return None if found is None else float(found)


def margin_of(book: Rulebook, given: str) -> Margin:
    """Reads SIDE=EXPRESSION."""
    side, _, expression = (part.strip() for part in given.partition("="))
    if not expression:
        raise UsageError(f"{given!r} is not a margin. {_FORM}")
    side = one_of("side", side, list(book.sides))
    if rules_of(book).question(expression).type != NUMBER:
        raise UsageError(f"The margin `{expression}` is not a number. {_FORM}")
    return Margin(side, " ".join(expression.split()))

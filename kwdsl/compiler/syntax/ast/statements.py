"""The syntax of statements: what the sequence, procedures, actions and handlers do."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from enum import Enum
from typing import assert_never

from .base import Dice, Identifier, Node, Number, String, node
from .expressions import Expression, Invocation


class Placing(Enum):
    PLACE_IN = "place in"
    PLACE_ON = "place on"
    MOVE_TO = "move to"
    MOVE_ALONG = "move along"


@node
class PhaseStatement(Node):
    """`phase "Combat Phase"` and its block"""

    title: String
    body: Body

    @property
    def occasion(self) -> str:
        """A phase goes by its title in lower case, as in combat_phase."""
        return "_".join("".join(c if c.isalnum() else " " for c in self.title.text.casefold()).split())


@node
class StepStatement(Node):
    """`step retreats` and its block"""

    name: Identifier
    body: Body

    @property
    def occasion(self) -> str:
        return self.name.text


@node
class ForLoop(Node):
    """`for unit in attackers where …` and its block"""

    variable: Identifier
    items: Expression
    condition: Expression | None
    body: Body


@node
class RepeatLoop(Node):
    """`repeat until …` and its block"""

    condition: Expression
    body: Body


@node
class IfStatement(Node):
    """`if …` and its block"""

    condition: Expression
    body: Body


@node
class Otherwise(Node):
    """`otherwise` and its block. It belongs to the statement before it."""

    body: Body


@node
class DecideStatement(Node):
    """`red may move or attack repeatedly`"""

    side: Expression
    must: bool
    actions: tuple[Invocation, ...]
    repeatedly: bool


class Payment(Enum):
    SPEND = "may spend"
    PAY = "must pay"
    PAY_AT_LEAST = "must pay at least"


@node
class PayStatement(Node):
    """`red must pay 2 losses`, `red must pay at least 3 points`, or `red may spend 2 replacements`"""

    side: Expression
    payment: Payment
    amount: Expression
    account: Identifier

    @property
    def must(self) -> bool:
        return self.payment is not Payment.SPEND


@node
class RollStatement(Node):
    """`roll die on d10 from 0`"""

    variable: Identifier
    dice: Dice
    lowest: Number | None


@node
class DrawStatement(Node):
    """`draw chit from cup.chits`"""

    variable: Identifier
    pool: Expression


@node
class EndStatement(Node):
    """`end combat_phase`"""

    occasion: Identifier


@node
class CancelStatement(Node):
    """`cancel move or attack`"""

    occasions: tuple[Identifier, ...]


@node
class WinStatement(Node):
    """`red wins`"""

    side: Expression


@node
class DoStatement(Node):
    """`do eliminate(unit)`"""

    call: Invocation


@node
class FixStatement(Node):
    """`fix odds = …`"""

    variable: Identifier
    value: Expression


@node
class SetStatement(Node):
    """`set unit.steps to 1`"""

    target: Expression
    value: Expression


@node
class PieceList(Node):
    """`r1, r2, attackers`"""

    members: tuple[Expression, ...]


@node
class PlaceStatement(Node):
    """`place unit in 0304`, or another of the ways of `Placing`"""

    placing: Placing
    pieces: PieceList
    destination: Expression


@node
class ExchangeStatement(Node):
    """`exchange division for brigades keeping fatigue, orders`"""

    old: Expression
    new: Expression
    kept: tuple[Identifier, ...]


@node
class RevealStatement(Node):
    """`reveal defenders until end of attack`"""

    pieces: PieceList
    until: Identifier


@node
class NoteStatement(Node):
    """`note that Able did move this phase`"""

    deed: Expression


Effect = DoStatement | FixStatement | SetStatement | PlaceStatement | RevealStatement | NoteStatement
"""The statements that may also stand in an example."""
Compound = PhaseStatement | StepStatement | ForLoop | RepeatLoop | IfStatement | Otherwise
"""The statements that have a block."""
Statement = (
    Effect
    | Compound
    | DecideStatement
    | PayStatement
    | RollStatement
    | DrawStatement
    | EndStatement
    | CancelStatement
    | WinStatement
    | ExchangeStatement
)
Body = tuple[Statement, ...]


def body_of(statement: Statement) -> Body:
    """The block of a statement, which is empty if it has none."""
    match statement:
        case PhaseStatement() | StepStatement() | ForLoop() | RepeatLoop() | IfStatement() | Otherwise():
            return statement.body
        case DoStatement() | FixStatement() | SetStatement() | PlaceStatement() | RevealStatement():
            return ()
        case DecideStatement() | PayStatement() | RollStatement() | DrawStatement():
            return ()
        case EndStatement() | CancelStatement() | WinStatement() | NoteStatement() | ExchangeStatement():
            return ()
        case _:
            assert_never(statement)


def statements_in(body: Iterable[Statement]) -> Iterator[Statement]:
    """The statements of a block and of the blocks inside it, in the order in which they are written."""
    for statement in body:
        yield statement
        if inner := body_of(statement):
            yield from statements_in(inner)

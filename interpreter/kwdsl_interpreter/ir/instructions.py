"""The instructions of a block. A frame's `pc` indexes them, which is what makes the control stack data."""

from __future__ import annotations

from enum import StrEnum

from kwdsl_interpreter.errors import Span
from kwdsl_interpreter.frozen import record

from .expressions import Expr, Field, Guard, Read, Tally


@record
class _Node:
    rule: int
    span: Span


@record
class Jump(_Node):
    """Go to `target`, unless `unless` is given and holds."""

    target: int
    unless: Expr | None = None


@record
class Instead(_Node):
    """Go to the target of the one guard that applies, if any does."""

    guards: tuple[Guard, ...]
    targets: tuple[int, ...]


@record
class Next(_Node):
    """Move the first of the list `rest` into `variable`, or go to `target` when none is left."""

    variable: Field | Read
    rest: Field
    target: int


@record
class Open(_Node):
    """Push a frame for an occasion, with `args` as its parameters."""

    block: int
    args: tuple[Expr, ...]


@record
class Commit(_Node):
    """The occasion's `before` handlers are over, and it counts as done."""


@record
class ResetSnapshots(_Node):
    """Ends a `begin at` block: every open occasion takes the present facts as those that it started with."""


@record
class End(_Node):
    """Cut the innermost `occasion` short. Its `after` handlers still run."""

    occasion: str


@record
class Cancel(_Node):
    """Mark the innermost of these occasions, which must still be in its `before` handlers."""

    occasions: tuple[str, ...]


@record
class Abandon(_Node):
    """Leave the occasion at once if it has been cancelled."""


@record
class Store(_Node):
    """Write a field or a fact. A set as the subject of a `Read` writes all its members.

    A `quiet` one is the compiler's own book-keeping, and is not shown. `because` is the condition
    that it stands under, for the explanation.
    """

    into: Field | Read
    value: Expr
    quiet: bool = False
    because: Expr | None = None


@record
class Place(_Node):
    """Put pieces in a place; or, if `place` is a piece, on that carrier."""

    pieces: Expr
    place: Expr
    entering: bool


@record
class Walk(_Node):
    """Move pieces along a path. It runs once for each step, so that events can happen in every hex."""

    pieces: Expr
    path: Expr


@record
class Halt(_Node):
    """It stands in no block. A `Walk` reports one when `rule` ends it early."""

    pieces: frozenset[int]
    place: int


@record
class Reveal(_Node):
    """Exempt pieces from every `hide` until `occasion` ends."""

    pieces: Expr
    occasion: str


@record
class Note(_Node):
    """Count deeds as done at least `times` times, without doing them. They differ only in their subjects."""

    deeds: tuple[Tally, ...]
    times: int = 1


@record
class Win(_Node):
    """End the game. `because` is the guard of the handler that this stands in, for the explanation."""

    side: Expr | None
    because: Expr | None = None


class Manner(StrEnum):
    ORDINARY = "ordinary"
    FREE = "free"
    """It returns to the same decision, and never keeps that open by itself."""
    UNLISTED = "unlisted"
    """It is free, and is legal but never listed or sampled."""


_ORDINARY = Manner.ORDINARY  # An enum's members are slow to look up, and `is_free` is asked for every action.


@record
class Offer:
    """An action put to a decision, with its leading parameters bound to `args`."""

    action: str
    args: tuple[Expr, ...]
    guard: Guard
    manner: Manner = Manner.ORDINARY
    price: Expr | None = None

    @property
    def is_free(self) -> bool:
        return self.manner is not _ORDINARY


@record
class Decide(_Node):
    """Wait for a side. With a `balance`, repeat until it is paid.

    When nothing is on offer, go to `otherwise`; without one, that is a dead end for a single `must`
    and the end of any other decision.
    """

    side: Expr
    must: bool
    repeat: bool
    offers: tuple[Offer, ...]
    account: str = ""
    balance: Field | None = None
    otherwise: int | None = None
    attached: bool = False
    """Whether a handler added it to its block."""
    at_least: bool = False
    """Whether an action may cost more than is left of the balance."""


@record
class Chance(_Node):
    """Wait for a roll of `dice` dice, whose `faces` count up from `lowest`; or for a draw from `pool`."""

    into: Field
    dice: int = 0
    faces: int = 0
    lowest: int = 1
    pool: Expr | None = None


Instruction = (
    Jump
    | Instead
    | Next
    | Open
    | Commit
    | ResetSnapshots
    | End
    | Cancel
    | Abandon
    | Store
    | Place
    | Walk
    | Reveal
    | Note
    | Win
    | Decide
    | Chance
)
"""All that can stand in a block. Code that treats these differently ends its `match` with `assert_never`."""

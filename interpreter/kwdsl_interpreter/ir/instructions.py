"""The instructions of a block. A frame's `pc` indexes them, which is what makes the control stack data."""

from __future__ import annotations

from dataclasses import dataclass

from kwdsl_interpreter.errors import Span

from .expressions import Expr, Field, Guard, Read


@dataclass(frozen=True, eq=False, slots=True)
class Instruction:
    rule: int
    span: Span


@dataclass(frozen=True, eq=False, slots=True)
class Jump(Instruction):
    """Go to `target`, unless `unless` is given and holds."""

    target: int
    unless: Expr | None = None


@dataclass(frozen=True, eq=False, slots=True)
class Instead(Instruction):
    """Go to the target of the one guard that applies, if any does."""

    guards: tuple[Guard, ...]
    targets: tuple[int, ...]


@dataclass(frozen=True, eq=False, slots=True)
class Next(Instruction):
    """Move the first of the list `rest` into `variable`, or go to `target` when none is left."""

    variable: Field | Read
    rest: Field
    target: int


@dataclass(frozen=True, eq=False, slots=True)
class Open(Instruction):
    block: int
    args: tuple[Expr, ...]


@dataclass(frozen=True, eq=False, slots=True)
class Commit(Instruction):
    """The occasion's `before` handlers are over, and it counts as done."""


@dataclass(frozen=True, eq=False, slots=True)
class ResetSnapshots(Instruction):
    """The scene is set: every open occasion takes the present facts as those that it started with."""


@dataclass(frozen=True, eq=False, slots=True)
class End(Instruction):
    """Cut the innermost `occasion` short. Its `after` handlers still run."""

    occasion: str


@dataclass(frozen=True, eq=False, slots=True)
class Cancel(Instruction):
    """Mark the innermost of these occasions, which must still be in its `before` handlers."""

    occasions: tuple[str, ...]


@dataclass(frozen=True, eq=False, slots=True)
class Abandon(Instruction):
    """Leave the occasion at once if it has been cancelled."""


@dataclass(frozen=True, eq=False, slots=True)
class Store(Instruction):
    """Write a field or a fact. A set as the subject of a `Read` writes all its members.

    A `quiet` one is the compiler's own book-keeping, and is not shown. `because` is the condition
    that it stands under, for the explanation.
    """

    into: Field | Read
    value: Expr
    quiet: bool = False
    because: Expr | None = None


@dataclass(frozen=True, eq=False, slots=True)
class Place(Instruction):
    """Put pieces in a place; or, if `place` is a piece, on that carrier."""

    pieces: Expr
    place: Expr
    entering: bool


@dataclass(frozen=True, eq=False, slots=True)
class Walk(Instruction):
    pieces: Expr
    path: Expr


@dataclass(frozen=True, eq=False, slots=True)
class Halt(Instruction):
    """It stands in no block. A `Walk` reports one when `rule` ends it early."""

    pieces: frozenset[int]
    place: int


@dataclass(frozen=True, eq=False, slots=True)
class Reveal(Instruction):
    pieces: Expr
    occasion: str


@dataclass(frozen=True, eq=False, slots=True)
class Win(Instruction):
    """End the game. `because` is the guard of the handler that this stands in, for the explanation."""

    side: Expr | None
    because: Expr | None = None


@dataclass(frozen=True, eq=False, slots=True)
class Offer:
    """An action put to a decision, with its leading parameters bound to `args`.

    `manner` is "" for an ordinary offer, "free" for one that returns to the same decision and never
    keeps it open, and "unlisted" for a free one that is legal but never listed or sampled.
    """

    action: str
    args: tuple[Expr, ...]
    guard: Guard
    manner: str = ""
    price: Expr | None = None


@dataclass(frozen=True, eq=False, slots=True)
class Decide(Instruction):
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


@dataclass(frozen=True, eq=False, slots=True)
class Chance(Instruction):
    """Wait for a roll of `dice` dice, whose `faces` count up from `lowest`; or for a draw from `pool`."""

    into: Field
    dice: int = 0
    faces: int = 0
    lowest: int = 1
    pool: Expr | None = None

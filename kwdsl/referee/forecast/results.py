"""Odds as data."""

from fractions import Fraction

from kwdsl_interpreter.ir.types import Value
from kwdsl_interpreter.results import Datum, Model, Rule

from . import layout

UNDECIDED, UNKNOWN = "undecided", "unknown"


class Possibility(Model):
    value: Datum
    text: str
    chance: Datum
    """An exact fraction."""
    meaning: str = ""
    """What the rulebook says that this result means."""


class Modifier(Model):
    figure: str
    """What it changes; and the value that this comes to, unless the dice decide that."""
    change: str
    """Such as "+1" or "÷2"."""
    causes: tuple[str, ...]
    rule: Rule


class Row(Model):
    """The ways for the dice to fall that have the same consequences."""

    lines: tuple[str, ...]
    chance: Datum
    """An exact fraction."""
    dice: str = ""
    """The rolls that lead here, such as "2-3", if one die decides the row."""
    results: tuple[str, ...] = ()
    """The `text` of each of the `outcomes` that leads here."""


class Odds(Model):
    """The chances sum to one. A branch that waits on a player has the value "undecided", and a secret "unknown"."""

    action: str
    of: str
    outcomes: tuple[Possibility, ...]
    assumed: tuple[str, ...] = ()
    hidden_by: Rule | None = None
    heading: tuple[str, ...] = ()
    """The rulebook's `odds` lines that no die changes."""
    modifiers: tuple[Modifier, ...] = ()
    """Those behind the figures in the lines, if they apply whatever the dice."""
    rows: tuple[Row, ...] = ()
    """The other lines. It is empty if the caller chose the expression, or the result is hidden."""
    partial: bool = False
    """Whether some line may be missing because it rests on a secret."""

    @property
    def distribution(self) -> dict[Value, Fraction]:
        return {tuple(o.value) if isinstance(o.value, list) else o.value: Fraction(o.chance) for o in self.outcomes}

    def __str__(self) -> str:
        return "\n".join(layout.odds(self))


class OddsComparison(Model):
    """The odds of the answers to one decision."""

    prompt: str
    answers: tuple[Odds, ...]
    more: bool = False
    """Whether other answers have odds too."""

    def __str__(self) -> str:
        return "\n".join(layout.comparison(self))

"""A battle as data."""

from kwdsl.referee.charts import Chart
from kwdsl.referee.forecast.results import Modifier, Odds
from kwdsl_interpreter.results import Line, Model, Rolled


class Force(Model):
    """One side's part in a battle."""

    side: str
    """The name of the side."""
    title: str
    """What to call the side when showing it."""
    attacks: bool
    """Whether it is the attacker."""
    pieces: tuple[str, ...]
    """Its pieces in the battle, by the names or handles that they had before any loss."""


class Lookup(Model):
    """Where a battle's result is read. Rows and columns are counted from 0, without their headings."""

    chart: Chart
    """The table that gives the result."""
    column: int | None
    """The column in use, or None while a die may still change it."""
    rows: tuple[int, ...]
    """The rows that the dice can still reach; or, once there is a result, the one that they did."""


class Battle(Model):
    """Any occasion that has odds, whether or not it is a fight."""

    title: str
    """What to call it, ready to show."""
    over: bool
    """Whether it has ended, with its last loss, retreat and advance."""
    places: tuple[str, ...]
    """The hexes that are fought for."""
    sides: tuple[Force, ...]
    """The forces, with the attacker first. A side with no piece in the battle is left out."""
    heading: tuple[Line, ...]
    """The rulebook's `odds` lines from before the deciding roll, such as the strengths and the column."""
    modifiers: tuple[Modifier, ...]
    """The rules that change its figures, such as a shift for terrain."""
    table: Lookup | None
    """Where its result is read, or None if no table gives it."""
    dice: tuple[Rolled, ...]
    """The dice rolled so far, each named by its title."""
    result: str
    """The value of what the action has `odds of`. It is empty until that is known."""
    meaning: str
    """What the rulebook says that the result means. It may be empty."""
    consequences: tuple[str, ...]
    """The `odds` lines that the dice have made true; or, until then, those that will be true however they fall."""
    story: tuple[str, ...]
    """What the log has told of it so far."""
    decided: bool
    """Whether it has its result or is over, so that it has no odds any more."""
    odds: Odds | None
    """The odds as things stand, if nobody adds anything. None if it is decided, or they were not asked for."""

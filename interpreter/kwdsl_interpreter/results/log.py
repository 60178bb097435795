"""A game's history: its entries, with their effects, story and events."""

from typing import Literal

from .base import Model
from .fields import Datum


class Effect(Model):
    """One change that an action led to, in plain form."""

    text: str
    """What changed, in a few words."""
    rule: str
    """The number and name of the rule that made the change."""
    minor: bool = False
    """Whether it is bookkeeping, which a short log may leave out."""
    question: str = ""
    """What to ask `why`, at the entry's number, for the derivation of a value that it fixed."""


class Sentence(Model):
    """A line of the game's story."""

    text: str
    """The sentence, in the rulebook's own words."""
    rule: str
    """The number and name of the rule that it tells of."""
    news: bool = False
    """Whether a player should not miss it."""
    turn: str = ""
    """What the rulebook calls the turn in which it happened, such as "Turn 3". It may be empty."""
    phase: tuple[str, ...] = ()
    """The phases in which it happened, outermost first. They may be later than those of its action."""
    questions: tuple[str, ...] = ()
    """What to ask `why`, at the entry's number, for its rule and the derivation of its figures."""


class Moved(Model):
    """Some pieces went together from one place to another."""

    kind: Literal["moved"] = "moved"
    """Marks the event as a move."""
    pieces: tuple[str, ...]
    """Their names, or their handles if those are hidden."""
    path: tuple[str | None, ...]
    """Every place from the first to the last. An end is None where the pieces were out of play or out of sight."""


class Changed(Model):
    """A state took a new value."""

    kind: Literal["changed"] = "changed"
    """Marks the event as a change of state."""
    subject: str | None
    """Whose state it is: a piece, a hex or a side; or None for a state of the game."""
    name: str
    """The state's name, as among a view's `attributes` or `tracks`."""
    old: Datum
    """Its value before, or None if that was a secret."""
    new: Datum
    """Its value afterwards."""


class Rolled(Model):
    """Dice were rolled, or something was drawn at random."""

    kind: Literal["rolled"] = "rolled"
    """Marks the event as a roll or draw."""
    name: str
    """What the rulebook calls this roll or draw."""
    dice: str | None
    """Which dice, as in "2d6", or None for a draw."""
    value: Datum
    """The total that was rolled, or the name of what was drawn."""


class Fought(Model):
    """A battle got its result."""

    kind: Literal["fought"] = "fought"
    """Marks the event as a battle's result."""
    places: tuple[str, ...]
    """The hexes that were fought for."""


class Began(Model):
    """Play went on to a new phase."""

    kind: Literal["began"] = "began"
    """Marks the event as the start of a phase."""
    phase: tuple[str, ...]
    """The phase that began, after those that it stands in."""


class Ended(Model):
    """The game came to its end, with a win or a draw."""

    kind: Literal["ended"] = "ended"
    """Marks the event as the end of the game."""
    winner: str | None
    """The side that won alone. It is None for a draw, and for a win that is shared."""
    winners: tuple[str, ...] = ()
    """Every side that won. It is empty for a draw."""


Event = Moved | Changed | Rolled | Fought | Began | Ended


class LogEntry(Model):
    """One action of the game's history and all that it led to, as far as the viewer may know."""

    number: int
    """How many actions the record holds once this one is done."""
    actor: str
    """The side that took it; `chance` for a roll or draw; or `referee` for a note or an edit."""
    phase: tuple[str, ...]
    """The titles of the phases in which it was taken, outermost first."""
    action: str
    """Its text, with handles for hidden pieces."""
    effects: tuple[Effect, ...] = ()
    """Every change that it made, in plain form, each with its rule."""
    undone: bool = False
    """Whether a forced undo took it back."""
    by_referee: bool = False
    """Whether the referee took it in the `actor`'s place. If the actor is `referee` too, it is a note or an `edit`."""
    edit: bool = False
    """Whether the referee changed the position by hand. Unlike a note, this counts as an action."""
    turn: str = ""
    """What the rulebook calls the turn in which it was taken, such as "Turn 3"."""
    story: tuple[Sentence, ...] = ()
    """The action and all that it led to, as a player would tell it."""
    events: tuple[Event, ...] = ()
    """What happened as data, in order, from which a front end can animate it. Tell them apart by `kind`."""

"""What leaves the interpreter: rules, decisions, views and log entries, as pydantic models.

They are immutable all the way down, because caches share one object among many results. The docstrings of
the classes and of their fields are also their descriptions in the OpenAPI document.
"""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from .fields import REMOTE as REMOTE
from .fields import Amount, ChoiceKind, Data, Shape
from .fields import Datum as Datum
from .fields import FileName as FileName
from .fields import Frozen as Frozen
from .fields import Probability as Probability
from .fields import Source as Source


class Model(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Rule(Model):
    """One numbered rule of a rulebook or a variant."""

    number: str
    """As the rulebook numbers it, such as "3.4" or "H1". Several rules may share one."""
    name: str
    """What tells it from other rules of the same number. It may be empty."""
    statement: str
    """What it says, in a sentence or two of plain words."""
    also: tuple[str, ...]
    """The numbers of other printed rules that say the same."""
    source: Source
    """Where it comes from: the printed game, a ruling on an unclear point, a reconstruction of what is missing, or a
    house rule. Doctrine only advises bots.
    """
    note: str
    """The reason for a ruling or a reconstruction. It is empty if none is given."""
    file: FileName
    """The file in which it is written. A reply to a call gives only the file's name."""
    line: int
    """The line of that file on which it begins, counted from 1."""

    @property
    def label(self) -> str:
        return f"{self.number} {self.name}".strip()

    def __str__(self) -> str:
        return f"{self.label}: {self.statement}"


class Line(Model):
    """A sentence of the rulebook's own, with the figures of the moment in it."""

    text: str
    """The sentence, ready to show."""
    questions: tuple[str, ...] = ()
    """What to ask `why` for the derivation of each figure."""
    key: Datum = None
    """For a line that is repeated, what this one is for: a side or a turn, say. Otherwise it is None."""

    def __str__(self) -> str:
        return self.text


class Offered(Model):
    """An action that a decision accepts."""

    name: str
    """The rulebook's name for it, which a choice gives as its `action`."""
    verb: str
    """The words that it begins with."""
    form: str
    """How to type it, with each parameter in capitals, as in `move UNIT to PATH`."""
    title: str
    """What to put on its button."""
    help: str = ""
    """A sentence about what it does. It is empty if the rulebook has none."""
    grave: str = ""
    """If it should be confirmed before it is taken, the warning to give. Otherwise it is empty."""
    free: bool = False
    """Whether it returns to the same decision at no cost."""
    listed: bool = True
    """False for one that is legal but is never among the choices, such as resigning."""


class Decision(Model):
    """What the game is waiting for: a side's action, or a roll or draw."""

    actor: str
    """The side that must answer, or `chance` for a roll or draw."""
    prompt: str
    """The question or order to show to the player."""
    rule: Rule
    """The rule that calls for this decision."""
    occasions: tuple[str, ...]
    """Everything that is under way, outermost first."""
    forms: tuple[str, ...]
    """How to type each action on offer."""
    unlisted: tuple[str, ...] = ()
    """Actions that are legal but never listed or sampled, such as resigning."""
    owed: Amount = None
    """How much is still to be paid, where the decision pays off a debt such as losses.

    It is None if there is no debt, or if the amount is secret.
    """
    account: str | None = None
    """The name of what is `owed`, such as `losses`, or None if there is no debt."""
    offers: tuple[Offered, ...] = ()
    """Each kind of action that may be taken, apart from `done`."""
    decline: str | None = None
    """What `done` means here, or None if it is not allowed."""

    def __str__(self) -> str:
        return self.prompt


class Outcome(Model):
    """How a game ended."""

    winner: str | None
    """The side that has won alone. It is None for a draw, and for a win that is shared."""
    rule: Rule
    """The rule that ended the game."""
    summary: str
    """A sentence that says who won, and by which rule."""
    winners: tuple[str, ...] = ()
    """Every side that has won. It is empty for a draw."""

    def __str__(self) -> str:
        return self.summary


class Choice(Model):
    """One thing that may come next in a half-built action."""

    word: str
    """What is chosen: a verb, a piece's name or handle, a place, a number or some other word."""
    text: str
    """The action so far, with this choice made. Ask for its choices to go on, or play it if it is `complete`."""
    complete: bool
    """Whether `text` is a legal action as it stands."""
    proven: bool = True
    """False if the search for a completion reached its limit, so that this may be a dead end."""
    cost: Amount = None
    """For the end of a path, what the path costs. Otherwise it is None."""
    kind: ChoiceKind = "word"
    """What `word` names: a piece, a place, the end of a path, or any other word."""
    parameter: str = ""
    """What the action calls it; empty for a verb."""
    free: bool = False
    """Whether the action returns to the same decision at no cost."""
    odds: bool = False
    """Whether it starts or declares a battle, or bears on one that is undecided, so that `odds` needs no `of`."""
    action: str = ""
    """The `name` of its offer, or of the first if several begin so. It is empty for `done` and for a die."""

    def __str__(self) -> str:
        return self.word


class HexView(Model):
    """One hex, square, point or area of the map."""

    name: str
    """Its label, such as "2115", by which actions name it."""
    x: int
    """How far its centre is to the right. See `y` for the scale."""
    y: int
    """How far down its centre is.

    Along the staggered axis of a hex grid, neighbours in one line are two apart. On a map of points or areas, the
    nearest two places are 100 apart.
    """
    attributes: Data
    """Its printed attributes and its states, such as terrain and control, by the rulebook's names."""


class HexsideView(Model):
    """The border between two hexes, or the link between two points or areas."""

    hexes: tuple[str, str]
    """The names of the two places that it lies between."""
    features: tuple[str, ...]
    """What runs along it or across it, such as a river or a road, by the rulebook's names."""


class PieceView(Model):
    """A counter, block, card or marker, as far as the viewer may know it."""

    name: str
    """Its id, by which actions name it; or, if that is hidden, a handle such as 2014/2."""
    type: str
    """Which of the rulebook's types of piece it is, such as `unit` or `card`."""
    place: str | None
    """The hex or box that it is in, or None if it is out of play."""
    label: str
    """The figures on the counter; empty if they are hidden."""
    attributes: Data
    """Its printed attributes and its states, by the rulebook's names. Those that are hidden are left out."""
    hidden: bool
    """Whether anything about it is hidden from the viewer."""
    figures: tuple[str, ...] = ()
    """What each figure of the `label` means, if the rulebook says."""
    order: Amount = None
    """Its rank in a stack, with the greatest on top; None if the rulebook gives it none."""


class LookView(Model):
    """How the rulebook would have some things drawn. Where two set one trait, the later wins; badges add up."""

    subject: str
    """What it applies to: `hex`, `hexside` or a type of piece."""
    caption: str
    """What it stands for, to show in the map's key."""
    traits: Frozen[dict[str, str]]
    """How to draw them: a colour, word or text for traits such as `fill`, `line`, `symbol` and `badge`."""
    members: tuple[str, ...]
    """Names of hexes or pieces. A hexside is its two hexes with a space between."""
    fixed: bool
    """Whether it is the same in every position."""


class PhaseView(Model):
    """One line of the sequence of play."""

    title: str
    """The name of the phase, ready to show."""
    depth: int
    """How many other phases it stands in, by which to indent it."""
    open: bool
    """Whether the game is now in this phase."""


class Overlay(Model):
    """A definition that can be drawn on the map: a set of hexes, or a fact about a piece that rests on a route."""

    name: str
    """The definition's name, by which to ask `why` for its value."""
    reads: str
    """How the rulebook puts it in words, with any parameter's name in braces."""
    about: str
    """What its one argument is: `side` or a type of piece. It is empty if it takes none."""
    title: str = ""
    """Its title, if the rulebook names it as one for players. It may hold the parameter's name in braces."""


class View(Model):
    """A position as one side may know it, with all that a front end draws."""

    game: str
    """The game's title."""
    side: str
    """The side whose view this is, or `referee`, who sees everything."""
    phase: tuple[str, ...]
    """The titles of the phases that are under way, outermost first."""
    decision: Decision | None
    """What the game is waiting for, or None once it is over."""
    outcome: Outcome | None
    """How the game ended, or None while it goes on."""
    tracks: Data
    """The states of the game itself by name, such as `turn`, and of each side, as in `red.points`.

    Those that are hidden are left out.
    """
    shape: Shape
    """The kind of map: flat or pointy hexes, squares, points or areas.

    With points or areas, `hexes` are the places and `hexsides` all their links.
    """
    hexes: tuple[HexView, ...]
    """Every place on the map."""
    hexsides: tuple[HexsideView, ...]
    """The borders that have some feature; or, on a map of points or areas, every link."""
    boxes: tuple[str, ...]
    """The names of the places off the map, such as a dead pile or a deck."""
    pieces: tuple[PieceView, ...]
    """Every piece but those whose place is hidden."""
    states: tuple[str, ...]
    """The attributes that play can change, as in `hex.control`."""
    sides: tuple[str, ...]
    """The names of all the game's sides."""
    titles: Frozen[dict[str, str]]
    """How to show a word or a box, where its name will not do."""
    sequence: tuple[PhaseView, ...]
    """The sequence of play, in order, with the open phases marked."""
    looks: tuple[LookView, ...]
    """How the rulebook would have the hexes, hexsides and pieces drawn, in the order in which to apply them."""
    overlays: tuple[Overlay, ...]
    """The definitions that can be drawn on the map, such as zones of control and supply."""
    status: tuple[Line, ...] = ()
    """The tracks that players follow at this moment."""
    standing: tuple[Line, ...] = ()
    """How each side stands towards victory."""
    schedule: tuple[Line, ...] = ()
    """What is still to come in the game, such as reinforcements and victory checks."""
    players: Frozen[dict[str, str]] = Field(default={}, validate_default=True)
    """The title of each side's player, in a game whose players change sides. In any other it is empty."""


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
    """What to ask `why`, at the entry's number, for the derivation of its figures."""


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

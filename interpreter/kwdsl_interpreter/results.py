"""What leaves the interpreter: rules, decisions, views and log entries, as pydantic models.

They are immutable all the way down, because caches share one object among many results.
"""

from fractions import Fraction
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, PlainSerializer, SerializationInfo

from .frozen import FrozenDict, FrozenList

_CONTAINERS = (dict, list)
_T = TypeVar("_T")


def _jsonable(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _jsonable(one) for key, one in value.items()}
    if isinstance(value, list):
        return [_jsonable(one) for one in value]
    return str(value) if isinstance(value, Fraction) else value


def _frozen(value: object) -> object:
    """A copy in which every dict and list is read-only."""
    if isinstance(value, dict):
        # A view calls this for each hex, and few attributes are containers, so the rest are spared a call.
        return FrozenDict({key: _frozen(one) if isinstance(one, _CONTAINERS) else one for key, one in value.items()})
    return FrozenList(map(_frozen, value)) if isinstance(value, list) else value


Frozen = Annotated[_T, AfterValidator(_frozen)]
"""A field whose dicts and lists cannot be changed. `model_dump` gives ordinary ones."""

_Exported = Annotated[Any, PlainSerializer(_jsonable)]
Datum = Frozen[_Exported]
"""A number, truth, name or list of them. A fraction is dumped as text, such as "1/3"."""
Data = Frozen[dict[str, _Exported]]
"""A `Datum` for each name."""

REMOTE = {"remote": True}
"""The context in which to write a model for another machine, which is not told our folders."""


def _file_name(file: str, info: SerializationInfo) -> str:
    return file.replace("\\", "/").rpartition("/")[2] if info.context == REMOTE else file


FileName = Annotated[str, PlainSerializer(_file_name)]


class Model(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Rule(Model):
    number: str
    name: str
    statement: str
    also: tuple[str, ...]
    source: str
    """printed, ruling, reconstructed or house; or doctrine, which only advises bots."""
    note: str
    """The reason for a ruling or a reconstruction."""
    file: FileName
    line: int

    @property
    def label(self) -> str:
        return f"{self.number} {self.name}".strip()

    def __str__(self) -> str:
        return f"{self.label}: {self.statement}"


class Line(Model):
    """A sentence of the rulebook's own, with the figures of the moment in it."""

    text: str
    questions: tuple[str, ...] = ()
    """What to ask `why` for the derivation of each figure."""
    key: Datum = None
    """For a line that is repeated, what this one is for: a side or a turn, say."""

    def __str__(self) -> str:
        return self.text


class Offered(Model):
    """An action that a decision accepts."""

    name: str
    verb: str
    """The words that it begins with."""
    form: str
    title: str
    help: str = ""
    grave: str = ""
    """If it should be confirmed before it is taken, the warning to give."""
    free: bool = False
    listed: bool = True


class Decision(Model):
    actor: str
    prompt: str
    rule: Rule
    occasions: tuple[str, ...]
    """Everything that is under way, outermost first."""
    forms: tuple[str, ...]
    """How to type each action on offer."""
    unlisted: tuple[str, ...] = ()
    """Actions that are legal but never listed or sampled, such as resigning."""
    owed: Datum = None
    account: str | None = None
    offers: tuple[Offered, ...] = ()
    decline: str | None = None
    """What `done` means here, or None if it is not allowed."""

    def __str__(self) -> str:
        return self.prompt


class Outcome(Model):
    winner: str | None
    """The side that has won alone. It is None for a draw, and for a win that is shared."""
    rule: Rule
    summary: str
    winners: tuple[str, ...] = ()
    """Every side that has won."""

    def __str__(self) -> str:
        return self.summary


class Choice(Model):
    """One thing that may come next in a half-built action."""

    word: str
    text: str
    """The action so far, with this choice made."""
    complete: bool
    """Whether `text` is a legal action as it stands."""
    proven: bool = True
    """False if the search for a completion reached its limit."""
    cost: Datum = None
    """For the end of a path, what the path costs."""
    kind: str = "word"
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
    name: str
    x: int
    y: int
    """The centre. Along the staggered axis, neighbours in one line are two apart.

    On a map of points or areas, the nearest two places are 100 apart.
    """
    attributes: Data


class HexsideView(Model):
    hexes: tuple[str, str]
    features: tuple[str, ...]


class PieceView(Model):
    name: str
    """A handle such as 2014/2 if the name is hidden."""
    type: str
    place: str | None
    label: str
    """The figures on the counter; empty if they are hidden."""
    attributes: Data
    hidden: bool
    figures: tuple[str, ...] = ()
    """What each figure of the `label` means, if the rulebook says."""
    order: Datum = None
    """Its rank in a stack, with the greatest on top; None if the rulebook gives it none."""


class LookView(Model):
    """How the rulebook would have some things drawn. Where two set one trait, the later wins; badges add up."""

    subject: str
    """hex, hexside or a type of piece."""
    caption: str
    traits: Frozen[dict[str, str]]
    members: tuple[str, ...]
    """Names of hexes or pieces. A hexside is its two hexes with a space between."""
    fixed: bool
    """Whether it is the same in every position."""


class PhaseView(Model):
    title: str
    depth: int
    open: bool


class Overlay(Model):
    """A definition that can be drawn on the map: a set of hexes, or a fact about a piece that rests on a route."""

    name: str
    reads: str
    about: str
    """What it must be told: nothing, "side", or a type of piece."""
    title: str = ""
    """Set if the rulebook names it as one for players. It may hold the parameter's name in braces."""


class View(Model):
    game: str
    side: str
    phase: tuple[str, ...]
    decision: Decision | None
    outcome: Outcome | None
    tracks: Data
    shape: str
    """flat, pointy or square; or point or area, where `hexes` are the places and `hexsides` all their links."""
    hexes: tuple[HexView, ...]
    hexsides: tuple[HexsideView, ...]
    boxes: tuple[str, ...]
    pieces: tuple[PieceView, ...]
    states: tuple[str, ...]
    """The attributes that play can change, as in `hex.control`."""
    sides: tuple[str, ...]
    titles: Frozen[dict[str, str]]
    """How to show a word or a box, where its name will not do."""
    sequence: tuple[PhaseView, ...]
    looks: tuple[LookView, ...]
    overlays: tuple[Overlay, ...]
    status: tuple[Line, ...] = ()
    """The tracks that players follow at this moment."""
    standing: tuple[Line, ...] = ()
    """How each side stands towards victory."""
    schedule: tuple[Line, ...] = ()
    """What is still to come."""
    players: Frozen[dict[str, str]] = Field(default={}, validate_default=True)
    """The title of each side's player, in a game whose players change sides. In any other it is empty."""


class Effect(Model):
    text: str
    rule: str
    """The rule's number and name."""
    minor: bool = False
    question: str = ""
    """What to ask `why`, at the entry's number, for the derivation of a value that it fixed."""


class Sentence(Model):
    """A line of the game's story."""

    text: str
    rule: str
    """The rule's number and name."""
    news: bool = False
    """Whether a player should not miss it."""
    turn: str = ""
    phase: tuple[str, ...] = ()
    """Where it stands in the game, which may be later than the action that led to it."""
    questions: tuple[str, ...] = ()
    """What to ask `why`, at the entry's number, for the derivation of its figures."""


class Moved(Model):
    kind: Literal["moved"] = "moved"
    pieces: tuple[str, ...]
    path: tuple[str | None, ...]
    """Every place from the first to the last. An end is None where the pieces were out of play or out of sight."""


class Changed(Model):
    kind: Literal["changed"] = "changed"
    subject: str | None
    """A piece, a hex or a side; or None for a state of the game."""
    name: str
    old: Datum
    """None if it was a secret."""
    new: Datum


class Rolled(Model):
    kind: Literal["rolled"] = "rolled"
    name: str
    dice: str | None
    """As in "2d6", or None for a draw."""
    value: Datum


class Fought(Model):
    """A battle got its result."""

    kind: Literal["fought"] = "fought"
    places: tuple[str, ...]


class Began(Model):
    kind: Literal["began"] = "began"
    phase: tuple[str, ...]
    """The phase that began, after those that it stands in."""


class Ended(Model):
    kind: Literal["ended"] = "ended"
    winner: str | None
    winners: tuple[str, ...] = ()


Event = Moved | Changed | Rolled | Fought | Began | Ended


class LogEntry(Model):
    number: int
    """How many actions the record holds once this one is done."""
    actor: str
    phase: tuple[str, ...]
    action: str
    effects: tuple[Effect, ...] = ()
    undone: bool = False
    """A forced undo took it back."""
    by_referee: bool = False
    """The referee took it in the `actor`'s place. If the actor is "referee" too, it is a note or an `edit`."""
    edit: bool = False
    """The referee changed the position by hand. Unlike a note, this counts as an action."""
    turn: str = ""
    """What the rulebook calls the turn in which it was taken, such as "Turn 3"."""
    story: tuple[Sentence, ...] = ()
    """The action and all that it led to, as a player would tell it."""
    events: tuple[Event, ...] = ()
    """The same as data, in order."""

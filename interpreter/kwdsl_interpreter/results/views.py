"""A position as one side may know it."""

from pydantic import Field

from .base import Line, Model
from .decisions import Decision, Outcome
from .fields import Amount, Data, Frozen, Shape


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
    text: tuple[str, ...] = ()
    """The lines of its card that play cannot change, such as what an event does; empty if it is `hidden`."""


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

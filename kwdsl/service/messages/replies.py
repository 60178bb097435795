"""What the calls give."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from kwdsl import Battle, Chart, Choice, Diagnostic, LogEntry, View
from kwdsl.api.rulebook import Option
from kwdsl.authoring.lookup import Entry
from kwdsl.picture import Position

from .fields import Bot, Component, Player, Strength


class Listed(BaseModel):
    """A game or a variant that can be played."""

    id: str = Field(description="What to give as the `game`, or among the `variants`, of other calls.")
    title: str = Field(description="What to call it when showing it.")
    description: str = Field(default="", description="What it says of itself, which may be nothing.")
    variants: list["Listed"] = Field(default=[], description="For a game, the variants that can be applied to it.")
    diagnostics: list[Diagnostic] = Field(default=[], description="The faults that keep it from being read, if any.")


class Seats(BaseModel):
    """The tokens of a game. Each is all that is needed to sit there, so give it only to its player."""

    name: str = Field(description="The name under which the game is saved.")
    title: str = Field(description="The game's title, with those of its variants.")
    players: dict[str, Player] = Field(description="Who plays each side.")
    titles: dict[str, str] = Field(description="What to call each side when showing it.")
    sides: dict[str, str] = Field(description="For each side, the token that plays it alone.")
    here: str = Field(description="The token that holds every side that is played `here`.")
    referee: str = Field(description="The token that sees every secret, and may edit the game and give out seats.")
    bot: Bot
    strength: Strength = "normal"


class Summary(BaseModel):
    """How a saved game stands. It holds only what every side knows."""

    game: str = Field(description="The game's title.")
    variants: list[str] = Field(description="The titles of its variants.")
    scenario: str = Field(description="The scenario in play. It is empty if the game has only one.")
    titles: dict[str, str] = Field(description="What to call each side when showing it.")
    seats: dict[str, str] = Field({}, description="The titles of the seats. They name any players who change sides.")
    turn: str = Field(description="What the log calls the present turn, which may be nothing.")
    actor: str | None = Field(description="The side to act, `chance`, or null once the game is over.")
    winner: str | None = Field(description="The side that has won alone, or else null.")
    winners: tuple[str, ...] = Field((), description="Every side that has won. If there are several, `winner` is null.")


class Saved(BaseModel):
    """A game in the list of saved games."""

    name: str = Field(description="The name under which it is saved.")
    referee: str = Field(description="The referee's token for it.")
    modified: datetime | None = Field(description="When it was last saved, or null if that is not known.")
    players: dict[str, Player] = Field(description="Who plays each side.")
    summary: Summary | None = Field(description="How it stands. Null if it has changed since `summarize` read it.")


class Catalogue(BaseModel):
    """What can be played, and what has been."""

    games: list[Listed] = Field(description="The games on offer, each with its variants.")
    saved: list[Saved] | None = Field(description="The saved games, newest first. Null without the host's key.")


class Description(BaseModel):
    """What must be known in order to start a game."""

    title: str = Field(description="The game's title.")
    sides: dict[str, str] = Field(description="The title of each side, by its name.")
    scenarios: dict[str, str] = Field(description="What the rulebook says of each, by name. The first is the default.")
    options: dict[str, Option] = Field(description="The optional rules and other settings, by name.")
    descriptions: list[str] = Field(default=[], description="What the game, and then each variant, says of itself.")
    reconstructed: list[Component] = Field(description="Where the rulebook marks some value as reconstructed.")
    bot: Bot


class Picture(BaseModel):
    """A drawing of a set-up."""

    svg: str = Field(description="A whole SVG document.")


class Status(BaseModel):
    """Where a game stands, in brief. `watch` pushes one whenever it changes."""

    revision: str = Field(description="Names this version of the game. A call that changes it must give this.")
    count: int = Field(description="How many actions have been played.")
    rules: Literal["current", "changed", "broken"] = Field(
        description="Whether the rule files are as the game has them, have `changed`, or have changed and are `broken`."
    )
    diagnostics: list[Diagnostic] = Field(description="Any mistakes in the changed rule files, and other warnings.")
    halted: str = Field(description="Why a bot cannot go on. It is empty if nothing stops it.")
    rules_digest: str = Field(description="Changes when the game moves to other rules, which may have another map.")


class Ticket(BaseModel):
    """What `EventSource` gives in place of a token."""

    ticket: str = Field(description="It lets its holder watch the seat's status, until the seat is withdrawn.")


class Scenario(BaseModel):
    """The set-up that a game began from."""

    name: str = Field(description="The rulebook's name for it.")
    title: str = Field(description="What the rulebook says of it, which may be nothing.")


class OptionInForce(Option):
    """An option, with the value that it has in this game."""

    value: str | bool = Field(description="The one of its `choices` that is in force.")


class Snapshot(Status):
    """A position as a seat may know it, with the game's status and settings."""

    name: str = Field(description="The name under which the game is saved.")
    variants: list[str] = Field(description="The titles of the variants in force.")
    descriptions: list[str] = Field(description="What the game, and then each variant, says of itself.")
    scenario: Scenario = Field(description="The set-up that the game began from.")
    options: dict[str, OptionInForce] = Field(description="Every option. The first of its `choices` is the default.")
    notice: str | None = Field(description="A warning that the game's rules differ from the installed ones, or null.")
    players: dict[str, Player] = Field(description="Who plays each side.")
    may_act: bool = Field(description="Whether the seat may take an action in this position.")
    may_download: bool = Field(description="Whether the seat may have the `record`, which holds every secret.")
    may_edit: bool = Field(description="Whether the seat may edit the game, force an undo and reload the rules.")
    is_referee: bool = Field(description="Whether this is the referee's seat.")
    view: View = Field(description="The map, the pieces, the tracks and the decision that is awaited.")
    drawing: Position | None = Field(description="The counters and markers as SVG, or null if they were not asked for.")
    warnings: list[str] = Field(default=[], description="With `suppose`: what is broken, left undone or assumed.")


class Choices(BaseModel):
    """What may come next in an action."""

    revision: str = Field(description="The revision that these are for, to give to `act`.")
    choices: list[Choice] = Field(description="Each thing that may come next. It is empty if the seat is not to act.")


class Log(BaseModel):
    """A page of a game's history."""

    entries: list[LogEntry] = Field(description="The actions and notes, oldest first.")
    next: int | None = Field(description="The `since` of the next page, or null if this is the last.")


class Rules(BaseModel):
    """The rules that were looked up."""

    entries: list[Entry] = Field(description="The rules that match, best first.")


class Fighting(BaseModel):
    """The answer to `battle`."""

    battle: Battle | None = Field(description="The battle, or null if there is none.")


class Charts(BaseModel):
    """A game's tables."""

    charts: list[Chart] = Field(description="The tables that players use under the game's options and scenario.")


class File(BaseModel):
    """A text file to save."""

    name: str = Field(description="A name to save it under.")
    text: str = Field(description="Its whole content.")

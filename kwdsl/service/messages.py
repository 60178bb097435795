"""What each call takes and gives, and how one is refused."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from kwdsl import Battle, Chart, Choice, Diagnostic, Explanation, LogEntry, View
from kwdsl.api.rulebook import Option
from kwdsl.authoring.lookup import Entry
from kwdsl.picture import Position
from kwdsl.referee.supposing import LIMIT
from kwdsl_interpreter.results import REMOTE as REMOTE
from kwdsl_interpreter.results.fields import SHARED_TITLES as SHARED_TITLES

REQUEST_LIMIT = 64_000
UPLOAD_LIMIT = 16_000_000
"""In bytes, of a whole request."""

Name = Annotated[str, Field(max_length=200)]
Text = Annotated[str, Field(max_length=5000)]
Player = Annotated[
    Literal["here", "link", "bot"],
    Field(description="`here` shares one token, as at one screen; `link` has its own; `bot` is played by the server."),
]
Component = Literal["map", "counters", "tables", "rules"]
Bot = Annotated[
    Literal["doctrine", "search"],
    Field(description="Whether bots follow the rulebook's doctrine, or search ahead since it has none."),
]
Strength = Annotated[Literal["quick", "normal", "strong"], Field(description="How hard the bot tries.")]
Kind = Literal["usage", "denied", "stale", "illegal", "rulebook", "record", "undo", "too_large", "differs", "doubtful"]


class Failure(BaseModel):
    """A call was refused, and nothing changed."""

    error: Kind = Field(description="The kind of refusal, for a program to act on.")
    message: str = Field(description="The cause, for a person to read.")
    explanation: Explanation | None = Field(
        default=None, description="For an `illegal` action, the rules against it. Otherwise it is null."
    )
    diagnostics: list[Diagnostic] = Field(default=[], description="For `rulebook`, the mistakes in the rules.")
    differences: list[str] = Field(default=[], description="How the game would differ under the new rules.")
    forcible: bool = Field(default=False, description="For an undo: whether this seat may repeat it with `force`.")


class Refusal(Exception):
    """A call was refused, and nothing changed."""

    def __init__(self, error: Kind, message: str, **more: Any) -> None:
        super().__init__(message)
        self.failure = Failure(error=error, message=message, **more)

    @classmethod
    def of_fields(cls, errors: Sequence[Mapping[str, Any]]) -> "Refusal":
        where = (".".join(str(part) for part in error["loc"] if part != "body") or "request" for error in errors)
        message = " ".join(f"`{at}`: {error['msg']}." for at, error in zip(where, errors[:5], strict=False))
        return cls("usage", message.encode(errors="replace").decode())


class Request(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Keyed(Request):
    """A request that may need the host's key."""

    key: Name = Field("", description="The host's key, from the link that `kwdsl serve` prints.")


class Describe(Keyed):
    """Names a game and its variants."""

    game: Name = Field(description="A game's `id`, from `catalogue`.")
    variants: list[Name] = Field(
        [], max_length=20, description="The ids of variants, in the order in which to apply them."
    )


class Preview(Describe):
    """Names a scenario of a game."""

    scenario: Name | None = Field(None, description="One of the `scenarios` that `describe` gives, or else the first.")


class Create(Preview):
    """How to start a game."""

    options: dict[Name, Name | bool] = Field({}, description="A value for any of the `options` that `describe` gives.")
    players: dict[Name, Player] = Field(
        {}, description="Who plays each side. A side that is not named is played `here`."
    )
    seed: int | None = Field(
        None, ge=-(2**63), lt=2**63, description="Makes the dice repeatable. Without one they are unpredictable."
    )
    dice: Literal["auto", "manual"] = Field("auto", description="With `manual`, players enter each roll as an action.")
    empty: bool = Field(False, description="Clear the map, for `edit` to fill.")
    strength: Strength = "normal"


class Upload(Keyed):
    """A game to add to those that are saved."""

    record: str = Field(description="The text of a record file.")


class Seated(Request):
    """A request about one game, from one seat at it."""

    seat: Name = Field(description="A token from `create`. It says which game, and who is asking.")


class Hosted(Keyed):
    """A request from the host about one saved game."""

    seat: Name = Field(description="The referee's token, which says which game is meant.")


class Rename(Hosted):
    """A new name for a saved game."""

    name: Name = Field(description="The record's new name, with or without `.json`.")


class Assign(Seated):
    """Changes to who sits at a game."""

    players: dict[Name, Player] = Field(
        {}, description="The sides that are to be played otherwise, each with its new player."
    )
    withdraw: list[Name] = Field([], max_length=100, description="Tokens of this game, each to be replaced.")
    strength: Strength | None = Field(None, description="How hard the bots are to try from now on.")


class Asked(Seated):
    """A question from a seat, which may hold several sides."""

    side: Name | None = Field(None, description="Answer as this side, which the seat must hold.")


class Supposing(Asked):
    suppose: list[Text] = Field([], max_length=LIMIT, description="Answer as if after these edits and actions.")
    force: bool = Field(False, description="Answer although a supposed edit breaks a rule or leaves one undone.")


class Past(Supposing):
    """A question about the present position, an earlier one, or one that is supposed."""

    at: int | None = Field(None, description="Ask of the position after this many actions, and not the present one.")


class Look(Past):
    """Asks for a position."""

    hexes: bool = Field(True, description="If false, the view holds no hexes, no hexsides and none of their looks.")
    drawing: bool = Field(False, description="Whether to give the counters and markers as SVG too.")


class Choose(Past):
    """Asks what may come next in an action."""

    text: Text = Field("", description="The action so far: the `text` of a choice, or nothing for the verbs.")


class WhyNot(Choose):
    """Asks why something is not among the choices."""

    word: Name = Field(description="The piece or place that was expected among the choices.")


class Why(Past):
    """A question in words."""

    question: Text = Field(description="An action, an expression of the rules language, or the name of a piece or hex.")


class Export(Past):
    """Asks for a position as a file."""

    kind: Literal["scenario", "example", "page"] = Field(
        description="A variant that starts here, an example for the rulebook, or an HTML page."
    )
    question: Text = Field("", description="For an example or a page, as for `why`.")


class Forecast(Past):
    """Asks for the odds of an action."""

    action: Text = Field(description="The text of a complete action, such as an attack.")
    of: Text | None = Field(None, description="An expression to give the odds of, in place of the action's own result.")
    assuming: list[Text] = Field(
        [], max_length=20, description="Answers to suppose for the decisions that follow the action."
    )


class Advise(Past):
    """Asks what the bot would do."""

    action: Text | None = Field(None, description="Score this action, in place of choosing one.")
    strength: Strength = "normal"


class CompareOdds(Past):
    """Asks for the odds of the answers on offer."""

    assuming: list[Text] = Field(
        [], max_length=20, description="Answers to suppose for the decisions that follow each one."
    )


class Follow(Past):
    """Asks about a battle."""

    action: Text | None = Field(None, description="Give the battle that this action would start, or bear on.")
    odds: bool = Field(True, description="Whether to give its odds. Without them the reply may be quicker.")


class ReadLog(Past):
    """Asks for some of the history."""

    since: int = Field(0, description="Start after this many actions. A negative number counts from the end.")
    limit: int | None = Field(None, ge=1, description="Give at most this many actions.")


class LookUp(Seated):
    """Asks for rules."""

    query: Text = Field("", description="A rule's number, some words, or `rulings`. Without one, every rule is given.")


class Revised(Seated):
    revision: Name = Field(description="The present `revision`, from `status`. An older one is refused as `stale`.")


class Act(Revised):
    """An action to take."""

    action: Text = Field(
        description="Its text, as from `choices`. With manual dice, a bare `roll` or `draw` rolls at random."
    )


class Edit(Revised):
    """Changes to make to the position by hand."""

    edits: list[Text] = Field(min_length=1, description="Statements, such as `place Able in 0101`, made together.")
    force: bool = Field(False, description="Go on although a rule is broken or left undone.")


class Undo(Revised):
    """Takes back an action."""

    force: bool = Field(False, description="Go on although that takes back a die roll or a revealed secret.")


class Change(Revised):
    """Moves a game to its changed rule files."""

    force: bool = Field(False, description="Go on although the game comes out differently under the new rules.")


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

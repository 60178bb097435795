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

REQUEST_LIMIT = 64_000
UPLOAD_LIMIT = 16_000_000
"""In bytes, of a whole request."""

Name = Annotated[str, Field(max_length=200)]
Text = Annotated[str, Field(max_length=5000)]
Player = Literal["here", "link", "bot"]
Component = Literal["map", "counters", "tables", "rules"]
Bot = Annotated[
    Literal["doctrine", "random"], Field(description="Whether bots follow the rulebook's doctrine, or it has none.")
]
Kind = Literal["usage", "denied", "stale", "illegal", "rulebook", "record", "undo", "too_large", "differs", "doubtful"]


class Failure(BaseModel):
    error: Kind
    message: str
    explanation: Explanation | None = None
    diagnostics: list[Diagnostic] = []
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
    key: Name = Field("", description="The host's key, from the link that `kwdsl serve` prints.")


class Describe(Keyed):
    game: Name = Field(description="An id from `catalogue`.")
    variants: list[Name] = Field([], max_length=20)


class Preview(Describe):
    scenario: Name | None = None


class Create(Preview):
    options: dict[Name, Name | bool] = {}
    players: dict[Name, Player] = Field({}, description="By side. The default is `here`.")
    seed: int | None = Field(None, ge=-(2**63), lt=2**63)
    dice: Literal["auto", "manual"] = "auto"
    empty: bool = Field(False, description="Clear the map, for `edit` to fill.")


class Upload(Keyed):
    record: str = Field(description="The text of a record file.")


class Seated(Request):
    seat: Name = Field(description="A token from `create`. It says which game, and who is asking.")


class Hosted(Keyed):
    seat: Name = Field(description="The referee's token, which says which game is meant.")


class Rename(Hosted):
    name: Name = Field(description="The record's new name, with or without `.json`.")


class Assign(Seated):
    players: dict[Name, Player] = {}
    withdraw: list[Name] = Field([], max_length=100, description="Tokens of this game, each to be replaced.")


class Asked(Seated):
    side: Name | None = Field(None, description="Answer as this side, which the seat must hold.")


class Supposing(Asked):
    suppose: list[Text] = Field([], max_length=LIMIT, description="Answer as if after these edits and actions.")
    force: bool = Field(False, description="Answer although a supposed edit breaks a rule or leaves one undone.")


class Past(Supposing):
    at: int | None = Field(None, description="Ask of the position after this many actions.")


class Look(Past):
    hexes: bool = Field(True, description="Without them, the view holds no hexes, no hexsides and none of their looks.")
    drawing: bool = False


class Choose(Past):
    text: Text = ""


class WhyNot(Choose):
    word: Name


class Why(Past):
    question: Text


class Export(Past):
    kind: Literal["scenario", "example", "page"]
    question: Text = Field("", description="For an example or a page, as for `why`.")


class Forecast(Past):
    action: Text
    of: Text | None = None
    assuming: list[Text] = Field([], max_length=20)


class Advise(Past):
    action: Text | None = Field(None, description="Score this action, in place of choosing one.")


class CompareOdds(Past):
    assuming: list[Text] = Field([], max_length=20)


class Follow(Past):
    action: Text | None = Field(None, description="Give the battle that this action would start, or bear on.")
    odds: bool = Field(True, description="Without them the reply is quicker, where there are many dice.")


class ReadLog(Past):
    since: int = Field(0, description="Start after this many actions. A negative number counts from the end.")
    limit: int | None = Field(None, ge=1, description="Give at most this many actions.")


class LookUp(Seated):
    query: Text = ""


class Revised(Seated):
    revision: Name = Field(description="That of the position which this is meant for.")


class Act(Revised):
    action: Text = Field(description="With manual dice, a bare `roll` or `draw` leaves the result to the referee.")


class Edit(Revised):
    edits: list[Text] = Field(min_length=1, description="Statements, such as `place Able in 0101`, made together.")
    force: bool = Field(False, description="Go on although a rule is broken or left undone.")


class Undo(Revised):
    force: bool = False


class Change(Revised):
    force: bool = Field(False, description="Go on although the game comes out differently under the new rules.")


class Listed(BaseModel):
    id: str
    title: str
    description: str = ""
    variants: list["Listed"] = []
    diagnostics: list[Diagnostic] = Field(default=[], description="The faults that keep it from being read, if any.")


class Seats(BaseModel):
    """Each token is all that is needed to sit there, so give it only to its player."""

    name: str
    title: str
    players: dict[str, Player]
    titles: dict[str, str]
    sides: dict[str, str]
    here: str = Field(description="Holds every side that is played `here`.")
    referee: str
    bot: Bot


class Summary(BaseModel):
    """It holds only what every side knows."""

    game: str
    variants: list[str]
    scenario: str = Field(description="Empty if the game has only one.")
    titles: dict[str, str] = Field(description="Of the sides.")
    seats: dict[str, str] = Field({}, description="The titles of the seats. They name any players who change sides.")
    turn: str = Field(description="What the log calls the present turn, which may be nothing.")
    actor: str | None = Field(description="A side, `chance`, or null once the game is over.")
    winner: str | None
    winners: tuple[str, ...] = Field((), description="Every side that has won. If there are several, `winner` is null.")


class Saved(BaseModel):
    name: str
    referee: str
    modified: datetime | None
    players: dict[str, Player]
    summary: Summary | None = Field(description="Null if the record has changed since `summarize` last read it.")


class Catalogue(BaseModel):
    games: list[Listed]
    saved: list[Saved] | None = Field(description="Newest first. Only the host's key lists them.")


class Description(BaseModel):
    title: str
    sides: dict[str, str]
    scenarios: dict[str, str]
    options: dict[str, Option]
    descriptions: list[str] = Field(default=[], description="What the game, and then each variant, says of itself.")
    reconstructed: list[Component] = Field(description="Where the rulebook marks some value as reconstructed.")
    bot: Bot


class Picture(BaseModel):
    svg: str


class Status(BaseModel):
    revision: str
    count: int = Field(description="How many actions have been played.")
    rules: Literal["current", "changed", "broken"] = Field(description="How the rule files now stand to the game.")
    diagnostics: list[Diagnostic]
    halted: str = Field(description="Why a bot cannot go on, if it cannot.")
    rules_digest: str = Field(description="Changes when the game moves to other rules, which may have another map.")


class Ticket(BaseModel):
    ticket: str = Field(description="It lets its holder watch the seat's status, until the seat is withdrawn.")


class Scenario(BaseModel):
    name: str
    title: str = Field(description="What the rulebook says of it, which may be nothing.")


class OptionInForce(Option):
    value: str | bool


class Snapshot(Status):
    name: str
    variants: list[str]
    descriptions: list[str] = Field(description="What the game, and then each variant, says of itself.")
    scenario: Scenario
    options: dict[str, OptionInForce] = Field(description="Every option. The first of its `choices` is the default.")
    notice: str | None
    players: dict[str, Player]
    may_act: bool
    may_download: bool
    may_edit: bool = Field(description="Whether the seat may edit the game, force an undo and reload the rules.")
    is_referee: bool
    view: View
    drawing: Position | None
    warnings: list[str] = Field(default=[], description="With `suppose`: what is broken, left undone or assumed.")


class Choices(BaseModel):
    revision: str
    choices: list[Choice]


class Log(BaseModel):
    entries: list[LogEntry]
    next: int | None = Field(description="The `since` of the next page, if there is one.")


class Rules(BaseModel):
    entries: list[Entry]


class Fighting(BaseModel):
    battle: Battle | None


class Charts(BaseModel):
    charts: list[Chart]


class File(BaseModel):
    name: str
    text: str

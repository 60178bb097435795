"""What the calls on scenarios take and give."""

from pydantic import BaseModel, Field

from kwdsl.service.messages import Name, Request, Text
from kwdsl.workshop.calls import Change, Opened, Saved
from kwdsl.workshop.rules.positions import Moment


class Arrival(Request):
    piece: Name
    turn: int = Field(ge=1, le=9999)
    place: Name


class Scenario(BaseModel):
    name: str
    about: str
    file: str
    line: int
    last_turn: int | None
    arrivals: list[Arrival]


class Scenarios(BaseModel):
    own: list[Scenario]
    others: dict[str, str] = Field(description="The descriptions of the base game's, by name.")
    has_turns: bool = Field(description="Whether the rules count a `turn`, which reinforcements need.")
    has_last_turn: bool = Field(description="Whether they have a `last_turn`, as those on the library do.")


class Outset(BaseModel):
    svg: str
    when: str
    turn: int | None
    last_turn: int | None
    places: dict[str, str] = Field(description="Where each counter starts. It is empty for one that is nowhere.")
    on_map: list[str] = Field(description="The counters that start in a hex.")


class SavedScenario(Saved):
    name: str
    notes: list[str] = []


class Board(BaseModel):
    seat: str


class Named(Opened):
    name: Name


class OpenBoard(Opened):
    name: Name | None = Field(None, description="The scenario to start from.")
    empty: bool = False


class KeepPosition(Change):
    moment: Moment
    title: Name
    name: Name | None = Field(None, description="A scenario whose set-up this replaces. The title is then ignored.")


class EditScenario(Named, Change):
    title: Name
    about: Text
    last_turn: int | None = Field(ge=1, le=9999)
    arrivals: list[Arrival] = Field(max_length=1000)


class DeleteScenario(Named, Change):
    pass

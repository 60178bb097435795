"""What the calls on grids take and give."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from kwdsl.service.messages import Name, Request
from kwdsl.workshop.calls import Change, Opened, Saved

Part = Literal["counters", "tables"]
Source = Literal["printed", "house"]
CellText = Annotated[str, Field(max_length=2000)]


class Column(BaseModel):
    name: str
    title: str
    hint: str = Field("", description="What a cell may hold, in words.")
    choices: list[str] = []


class Cell(BaseModel):
    base: str | None = Field(description="The game's value. It is null in a row that is the project's own.")
    own: str | None = Field(description="The project's value, if it gives one. The same value as `base` is a check.")
    is_reconstructed: bool = Field(description="Whether the game's value is.")


class Row(BaseModel):
    key: list[str]
    cells: list[Cell]


class Grid(BaseModel):
    name: str
    title: str
    about: str
    keys: list[str] = Field(description="The headings of the columns that name a row.")
    columns: list[Column]
    rows: list[Row]
    meanings: dict[str, str] = Field(description="Of a table's results.")
    tables: dict[str, str] = Field(description="The titles of the tables that give counters their figures, by name.")
    may_remove: bool = Field(description="Whether `yes` in the last column takes a counter out of the game.")
    file: str = Field(description="The sheet that changes go to.")
    source: Source | None = Field(description="What corrections count as. It is null for a sheet edited in place.")


class GridEntry(BaseModel):
    name: str
    title: str
    unchecked: int = Field(description="How many of its cells are still reconstructed.")


class Grids(BaseModel):
    entries: list[GridEntry]


class SavedGrid(Saved):
    grid: Grid


class Face(BaseModel):
    svg: str
    title: str
    figures: list[tuple[str, str]] = Field(description="Each figure that it shows, after its meaning.")


class Faces(BaseModel):
    faces: dict[str, Face]


class ListGrids(Opened):
    part: Part


class ReadGrid(ListGrids):
    name: Name


class RowEdit(Request):
    key: list[CellText]
    cells: dict[Name, CellText | None] | None = Field(
        description="By column. A null cell takes the game's value again, and null for all removes the row."
    )


class EditGrid(ReadGrid, Change):
    rows: list[RowEdit] = Field(max_length=10_000)
    source: Source | None = None


class ReplaceTable(Change):
    name: Name
    text: str = Field(max_length=1_000_000, description="With its headings. Tabs or `|` part the cells.")

"""How the hexes of a new game's map are laid out and numbered."""

import re
from string import ascii_uppercase
from typing import Literal

from pydantic import Field

from kwdsl import UsageError
from kwdsl.authoring.export import as_csv
from kwdsl.service.messages import Request

Layout = Literal[
    "flat hexes, even columns lower",
    "flat hexes, odd columns lower",
    "pointy hexes, even rows right",
    "pointy hexes, odd rows right",
    "squares",
]


class Numbering(Request):
    layout: Layout = "flat hexes, even columns lower"
    labels: Literal["xxyy", "yyxx", "Ay"] = "xxyy"
    rows_run_north: bool = False
    first_column: int = Field(default=1, ge=0, le=96)
    first_row: int = Field(default=1, ge=0, le=96)


def _label(form: str, column: int, row: int) -> str:
    if form == "Ay":
        rounds, letter = divmod(column - 1, len(ascii_uppercase))
        return f"{ascii_uppercase[letter] * (rounds + 1)}{row}"
    return f"{column:02}{row:02}" if form == "xxyy" else f"{row:02}{column:02}"


def renumbered(files: dict[str, bytes], numbering: Numbering, columns: int, rows: int) -> dict[str, bytes]:
    """The files of a blank game, on such a map. Its counters keep their places from the first hex."""
    form, left, top = numbering.labels, numbering.first_column, numbering.first_row
    if max(left + columns, top + rows) > 100:
        raise UsageError("The columns and rows cannot be numbered past 99.")
    if form == "Ay" and left == 0:
        raise UsageError("Lettered columns start at 1, which is A.")
    traits = [numbering.layout, *(["rows run north"] if numbering.rows_run_north else [])]
    traits += ["letters run AA BB"] if form == "Ay" else []
    board = f'board of {", ".join(traits)} labelled "{form}" from'.encode()
    hexes = ([_label(form, left + x, top + y), "clear"] for x in range(columns) for y in range(rows))

    def moved(start: re.Match[bytes]) -> bytes:
        return f"'{_label(form, left + int(start[1]) - 1, top + int(start[2]) - 1)}".encode()

    return files | {
        "game.kw": re.sub(rb"board of .* from", board, files["game.kw"], count=1),
        "hexes.csv": as_csv(iter([["hex", "terrain"], *hexes])),
        "counters.csv": re.sub(rb"'(\d\d)(\d\d)", moved, files["counters.csv"]),
    }

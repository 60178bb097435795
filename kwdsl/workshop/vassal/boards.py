"""A module's grid as one of our boards. It keeps the module's names for the hexes wherever our labels can."""

import re
from collections.abc import Callable
from itertools import product
from typing import NamedTuple

from kwdsl.text import counted

from .grids import Axis
from .module import Grid, Hex

_SHAPES = {"flat": "flat hexes", "pointy": "pointy hexes", "square": "squares"}
_STAGGERS: dict[tuple[str, str], Callable[[int], int]] = {
    ("even columns lower", "even rows right"): lambda line: 1 - line % 2,
    ("odd columns lower", "odd rows right"): lambda line: line % 2,
    ("rows slant northeast", "columns slant southwest"): lambda line: -line,
    ("rows slant southeast", "columns slant southeast"): lambda line: line,
}
"""By its trait for flat hexes and for pointy ones: how many half hexes each line of hexes is shifted."""
_LITERAL = re.compile(r"[b-wzA-Z.,:/_-]*")
"""What can stand for itself in the form of a label."""
_HIGHEST, _LAST_LETTERS = 9999, 4 * 26

Numbers = dict[Hex, tuple[int, int]]
"""The numbers of each hex's line, and of its place along that line. The letter A is 1."""


class Board(NamedTuple):
    declaration: str
    """What follows `board of`, up to its `from`."""
    hexes: dict[str, Hex]
    """By label."""
    notes: list[str]


def board_of(grid: Grid) -> Board:
    if grid.numbering is None:
        return _numbered_afresh(grid, "The module does not number these hexes")
    axes, numbers = grid.numbering.axes, Numbers()
    for one in grid.hexes:
        line, along = grid.numbering.values(one.c, one.r)
        if min(line, along) >= 0:
            numbers[one] = line + axes[0].is_lettered, along + axes[1].is_lettered
    if 2 * len(numbers) < len(grid.hexes) or len(numbers) < 2:
        return _numbered_afresh(grid, "Most of the module's numbers are negative")
    traits = _traits(grid, numbers)
    if traits is None or max(map(max, numbers.values())) > _HIGHEST:
        return _numbered_afresh(grid, "The module's numbers follow no pattern that a board can have")
    notes = []
    if lost := len(grid.hexes) - len(numbers):
        notes.append(f"Left out as margin, because their numbers are negative: {counted(lost, 'hex')}.")
    names = {grid.numbering.name(one.c, one.r): one for one in numbers}
    if len(names) == len(numbers) and (form := _form(grid, numbers)):
        tops = (max(pair[index] for pair in numbers.values()) for index, axis in enumerate(axes) if axis.is_lettered)
        if max(tops, default=0) > 26:
            traits.append("letters run AA BB")
        return Board(f'{", ".join(traits)} labelled "{form}"', names, notes)
    board = _in_digits(grid, numbers, traits)
    label, one = next(iter(board.hexes.items()))
    note = f"A board cannot have the module's form of name, so its {grid.numbering.name(one.c, one.r)} is {label} here."
    return board._replace(notes=[*notes, note])


def _numbered_afresh(grid: Grid, reason: str) -> Board:
    first_c, first_r = min(one.c for one in grid.hexes), min(one.r for one in grid.hexes)
    numbers = {one: (one.c - first_c + 1, one.r - first_r + 1) for one in grid.hexes}
    board = _in_digits(grid, numbers, _traits(grid, numbers) or [])
    return board._replace(notes=[f"{reason}, so they are numbered from the top left, with the column first."])


def _in_digits(grid: Grid, numbers: Numbers, traits: list[str]) -> Board:
    places = {one: pair[::-1] if grid.geometry.shape == "pointy" else pair for one, pair in numbers.items()}
    x, y = (max(2, len(str(max(place[index] for place in places.values())))) for index in (0, 1))
    hexes = {f"{column:0{x}}{row:0{y}}": one for one, (column, row) in places.items()}
    return Board(f'{", ".join(traits)} labelled "{"x" * x}{"y" * y}"', hexes, [])


def _traits(grid: Grid, numbers: Numbers) -> list[str] | None:
    """The first under which these numbers put every hex where the module has it."""
    shape = grid.geometry.shape
    is_pointy, doubling = shape == "pointy", 1 if shape == "square" else 2
    points = [(grid.geometry.point(one.c, one.r)[:: -1 if is_pointy else 1], pair) for one, pair in numbers.items()]
    staggers = {("", ""): lambda line: 0} if shape == "square" else _STAGGERS
    for across, down, (names, shift) in product((1, -1), (1, -1), staggers.items()):
        offsets = (
            (x - across * line, y - doubling * down * along - shift(across * line)) for (x, y), (line, along) in points
        )
        first = next(offsets)
        if all(offset == first for offset in offsets):
            east, south = (down, across) if is_pointy else (across, down)
            ways = ("columns run west" if east < 0 else "", "rows run north" if south < 0 else "")
            return list(filter(None, (_SHAPES[shape], names[is_pointy], *ways)))
    return None


def _form(grid: Grid, numbers: Numbers) -> str | None:
    """What follows `labelled`, if some form reads the module's names."""
    assert grid.numbering
    axes, letters = grid.numbering.axes, "yx" if grid.geometry.shape == "pointy" else "xy"
    before, first, between, second, after = re.split(r"\$(column|row)\$", grid.numbering.template)
    parts = {
        name: _part(axis, letter, [pair[index] for pair in numbers.values()])
        for index, (name, axis, letter) in enumerate(zip(("column", "row"), axes, letters, strict=True))
    }
    literal, lettered = before + between + after, sum(axis.is_lettered for axis in axes)
    if not (all(parts.values()) and _LITERAL.fullmatch(literal)) or lettered > 1:
        return None
    if lettered and re.search("[A-Za-z]", literal):
        return None
    # Digits that touch can be told apart only if one part is always as long.
    lengths = {len(axes[second == "row"].written(pair[second == "row"])) for pair in numbers.values()}
    if not (between or lettered or len(parts[first]) > 1 or len(lengths) == 1):
        return None
    return f"{before}{parts[first]}{between}{parts[second]}{after}"


def _part(axis: Axis, letter: str, values: list[int]) -> str:
    """Empty if no form will do."""
    if axis.is_lettered:
        return "A" if max(values) <= _LAST_LETTERS else ""
    shortest, longest = (len(axis.written(value)) for value in (min(values), max(values)))
    return letter * longest if shortest == longest else letter if longest <= 4 else ""

"""Makes a blank game from a module's grid, or finds how the grid lies under a map that a game already has."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from itertools import product
from pathlib import Path
from typing import NamedTuple

from kwdsl import UsageError
from kwdsl.authoring.export import as_csv, protected
from kwdsl.picture.printed import PictureError, write_picture
from kwdsl.text import counted
from kwdsl.workshop import creating
from kwdsl_interpreter.english import listed
from kwdsl_interpreter.results import View

from .boards import board_of
from .grids import Pixel
from .module import Grid, Hex, Module

_LEAST_MATCHED = 4


class Imported(NamedTuple):
    picture: bytes | None
    centres: dict[str, Pixel]
    """Of the hexes at the map's corners, by their labels."""
    notes: list[str]
    """What was taken, and what was not."""

    def store(self, rules: Path) -> None:
        """Puts the picture and its fit beside a game or a variant."""
        try:
            if self.picture:
                write_picture(rules, self.picture, self.centres)
        except PictureError as error:
            raise UsageError(str(error)) from None


def described(grid: Grid) -> str:
    return f"{grid.title} ({counted(len(grid.hexes), 'square' if grid.geometry.shape == 'square' else 'hex')})"


def not_held(module: Module) -> str:
    pieces = f"Its {counted(module.pieces, 'piece')} are" if module.pieces > 1 else "Its pieces are"
    return (
        "A module holds no terrain, rivers, roads or place names, except as paint in its picture, and no rules or "
        f"tables that a referee could use. {pieces} not taken, since their figures are mostly paint too."
    )


def numbered(module: Module, number: int) -> Grid:
    """The grids count from 1."""
    if not 1 <= number <= len(module.grids):
        grids = listed(f"{index} for {described(grid)}" for index, grid in enumerate(module.grids[:20], 1))
        raise UsageError(f"This module has no board {number}. It has {grids}.")
    return module.grids[number - 1]


def new_game(module: Module, grid: Grid, title: str) -> tuple[dict[str, bytes], Imported]:
    """The workshop's blank game, on this grid. Its two counters start in the middle of the map."""
    board, files = board_of(grid), creating.game_files(title, 0, 0)
    labels = sorted(board.hexes, key=lambda label: (len(label), label))
    line = f"    board of {board.declaration} from".encode()
    files["game.kw"] = re.sub(rb"(?m)^    board of .* from", lambda _: line, files["game.kw"], count=1)
    files["hexes.csv"] = as_csv(iter([["hex", "terrain"], *([label, "clear"] for label in labels)]))
    starts = (f'"{protected(label)}"'.encode() for label in labels[len(labels) // 2 - 1 :])
    files["counters.csv"] = re.sub(rb"'\d{4}", lambda _: next(starts), files["counters.csv"])
    notes = [
        f"The map is {grid.title}, with {len(labels):,} clear hexes from {labels[0]} to {labels[-1]}.",
        *board.notes,
    ]
    if grid.covering:
        zones = grid.covering if len(grid.covering) < 6 else [*grid.covering[:4], f"{len(grid.covering) - 4} more"]
        notes.append(f"Hexes under the module's tracks, boxes and other zones are left out: {listed(zones)}.")
    else:
        notes.append("A module does not say where its map ends, so any margin of the picture has hexes too.")
    if not grid.picture:
        notes.append("This board has no picture.")
    return files, Imported(module.picture(grid), _corners(grid, board.hexes), notes)


def best_for(module: Module, view: View) -> Grid:
    """The grid that has most of this map's hexes."""
    pictured = [grid for grid in module.grids if grid.picture] or module.grids
    return max(pictured, key=lambda grid: len(_in_step(grid, view, _matched(grid, view))))


def laid_under(module: Module, grid: Grid, view: View) -> Imported:
    """The map itself is not changed. Where too few hexes are named alike, the picture is left to be fitted by hand."""
    if not grid.picture:
        raise UsageError(f"{grid.title} has no picture.")
    matched = _matched(grid, view)
    fitting, total = _in_step(grid, view, matched), len(view.hexes)
    if len(fitting) < _LEAST_MATCHED or 3 * len(fitting) < len(matched):
        note = (
            f"The picture is that of {grid.title}, but the module does not number its hexes as {view.game} does. "
            "Fit the grid in the workshop's Map tab, by clicking four hexes."
        )
        return Imported(module.picture(grid), {}, [note])
    notes = [f"The picture is that of {grid.title}. It shows {len(fitting):,} of the map's {total:,} hexes."]
    if astray := [label for label in matched if label not in fitting]:
        notes.append(
            f"The module puts {counted(len(astray), 'hex')} elsewhere than the map does, such as {astray[0]}. "
            "One of the two has its stagger or its numbers wrong, so compare them with the picture."
        )
    return Imported(module.picture(grid), _corners(grid, fitting), notes)


def _plain(name: str) -> tuple[str, ...]:
    """The same whatever a name's case, punctuation and leading zeros."""
    return tuple(part.lstrip("0") for part in re.findall(r"\d+|[^\W\d_]+", name.casefold()))


def _namings(grid: Grid) -> Iterator[dict[tuple[str, ...], Hex]]:
    """By the names that the zones give, by the grid's own, and by ours for those if we had to change them."""
    if numbering := grid.numbering:
        names = {one: numbering.name(one.c, one.r) for one in grid.hexes if min(numbering.values(one.c, one.r)) >= 0}
        yield {_plain(one.zone_format.replace("$gridLocation$", name)): one for one, name in names.items()}
        yield {_plain(name): one for one, name in names.items()}
        yield {_plain(label): one for label, one in board_of(grid).hexes.items()}


def _matched(grid: Grid, view: View) -> dict[str, Hex]:
    """The module's hex for each of the map's labels that it has."""
    labels = {one.name: _plain(one.name) for one in view.hexes}
    found = ({label: own[key] for label, key in labels.items() if key in own} for own in _namings(grid))
    return max(found, key=len, default={})


def _in_step(grid: Grid, view: View, matched: Mapping[str, Hex]) -> dict[str, Hex]:
    """The most hexes that lie alike in both, even if one map is turned."""
    ours, best = {one.name: (one.x, one.y) for one in view.hexes}, dict[str, Hex]()
    theirs = {label: grid.geometry.point(one.c, one.r) for label, one in matched.items()}
    for order, east, south in product((1, -1), repeat=3) if matched else ():
        turned = ((label, point[::order]) for label, point in theirs.items())
        offsets = {label: (ours[label][0] - east * x, ours[label][1] - south * y) for label, (x, y) in turned}
        ((usual, count),) = Counter(offsets.values()).most_common(1)
        if count > len(best):
            best = {label: one for label, one in matched.items() if offsets[label] == usual}
    return best


def _corners(grid: Grid, hexes: Mapping[str, Hex]) -> dict[str, Pixel]:
    centres = {label: grid.geometry.centre(one.c, one.r) for label, one in hexes.items()}

    def toward(east: int, south: int) -> Callable[[str], float]:
        return lambda label: east * centres[label][0] + south * centres[label][1]

    corners = (max(centres, key=toward(east, south)) for east, south in product((-1, 1), repeat=2))
    return {label: centres[label] for label in corners}

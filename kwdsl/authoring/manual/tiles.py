"""The map cut into tiles that each fill a sheet, with a key that says how they go together."""

from collections.abc import Iterator
from math import ceil
from typing import NamedTuple

from kwdsl.picture import Layers, layers, position, terrain
from kwdsl.picture.grid import Grid
from kwdsl.picture.looks import Look, of_map
from kwdsl.picture.markup import INK, fitted, tag, text
from kwdsl.referee.errors import UsageError
from kwdsl.storage.workbooks.text import address
from kwdsl.text import counted
from kwdsl_interpreter.results import View

from .paper import HEADER, MARK, Printing, crop_marks, lines, placed

BLEED = 5
"""How far a tile's picture goes past its crop marks, in millimetres. Two tiles overlap by twice this."""
TILE_LIMIT = 400
_WHOLE = '<use href="#whole-map"/>'
_KEY_COLUMNS, _KEY_ROW, _KEY_LIMIT = 3, 7, 48
_BLOCK = 300
_MESH = {"fill": "none", "stroke": INK, "stroke_opacity": 0.3, "stroke_width": 0.6}
_STEPS = (
    "Print on one side, at 100%, and check the line at the top of a sheet.",
    "Cut off each tile's west and north edges, along its crop marks.",
    "Lay it over the tiles to its west and north, so that the crosses at the corners meet, and glue it down.",
)


class Tile(NamedTuple):
    row: int
    column: int

    @property
    def name(self) -> str:
        return address(self.row, self.column)


class Tiling(NamedTuple):
    """Lengths are in millimetres, from the map's top left."""

    width: float
    height: float
    """Of a tile, between its crop marks."""
    is_turned: bool
    """Whether the tiles lie sideways on their sheets."""
    tiles: list[Tile]


def tiling(board: Layers, printing: Printing) -> Tiling:
    """Whichever way round takes fewer sheets. On a grid, a tile that would show no hex is left out."""
    (left, top, *size), scale = board.bounds, printing.scale
    width, height = (length * scale for length in size)
    room = printing.width - 2 * (MARK + BLEED), printing.height - HEADER - 2 * (MARK + BLEED)

    def cut(most_across: float, most_down: float, is_turned: bool) -> Tiling:
        columns, rows = ceil(width / most_across), ceil(height / most_down)
        across, down = width / columns, height / rows
        if board.links is None:
            corners = ((x + dx, y + dy) for x, y in board.centres.values() for dx, dy in board.corners)
            used = {Tile(int((y - top) * scale / down), int((x - left) * scale / across)) for x, y in corners}
        else:
            used = {Tile(row, column) for row in range(rows) for column in range(columns)}
        return Tiling(across, down, is_turned, sorted(used))

    return min(cut(*room, False), cut(room[1], room[0], True), key=lambda one: len(one.tiles))


def map_sheets(view: View, printing: Printing) -> list[str]:
    """The key, and then each tile. The map is drawn once, in the key, and the tiles refer to that."""
    board = layers(view)
    cut = tiling(board, printing)
    if len(cut.tiles) > TILE_LIMIT:
        raise UsageError(f"The map would take more than {TILE_LIMIT} sheets. Choose a smaller size of counter.")
    return [_key(view, board, cut, printing), *(_tile(view.game, tile, cut, printing) for tile in cut.tiles)]


def _tile(game: str, tile: Tile, cut: Tiling, printing: Printing) -> str:
    width, height = cut.width + 2 * BLEED, cut.height + 2 * BLEED
    box = f"{tile.column * cut.width - BLEED:.3f} {tile.row * cut.height - BLEED:.3f} {width:.3f} {height:.3f}"
    drawing = tag("svg", _WHOLE, x=MARK, y=MARK, width=f"{width:.3f}", height=f"{height:.3f}", viewBox=box)
    edge = MARK + BLEED
    xs, ys = [edge, edge + cut.width], [edge, edge + cut.height]
    # The first cut takes away some crop marks, so each corner also has a cross on the map itself.
    crosses = "".join(f"M{x - 2:.2f} {y:.2f}h4m-2-2v4" for x in xs for y in ys)
    drawing += crop_marks(xs, ys, BLEED + 0.3) + lines(crosses)
    turn = f"translate(0 {width + 2 * MARK:.3f}) rotate(-90)" if cut.is_turned else None
    around = {"north": (-1, 0), "east": (0, 1), "south": (1, 0), "west": (0, -1)}
    others = ((way, Tile(tile.row + down, tile.column + across)) for way, (down, across) in around.items())
    note = ", ".join(f"{other.name} to the {way}" for way, other in others if other in cut.tiles)
    note = f"It joins {note}." if note else "This is the whole map."
    if cut.is_turned:
        note = f"North is at the left. {note}"
    return printing.sheet(f"Map tile {tile.name} · {game}", note, placed(tag("g", drawing, transform=turn), 0, HEADER))


def _grid_map(view: View) -> str:
    """The table's map, with darker lines between its hexes, which a printer would otherwise lose.

    A browser puts the whole of a path into each page that shows any of it, so those of hexsides are cut into blocks.
    """
    grid, looks = Grid(view), list[Look]()
    for look in of_map(view):
        blocks: dict[tuple[int, int], list[str]] = {}
        for member in look.members:
            x, y = grid.centre(member.split(" ")[0]) if look.subject == "hexside" else (0, 0)
            blocks.setdefault((int(x // _BLOCK), int(y // _BLOCK)), []).append(member)
        looks += (look.model_copy(update={"members": tuple(members)}) for members in blocks.values())
    return terrain.base(view, grid, looks) + tag("path", d=grid.mesh(), **_MESH)


def _key(view: View, board: Layers, cut: Tiling, printing: Printing) -> str:
    left, top, *size = board.bounds
    width, height = (length * printing.scale for length in size)
    whole = placed(
        _grid_map(view) if board.links is None else board.base,
        -left * printing.scale,
        -top * printing.scale,
        printing.scale,
    )
    parts = [tag("defs", tag("g", whole, id="whole-map"))]
    steps = _STEPS if len(cut.tiles) > 1 else _STEPS[:1]
    for index, step in enumerate(steps):
        parts.append(text(f"{index + 1}. {step}", 0, HEADER + 6 + 4.5 * index, font_size=3, text_anchor="start"))
    samples, start = position(view).key[:_KEY_LIMIT], HEADER + 22
    legend = _KEY_ROW * ceil(len(samples) / _KEY_COLUMNS)
    shrink = min(1, (printing.width - 1) / width, (printing.height - start - legend - 6) / height)
    outlines = "".join(_outlines(cut, shrink))
    parts.append(placed(placed(_WHOLE, 0, 0, shrink) + outlines, (printing.width - width * shrink) / 2, start))
    for index, (caption, sample) in enumerate(samples):
        row, column = divmod(index, _KEY_COLUMNS)
        x, y = printing.width / _KEY_COLUMNS * column, start + height * shrink + 8 + _KEY_ROW * row
        parts.append(placed(sample, x + 5, y, 0.26) + fitted(caption, x + 12, y + 1, 3, 48, text_anchor="start"))
    note = f"{counted(len(cut.tiles), 'tile')} make{'s' if len(cut.tiles) == 1 else ''} a map of "
    note += f"{width / 10:.0f} by {height / 10:.0f} cm, for counters of {printing.counter_size:g} mm."
    return printing.sheet(f"Assembly key · {view.game}", note, "".join(parts))


def _outlines(cut: Tiling, shrink: float) -> Iterator[str]:
    width, height = cut.width * shrink, cut.height * shrink
    size = min(9, width / 3, height / 2)
    halo = {"stroke": "#ffffff", "stroke_width": size / 5, "stroke_linejoin": "round", "paint_order": "stroke"}
    for tile in cut.tiles:
        x, y = tile.column * width, tile.row * height
        yield tag("rect", x=x, y=y, width=width, height=height, fill="none", stroke=INK, stroke_width=0.4)
        yield text(tile.name, x + width / 2, y + height / 2 + size / 3, font_size=size, font_weight="bold", **halo)

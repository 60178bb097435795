"""Puts the drawings together: as one picture, or as layers for a front end that arranges them itself."""

from fractions import Fraction
from html import escape

from pydantic import BaseModel

from kwdsl_interpreter.results import PieceView, View

from . import counters, looks, places, terrain
from .grid import Grid
from .markup import FONT, INK, PAPER, moved, number, tag, text
from .network import Network, is_network

NAMESPACE = "http://www.w3.org/2000/svg"
_KEY_WIDTH, _KEY_ROW = 300, 30


class Layers(BaseModel):
    """The map, which is the same all game. Drawings are SVG fragments whose text is anchored at its middle."""

    bounds: tuple[float, float, float, float]
    """The left, top, width and height of the map, for an SVG `viewBox`."""
    corners: list[tuple[float, float]]
    """The corners of a hex whose centre is the origin, each as x and y."""
    centres: dict[str, tuple[float, float]]
    """The x and y of each place's centre, by its name."""
    base: str
    """The drawing of the terrain, the hexsides and the labels."""
    links: list[tuple[str, str]] | None = None
    """On a map of points or areas, each two places that are adjacent. On a grid it is None."""
    outlines: dict[str, list[tuple[float, float]]] = {}
    """On a map of areas, the corners of each, from its centre. Any spot belongs to the nearest centre's area."""


class Position(BaseModel):
    """What lies on the map at one moment, as SVG fragments."""

    under: str
    """The markers that lie under the counters."""
    over: str
    """The markers that lie over the counters."""
    counters: dict[str, str]
    """The drawing of each piece, by its name or handle, centred on the origin."""
    stacks: dict[str, list[str]]
    """The pieces in each place, from the bottom up."""
    key: list[tuple[str, str]]
    """The map's key: each caption with its sample, which is centred on the origin."""


def layers(view: View) -> Layers:
    if is_network(view):
        network = Network(view)
        outlines = {
            name: [(round(x - left, 1), round(y - top, 1)) for x, y in outline]
            for name, outline in network.outlines.items()
            for left, top in [network.centres[name]]
        }
        return Layers(
            bounds=network.bounds,
            corners=network.corners,
            centres=network.centres,
            base=places.base(view, network, looks.of_map(view)),
            links=network.links,
            outlines=outlines,
        )
    grid = Grid(view)
    centres = {name: (round(x, 1), round(y, 1)) for name in grid.cells for x, y in [grid.centre(name)]}
    base = terrain.base(view, grid, looks.of_map(view))
    return Layers(bounds=grid.bounds, corners=grid.corners, centres=centres, base=base)


def _height(piece: PieceView) -> tuple[float, ...]:
    """Hidden pieces lie lowest. The rest go by `order`, and then those that are carried or say least lie beneath."""
    telling = not piece.attributes.get("carrier"), "side" in piece.attributes, bool(piece.label)
    return not piece.hidden, float(Fraction(piece.order or 0)), *telling


def position(view: View, *, out_of_play: bool = False) -> Position:
    """With `out_of_play`, the counters include the pieces that are nowhere."""
    faces, of_map = counters.faces(view), looks.of_map(view)
    placed = [piece for piece in view.pieces if piece.place is not None]
    stacks: dict[str, list[str]] = {}
    for piece in sorted(placed, key=_height):
        stacks.setdefault(str(piece.place), []).append(piece.name)
    key = {look.caption: terrain.swatch(look) for look in of_map}
    if is_network(view):
        network = Network(view)
        under, over = places.marks(network, of_map)
        key |= {look.caption: terrain.swatch(look) for look, _ in places.plain_lines(network, of_map)}
    else:
        under, over = terrain.marks(Grid(view), of_map, stacks)
    drawn = view.pieces if out_of_play else placed
    return Position(
        under=under,
        over=over,
        counters={piece.name: counters.counter(view, piece, faces[piece.name]) for piece in drawn},
        stacks=stacks,
        key=list(key.items()),
    )


def svg(view: View, *, pieces: bool = True) -> str:
    """A self-contained picture of the map and its key; with `pieces`, of the position on it too."""
    board, now = layers(view), position(view)
    left, top, width, height = board.bounds
    parts = [tag("title", escape(view.game)), board.base]
    if pieces:
        parts.append(now.under)
        for place, names in now.stacks.items():
            parts += _stack(now, names, *board.centres[place]) if place in board.centres else ()
        parts.append(now.over)
    of_map = looks.of_map(view)
    changing = {look.caption for look in of_map} - {look.caption for look in of_map if look.fixed}
    key = [(caption, sample) for caption, sample in now.key if pieces or caption not in changing]
    height = max(height, _KEY_ROW * (len(key) + 1))
    parts.insert(1, tag("rect", x=left, y=top, width=width + _KEY_WIDTH, height=height, fill=PAPER))
    for row, (caption, sample) in enumerate(key, 1):
        line = sample + text(caption, 28, 5, text_anchor="start", font_size=15, fill=INK)
        parts.append(moved(line, left + width + 32, top + _KEY_ROW * row))
    box = " ".join(map(number, (left, top, width + _KEY_WIDTH, height)))
    return tag("svg", "".join(parts), xmlns=NAMESPACE, viewBox=box, font_family=FONT, text_anchor="middle", role="img")


def _stack(now: Position, names: list[str], x: float, y: float) -> list[str]:
    step = min(4.0, 10 / len(names))
    shifts = ((len(names) - 1) * step / 2 - index * step for index in range(len(names)))
    return [moved(now.counters[name], x + shift, y + shift) for name, shift in zip(names, shifts, strict=True)]

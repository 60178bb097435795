"""A small picture for anyone to see: the busiest part of the map, with only what every side knows to be on it."""

from collections import Counter
from collections.abc import Sequence
from math import prod
from statistics import fmean

from kwdsl_interpreter.results import View

from . import counters, looks, places, terrain
from .grid import RADIUS, Grid, Point
from .markup import FONT, INK, moved, number, tag
from .network import Network, is_network
from .sheet import NAMESPACE, position

_WIDTH, _HEIGHT = 1100, 660
"""Of the part of the map that is shown."""

Box = tuple[float, float, float, float]


def thumbnail(views: Sequence[View]) -> str:
    """`views` are of one position, one for each side."""
    view = views[0]
    if is_network(view):
        network = Network(view)
        centres, bounds = network.centres, network.bounds
    else:
        grid = Grid(view)
        centres, bounds = {name: grid.centre(name) for name in grid.cells}, grid.bounds
    tops = {place: top for place, top in public_tops(views).items() if place in centres}
    box = _window(bounds, [(centres[place], side) for place, (_, side) in tops.items()])
    near = {name for name, centre in centres.items() if _holds(box, centre, margin=3 * RADIUS)}
    parts = [places.base(view, network, looks.of_map(view)) if is_network(view) else _ground(view, near)]
    parts += (moved(drawing, *centres[place]) for place, (drawing, _) in tops.items() if place in near)
    attributes = {"viewBox": " ".join(map(number, box)), "font_family": FONT, "text_anchor": "middle"}
    return tag("svg", "".join(parts), xmlns=NAMESPACE, **attributes)


def _ground(view: View, near: set[str]) -> str:
    part = view.model_copy(update={"hexes": tuple(one for one in view.hexes if one.name in near)})
    cut = [
        look.model_copy(update={"members": members})
        for look in looks.of_map(view)
        if (members := tuple(member for member in look.members if near.issuperset(member.split(" "))))
    ]
    return terrain.base(part, Grid(part), cut, is_numbered=False)


def public_tops(views: Sequence[View]) -> dict[str, tuple[str, object]]:
    """For each place in which every side sees a piece: a drawing, and its side if all agree on that.

    It is the top counter of those that look the same to all, or else a blank one.
    """
    seen = [(position(view), {piece.name: piece.attributes.get("side") for piece in view.pieces}) for view in views]
    first, tops = seen[0][0], {}
    for place, names in sorted(first.stacks.items()):
        if not all(place in now.stacks for now, _ in seen):
            continue
        public = [
            name
            for name in names
            if all(name in now.stacks[place] and now.counters[name] == first.counters[name] for now, _ in seen)
        ]
        sides = {known[public[-1] if public else now.stacks[place][-1]] for now, known in seen}
        side = sides.pop() if len(sides) == 1 else None
        tops[place] = first.counters[public[-1]] if public else _blank(looks.side_fill(views[0], side)), side
    return tops


def _blank(fill: str) -> str:
    corner = -counters.SIZE // 2
    return tag("rect", x=corner, y=corner, width=counters.SIZE, height=counters.SIZE, rx=3, fill=fill, stroke=INK)


def _holds(box: Box, point: Point, margin: float = 0) -> bool:
    left, top, width, height = box
    return -margin <= point[0] - left <= width + margin and -margin <= point[1] - top <= height + margin


def _window(bounds: Box, stacks: Sequence[tuple[Point, object]]) -> Box:
    """The part of the map that shows the most stacks, and by preference those of every side."""
    left, top, whole_width, whole_height = bounds
    width, height = min(_WIDTH, whole_width), min(_HEIGHT, whole_height)

    def around(x: float, y: float) -> Box:
        x = max(left, min(x - width / 2, left + whole_width - width))
        return x, max(top, min(y - height / 2, top + whole_height - height)), width, height

    def interest(box: Box) -> int:
        return prod(1 + count for count in Counter(side for point, side in stacks if _holds(box, point)).values())

    if not stacks:
        return around(left + whole_width / 2, top + whole_height / 2)
    best = max((around(*point) for point, _ in stacks), key=interest)
    xs, ys = zip(*(point for point, _ in stacks if _holds(best, point)), strict=True)
    return around(fmean(xs), fmean(ys))

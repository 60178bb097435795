"""Where the places of a map of points or areas lie on the page, their outlines, and the lines between them."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from math import cos, dist, pi, sin, tau

from kwdsl_interpreter.results import View

from .grid import Point
from .markup import number

DISC = 38
"""The radius of a point, which is wide enough to show round a counter."""
_SCALES = {"point": 1.45, "area": 1.7}
_MARGIN = 120
_SHORTEST_BORDER = 24
_INSET = 11
_AREA_REACH = 60
"""How near a link comes to the centre of an area, where its name and counters are."""
_CLEARANCE = DISC + 10

Box = tuple[float, float, float, float]
_Side = tuple[Point, int | None]
"""A corner of an area, and the place beyond the side that starts there."""


def is_network(view: View) -> bool:
    return view.shape in _SCALES


def path_through(points: list[Point]) -> str:
    return "M" + "L".join(f"{number(x)} {number(y)}" for x, y in points)


class Network:
    """An area is all the ground that is nearer to its centre than to any other."""

    def __init__(self, view: View) -> None:
        scale = _SCALES[view.shape]
        self.has_areas = view.shape == "area"
        self.centres = {hex_.name: (round(hex_.x * scale, 1), round(hex_.y * scale, 1)) for hex_ in view.hexes}
        self.links = [side.hexes for side in view.hexsides]
        xs, ys = zip(*(self.centres.values() or [(0.0, 0.0)]), strict=True)
        width, height = max(xs) - min(xs) + 2 * _MARGIN, max(ys) - min(ys) + 2 * _MARGIN
        self.bounds: Box = min(xs) - _MARGIN, min(ys) - _MARGIN, width, height
        self.corners = [(round(DISC * cos(tau * n / 24), 1), round(DISC * sin(tau * n / 24), 1)) for n in range(24)]
        """Of a point whose centre is the origin."""
        self.outlines: dict[str, list[Point]] = {}
        """Of each area."""
        self.borders: dict[frozenset[str], list[Point]] = {}
        """Between each two areas that touch."""
        names = list(self.centres)
        for own, sides in enumerate(_areas(tuple(self.centres.values()), self.bounds) if self.has_areas else ()):
            outline = self.outlines[names[own]] = []
            for (start, other), (end, _) in pairwise([*sides, sides[0]]):
                line = [start, end] if other is None else _wavy(start, end, own, other)
                outline += line[:-1]
                if other is not None:
                    self.borders[frozenset((names[own], names[other]))] = line

    def shape(self, name: str) -> str:
        """Path data for the ground that a place covers."""
        if self.has_areas:
            return path_through(self.outlines[name]) + "Z"
        x, y = self.centres[name]
        arc = f"a{DISC} {DISC} 0 1 0"
        return f"M{number(x - DISC)} {number(y)}{arc} {2 * DISC} 0{arc} {-2 * DISC} 0Z"

    def rim(self, name: str) -> str:
        """Path data for a line round a place. That of an area lies inside its borders, and leaves them to be seen."""
        if not self.has_areas:
            return self.shape(name)
        x, y = centre = self.centres[name]
        shares = ((1 - _INSET / dist(centre, corner), corner) for corner in self.outlines[name])
        return path_through([(x + share * (to_x - x), y + share * (to_y - y)) for share, (to_x, to_y) in shares]) + "Z"

    def border(self, one: str, other: str) -> list[Point]:
        """Empty unless the two areas share one that is long enough to see."""
        line = self.borders.get(frozenset((one, other)), [])
        return line if line and dist(line[0], line[-1]) >= _SHORTEST_BORDER else []

    def link(self, one: str, other: str, aside: float = 0) -> str:
        """Path data from rim to rim. It bends to keep clear of any place that lies in its way."""
        start, end = self.centres[one], self.centres[other]
        length, reach = dist(start, end), _AREA_REACH if self.has_areas else DISC
        east, south = (end[0] - start[0]) / length, (end[1] - start[1]) / length

        def at(along: float, across: float) -> str:
            x, y = start[0] + east * along - south * across, start[1] + south * along + east * across
            return f"{number(x)} {number(y)}"

        spots = ((x - start[0], y - start[1]) for x, y in self.centres.values())
        offsets = ((x * east + y * south, y * east - x * south) for x, y in spots)
        near = [(along / length, across) for along, across in offsets if DISC < along < length - DISC]
        near = [(share, across) for share, across in near if abs(across) < _CLEARANCE]
        if not near:
            return f"M{at(reach, aside)}L{at(length - reach, aside)}"
        hand = -1 if near[0][1] > 0 else 1
        bend = hand * max((_CLEARANCE + 14 + hand * across) / (2 * share * (1 - share)) for share, across in near)
        slope = dist((0, 0), (length / 2, bend))
        along, across = reach * length / 2 / slope, reach * bend / slope + aside
        return f"M{at(along, across)}Q{at(length / 2, bend + aside)} {at(length - along, across)}"


@lru_cache(maxsize=8)
def _areas(centres: tuple[Point, ...], bounds: Box) -> list[list[_Side]]:
    """The Voronoi cell of each centre, within the bounds."""
    left, top, right, bottom = bounds[0] + 8, bounds[1] + 8, bounds[0] + bounds[2] - 8, bounds[1] + bounds[3] - 8
    found = []
    for centre in centres:
        sides: list[_Side] = [(corner, None) for corner in ((left, top), (right, top), (right, bottom), (left, bottom))]
        for gap, other in sorted((dist(centre, one), index) for index, one in enumerate(centres))[1:]:
            if gap > 2 * max(dist(centre, corner) for corner, _ in sides):
                break
            sides = list(_clipped(sides, centre, centres[other], other))
        found.append(sides)
    return found


def _clipped(sides: list[_Side], centre: Point, rival: Point, index: int) -> Iterator[_Side]:
    """The part of a polygon that is nearer to `centre` than to `rival`, whose index marks the new side."""

    def beyond(point: Point) -> float:
        return dist(point, centre) ** 2 - dist(point, rival) ** 2

    for (start, other), (end, _) in pairwise([*sides, sides[0]]):
        near, far = beyond(start), beyond(end)
        if near <= 0:
            yield start, other
        if (near <= 0) != (far <= 0):
            share = near / (near - far)
            cut = start[0] + share * (end[0] - start[0]), start[1] + share * (end[1] - start[1])
            yield cut, index if near <= 0 else other


def _wavy(start: Point, end: Point, own: int, other: int) -> list[Point]:
    """A border that wanders a little, and is the same line from either side."""
    if own > other:
        return _wavy(end, start, other, own)[::-1]
    (x, y), across, down, length = start, end[0] - start[0], end[1] - start[1], dist(start, end)
    steps, phase, line = max(1, min(40, round(length / 11))), 2.4 * own + 4.1 * other, []
    for share in (step / steps for step in range(steps + 1)):
        wave = sin(phase + share * length / 31) + 0.35 * sin(2 * phase + share * length / 9)
        aside = wave * sin(pi * share) * 7 / max(length, 100)
        line.append((x + share * across - aside * down, y + share * down + aside * across))
    return line

"""Where cells lie on the page, and the outlines of groups of them."""

from collections import deque
from collections.abc import Iterable
from functools import cached_property
from math import atan2, degrees, sqrt

from kwdsl_interpreter.ir.board import CORNERS, DIRECTIONS, UNITS
from kwdsl_interpreter.results import View

from .markup import number

Cell = tuple[int, int]
Point = tuple[float, float]

RADIUS = 32
_HALF = RADIUS * sqrt(3) / 2

# For each shape: the size of a step in x and y, and the neighbour beyond the side that starts at each corner.
_STEPS = {"flat": (1.5 * RADIUS, _HALF), "pointy": (_HALF, 1.5 * RADIUS), "square": (2 * _HALF, 2 * _HALF)}
_AROUND = {
    "flat": ((0, -2), (1, -1), (1, 1), (0, 2), (-1, 1), (-1, -1)),
    "pointy": ((1, -1), (2, 0), (1, 1), (-1, 1), (-2, 0), (-1, -1)),
    "square": ((0, -1), (1, 0), (0, 1), (-1, 0)),
}


def bearing(shape: str, direction: str) -> int | None:
    """In degrees clockwise from north. It is None for a word that is no direction on such a board."""
    if direction not in DIRECTIONS[shape]:
        return None
    (x, y), (across, down) = DIRECTIONS[shape][direction], _STEPS[shape]
    return round(degrees(atan2(x * across, -y * down))) % 360


def _pair(point: Point) -> str:
    return f"{number(point[0])} {number(point[1])}"


class Grid:
    def __init__(self, view: View) -> None:
        self.shape = view.shape
        self.cells: dict[str, Cell] = {hex_.name: (hex_.x, hex_.y) for hex_ in view.hexes}
        self.corners = [self._point(corner) for corner in CORNERS[self.shape]]
        """Of a cell whose centre is the origin."""

    @cached_property
    def bounds(self) -> tuple[float, float, float, float]:
        """Left, top, width and height."""
        xs, ys = zip(*(map(self.centre, self.cells) if self.cells else [(0.0, 0.0)]), strict=True)
        margin = 1.5 * RADIUS
        return min(xs) - margin, min(ys) - margin, max(xs) - min(xs) + 2 * margin, max(ys) - min(ys) + 2 * margin

    def _point(self, vertex: Cell) -> Point:
        (across, down), (x_units, y_units) = _STEPS[self.shape], UNITS[self.shape]
        return vertex[0] * across / x_units, vertex[1] * down / y_units

    def _vertices(self, cell: Cell) -> list[Cell]:
        x_units, y_units = UNITS[self.shape]
        return [(cell[0] * x_units + x, cell[1] * y_units + y) for x, y in CORNERS[self.shape]]

    def _around(self, cell: Cell) -> list[Cell]:
        return [(cell[0] + x, cell[1] + y) for x, y in _AROUND[self.shape]]

    def centre(self, name: str) -> Point:
        (x, y), (across, down) = self.cells[name], _STEPS[self.shape]
        return x * across, y * down

    def side(self, one: str, other: str) -> str:
        """Path data for the edge between two cells; empty if they meet only at a corner."""
        shared = sorted(set(self._vertices(self.cells[one])) & set(self._vertices(self.cells[other])))
        return f"M{_pair(self._point(shared[0]))}L{_pair(self._point(shared[1]))}" if len(shared) == 2 else ""

    def link(self, one: str, other: str, aside: float = 0) -> str:
        (x, y), (to_x, to_y) = self.centre(one), self.centre(other)
        return f"M{_pair((x + aside, y + aside))}L{_pair((to_x + aside, to_y + aside))}"

    def mesh(self) -> str:
        """Every edge, once."""
        known, parts = set(self.cells.values()), []
        for cell in self.cells.values():
            points, pen = [_pair(self._point(vertex)) for vertex in self._vertices(cell)], None
            for at, other in enumerate(self._around(cell)):
                if other not in known or other > cell:
                    if pen != at:
                        parts.append(f"M{points[at]}")
                    parts.append(f"L{points[(at + 1) % len(points)]}")
                    pen = at + 1
        return "".join(parts)

    def outline(self, cells: Iterable[Cell], *, rounded: bool = False) -> str:
        """Path data for the area that these cells cover."""
        inside, edges = set(cells), dict[Cell, list[Cell]]()
        for cell in sorted(inside):
            vertices = self._vertices(cell)
            for at, other in enumerate(self._around(cell)):
                if other not in inside:
                    edges.setdefault(vertices[at], []).append(vertices[(at + 1) % len(vertices)])
        parts = []
        for start in edges:
            while edges[start]:
                loop = [start]
                while (following := edges[loop[-1]].pop()) != start:
                    loop.append(following)
                points = [self._point(vertex) for vertex in loop]
                parts.append(_curve(points) if rounded else f"M{'L'.join(map(_pair, points))}Z")
        return "".join(parts)

    def spread(self, chosen: set[Cell]) -> set[Cell]:
        """The chosen cells, and each gap in and around the board that is nearer to one of them than to any other."""
        (left, top, width, height), (across, down) = self.bounds, _STEPS[self.shape]
        found = {cell: cell in chosen for cell in self.cells.values()}
        queue, margin = deque(sorted(found, key=found.__getitem__, reverse=True)), 3 * RADIUS
        while queue:
            cell = queue.popleft()
            for x, y in self._around(cell):
                is_near = -margin < x * across - left < width + margin and -margin < y * down - top < height + margin
                if (x, y) not in found and is_near:
                    found[x, y] = found[cell]
                    queue.append((x, y))
        return {cell for cell, is_chosen in found.items() if is_chosen}


def _curve(points: list[Point]) -> str:
    pairs = zip(points, [*points[1:], points[0]], strict=True)
    middles = [_pair(((x + to_x) / 2, (y + to_y) / 2)) for (x, y), (to_x, to_y) in pairs]
    return f"M{middles[-1]}{''.join(f'Q{_pair(p)} {middle}' for p, middle in zip(points, middles, strict=True))}Z"

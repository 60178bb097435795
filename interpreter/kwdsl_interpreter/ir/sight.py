"""The cells on a straight line from one centre to another. All the arithmetic is in whole numbers, and so is exact."""

from functools import lru_cache

Point = tuple[int, int]

# For each shape: how many units make a step in x and y; the corners of a cell, in those units; the squares of the
# true lengths of a unit in x and y, in proportion; and the steps to the cells around.
_UNITS = {"flat": (3, 1), "pointy": (1, 3), "square": (2, 2)}
_CORNERS = {
    "flat": ((-1, -1), (1, -1), (2, 0), (1, 1), (-1, 1), (-2, 0)),
    "pointy": ((0, -2), (1, -1), (1, 1), (0, 2), (-1, 1), (-1, -1)),
    "square": ((-1, -1), (1, -1), (1, 1), (-1, 1)),
}
_WEIGHTS = {"flat": (1, 3), "pointy": (3, 1), "square": (1, 1)}
_AROUND = {
    "flat": ((0, -2), (1, -1), (1, 1), (0, 2), (-1, 1), (-1, -1)),
    "pointy": ((1, -1), (2, 0), (1, 1), (-1, 1), (-2, 0), (-1, -1)),
    "square": ((0, -1), (1, 0), (0, 1), (-1, 0)),
}


@lru_cache(maxsize=4096)
def line_to(shape: str, end: Point) -> dict[Point, Point]:
    """The cells between the origin and `end`, nearest first, each with the one that faces it across the line.

    The line runs between two cells where it follows a hexside, or passes through a corner of four squares. A cell
    that it passes through faces itself. A hex that it touches only at a corner is left out. The result is shared.
    """
    (x_units, y_units), (x_weight, y_weight) = _UNITS[shape], _WEIGHTS[shape]
    across, down = end[0] * x_units, end[1] * y_units

    def progress(cell: Point) -> int:
        return x_weight * cell[0] * x_units * across + y_weight * cell[1] * y_units * down

    def facing(cell: Point) -> Point | None:
        corners = [(cell[0] * x_units + x, cell[1] * y_units + y) for x, y in _CORNERS[shape]]
        offsets = [across * y - down * x for x, y in corners]
        if min(offsets) < 0 < max(offsets):
            return cell
        touched = [corner for corner, offset in zip(corners, offsets, strict=True) if offset == 0]
        if len(touched) < (1 if shape == "square" else 2):
            return None
        (x, y), (other_x, other_y) = touched[0], touched[-1]
        return (x + other_x) // x_units - cell[0], (y + other_y) // y_units - cell[1]

    found: dict[Point, Point] = {}
    frontier = [(0, 0)]
    while frontier:
        x, y = frontier.pop()
        for cell in ((x + dx, y + dy) for dx, dy in _AROUND[shape]):
            if cell not in found and 0 < progress(cell) < progress(end) and (other := facing(cell)):
                found[cell] = other
                frontier.append(cell)
    return {cell: found[cell] for cell in sorted(found, key=lambda cell: (progress(cell), cell))}

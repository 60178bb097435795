"""A board's geometry. Places are indices: hexes first, in label order, and then boxes."""

from dataclasses import dataclass
from functools import cached_property

Point = tuple[int, int]

# Clockwise, in doubled coordinates: x grows east and y south, and staggered neighbours differ by one.
DIRECTIONS: dict[str, dict[str, Point]] = {
    "flat": {
        "north": (0, -2),
        "northeast": (1, -1),
        "southeast": (1, 1),
        "south": (0, 2),
        "southwest": (-1, 1),
        "northwest": (-1, -1),
    },
    "pointy": {
        "northeast": (1, -1),
        "east": (2, 0),
        "southeast": (1, 1),
        "southwest": (-1, 1),
        "west": (-2, 0),
        "northwest": (-1, -1),
    },
    "square": {
        "north": (0, -1),
        "northeast": (1, -1),
        "east": (1, 0),
        "southeast": (1, 1),
        "south": (0, 1),
        "southwest": (-1, 1),
        "west": (-1, 0),
        "northwest": (-1, -1),
    },
}


@dataclass(frozen=True, eq=False)
class Board:
    shape: str = "flat"
    labels: tuple[str, ...] = ()
    points: tuple[Point, ...] = ()
    boxes: tuple[str, ...] = ()
    hexsides: tuple[tuple[int, int, frozenset[str], str], ...] = ()
    """Each is two hexes, the features between them, and where that fact comes from."""

    @cached_property
    def places(self) -> tuple[str, ...]:
        return self.labels + self.boxes

    @cached_property
    def index(self) -> dict[str, int]:
        return {name.casefold(): place for place, name in enumerate(self.places)}

    @cached_property
    def neighbours(self) -> tuple[tuple[int, ...], ...]:
        at = {point: hex_ for hex_, point in enumerate(self.points)}
        steps = DIRECTIONS[self.shape].values()
        around = (sorted(at[x + dx, y + dy] for dx, dy in steps if (x + dx, y + dy) in at) for x, y in self.points)
        return tuple(map(tuple, around)) + ((),) * len(self.boxes)

    @cached_property
    def sides(self) -> dict[tuple[int, int], tuple[frozenset[str], str]]:
        """Features and their source, under both orders of each hexside."""
        return {pair: (found, source) for a, b, found, source in self.hexsides for pair in ((a, b), (b, a))}

    def is_hex(self, place: int | None) -> bool:
        return place is not None and place < len(self.labels)

    def between(self, feature: str, a: int, b: int) -> bool:
        side = self.sides.get((a, b))
        return side is not None and feature in side[0]

    def direction(self, origin: int, to: int) -> str | None:
        """The direction of a neighbour, or nothing for any other place."""
        if not (self.is_hex(origin) and self.is_hex(to)):
            return None
        (x, y), (to_x, to_y) = self.points[origin], self.points[to]
        return next((way for way, step in DIRECTIONS[self.shape].items() if step == (to_x - x, to_y - y)), None)

    def toward(self, origin: int, way: str) -> int | None:
        return next((hex_ for hex_ in self.neighbours[origin] if self.direction(origin, hex_) == way), None)

    def turned(self, way: str, turns: int) -> str:
        ways = list(DIRECTIONS[self.shape])
        return ways[(ways.index(way) + turns) % len(ways)]

    def distance(self, a: int, b: int) -> int:
        across, down = (abs(p - q) for p, q in zip(self.points[a], self.points[b], strict=True))
        if self.shape == "square":
            return max(across, down)
        whole, doubled = (across, down) if self.shape == "flat" else (down, across)
        return whole + max(0, (doubled - whole) // 2)

"""A board's geometry. Places are indices: hexes first, in label order, and then boxes."""

from collections.abc import Callable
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
_WAYS = {shape: tuple(ways) for shape, ways in DIRECTIONS.items()}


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

    @cached_property
    def around(self) -> tuple[frozenset[int], ...]:
        return tuple(map(frozenset, self.neighbours))

    @cached_property
    def ways(self) -> tuple[dict[str, int], ...]:
        """Each place's neighbours, by direction."""
        at, steps = {point: hex_ for hex_, point in enumerate(self.points)}, DIRECTIONS[self.shape].items()
        found = ({way: at[x + dx, y + dy] for way, (dx, dy) in steps if (x + dx, y + dy) in at} for x, y in self.points)
        return (*found, *({} for _ in self.boxes))

    @cached_property
    def crossings(self) -> dict[str, set[tuple[int, int]]]:
        """The hexsides that have each feature, in both orders."""
        found: dict[str, set[tuple[int, int]]] = {}
        for pair, (features, _) in self.sides.items():
            for feature in features:
                found.setdefault(feature, set()).add(pair)
        return found

    @cached_property
    def as_hex(self) -> dict[int | None, int | None]:
        """Each place, or nothing if it is not a hex."""
        return {at: at if self.is_hex(at) else None for at in (None, *range(len(self.places)))}

    def is_hex(self, place: int | None) -> bool:
        return place is not None and place < len(self.labels)

    def between(self, feature: str, a: int, b: int) -> bool:
        side = self.sides.get((a, b))
        return side is not None and feature in side[0]

    def direction(self, origin: int, to: int) -> str | None:
        """The direction of a neighbour, or nothing for any other place."""
        if self.is_hex(origin):
            for way, neighbour in self.ways[origin].items():
                if neighbour == to:
                    return way
        return None

    def toward(self, origin: int, way: str) -> int | None:
        return self.ways[origin].get(way)

    def turned(self, way: str, turns: int) -> str:
        ways = _WAYS[self.shape]
        return ways[(ways.index(way) + turns) % len(ways)]

    @cached_property
    def distance(self) -> Callable[[int, int], int]:
        points = [(y, x) for x, y in self.points] if self.shape == "pointy" else self.points

        def on_squares(a: int, b: int) -> int:
            (x, y), (to_x, to_y) = points[a], points[b]
            return max(abs(x - to_x), abs(y - to_y))

        def on_hexes(a: int, b: int) -> int:
            (x, y), (to_x, to_y) = points[a], points[b]
            whole, doubled = x - to_x if x > to_x else to_x - x, y - to_y if y > to_y else to_y - y
            return (whole + doubled) // 2 if doubled > whole else whole

        return on_squares if self.shape == "square" else on_hexes

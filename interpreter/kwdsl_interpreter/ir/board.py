"""A board's geometry. Places are indices: hexes first, in label order, and then boxes."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property

from .sight import line_to

Point = tuple[int, int]

SPACING = 100
"""How far apart the nearest two places are on a map of points or areas."""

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
    "point": {},
    "area": {},
}
# A cell's corners, clockwise from its centre, where a step in x and in y is so many `UNITS`.
UNITS = {"flat": (3, 1), "pointy": (1, 3), "square": (2, 2)}
CORNERS = {
    "flat": ((-1, -1), (1, -1), (2, 0), (1, 1), (-1, 1), (-2, 0)),
    "pointy": ((0, -2), (1, -1), (1, 1), (0, 2), (-1, 1), (-1, -1)),
    "square": ((-1, -1), (1, -1), (1, 1), (-1, 1)),
}
_WAYS = {shape: tuple(ways) for shape, ways in DIRECTIONS.items()}


def plain_name(text: str) -> str:
    """A place's name as one word: St. John's Wood is St_Johns_Wood."""
    bare = re.sub(r"['’]", "", unicodedata.normalize("NFC", text))
    return "_".join(re.findall(r"[^\W_]+(?:(?:-|(?<=\d)\.(?=\d))[^\W_]+)*", bare))


@dataclass(frozen=True, eq=False)
class Board:
    """On a map of points or areas, each place is a hex and each link is a hexside, which may have no features."""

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
    def is_grid(self) -> bool:
        return bool(DIRECTIONS[self.shape])

    @property
    def noun(self) -> str:
        """What players are told that a hex is."""
        return "hex" if self.is_grid else "place"

    @cached_property
    def _by_plain_name(self) -> dict[str, int]:
        """Empty if every label is typed just one way."""
        has_spellings = not self.is_grid or self.longest_label > 1
        return {plain_name(label).casefold(): hex_ for hex_, label in enumerate(self.labels) if has_spellings}

    @cached_property
    def longest_label(self) -> int:
        """In words, as people type it. The labels of a grid all have one form."""
        if self.is_grid:
            return max((len(label.replace(",", " ").split()) for label in self.labels[:1]), default=1)
        return max((len(re.split("[_-]", label)) for label in self.labels), default=1)

    def find(self, text: str) -> int | None:
        """The place with this label or name, whatever its case, spaces and punctuation."""
        found = self.index.get(text.casefold())
        return self._by_plain_name.get(plain_name(text).casefold()) if found is None and self._by_plain_name else found

    def is_label(self, words: str) -> bool:
        """Whether several words of a list are one label. In a name, a comma parts one place from the next."""
        return ";" not in words and (self.is_grid or "," not in words) and self.find(words) is not None

    @cached_property
    def _at(self) -> dict[Point, int]:
        return {point: hex_ for hex_, point in enumerate(self.points)}

    @cached_property
    def neighbours(self) -> tuple[tuple[int, ...], ...]:
        if not self.is_grid:
            linked: list[list[int]] = [[] for _ in self.places]
            for a, b in sorted(self.sides):
                linked[a].append(b)
            return tuple(map(tuple, linked))
        at, steps = self._at, DIRECTIONS[self.shape].values()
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
        at, steps = self._at, DIRECTIONS[self.shape].items()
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

    def _line(self, a: int, b: int) -> dict[int, int]:
        """`line_to` for the hexes that are on the map. One that faces a gap in it faces itself."""
        (x, y), (to_x, to_y), at = self.points[a], self.points[b], self._at
        return {
            hex_: at.get((x + other_x, y + other_y), hex_)
            for (dx, dy), (other_x, other_y) in line_to(self.shape, (to_x - x, to_y - y)).items()
            if (hex_ := at.get((x + dx, y + dy))) is not None
        }

    def crossed(self, a: int, b: int) -> tuple[int, ...]:
        """The hexes that a line between two centres passes through or runs along, from `a` on, without its ends."""
        return tuple(self._line(a, b))

    def opposite(self, hex_: int, a: int, b: int) -> int:
        """The hex across the line, where that runs along a side of `hex_`. Any other hex is its own opposite."""
        return self._line(a, b).get(hex_, self._at[self.points[hex_]])

    @cached_property
    def _links_from(self) -> Callable[[int], dict[int, int]]:
        @cache
        def search(start: int) -> dict[int, int]:
            found, queue = {start: 0}, [start]
            for here in queue:
                for to in self.neighbours[here]:
                    if to not in found:
                        found[to] = found[here] + 1
                        queue.append(to)
            return found

        return search

    def links_between(self, a: int, b: int) -> int | None:
        """The fewest links that lead from one place to another, or nothing if none do."""
        if not (self.is_hex(a) and self.is_hex(b)):
            raise IndexError(a, b)
        return self._links_from(a).get(b)

    @cached_property
    def offset_distances(self) -> tuple[list[int], dict[int, int]]:
        """On a grid, a number for each hex, and the distance between any two by the difference of their numbers."""
        rows = [y for _, y in self.points] or [0]
        height = 2 * (max(rows) - min(rows)) + 1

        class Distances(dict[int, int]):
            def __missing__(known, offset: int) -> int:
                dx, dy = divmod(offset + height // 2, height)
                found = known[offset] = self._span(abs(dx), abs(dy - height // 2))
                return found

        return [x * height + y for x, y in self.points], Distances()

    def _span(self, dx: int, dy: int) -> int:
        if self.shape == "square":
            return max(dx, dy)
        whole, doubled = (dy, dx) if self.shape == "pointy" else (dx, dy)
        return max(whole, (whole + doubled) // 2)

    @cached_property
    def distance(self) -> Callable[[int, int], int]:
        """Places that no links join are further apart than any others."""
        if not self.is_grid:
            return lambda a, b: self._links_from(a).get(b, len(self.labels))
        cells, by_offset = self.offset_distances
        return lambda a, b: by_offset[cells[a] - cells[b]]

"""Where VASSAL puts the hexes or squares of a grid, and what it calls them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from math import ceil, floor, isfinite, sqrt
from typing import NamedTuple

Pixel = tuple[float, float]
_FARTHEST = 10_000_000


def _number(attributes: Mapping[str, str], name: str, default: float) -> float:
    """Raises `ValueError`, whose text says what is wrong."""
    try:
        value = float(attributes.get(name) or default)
    except ValueError:
        value = float("nan")
    if not (isfinite(value) and abs(value) < _FARTHEST):
        raise ValueError(f"its {name} is not a sensible number")
    return value


@dataclass(frozen=True)
class Geometry:
    """A hex is known by its line `c` and its place `r` along that line. Lines are columns unless hexes are pointy."""

    shape: str
    """flat, pointy or square."""
    x0: float
    y0: float
    dx: float
    dy: float

    @classmethod
    def of(cls, attributes: Mapping[str, str], *, is_square: bool) -> "Geometry":
        shape = "square" if is_square else "pointy" if attributes.get("sideways") == "true" else "flat"
        dy = _number(attributes, "dy", 48 if is_square else 64)
        dx = _number(attributes, "dx", dy if is_square else dy * sqrt(3) / 2)
        if min(dx, dy) < 2:
            raise ValueError("its hexes are under two pixels across")
        return cls(shape, _number(attributes, "x0", 0), _number(attributes, "y0", 0), dx, dy)

    def _turned(self, x: float, y: float) -> Pixel:
        return (y, x) if self.shape == "pointy" else (x, y)

    def centre(self, c: int, r: int) -> Pixel:
        lowered = 0 if self.shape == "square" else c % 2 / 2
        return self._turned(self.x0 + c * self.dx, self.y0 + (r + lowered) * self.dy)

    def point(self, c: int, r: int) -> tuple[int, int]:
        """As on our boards: east and south, and doubled along a staggered axis."""
        along = r if self.shape == "square" else 2 * r + c % 2
        return (along, c) if self.shape == "pointy" else (c, along)

    def spans(self, first: Pixel, last: Pixel) -> tuple[range, range]:
        """The `c` and the `r` of every hex whose centre may lie in the rectangle with these corners."""
        (left, top), (right, bottom) = self._turned(*first), self._turned(*last)
        return (
            range(ceil((left - self.x0) / self.dx), floor((right - self.x0) / self.dx) + 1),
            range(floor((top - self.y0) / self.dy), floor((bottom - self.y0) / self.dy) + 1),
        )


class Axis(NamedTuple):
    """How one part of a name is made, from `c` or from `r`."""

    is_lettered: bool
    digits: int
    offset: int
    descends_from: int | None

    def counted(self, raw: int) -> int:
        return raw if self.descends_from is None else self.descends_from - raw

    def written(self, value: int) -> str:
        rounds, letter = divmod(abs(value), 26)
        text = chr(ord("A") + letter) * (rounds + 1) if self.is_lettered else str(abs(value)).zfill(self.digits)
        return f"-{text}" if value < 0 else text


@dataclass(frozen=True)
class Numbering:
    axes: tuple[Axis, Axis]
    """For `c` and for `r`."""
    is_staggered: bool
    is_oblique: bool
    template: str
    """With `$column$` for the part made from `c`, and `$row$` for the other."""

    @classmethod
    def of(cls, attributes: Mapping[str, str], geometry: Geometry, size: Pixel, *, is_oblique: bool) -> "Numbering":
        """`size` is that of the board, or of the zone, that holds the grid."""
        # For upright hexes VASSAL divides each length by the other one's spacing. Modules are tuned to that.
        across, down = (geometry.dx, geometry.dy) if geometry.shape == "square" else (geometry.dy, geometry.dx)
        most = {"h": floor(size[0] / across + 0.5), "v": floor(size[1] / down + 0.5)}

        def axis(part: str, on_screen: str) -> Axis:
            offset, leading = (int(_number(attributes, f"{part}{name}", 1)) for name in ("Off", "Leading"))
            if abs(offset) > 9999 or leading > 9:
                raise ValueError("its numbers are too long")
            descends = attributes.get(f"{on_screen}Descend") == "true"
            return Axis(
                attributes.get(f"{part}Type") == "A", leading + 1, offset, most[on_screen] if descends else None
            )

        axes = (axis("h", "v"), axis("v", "h")) if geometry.shape == "pointy" else (axis("h", "h"), axis("v", "v"))
        parts = ("$row$", "$column$") if attributes.get("first") == "V" else ("$column$", "$row$")
        place, template = attributes.get("sep", "")[:10].join(parts), attributes.get("locationFormat", "")[:40]
        # A format that lacks a part, or is a script, does not give the number that is printed in the hex.
        template = template.replace("$gridLocation$", place)
        is_plain = template.count("$column$") == template.count("$row$") == 1 and template.count("$") == 4
        is_staggered = geometry.shape != "square" and attributes.get("stagger") != "false"
        return cls(axes, is_staggered, is_oblique, template if is_plain else place)

    def values(self, c: int, r: int) -> tuple[int, int]:
        """The two parts of a hex's name, as numbers. The letter A is 0."""
        lines, along = self.axes
        column, row = lines.counted(c), along.counted(r)
        if self.is_staggered and c % 2:
            row += 1 if along.descends_from is None else -1
        if self.is_oblique:
            row += int(column / 2) if self.is_staggered else 1 - int(column / 2)
        return column + lines.offset, row + along.offset

    def name(self, c: int, r: int) -> str:
        column, row = (axis.written(value) for axis, value in zip(self.axes, self.values(c, r), strict=True))
        return self.template.replace("$column$", column).replace("$row$", row)


class Outline(NamedTuple):
    corners: tuple[Pixel, ...]
    first: Pixel
    last: Pixel
    """The top left and bottom right of the rectangle round it."""

    @classmethod
    def of(cls, path: str) -> "Outline":
        """`path` is like `0,0;100,0;100,80`."""
        pairs = (dict(zip("xy", pair.split(","), strict=False)) for pair in path.split(";") if pair.strip())
        corners = tuple((_number(pair, "x", 0), _number(pair, "y", 0)) for pair in pairs)
        xs, ys = zip(*(corners or [(0.0, 0.0)]), strict=True)
        return cls(corners, (min(xs), min(ys)), (max(xs), max(ys)))

    def is_near(self, x: float, y: float) -> bool:
        return self.first[0] <= x <= self.last[0] and self.first[1] <= y <= self.last[1]

    def holds(self, x: float, y: float) -> bool:
        return sum(crossing > x for crossing in self._crossings(y)) % 2 == 1

    def _crossings(self, y: float) -> Iterator[float]:
        for (x1, y1), (x2, y2) in zip(self.corners, self.corners[1:] + self.corners[:1], strict=True):
            if (y1 > y) != (y2 > y):
                yield x1 + (y - y1) * (x2 - x1) / (y2 - y1)

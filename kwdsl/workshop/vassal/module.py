"""Reads a VASSAL module: a ZIP archive with a description in XML, whose tags are the names of Java classes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from io import BytesIO
from typing import IO, NamedTuple
from xml.etree.ElementTree import Element

from kwdsl import UsageError
from kwdsl.picture.printed import IMAGE_LIMIT
from kwdsl.storage.archives import Archive, ArchiveError, root_of

from .grids import Geometry, Numbering, Outline, Pixel

DESCRIPTION_LIMIT, UNPACKED_LIMIT = 40_000_000, 200_000_000
HEX_LIMIT = 40_000
_WORK_LIMIT = 10_000_000
"""Tests of a hex against a zone or one of its edges, in the whole module."""
_HEADS = (4_000, 4_000_000)
"""How much of a picture is read to find its size: a little, and then more if that was not enough."""
_PICTURE = re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8|RIFF....WEBP|BM", re.DOTALL)


class Hex(NamedTuple):
    c: int
    r: int
    zone_format: str
    """What its zone makes of its name, with `$gridLocation$` for that."""


@dataclass
class Grid:
    """The hexes of one board that are laid out and numbered alike."""

    title: str
    picture: str
    """Its name in the archive, or nothing if the board is a plain colour."""
    geometry: Geometry
    numbering: Numbering | None
    hexes: list[Hex] = field(default_factory=list)
    covering: list[str] = field(default_factory=list)
    """The zones, such as tracks and boxes, that hide some of its hexes."""


class _Zone(NamedTuple):
    name: str
    outline: Outline
    format: str
    grid: tuple[Geometry, Numbering | None] | None


def _kind(element: Element) -> str:
    return element.tag.rpartition(".")[2]


def _words(text: str | None) -> str:
    return " ".join("".join(letter if letter.isprintable() else " " for letter in (text or "")[:80]).split())


class Module:
    """Raises `UsageError` if it cannot be read, or has no grid. The file must stay open for `picture`."""

    def __init__(self, file: IO[bytes]) -> None:
        self.grids: list[Grid] = []
        """The largest first, but hexes before squares, which are mostly those of charts."""
        self.unusable: list[str] = []
        """A sentence for each board whose grid cannot be taken."""
        self._work = 0
        try:
            self._archive = Archive(file, UNPACKED_LIMIT)
            name = next((name for name in ("buildFile.xml", "buildFile") if name in self._archive.names), None)
            if name is None:
                raise UsageError("This is not a VASSAL module, since it has no buildFile.xml.")
            root = root_of(self._archive.read(name, DESCRIPTION_LIMIT), name)
            self.title = _words(root.get("name"))
            self.pieces = sum(_kind(one) in ("PieceSlot", "CardSlot") for one in root.iter())
            for board in (one for one in root.iter() if _kind(one) == "Board"):
                title = _words(board.get("name")) or "A board"
                try:
                    self.grids += self._grids_of(board, title)
                except ValueError as error:
                    self.unusable.append(f"{title} cannot be taken, because {error}.")
        except ArchiveError as error:
            raise UsageError(f"This module {error}.") from None
        self.grids.sort(key=lambda grid: (grid.geometry.shape == "square", -len(grid.hexes)))
        if not self.grids:
            reasons = " ".join(self.unusable[:5]) or "No board in this module has a grid of hexes or squares."
            raise UsageError(f"{reasons} You can still put a picture of the map under a game in the workshop.")

    def picture(self, grid: Grid) -> bytes | None:
        try:
            return self._archive.read(grid.picture, IMAGE_LIMIT) if grid.picture else None
        except ArchiveError as error:
            raise UsageError(f"This module {error}.") from None

    def _picture_of(self, board: Element) -> tuple[str, Pixel]:
        import imagesize

        if not (image := board.get("image")):
            width, height = (board.get(side, "500") for side in ("width", "height"))
            if not re.fullmatch(r"\d{1,6} \d{1,6}", f"{width} {height}"):
                raise ValueError("it has neither a picture nor a size")
            return "", (int(width), int(height))
        names = (f"images/{image}", f"images/{image}.gif", image)
        if (name := next((name for name in names if name in self._archive.names), None)) is None:
            raise ValueError(f"its picture {_words(image)} is not in the module")
        for length in _HEADS:
            if not _PICTURE.match(head := self._archive.head(name, length)):
                raise ValueError(f"its picture {_words(image)} is not a PNG, JPEG, GIF, WebP or BMP file")
            if min(size := imagesize.get(BytesIO(head), exif_rotation=False)) > 0:
                return name, (size[0], size[1])
        raise ValueError(f"its picture {_words(image)} is damaged")

    def _grids_of(self, board: Element, title: str) -> list[Grid]:
        """A hex belongs to the first zone that holds its centre, and to the board's own grid if none does."""
        self._spend(sum(1 for _ in board.iter()))
        if not any(_kind(one) in ("HexGrid", "SquareGrid") for one in board.iter()):
            return []
        picture, size = self._picture_of(board)
        holder = next((one for one in board if _kind(one) == "ZonedGrid"), board)
        main, zones = _grid_in(holder, size), list[_Zone]()
        for zone in (one for one in holder if _kind(one) == "Zone"):
            outline, name = Outline.of(zone.get("path", "")), _words(zone.get("name"))
            extent = outline.last[0] - outline.first[0], outline.last[1] - outline.first[1]
            own = main if zone.get("useParentGrid") == "true" else _grid_in(zone, extent)
            zones.append(_Zone(name, outline, _words(zone.get("locationFormat")).replace("$name$", name), own))
        found = []
        for key in filter(None, dict.fromkeys((main, *(zone.grid for zone in zones)))):
            own_zones = [] if key == main else [zone for zone in zones if zone.grid == key]
            names = ", ".join(zone.name for zone in own_zones[:3]) + (", …" if own_zones[3:] else "")
            grid = Grid(f"{title}: {names}" if names else title, picture, *key)
            self._fill(grid, size, zones, own_zones)
            if len(grid.hexes) > HEX_LIMIT:
                self.unusable.append(f"{grid.title} cannot be taken, because it has over {HEX_LIMIT:,} hexes.")
            elif len(grid.hexes) > 1:
                found.append(grid)
        return found

    def _fill(self, grid: Grid, size: Pixel, zones: list[_Zone], own_zones: list[_Zone]) -> None:
        key, covering = (grid.geometry, grid.numbering), dict[str, None]()
        for c, r in self._candidates(grid.geometry, size, own_zones):
            x, y = grid.geometry.centre(c, r)
            near = [zone for zone in zones if zone.outline.is_near(x, y)]
            self._spend(1 + len(zones) // 4 + sum(len(zone.outline.corners) for zone in near))
            zone = next((zone for zone in near if zone.outline.holds(x, y)), None)
            if (zone and zone.grid == key) or not (zone or own_zones):
                grid.hexes.append(Hex(c, r, zone.format if zone else ""))
                if len(grid.hexes) > HEX_LIMIT:
                    break
            elif zone and not own_zones:
                covering[zone.name] = None
        grid.covering = list(covering)

    def _candidates(self, geometry: Geometry, size: Pixel, zones: list[_Zone]) -> Iterator[tuple[int, int]]:
        """The hexes that are mostly on the picture, and near the zones if there are any."""
        margin = min(geometry.dx, geometry.dy) / 4
        first, last = [margin, margin], [size[0] - margin, size[1] - margin]
        for axis in (0, 1) if zones else ():
            first[axis] = max(first[axis], min(zone.outline.first[axis] for zone in zones))
            last[axis] = min(last[axis], max(zone.outline.last[axis] for zone in zones))
        lines, along = geometry.spans((first[0], first[1]), (last[0], last[1]))
        for c in lines:
            self._spend(1 + len(along) // 4)
            for r in along:
                x, y = geometry.centre(c, r)
                if first[0] <= x <= last[0] and first[1] <= y <= last[1]:
                    yield c, r

    def _spend(self, work: int) -> None:
        self._work += work
        if self._work > _WORK_LIMIT:
            raise ArchiveError("has too many hexes and zones to work through")


def _grid_in(holder: Element, size: Pixel) -> tuple[Geometry, Numbering | None] | None:
    grid = next((one for one in holder if _kind(one) in ("HexGrid", "SquareGrid")), None)
    if grid is None:
        return None
    geometry = Geometry.of(grid.attrib, is_square=_kind(grid) == "SquareGrid")
    found = next((one for one in grid if _kind(one).endswith("GridNumbering")), None)
    if found is None:
        return geometry, None
    return geometry, Numbering.of(found.attrib, geometry, size, is_oblique=_kind(found).startswith("Oblique"))

"""The map: ground, water, hexsides, symbols, numbers and names, and the key to them."""

from collections import Counter
from collections.abc import Container, Iterable

from kwdsl_interpreter.results import View

from .grid import Grid
from .looks import BARE_GROUND, Look
from .markup import INK, PAPER, fitted, moved, number, tag, text

_BEYOND = "#d8d5c9"
_HALO = {"fill": "none", "stroke": "#ffffff", "stroke_opacity": 0.85, "stroke_width": 3, "stroke_linejoin": "round"}

TEXTURES = {
    "peaks": "M-15 8l8-14 6 10 5-7 8 11M-7-6l1 6",
    "hills": "M-15 7q7-13 14 0M-2 2q8-12 16 3",
    "trees": "M-8 9v-5m-5 0l5-12 5 12zM8 7v-4m-4 0l4-10 4 10z",
}
"""Drawn faintly, beneath everything else in the hex."""
SIGNS = {
    "dot": "M-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0z",
    "square": "M-7-7h14v14h-14z",
    "triangle": "M0-6l6 11h-12z",
    "star": "M0-8l2.4 5.2 5.6.6-4.2 3.8 1.2 5.6-5-2.8-5 2.8 1.2-5.6-4.2-3.8 5.6-.6z",
    "anchor": "M-1-7h2v2h3v2h-3v8q4-1 4-4h2q0 6-7 6.5-7-.5-7-6.5h2q0 3 4 4v-8h-3v-2h3z",
    "flag": "M-5 8v-16l12 4.500-10 4.500v7z",
    "cross": "M-7-4l3-3 4 4 4-4 3 3-4 4 4 4-3 3-4-4-4 4-3-3 4-4z",
    "works": "M-9 5v-10h4v4h3v-4h4v4h3v-4h4v10z",
}
STROKES: dict[str, dict[str, object]] = {
    "solid": {"stroke_width": 4},
    "thin": {"stroke_width": 1.8},
    "wide": {"stroke_width": 8},
    "dashed": {"stroke_width": 3, "stroke_dasharray": "6 5", "stroke_linecap": "butt"},
    "dotted": {"stroke_width": 2, "stroke_dasharray": "1 4.3"},
    "ties": {"stroke_width": 5, "stroke_dasharray": "1.2 6.7", "stroke_linecap": "butt"},
}
_PATCH = 400
_SIGN_PLACES = ((0, 0), (-15, 1), (15, 1), (0, -11))
_MARK_PLACES = ((-21, -15), (21, -15), (-21, 16), (21, 16))


def haloed(names: str) -> str:
    """Keeps names legible on any ground. They are written twice, since many rasterisers ignore `paint-order`."""
    return tag("g", names, aria_hidden="true", **_HALO) + names


def symbol(look: Look, x: float, y: float) -> str:
    name, ink = look.traits["symbol"], look.traits.get("ink", INK)
    at = f"translate({number(x)} {number(y)})"
    if name in TEXTURES:
        return tag("path", d=TEXTURES[name], transform=at, fill="none", stroke=ink, stroke_opacity=0.45)
    return tag("path", d=SIGNS[name], transform=at, fill=ink, stroke=INK)


def badge(look: Look, x: float, y: float) -> str:
    box = tag("rect", x=-10, y=-6, width=20, height=12, rx=3, fill=PAPER, stroke=look.traits.get("ink", INK))
    return moved(box + fitted(look.traits["badge"], 0, 3, 8, 17, font_weight="bold", fill=INK), x, y)


def stroke(look: Look, data: str) -> str:
    style, colour = look.traits.get("stroke", "solid"), look.traits.get("link") or look.traits.get("line", INK)
    common = {"d": data, "fill": "none", "stroke": colour, "stroke_linecap": "round", "stroke_linejoin": "round"}
    thinner = {"stroke_width": 3} if style == "solid" and "link" in look.traits else {}
    rail = tag("path", **common, stroke_width=1.4) if style == "ties" else ""
    return tag("path", **(common | STROKES[style] | thinner)) + rail


def _hexside(grid: Grid, look: Look) -> str:
    """A path for each patch of the map, since a browser strokes the whole of a path for every tile that it touches."""
    aside = 3.5 if look.traits.get("stroke") == "ties" else 0.0
    patches: dict[tuple[float, float], list[str]] = {}
    for a, b in (member.split(" ") for member in look.members):
        (x, y), data = grid.centre(a), grid.link(a, b, aside) if "link" in look.traits else grid.side(a, b)
        patches.setdefault((x // _PATCH, y // _PATCH), []).append(data)
    return "".join(stroke(look, "".join(parts)) for parts in patches.values())


def _area(grid: Grid, names: Iterable[str], **attributes: object) -> str:
    return tag("path", d=grid.outline(grid.cells[name] for name in names), fill_rule="evenodd", **attributes)


def base(view: View, grid: Grid, looks: list[Look], *, is_numbered: bool = True) -> str:
    """All that never changes."""
    fixed = [look for look in looks if look.fixed]
    waters = sorted((look for look in fixed if "water" in look.traits), key=lambda look: -len(look.members))
    wet = {name for look in waters for name in look.members}
    left, top, width, height = grid.bounds
    parts = [tag("rect", x=left, y=top, width=width, height=height, fill=_BEYOND)]
    parts.append(_area(grid, grid.cells, fill=BARE_GROUND))
    parts += (_area(grid, look.members, fill=look.traits["fill"]) for look in fixed if "fill" in look.traits)
    for look in waters:
        cells = {grid.cells[name] for name in look.members}
        shore = grid.outline(grid.spread(cells) if look is waters[0] else cells, rounded=True)
        parts.append(tag("path", d=shore, fill=look.traits["water"], fill_rule="evenodd", stroke="#4a7d9c"))
    parts.append(tag("path", d=grid.mesh(), fill="none", stroke="#6f6d58", stroke_opacity=0.42, stroke_width=0.8))
    textures = {name: look for look in fixed if look.traits.get("symbol") in TEXTURES for name in look.members}
    parts += (symbol(look, *grid.centre(name)) for name, look in textures.items())
    hexsides = (look for look in fixed if look.subject == "hexside")
    parts += (_hexside(grid, look) for look in sorted(hexsides, key=lambda look: "link" in look.traits))
    rise = 16 if grid.shape == "pointy" else 18
    numbers = (text(name, x, y - rise) for name in grid.cells if name not in wet for x, y in [grid.centre(name)])
    if is_numbered:
        parts.append(tag("g", "".join(numbers), class_="numbers", font_size=8, fill="#3d3a2c", fill_opacity=0.85))
    parts.append(_signs(grid, [look for look in fixed if look.traits.get("symbol") not in TEXTURES], _SIGN_PLACES))
    major = {name for look in fixed if look.traits.get("symbol") == "square" for name in look.members}
    parts.append(_names(view, grid, major))
    box = " ".join(map(number, grid.bounds))
    return tag("svg", "".join(parts), x=left, y=top, width=width, height=height, viewBox=box)


def _signs(grid: Grid, looks: list[Look], places: tuple[tuple[int, int], ...], clear: Container[str] = ()) -> str:
    """The first sign of a hex that is `clear` takes its middle, and is drawn large."""
    taken, parts = Counter[str](), []
    for look in looks:
        for trait, draw in (("symbol", symbol), ("badge", badge)):
            for name in look.members if trait in look.traits else ():
                (x, y), (across, down) = grid.centre(name), places[taken[name] % len(places)]
                is_large = name in clear and not taken[name]
                taken[name] += 1
                parts.append(moved(draw(look, 0, 0), x, y + 2, 1.7) if is_large else draw(look, x + across, y + down))
    return "".join(parts)


def _names(view: View, grid: Grid, major: set[str]) -> str:
    """A name that neighbouring hexes share is written once, on the lowest."""
    written: dict[str, list[tuple[float, float]]] = {}
    parts = []
    for hex_ in sorted(view.hexes, key=lambda hex_: -hex_.y):
        name, (x, y) = hex_.attributes.get("name"), grid.centre(hex_.name)
        if isinstance(name, str) and name:
            if not any(abs(x - other_x) + abs(y - other_y) < 130 for other_x, other_y in written.get(name, ())):
                is_major = hex_.name in major
                style = {"font_weight": "bold", "font_size": 13} if is_major else {}
                parts.append(text(name.upper() if is_major else name, x, y + 21, **style))
            written.setdefault(name, []).append((x, y))
    return tag("g", haloed("".join(parts)), font_size=11, fill=INK)


def marks(grid: Grid, looks: list[Look], occupied: Iterable[str]) -> tuple[str, str]:
    """What play has changed: the ground beneath the counters, and the signs at a hex's corners above them."""
    changing = [look for look in looks if not look.fixed]
    tints = ((look, look.traits.get("fill") or look.traits.get("water")) for look in changing)
    parts = [_area(grid, look.members, fill=tint, fill_opacity=0.3) for look, tint in tints if tint]
    parts += (_hexside(grid, look) for look in changing if look.subject == "hexside")
    signed = (look.members for look in looks if look.fixed and look.traits.get("symbol") in SIGNS)
    return "".join(parts), _signs(grid, changing, _MARK_PLACES, set(grid.cells).difference(occupied, *signed))


def swatch(look: Look) -> str:
    """A sample for the key, about 36 by 24 and centred on the origin."""
    if look.subject == "hexside":
        return stroke(look, "M-16 0H16")
    fill = look.traits.get("fill") or look.traits.get("water")
    ground = tag("rect", x=-17, y=-11, width=34, height=22, fill=fill, stroke="#8a8774") if fill else ""
    sign = symbol(look, 0, 0) if "symbol" in look.traits else badge(look, 0, 0) if "badge" in look.traits else ""
    return ground + sign

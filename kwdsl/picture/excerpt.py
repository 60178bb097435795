"""The part of the map around some hexes and pieces, with those marked."""

from collections.abc import Collection
from html import escape
from typing import NamedTuple

from kwdsl_interpreter.results import View

from . import looks
from .grid import RADIUS, Grid, Point
from .markup import FONT, PAPER, moved, number, tag
from .sheet import layers, position

_MARK, _MARGIN = "#d4145a", 4 * RADIUS
_SPREAD = 0.62
"""The scale of the counters in a marked stack, which are laid side by side."""


class Excerpt(NamedTuple):
    svg: str
    key: list[tuple[str, str]]
    """Each caption with its sample as SVG, for the looks that are in sight."""
    is_marked: bool


def excerpt(view: View, hexes: Collection[str], pieces: Collection[str]) -> Excerpt | None:
    """Names that the view does not have are ignored. If none is left, it is the whole map; or None, with no map."""
    if not view.hexes:
        return None
    board, now, grid = layers(view), position(view), Grid(view)
    stacks = {place: names for place, names in now.stacks.items() if place in board.centres}
    marked = [name for name in board.centres if name in hexes or any(one in pieces for one in stacks.get(name, ()))]
    left, top, width, height = box = _around([board.centres[name] for name in marked], board.bounds)
    in_sight = {
        name
        for name, (x, y) in board.centres.items()
        if left - RADIUS < x < left + width + RADIUS and top - RADIUS < y < top + height + RADIUS
    }
    corners = " ".join(f"{number(0.93 * x)},{number(0.93 * y)}" for x, y in grid.corners)
    outline = tag("polygon", points=corners, fill=_MARK, fill_opacity=0.12, stroke=_MARK, stroke_width=2.5)
    parts = [board.base, now.under, *(moved(outline, *board.centres[name]) for name in marked)]
    for place, names in stacks.items():
        if place in in_sight:
            counters = [(now.counters[name], name in pieces) for name in names]
            parts.append(moved(_stack(counters), *board.centres[place]))
    frame = tag("rect", x=left, y=top, width=width, height=height)
    drawn = tag("rect", x=left, y=top, width=width, height=height, fill=PAPER) + "".join(parts) + now.over
    inner = tag("title", escape(view.game)) + tag("clipPath", frame, id="excerpt")
    inner += tag("g", drawn, clip_path="url(#excerpt)")
    seen = {look.caption for look in looks.of_map(view) if not in_sight.isdisjoint(" ".join(look.members).split())}
    key = [(caption, _svg(sample, (-22, -14, 44, 28))) for caption, sample in now.key if caption in seen]
    return Excerpt(_svg(inner, box), key, bool(marked))


def _svg(inner: str, box: tuple[float, ...]) -> str:
    return tag("svg", inner, viewBox=" ".join(map(number, box)), font_family=FONT, text_anchor="middle", role="img")


def _around(points: list[Point], bounds: tuple[float, float, float, float]) -> tuple[float, float, float, float]:
    if not points:
        return bounds
    (xs, ys), (left, top, width, height) = zip(*points, strict=True), bounds
    right, bottom = min(left + width, max(xs) + 1.3 * _MARGIN), min(top + height, max(ys) + _MARGIN)
    left, top = max(left, min(xs) - 1.3 * _MARGIN), max(top, min(ys) - _MARGIN)
    return left, top, right - left, bottom - top


def _stack(counters: list[tuple[str, bool]]) -> str:
    """Each counter comes with whether it is marked. A stack that holds a marked one is spread out to be read."""
    ring = tag("rect", x=-21.5, y=-21.5, width=43, height=43, rx=5, fill="none", stroke=_MARK, stroke_width=3)
    drawn, count = [counter + ring if is_marked else counter for counter, is_marked in counters], len(counters)
    if count == 1 or not any(is_marked for _, is_marked in counters):
        step = min(4.0, 10 / count)
        shifts = ((count - 1) * step / 2 - index * step for index in range(count))
        return "".join(moved(one, shift, shift) for one, shift in zip(drawn, shifts, strict=True))
    across = 2 if count <= 4 else 3 if count <= 9 else 4
    rows = [drawn[first : first + across] for first in range(0, count, across)]
    scale = _SPREAD * 2 / across
    return "".join(
        moved(one, 45 * scale * (column - (len(row) - 1) / 2), 45 * scale * (line - (len(rows) - 1) / 2), scale)
        for line, row in enumerate(rows)
        for column, one in enumerate(row)
    )

"""The part of the map around some hexes and pieces, with those marked."""

from collections.abc import Collection
from html import escape
from typing import NamedTuple

from kwdsl_interpreter.results import View

from . import looks
from .grid import RADIUS, Point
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


def excerpt(view: View, names: Collection[str], focus: Collection[str]) -> Excerpt | None:
    """The hexes and pieces in `names` are marked, and those in `focus` are in sight. It is None if there is no map.

    Names that are not on the map are ignored. With none in `focus` it shows all that are marked, or the whole map.
    """
    if not view.hexes:
        return None
    board, now = layers(view), position(view)
    stacks = {place: stack for place, stack in now.stacks.items() if place in board.centres}
    marked, central = (
        [place for place in board.centres if any(one in wanted for one in (place, *stacks.get(place, ())))]
        for wanted in (names, focus)
    )
    left, top, width, height = box = _around([board.centres[name] for name in central or marked], board.bounds)
    in_sight = {
        name
        for name, (x, y) in board.centres.items()
        if left - RADIUS < x < left + width + RADIUS and top - RADIUS < y < top + height + RADIUS
    }
    outlines = (moved(_outline(board.outlines.get(name, board.corners)), *board.centres[name]) for name in marked)
    parts = [board.base, now.under, *outlines]
    for place, stack in stacks.items():
        if place in in_sight:
            counters = [(now.counters[name], name in names) for name in stack]
            parts.append(moved(_stack(counters), *board.centres[place]))
    frame = tag("rect", x=left, y=top, width=width, height=height)
    drawn = tag("rect", x=left, y=top, width=width, height=height, fill=PAPER) + "".join(parts) + now.over
    inner = tag("title", escape(view.game)) + tag("clipPath", frame, id="excerpt")
    inner += tag("g", drawn, clip_path="url(#excerpt)")
    seen = {look.caption for look in looks.of_map(view) if not in_sight.isdisjoint(" ".join(look.members).split())}
    key = [(caption, _svg(sample, (-22, -14, 44, 28))) for caption, sample in now.key if caption in seen]
    return Excerpt(_svg(inner, box), key, bool(marked))


def _outline(corners: list[Point]) -> str:
    points = " ".join(f"{number(0.93 * x)},{number(0.93 * y)}" for x, y in corners)
    return tag("polygon", points=points, fill=_MARK, fill_opacity=0.12, stroke=_MARK, stroke_width=2.5)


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

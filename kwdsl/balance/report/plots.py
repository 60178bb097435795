"""The report's pictures, as SVG. Colours are the report's classes; every word passes through `markup`."""

from collections import Counter
from collections.abc import Mapping, Sequence
from html import escape
from itertools import count

from kwdsl.balance.summary import Estimate
from kwdsl.picture import layers
from kwdsl.picture.markup import FONT, fitted, moved, number, tag, text
from kwdsl_interpreter.results import View

_WIDTH, _NAMES, _ROW = 760, 190, 30
_BARS = 24
HEAT = ("#fed976", "#fd8d3c", "#f03b20", "#bd0026", "#5c0018")


def _figure(parts: Sequence[str], width: int, height: float, title: str) -> str:
    box = f"0 0 {width} {number(height)}"
    return tag("svg", "".join(parts), viewBox=box, role="img", aria_label=title, class_="plot", text_anchor="middle")


def _step(span: float, most: int) -> int:
    """The least of 1, 2, 5, 10 and so on that cuts a span into at most so many parts."""
    steps = (int(lead * 10**power) for power in count() for lead in (1, 2, 5))
    return next(step for step in steps if step * most >= span)


def intervals(rows: Sequence[tuple[str, str, Estimate]], title: str, *, signed: bool = False) -> str:
    """Each row is a name, a class and an estimate: a rate, or if `signed` a change in one."""
    reach = max(100 * max(-found.low, found.high) for _, _, found in rows)
    step = _step(reach, 5) if signed else 25
    high = step * max(1, -int(-reach // step)) if signed else 100
    low, bottom = -high * signed, _ROW * len(rows) + 8

    def x(percent: float) -> float:
        return _NAMES + (percent - low) / (high - low) * (_WIDTH - _NAMES - 30)

    parts = []
    for tick in range(low, high + 1, step):
        is_even = tick == (0 if signed else 50)
        parts.append(tag("path", d=f"M{number(x(tick))} 0V{bottom}", class_="even" if is_even else "grid"))
        parts.append(text(f"{tick:+}".replace("+0", "0") if signed else f"{tick}%", x(tick), bottom + 16))
    for index, (name, class_, found) in enumerate(rows):
        y, (left, middle, right) = _ROW * index + 19, (x(100 * f) for f in (found.low, found.value, found.high))
        bar = tag("path", d=f"M{number(left)} {y}H{number(right)}", stroke_width=3)
        parts.append(fitted(name, _NAMES - 14, y + 4, 13, _NAMES - 20, text_anchor="end"))
        parts.append(tag("g", bar + tag("circle", cx=number(middle), cy=y, r=5), class_=class_))
    return _figure(parts, _WIDTH, bottom + 24, title)


def histogram(series: Mapping[str, Sequence[int]], title: str) -> str:
    """`series` has each class's values. Their bars stand side by side."""
    values = [value for one in series.values() for value in one]
    size = _step(max(values) - min(values) + 1, _BARS)
    bins = range(min(values) // size, max(values) // size + 1)
    heights = {name: Counter(value // size for value in one) for name, one in series.items()}
    tallest = max(height for one in heights.values() for height in one.values())
    step, left, bottom, width = _step(tallest, 4), 48, 160, 420
    top, room = step * -(-tallest // step), min(60.0, (width - left - 20) / len(bins))
    start = (left + width - 10 - room * len(bins)) / 2
    parts = [text("games", left - 6, 10, text_anchor="end"), text(title, (left + width) / 2, bottom + 36)]
    for tick in range(0, top + 1, step):
        y = bottom - 135 * tick / top
        parts.append(tag("path", d=f"M{left} {number(y)}H{width - 10}", class_="grid"))
        parts.append(text(f"{tick:,}", left - 6, y + 4, text_anchor="end"))
    every, thick = _step(len(f"{max(values):,}") * 8 + 12, int(room)), 0.86 * room / len(series)
    for index, bin_ in enumerate(bins):
        at = start + index * room
        if bin_ % every == 0:
            parts.append(text(f"{bin_ * size:,}", at + room / 2 if size == 1 else at, bottom + 16))
        for place, (name, one) in enumerate(heights.items()):
            span = f"{bin_:,}" if size == 1 else f"{bin_ * size:,} to {(bin_ + 1) * size - 1:,}"
            tall, tip = 135 * one[bin_] / top, tag("title", f"{span}: {one[bin_]:,}")
            shape = {"x": number(at + 0.07 * room + place * thick), "y": number(bottom - tall), "width": number(thick)}
            if tall:
                parts.append(tag("rect", tip, **shape, height=number(tall), class_=name))
    return _figure(parts, width, bottom + 44, title)


def heat_floors(most: int) -> list[int]:
    """The least count of each shade. They rise as squares, since a few hexes see most of the fighting."""
    return sorted({int(most * (shade / len(HEAT)) ** 2) + 1 for shade in range(len(HEAT))})


def battle_map(view: View, fights: Mapping[str, int], floors: Sequence[int], frame: Sequence[str]) -> tuple[str, float]:
    """The part of the map around the hexes of `frame`, with each hex shaded by its fights; and its width."""
    board = layers(view)
    left, top, width, height = board.bounds
    xs, ys = zip(*(board.centres[name] for name in frame if name in board.centres), strict=True)
    margin = 260
    x, y = max(left, min(xs) - margin), max(top, min(ys) - margin)
    box = (x, y, min(left + width, max(xs) + margin) - x, min(top + height, max(ys) + margin) - y)
    corners = " ".join(f"{number(0.86 * across)},{number(0.86 * down)}" for across, down in board.corners)
    parts = [board.base, tag("rect", x=left, y=top, width=width, height=height, fill="#fff", fill_opacity=0.4)]
    for name, times in fights.items():
        shade = shade_of(times, floors)
        cell = tag("title", escape(f"{name}: {times:,}")) + tag("polygon", points=corners, fill=shade, opacity=0.88)
        ink = "#fff" if shade in HEAT[2:] else "#111"
        parts.append(moved(cell + fitted(f"{times:,}", 0, 7, 20, 44, fill=ink), *board.centres[name]))
    shown = {"viewBox": " ".join(map(number, box)), "font_family": FONT, "text_anchor": "middle"}
    return tag("svg", "".join(parts), **shown, role="img", aria_label="Where the fighting was", class_="map"), box[2]


def shade_of(times: int, floors: Sequence[int]) -> str:
    """With fewer floors than shades, the palest go unused."""
    return HEAT[len(HEAT) - 1 - sum(times < floor for floor in floors)]

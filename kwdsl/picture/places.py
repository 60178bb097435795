"""Draws a map of points or areas: its ground, links, borders, signs and names."""

from collections import Counter
from collections.abc import Iterable, Iterator
from math import dist

from kwdsl_interpreter.results import HexView, View

from .grid import Point
from .looks import BARE_GROUND, Look, title
from .markup import INK, PAPER, moved, tag, text
from .network import DISC, Network, path_through
from .terrain import TEXTURES, badge, haloed, stroke, symbol

_BORDER, _PLAIN_LINK, _GROUND = "#6f6d58", "#7d7660", "#e4e0cf"
_GAP = 8
"""Between the lines of one link that has several features."""
_SIGN_PLACES = ((33, -27), (-33, -27), (33, 29), (-33, 29), (45, 1), (-45, 1))
_TEXTURE_PLACES = ((-48, 22), (50, 14), (4, 52))
# Which way a point's name lies from it, where its text starts, and how that is anchored.
_NAME_PLACES = (
    ((0, 1), (0, DISC + 17), "middle"),
    ((0, -1), (0, -DISC - 8), "middle"),
    ((1, 0), (DISC + 7, 5), "start"),
    ((-1, 0), (-DISC - 7, 5), "end"),
)


def base(view: View, network: Network, looks: list[Look]) -> str:
    """All that never changes."""
    fixed, (left, top, width, height) = [look for look in looks if look.fixed], network.bounds
    parts = [tag("rect", x=left, y=top, width=width, height=height, fill=_GROUND)]
    parts.append(_ground(network, network.centres, fill=BARE_GROUND if network.has_areas else PAPER))
    parts += (_ground(network, look.members, fill=tint) for look in fixed if (tint := _tint(look)))
    edge = {"stroke": _BORDER, "stroke_width": 1.6} if network.has_areas else {"stroke": INK, "stroke_width": 2}
    parts.append(_ground(network, network.centres, fill="none", stroke_linejoin="round", **edge))
    parts += _textures(network, fixed)
    parts += (stroke(look, data) for look, data in plain_lines(network, fixed))
    parts += _lines(network, looks, fixed=True)
    parts += _signs(network, looks, fixed=True)
    names = (_name(view, network, hex_) for hex_ in view.hexes)
    return "".join(parts) + tag("g", haloed("".join(names)), font_size=15, font_weight="bold", fill=INK)


def marks(network: Network, looks: list[Look]) -> tuple[str, str]:
    """What play has changed: the ground and links beneath the counters, and the signs above them."""
    parts = []
    for look in looks:
        if not look.fixed and (tint := _tint(look)):
            parts.append(_ground(network, look.members, fill=tint, fill_opacity=0.16 if network.has_areas else 0.45))
            rims = "".join(map(network.rim, look.members))
            band = {"stroke_width": 14, "stroke_opacity": 0.4} if network.has_areas else {"stroke_width": 4}
            parts.append(tag("path", d=rims, fill="none", stroke=tint, stroke_linejoin="round", **band))
    parts += _lines(network, looks, fixed=False)
    if parts:
        parts += _signs(network, looks, fixed=True)  # The tints would dim them.
    return "".join(parts), "".join(_signs(network, looks, fixed=False))


def _tint(look: Look) -> str | None:
    return look.traits.get("fill") or look.traits.get("water")


def _ground(network: Network, names: Iterable[str], **attributes: object) -> str:
    return tag("path", d="".join(map(network.shape, names)), **attributes)


def plain_lines(network: Network, looks: list[Look]) -> Iterator[tuple[Look, str]]:
    """The lines that make the picture true to the links, each with a look for the key and its path data.

    Between points, they are the links that no look draws. Between areas, they are where a border is no link, and where
    a link has no border.
    """

    def line(caption: str, traits: dict[str, str], data: Iterable[str]) -> Iterator[tuple[Look, str]]:
        if joined := "".join(data):
            yield Look(subject="hexside", caption=caption, traits=traits, members=(), fixed=True), joined

    drawn = {member for look in looks if look.subject == "hexside" and look.fixed for member in look.members}
    undrawn = (
        network.link(*ends) for ends in network.links if " ".join(ends) not in drawn and not network.border(*ends)
    )
    if not network.has_areas:
        yield from line("link", {"link": _PLAIN_LINK}, undrawn)
        return
    linked = set(map(frozenset, network.links))
    closed = (
        path_through(border) for ends in network.borders if ends not in linked and (border := network.border(*ends))
    )
    yield from line("not adjacent", {"line": INK, "stroke": "wide"}, closed)
    yield from line("adjacent", {"link": INK, "stroke": "dotted"}, undrawn)


def _lines(network: Network, looks: list[Look], *, fixed: bool) -> Iterator[str]:
    """A `line` follows the border of two areas. Anything else runs between the places, beside their other lines."""
    between = sorted((look for look in looks if look.subject == "hexside"), key=lambda look: "link" in look.traits)

    def border(look: Look, member: str) -> list[Point]:
        return [] if "link" in look.traits else network.border(*member.split(" "))

    totals = Counter(member for look in between if look.fixed for member in look.members if not border(look, member))
    taken = Counter[str]()
    for look in sorted(between, key=lambda look: not look.fixed):
        data = []
        for member in look.members:
            if line := border(look, member):
                data.append(path_through(line))
                continue
            one, other = member.split(" ")
            data.append(network.link(one, other, _GAP * (taken[member] - (totals[member] - 1) / 2)))
            taken[member] += 1
        if look.fixed == fixed:
            yield stroke(look, "".join(data))


def _textures(network: Network, looks: list[Look]) -> Iterator[str]:
    textures = {name: look for look in looks if look.traits.get("symbol") in TEXTURES for name in look.members}
    for name, look in textures.items():
        x, y = network.centres[name]
        for across, down in _TEXTURE_PLACES if network.has_areas else ((0, 0),):
            yield moved(symbol(look, 0, 0), x + across, y + down, 1 if network.has_areas else 1.5)


def _signs(network: Network, looks: list[Look], *, fixed: bool) -> Iterator[str]:
    """They stand round the counters, with those that never change first."""
    taken = Counter[str]()
    for look in sorted(looks, key=lambda look: not look.fixed):
        for trait, draw in (("symbol", symbol), ("badge", badge)):
            is_texture = look.fixed and trait == "symbol" and look.traits.get(trait) in TEXTURES
            for name in look.members if trait in look.traits and not is_texture else ():
                (x, y), (across, down) = network.centres[name], _SIGN_PLACES[taken[name] % len(_SIGN_PLACES)]
                taken[name] += 1
                if look.fixed == fixed:
                    yield moved(draw(look, 0, 0), x + across, y + down, 1.35)


def caption(view: View, hex_: HexView) -> str:
    """A place's name, after its number if it has both."""
    label, name = title(view, hex_.name), hex_.attributes.get("name")
    if not isinstance(name, str) or name in ("", label):
        return label
    return f"{label} {name}" if any(map(str.isdigit, label)) else name


def _name(view: View, network: Network, hex_: HexView) -> str:
    """An area's name is above its counters. A point's is on the first side that its links leave clear."""
    x, y = centre = network.centres[hex_.name]
    if network.has_areas:
        return text(caption(view, hex_), x, y - 42)
    ends = (network.centres[end] for link in network.links if hex_.name in link for end in link if end != hex_.name)
    ways = [((end[0] - x) / dist(centre, end), (end[1] - y) / dist(centre, end)) for end in ends]

    def crowding(way: Point) -> float:
        return max([0.6, *(way[0] * east + way[1] * south for east, south in ways)])

    words, (left, _, width, _) = caption(view, hex_), network.bounds
    fitting = (one for one in _NAME_PLACES if left < x + one[0][0] * (DISC + 7 + 10 * len(words)) < left + width)
    _, (across, down), anchor = min(fitting, key=lambda place: crowding(place[0]))
    return text(words, x + across, y + down, text_anchor=anchor)

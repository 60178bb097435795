"""Counters, with NATO symbols. Each is drawn centred on the origin."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from kwdsl_interpreter.results import PieceView, View

from .grid import bearing
from .looks import side_fill, title
from .markup import INK, fitted, ink_on, tag, text

SIZE = 44

_CROSS, _TRACK = "M-11-7L11 7M11-7L-11 7", "M-3.5-3.8h7a3.8 3.8 0 0 1 0 7.6h-7a3.8 3.8 0 0 1 0-7.6z"
SYMBOLS = {
    "infantry": _CROSS,
    "armor": _TRACK,
    "mechanized": _CROSS + _TRACK,
    "motorized": _CROSS + "M0-7V7",
    "cavalry": "M11-7L-11 7",
    "armored_cavalry": "M11-7L-11 7" + _TRACK,
    "artillery": "M-.7 0a.7.7 0 1 0 1.4 0a.7.7 0 1 0-1.4 0M-2 0a2 2 0 1 0 4 0a2 2 0 1 0-4 0",
    "anti_aircraft": "M-11 7Q0-6 11 7",
    "airborne": _CROSS + "M-5 6q2.5-4 5 0q2.5-4 5 0",
    "airmobile": _CROSS + "M-4-6L0-2.5 4-6",
    "marine": _CROSS + "M0-5V5M-2.5-3.5h5M-4 2.5Q0 8 4 2.5",
    "mountain": _CROSS + "M-3 7L0 2.5 3 7M-1.5 7L0 4.5 1.5 7",
    "special_forces": "M-1-3Q-7-5.5-6.5-2Q-6 0-3.5 0T-1 2.5Q-2 5.5-7 3M2.5 4V-4H8M2.5 0H7",
    "headquarters": "M-7-4V4M-7 0H-2M-2-4V4M4.5-4a3 4 0 1 0 .1 0M5 2L8 5",
    "supply": "M-11 3H11",
    "garrison": "M-7 4V-3H-3.5V0H-1.5V-3H1.5V0H3.5V-3H7V4Z",
    "aircraft": "M0-6V6M-9 2L0-2 9 2M-3.5 6L0 4 3.5 6",
    "installation": "M-7 4V-1L-3-4V-1L1-4V-1H4V-5H7V4Z",
}
ECHELONS = {
    "company": "I",
    "battalion": "II",
    "regiment": "III",
    "brigade": "X",
    "division": "XX",
    "corps": "XXX",
    "army": "XXXX",
}
# Each side has its own corners, so that colour is not all that tells them apart.
_ROUNDING = (1, 9, 5, 14)
_FRONT = "M-10-20.5L0-29.5 10-20.5Z"


class Face(NamedTuple):
    traits: dict[str, str]
    badges: list[str]
    captions: list[str]


class _Legend(NamedTuple):
    name: str | None
    """None for a piece that goes by a handle."""
    kind: str
    label: str


def faces(view: View) -> dict[str, Face]:
    """With no look, a piece takes its side's colour, its `facing`, and any symbol or size that an attribute names."""
    found = {}
    for piece in view.pieces:
        words = [value for name, value in piece.attributes.items() if isinstance(value, str) and name != "name"]
        traits = {"fill": side_fill(view, piece.attributes.get("side"))}
        traits["facing"] = str(piece.attributes.get("facing"))
        for trait, known in (("symbol", SYMBOLS), ("size", ECHELONS)):
            traits[trait] = next((word for word in words if word in known), "")
        found[piece.name] = Face(traits, [], [])
    for look in view.looks:
        for name in look.members if look.subject not in ("hex", "hexside") else ():
            found[name].traits.update(look.traits)
            found[name].badges.extend([look.traits["badge"]] if "badge" in look.traits else ())
            found[name].captions.append(look.caption)
    return found


def counter(view: View, piece: PieceView, face: Face) -> str:
    side = piece.attributes.get("side")
    rounding = _ROUNDING[view.sides.index(side) % len(_ROUNDING)] if side in view.sides else 3
    angle = bearing(view.shape, face.traits["facing"]) if piece.place not in (None, *view.boxes) else None
    name = None if piece.hidden and "/" in piece.name else piece.name
    legend = _Legend(name, title(view, piece.type), piece.label)
    return _drawn(legend, tuple(face.traits.items()), tuple(face.badges), rounding, angle)


@lru_cache(maxsize=4096)
def _drawn(
    legend: _Legend, pairs: tuple[tuple[str, str], ...], badges: tuple[str, ...], rounding: int, angle: int | None
) -> str:
    """Few counters change from one position to the next."""
    traits, half = dict(pairs), SIZE // 2
    box = {"x": -half, "y": -half, "width": SIZE, "height": SIZE, "rx": rounding}
    shadow = tag("rect", **(box | {"x": 1.5 - half, "y": 1.5 - half}), fill="#000000", fill_opacity=0.35)
    body = shadow + tag("rect", **box, fill=traits["fill"], stroke=INK)
    printed = "".join(_print(legend, traits))
    if angle is not None:
        # The counter turns, and an arrowhead marks its front. Its print stays upright to be read, and shrinks to fit.
        front = tag("path", d=_FRONT, fill="#ffffff", stroke=INK, stroke_width=1.3, stroke_linejoin="round")
        body = tag("g", body + front, transform=f"rotate({angle}) scale(0.88)")
        printed = tag("g", printed, transform=f"scale({0.76 if angle % 90 else 0.84})")
    return body + printed + "".join(_badges(badges))


def printed(view: View, piece: PieceView, face: Face) -> str:
    """The ink on a cardboard counter, without its ground. Badges must stay inside it, so two stand along its edges."""
    legend, ink = _Legend(piece.name, title(view, piece.type), piece.label), ink_on(face.traits["fill"])
    drawn = "".join(_print(legend, face.traits))
    for badge, angle in zip(reversed(face.badges), (90, -90), strict=False):
        mark = fitted(badge, -2 * angle / 90, -14.5, 6.5, 19, font_weight="bold", fill=ink)
        is_short = len(badge) < 3
        upright = text(badge, 16 * angle / 90, 2.5, font_size=8 / len(badge) ** 0.5, font_weight="bold", fill=ink)
        drawn += upright if is_short else tag("g", mark, transform=f"rotate({angle})")
    return tag("g", drawn, transform="scale(.94)")


def _print(legend: _Legend, traits: dict[str, str]) -> Iterator[str]:
    ink = figures = ink_on(traits["fill"])
    if legend.name is None:
        yield text("?", 0, 4, font_size=22, font_weight="bold", fill=ink)
        yield fitted(legend.kind, 0, 16, 8, 38, fill=ink, font_style="italic")
        return
    if stripe := traits.get("stripe"):
        yield tag("rect", x=-21.5, y=8.5, width=43, height=11, fill=stripe)
        figures = ink_on(stripe)
    yield fitted(legend.name, 0, -14.5, 7, 38, fill=ink)
    if symbol := traits.get("symbol"):
        frame = tag("rect", x=-11, y=-7, width=22, height=14, fill="#ffffff", fill_opacity=0.88)
        drawn = frame + tag("path", d=SYMBOLS[symbol], fill="none")
        yield tag("g", drawn, transform="translate(0 .5) scale(.95)", stroke="#111111", stroke_width=1.1)
        yield text(ECHELONS.get(traits.get("size", ""), ""), 0, -7.5, font_size=6.5, font_weight="bold", fill=ink)
    else:
        yield fitted(legend.kind, 0, 1, 8, 38, fill=ink, font_style="italic")
    has_figures = any(character.isdigit() for character in legend.label)
    yield fitted(legend.label, 0, 18.5, 12 if has_figures else 8, 38, font_weight="bold", fill=figures)


def _badges(badges: tuple[str, ...]) -> Iterator[str]:
    """Down the right edge, and then down the left."""
    for index, badge in enumerate(badges):
        width = min(22, 5 + 5 * len(badge))
        x, y = (12 + width / 2) * (1 if index % 4 < 2 else -1), -7 + 10 * (index % 2) - 20 * (index // 4)
        yield tag("rect", x=x - width / 2, y=y - 4.5, width=width, height=9.5, rx=2, fill="#ffe45c", stroke=INK)
        yield fitted(badge, x, y + 2.8, 7, width - 2, font_weight="bold", fill="#111111")

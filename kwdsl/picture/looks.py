"""The looks that a rulebook declares, and stand-ins for those that it does not."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, cycle

from kwdsl_interpreter.english import plural
from kwdsl_interpreter.results import LookView, View

from .network import is_network

Look = LookView

_Traits = dict[str, str]
BARE_GROUND, NEUTRAL = "#ebe6c2", "#e3dcc8"

# The looks of the words that wargames commonly use. Of a word's parts, the one that is listed first decides.
_USUAL_GROUNDS: dict[str, _Traits] = {
    "sea ocean water lake reservoir": {"water": "#a9cfe6"},
    "city urban capital": {"fill": "#d3b8ae", "symbol": "square"},
    "town": {"fill": "#e0cdbd", "symbol": "dot"},
    "village hamlet farm": {"fill": BARE_GROUND, "symbol": "dot"},
    "fort fortress fortified fortification redoubt castle": {"fill": "#cfcac0", "symbol": "works"},
    "port harbor harbour": {"fill": "#cfd8d6", "symbol": "anchor"},
    "mountain alpine peak": {"fill": "#a98c66", "symbol": "peaks"},
    "jungle": {"fill": "#7fa86b", "symbol": "trees"},
    "forest": {"fill": "#93b374", "symbol": "trees"},
    "wood wooded orchard": {"fill": "#b1c585", "symbol": "trees"},
    "hill hilly highland ridge": {"fill": "#c9b184", "symbol": "hills"},
    "rough broken": {"fill": "#d6c69a", "symbol": "hills"},
    "swamp marsh bog fen paddy": {"fill": "#b5d0bd"},
    "desert sand beach dune": {"fill": "#efd99a"},
    "snow ice glacier tundra": {"fill": "#f1f4f5"},
    "clear open plain flat field grass grassland steppe": {"fill": BARE_GROUND},
}
_USUAL_EDGES: dict[str, _Traits] = {
    "bridge": {"link": "#2b2b2b"},
    "ford ferry": {"link": "#2f7fc9", "stroke": "dotted"},
    "rail railway railroad": {"link": "#2b2b2b", "stroke": "ties"},
    "trail track path pass": {"link": "#8a5a2b", "stroke": "dashed"},
    "highway motorway": {"link": "#c4502e"},
    "road": {"link": "#8a5a2b"},
    "stream creek brook canal": {"line": "#2f7fc9", "stroke": "thin"},
    "sea lake estuary water": {"line": "#7db4d8", "stroke": "wide"},
    "river": {"line": "#2f7fc9"},
    "border boundary frontier": {"line": "#c4161c", "stroke": "dashed"},
    "ridge cliff escarpment slope mountain": {"line": "#6b4f2e", "stroke": "ties"},
    "wall fortification trench": {"line": "#555555"},
    "hedge hedgerow bocage": {"line": "#3d7a4a"},
}
_SHADES = 4
_WIDTHS = {"major": "wide", "minor": "thin", "secondary": "thin"}

# Any other word takes one of these, which suggest nothing in particular.
_GROUNDS: tuple[_Traits, ...] = (
    {"fill": "#c3b5d0"},
    {"fill": "#dcc27a"},
    {"fill": "#bcd3cf"},
    {"fill": "#dfb3a6"},
    {"fill": "#b8b8b0"},
    {"fill": "#c5cf9a"},
    {"fill": "#b4bfd9"},
)
_EDGES: tuple[_Traits, ...] = (
    {"line": "#6b4a9c"},
    {"line": "#c9741c", "stroke": "dashed"},
    {"line": "#b03a7a", "stroke": "dotted"},
    {"line": "#5a4632", "stroke": "thin"},
    {"line": "#3d7a4a", "stroke": "wide"},
)
_SIDE_FILLS = ("#b5382e", "#3c67a5", "#5d7f3f", "#d6b43f", "#7a5a9c", "#777777")


def title(view: View, word: str) -> str:
    return view.titles.get(word) or word.replace("_", " ")


def side_fill(view: View, side: object) -> str:
    return _SIDE_FILLS[view.sides.index(side) % len(_SIDE_FILLS)] if side in view.sides else NEUTRAL


def of_map(view: View) -> list[Look]:
    """A rulebook that colours no hex gets a look for each word of its ground. So does each undrawn feature."""
    looks = [look for look in view.looks if look.subject in ("hex", "hexside")]
    if not any(look.subject == "hex" and look.fixed and "fill" in look.traits for look in looks):
        declared = {name for look in looks if "water" in look.traits for name in look.members}
        looks[:0] = _grounds(view, declared)
    if is_network(view):
        looks += _holders(
            view,
            {
                name
                for look in looks
                if look.subject == "hex" and not look.fixed and "fill" in look.traits
                for name in look.members
            },
        )
    return [*looks, *_edges(view, [set(look.members) for look in looks if look.subject == "hexside"])]


def _usual(word: str, usual: dict[str, _Traits]) -> _Traits | None:
    """The look of a word such as `woods`, `major_river` or `Rail-Bridge`."""
    parts = set(re.split(r"[\W_]+", word.casefold()))
    traits = next((traits for names, traits in usual.items() for n in names.split() if {n, plural(n)} & parts), None)
    if traits and "light" in parts and traits.get("symbol") == "trees":
        return {**traits, "fill": "#cfd9a3"}
    width = next((width for part, width in _WIDTHS.items() if part in parts), None)
    is_plain_line = traits is not None and traits.keys() <= {"line", "link"}
    return {**traits, "stroke": width} if traits and width and is_plain_line else traits


def _styles(words: Counter[str], usual: dict[str, _Traits], spare: Iterator[_Traits]) -> dict[str, _Traits]:
    """The commonest word comes first. One whose usual look is already taken gets a shade of its own."""
    styles = {word: _usual(word, usual) for word, _ in words.most_common()}
    found: dict[str, _Traits] = {}
    for word, traits in styles.items():
        own = traits or next(one for one in spare if one not in styles.values())
        for _ in range(_SHADES):
            if own in found.values():
                own = {trait: _darker(value) if value.startswith("#") else value for trait, value in own.items()}
        found[word] = own
    return found


def usual_looks(words: list[str], subject: str) -> dict[str, _Traits]:
    """A look of its own for each word of a `hex` or a `hexside`. It does not change as words are added after it."""
    usual, spare = (_USUAL_GROUNDS, _GROUNDS) if subject == "hex" else (_USUAL_EDGES, _EDGES)
    return _styles(Counter(words), usual, cycle(spare))


def _darker(colour: str) -> str:
    return "#" + bytes(part * 85 // 100 for part in bytes.fromhex(colour[1:])).hex()


def _grounds(view: View, skipped: set[str]) -> Iterator[Look]:
    hexes = [hex_ for hex_ in view.hexes if hex_.name not in skipped]
    names = (
        name for name in (hexes[0].attributes if hexes else ()) if name != "name" and f"hex.{name}" not in view.states
    )
    ground = next((name for name in names if all(isinstance(h.attributes[name], str) for h in hexes)), None)
    words = Counter(hex_.attributes[ground] for hex_ in hexes) if ground else Counter()
    spare = chain([{"fill": BARE_GROUND}], cycle(_GROUNDS))
    for word, traits in _styles(words, _USUAL_GROUNDS, spare).items():
        members = tuple(hex_.name for hex_ in hexes if hex_.attributes[ground or ""] == word)
        yield Look(subject="hex", caption=title(view, word), traits=traits, members=members, fixed=True)


def _holders(view: View, tinted: set[str]) -> Iterator[Look]:
    """Places take the colour of the side that their first such state names, unless the rulebook has `tinted` them."""
    states = (state.removeprefix("hex.") for state in view.states if state.startswith("hex."))
    held = next((name for name in states if any(hex_.attributes[name] in view.sides for hex_ in view.hexes)), None)
    for side in view.sides if held else ():
        members = tuple(one.name for one in view.hexes if one.attributes[held or ""] == side and one.name not in tinted)
        if members:
            caption = f"{title(view, held or '')}: {title(view, side)}"
            yield Look(
                subject="hex", caption=caption, traits={"fill": side_fill(view, side)}, members=members, fixed=False
            )


def _edges(view: View, declared: list[set[str]]) -> Iterator[Look]:
    """`declared` has the hexsides of each of the rulebook's own looks."""
    sides: dict[str, list[str]] = {}
    for hexside in view.hexsides:
        for feature in hexside.features:
            sides.setdefault(feature, []).append(" ".join(hexside.hexes))
    drawn = {word for members in declared for word in _features_shown(members, sides)}
    words = Counter({word: len(members) for word, members in sides.items() if word not in drawn})
    for word, traits in _styles(words, _USUAL_EDGES, cycle(_EDGES)).items():
        yield Look(subject="hexside", caption=title(view, word), traits=traits, members=tuple(sides[word]), fixed=True)


def _features_shown(members: set[str], sides: dict[str, list[str]]) -> list[str]:
    """A look shows the narrowest feature that all its hexsides have, or failing that each feature that it covers."""
    shared = [word for word in sides if members.issubset(sides[word])]
    if shared:
        return [min(shared, key=lambda word: len(sides[word]))]
    return [word for word in sides if members.issuperset(sides[word])]

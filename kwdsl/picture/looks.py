"""The looks that a rulebook declares, and stand-ins for those that it does not."""

from collections import Counter
from collections.abc import Iterator
from itertools import cycle

from kwdsl_interpreter.results import LookView, View

Look = LookView

_GROUNDS = (
    {"fill": "#b9c785", "symbol": "trees"},
    {"fill": "#c9b184", "symbol": "hills"},
    {"fill": "#a98c66", "symbol": "peaks"},
    {"fill": "#d9c7b8", "symbol": "square"},
    {"fill": "#bcd3cf", "symbol": "dot"},
    {"fill": "#dcc27a", "symbol": "triangle"},
    {"fill": "#c3b5d0", "symbol": "cross"},
)
_EDGES = (
    {"line": "#2f7fc9"},
    {"line": "#c4161c", "stroke": "dashed"},
    {"line": "#6b4a9c", "stroke": "dotted"},
    {"line": "#5a4632", "stroke": "ties"},
    {"line": "#3d7a4a", "stroke": "wide"},
)
_SIDE_FILLS = ("#b5382e", "#3c67a5", "#5d7f3f", "#d6b43f", "#7a5a9c", "#777777")
BARE_GROUND, NEUTRAL = "#ebe6c2", "#e3dcc8"


def title(view: View, word: str) -> str:
    return view.titles.get(word) or word.replace("_", " ")


def side_fill(view: View, side: object) -> str:
    return _SIDE_FILLS[view.sides.index(side) % len(_SIDE_FILLS)] if side in view.sides else NEUTRAL


def of_map(view: View) -> list[Look]:
    """A rulebook that colours no hex, or draws no hexside, gets a look for each word that its sheets use."""
    looks = [look for look in view.looks if look.subject in ("hex", "hexside")]
    if not any(look.subject == "hex" and look.fixed and "fill" in look.traits for look in looks):
        declared = {name for look in looks if "water" in look.traits for name in look.members}
        looks[:0] = _grounds(view, declared)
    if not any(look.subject == "hexside" and look.fixed for look in looks):
        looks += _edges(view)
    return looks


def _grounds(view: View, skipped: set[str]) -> Iterator[Look]:
    hexes = [hex_ for hex_ in view.hexes if hex_.name not in skipped]
    names = (name for name in (hexes[0].attributes if hexes else ()) if name != "name")
    ground = next((name for name in names if all(isinstance(h.attributes[name], str) for h in hexes)), None)
    words = Counter(hex_.attributes[ground] for hex_ in hexes) if ground else Counter()
    styles = [{"fill": BARE_GROUND}, *(_GROUNDS * len(words))]
    for (word, _), traits in zip(words.most_common(), styles, strict=False):
        members = tuple(hex_.name for hex_ in hexes if hex_.attributes[ground or ""] == word)
        yield Look(subject="hex", caption=title(view, word), traits=traits, members=members, fixed=True)


def _edges(view: View) -> Iterator[Look]:
    words = Counter(feature for hexside in view.hexsides for feature in hexside.features)
    for (word, _), traits in zip(words.most_common(), cycle(_EDGES)):
        members = tuple(" ".join(hexside.hexes) for hexside in view.hexsides if word in hexside.features)
        yield Look(subject="hexside", caption=title(view, word), traits=traits, members=members, fixed=True)

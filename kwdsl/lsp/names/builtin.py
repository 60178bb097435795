"""The names that no rulebook declares."""

from kwdsl.compiler.check.names import GENERAL_OCCASIONS
from kwdsl.compiler.lower import looks
from kwdsl_interpreter.ir.board import DIRECTIONS
from kwdsl_interpreter.ir.builtins import FUNCTIONS

from .symbols import Symbol

_TYPES = {
    "number": "An exact number.",
    "truth": "`yes` or `no`.",
    "text": "Text in double quotes.",
    "hex": "A hex of the board.",
    "box": "A place off the map.",
    "place": "A hex or a box.",
    "side": "One of the game's sides.",
    "direction": "A way out of a hex.",
}

GLOBALS = (
    *(Symbol("type", name, about=about) for name, about in _TYPES.items()),
    *(
        Symbol(
            "function", name, type=str(result.member), about=f"`{name}({', '.join(p.name for p in given)})`: {result}"
        )
        for name, (given, result) in FUNCTIONS.items()
        if name != "following"
    ),
    Symbol("function", "following", about="`following(item, list)`: the next item of the list."),
    *(Symbol("general", name, about=f"The innermost {name} that is under way.") for name in GENERAL_OCCASIONS),
    Symbol("deed", "enter", about="Entering a place."),
    Symbol("all", "hexes", type="hex", about="Every hex."),
    Symbol("all", "sides", type="side", about="Every side."),
    Symbol("all", "directions", type="direction", about="Every direction."),
    Symbol("option", "scenario", type="scenario", about="The scenario that is being played."),
    Symbol("option", "owed", type="number", about="What is left to pay or spend."),
    Symbol("attribute", "column", None, "hex", "number", "Its column on the board."),
    Symbol("attribute", "row", None, "hex", "number", "Its row on the board."),
    Symbol("attribute", "start", None, "path", "hex", "Where the path starts."),
    Symbol("attribute", "end", None, "path", "hex", "Where the path ends."),
    Symbol("attribute", "length", None, "path", "number", "The number of steps in the path."),
    Symbol("attribute", "cost", None, "path", "number", "What the path costs."),
    Symbol("attribute", "hexes", None, "path", "hex", "The hexes of the path, in order."),
    *(
        Symbol("word", word, None, "direction", "direction", "A direction.")
        for word in dict.fromkeys(word for words in DIRECTIONS.values() for word in words)
    ),
)

ACTOR = Symbol("field", "actor", type="side", about="The side that chooses.")
NOBODY = Symbol("word", "nobody", about="No side: the game is a draw.")
EVERYONE = Symbol("word", "everyone", about="Every side.")
HEXSIDE = Symbol("type", "hexside", about="The edge between two hexes.")
ENDS = tuple(Symbol("local", end, type="hex", about="A hex at this hexside.") for end in ("from", "to"))
STEP = (
    Symbol("local", "from", type="hex", about="The hex that this step leaves."),
    Symbol("local", "to", type="hex", about="The hex that this step enters."),
    Symbol("local", "first_step", type="truth", about="Whether this step is the first of its path."),
)


def movers(type_: str) -> Symbol:
    return Symbol("local", "movers", type=type_, about="The pieces that walk the route together.")


def subject(type_: str) -> Symbol:
    """The piece or hex that a clause is about, which goes by the name of its type."""
    return Symbol("local", type_, type=type_, about=f"The {type_} that this clause is about.")


def identity(type_: str) -> Symbol:
    return Symbol("attribute", "id", None, type_, about="Which piece it is.")


def traits(shown: str) -> dict[str, tuple[str, ...]]:
    """What `show` can set for a hex, a hexside or a piece, each with its words if it takes words."""
    known = {"hex": looks._HEX, "hexside": looks._HEXSIDE}.get(shown, looks._PIECE)
    return {trait: words if isinstance(words, tuple) else () for trait, words in known.items()}


def look(name: str, owner: str) -> Symbol:
    return Symbol("look", name, None, owner, about="It says how something is drawn.")

"""The symbols that no rulebook declares. The compiler says which there are, and this module adds their descriptions."""

from kwdsl.compiler.check.names import GENERAL_OCCASIONS
from kwdsl_interpreter.ir import types as t
from kwdsl_interpreter.ir.board import DIRECTIONS
from kwdsl_interpreter.ir.builtins import FUNCTIONS, PATH_ATTRIBUTES

from .symbols import Category, Symbol, coarse

_TYPES = {
    "number": "An exact number.",
    "truth": "`yes` or `no`.",
    "text": "Text in double quotes.",
    "hex": "A hex, square, point or area of the board.",
    "box": "A place off the map.",
    "place": "A hex or a box.",
    "side": "One of the game's sides.",
    "direction": "A way out of a hex.",
}
_FUNCTION_RESULTS = {
    "following": "the next item of the list.",
    "northernmost": "the hex of the set that is furthest north, or nothing if it is empty.",
    "southernmost": "the hex of the set that is furthest south, or nothing if it is empty.",
    "easternmost": "the hex of the set that is furthest east, or nothing if it is empty.",
    "westernmost": "the hex of the set that is furthest west, or nothing if it is empty.",
    "crossed": "the hexes that a straight line between them passes through or runs along, nearest first.",
    "opposite": "the hex across that line from this one, where it runs along their hexside; otherwise this one.",
}
_PATH_DESCRIPTIONS = {
    "start": "Where the path starts.",
    "end": "Where the path ends.",
    "length": "The number of steps in the path.",
    "cost": "What the path costs.",
    "hexes": "The hexes of the path, in order.",
}


def coarse_type(type_: t.Type) -> str:
    """The resolver's name for a type in a built-in's record, where `NOTHING` means that the arguments decide."""
    return "" if type_.member == t.NOTHING else coarse(str(type_.member))


def _function(name: str) -> Symbol:
    parameters, result = FUNCTIONS[name]
    about = f"`{name}({', '.join(parameter.name for parameter in parameters)})`: {_FUNCTION_RESULTS.get(name, result)}"
    return Symbol(Category.FUNCTION, name, type=coarse_type(result), about=about)


def _attribute(owner: str, name: str, type_: str, about: str) -> Symbol:
    return Symbol(Category.ATTRIBUTE, name, owner=owner, type=type_, about=about)


def _local(name: str, type_: str, about: str) -> Symbol:
    return Symbol(Category.LOCAL, name, type=type_, about=about)


GLOBALS = (
    *(Symbol(Category.BUILT_IN_TYPE, name, about=about) for name, about in _TYPES.items()),
    *map(_function, FUNCTIONS),
    *(
        Symbol(Category.GENERAL_OCCASION, name, about=f"The innermost {name} that is under way.")
        for name in GENERAL_OCCASIONS
    ),
    Symbol(Category.DEED, "enter", about="Entering a place."),
    Symbol(Category.ALL, "hexes", type="hex", about="Every hex."),
    Symbol(Category.ALL, "sides", type="side", about="Every side."),
    Symbol(Category.ALL, "directions", type="direction", about="Every direction."),
    Symbol(Category.OPTION, "scenario", type="scenario", about="The scenario that is being played."),
    Symbol(Category.OPTION, "owed", type="number", about="What is left to pay or spend."),
    _attribute("hex", "column", "number", "Its column on the board."),
    _attribute("hex", "row", "number", "Its row on the board."),
    *(
        _attribute("path", name, coarse_type(type_), _PATH_DESCRIPTIONS.get(name, ""))
        for name, type_ in PATH_ATTRIBUTES.items()
    ),
    *(
        Symbol(Category.WORD, word, owner="direction", type="direction", about="A direction.")
        for word in dict.fromkeys(word for words in DIRECTIONS.values() for word in words)
    ),
)
"""Those that every rulebook's index holds. The rest of this module's are in scope only in certain places."""

ACTOR = Symbol(Category.FIELD, "actor", type="side", about="The side that chooses.")
NOBODY = Symbol(Category.WORD, "nobody", about="No side: the game is a draw.")
EVERYONE = Symbol(Category.WORD, "everyone", about="Every side.")
HEXSIDE = Symbol(Category.BUILT_IN_TYPE, "hexside", about="The edge between two hexes.")
LINK = Symbol(Category.BUILT_IN_TYPE, "link", about="What joins two points or areas.")
HEXSIDE_ENDS = tuple(_local(end, "hex", "A hex at this hexside.") for end in ("from", "to"))
ROUTE_STEP = (
    _local("from", "hex", "The hex that this step leaves."),
    _local("to", "hex", "The hex that this step enters."),
    _local("first_step", "truth", "Whether this step is the first of its path."),
)


def movers(type_: str) -> Symbol:
    return _local("movers", type_, "The pieces that walk the route together.")


def subject(type_: str) -> Symbol:
    """The piece or hex that a clause is about, which goes by the name of its type."""
    return _local(type_, coarse(type_), f"The {type_} that this clause is about.")


def change_of(state: Symbol) -> list[Symbol]:
    """`old` and `new`, which have the state's type."""
    return [
        Symbol(
            Category.LOCAL, name, None, state.declaration, state.name, state.type, f"`{state.name}` {when} it changes."
        )
        for name, when in (("old", "before"), ("new", "after"))
    ]


def cell(table: str) -> Symbol:
    return _local("cell", f"cell of {table}", "The result whose meaning this gives.")


def identity(type_: str) -> Symbol:
    """`id`, which only `hide` can name."""
    return _attribute(type_, "id", "", "Which piece it is.")


def look(name: str, owner: str) -> Symbol:
    return Symbol(Category.LOOK, name, owner=owner, about="It says how something is drawn.")

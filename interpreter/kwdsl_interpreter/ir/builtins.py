"""The built-in functions and operators, with one record for each.

The checker, both evaluators, the pruning of sets, the explanations and the language server all read these records.
"""

import math
import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

from kwdsl_interpreter.limits import check_length

from . import arithmetic
from . import types as t
from .board import Board
from .types import Name, Type, Value

Function = Callable[..., Value]


class Signature(NamedTuple):
    parameters: tuple[Name, ...]
    result: Type


@dataclass(frozen=True, eq=False)
class BuiltinRecord:
    word: str
    """Its name in messages, and in a rulebook if it has a `signature` or is `of_path`."""
    function: Function | None = None
    """What it computes. It may raise any of `FAST_PATH_ERRORS`, which the reference evaluator turns into a `Fault`."""
    for_game: Callable[[Board, tuple[str, ...]], Function] | None = None
    """In place of `function`, for one that depends on the game's board or sides."""
    signature: Signature | None = None
    """For one that is called by name. A result of type `NOTHING` stands for the type of its list's members."""
    reserved: bool = True
    """Whether a rulebook is refused a definition of this name. A new function must say False, for old rulebooks."""
    needs_grid: bool = False
    """Whether it means nothing on a map of points or areas."""
    of_path: Type | None = None
    """Its type, for one that is written as an attribute of a path."""
    python: str = ""
    """An equivalent Python expression, with `{}` for each argument, which saves the fast evaluator a call."""
    is_linear: bool = False
    """Whether its time grows with the size of a collection, so that the time limit must be checked first."""
    trends: tuple[int | None, ...] = ()
    """For each argument, 1 if the result can only rise as it rises, -1 if only fall, and None if neither is known."""
    infix: str = ""
    """The word that an explanation puts between its arguments."""


def _item(items: tuple[Value, ...], position: int) -> Value:
    if position < 1:
        raise IndexError(position)
    return items[position - 1]


def _look_up(pairs: tuple[tuple[Value, Value], ...], key: Value) -> Value:
    return dict(pairs)[key]


def _first(items: Iterable[Value]) -> Value:
    if isinstance(items, frozenset):
        return min(items) if items else None
    return next(iter(items), None)


def _following(member: Value, items: tuple[Value, ...]) -> Value:
    return items[items.index(member) + 1] if member in items[:-1] else None


def _span(low: int, high: int) -> tuple[int, ...]:
    check_length(high - low + 1)
    return tuple(range(low, high + 1))


def _join(some: tuple[Value, ...], more: tuple[Value, ...]) -> tuple[Value, ...]:
    check_length(len(some) + len(more))
    return some + more


def _enemy(board: Board, sides: tuple[str, ...]) -> Function:
    return dict(zip(sides, sides[1:] + sides[:1], strict=True)).__getitem__


def _signature(result: Type, *parameters: tuple[str, Type]) -> Signature:
    return Signature(tuple(Name(*parameter) for parameter in parameters), result)


def _furthest(word: str, axis: int, sign: int) -> BuiltinRecord:
    """The hex of a set that lies furthest one way along an axis of `Board.points`, or nothing if it has none."""

    def for_game(board: Board, _: tuple[str, ...]) -> Function:
        ranks = {place: (sign * spot[axis], -place) for place, spot in enumerate(board.points)}
        # A route's rules ask about the same set at every step.
        return lru_cache(maxsize=16)(lambda places: max(ranks.keys() & places, key=ranks.__getitem__, default=None))

    signature = _signature(t.HEX, ("hexes", t.set_of(t.HEX)))
    return BuiltinRecord(word, for_game=for_game, signature=signature, reserved=False, needs_grid=True, is_linear=True)


_TWO_NUMBERS = _signature(t.NUMBER, ("one", t.NUMBER), ("other", t.NUMBER))


class Builtin(Enum):
    # Comparisons
    IS = BuiltinRecord("is", operator.eq, python="({} == {})")
    IS_AT_LEAST = BuiltinRecord("is at least", operator.ge, python="({} >= {})", trends=(1, -1))
    IS_AT_MOST = BuiltinRecord("is at most", operator.le, python="({} <= {})", trends=(-1, 1))
    IS_MORE_THAN = BuiltinRecord("is more than", operator.gt, python="({} > {})", trends=(1, -1))
    IS_LESS_THAN = BuiltinRecord("is less than", operator.lt, python="({} < {})", trends=(-1, 1))
    IN = BuiltinRecord("in", lambda member, items: member in items, python="({} in {})", trends=(None, 1))

    # Numbers
    ADD = BuiltinRecord("add", arithmetic.add, trends=(1, 1), infix="plus")
    SUBTRACT = BuiltinRecord("subtract", arithmetic.subtract, trends=(1, -1), infix="minus")
    MULTIPLY = BuiltinRecord("multiply", arithmetic.multiply, infix="times")
    DIVIDE = BuiltinRecord("divide", arithmetic.divide, infix="over")
    ROUND_UP = BuiltinRecord("round up", math.ceil)
    ROUND_DOWN = BuiltinRecord("round down", math.floor)
    LESSER = BuiltinRecord("lesser", min, signature=_TWO_NUMBERS)
    GREATER = BuiltinRecord("greater", max, signature=_TWO_NUMBERS)

    # Collections
    SET = BuiltinRecord("set", lambda *members: frozenset(members) - {None})
    LIST = BuiltinRecord("list", lambda *members: members)
    AS_SET = BuiltinRecord("as set", frozenset, is_linear=True, trends=(1,))
    IN_ORDER = BuiltinRecord("in order", lambda items: tuple(sorted(items)), is_linear=True)
    UNION = BuiltinRecord("union", operator.or_, python="({} | {})", is_linear=True, trends=(1, 1), infix="or")
    DIFFERENCE = BuiltinRecord(
        "difference", operator.sub, python="({} - {})", is_linear=True, trends=(1, -1), infix="less"
    )
    JOIN = BuiltinRecord("join", _join, is_linear=True)
    SPAN = BuiltinRecord("span", _span, is_linear=True)
    COUNT = BuiltinRecord("count", len, python="len({})", trends=(1,))
    FIRST = BuiltinRecord("first", _first)
    ITEM = BuiltinRecord("item", _item)
    LOOKUP = BuiltinRecord("lookup", _look_up)
    PART = BuiltinRecord("part", _look_up)

    # The sides and the board
    ENEMY = BuiltinRecord("enemy", for_game=_enemy, signature=_signature(t.SIDE, ("side", t.SIDE)))
    BETWEEN = BuiltinRecord("between", for_game=lambda board, _: board.between)
    NEIGHBOURS = BuiltinRecord(
        "neighbours",
        for_game=lambda board, _: lambda place: board.around[place],
        signature=_signature(t.set_of(t.HEX), ("hex", t.HEX)),
    )
    DISTANCE = BuiltinRecord(
        "distance",
        for_game=lambda board, _: board.distance if board.is_grid else board.links_between,
        signature=_signature(t.NUMBER, ("from", t.HEX), ("to", t.HEX)),
    )
    DIRECTION = BuiltinRecord(
        "direction",
        for_game=lambda board, _: board.direction,
        needs_grid=True,
        signature=_signature(t.DIRECTION, ("from", t.HEX), ("to", t.HEX)),
    )
    TOWARD = BuiltinRecord(
        "toward",
        for_game=lambda board, _: board.toward,
        needs_grid=True,
        signature=_signature(t.HEX, ("from", t.HEX), ("direction", t.DIRECTION)),
    )
    TURNED = BuiltinRecord(
        "turned",
        for_game=lambda board, _: board.turned,
        needs_grid=True,
        signature=_signature(t.DIRECTION, ("direction", t.DIRECTION), ("turns", t.NUMBER)),
    )
    CROSSED = BuiltinRecord(
        "crossed",
        for_game=lambda board, _: board.crossed,
        needs_grid=True,
        signature=_signature(t.list_of(t.HEX), ("from", t.HEX), ("to", t.HEX)),
        reserved=False,
        is_linear=True,
    )
    OPPOSITE = BuiltinRecord(
        "opposite",
        for_game=lambda board, _: board.opposite,
        needs_grid=True,
        signature=_signature(t.HEX, ("hex", t.HEX), ("from", t.HEX), ("to", t.HEX)),
        reserved=False,
    )
    NORTHERNMOST = _furthest("northernmost", 1, -1)
    SOUTHERNMOST = _furthest("southernmost", 1, 1)
    EASTERNMOST = _furthest("easternmost", 0, 1)
    WESTERNMOST = _furthest("westernmost", 0, -1)
    FOLLOWING = BuiltinRecord(
        "following",
        _following,
        signature=_signature(t.NOTHING, ("item", t.NOTHING), ("list", t.list_of(t.NOTHING))),
        reserved=False,
        is_linear=True,
    )

    # Paths
    START = BuiltinRecord("start", lambda path: path.places[0], of_path=t.PLACE)
    END = BuiltinRecord("end", lambda path: path.places[-1], of_path=t.PLACE, python="{}.places[-1]")
    LENGTH = BuiltinRecord("length", lambda path: len(path.places) - 1, of_path=t.NUMBER)
    COST = BuiltinRecord("cost", lambda path: path.cost, of_path=t.NUMBER)
    HEXES = BuiltinRecord("hexes", lambda path: path.places[1:], of_path=t.list_of(t.HEX))

    __hash__ = object.__hash__  # Enum's own is written in Python, and these key the evaluators' tables.

    def __str__(self) -> str:
        return self.value.word

    def implementation(self, board: Board, sides: tuple[str, ...]) -> Function:
        if self.value.for_game:
            return self.value.for_game(board, sides)
        assert self.value.function
        return self.value.function


BUILTINS = {builtin.value.word: builtin for builtin in Builtin}
FUNCTIONS = {word: one.value.signature for word, one in BUILTINS.items() if one.value.signature}
"""The signatures of those that a rulebook calls by name."""
PATH_ATTRIBUTES = {word: one.value.of_path for word, one in BUILTINS.items() if one.value.of_path}
